#include "engine/io/picture.h"

#include "engine/io/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_any(const char *path, brine_exr_choice choice, brine_picture *picture,
                     brine_error *error) {
    if (brine_file_starts(path, "\x76\x2f\x31\x01"))
        return brine_exr_read(path, choice, picture, error);
    if (!brine_file_starts(path, "\x89PNG"))
        return brine_fail(error, "it is not a PNG or an OpenEXR file");
    return choice.layer ? brine_fail(error, "it is a PNG, so it has no layer '%s'", choice.layer)
                        : brine_png_read(path, picture, error);
}

bool brine_picture_read(const char *path, brine_exr_choice choice, brine_picture *picture,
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
