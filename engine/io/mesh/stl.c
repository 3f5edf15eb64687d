/* STL, as text or binary. A facet's normal only repeats what the order of its corners says. */
#include "engine/io/mesh/readers.h"

#include "engine/io/scalars.h"

enum {
    HEADER = 80,
    FIRST_FACET = HEADER + 4,
    VERTEX_BYTES = 12,
    FACET_BYTES = 50 /* a normal, three vertices and two spare bytes */
};

static bool add_corner(brine_draft *draft, const double position[3], brine_error *error) {
    return brine_draft_corner(draft, draft->point_count, NULL, NULL, error) &&
           brine_draft_point(draft, position, NULL, error);
}

/* ---- Binary ---- */

/* 0 if the file is too short to say. */
static double stated_facets(brine_text content) {
    double count = 0;
    if (content.end - content.start >= FIRST_FACET)
        brine_take_scalar(&(brine_text){content.start + HEADER, content.end}, BRINE_LITTLE_ENDIAN,
                          brine_scalar_of("uint"), &count, NULL);
    return count;
}

static bool read_binary(brine_draft *draft, brine_text content, brine_error *error) {
    double count = stated_facets(content), size = (double)(content.end - content.start);
    if (size < FIRST_FACET + FACET_BYTES * count)
        return brine_fail(error, "the file is truncated: it has %.0f of its %.0f faces",
                          floor((size - FIRST_FACET) / FACET_BYTES), count);
    const brine_scalar *real = brine_scalar_of("float");
    for (size_t facet = 0; facet < (size_t)count; facet++) {
        brine_text rest = {content.start + FIRST_FACET + FACET_BYTES * facet + VERTEX_BYTES,
                           content.end};
        double corners[3][3];
        for (int k = 0; k < 9; k++)
            brine_take_scalar(&rest, BRINE_LITTLE_ENDIAN, real, &corners[k / 3][k % 3], NULL);
        for (int k = 0; k < 3; k++)
            if (!add_corner(draft, corners[k], error))
                return false;
        if (!brine_draft_face(draft, error))
            return false;
    }
    return true;
}

/* ---- Text ---- */

typedef struct reader {
    brine_draft *draft;
    bool is_in_solid;
    size_t corners; /* of the facet so far */
    brine_error *error;
} reader;

/* A solid's name may be any words. It ends with its line, unless the whole file is on that. */
static void skip_name(brine_text *line) {
    const char *facet = memmem(line->start, (size_t)(line->end - line->start), "facet normal", 12);
    line->start = facet ? facet : line->end;
}

static bool end_facet(reader *self) {
    size_t corners = self->corners;
    self->corners = 0;
    return corners == 1 || corners == 2
               ? brine_fail(self->error, "a facet has only %zu of its three vertices", corners)
               : brine_draft_face(self->draft, self->error);
}

static bool read_line(reader *self, brine_text line) {
    bool ok = true;
    for (brine_text word; ok && brine_text_word(&line, &word);) {
        double position[3];
        if (brine_text_is(word, "vertex")) {
            self->is_in_solid = true;
            self->corners++;
            ok = brine_take_vertex(&line, position, self->error) &&
                 add_corner(self->draft, position, self->error);
        } else if (brine_text_is(word, "facet") || brine_text_is(word, "endfacet")) {
            ok = end_facet(self);
        } else if (brine_text_is(word, "solid") || brine_text_is(word, "endsolid")) {
            self->is_in_solid = brine_text_is(word, "solid");
            skip_name(&line);
        } else if (brine_text_is(word, "end") && brine_text_word(&line, &word)) {
            self->is_in_solid = !brine_text_is(word, "solid"); /* some write it as two words */
        } else if (brine_text_starts(word, "endsolid")) {      /* or run it into the name */
            self->is_in_solid = false;
        }
    }
    return ok;
}

static bool read_text(reader *self, brine_text rest, bool may_lack_end) {
    size_t number = 1;
    for (brine_text line; brine_text_line(&rest, &line); number++)
        if (!read_line(self, line))
            return brine_error_prepend(
                self->error,
                line.end == rest.end ? "the file is truncated: line %zu: " : "line %zu: ", number);
    if (self->is_in_solid && !may_lack_end)
        return brine_fail(self->error, "the file is truncated: it has no 'endsolid' after face %zu",
                          self->draft->ends.count);
    return end_facet(self);
}

/* A binary file's header may start with "solid" too, but no text has a 0 where that has its count.
 */
static bool is_text(brine_text content) {
    size_t size = (size_t)(content.end - content.start);
    if ((double)size == FIRST_FACET + FACET_BYTES * stated_facets(content))
        return false;
    bool is_utf_16 = !brine_text_open(&(brine_text){content.start, content.end}, NULL);
    return is_utf_16 || size < FIRST_FACET ||
           !memchr(content.start + HEADER, 0, FIRST_FACET - HEADER);
}

brine_geometry *brine_stl_read(brine_mesh_file *file, brine_text content, brine_error *error) {
    brine_draft draft = {0};
    bool ok = is_text(content)
                  ? brine_text_open(&content, error) &&
                        read_text(&(reader){&draft, .error = error}, content, file->may_lack_end)
                  : read_binary(&draft, content, error);
    return brine_draft_finish(&draft, ok, BRINE_LOOSE, error);
}
