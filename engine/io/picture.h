/* Reading a picture, whether it is a PNG, a JPEG or an OpenEXR file. */
#pragma once

#include "engine/base/text.h"
#include "engine/bridge/picture.h"

/* The format is told by the file's content. A PNG's or a JPEG's values go from 0 to 1 as they are
 * stored, whatever its gamma. An OpenEXR picture is the display window of the chosen layer, or of
 * the main one. A layer may be a depth that is infinite in the sky, so its values are held within
 * BRINE_HUGE. */
bool brine_picture_read(const char *path, brine_exr_choice choice, brine_picture *picture,
                        brine_error *error);
/* The same for the bytes of a PNG or a JPEG. */
bool brine_picture_decode(brine_text bytes, brine_picture *picture, brine_error *error);
