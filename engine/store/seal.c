#include "engine/store/seal.h"

#include <errno.h>

typedef struct seal {
    brine_key owner, content;
} seal;

/* Hashes all but the last `spared` bytes, and leaves the stream at those. */
static bool hash_stream(FILE *stream, size_t spared, brine_key *key) {
    char piece[1 << 16];
    off_t left = fseeko(stream, 0, SEEK_END) == 0 ? ftello(stream) - (off_t)spared : -1;
    rewind(stream);
    for (size_t size = 0; left > 0; left -= (off_t)size) {
        if (!(size = fread(piece, 1, left < (off_t)sizeof piece ? (size_t)left : sizeof piece,
                           stream)))
            break;
        *key = brine_key_add(*key, piece, size);
    }
    return left == 0;
}

typedef struct sealing {
    brine_key owner;
    brine_writer *write;
    const void *user;
} sealing;

static bool write_sealed(const char *path, const void *user, brine_error *error) {
    const sealing *job = user;
    if (!job->write(path, job->user, error))
        return false;
    seal end = {job->owner};
    FILE *stream = fopen(path, "r+be");
    bool ok = stream && hash_stream(stream, 0, &end.content) && fseeko(stream, 0, SEEK_END) == 0 &&
              fwrite(&end, sizeof end, 1, stream) == 1;
    ok = stream && fclose(stream) == 0 && ok;
    return ok || brine_fail(error, "%s", strerror(errno));
}

bool brine_seal_write(const char *path, brine_key owner, brine_writer *write, const void *user,
                      brine_error *error) {
    return brine_replace_file_unsynced(path, write_sealed, &(sealing){owner, write, user}, error);
}

brine_frame_status brine_seal_check(const char *path, brine_key owner, brine_error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream && errno == ENOENT)
        return BRINE_FRAME_ABSENT;
    if (!stream) {
        brine_fail(error, "%s: %s", path, strerror(errno));
        return BRINE_FRAME_DAMAGED;
    }
    seal end;
    brine_key content = {{0}};
    bool is_whole = hash_stream(stream, sizeof end, &content) &&
                    fread(&end, sizeof end, 1, stream) == 1 &&
                    brine_keys_are_equal(content, end.content);
    fclose(stream);
    if (is_whole)
        return brine_keys_are_equal(owner, end.owner) ? BRINE_FRAME_WHOLE : BRINE_FRAME_ABSENT;
    brine_fail(error, "%s is not as it was written", path);
    return BRINE_FRAME_DAMAGED;
}
