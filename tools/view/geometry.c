/* Geometry as the arrays that WebGL draws. */
#include "tools/view/scene.h"

#include "tools/inspect/workspace.h"
#include "tools/render/texture.h"

#include <math.h>

enum {
    RUN = 4096,         /* points that are read at once */
    FACES_PER_POINT = 8 /* a mesh with more than so many times the budget is sent as points */
};

typedef struct packing {
    lua_State *lua;
    view_scene *scene;
    const brine_geometry *geometry;
    brine_layout layout;
    const uint32_t *points; /* the one that each vertex is, or NULL if they are the points */
    size_t count;           /* of vertices */
} packing;

/* Memory that lasts until the method returns. It goes below the table on top of the stack. */
static void *scratch(lua_State *lua, size_t count, size_t size) {
    luaL_checkstack(lua, LUA_MINSTACK, NULL);
    void *memory = lua_newuserdatauv(lua, count * size, 0);
    lua_insert(lua, 1);
    return memory;
}

static size_t run_from(size_t first, size_t count) {
    return count - first < RUN ? count - first : RUN;
}

/* Points are kept by their ids if they have any, so that the same ones show on every frame. */
static void thin(packing *job, size_t budget) {
    size_t total = job->layout.point_count;
    bool has_ids = brine_geometry_components(job->geometry, "id") == 1;
    uint64_t limit = (uint64_t)(0.98 * (double)budget / (double)total * 0x1p64);
    uint32_t *kept = scratch(job->lua, budget, sizeof *kept);
    job->points = kept;
    job->count = 0;
    for (size_t first = 0; first < total; first += RUN) {
        double ids[RUN];
        size_t count = run_from(first, total);
        if (has_ids)
            brine_geometry_read(job->geometry, "id", first, count, BRINE_DOUBLE, ids, sizeof *ids,
                                NULL);
        for (size_t i = 0; i < count && job->count < budget; i++) {
            uint64_t bits = first + i;
            if (has_ids)
                memcpy(&bits, &ids[i], sizeof bits);
            for (int round = 0; round < 2; round++)
                bits = (bits ^ bits >> 31) * 0x9e3779b97f4a7c15;
            if (bits < limit)
                kept[job->count++] = (uint32_t)(first + i);
        }
    }
}

/* Of `count` vertices from `first` on. */
static void read_vertices(const packing *job, const char *name, size_t first, size_t count,
                          brine_precision precision, void *values, size_t stride) {
    if (!job->points)
        brine_geometry_read(job->geometry, name, first, count, precision, values, stride, NULL);
    for (size_t i = 0; job->points && i < count; i++)
        brine_geometry_read(job->geometry, name, job->points[first + i], 1, precision,
                            (char *)values + i * stride, 0, NULL);
}

/* They are floats from an origin among them, so they are as exact far from the world's. */
static void set_positions(const packing *job) {
    float *out = view_set_array(job->lua, "position", VIEW_FLOATS, 3 * job->count);
    double origin[3] = {0};
    read_vertices(job, "position", 0, job->count > 0, BRINE_DOUBLE, origin, sizeof origin);
    brine_box box = {{origin[0], origin[1], origin[2]}, {origin[0], origin[1], origin[2]}};
    for (size_t first = 0; first < job->count; first += RUN) {
        double run[RUN][3];
        size_t count = run_from(first, job->count);
        read_vertices(job, "position", first, count, BRINE_DOUBLE, run, sizeof *run);
        for (size_t i = 0; i < count; i++) {
            for (int axis = 0; axis < 3; axis++) {
                double along = run[i][axis];
                *out++ = (float)(along - origin[axis]);
                box.low[axis] = along < box.low[axis] ? along : box.low[axis];
                box.high[axis] = along > box.high[axis] ? along : box.high[axis];
            }
        }
    }
    view_set_numbers(job->lua, "origin", origin, 3);
    view_set_numbers(job->lua, "low", box.low, 3);
    view_set_numbers(job->lua, "high", box.high, 3);
}

/* `wanted` is the index of a table from the arrays' names to the attributes'. */
static void set_attributes(const packing *job, int wanted) {
    lua_State *lua = job->lua;
    for (lua_pushnil(lua); lua_next(lua, wanted); lua_pop(lua, 1)) {
        const char *name = luaL_checkstring(lua, -1);
        size_t components = (size_t)brine_geometry_components(job->geometry, name);
        if (!components)
            continue;
        float *values = view_push_array(lua, VIEW_FLOATS, components * job->count);
        read_vertices(job, name, 0, job->count, BRINE_SINGLE, values, components * sizeof *values);
        lua_setfield(lua, -4, lua_tostring(lua, -3));
    }
    lua_newtable(lua);
    const char *name = NULL;
    for (size_t i = 0; (name = brine_geometry_attribute(job->geometry, i)); i++) {
        lua_pushstring(lua, name);
        view_append(lua);
    }
    lua_setfield(lua, -2, "attributes");
}

