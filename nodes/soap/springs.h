/* The spring between two bubbles that touch. Its rest length is a fraction of the sum of their
 * radii, so a new one is already longer than its snap length: it can snap only once it has closed. */
#pragma once

#include "brine_simd.h"

#define SOAP(name) BRINE_ISA(brine_soap_##name)

#define SOAP_USUAL_REST 0.8
#define SOAP_USUAL_SNAP 1.1
#define SOAP_CLOSING_STIFFNESS 0.02F

typedef enum soap_state {
    SOAP_NONE,
    SOAP_CLOSING, /* it pulls gently */
    SOAP_CLOSED,
    SOAP_SNAPPED /* it only pushes, until it closes again or the bubbles part */
} soap_state;

/* The length, over its rest length, at which a spring closes. */
static inline float soap_closing_length(double snap) {
    return (float)(1 + snap) / 2;
}

/* clang-format off */
#define SOAP_REST_PARAMETER(record) \
    {BRINE_PARAMETER(record, rest, BRINE_NUMBER), \
     .doc = "How far apart bubbles that touch settle, over the sum of their radii.", \
     .initial = {SOAP_USUAL_REST}, .minimum = 0.5, .maximum = 0.95}
/* clang-format on */
