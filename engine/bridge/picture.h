/* Picture files, with libpng and OpenEXR. */
#pragma once

#include "brine_tools.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(hidden)

typedef struct brine_picture {
    size_t width, height;
    float *pixels; /* red, green, blue and alpha, from the top left. The caller frees them */
} brine_picture;

/* Told by its content. A PNG's values go from 0 to 1 as they are stored, whatever its gamma. An
 * OpenEXR picture is the display window of the file's main layer. */
bool brine_picture_read(const char *path, brine_picture *picture, brine_error *error);
/* The same for the OpenEXR layer, part or channel of this name, unless it is NULL. */
bool brine_picture_read_layer(const char *path, const char *layer, brine_picture *picture,
                              brine_error *error);

typedef struct brine_channels {
    size_t width, height;
    const brine_picture_channel *items;
    size_t count;
} brine_channels;

/* A brine_writer, whose user is a brine_channels. */
bool brine_exr_write(const char *path, const void *channels, brine_error *error);

/* For the two readers. */
bool brine_picture_allocate(brine_picture *picture, double width, double height,
                            brine_error *error);
bool brine_exr_read(const char *path, const char *layer, brine_picture *picture,
                    brine_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
