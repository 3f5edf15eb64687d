#include "tools/render/primitives.h"

#include "tools/render/texture.h"

#include <stdlib.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define CAST(function, scene, ray) function(scene, ray, NULL)
#else
#include <embree3/rtcore.h>
#define CAST(function, scene, ray)                                                                 \
    function(scene, &(struct RTCIntersectContext){.instID = {RTC_INVALID_GEOMETRY_ID}}, ray)
#endif

/* Geometry, and the buffers that Embree holds of it. */
typedef struct part {
    const brine_geometry *geometry;
    RTCScene scene;
    float (*spheres[2])[4];
    brine_triangle *triangles;
    float *normals; /* of the corners; NULL if it has none */
} part;

struct render_primitives {
    render_primitives_plan plan;
    RTCDevice device;
    part whole, prototype; /* the second only for instances */
    unsigned steps;        /* in time: 1 or 2 */
    bool has_color, has_velocity, has_whitecaps, has_roughness, has_opacity;
};

/* `values` keeps what it has if there is no such attribute. */
static void read_point(const brine_geometry *geometry, const char *name, int components,
                       size_t point, double *values) {
    if (brine_geometry_components(geometry, name) == components)
        brine_geometry_read(geometry, name, point, 1, BRINE_DOUBLE, values, 0, NULL);
}

static vec3 vector_at(const brine_geometry *geometry, const char *name, size_t point) {
    double values[3] = {0};
    read_point(geometry, name, 3, point, values);
    return vec3_of(values);
}

static double number_at(const brine_geometry *geometry, const char *name, size_t point,
                        double otherwise) {
    read_point(geometry, name, 1, point, &otherwise);
    return otherwise;
}

/* ---- Building ---- */

static void place_point(const render_primitives *self, size_t point, unsigned step, float *place) {
    const brine_geometry *geometry = self->plan.geometry;
    vec3 position = subtract(vector_at(geometry, "position", point), self->plan.origin);
    double time = step ? self->plan.shutter.high : self->plan.shutter.low;
    if (time != 0)
        position = add_scaled(position, vector_at(geometry, "velocity", point), time);
    place[0] = (float)position.x;
    place[1] = (float)position.y;
    place[2] = (float)position.z;
}

static void attach(RTCScene scene, RTCGeometry geometry) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
}

static uint32_t point_of_sphere(const render_primitives *self, size_t sphere) {
    return self->plan.spheres ? self->plan.spheres[sphere] : (uint32_t)sphere;
}

static void add_spheres(render_primitives *self) {
    size_t count = self->plan.spheres ? self->plan.sphere_count
                                      : brine_geometry_layout(self->plan.geometry).point_count;
    RTCGeometry spheres = rtcNewGeometry(self->device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    rtcSetGeometryTimeStepCount(spheres, self->steps);
    for (unsigned step = 0; step < self->steps; step++) {
        float(*buffer)[4] = self->whole.spheres[step] = rtcSetNewGeometryBuffer(
            spheres, RTC_BUFFER_TYPE_VERTEX, step, RTC_FORMAT_FLOAT4, sizeof *buffer, count);
        for (size_t i = 0; buffer && i < count; i++) {
            size_t point = point_of_sphere(self, i);
            place_point(self, point, step, buffer[i]);
            buffer[i][3] = (float)larger(
                number_at(self->plan.geometry, "radius", point, self->plan.radius), 0);
        }
    }
    attach(self->whole.scene, spheres);
}

static bool cut_faces(part *part) {
    brine_layout layout = brine_geometry_layout(part->geometry);
    if (!layout.face_count)
        return true;
    part->triangles = calloc(brine_geometry_triangle_count(part->geometry), sizeof(brine_triangle));
    if (!part->triangles || !brine_geometry_triangulate(part->geometry, part->triangles, NULL))
        return false;
    if (brine_geometry_components(part->geometry, "normal") != 3)
        return true;
    part->normals = calloc(layout.starts[layout.face_count], 3 * sizeof(float));
    return part->normals && brine_geometry_corner_normals(part->geometry, part->normals, NULL);
}

static void add_triangles(const part *part, RTCGeometry mesh) {
    const uint32_t *points = brine_geometry_layout(part->geometry).corners;
    size_t count = brine_geometry_triangle_count(part->geometry);
    uint32_t *indices = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                3 * sizeof *indices, count);
    for (size_t i = 0; indices && i < 3 * count; i++)
        indices[i] = points[part->triangles[i / 3][i % 3]];
}

