#include "tools/render/render.h"

#include <ImfCRgbaFile.h>
#include <math.h>
#include <png.h>
#include <stdlib.h>

/* Nearly linear in the shadows, with a soft shoulder; then the sRGB curve. */
static unsigned char to_display(double light) {
    double held = light / cbrt(1 + light * light * light);
    double encoded = held < 0.0031308 ? 12.92 * held : 1.055 * pow(held, 1 / 2.4) - 0.055;
    return (unsigned char)lround(255 * fmin(fmax(encoded, 0), 1));
}

void render_display(const render_image *image, unsigned char *bytes) {
    for (size_t i = 0; i < 3 * (size_t)image->width * (size_t)image->height; i++)
        bytes[i] = to_display(image->pixels[i] * exp2(image->exposure));
}

bool render_write_png(const char *path, const render_image *image, brine_error *error) {
    unsigned char *bytes = malloc(3 * (size_t)image->width * (size_t)image->height);
    if (!bytes)
        return render_fail(error, "out of memory", "");
    render_display(image, bytes);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = PNG_FORMAT_RGB};
    bool ok = png_image_write_to_file(&png, path, false, bytes, 0, NULL);
    free(bytes);
    return ok || render_fail(error, "cannot write: ", png.message);
}

static bool write_halves(const char *path, const render_image *image, const ImfRgba *pixels) {
    ImfHeader *header = ImfNewHeader();
    if (!header)
        return false;
    ImfHeaderSetDisplayWindow(header, 0, 0, image->width - 1, image->height - 1);
    ImfHeaderSetDataWindow(header, 0, 0, image->width - 1, image->height - 1);
    ImfOutputFile *file = ImfOpenOutputFile(path, header, IMF_WRITE_RGB);
    ImfDeleteHeader(header);
    bool ok = file && ImfOutputSetFrameBuffer(file, pixels, 1, (size_t)image->width) &&
              ImfOutputWritePixels(file, image->height);
    return file && ImfCloseOutputFile(file) && ok;
}

/* OpenEXR hides the errors of its last writes, so only reading the file shows that it is whole. */
static bool reads_back(const char *path, const render_image *image, ImfRgba *pixels) {
    ImfInputFile *file = ImfOpenInputFile(path);
    bool ok = file && ImfInputSetFrameBuffer(file, pixels, 1, (size_t)image->width) &&
              ImfInputReadPixels(file, 0, image->height - 1);
    return file && ImfCloseInputFile(file) && ok;
}

bool render_write_exr(const char *path, const render_image *image, brine_error *error) {
    size_t count = (size_t)image->width * (size_t)image->height;
    ImfRgba *pixels = calloc(count, sizeof *pixels);
    if (!pixels)
        return render_fail(error, "out of memory", "");
    for (size_t i = 0; i < count; i++) {
        ImfFloatToHalf(image->pixels[3 * i], &pixels[i].r);
        ImfFloatToHalf(image->pixels[3 * i + 1], &pixels[i].g);
        ImfFloatToHalf(image->pixels[3 * i + 2], &pixels[i].b);
    }
    bool ok = write_halves(path, image, pixels) && reads_back(path, image, pixels);
    free(pixels);
    return ok || render_fail(error, "cannot write: ", ImfErrorMessage());
}
