/* A mesh file's units and axes. glTF is in metres with y up by definition, and Assimp converts
 * Collada and 3DS as it imports them. That leaves FBX, whose GlobalSettings precede its objects. */
#include "engine/io/mesh/file.h"

#include "engine/io/file.h"
#include "engine/io/scalars.h"

enum {
    HEAD_BYTES = 1 << 20, /* several times the largest header, which holds a thumbnail */
    AXES = 6              /* as in BRINE_AXIS_NAMES, where the second three oppose the first */
};

/* ---- Axes ---- */

static int axis_of(double coordinate, double sign) {
    return (coordinate == 0 ? 2 : coordinate == 2 ? 1 : 0) + (sign < 0 ? 3 : 0);
}

static void direction_of(int axis, double direction[3]) {
    for (int c = 0; c < 3; c++)
        direction[c] = c != (axis + 1) % 3 ? 0 : axis < 3 ? 1 : -1;
}

/* That of the shortest turn that takes `up` to y; for -y, a half turn about x. */
static int usual_front(int up) {
    static const int fronts[AXES] = {1, 3, 1, 4, 0, 1};
    return fronts[up];
}

bool brine_mesh_space_to_world(const brine_mesh_space *space, brine_affine *map,
                               brine_error *error) {
    int front = space->front ? space->front - 1 : usual_front(space->up);
    if (front % 3 == space->up % 3)
        return brine_fail(error, "'front' must be at right angles to 'up'");
    double rows[3][3];
    direction_of(space->up, rows[1]);
    direction_of(front, rows[2]);
    brine_cross(rows[space->left_handed ? 2 : 1], rows[space->left_handed ? 1 : 2], rows[0]);
    *map = (brine_affine){{{0}}};
    for (int k = 0; k < 9; k++)
        map->rows[k / 3][k % 3] += space->unit * rows[k / 3][k % 3];
    return true;
}

/* ---- FBX. A property is four strings, of which the first is its name, and then its value. ---- */

static const char *find(brine_text head, const char *bytes, int size) {
    return memmem(head.start, (size_t)(head.end - head.start), bytes, (size_t)size);
}

/* Each value starts with a letter for its type, and a string with its length. */
static bool binary_property(brine_text rest, const char *name, double *value) {
    char start[32];
    int size = snprintf(start, sizeof start, "S%c%c%c%c%s", (int)strlen(name), 0, 0, 0, name);
    if (!(rest.start = find(rest, start, size)))
        return false;
    while (brine_text_starts(rest, "S")) {
        rest.start++;
        if (!brine_take_scalar(&rest, BRINE_LITTLE_ENDIAN, brine_scalar_of("uint"), value, NULL) ||
            *value > (double)(rest.end - rest.start))
            return false;
        rest.start += (size_t)*value;
    }
    const char *type = brine_text_starts(rest, "D")   ? "double"
                       : brine_text_starts(rest, "F") ? "float"
                       : brine_text_starts(rest, "I") ? "int"
                                                      : NULL;
    return type && brine_take_scalar(&(brine_text){rest.start + 1, rest.end}, BRINE_LITTLE_ENDIAN,
                                     brine_scalar_of(type), value, NULL);
}

static bool text_property(brine_text rest, const char *name, double *value) {
    char quoted[32];
    brine_text line;
    if (!(rest.start = find(rest, quoted, snprintf(quoted, sizeof quoted, "\"%s\"", name))) ||
        !brine_text_line(&rest, &line))
        return false;
    const char *comma = memrchr(line.start, ',', (size_t)(line.end - line.start));
    return comma && brine_text_number(brine_text_trim((brine_text){comma + 1, line.end}), value);
}

static double property(brine_text head, const char *name, double otherwise) {
    double value = 0;
    bool is_binary = brine_text_starts(head, "Kaydara FBX Binary");
    return (is_binary ? binary_property : text_property)(head, name, &value) ? value : otherwise;
}

static bool is_right_handed(const brine_mesh_space *space, int right) {
    brine_affine map;
    double direction[3];
    direction_of(right, direction);
    return !brine_mesh_space_to_world(space, &map, NULL) || brine_dot(map.rows[0], direction) >= 0;
}

/* UnitScaleFactor is in centimetres. */
static brine_mesh_space fbx_space(brine_text head) {
    double unit = property(head, "UnitScaleFactor", 1) / 100;
    brine_mesh_space space = {
        unit >= 1e-9 && unit <= 1e9 ? unit : 0.01,
        axis_of(property(head, "UpAxis", 1), property(head, "UpAxisSign", 1))};
    double coordinate = property(head, "FrontAxis", -1);
    int front = axis_of(coordinate, property(head, "FrontAxisSign", 1));
    if (coordinate < 0 || front % 3 == space.up % 3)
        return space;
    space.front = front == usual_front(space.up) ? 0 : front + 1;
    coordinate = property(head, "CoordAxis", -1);
    space.left_handed =
        coordinate >= 0 &&
        !is_right_handed(&space, axis_of(coordinate, property(head, "CoordAxisSign", 1)));
    return space;
}

bool brine_mesh_states_space(const char *path) {
    return brine_has_extension(path, ".fbx");
}

bool brine_mesh_read_space(const char *path, brine_mesh_space *space, brine_error *error) {
    *space = (brine_mesh_space){1};
    bool is_file =
        brine_mesh_states_space(path) && brine_key_add_file(&(brine_key){{0}}, path, NULL);
    FILE *stream = is_file ? fopen(path, "rbe") : NULL;
    if (!stream)
        return true;
    char *head = calloc(HEAD_BYTES + 1, 1);
    bool ok = head || brine_fail_memory(error);
    if (ok)
        *space = fbx_space((brine_text){head, head + fread(head, 1, HEAD_BYTES, stream)});
    free(head);
    fclose(stream);
    return ok;
}
