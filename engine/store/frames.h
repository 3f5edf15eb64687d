/* A solver's cache on disk: a folder with a marker, in which each frame has files for each of its
 * parts and a manifest. A frame counts once its manifest, which is written last, is there. */
#pragma once

#include "engine/eval/snapshot.h"

#include "brine_solver.h"
#include "engine/eval/snapshot.h"
#include "engine/io/file.h"
#include "engine/io/watch.h"
#include "engine/sparse/communicator.h"
#include "engine/store/warnings.h"

#include <inttypes.h>

#define BRINE_CACHE_MARKER "brine-cache.txt"

#define BRINE_KEY_FORMAT "%016" PRIx64 "%016" PRIx64
#define BRINE_KEY_WORDS(key) (key).words[0], (key).words[1]
#define BRINE_ANY_KEY ((brine_key){{0}})

/* Takes a key, as BRINE_KEY_FORMAT prints it, off a text. The key is 0 if there is none. */
brine_key brine_take_key(brine_text *rest);

enum {
    BRINE_LAST_FRAME = 10000000
};

/* The frame at which a simulation begins, pre-roll included. */
static inline int brine_first_frame(const brine_node *simulation) {
    const brine_clock *clock = brine_simulation_of(simulation)->parameters;
    return clock->start - clock->preroll;
}

/* The frame at or before a time, held to the first; and the seconds from it to the time. */
int brine_frame_before(int first, double time, const brine_tempo *tempo, double *age);

typedef enum brine_part_kind {
    BRINE_CHECKPOINT,
    BRINE_VDB_PART,
    BRINE_PART_KINDS
} brine_part_kind;

typedef struct brine_statistic {
    char name[32];
    double value;
} brine_statistic;

typedef struct brine_manifest {
    brine_key key;
    int frame, part_count;
    brine_key contents[BRINE_MAX_RANKS][BRINE_PART_KINDS]; /* 0 where there is no file */
    brine_statistic statistics[BRINE_MAX_STATISTICS];
    size_t statistic_count;
    brine_warnings warnings;
} brine_manifest;

/* The folder that holds all of a graph's caches. `graph_folder` is as in brine_nodes. */
brine_path brine_cache_root(const brine_context *context, const char *graph_folder);

/* The same, except that a frozen graph has its own. */
brine_path brine_graph_cache_root(const brine_graph *graph);

brine_path brine_manifest_path(const char *folder, int frame);
/* Parts are numbered if there are several, so that none is taken for the whole. */
brine_path brine_part_path(const char *folder, int frame, int part, int count,
                           brine_part_kind kind);

typedef enum brine_frame_status {
    BRINE_FRAME_WHOLE,
    BRINE_FRAME_ABSENT, /* or made from other inputs */
    BRINE_FRAME_DAMAGED,
    BRINE_FRAME_TOO_NEW /* a later version wrote it */
} brine_frame_status;

/* Whether the frame has a manifest, of whatever key. */
bool brine_frame_exists(const char *folder, int frame);
/* Reads the manifest of the frame and key that it has, or of BRINE_ANY_KEY, and checks the files of
 * the kinds in the mask. The last two statuses come with a message. */
brine_frame_status brine_frame_check(const char *folder, brine_manifest *manifest, unsigned kinds,
                                     brine_error *error);
/* Tells a watch of the manifest, and of the files of one kind. */
void brine_frame_note(brine_watch *watch, const char *folder, const brine_manifest *manifest,
                      brine_part_kind kind);
bool brine_frame_commit(const char *folder, const brine_manifest *manifest, brine_error *error);

/* What a folder's marker says of the run that first wrote there. */
typedef struct brine_marker {
    const char *solver, *overrides;
    const char *graph; /* its real path; empty if it has no file */
    int format;        /* of the frames */
    char text[PATH_MAX + 1400];
} brine_marker;

/* False unless the folder is one of our caches. The texts then point into the marker. */
bool brine_marker_read(const char *folder, brine_marker *marker);

/* Makes the folder if need be, with this marker, and waits until nobody else is writing there.
 * Returns a file, whose closing frees the folder again; or -1. */
int brine_cache_lock(const brine_context *context, const char *folder, const brine_marker *marker,
                     brine_error *error);

/* Whether a file in a cache has a name that we give. `frame` is set for a manifest. */
typedef enum brine_cache_file {
    BRINE_FOREIGN_FILE,
    BRINE_MANIFEST_FILE,
    BRINE_PART_FILE,
    BRINE_RECORD_FILE, /* the ledger or the claims */
    BRINE_UNFINISHED_FILE
} brine_cache_file;

brine_cache_file brine_cache_file_kind(const char *name, long *frame);
