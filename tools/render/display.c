/* From light to the bytes that a display shows. */
#include "tools/render/film.h"
#include "tools/render/sequence.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>

enum {
    GLARE_SIZES = 5
};

/* Film's curve: a slight toe, and a long shoulder. Then sRGB's. */
float render_tone(float light) {
    float raised = powf(fmaxf(light, 0), 1.25F), held = fminf(1.04F * raised / (raised + 0.42F), 1);
    return held < 0.0031308F ? 12.92F * held : 1.055F * powf(held, 1 / 2.4F) - 0.055F;
}

/* An exponential blur along one line of pixels, there and back. */
static void smear(rgb *first, size_t count, size_t stride, float kept) {
    for (size_t i = 1; i < count; i++)
        first[i * stride] = rgb_mix(first[i * stride], first[(i - 1) * stride], kept);
    for (size_t i = count - 1; i-- > 0;)
        first[i * stride] = rgb_mix(first[i * stride], first[(i + 1) * stride], kept);
}

/* Each size of halo is blurred from the last. */
static void add_glare(const render_image *image, rgb *light, rgb *halo) {
    size_t width = (size_t)image->width, height = (size_t)image->height;
    for (size_t i = 0; i < width * height; i++) {
        halo[i] = light[i];
        light[i] *= (float)(1 - image->glare);
    }
    for (int size = 0; size < GLARE_SIZES; size++) {
        float kept = expf(-1200 / ((float)width * powf(2.5F, (float)size)));
        for (size_t row = 0; row < 2 * height; row++)
            smear(halo + row / 2 * width, width, 1, kept);
        for (size_t column = 0; column < 2 * width; column++)
            smear(halo + column / 2, height, width, kept);
        for (size_t i = 0; i < width * height; i++)
            light[i] += halo[i] * (float)(image->glare * 2 * (GLARE_SIZES - size) /
                                          (GLARE_SIZES * (GLARE_SIZES + 1)));
    }
}

bool render_display(const render_image *image, unsigned char *bytes, brine_error *error) {
    size_t count = (size_t)image->width * (size_t)image->height;
    rgb *light = calloc(2 * count, sizeof *light);
    if (!light)
        return render_fail_memory(error);
    float gain = (float)exp2(image->exposure);
    for (size_t i = 0; i < 3 * count; i++)
        light[i / 3][i % 3] = fminf(image->pixels[i] * gain, 1e4F);
    if (image->glare > 0)
        add_glare(image, light, light + count);
    for (size_t i = 0; i < 3 * count; i++) {
        double dither =
            render_fraction(render_hash((uint32_t)(i / 3), 0)); /* so that skies have no bands */
        bytes[i] = (unsigned char)fmin(255 * render_tone(light[i / 3][i % 3]) + dither, 255);
    }
    free(light);
    return true;
}

bool render_write_png(const char *path, const render_image *image, brine_error *error) {
    unsigned char *bytes = malloc(3 * (size_t)image->width * (size_t)image->height);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = PNG_FORMAT_RGB};
    bool ok = (bytes ? render_display(image, bytes, error) : render_fail_memory(error)) &&
              (png_image_write_to_file(&png, path, false, bytes, 0, NULL) ||
               render_fail(error, "cannot write: %s", png.message));
    free(bytes);
    return ok;
}
