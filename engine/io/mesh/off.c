/* Geomview's OFF, as text in three dimensions. Letters before its keyword say what follows each
 * position: N a normal, C a colour and ST a uv, in that order. */
#include "engine/io/mesh/readers.h"

#include "engine/io/scalars.h"

typedef struct extras {
    double normal[3], uv[2];
} extras;

typedef struct reader {
    brine_text rest, line;
    size_t line_number;
    bool has_uvs, has_colors, has_normals;
    brine_draft draft;
    BRINE_ARRAY(extras) extras; /* by vertex */
    brine_error *error;
} reader;

/* Skips comments, and lines that are then empty. */
static bool next_line(reader *self) {
    while (brine_text_line(&self->rest, &self->line)) {
        self->line_number++;
        const char *comment =
            memchr(self->line.start, '#', (size_t)(self->line.end - self->line.start));
        self->line.end = comment ? comment : self->line.end;
        self->line = brine_text_trim(self->line);
        if (self->line.start < self->line.end)
            return true;
    }
    return brine_fail(self->error, "the file is truncated: it has fewer lines than it says");
}

static bool take_letters(brine_text *line, const char *letters) {
    bool found = brine_text_starts(*line, letters);
    line->start += found ? strlen(letters) : 0;
    return found;
}

/* The keyword is optional, and the counts may follow it on its line. */
static bool read_header(reader *self, size_t *vertices, size_t *faces) {
    if (!next_line(self))
        return false;
    self->has_uvs = take_letters(&self->line, "ST");
    self->has_colors = take_letters(&self->line, "C");
    self->has_normals = take_letters(&self->line, "N");
    self->has_colors |= take_letters(&self->line, "C");
    take_letters(&self->line, "OFF");
    return (self->line.start < self->line.end || next_line(self)) &&
           brine_take_count(&self->line, vertices, self->error) &&
           brine_take_count(&self->line, faces, self->error);
}

static bool read_vertex(reader *self) {
    double position[3], color[3], last[2] = {0};
    extras extras = {{0}};
    if (!next_line(self) || !brine_take_vertex(&self->line, position, self->error) ||
        (self->has_normals && !brine_take_vertex(&self->line, extras.normal, self->error)) ||
        (self->has_colors && !brine_take_vertex(&self->line, color, self->error)))
        return false;
    for (brine_text word; self->has_uvs && brine_text_word(&self->line, &word);) {
        last[0] = last[1]; /* a colour may or may not have an alpha */
        if (!brine_mesh_number(word, &last[1], self->error))
            return false;
    }
    memcpy(extras.uv, last, sizeof last);
    return brine_draft_point(&self->draft, position, self->has_colors ? color : NULL,
                             self->error) &&
           (BRINE_PUSH(self->extras, extras) || brine_fail_memory(self->error));
}

static bool read_face(reader *self) {
    size_t count = 0, point = 0;
    if (!next_line(self) || !brine_take_count(&self->line, &count, self->error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!brine_take_count(&self->line, &point, self->error))
            return false;
        if (point >= self->extras.count)
            return brine_fail(self->error, "the vertex %zu is not among the %zu", point,
                              self->extras.count);
        const extras *extras = &self->extras.items[point];
        if (!brine_draft_corner(&self->draft, point, self->has_uvs ? extras->uv : NULL,
                                self->has_normals ? extras->normal : NULL, self->error))
            return false;
    }
    return brine_draft_face(&self->draft, self->error);
}

static bool read_body(reader *self) {
    size_t vertices = 0, faces = 0;
    bool ok = read_header(self, &vertices, &faces);
    for (size_t i = 0; ok && i < vertices + faces; i++)
        ok = i < vertices ? read_vertex(self) : read_face(self);
    return ok || brine_error_prepend(self->error, "line %zu: ", self->line_number);
}

brine_geometry *brine_off_read(brine_mesh_file *file, brine_text content, brine_error *error) {
    reader self = {content, .error = error};
    bool ok = brine_text_open(&self.rest, error) && read_body(&self);
    free(self.extras.items);
    brine_draft_scale_colors(&self.draft);
    return brine_draft_finish(&self.draft, ok, BRINE_INDEXED, error);
}
