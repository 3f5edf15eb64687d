#include "engine/io/asset/shape.h"

#include "brine_node.h"
#include "engine/base/affine.h"
#include "engine/base/map.h"
#include "engine/base/text.h"
#include "engine/geometry/faces.h"

/* ---- Numbers ---- */

size_t brine_number_size(char type) {
    return strchr("bB", type) ? 1 : strchr("hHe", type) ? 2 : strchr("iIf", type) ? 4 : 8;
}

static double from_half(uint16_t bits) {
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? INFINITY
                  : exponent     ? ldexp(1024 + fraction, exponent - 25)
                                 : ldexp(fraction, -24);
    return bits >> 15 ? -size : size;
}

#define LOADED(type)                                                                               \
    (*(type *)memcpy(&(type){0}, (const char *)numbers.data + index * sizeof(type), sizeof(type)))

double brine_number_at(brine_numbers numbers, size_t index) {
    switch (numbers.type) {
    case 'f':
        return LOADED(float);
    case 'i':
        return LOADED(int32_t);
    case 'd':
        return LOADED(double);
    case 'I':
        return LOADED(uint32_t);
    case 'b':
        return LOADED(int8_t);
    case 'B':
        return LOADED(uint8_t);
    case 'h':
        return LOADED(int16_t);
    case 'H':
        return LOADED(uint16_t);
    case 'e':
        return from_half(LOADED(uint16_t));
    case 'q':
        return (double)LOADED(int64_t);
    default:
        return (double)(LOADED(uint64_t) & BRINE_ID_MASK);
    }
}

/* ---- Primvars ---- */

typedef struct building {
    const brine_shape *shape;
    size_t point_count; /* the file's */
    brine_elements elements;
    BRINE_ARRAY(struct corner {
        size_t place[4]; /* in the file, by scope */
    })
    corners;
    BRINE_ARRAY(uint32_t) origins, copies; /* of every point */
} building;

static bool is_whole(const building *job, const brine_primvar *primvar) {
    const size_t needed[] = {1, job->shape->sizes.count, job->point_count,
                             job->shape->corners.data ? job->shape->corners.count
                                                      : job->point_count};
    return primvar->width && primvar->values.data &&
           (primvar->scope % 2 == 0 || job->shape->sizes.data) &&
           (primvar->indices.data
                ? primvar->indices.count
                : primvar->values.count / primvar->width) >= needed[primvar->scope];
}

/* An index that is out of range, as of a corner with no uv, gives 0. */
static const double *value_at(const brine_primvar *primvar, size_t place, double value[3]) {
    double row = primvar->indices.data ? brine_number_at(primvar->indices, place) : (double)place;
    bool is_there = row >= 0 && (row + 1) * (double)primvar->width <= (double)primvar->values.count;
    for (size_t c = 0; c < 3; c++)
        value[c] = is_there && c < primvar->width
                       ? brine_number_at(primvar->values, (size_t)row * primvar->width + c)
                       : 0;
    return value;
}

static const double *value_at_corner(const building *job, const brine_primvar *primvar,
                                     size_t corner, double value[3]) {
    return value_at(primvar, job->corners.items[corner].place[primvar->scope], value);
}

static const char *our_name(const brine_primvar *primvar) {
    static const struct {
        const char *ours, *theirs[6];
        size_t width;
    } names[] = {{"uv", {"uv", "st", "st0", "UVMap", "map1"}, 2},
                 {"normal", {"N", "normals"}, 3},
                 {"color", {"Cd", "displayColor", "Col", "colorSet1"}, 3},
                 {"velocity", {"v", "velocities", ".velocities"}, 3},
                 {"id", {"ids", ".pointIds"}, 1},
                 {"width", {"widths", ".widths"}, 1},
                 {"radius", {"pscale", "radiusPP"}, 1}};
    for (size_t i = 0; i < BRINE_COUNT_OF(names); i++)
        if (primvar->width >= names[i].width &&
            brine_text_is_any(brine_text_of(primvar->name), names[i].theirs))
            return names[i].ours;
    return primvar->name;
}

static const brine_primvar *find(const building *job, const char *name) {
    const brine_primvar *primvars = job->shape->primvars.items;
    for (size_t i = 0; i < job->shape->primvars.count; i++)
        if (strcmp(our_name(&primvars[i]), name) == 0 && is_whole(job, &primvars[i]))
            return &primvars[i];
    return NULL;
}

