/* Denoising a picture, through the program brine-denoise that stands beside this one. */
#include "tools/cli/cli.h"

#include "tools/denoise/shared.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static bool run_denoiser(int file, denoise_job *job, brine_error *error) {
    char program[BRINE_PATH_SIZE] = "";
    realpath("/proc/self/exe", program);
    cli_path helper = cli_path_of("%sbrine-denoise", cli_folder_of(program).text);
    pid_t child = cli_start_program((const char *[]){helper.text, NULL}, file, error);
    if (!child)
        return false;
    int status = cli_await_program(child);
    if (status == DENOISE_ABSENT)
        return brine_fail(
            error, "%s; run tools/setup oidn, or set BRINE_OIDN to Open Image Denoise's library",
            job->message);
    return status == DENOISE_DONE ||
           brine_fail(error, "%s", *job->message ? job->message : "brine-denoise has stopped");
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

bool cli_denoise(const cli_session *session, render_image *image, brine_error *error) {
    size_t count = 3 * (size_t)image->width * (size_t)image->height, bytes = count * sizeof(float);
    size_t size = sizeof(denoise_job) + DENOISE_PICTURES * bytes;
    int file = memfd_create("brine-denoise", MFD_CLOEXEC);
    denoise_job *job = file >= 0 && ftruncate(file, (off_t)size) == 0
                           ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
    bool ok = job != MAP_FAILED || brine_fail(error, "%s", strerror(errno));
    if (job != MAP_FAILED) {
        *job = (denoise_job){(size_t)image->width, (size_t)image->height,
                             brine_context_threads(session->context), (float)(1 / image->daylight)};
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
