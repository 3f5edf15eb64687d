/* A sealed file ends in two keys: that of the frame it belongs to, and the hash of its bytes. So it
 * can join or leave a frame without a change to the manifest. */
#pragma once

#include "engine/store/frames.h"

/* As brine_replace_file_unsynced. */
bool brine_seal_write(const char *path, brine_key owner, brine_writer *write, const void *user,
                      brine_error *error);
/* A file of another owner is absent. */
brine_frame_status brine_seal_check(const char *path, brine_key owner, brine_error *error);
