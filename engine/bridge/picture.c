#include "engine/bridge/picture.h"

#include "engine/base/error.h"
#include "engine/base/memory.h"

#include <png.h>
#include <turbojpeg.h>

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

bool brine_png_decode(const void *bytes, size_t size, brine_picture *picture, brine_error *error) {
    FILE *stream = fmemopen((void *)bytes, size, "rb");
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

static bool fail_jpeg(tjhandle decoder, brine_error *error) {
    return brine_fail(error, "the JPEG cannot be read (%s)", tjGetErrorStr2(decoder));
}

/* It is read as bytes into the start of its own floats, and widened from its end. */
bool brine_jpeg_decode(const void *bytes, size_t size, brine_picture *picture, brine_error *error) {
    tjhandle decoder = tjInitDecompress();
    if (!decoder)
        return brine_fail_memory(error);
    int width = 0, height = 0;
    bool ok =
        ((tjDecompressHeader3(decoder, bytes, size, &width, &height, &(int){0}, &(int){0}) == 0 &&
          width > 0) ||
         fail_jpeg(decoder, error)) &&
        brine_picture_allocate(picture, width, height, error) &&
        (tjDecompress2(decoder, bytes, size, (unsigned char *)picture->pixels, width, 0, height,
                       TJPF_RGBA, TJFLAG_STOPONWARNING | TJFLAG_LIMITSCANS) == 0 ||
         fail_jpeg(decoder, error));
    tjDestroy(decoder);
    for (size_t i = ok ? 4 * picture->width * picture->height : 0; i-- > 0;)
        picture->pixels[i] = (float)((unsigned char *)picture->pixels)[i] / 0xff;
    return ok;
}