/* ---- Faces and curves ---- */

static bool add_corners(building *job, size_t element, size_t first, size_t size,
                        brine_error *error) {
    const brine_shape *shape = job->shape;
    for (size_t k = 0; k < size + shape->is_periodic; k++) {
        size_t place = first + (shape->is_clockwise ? size - 1 - k : k % size);
        double point = shape->corners.data ? brine_number_at(shape->corners, place) : (double)place;
        if (!(point >= 0 && point < (double)job->point_count))
            return brine_fail(error, "a face has a vertex that is not among the %zu",
                              job->point_count);
        if (!BRINE_PUSH(job->corners, (struct corner){{0, element, (size_t)point, place}}))
            return brine_fail_memory(error);
    }
    return true;
}

/* Faces of under three corners, and curves of under two, are dropped. */
static bool list_corners(building *job, brine_error *error) {
    const brine_shape *shape = job->shape;
    brine_elements *elements = &job->elements;
    size_t first = 0, most = shape->corners.data ? shape->corners.count : job->point_count;
    if (!(elements->starts = calloc(shape->sizes.count + 1, sizeof(size_t))))
        return brine_fail_memory(error);
    for (size_t i = 0; i < shape->sizes.count; i++) {
        double size = brine_number_at(shape->sizes, i);
        if (!(size >= 0 && size <= (double)(most - first)))
            return brine_fail(
                error, "its faces or curves have more corners than the %zu that it lists", most);
        if (size >= (shape->kind == BRINE_FACES ? 3 : 2)) {
            if (!add_corners(job, i, first, (size_t)size, error))
                return false;
            elements->starts[++elements->count] = job->corners.count;
        }
        first += (size_t)size;
    }
    return (elements->corners = calloc(job->corners.count + 1, sizeof(uint32_t))) ||
           brine_fail_memory(error);
}

static bool have_one_color(const building *job, const brine_primvar *colors, size_t corner,
                           size_t other) {
    double a[3], b[3];
    return brine_distance(value_at_corner(job, colors, corner, a),
                          value_at_corner(job, colors, other, b)) < 1e-6;
}

/* A corner tries its point, and then that point's latest copy. `users` has a corner of each,
 * plus 1. */
static bool choose_points(building *job) {
    const brine_primvar *colors = find(job, "color");
    size_t *users = calloc(job->point_count + job->corners.count + 1, sizeof *users);
    bool ok = users, varies = colors && colors->scope % 2;
    for (uint32_t i = 0; ok && i < job->point_count; i++)
        ok = BRINE_PUSH(job->origins, i) && BRINE_PUSH(job->copies, 0);
    for (size_t i = 0; ok && i < job->corners.count; i++) {
        uint32_t origin = (uint32_t)job->corners.items[i].place[BRINE_ON_POINTS], point = origin;
        if (varies && users[origin] && !have_one_color(job, colors, i, users[origin] - 1) &&
            !((point = job->copies.items[origin]) &&
              have_one_color(job, colors, i, users[point] - 1))) {
            ok = BRINE_PUSH(job->origins, origin) && BRINE_PUSH(job->copies, point);
            job->copies.items[origin] = point = (uint32_t)job->copies.count - 1;
        }
        users[job->elements.corners[i] = point] = i + 1;
    }
    free(users);
    return ok;
}

/* NULL if memory runs out. */
static float *by_corner(const building *job, const brine_primvar *primvar, size_t width) {
    float *values = calloc(width * job->corners.count + 1, sizeof *values);
    double value[3];
    for (size_t i = 0; values && i < job->corners.count; i++) {
        value_at_corner(job, primvar, i, value);
        for (size_t c = 0; c < width; c++)
            values[width * i + c] = (float)brine_clamp(value[c], -BRINE_HUGE, BRINE_HUGE);
    }
    return values;
}

static bool add_smooth_normals(brine_geometry *mesh) {
    const brine_attribute *normals = brine_geometry_add(mesh, "normal", BRINE_ATTRIBUTE_FLOAT, 3);
    double(*sums)[3] = normals ? calloc(mesh->point_count + 1, sizeof *sums) : NULL;
    if (!sums)
        return false;
    brine_sum_face_normals(mesh, sums);
    for (size_t i = 0; i < mesh->point_count; i++) {
        brine_normalize(sums[i]);
        brine_attribute_set_vector(normals, i, sums[i]);
    }
    free(sums);
    return true;
}

