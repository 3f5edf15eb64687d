/* A solver's cache on disk: a folder with a marker, in which each frame has a manifest, and files
 * for each of its parts. A frame counts once its manifest, which is written last, is there.
 *
 * The manifest has the hash of the OpenVDB file that holds the frame's usual grids. Its other files
 * come and go: checkpoints, points, and grids that are stored on demand. Each of those is sealed to
 * the manifest, as in seal.h. */
#pragma once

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

/* ---- A frame's files are known by the endings of their names ---- */

#define BRINE_GRIDS_FILE "vdb"
#define BRINE_CHECKPOINT_FILE "state"

typedef struct brine_ending {
    char text[BRINE_NAME_SIZE + 16];
} brine_ending;

/* In a frame's file, each level of an adaptive grid is a grid of its own. All but the coarsest have
 * this mask too, which is their share over the coarser ones. */
#define BRINE_LEVEL_MASK "level_mask"

typedef struct brine_grid_name {
    char text[BRINE_NAME_SIZE + 16];
} brine_grid_name;

brine_grid_name brine_name_on_level(const char *name, int level);

brine_ending brine_grid_ending(const char *name);
/* `place` is 0 for a solver's own, and counts on through its companions. */
brine_ending brine_points_ending(int place);

typedef struct brine_endings {
    char words[1024]; /* each has a space before it */
} brine_endings;

bool brine_endings_have(const brine_endings *endings, const char *ending);
/* It is left out if it is there already, or there is no room. */
void brine_endings_add(brine_endings *endings, const char *ending);
/* Takes the first off `rest`, which starts as their `words`. False at the end. */
bool brine_endings_next(const char **rest, brine_ending *ending);

/* ---- Manifests ---- */

typedef struct brine_part {
    /* The digest of its state. Before format 3 every frame had a checkpoint, which held its points
     * too, and this was the hash of that file. */
    brine_key state;
    brine_key grids; /* the hash of its OpenVDB file; 0 if it has none */
} brine_part;

typedef struct brine_statistic {
    char name[32];
    double value;
} brine_statistic;

typedef struct brine_manifest {
    brine_key key;
    int frame, part_count;
    bool has_seals; /* it is of format 3 or later */
    brine_part parts[BRINE_MAX_RANKS];
    brine_box extent;     /* of all its tiles; empty if that is not known */
    brine_endings sealed; /* the outputs that it can have besides its OpenVDB file */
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
brine_path brine_part_path(const char *folder, int frame, int part, int count, const char *ending);

typedef enum brine_frame_status {
    BRINE_FRAME_WHOLE,
    BRINE_FRAME_ABSENT, /* or made from other inputs */
    BRINE_FRAME_DAMAGED,
    BRINE_FRAME_TOO_NEW /* a later version wrote it */
} brine_frame_status;

/* Whether the frame has a manifest, of whatever key. */
bool brine_frame_exists(const char *folder, int frame);
/* Reads the manifest of the frame and key that it has, or of BRINE_ANY_KEY. Here and below, the
 * last two statuses come with a message. */
brine_frame_status brine_frame_read(const char *folder, brine_manifest *manifest,
                                    brine_error *error);
/* Checks the bytes of each part's file with this ending. Only a sealed file can be absent. */
brine_frame_status brine_frame_check(const char *folder, const brine_manifest *manifest,
                                     const char *ending, brine_error *error);
/* Writes one part of a sealed file. */
bool brine_frame_seal(const char *folder, const brine_manifest *manifest, int part,
                      const char *ending, brine_writer *write, const void *user,
                      brine_error *error);
/* Tells a watch of the manifest, and of the files with one ending. */
void brine_frame_note(brine_watch *watch, const char *folder, const brine_manifest *manifest,
                      const char *ending);
/* Removes the files with one ending, however many parts there are. */
void brine_frame_remove(const char *folder, int frame, const char *ending);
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
