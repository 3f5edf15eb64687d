/* The spring between two bubbles that touch. Its rest length is a fraction of the sum of their
 * radii, so a new one is already longer than its snap length: it can snap only once it has closed.
 */
#pragma once

#include "brine_kernel.h"

#define SOAP(name) BRINE_ISA(soap_##name)

#define SOAP_USUAL_REST 0.8
#define SOAP_TENSION                                                                               \
    0.005F /* the strain whose force closes a spring; more would make foam creep                   \
            */
#define SOAP_CLOSED_LENGTH 1.01F /* in rest lengths */

typedef enum soap_state {
    SOAP_NONE,
    SOAP_CLOSING, /* it pulls with a small, steady force */
    SOAP_CLOSED,
    SOAP_SNAPPED /* it only pushes, until it closes again or the bubbles part */
} soap_state;

/* clang-format off */
#define SOAP_REST_PARAMETER(record) \
    {BRINE_PARAMETER(record, rest, BRINE_NUMBER), \
     .doc = "How far apart bubbles that touch settle, over the sum of their radii.", \
     .initial = {SOAP_USUAL_REST}, .minimum = 0.5, .maximum = 0.95}
/* clang-format on */
