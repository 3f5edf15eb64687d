/* Whatever of an element is drawn as a participating medium: a density, or points that are too
 * small to see one by one. */
#pragma once

#include "tools/render/octree.h"
#include "tools/render/phase.h"

typedef struct render_cloud {
    render_octree tree;     /* it has no nodes if there is no cloud */
    render_phase phases[2]; /* these two are for the air, and then for under water */
    float strengths[2];     /* they scale the extinction */
    rgb albedo;
} render_cloud;
