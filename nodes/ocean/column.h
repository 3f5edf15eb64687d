/* A vector of samples in a sea. Water that rests at u is at u + d(u), so most outputs start by
 * finding the u that has moved to the sample's x and z. */
#pragma once

#include "nodes/ocean/lookup.h"
#include "nodes/ocean/sea.h"

/* Crests are not squeezed to less than this share of their width, so that they never fold. */
#define BRINE_LEAST_STRETCH 0.25F

/* What one part adds to a column. */
typedef struct brine_share {
    vfloat mask;
    vfloat weight;         /* the mask, times what the filter leaves */
    vfloat read_x, read_z; /* the u - x where it was last read */
    brine_motion tangent;  /* its weighted displacement, as a linear function of u - x */
    vfloat drop;           /* the part of that height which goes as the weight squared */
} brine_share;

typedef struct brine_column {
    vdouble x, z;
    vfloat time_offset, moment; /* the second goes from 0 to 1 through the shutter */
    vfloat offset_x, offset_z;  /* u - x */
    brine_motion sum;           /* of the tangents */
    brine_share *shares; /* by part. They lie apart, so that a shader has the rest in registers */
} brine_column;

BRINE_INLINE void brine_column_start(brine_column *column, const brine_call *call, size_t i) {
    const brine_sea *sea = call->state;
    column->x = vload_double(call->frame->position[0] + i);
    column->z = vload_double(call->frame->position[2] + i);
    column->time_offset = vtime_offset(call->frame, i);
    column->moment =
        sea->duration > 0 ? (column->time_offset - sea->first_offset) / sea->duration : vsplat(0);
    vfloat width = vload(call->frame->width + i);
    for (int p = 0; p < sea->part_count; p++) {
        const brine_part *part = &sea->parts[p];
        brine_share *share = &column->shares[p];
        share->mask = vload(call->inputs[part->input]->value[0] + i);
        share->weight = share->mask * vfade(width * (float)(1 / part->measures->wavelength));
    }
}

/* A component of a tangent, at the column's u. */
BRINE_INLINE vfloat brine_follow(const brine_column *column, const brine_motion *tangent, int c) {
    return vfma(tangent->along_x[c], column->offset_x,
                vfma(tangent->along_z[c], column->offset_z, tangent->value[c]));
}

/* The surface's height, once the column is solved. */
BRINE_INLINE vfloat brine_column_height(const brine_sea *sea, const brine_column *column) {
    return vclamp(brine_follow(column, &column->sum, 0), -sea->most_height, sea->most_height);
}

/* Finds u and the tangents, given the position, the time and the weights. */
void BRINE_ISA(brine_solve_column)(const brine_sea *sea, brine_column *column);

/* The ocean's callbacks, by output. */
void brine_evaluate_surface(const brine_call *call);
void brine_evaluate_jacobian(const brine_call *call);
void brine_evaluate_flow(const brine_call *call);
void brine_evaluate_whitecaps(const brine_call *call);
void brine_evaluate_roughness(const brine_call *call);
void brine_range_ocean(brine_bound *bound);
