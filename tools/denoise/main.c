/* brine-denoise runs Open Image Denoise 2 for brine render. It is a program of its own, in plain C,
 * since that library brings a C++ runtime and a TBB that clash with OpenVDB's. It loads the library
 * by name, so Brine builds without it. */
#include "tools/denoise/shared.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY "libOpenImageDenoise.so.2"

/* As in oidn.h. */
enum {
    DEVICE_CPU = 1,
    FORMAT_FLOAT3 = 3,
    QUALITY_BALANCED = 5,
};

#define EACH_CALL(X)                                                                               \
    X(void *, NewDevice, int)                                                                      \
    X(void, SetDeviceInt, void *, const char *, int)                                               \
    X(void, SetDeviceBool, void *, const char *, bool)                                             \
    X(void, CommitDevice, void *)                                                                  \
    X(int, GetDeviceError, void *, const char **)                                                  \
    X(void *, NewFilter, void *, const char *)                                                     \
    X(void, SetSharedFilterImage, void *, const char *, void *, int, size_t, size_t, size_t,       \
      size_t, size_t)                                                                              \
    X(void, SetFilterBool, void *, const char *, bool)                                             \
    X(void, SetFilterInt, void *, const char *, int)                                               \
    X(void, SetFilterFloat, void *, const char *, float)                                           \
    X(void, CommitFilter, void *)                                                                  \
    X(void, ExecuteFilter, void *)

#define DECLARE(result, name, ...)                                                                 \
    result (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses) */
#define FIND(result, name, ...) &&(*(void **)&oidn->name = dlsym(library, "oidn" #name))

typedef struct calls {
    EACH_CALL(DECLARE)
} calls;

static bool load(calls *oidn) {
    const char *given = getenv("BRINE_OIDN"), *home = getenv("HOME");
    char own[4096];
    snprintf(own, sizeof own, "%s/.local/share/brine/oidn/lib/" LIBRARY, home ? home : "");
    void *library = dlopen(given && *given          ? given
                           : access(own, R_OK) == 0 ? own
                                                    : LIBRARY,
                           RTLD_NOW);
    return library EACH_CALL(FIND);
}

static bool denoise(const calls *oidn, denoise_job *job) {
    static const char *const names[DENOISE_PICTURES] = {"color", "albedo", "normal"};
    void *device = oidn->NewDevice(DEVICE_CPU);
    oidn->SetDeviceInt(device, "numThreads", job->threads);
    oidn->SetDeviceBool(device, "setAffinity", false);
    oidn->CommitDevice(device);
    void *filter = oidn->NewFilter(device, "RT");
    for (size_t i = 0; i <= DENOISE_PICTURES; i++)
        oidn->SetSharedFilterImage(filter, i < DENOISE_PICTURES ? names[i] : "output",
                                   job->pictures +
                                       i % DENOISE_PICTURES * 3 * job->width * job->height,
                                   FORMAT_FLOAT3, job->width, job->height, 0, 0, 0);
    oidn->SetFilterBool(filter, "hdr", true);
    oidn->SetFilterFloat(filter, "inputScale", job->scale);
    oidn->SetFilterInt(filter, "quality", QUALITY_BALANCED);
    oidn->CommitFilter(filter);
    oidn->ExecuteFilter(filter);
    const char *message = NULL;
    if (!oidn->GetDeviceError(device, &message))
        return true;
    snprintf(job->message, sizeof job->message, "%s", message ? message : "it has failed");
    return false;
}

int main(void) {
    struct stat status;
    denoise_job *job = fstat(STDIN_FILENO, &status) == 0
                           ? mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED,
                                  STDIN_FILENO, 0)
                           : MAP_FAILED;
    if (job == MAP_FAILED) {
        fputs("brine-denoise is for brine render to run\n", stderr);
        return DENOISE_FAILED;
    }
    calls oidn;
    if (load(&oidn))
        return denoise(&oidn, job) ? DENOISE_DONE : DENOISE_FAILED;
    snprintf(job->message, sizeof job->message, "%s", dlerror());
    return DENOISE_ABSENT;
}
