/* The materials that a mesh's file gives its faces. Reading a mesh only names their libraries and
 * pictures, so no simulation depends on those, and none runs again when one is painted. */
#pragma once

#include "brine.h"
#include "engine/base/memory.h"
#include "engine/base/text.h"

#include <stdatomic.h>

/* One file's finishes, which last while anything holds them. */
typedef struct brine_finish_set {
    atomic_size_t holders;
    brine_arena arena;
    const char *file;
} brine_finish_set;

typedef struct brine_finish {
    brine_finish_set *set;
    const char *library, *name; /* in one or more .mtl files, which then give the rest */
    double color[3], roughness; /* linear, and an RMS slope; NaN if they are not given */
    const char *picture_path;   /* as the file spells it */
    brine_text picture;         /* or else the bytes of a PNG or a JPEG */
    bool tints_picture;         /* or else the colour only stands in for it */
    double uv_to_picture[2][3];
    brine_wrapping wrapping[2];
} brine_finish;

/* `*set` is made if it is NULL, with one holder. NULL if memory runs out. */
brine_finish *brine_finish_create(brine_finish_set **set, const char *file, brine_error *error);
/* A copy that lasts as long as the finish, with a 0 after it. */
bool brine_finish_keep(const brine_finish *finish, brine_text text, const char **copy,
                       brine_error *error);
bool brine_finish_keep_picture(brine_finish *finish, brine_text bytes, brine_error *error);
void brine_finish_set_release(brine_finish_set *set);

/* A list of faces holds a set once for each run of one of its finishes. Any may be NULL. */
void brine_finishes_append(const brine_finish **list, size_t count, const brine_finish *finish);
void brine_finishes_release(const brine_finish **list, size_t count);
