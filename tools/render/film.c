#include "tools/render/film.h"

#include <math.h>

float render_tone(float light) {
    float raised = powf(fmaxf(light, 0), 1.25F), held = fminf(1.04F * raised / (raised + 0.42F), 1);
    return held < 0.0031308F ? 12.92F * held : 1.055F * powf(held, 1 / 2.4F) - 0.055F;
}

static void measure(render_pixel *pixel, float gain) {
    int batches = pixel->count / RENDER_BATCH;
    float count = (float)batches,
          mean = ((luminance(pixel->sum) + pixel->shadowed) / RENDER_BATCH - pixel->batch) / count;
    float deviation = sqrtf(fmaxf(pixel->squares / count - mean * mean, 0) / (count - 1));
    float error =
        (render_tone(gain * (mean + deviation)) - render_tone(gain * (mean - deviation))) / 2;
    pixel->error = error * error;
}

size_t render_film_judge(const render_film *film, double exposure, double noise) {
    int width = film->width, height = film->height;
    size_t left = 0;
    for (int i = 0; i < width * height; i++)
        if (!film->pixels[i].is_done)
            measure(&film->pixels[i], (float)exp2(exposure));
    for (int i = 0; i < width * height; i++) {
        float sum = 0, count = 0;
        for (int k = 0; k < 9; k++) {
            int x = i % width + k % 3 - 1, y = i / width + k / 3 - 1;
            bool exists = x >= 0 && x < width && y >= 0 && y < height;
            sum += exists ? film->pixels[y * width + x].error : 0;
            count += (float)exists;
        }
        film->pixels[i].is_done = fmaxf(sum / count, film->pixels[i].error / 4) < noise * noise;
        left += !film->pixels[i].is_done;
    }
    return left;
}

static void develop_pixel(const render_film *film, size_t from, render_image *image, size_t to) {
    const render_pixel *pixel = &film->pixels[from];
    const render_sample *first = &pixel->first;
    float share = 1 / fmaxf((float)pixel->count, 1);
    float shadow = first->unshadowed > 0 ? fmaxf(1 - pixel->shadowed / first->unshadowed, 0) : 0;
    image->alpha[to] = fminf((first->alpha + first->caught * fminf(shadow, 1)) * share, 1);
    for (size_t c = 0; c < 3; c++) {
        image->pixels[3 * to + c] = fmaxf(pixel->sum[c] * share, 0);
        image->albedo[3 * to + c] = first->albedo[c] * share;
        image->normals[3 * to + c] = first->normal[c] * share;
    }
    for (size_t i = 0, count = (size_t)image->matte_count; i < count; i++)
        image->mattes[to * count + i] = film->mattes[from * count + i] * share;
}

void render_film_develop(const render_film *film, render_image *image) {
    for (int i = 0; i < film->width * film->height; i++) {
        int from = i;
        for (int block = 2; !film->pixels[from].count && block <= 8; block *= 2)
            from = (i / film->width & -block) * film->width + (i % film->width & -block);
        develop_pixel(film, (size_t)from, image, (size_t)i);
    }
}
