/* Reading a picture, whether it is a PNG or an OpenEXR file. */
#pragma once

#include "engine/bridge/picture.h"

/* Told by its content. A PNG's values go from 0 to 1 as they are stored, whatever its gamma. An
 * OpenEXR picture is the display window of the file's main layer. */
bool brine_picture_read(const char *path, brine_picture *picture, brine_error *error);

/* The same, for another picture in the file. A layer may be a depth that is infinite in the sky, so
 * its values are held within BRINE_HUGE. */
bool brine_picture_read_layer(const char *path, brine_exr_choice choice, brine_picture *picture,
                              brine_error *error);