static bool add_finishes(const building *job, brine_elements *faces) {
    const brine_shape *shape = job->shape;
    brine_numbers numbers = shape->finish_numbers;
    if (!(faces->finishes = calloc(faces->count + 1, sizeof(brine_finish *))))
        return false;
    for (size_t face = 0; face < faces->count; face++) {
        size_t own = job->corners.items[faces->starts[face]].place[BRINE_ON_ELEMENTS];
        double number = numbers.count ? brine_number_at(numbers, own < numbers.count ? own : 0) : 0;
        brine_finishes_append(faces->finishes, face,
                              number >= 0 && number < (double)shape->finishes.count
                                  ? shape->finishes.items[(size_t)number]
                                  : NULL);
    }
    return true;
}

static bool add_shading(const building *job, brine_geometry *mesh) {
    const brine_primvar *uvs = find(job, "uv"), *normals = find(job, "normal");
    float *corner_normals = normals ? by_corner(job, normals, 3) : NULL;
    bool ok = (!uvs || (mesh->elements.uvs = by_corner(job, uvs, 2))) &&
              (!job->shape->finishes.count || add_finishes(job, &mesh->elements)) &&
              (normals ? corner_normals && brine_set_corner_normals(mesh, corner_normals)
                       : !job->shape->is_smooth || add_smooth_normals(mesh));
    free(corner_normals);
    return ok;
}

/* ---- Attributes ---- */

/* One that varies by face or by corner gives each point the mean of its corners. */
static bool fill(const building *job, const brine_primvar *primvar, const brine_geometry *geometry,
                 const brine_attribute *attribute, double scale) {
    double value[3];
    for (size_t i = 0; primvar->scope % 2 == 0 && i < job->origins.count; i++) {
        value_at(primvar, primvar->scope == BRINE_ON_POINTS ? job->origins.items[i] : 0, value);
        for (int c = 0; c < attribute->components; c++)
            brine_attribute_set(attribute, c, i, scale * value[c]);
    }
    if (primvar->scope % 2 == 0)
        return true;
    uint32_t *counts = calloc(geometry->point_count + 1, sizeof *counts);
    for (size_t i = 0; counts && i < job->corners.count; i++) {
        size_t point = geometry->elements.corners[i], count = ++counts[point];
        value_at_corner(job, primvar, i, value);
        for (int c = 0; c < attribute->components; c++) {
            double mean = brine_attribute_get(attribute, c, point);
            brine_attribute_set(attribute, c, point,
                                mean + (scale * value[c] - mean) / (double)count);
        }
    }
    free(counts);
    return counts;
}

static bool add_attribute(const building *job, const brine_primvar *primvar,
                          brine_geometry *geometry) {
    const char *name = our_name(primvar);
    bool is_width = strcmp(name, "width") == 0 && primvar->width == 1;
    bool is_shading =
        job->shape->kind == BRINE_FACES &&
        brine_text_is_any(brine_text_of(name), BRINE_WORDS_OF("uv", "normal", "crease"));
    if (is_shading || primvar->width > 4 || !is_whole(job, primvar) ||
        brine_geometry_find(geometry, is_width ? "radius" : name))
        return true;
    bool is_integer = !strchr("efd", primvar->values.type) && primvar->width == 1;
    const brine_attribute *attribute = brine_geometry_add(
        geometry, is_width ? "radius" : name,
        is_integer ? BRINE_ATTRIBUTE_INTEGER : BRINE_ATTRIBUTE_FLOAT, primvar->width > 1 ? 3 : 1);
    return attribute && fill(job, primvar, geometry, attribute, is_width ? 0.5 : 1);
}

static brine_geometry *assemble(building *job) {
    const brine_shape *shape = job->shape;
    brine_geometry *geometry =
        choose_points(job) ? brine_geometry_create(job->origins.count) : NULL;
    if (!geometry)
        return NULL;
    geometry->elements = job->elements;
    job->elements = (brine_elements){0};
    bool ok = fill(job, &(brine_primvar){"position", BRINE_ON_POINTS, 3, shape->positions},
                   geometry, geometry->attributes, 1) &&
              (shape->kind != BRINE_FACES || add_shading(job, geometry));
    for (size_t i = 0; ok && i < shape->primvars.count; i++)
        ok = add_attribute(job, &shape->primvars.items[i], geometry);
    return brine_geometry_keep_if(ok, geometry);
}

