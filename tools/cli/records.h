/* What Brine remembers of the files that it has written. The record of FOLDER/NAME is
 * FOLDER/.brine/NAME.txt. A record that is lost or damaged vouches for nothing. */
#pragma once

#include "tools/cli/cli.h"

/* ---- Frames: are they what this command would write? ---- */

/* What all of a command's frames are made from, apart from the data that each reads. */
typedef struct cli_recipe {
    brine_key key;       /* of the version, plugins, nodes and flags */
    brine_key sequences; /* of which frames the graph's sequences have */
} cli_recipe;

bool cli_recipe_of(const cli_session *session, cli_recipe *recipe, brine_error *error);

typedef enum cli_frame_state {
    CLI_FRAME_MISSING, /* or empty */
    CLI_FRAME_UNRECORDED,
    CLI_FRAME_OUTDATED,
    CLI_FRAME_CURRENT
} cli_frame_state;

cli_frame_state cli_state_of(const cli_recipe *recipe, const cli_moment *moment);
/* By --skip-existing or --skip-unchanged. */
bool cli_is_skipped(const cli_options *options, cli_frame_state state);

/* Acts, and records the files that this read. With no recipe, it only drops the old record. */
bool cli_make_frame(const cli_session *session, const cli_recipe *recipe, const cli_moment *moment,
                    cli_action *action, brine_error *error);

/* ---- Files whose names Brine chooses, in a user's folder: are they still its own? ---- */

/* Tells by its content whether a file that has no record is Brine's, as version 0.1 wrote none. */
typedef bool cli_recogniser(const char *path);

bool cli_is_own(const char *path, cli_recogniser *recognises);
/* Fails if a file is there that is not. */
bool cli_check_own(const char *path, cli_recogniser *recognises, brine_error *error);

/* One goes before writing the file, so that a run which is killed does not disown it; the other
 * after, even if writing has failed. */
bool cli_begin_own(const char *path, brine_error *error);
bool cli_end_own(const char *path, brine_error *error);
/* Both, around cli_print_file. */
bool cli_print_own(const char *path, cli_printer *print, const void *user, brine_error *error);
bool cli_remove_own(const char *path, brine_error *error);
