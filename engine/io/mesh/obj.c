/* Wavefront OBJ. Its vertices are the mesh's points, in their order and in double precision. Groups
 * do not bear on the result, and materials are only named. */
#include "engine/io/mesh/readers.h"

#include "engine/base/map.h"

typedef BRINE_ARRAY(double) triples;

typedef struct reader {
    brine_mesh_file *file;
    BRINE_ARRAY(char) libraries; /* all that it names, each after a space */
    brine_map places;            /* of the finishes, by their names */
    BRINE_ARRAY(const brine_finish *) finishes;
    brine_text rest, line;
    size_t line_number;
    brine_draft draft;
    triples uvs, normals;
    size_t vertices_passed, uvs_passed, normals_passed;
    /* These tell whether the file was cut off. */
    brine_text keyword;    /* of the latest statement */
    size_t vertices_spent; /* those that come before the latest element, or that a face has used */
    bool awaits_elements;  /* an object or a group has been named since that element */
    bool has_odd_corner;   /* the latest corner has fewer numbers than the first of its face */
    brine_error *error;
} reader;

/* Without its comment. */
static bool next_line(reader *self) {
    if (!brine_text_line(&self->rest, &self->line))
        return false;
    self->line_number++;
    const char *comment =
        memchr(self->line.start, '#', (size_t)(self->line.end - self->line.start));
    self->line =
        brine_text_trim((brine_text){self->line.start, comment ? comment : self->line.end});
    return true;
}

/* A backslash carries a statement on to the next line. */
static bool next_word(reader *self, brine_text *word) {
    while (brine_text_word(&self->line, word)) {
        bool carries_on = word->end == self->line.end && word->end[-1] == '\\';
        word->end -= carries_on;
        if (carries_on)
            next_line(self);
        if (word->start < word->end)
            return true;
    }
    return false;
}

/* ---- The first pass: vertices ---- */

/* Three more numbers after the position are a colour. One is a weight, which faces ignore. */
static bool read_vertex(reader *self) {
    double numbers[6];
    size_t count = 0;
    brine_text word;
    while (count < 6 && next_word(self, &word)) {
        if (brine_mesh_number(word, &numbers[count], self->error))
            count++;
        else if (count < 3)
            return false;
        else
            break;
    }
    return count < 3 ? brine_fail(self->error, "a vertex needs three numbers")
                     : brine_draft_point(&self->draft, numbers, count == 6 ? numbers + 3 : NULL,
                                         self->error);
}

/* Exporters write NaN for the normal or uv of a face that has no area. That is taken as 0. */
static bool read_triple(reader *self, triples *list) {
    for (int c = 0; c < 3; c++) {
        double number = 0;
        brine_text word;
        bool is_number = next_word(self, &word) && brine_mesh_number(word, &number, NULL);
        if (!BRINE_PUSH(*list, is_number ? number : 0))
            return brine_fail_memory(self->error);
    }
    return true;
}

static bool read_vertex_data(reader *self, brine_text keyword) {
    for (const char *at = self->line.start; brine_text_is(keyword, "mtllib") && at < self->line.end;
         at++)
        if (!BRINE_PUSH(self->libraries, *at))
            return brine_fail_memory(self->error);
    return brine_text_is(keyword, "v")    ? read_vertex(self)
           : brine_text_is(keyword, "vt") ? read_triple(self, &self->uvs)
           : brine_text_is(keyword, "vn") ? read_triple(self, &self->normals)
                                          : true;
}

/* ---- The second pass: faces ---- */

/* Takes one of a corner's numbers, which count from 1, or back from the latest of the `passed`.
 * The index is -1 if it is left out, and `count` or more if it is wrong. */
static bool take_index(brine_text *corner, size_t passed, size_t count, double *index) {
    const char *slash = memchr(corner->start, '/', (size_t)(corner->end - corner->start));
    brine_text digits = {corner->start, slash ? slash : corner->end};
    corner->start = slash ? slash + 1 : corner->end;
    double number = 0;
    *index = -1;
    if (digits.start == digits.end)
        return true;
    if (!brine_text_number(digits, &number) || number != floor(number))
        return false;
    *index = number < 0 ? (double)passed + number : number - 1;
    *index = *index < 0 ? (double)count : *index;
    return true;
}

/* Files whose uvs or normals were stripped out often still number them. */
static const double *triple_at(const triples *list, double index) {
    return index >= 0 && 3 * index < (double)list->count ? list->items + 3 * (size_t)index : NULL;
}

