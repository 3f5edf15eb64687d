/* What a vector's name says of how it changes when space is turned or scaled. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef enum brine_vector_kind {
    BRINE_COLORS, /* and whatever else space does not change */
    BRINE_GRADIENTS,
    BRINE_NORMALS,
    BRINE_DISPLACEMENTS, /* with velocities and accelerations */
    BRINE_POSITIONS,
} brine_vector_kind;

/* By the usual names, like Cd or vel, and by the last word of one like foam_color. */
brine_vector_kind brine_vector_kind_of(const char *name, brine_vector_kind otherwise);

#ifdef __cplusplus
}
#endif
