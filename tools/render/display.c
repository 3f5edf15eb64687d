/* From light to the bytes that a display shows. */
#include "tools/render/color.h"
#include "tools/render/render.h"
#include "tools/render/sequence.h"
#include "tools/render/vector.h"

#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    GLARE_SIZES = 5
};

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

bool render_display(const render_image *image, render_view_choice view, const render_bytes *bytes,
                    brine_error *error) {
    size_t count = (size_t)image->width * (size_t)image->height, channels = (size_t)bytes->channels;
    rgb *light = calloc(2 * count, sizeof *light);
    if (!light)
        return render_fail_memory(error);
    float gain = (float)exp2(image->exposure);
    for (size_t i = 0; i < 3 * count; i++)
        light[i / 3][i % 3] = fminf(image->pixels[i] * gain, 1e4F);
    if (image->glare > 0)
        add_glare(image, light, light + count);
    for (size_t i = 0; channels == 4 && i < count; i++)
        light[i] /= fmaxf(image->alpha[i], 1.0F / 255);
    bool ok = render_apply_view(view, (float *)light, count, error);
    for (size_t i = 0; ok && i < count; i++) {
        double dither =
            render_fraction(render_hash((uint32_t)i, 0)); /* so that skies have no bands */
        light[i][3] = image->alpha[i];
        for (size_t c = 0; c < channels; c++)
            bytes->values[channels * i + c] = (unsigned char)(255 * saturate(light[i][c]) + dither);
    }
    free(light);
    return ok;
}

void render_burn_in(const render_bytes *bytes, long frame) {
    /* The digits and then a minus: five rows of three dots, from the top. */
    static const unsigned glyphs[] = {075557, 026227, 071747, 071717, 055711, 074717,
                                      074757, 071111, 075757, 075717, 000700};
    char text[24];
    int dot = 1 + bytes->height / 150,
        columns = 4 * snprintf(text, sizeof text, "%04ld", frame) + 1;
    for (int y = bytes->height - 1; y >= 0 && y >= bytes->height - 7 * dot; y--) {
        for (int x = 0; x < bytes->width && x < columns * dot; x++) {
            int row = (bytes->height - 1 - y) / dot - 1, column = x / dot;
            char letter = text[column / 4];
            bool is_lit =
                column % 4 && row >= 0 &&
                glyphs[letter == '-' ? 10 : letter - '0'] >> (3 * row + 3 - column % 4) & 1;
            unsigned char *pixel = bytes->values + ((size_t)y * (size_t)bytes->width + (size_t)x) *
                                                       (size_t)bytes->channels;
            for (int c = 0; c < bytes->channels; c++)
                pixel[c] = is_lit || c == 3 ? 255 : 0;
        }
    }
}

bool render_write_png(const char *path, const render_bytes *bytes, brine_error *error) {
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)bytes->width,
                     .height = (png_uint_32)bytes->height,
                     .format = bytes->channels == 4 ? PNG_FORMAT_RGBA : PNG_FORMAT_RGB};
    return png_image_write_to_file(&png, path, false, bytes->values, 0, NULL) ||
           render_fail(error, "cannot write: %s", png.message);
}
