#include "engine/io/gzip.h"

#include "engine/base/memory.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW = 16 + MAX_WBITS,
    STEP = 1 << 20 /* bytes in and out of one call */
};

typedef BRINE_ARRAY(char) buffer;

bool brine_is_gzip(const char *content, size_t size) {
    return size >= 2 && content[0] == '\x1f' && content[1] == '\x8b';
}

/* Files that were joined with `cat` hold several streams. */
static bool inflate_all(z_stream *stream, const char *end, buffer *content, brine_error *error) {
    for (;;) {
        if (content->count >= brine_memory_available() / 2 ||
            !BRINE_RESERVE(*content, content->count + STEP + 1))
            return brine_fail(error, "too large to unpack");
        stream->avail_in = (uInt)brine_min((double)(end - (const char *)stream->next_in), STEP);
        stream->next_out = (Bytef *)content->items + content->count;
        stream->avail_out = STEP;
        int status = inflate(stream, Z_NO_FLUSH);
        content->count += STEP - stream->avail_out;
        const char *next = (const char *)stream->next_in;
        if (status == Z_STREAM_END && !brine_is_gzip(next, (size_t)(end - next)))
            return true;
        if (status == Z_STREAM_END)
            inflateReset(stream);
        else if (status == Z_BUF_ERROR)
            return brine_fail(error, "the gzip data is cut short");
        else if (status != Z_OK)
            return brine_fail(error, "the gzip data is damaged (%s)",
                              stream->msg ? stream->msg : zError(status));
    }
}

char *brine_gunzip(const char *packed, size_t *size, brine_error *error) {
    z_stream stream = {.next_in = (const Bytef *)packed};
    if (inflateInit2(&stream, GZIP_WINDOW) != Z_OK) {
        brine_fail_memory(error);
        return NULL;
    }
    buffer content = {0};
    bool ok = inflate_all(&stream, packed + *size, &content, error);
    inflateEnd(&stream);
    if (!ok || !content.items) {
        free(content.items);
        return NULL;
    }
    content.items[content.count] = '\0';
    *size = content.count;
    return content.items;
}
