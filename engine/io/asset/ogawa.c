#include "engine/io/asset/ogawa.h"

#include "engine/base/error.h"
#include "engine/io/asset/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define IS_BLOCK (UINT64_C(1) << 63) /* in a group's entry for a child; the rest is its offset */

enum {
    DEEPEST = 512,
    DIGEST_BYTES = 16, /* before each sample */
    HASH_BYTES = 32,   /* after the headers of an object's children */
    INLINE_METADATA = 255
};

static bool damaged(brine_error *error, const char *what) {
    return brine_fail(error, "the file is truncated or damaged: %s", what);
}

/* ---- Groups and blocks. Each starts with its count, of children or of bytes; at offset 0 it is
 * empty. ---- */

static bool read_at(const brine_abc_archive *archive, uint64_t offset, void *bytes, uint64_t size,
                    brine_error *error) {
    if (offset > archive->size || size > archive->size - offset)
        return damaged(error, "it refers to data past its end");
    for (uint64_t done = 0; done < size;) {
        ssize_t count =
            pread(archive->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0)
            return brine_fail(error, "%s",
                              count ? strerror(errno) : "it was cut short while in use");
        done += (uint64_t)count;
    }
    return true;
}

static bool read_count(const brine_abc_archive *archive, uint64_t entry, uint64_t *count,
                       brine_error *error) {
    *count = 0;
    return !(entry & ~IS_BLOCK) ||
           (read_at(archive, entry & ~IS_BLOCK, count, sizeof *count, error) &&
            (*count <= archive->size || damaged(error, "it refers to data past its end")));
}

/* A negative index counts from the end. The entry is 0, an empty group, if there is no such child.
 */
static bool read_child(const brine_abc_archive *archive, uint64_t group, int64_t index,
                       uint64_t *entry, brine_error *error) {
    uint64_t count = *entry = 0;
    if (group & IS_BLOCK ? !damaged(error, "a block stands for a group")
                         : !read_count(archive, group, &count, error))
        return false;
    uint64_t place = (uint64_t)index + (index < 0 ? count : 0);
    return place >= count || read_at(archive, group + 8 + 8 * place, entry, sizeof *entry, error);
}

/* A child that is not a block is empty. */
static bool read_block(const brine_abc_archive *archive, uint64_t group, int64_t index,
                       brine_arena *arena, brine_text *bytes, brine_error *error) {
    uint64_t entry = 0, size = 0;
    if (!read_child(archive, group, index, &entry, error) ||
        (entry & IS_BLOCK && !read_count(archive, entry, &size, error)))
        return false;
    char *memory = brine_arena_allocate(arena, size + 1, 1);
    *bytes = (brine_text){memory, memory ? memory + size : NULL};
    return (memory || brine_fail_memory(error)) &&
           (!size || read_at(archive, (entry & ~IS_BLOCK) + 8, memory, size, error));
}

/* ---- Headers ---- */

typedef struct opening {
    brine_abc_archive *archive;
    const char *metadata[INLINE_METADATA];
    brine_abc_sampling *samplings;
    size_t sampling_count;
    double budget; /* bytes of headers: a group that contains itself would have no end of them */
    brine_error *error;
} opening;

static bool take(opening *job, brine_text *rest, uint64_t size, const char **bytes) {
    *bytes = rest->start;
    if (size > (uint64_t)(rest->end - rest->start))
        return damaged(job->error, "a header stops short");
    rest->start += size;
    return true;
}

static bool take_whole(opening *job, brine_text *rest, size_t size, size_t *number) {
    const char *bytes = NULL;
    *number = 0;
    return take(job, rest, size, &bytes) && memcpy(number, bytes, size);
}

static void *allocate(opening *job, size_t size) {
    void *memory = brine_arena_allocate(&job->archive->arena, size, 1);
    if (!memory)
        brine_fail_memory(job->error);
    return memory;
}

/* After its length, which takes `size` bytes. */
static bool take_text(opening *job, brine_text *rest, size_t size, const char **text) {
    size_t length = 0;
    char *copy = take_whole(job, rest, size, &length) && take(job, rest, length, text)
                     ? allocate(job, length + 1)
                     : NULL;
    return copy && (*text = memcpy(copy, *text, length));
}

static bool take_metadata(opening *job, brine_text *rest, size_t index, size_t size,
                          const char **metadata) {
    return index == INLINE_METADATA ? take_text(job, rest, size, metadata)
                                    : (*metadata = job->metadata[index]) ||
                                          damaged(job->error, "it lacks some metadata");
}

/* They are the last child of a group. */
static bool read_headers(opening *job, uint64_t group, int depth, brine_text *headers) {
    return read_block(job->archive, group, -1, &job->archive->arena, headers, job->error) &&
           ((depth < DEEPEST && (job->budget -= (double)(headers->end - headers->start)) >= 0) ||
            damaged(job->error, "its groups do not form a tree"));
}

