/* The keys of a solver's frames. They hash its nodes, its clock and the bytes of the files that it
 * has read up to each frame, and never a path or a date. */
#pragma once

#include "engine/io/sequence.h"
#include "engine/solve/solver.h"

enum {
    BRINE_LAST_FRAME = 10000000
};

typedef struct brine_lineage {
    brine_setup setup; /* of the simulation node */
    int first;         /* the frame at which it begins, pre-roll included */
    int upstream;      /* the latest at which it or a solver that it reads begins */
    brine_key base;    /* of all that is the same in every frame */
    BRINE_ARRAY(struct brine_timed_source) sources;
    BRINE_ARRAY(brine_key) keys; /* from the first frame on, if there are sources */
    brine_path lacking;          /* the first file that a key had to do without, if any */
} brine_lineage;

/* It must be released even if this fails. */
bool brine_lineage_start(brine_lineage *lineage, const brine_setup *setup,
                         const brine_node *simulation, brine_error *error);
void brine_lineage_release(brine_lineage *lineage);

/* `frame` is at least the first. */
bool brine_lineage_key(brine_lineage *lineage, int frame, brine_key *key, brine_error *error);

/* The frame at or before a time, held to the first; and the seconds from it to the time. */
int brine_frame_before(const brine_node *simulation, double time, double fps, double *age);
