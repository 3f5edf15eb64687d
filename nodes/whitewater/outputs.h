/* What whitewater offers, whether it runs alone or as a state of a liquid. */
#pragma once

#include "nodes/solver/host.h"

/* clang-format off */
#define BRINE_WHITEWATER_OUTPUTS(when) \
    {"foam", BRINE_GEOMETRY, when "The particles on the surface."}, \
    {"bubbles", BRINE_GEOMETRY, when "Those under it."}, \
    {"aeration", BRINE_FLOAT, when "The bubbles as a fog: the share of the water that is air."}, \
    {"small_bubbles", BRINE_GEOMETRY, when "The bubbles that are round: up to four times the smallest."}, \
    {"large_bubbles", BRINE_FLOAT, when "The others, as a surface of flattened shapes that wobble."}
/* clang-format on */

/* `output` counts through those from 0. `place` is as for brine_stored_points. */
const brine_node *BRINE_ISA(brine_make_whitewater_output)(brine_builder *builder,
                                                          const brine_node *simulation, int place,
                                                          int output);

/* The simulation of a whitewater that has no water, as that liquid's companion. It adds the
 * bubbles' lift to `force`. */
const brine_node *BRINE_ISA(brine_join_whitewater)(brine_builder *builder, const brine_node *state,
                                                   const brine_host_liquid *liquid,
                                                   const brine_node **force);