enum {
    HAS_SAMPLING = 1 << 8,
    LISTS_CHANGES = 1 << 9,
    IS_CONSTANT = 1 << 11
};

static bool take_samples(opening *job, brine_text *rest, size_t bits, size_t size,
                         brine_abc_property *property) {
    static const char types[16] = "BBbHhIiQqefd";
    size_t sampling = 0;
    property->type = types[bits >> 4 & 15];
    property->extent = bits >> 12 & 255;
    if (!take_whole(job, rest, size, &property->sample_count))
        return false;
    property->first_change = !(bits & IS_CONSTANT) && property->sample_count > 1;
    property->last_change = property->first_change ? property->sample_count - 1 : 0;
    if ((bits & LISTS_CHANGES && !(take_whole(job, rest, size, &property->first_change) &&
                                   take_whole(job, rest, size, &property->last_change))) ||
        (bits & HAS_SAMPLING && !take_whole(job, rest, size, &sampling)))
        return false;
    if (sampling >= job->sampling_count || property->first_change > property->last_change)
        return damaged(job->error, "a property's times are wrong");
    property->sampling = &job->samplings[sampling];
    return true;
}

/* A header starts with 32 bits, which give its form, the size of its other numbers, its type,
 * flags, extent and metadata. */
static bool read_properties(opening *job, brine_abc_property *compound, int depth) {
    brine_text rest;
    bool ok = read_headers(job, compound->group, depth, &rest);
    brine_abc_property **link = &compound->first;
    for (int64_t i = 0; ok && rest.start < rest.end; i++) {
        brine_abc_property *property = *link = allocate(job, sizeof *property);
        size_t bits = 0;
        if (!property || !take_whole(job, &rest, 4, &bits))
            return false;
        size_t size = (size_t)1 << (bits >> 2 & 3);
        property->form = bits & 2   ? BRINE_ABC_ARRAY
                         : bits & 1 ? BRINE_ABC_SCALAR
                                    : BRINE_ABC_COMPOUND;
        ok = (size <= 4 || damaged(job->error, "a property's header is wrong")) &&
             (property->form == BRINE_ABC_COMPOUND ||
              take_samples(job, &rest, bits, size, property)) &&
             take_text(job, &rest, size, &property->name) &&
             take_metadata(job, &rest, bits >> 20 & 255, size, &property->metadata) &&
             read_child(job->archive, compound->group, i, &property->group, job->error) &&
             (property->form != BRINE_ABC_COMPOUND || read_properties(job, property, depth + 1));
        link = &property->next;
    }
    return ok;
}

/* Its group has its properties, its children, and their headers. */
static bool read_object(opening *job, uint64_t group, brine_abc_object *object, int depth) {
    brine_text rest;
    bool ok =
        read_child(job->archive, group, 0, &object->properties.group, job->error) &&
        (object->properties.group & IS_BLOCK || read_properties(job, &object->properties, depth)) &&
        read_headers(job, group, depth, &rest);
    brine_abc_object **link = &object->first;
    for (int64_t i = 1; ok && rest.end - rest.start > HASH_BYTES; i++) {
        brine_abc_object *child = *link = allocate(job, sizeof *child);
        size_t index = 0;
        uint64_t entry = 0;
        ok = child && take_text(job, &rest, 4, &child->name) && take_whole(job, &rest, 1, &index) &&
             take_metadata(job, &rest, index, 4, &child->metadata) &&
             read_child(job->archive, group, i, &entry, job->error) &&
             read_object(job, entry, child, depth + 1);
        link = ok ? &child->next : NULL;
    }
    return ok;
}

/* Each has the most samples that use it, its cycle, and its times. */
static bool take_sampling(opening *job, brine_text *rest, brine_abc_sampling *sampling) {
    const char *head = NULL, *times = NULL;
    size_t count = 0;
    if (!take(job, rest, 12, &head) || !take_whole(job, rest, 4, &count) ||
        !take(job, rest, 8 * (uint64_t)count, &times))
        return false;
    *sampling = (brine_abc_sampling){brine_number_at((brine_numbers){head + 4, 1, 'd'}, 0),
                                     {times, count, 'd'}};
    bool ok = count && sampling->cycle > 0;
    for (size_t i = 0; ok && i < count; i++)
        ok = fabs(brine_number_at(sampling->times, i)) < 1e9 &&
             (!i || brine_number_at(sampling->times, i) > brine_number_at(sampling->times, i - 1));
    return ok || damaged(job->error, "its times are not in order");
}

/* The root has two versions, the top object, the archive's metadata, its samplings, and the
 * metadata that headers refer to by number. */
