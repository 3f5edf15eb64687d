#pragma once

#include "engine/eval/frame_file.h"
#include "engine/eval/prune.h"

/* Data in the context's cache, and the node that asked for it. */
typedef struct brine_holding {
    brine_key key;
    const brine_node *node;
} brine_holding;

/* Hears of each file that the nodes of a snapshot, and of those within it, are about to read. */
typedef struct brine_listener {
    /* `referrer` is as in watch.h. */
    bool (*hear)(struct brine_listener *self, const brine_file_query *query, const char *referrer,
                 brine_error *error);
} brine_listener;

typedef struct brine_offload brine_offload;

struct brine_snapshot {
    const brine_program *program;
    brine_context *context;
    brine_snapshot_options options;
    brine_tape_plan plan;              /* the program's, in which keyed nodes are as they are now */
    const void **states;               /* by step */
    const brine_geometry **geometries; /* by request; NULL for a field */
    brine_tape tape;                   /* all that the region can need, and all that is prepared */
    double feature_size;               /* the smallest of any output */
    brine_arena arena;
    BRINE_ARRAY(brine_holding) shared;

    brine_map built; /* a geometry node and a time -> its place in the list below */
    BRINE_ARRAY(const brine_geometry *) geometries_built;
    int nesting;                  /* how deep geometry is being built for other geometry */
    const brine_geometry *points; /* as in brine_setup; it may be read only while preparing */
    /* The solver that is sampling, whose live state the nodes may read; or NULL. */
    const struct brine_solver *solver;
    brine_listener *listener; /* or NULL */
    /* The widest filter of any sample; of those in the snapshots made within it, if that is not 0;
     * and of those that reach the step which is being prepared. */
    double widest, widest_within, step_width;
    brine_offload *offload; /* NULL if it keeps to the CPU, as all those within a solver do */
};

static inline const brine_tempo *brine_setup_tempo(const brine_setup *setup) {
    return &setup->snapshot->program->graph->tempo;
}

/* The node with its keyed parameters as they are at a time. NULL after a failure. */
const brine_node *brine_node_at(const brine_setup *setup, const brine_node *node, double time,
                                brine_error *error);

/* Runs a job that needs a setup only for files, the cache and memory, outside any snapshot. */
typedef bool brine_setup_job(const brine_setup *setup, void *user, brine_error *error);
bool brine_with_setup(brine_context *context, const brine_node *node, brine_setup_job *job,
                      void *user, brine_error *error);

/* Tells the context's watch and the snapshot's listener. Call it before reading. */
bool brine_setup_note(const brine_setup *setup, const brine_file_query *query, brine_error *error);

/* For the fields that a node samples while `parent` is being prepared. */
brine_snapshot *brine_snapshot_create_within(const brine_snapshot *parent,
                                             const brine_program *program,
                                             const brine_snapshot_options *options,
                                             const brine_geometry *points, brine_error *error);
