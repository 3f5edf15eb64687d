/* What the airborne states offer, whether they run in a liquid or on a field. */
#pragma once

#include "nodes/solver/host.h"

/* clang-format off */
#define BRINE_AIRBORNE_OUTPUTS(when) \
    {"spray", BRINE_GEOMETRY, when "The larger drops, with radius, age, crowding and neighbours."}, \
    {"mist", BRINE_GEOMETRY, when "The smaller ones."}, \
    {"spray_surface", BRINE_FLOAT, when "The spray as blobbies."}, \
    {"mist_fog", BRINE_FLOAT, when "The mist as a fog: the share of the air that is water."}, \
    {"air", BRINE_VEC3, when "The air's velocity."}, \
    {"roughened", BRINE_FLOAT, when "The bulk, thinned and broken where it is shedding spray."}
/* clang-format on */

/* `output` counts through those from 0. `place` is as for brine_stored_points. */
const brine_node *BRINE_ISA(brine_make_airborne_output)(brine_builder *builder,
                                                        const brine_node *simulation, int place,
                                                        const brine_node *bulk, int output);

bool BRINE_ISA(brine_is_airborne_state)(const brine_node *node);

/* The simulation of those among `states` that are airborne, as a liquid's companion. It adds what
 * they give the liquid to `force`. */
const brine_node *BRINE_ISA(brine_join_airborne)(brine_builder *builder,
                                                 const brine_node *const *states, size_t count,
                                                 const brine_host_liquid *liquid,
                                                 const brine_node **force);
