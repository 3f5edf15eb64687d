#include "engine/bridge/picture.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"
#include "engine/io/file.h"

#include <errno.h>
#include <png.h>
#include <unistd.h>

#define MOST_SIDE 32768.0

bool brine_picture_allocate(brine_picture *picture, double width, double height,
                            brine_error *error) {
    if (width > MOST_SIDE || height > MOST_SIDE ||
        width * height * 64 > (double)brine_memory_available())
        return brine_fail(error, "%.0f by %.0f pixels are too many", width, height);
    *picture = (brine_picture){(size_t)width, (size_t)height,
                               calloc((size_t)(width * height), 4 * sizeof(float))};
    return picture->pixels || brine_fail_memory(error);
}

static void fail_png(png_structp png, png_const_charp message) {
    brine_fail(png_get_error_ptr(png), "the PNG is damaged or truncated (%s)", message);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp message) {}

/* Each row is read as 16-bit RGBA into the start of its own floats, and widened from its end. */
static bool decode(png_structp png, png_infop info, brine_picture *picture, brine_error *error) {
    png_read_info(png, info);
    png_set_expand_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xffff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    if (!brine_picture_allocate(picture, png_get_image_width(png, info),
                                png_get_image_height(png, info), error))
        return false;
    size_t length = 4 * picture->width;
    for (size_t row = 0; row < (size_t)passes * picture->height; row++)
        png_read_row(png, (png_bytep)(picture->pixels + row % picture->height * length), NULL);
    for (float *row = picture->pixels; row < picture->pixels + picture->height * length;
         row += length)
        for (size_t i = length; i-- > 0;)
            row[i] = (float)png_get_uint_16((png_bytep)row + 2 * i) / 0xffff;
    return true;
}

static bool decode_guarded(png_structp png, png_infop info, brine_picture *picture,
                           brine_error *error) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    return decode(png, info, picture, error);
}

static bool read_png(const char *path, brine_picture *picture, brine_error *error) {
    FILE *stream = fopen(path, "rbe");
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, error, fail_png, ignore_warning);
    png_infop info = png_create_info_struct(png);
    if (stream && info)
        png_init_io(png, stream);
    bool ok = stream && info ? decode_guarded(png, info, picture, error) : brine_fail_memory(error);
    png_destroy_read_struct(&png, &info, NULL);
    if (stream)
        fclose(stream);
    return ok;
}

static bool read_any(const char *path, brine_exr_choice choice, brine_picture *picture,
                     brine_error *error) {
    if (brine_file_starts(path, "\x76\x2f\x31\x01"))
        return brine_exr_read(path, choice, picture, error);
    if (!brine_file_starts(path, "\x89PNG"))
        return brine_fail(error, "it is not a PNG or an OpenEXR file");
    return choice.layer ? brine_fail(error, "it is a PNG, so it has no layer '%s'", choice.layer)
                        : read_png(path, picture, error);
}

bool brine_picture_read(const char *path, brine_picture *picture, brine_error *error) {
    return brine_picture_read_layer(path, (brine_exr_choice){0}, picture, error);
}

bool brine_picture_read_layer(const char *path, brine_exr_choice choice, brine_picture *picture,
                              brine_error *error) {
    *picture = (brine_picture){0};
    if (access(path, R_OK) != 0)
        return brine_fail(error, "%s: %s", path, strerror(errno));
    bool ok = read_any(path, choice, picture, error);
    for (size_t i = 0; ok && i < 4 * picture->width * picture->height; i++)
        if (choice.layer && fabsf(picture->pixels[i]) > BRINE_HUGE)
            picture->pixels[i] = copysignf(BRINE_HUGE, picture->pixels[i]);
        else if (!(fabsf(picture->pixels[i]) <= BRINE_HUGE))
            ok = brine_fail(error, "pixel (%zu, %zu) is NaN or infinite", i / 4 % picture->width,
                            i / 4 / picture->width);
    if (ok)
        return true;
    free(picture->pixels);
    return brine_error_prepend(error, "%s: ", path);
}