brine_geometry *brine_shape_build(const brine_shape *shape, uint32_t **copies, brine_error *error) {
    building job = {shape, shape->positions.count / 3, {shape->kind}};
    bool ok = (job.point_count + shape->corners.count < UINT32_MAX ||
               brine_fail(error, "it has over 4 billion points")) &&
              list_corners(&job, error);
    brine_geometry *geometry = ok ? assemble(&job) : NULL;
    if (ok && !geometry)
        brine_fail_memory(error);
    free(job.elements.starts);
    free(job.elements.corners);
    free(job.corners.items);
    free(job.origins.items);
    if (copies)
        *copies = job.copies.items;
    else
        free(job.copies.items);
    return geometry;
}

/* ---- Between samples ---- */

/* Faces and curves match as a whole or not at all, and loose points by their ids. */
static bool find_partners(const brine_geometry *nearer, const brine_geometry *other,
                          size_t *partners) {
    const brine_attribute *ids = brine_geometry_find_sized(nearer, "id", 1),
                          *others = brine_geometry_find_sized(other, "id", 1);
    bool is_by_id = ids && others && !nearer->elements.count, ok = true;
    bool is_alike =
        !is_by_id && nearer->point_count == other->point_count &&
        (nearer->elements.kind != BRINE_FACES || brine_geometry_has_same_faces(nearer, other));
    brine_map places = {0};
    for (size_t i = 0; ok && is_by_id && i < other->point_count; i++) {
        int64_t id = brine_point_id(other, others, i);
        ok = brine_map_put(&places, BRINE_KEY_OF(id), i);
    }
    for (size_t i = 0; ok && i < nearer->point_count; i++) {
        int64_t id = brine_point_id(nearer, ids, i);
        if (!is_by_id || !brine_map_find(&places, BRINE_KEY_OF(id), &partners[i]))
            partners[i] = is_alike ? i : SIZE_MAX;
    }
    brine_map_release(&places);
    return ok;
}

/* `age` is the seconds to move it through, and `interval` those to the other. */
static bool advance(brine_geometry *nearer, const brine_geometry *other, double age,
                    double interval) {
    bool has_own = brine_geometry_find_sized(nearer, "velocity", 3);
    size_t *partners = calloc(nearer->point_count + 1, sizeof *partners);
    bool ok = partners && find_partners(nearer, other, partners);
    const brine_attribute *velocity = brine_geometry_find_sized(nearer, "velocity", 3);
    for (size_t i = 0; ok && i < nearer->point_count; i++) {
        bool is_paired = partners[i] != SIZE_MAX;
        if (is_paired && !velocity)
            ok = (velocity = brine_geometry_add(nearer, "velocity", BRINE_ATTRIBUTE_FLOAT, 3));
        for (int c = 0; velocity && c < 3; c++) {
            double speed =
                is_paired ? (other->position[c][partners[i]] - nearer->position[c][i]) / interval
                          : brine_attribute_get(velocity, c, i);
            nearer->position[c][i] += age != 0 ? age * speed : 0;
            if (!has_own)
                brine_attribute_set(velocity, c, i, speed);
        }
    }
    free(partners);
    nearer->ages = !velocity && nearer->elements.count;
    return ok;
}

brine_geometry *brine_shape_within(brine_sample_reader *read, void *user, brine_bracket span,
                                   double time, brine_error *error) {
    bool is_late = time - span.start > span.end - time;
    double own = is_late ? span.end : span.start, far = is_late ? span.start : span.end;
    brine_geometry *nearer = read(user, own, error);
    if (nearer && span.is_held)
        brine_geometry_remove(nearer, "velocity");
    if (!nearer || own == far)
        return nearer;
    brine_geometry *other = read(user, far, error);
    bool ok = other && (advance(nearer, other, time - own, far - own) || brine_fail_memory(error));
    brine_geometry_destroy(other);
    return brine_geometry_keep_if(ok, nearer);
}
