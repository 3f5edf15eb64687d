/* Denoising a picture, through the program brine-denoise that stands beside this one. */
#include "tools/denoise/shared.h"
#include "tools/render/programs.h"
#include "tools/render/render.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static bool run_denoiser(int file, denoise_job *job, brine_error *error) {
    char program[PATH_MAX] = "", helper[PATH_MAX + 16];
    realpath("/proc/self/exe", program);
    snprintf(helper, sizeof helper, "%s/brine-denoise", dirname(program));
    pid_t child = render_start_program((const char *[]){helper, NULL}, file, error);
    if (!child)
        return false;
    int status = render_await_program(child);
    if (status == DENOISE_ABSENT)
        return render_fail(
            error, "%s; run tools/setup oidn, or set BRINE_OIDN to Open Image Denoise's library",
            job->message);
    return status == DENOISE_DONE ||
           render_fail(error, "%s", *job->message ? job->message : "brine-denoise has stopped");
}

/* Where the camera met nothing but a shadow catcher. */
static bool denoise_shadows(int file, denoise_job *job, render_image *image, brine_error *error) {
    size_t count = job->width * job->height;
    for (size_t i = 0; i < 3 * count; i++)
        job->pictures[i] = image->alpha[i / 3];
    job->scale = 1;
    if (!run_denoiser(file, job, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (image->albedo[3 * i + 1] == 0)
            image->alpha[i] = fminf(fmaxf(job->pictures[3 * i + 1], 0), 1);
    return true;
}

bool render_denoise(const brine_context *context, render_image *image, brine_error *error) {
    size_t count = 3 * (size_t)image->width * (size_t)image->height, bytes = count * sizeof(float);
    size_t size = sizeof(denoise_job) + DENOISE_PICTURES * bytes;
    int file = memfd_create("brine-denoise", MFD_CLOEXEC);
    denoise_job *job = file >= 0 && ftruncate(file, (off_t)size) == 0
                           ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
    bool ok = job != MAP_FAILED || render_fail(error, "%s", strerror(errno));
    if (job != MAP_FAILED) {
        *job = (denoise_job){(size_t)image->width, (size_t)image->height,
                             brine_context_threads(context), (float)(1 / image->daylight)};
        const float *const pictures[DENOISE_PICTURES] = {image->pixels, image->albedo,
                                                         image->normals};
        for (size_t i = 0; i < DENOISE_PICTURES; i++)
            memcpy(job->pictures + i * count, pictures[i], bytes);
        ok = run_denoiser(file, job, error);
        for (size_t i = 0; ok && i < count;
             i++) /* what no light reached stays black, as a holdout must */
            image->pixels[i] = image->albedo[i] > 0 || image->pixels[i] > 0 ? job->pictures[i] : 0;
        ok = ok && (!image->has_shadows || denoise_shadows(file, job, image, error));
        munmap(job, size);
    }
    if (file >= 0)
        close(file);
    return ok;
}
