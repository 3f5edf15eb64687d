/* The modes and texels behind an ocean node, for references that must use the same waves. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "nodes/ocean/cascade.h"

typedef struct sea_data {
    const brine_cascade *cascade;
    const brine_sea_state *state;
} sea_data;

/* Of the first ocean in the snapshot's program, at its time. It lasts as long as the snapshot. */
sea_data sea_data_of(brine_snapshot *snapshot);

#ifdef __cplusplus
}
#endif
