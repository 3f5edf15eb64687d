/* The waves behind an ocean node, for references that must use the same ones. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "nodes/ocean/sea.h"

/* Of the first ocean in the snapshot's program. It lasts as long as the snapshot. */
const brine_sea *sea_of(const brine_snapshot *snapshot);

/* The angle, in radians, whose cosine and sine mix a band's tiles. `gradient` may be NULL. */
double mixing_angle(const brine_band *band, double x, double z, double gradient[2]);

#ifdef __cplusplus
}
#endif
