#include "tools/render/film.h"

#include <math.h>

static void measure(render_pixel *pixel, float gain) {
    int batches = pixel->count / RENDER_BATCH;
    float count = (float)batches,
          mean = (luminance(pixel->sum) / RENDER_BATCH - pixel->batch) / count;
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

void render_film_develop(const render_film *film, render_image *image) {
    for (int i = 0; i < film->width * film->height; i++) {
        const render_pixel *pixel = &film->pixels[i];
        for (int block = 2; !pixel->count && block <= 8; block *= 2)
            pixel = &film->pixels[(i / film->width & -block) * film->width +
                                  (i % film->width & -block)];
        for (int c = 0; c < 3; c++)
            image->pixels[3 * (size_t)i + (size_t)c] =
                fmaxf(pixel->sum[c] / (float)pixel->count, 0);
    }
}