static bool read_corner(reader *self, brine_text word) {
    brine_text rest = word;
    double vertex = 0, uv = 0, normal = 0;
    if (!take_index(&rest, self->vertices_passed, self->draft.point_count, &vertex) ||
        !take_index(&rest, self->uvs_passed, self->uvs.count, &uv) ||
        !take_index(&rest, self->normals_passed, self->normals.count, &normal) || vertex < 0)
        return brine_fail(self->error, "'%.*s' is not a corner of a face", brine_text_excerpt(word),
                          word.start);
    if (vertex >= (double)self->draft.point_count)
        return brine_fail(self->error, "the vertex '%.*s' is not among the %zu",
                          brine_text_excerpt(word), word.start, self->draft.point_count);
    if (vertex >= (double)self->vertices_spent)
        self->vertices_spent = (size_t)vertex + 1;
    return brine_draft_corner(&self->draft, (size_t)vertex, triple_at(&self->uvs, uv),
                              triple_at(&self->normals, normal), self->error);
}

static bool use_material(reader *self) {
    brine_text name = brine_text_trim(self->line);
    brine_key key = brine_key_add((brine_key){{0}}, name.start, (size_t)(name.end - name.start));
    size_t place = self->finishes.count;
    if (!brine_map_find(&self->places, key, &place)) {
        brine_finish *finish =
            brine_finish_create(&self->file->finishes, self->file->path, self->error);
        if (!finish || !brine_finish_keep(finish, name, &finish->name, self->error))
            return false;
        finish->library = place ? self->finishes.items[0]->library : NULL;
        if (!place &&
            !brine_finish_keep(
                finish,
                (brine_text){self->libraries.items, self->libraries.items + self->libraries.count},
                &finish->library, self->error))
            return false;
        if (!BRINE_PUSH(self->finishes, finish) || !brine_map_put(&self->places, key, place))
            return brine_fail_memory(self->error);
    }
    self->draft.finish = self->finishes.items[place];
    return true;
}

static bool is_element(brine_text keyword) {
    return brine_text_is_any(keyword, BRINE_WORDS_OF("f", "l", "p", "curv", "surf", "end"));
}

static size_t count_indices(brine_text corner) {
    size_t count = 1;
    for (const char *at = corner.start; at + 1 < corner.end; at++)
        count += at[0] == '/' && at[1] != '/';
    return count;
}

static bool read_face(reader *self, brine_text keyword) {
    self->vertices_passed += brine_text_is(keyword, "v");
    self->uvs_passed += brine_text_is(keyword, "vt");
    self->normals_passed += brine_text_is(keyword, "vn");
    self->keyword = keyword;
    self->has_odd_corner = false;
    self->awaits_elements =
        !is_element(keyword) &&
        (self->awaits_elements || brine_text_is_any(keyword, BRINE_WORDS_OF("o", "g")));
    if (is_element(keyword) && self->vertices_passed > self->vertices_spent)
        self->vertices_spent = self->vertices_passed;
    if (brine_text_is(keyword, "usemtl") && self->libraries.count)
        return use_material(self);
    if (!brine_text_is(keyword, "f"))
        return true;
    size_t count = 0, first_indices = 0;
    for (brine_text word; next_word(self, &word); count++) {
        if (!read_corner(self, word))
            return false;
        first_indices = count ? first_indices : count_indices(word);
        self->has_odd_corner = count_indices(word) < first_indices;
    }
    if (count < 3 && self->line.end == self->rest.end)
        return brine_fail(self->error, "the file is truncated: it stops within a face");
    return brine_draft_face(&self->draft, self->error);
}

static bool read_pass(reader *self, brine_text content, bool (*read)(reader *, brine_text)) {
    self->rest = content;
    self->line_number = 0;
    for (brine_text keyword; next_line(self);)
        if (brine_text_word(&self->line, &keyword) && !read(self, keyword))
            return brine_error_prepend(self->error, "line %zu: ", self->line_number);
    return true;
}

/* A whole file may lack its last line break, but only after a face or the vertices that one needs.
 */
static bool check_end(const reader *self, brine_text content) {
    if (!self->draft.ends.count)
        return true;
    bool has_spare_vertices = self->vertices_spent < self->draft.point_count;
    bool is_open = self->keyword.start + strcspn(self->keyword.start, "#\r\n") == content.end;
    bool may_end = brine_text_is(self->keyword, "v")
                       ? !has_spare_vertices
                       : is_element(self->keyword) && !self->has_odd_corner;
    if (is_open && !may_end)
        return brine_fail(self->error, "the file is truncated: it stops within line %zu",
                          self->line_number);
    return !(has_spare_vertices && self->awaits_elements) ||
           brine_fail(self->error,
                      "the file is truncated: its last object has vertices but no faces");
}

/* There are two passes because a face may come before its vertices. */
brine_geometry *brine_obj_read(brine_mesh_file *file, brine_text content, brine_error *error) {
    reader self = {file, .error = error};
    bool ok = brine_text_open(&content, error) && read_pass(&self, content, read_vertex_data) &&
              read_pass(&self, content, read_face) &&
              (file->may_lack_end || check_end(&self, content));
    brine_map_release(&self.places);
    free(self.finishes.items);
    free(self.libraries.items);
    free(self.uvs.items);
    free(self.normals.items);
    brine_draft_scale_colors(&self.draft);
    return brine_draft_finish(&self.draft, ok, BRINE_INDEXED, error);
}
