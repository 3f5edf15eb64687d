/* A periodic cube of bubbles whose springs are in balance, after Harder and Mangnall, "Bubbles and
 * Foam in Partysaurus Rex". */
#pragma once

#include "nodes/soap/springs.h"

enum {
    SOAP_BLOCK_BUBBLES = 2048
};

/* Lengths are in median radii. */
typedef struct soap_block {
    float side;
    float position[3][SOAP_BLOCK_BUBBLES]; /* from 0 to the side */
    float radius[SOAP_BLOCK_BUBBLES];
} soap_block;

/* The logarithms of the radii are Gaussian, with a deviation of `spread`, cut off at twice that.
 * False if out of memory. */
bool soap_relax_block(brine_isa isa, soap_block *block, double spread, double rest, uint64_t seed);
