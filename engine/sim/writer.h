/* Stores the frames of a run. Every rank has a writer, and makes the same calls.
 *
 * Outputs are copied and then written by a thread, while the solver takes its next steps. A
 * checkpoint is written in the foreground, since a copy would double the solver's memory. */
#pragma once

#include "engine/sim/history.h"
#include "engine/sim/outputs.h"
#include "engine/sim/statistics.h"
#include "engine/store/recorder.h"

#include <pthread.h>

/* What rank 0 decides of a frame. */
typedef struct brine_frame_plan {
    brine_manifest manifest;
    bool is_new; /* the manifest is to be written; or else it is there already */
    bool has_checkpoint;
    brine_endings files; /* the outputs to write */
} brine_frame_plan;

typedef struct brine_frame_writer {
    brine_history *history;
    const brine_run_order *order;
    brine_communicator *ranks;
    int spare;             /* the frame of a checkpoint that the next one replaces; or INT_MIN */
    double checkpoint_due; /* by the clock */
    double first_bytes;    /* of the outputs of the run's first frame */
    bool has_warned;

    /* The frame that is on its way. */
    bool is_pending, is_written;
    brine_frame_plan plan;
    brine_outputs *outputs;
    brine_error error;
    pthread_t thread;
    pthread_mutex_t uncommitted; /* held until the plan has its statistics */
    bool has_thread;
} brine_frame_writer;

/* The history's manifest is that of the frame which the run resumes from, if it does. */
void brine_frame_writer_start(brine_frame_writer *writer, brine_history *history,
                              const brine_run_order *order, brine_communicator *ranks);
/* Takes the solver's finished frame. A failure's message names its frame. */
bool brine_frame_writer_take(brine_frame_writer *writer, const brine_solver *solver,
                             brine_recorder *recorder, const brine_effort *effort,
                             brine_error *error);
/* Waits until the last frame that it took counts, and leaves that in the history's manifest. */
bool brine_frame_writer_flush(brine_frame_writer *writer, brine_error *error);
/* For a run that is cancelled between two frames: the last gets a checkpoint, so nothing is lost.
 */
bool brine_frame_writer_pause(brine_frame_writer *writer, const brine_solver *solver,
                              brine_error *error);
/* Only waits for its thread, and so serves after a failure too. */
void brine_frame_writer_release(brine_frame_writer *writer);

/* Estimates the disk that the frames after the solver's present one need. */
double brine_frame_writer_forecast(brine_frame_writer *writer, const brine_solver *solver);