static bool read_root(opening *job, uint64_t root) {
    brine_abc_archive *archive = job->archive;
    brine_text own, samplings, shared;
    uint64_t top = 0;
    bool ok = read_child(archive, root, 2, &top, job->error) &&
              read_block(archive, root, 3, &archive->arena, &own, job->error) &&
              read_block(archive, root, 4, &archive->arena, &samplings, job->error) &&
              read_block(archive, root, 5, &archive->arena, &shared, job->error) &&
              (job->samplings = allocate(job, ((size_t)(samplings.end - samplings.start) / 24 + 1) *
                                                  sizeof *job->samplings));
    while (ok && samplings.start < samplings.end)
        ok = take_sampling(job, &samplings, &job->samplings[job->sampling_count++]);
    for (size_t i = 1; ok && i < INLINE_METADATA && shared.start < shared.end; i++)
        ok = take_text(job, &shared, 1, &job->metadata[i]);
    archive->metadata = ok ? own.start : "";
    return ok && read_object(job, top, &archive->top, 0);
}

bool brine_abc_open(brine_abc_archive *archive, const char *path, brine_error *error) {
    struct stat status;
    struct {
        char magic[5], is_finished, version[2];
        uint64_t root;
    } head = {""};
    if ((archive->descriptor = open(path, O_RDONLY | O_CLOEXEC)) < 0 ||
        fstat(archive->descriptor, &status) != 0)
        return brine_fail(error, "%s", strerror(errno));
    archive->size = (uint64_t)status.st_size;
    if (!read_at(archive, 0, &head, archive->size < sizeof head ? archive->size : sizeof head,
                 error))
        return false;
    if (memcmp(head.magic, "\x89HDF", 4) == 0)
        return brine_fail(error, "it is an HDF5 Alembic archive; export it as Ogawa, or convert it "
                                 "with abcconvert -toOgawa");
    if (memcmp(head.magic, "Ogawa", 5) != 0)
        return archive->size ? brine_fail(error, "it is not an Alembic archive")
                             : brine_fail_empty(error);
    if (!head.is_finished)
        return brine_fail(error,
                          "the file is unfinished: its export is still running, or was stopped");
    return read_root(&(opening){archive, {""}, .budget = (double)archive->size, .error = error},
                     head.root);
}

void brine_abc_close(brine_abc_archive *archive) {
    if (archive->descriptor >= 0)
        close(archive->descriptor);
    brine_arena_release(&archive->arena);
}

/* ---- Properties ---- */

brine_text brine_abc_entry(const char *metadata, const char *name) {
    for (const char *entry = metadata; *entry; entry += strcspn(entry, ";"), entry += *entry == ';')
        if (strncmp(entry, name, strlen(name)) == 0 && entry[strlen(name)] == '=')
            return (brine_text){entry + strlen(name) + 1, entry + strcspn(entry, ";")};
    return brine_text_of("");
}

const brine_abc_property *brine_abc_find(const brine_abc_property *compound, const char *name) {
    const brine_abc_property *child = compound ? compound->first : NULL;
    while (child && strcmp(child->name, name) != 0)
        child = child->next;
    return child && (child->form == BRINE_ABC_COMPOUND || child->sample_count) ? child : NULL;
}

double brine_abc_time(const brine_abc_property *property, size_t sample) {
    const brine_abc_sampling *sampling = property->sampling;
    if (!sampling)
        return 0;
    size_t cycles = sample / sampling->times.count;
    return brine_min(brine_number_at(sampling->times, sample % sampling->times.count) +
                         (double)cycles * sampling->cycle,
                     1e9);
}

size_t brine_abc_sample(const brine_abc_property *property, double time) {
    size_t low = 0, high = property ? property->sample_count : 0;
    while (high - low > 1)
        *(brine_abc_time(property, (low + high) / 2) <= time + brine_time_slack(time) ? &low
                                                                                      : &high) =
            (low + high) / 2;
    return low;
}

/* A list's samples each have a second block, for their dimensions. */
bool brine_abc_read(const brine_abc_archive *archive, const brine_abc_property *property,
                    size_t sample, brine_arena *arena, brine_numbers *numbers, brine_error *error) {
    *numbers = (brine_numbers){.type = property && property->type ? property->type : 'B'};
    if (!property || property->form == BRINE_ABC_COMPOUND)
        return true;
    size_t stored = sample < property->first_change || !property->last_change
                        ? 0
                        : (sample < property->last_change ? sample : property->last_change) -
                              property->first_change + 1;
    brine_text bytes;
    if (!read_block(archive, property->group,
                    (int64_t)stored * (property->form == BRINE_ABC_ARRAY ? 2 : 1), arena, &bytes,
                    error))
        return false;
    numbers->data = bytes.end - bytes.start > DIGEST_BYTES ? bytes.start + DIGEST_BYTES : bytes.end;
    numbers->count =
        (size_t)(bytes.end - (const char *)numbers->data) / brine_number_size(numbers->type);
    return true;
}