static void set_segments(const packing *job) {
    const brine_layout *layout = &job->layout;
    size_t count = 0;
    for (size_t curve = 0; curve < layout->curve_count; curve++)
        count += layout->starts[curve + 1] > layout->starts[curve]
                     ? layout->starts[curve + 1] - layout->starts[curve] - 1
                     : 0;
    uint32_t *ends = view_set_array(job->lua, "segments", VIEW_INDICES, 2 * count);
    for (size_t curve = 0; curve < layout->curve_count; curve++)
        for (size_t corner = layout->starts[curve]; corner + 1 < layout->starts[curve + 1];
             corner++)
            ends = mempcpy(ends, layout->corners + corner, 2 * sizeof *ends);
}

static void set_triangles(const packing *job) {
    size_t count = brine_geometry_triangle_count(job->geometry);
    brine_triangle *triangles = scratch(job->lua, count, sizeof *triangles);
    brine_error error;
    if (!brine_geometry_triangulate(job->geometry, triangles, &error))
        view_raise(job->lua, &error);
    uint32_t *indices = view_set_array(job->lua, "triangles", VIEW_INDICES, 3 * count);
    for (size_t i = 0; i < 3 * count; i++) {
        size_t corner = triangles[i / 3][i % 3];
        indices[i] =
            job->points || !job->layout.corners ? (uint32_t)corner : job->layout.corners[corner];
    }
}

/* Each corner's colour in its file's material. */
static void set_paint(const packing *job) {
    const brine_layout *layout = &job->layout;
    float *paint = view_set_array(job->lua, "paint", VIEW_FLOATS, 3 * job->count);
    for (size_t face = 0; face < layout->face_count; face++) {
        const brine_look *look = brine_looks_at(job->scene->looks, face);
        bool has_texture = look->texture.texels && layout->uvs;
        for (size_t corner = layout->starts[face]; corner < layout->starts[face + 1]; corner++) {
            rgb texel = has_texture
                            ? render_texture_at(look, (double[]){layout->uvs[2 * corner],
                                                                 layout->uvs[2 * corner + 1]})
                            : grey(1);
            for (int c = 0; c < 3; c++)
                *paint++ = isnan(look->color[c]) ? (has_texture ? texel[c] : NAN)
                                                 : texel[c] * (float)look->color[c];
        }
    }
}

/* Hard edges and materials belong to corners, so with either each corner is a vertex. */
static void set_mesh(packing *job, bool is_painted, const char *texture) {
    bool has_creases = brine_geometry_components(job->geometry, "crease") &&
                       brine_geometry_components(job->geometry, "normal") == 3;
    if (is_painted || has_creases) {
        job->points = job->layout.corners;
        job->count = job->layout.starts[job->layout.face_count];
    }
    set_triangles(job);
    brine_error error;
    if (has_creases &&
        !brine_geometry_corner_normals(
            job->geometry, view_set_array(job->lua, "cornerNormal", VIEW_FLOATS, 3 * job->count),
            &error))
        view_raise(job->lua, &error);
    if (!is_painted)
        return;
    if (!(job->scene->looks =
              brine_looks_read(job->scene->context, job->geometry, texture, &error)))
        view_raise(job->lua, &error);
    set_paint(job);
}

static packing start_packing(lua_State *lua) {
    packing job = {lua, view_load_scene(lua)};
    brine_error error;
    if (!(job.geometry = brine_snapshot_geometry(job.scene->snapshot, 0, &error)))
        view_raise(lua, &error);
    job.layout = brine_geometry_layout(job.geometry);
    job.count = job.layout.point_count;
    return job;
}

int view_scene_geometry(lua_State *lua) {
    packing job = start_packing(lua);
    size_t budget = (size_t)view_check_field(lua, 3, "budget", 1, 1e7);
    lua_getfield(lua, 3, "is_painted");
    lua_getfield(lua, 3, "texture");
    lua_getfield(lua, 3, "attributes");
    bool is_painted = lua_toboolean(lua, -3);
    const char *texture = lua_tostring(lua, -2);
    lua_newtable(lua);
    bool fits = job.count <= FACES_PER_POINT * budget;
    if (job.layout.face_count && fits)
        set_mesh(&job, is_painted, texture);
    else if (job.layout.curve_count && fits)
        set_segments(&job);
    else if (job.count > budget)
        thin(&job, budget);
    view_set_number(lua, "total", (double)job.layout.point_count);
    set_positions(&job);
    set_attributes(&job, lua_absindex(lua, -2));
    return 1;
}

int view_scene_nearest(lua_State *lua) {
    packing job = start_packing(lua);
    double place[3], least = INFINITY;
    inspect_check_triple(lua, 3, place);
    size_t nearest = 0;
    for (size_t first = 0; first < job.count; first += RUN) {
        double run[RUN][3];
        size_t count = run_from(first, job.count);
        read_vertices(&job, "position", first, count, BRINE_DOUBLE, run, sizeof *run);
        for (size_t i = 0; i < count; i++) {
            double x = run[i][0] - place[0], y = run[i][1] - place[1], z = run[i][2] - place[2];
            if (x * x + y * y + z * z < least) {
                least = x * x + y * y + z * z;
                nearest = first + i;
            }
        }
    }
    lua_pushinteger(lua, (lua_Integer)nearest + 1);
    return 1;
}
