/* Reading a picture, whether it is a PNG or an OpenEXR file. */
#pragma once

#include "engine/bridge/picture.h"

/* Told by its content. A PNG's values go from 0 to 1 as they are stored, whatever its gamma. An
 * OpenEXR picture is the display window of the file's main layer. */
bool brine_picture_read(const char *path, brine_picture *picture, brine_error *error);
/* The same for the OpenEXR layer, part or channel of this name, unless it is NULL. */
bool brine_picture_read_layer(const char *path, const char *layer, brine_picture *picture,
                              brine_error *error);