static void add_mesh(render_primitives *self, part *part) {
    size_t count = brine_geometry_layout(part->geometry).point_count;
    unsigned steps = part == &self->whole ? self->steps : 1;
    RTCGeometry mesh = rtcNewGeometry(self->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryTimeStepCount(mesh, steps);
    for (unsigned step = 0; step < steps; step++) {
        float(*buffer)[3] = rtcSetNewGeometryBuffer(mesh, RTC_BUFFER_TYPE_VERTEX, step,
                                                    RTC_FORMAT_FLOAT3, sizeof *buffer, count);
        if (buffer && part == &self->prototype)
            brine_geometry_read(part->geometry, "position", 0, count, BRINE_SINGLE, buffer,
                                sizeof *buffer, NULL);
        for (size_t i = 0; buffer && part == &self->whole && i < count; i++)
            place_point(self, i, step, buffer[i]);
    }
    add_triangles(part, mesh);
    attach(part->scene, mesh);
    rtcSetSceneFlags(part->scene, RTC_SCENE_FLAG_ROBUST);
}

static const char *const axis_names[] = {"axis_x", "axis_y", "axis_z"};

static void add_instances(render_primitives *self) {
    self->prototype.scene = rtcNewScene(self->device);
    add_mesh(self, &self->prototype);
    rtcCommitScene(self->prototype.scene);
    for (size_t i = 0; i < brine_geometry_layout(self->plan.geometry).point_count; i++) {
        RTCGeometry instance = rtcNewGeometry(self->device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(instance, self->prototype.scene);
        rtcSetGeometryTimeStepCount(instance, self->steps);
        float columns[4][3];
        for (int c = 0; c < 3; c++)
            brine_geometry_read(self->plan.geometry, axis_names[c], i, 1, BRINE_SINGLE, columns[c],
                                0, NULL);
        for (unsigned step = 0; step < self->steps; step++) {
            place_point(self, i, step, columns[3]);
            rtcSetGeometryTransform(instance, step, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR, columns);
        }
        attach(self->whole.scene, instance);
    }
}

/* As a task, so that Embree keeps to the context's threads. */
static void build(void *user, size_t index, int worker) {
    render_primitives *self = user;
    self->whole.scene = rtcNewScene(self->device);
    if (self->prototype.geometry)
        add_instances(self);
    else if (brine_geometry_layout(self->whole.geometry).face_count)
        add_mesh(self, &self->whole);
    else
        add_spheres(self);
    rtcCommitScene(self->whole.scene);
}

render_primitives *render_primitives_create(const render_primitives_plan *plan,
                                            brine_error *error) {
    const brine_geometry *prototype = brine_geometry_layout(plan->geometry).prototype;
    render_primitives *self = calloc(1, sizeof *self);
    if (self && (self->device = rtcNewDevice(NULL))) {
        self->plan = *plan;
        self->whole.geometry = plan->geometry;
        self->prototype.geometry = prototype;
        self->has_velocity = brine_geometry_components(plan->geometry, "velocity") == 3;
        self->has_color = brine_geometry_components(plan->geometry, "color") == 3;
        self->has_whitecaps = brine_geometry_components(plan->geometry, "whitecaps") == 1;
        self->has_roughness = brine_geometry_components(plan->geometry, "roughness") == 1;
        self->has_opacity = brine_geometry_components(plan->geometry, "opacity") == 1;
        self->steps = self->has_velocity && plan->shutter.high > plan->shutter.low ? 2 : 1;
        bool ok = cut_faces(prototype ? &self->prototype : &self->whole);
        if (ok)
            brine_parallel_for(plan->context, 1, build, self);
        if (ok && rtcGetDeviceError(self->device) == RTC_ERROR_NONE)
            return self;
    }
    render_primitives_destroy(self);
    render_fail_memory(error);
    return NULL;
}

static void release_part(const part *part) {
    if (part->scene)
        rtcReleaseScene(part->scene);
    free(part->triangles);
    free(part->normals);
}

void render_primitives_destroy(render_primitives *primitives) {
    if (!primitives)
        return;
    release_part(&primitives->whole);
    release_part(&primitives->prototype);
    if (primitives->device)
        rtcReleaseDevice(primitives->device);
    free(primitives);
}

/* ---- Tracing ---- */

static struct RTCRay ray_along(const render_primitives *self, const render_line *line) {
    vec3 origin = subtract(line->origin, self->plan.origin), direction = line->direction;
    brine_interval shutter = self->plan.shutter;
    double moment = self->steps > 1 ? (line->time - shutter.low) / (shutter.high - shutter.low) : 0;
    return (struct RTCRay){(float)origin.x,    (float)origin.y,
                           (float)origin.z,    0,
                           (float)direction.x, (float)direction.y,
                           (float)direction.z, (float)saturate(moment),
                           (float)line->reach, ~0U};
}

/* Adds a share of one point's attributes. */
static void add_point(const render_primitives *self, size_t point, double share,
                      render_contact *contact) {
    const brine_geometry *geometry = self->plan.geometry;
    vec3 color = self->has_color ? vector_at(geometry, "color", point) : (vec3){1, 1, 1};
    contact->color += (rgb){(float)color.x, (float)color.y, (float)color.z} * (float)share;
    if (self->has_velocity)
        contact->velocity =
            add_scaled(contact->velocity, vector_at(geometry, "velocity", point), share);
    if (self->has_whitecaps)
        contact->whitecaps += share * number_at(geometry, "whitecaps", point, 0);
    if (self->has_roughness)
        contact->roughness += share * number_at(geometry, "roughness", point, 0);
}

static vec3 turn_with_instance(const render_primitives *self, unsigned instance, vec3 normal) {
    const double parts[] = {normal.x, normal.y, normal.z};
    vec3 turned = {0};
    for (int c = 0; c < 3; c++)
        turned =
            add_scaled(turned, vector_at(self->plan.geometry, axis_names[c], instance), parts[c]);
    return turned;
}

/* Face i starts with the triangle starts[i] - 2i. */
static size_t face_of(const brine_layout *layout, size_t triangle) {
    size_t low = 0, high = layout->face_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(layout->starts[middle] - 2 * middle <= triangle ? &low : &high) = middle;
    }
    return low;
}

/* The contact's colour will be multiplied by the material's, which a look's replaces unless the
 * graph gives it. */
static void add_look(const render_primitives_plan *plan, const brine_look *look, const double uv[2],
                     render_contact *contact) {
    if (!isnan(*look->color) && !plan->material->has_color)
        contact->color *=
            (rgb){(float)look->color[0], (float)look->color[1], (float)look->color[2]} /
            plan->material->color;
    if (look->texture.texels)
        contact->color *= render_texture_at(look, uv);
    contact->has_own = !isnan(look->roughness) && !plan->material->has_roughness;
    contact->own_roughness = look->roughness;
}

static void describe_face(const render_primitives *self, const struct RTCHit *hit,
                          render_contact *contact) {
    const part *part = self->prototype.geometry ? &self->prototype : &self->whole;
    const double shares[] = {1 - hit->u - hit->v, hit->u, hit->v};
    vec3 face = {hit->Ng_x, hit->Ng_y, hit->Ng_z}, smooth = {0};
    bool is_instance = part != &self->whole;
    bool has_own_color =
        is_instance && !self->has_color && brine_geometry_components(part->geometry, "color") == 3;
    vec3 own_color = {0};
    brine_layout layout = brine_geometry_layout(part->geometry);
    const float *uvs = layout.uvs;
    double uv[2] = {0};
    for (int c = 0; c < 3; c++) {
        size_t corner = part->triangles[hit->primID][c];
        uint32_t point = layout.corners[corner];
        add_point(self, is_instance ? hit->instID[0] : point, shares[c], contact);
        const float *normal = part->normals ? part->normals + 3 * corner : (const float[3]){0};
        smooth = add_scaled(smooth, (vec3){normal[0], normal[1], normal[2]}, shares[c]);
        for (size_t axis = 0; uvs && axis < 2; axis++)
            uv[axis] += shares[c] * uvs[2 * corner + axis];
        if (has_own_color)
            own_color = add_scaled(own_color, vector_at(part->geometry, "color", point), shares[c]);
    }
    if (has_own_color)
        contact->color = (rgb){(float)own_color.x, (float)own_color.y, (float)own_color.z};
    if (self->plan.looks)
        add_look(&self->plan, brine_looks_at(self->plan.looks, face_of(&layout, hit->primID)), uv,
                 contact);
    smooth = dot(smooth, face) > 0 ? smooth : face;
    contact->face_normal =
        normalize(is_instance ? turn_with_instance(self, hit->instID[0], face) : face);
    contact->normal =
        normalize(is_instance ? turn_with_instance(self, hit->instID[0], smooth) : smooth);
}

bool render_primitives_hit(const render_primitives *primitives, const render_line *line,
                           render_contact *contact) {
    struct RTCRayHit query = {ray_along(primitives, line)};
    const struct RTCHit *hit = &query.hit;
    vec3 outward;
    do {
        query.ray.tfar = (float)line->reach;
        query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
        CAST(rtcIntersect1, primitives->whole.scene, &query);
        if (hit->geomID == RTC_INVALID_GEOMETRY_ID)
            return false;
        outward = (vec3){hit->Ng_x, hit->Ng_y, hit->Ng_z};
        query.ray.tnear = query.ray.tfar * (1 + 1e-6F) + 1e-9F;
    } while (*primitives->whole.spheres && dot(outward, line->direction) >= 0);
    *contact = (render_contact){query.ray.tfar};
    if (!*primitives->whole.spheres) {
        describe_face(primitives, hit, contact);
        return true;
    }
    contact->normal = contact->face_normal = normalize(outward);
    contact->radius = larger(primitives->whole.spheres[0][hit->primID][3], 1e-12);
    contact->point = point_of_sphere(primitives, hit->primID);
    if (primitives->has_opacity)
        contact->opacity = number_at(primitives->plan.geometry, "opacity", contact->point, 0);
    add_point(primitives, contact->point, 1, contact);
    return true;
}

bool render_primitives_block(const render_primitives *primitives, const render_line *line) {
    struct RTCRay ray = ray_along(primitives, line);
    CAST(rtcOccluded1, primitives->whole.scene, &ray);
    return ray.tfar < 0;
}
