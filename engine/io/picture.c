#include "engine/io/picture.h"

#include "engine/io/file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PNG_START "\x89PNG"
#define JPEG_START "\xff\xd8\xff"

bool brine_picture_decode(brine_text bytes, brine_picture *picture, brine_error *error) {
    size_t size = (size_t)(bytes.end - bytes.start);
    *picture = (brine_picture){0};
    if (brine_text_starts(bytes, PNG_START) ? brine_png_decode(bytes.start, size, picture, error)
        : brine_text_starts(bytes, JPEG_START)
            ? brine_jpeg_decode(bytes.start, size, picture, error)
            : brine_fail(error, "a picture is not a PNG or a JPEG"))
        return true;
    free(picture->pixels);
    picture->pixels = NULL;
    return false;
}

static bool read_any(const char *path, brine_exr_choice choice, brine_picture *picture,
                     brine_error *error) {
    if (brine_file_starts(path, "\x76\x2f\x31\x01"))
        return picture->is_linear = brine_exr_read(path, choice, picture, error);
    bool is_png = brine_file_starts(path, PNG_START);
    if (!is_png && !brine_file_starts(path, JPEG_START))
        return brine_fail(error, "it is not a PNG, a JPEG or an OpenEXR file");
    if (choice.layer)
        return brine_fail(error, "it is a %s, so it has no layer '%s'", is_png ? "PNG" : "JPEG",
                          choice.layer);
    size_t size = 0;
    char *bytes = brine_read_file(path, &size, error);
    bool ok = bytes && brine_picture_decode((brine_text){bytes, bytes + size}, picture, error);
    free(bytes);
    return ok;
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
