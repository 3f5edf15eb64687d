/* How flying water tears. Holes open at some of its particles and push it aside until they meet,
 * which leaves sheets; those open in turn, and leave ligaments where three meet; and ligaments
 * pinch into beads (Villermaux, Fragmentation, 2007). So it goes to the faces and then the edges of
 * those particles' Voronoi cells, which fly and stretch with it. */
#pragma once

#include "engine/spatial/kd_tree.h"

typedef struct brine_holes {
    brine_geometry *centres;
    brine_kd_tree tree;
    double size; /* metres. None grows past twice this */
} brine_holes;

/* There is a hole for each so much of the particles' volume, whatever their size. They must be
 * released even if this fails. */
bool brine_holes_choose(brine_holes *holes, brine_context *context, const brine_geometry *particles,
                        double size, uint64_t seed, brine_error *error);
void brine_holes_release(brine_holes *holes);

/* Gives the way that water at a position has gone after `age` seconds. */
void brine_tear(const brine_holes *holes, const double position[3], double age, double way[3]);
