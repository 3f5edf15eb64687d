/* Picture files, with libpng, libjpeg-turbo and OpenEXR. */
#pragma once

#include "brine_tools.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(hidden)

typedef struct brine_picture {
    size_t width, height;
    float *pixels;  /* red, green, blue and alpha, from the top left. The caller frees them */
    bool is_linear; /* as an EXR is; or else its colours are taken for sRGB */
} brine_picture;

typedef struct brine_exr_choice {
    const char *layer; /* or a part or a channel; NULL for the main picture */
    bool is_legacy;    /* version 0.1.0 took the data window, and knew nothing of layers */
} brine_exr_choice;

typedef struct brine_channels {
    size_t width, height;
    const brine_picture_channel *items;
    size_t count;
} brine_channels;

/* A brine_writer, whose user is a brine_channels. */
bool brine_exr_write(const char *path, const void *channels, brine_error *error);

/* For io/picture.h, which tells the formats apart. */
bool brine_picture_allocate(brine_picture *picture, double width, double height,
                            brine_error *error);
bool brine_png_decode(const void *bytes, size_t size, brine_picture *picture, brine_error *error);
bool brine_jpeg_decode(const void *bytes, size_t size, brine_picture *picture, brine_error *error);
bool brine_exr_read(const char *path, brine_exr_choice choice, brine_picture *picture,
                    brine_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
