#include "engine/spatial/mesh_tree.h"

#include "engine/geometry/faces.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
typedef struct RTCRayQueryContext ray_context;
#else
#include <embree3/rtcore.h>
typedef struct RTCIntersectContext ray_context;
#endif
#include <stdlib.h>

struct brine_mesh_tree {
    RTCDevice device;
    RTCScene scene;
    double origin[3]; /* of Embree's positions, which are floats */
    float (*points)[3];
    uint32_t (*triangles)[3];
    brine_triangle *corners; /* of the same triangles, among the mesh's */
    size_t count;
};

void brine_mesh_tree_destroy(void *data) {
    brine_mesh_tree *tree = data;
    if (!tree)
        return;
    if (tree->scene)
        rtcReleaseScene(tree->scene);
    if (tree->device)
        rtcReleaseDevice(tree->device);
    free(tree->points);
    free(tree->triangles);
    free(tree->corners);
    free(tree);
}

/* Embree reads a little beyond the ends of its arrays. */
static bool copy_mesh(brine_mesh_tree *tree, const brine_geometry *mesh) {
    tree->count = brine_geometry_triangle_count(mesh);
    tree->points = calloc(mesh->point_count + 2, sizeof *tree->points);
    tree->triangles = calloc(tree->count + 2, sizeof *tree->triangles);
    tree->corners = brine_triangles_of(mesh, NULL);
    if (!tree->points || !tree->triangles || !tree->corners)
        return false;
    brine_box bounds = brine_geometry_bounds(mesh);
    brine_box_center(&bounds, tree->origin);
    for (size_t i = 0; i < 3 * mesh->point_count; i++)
        tree->points[i / 3][i % 3] = (float)(mesh->position[i % 3][i / 3] - tree->origin[i % 3]);
    for (size_t i = 0; i < 3 * tree->count; i++)
        tree->triangles[i / 3][i % 3] = mesh->elements.corners[tree->corners[i / 3][i % 3]];
    return true;
}

/* What a ray has passed through. */
typedef struct crossings {
    ray_context context;
    const brine_mesh_tree *tree;
    const uint8_t *closures;
    int winding, parity;
} crossings;

/* Every hit is refused, so that the ray goes on to the next. */
static void count_crossing(const struct RTCFilterFunctionNArguments *hits) {
    crossings *sum = (crossings *)hits->context;
    const struct RTCHit *hit = (const struct RTCHit *)hits->hit;
    const struct RTCRay *ray = (const struct RTCRay *)hits->ray;
    uint8_t closure = sum->closures[sum->tree->triangles[hit->primID][0]];
    if (closure == BRINE_WOUND_SHELL)
        sum->winding +=
            hit->Ng_x * ray->dir_x + hit->Ng_y * ray->dir_y + hit->Ng_z * ray->dir_z > 0 ? 1 : -1;
    sum->parity ^= closure == BRINE_EVEN_SHELL;
    *hits->valid = 0;
}

static bool build_scene(brine_mesh_tree *tree, size_t point_count) {
    if (!(tree->device = rtcNewDevice(NULL)) || !(tree->scene = rtcNewScene(tree->device)))
        return false;
    RTCGeometry geometry = rtcNewGeometry(tree->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, tree->points,
                               0, sizeof *tree->points, point_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               tree->triangles, 0, sizeof *tree->triangles, tree->count);
    rtcSetGeometryOccludedFilterFunction(geometry, count_crossing);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(tree->scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcSetSceneFlags(tree->scene, RTC_SCENE_FLAG_ROBUST);
    rtcCommitScene(tree->scene);
    return rtcGetDeviceError(tree->device) == RTC_ERROR_NONE;
}

brine_mesh_tree *brine_mesh_tree_create(const brine_geometry *mesh, brine_error *error) {
    brine_mesh_tree *tree = calloc(1, sizeof *tree);
    if (tree && copy_mesh(tree, mesh) && (!tree->count || build_scene(tree, mesh->point_count)))
        return tree;
    brine_mesh_tree_destroy(tree);
    brine_fail_memory(error);
    return NULL;
}

/* ---- Queries ---- */

typedef struct search {
    const brine_mesh_tree *tree;
    double position[3];
    double square; /* of the least distance so far */
    unsigned triangle;
    double weights[3];
    size_t skipped[2]; /* the triangles whose corners lie from the first to before the second */
} search;

/* Ties go to the first triangle, so the order in which Embree offers them does not matter. */
static void offer(search *search, unsigned triangle, double corners[3][3],
                  const double weights[3]) {
    double away[3] = {0};
    for (int k = 0; k < 9; k++)
        away[k % 3] += weights[k / 3] * corners[k / 3][k % 3];
    double square = brine_dot(away, away);
    if (!(square < search->square || (square == search->square && triangle < search->triangle)))
        return;
    search->square = square;
    search->triangle = triangle;
    for (int k = 0; k < 3; k++)
        search->weights[k] = weights[k];
}

/* The nearest point is the sample's foot on the plane if that is in the triangle, or else on an
 * edge that has the foot outside it. */
static bool try_triangle(struct RTCPointQueryFunctionArguments *query) {
    search *search = query->userPtr;
    size_t corner = search->tree->corners[query->primID][0];
    if (corner >= search->skipped[0] && corner < search->skipped[1])
        return false;
    double corners[3][3], edges[3][3], area[3], normal[3], weights[3];
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++)
        corners[k / 3][k % 3] =
            search->tree->points[search->tree->triangles[query->primID][k / 3]][k % 3] -
            search->position[k % 3];
#pragma GCC unroll 9
    for (int k = 0; k < 9; k++)
        edges[k / 3][k % 3] = corners[(k / 3 + 2) % 3][k % 3] - corners[(k / 3 + 1) % 3][k % 3];
    brine_cross(edges[0], edges[1], normal);
    double height = brine_dot(corners[0], normal), square = brine_dot(normal, normal);
    if (height * height > 1.0001 * search->square * square)
        return false;
    for (int k = 0; k < 3; k++) {
        brine_cross(corners[(k + 1) % 3], edges[k], area);
        weights[k] = brine_dot(area, normal) / square;
    }
    if (weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0)
        offer(search, query->primID, corners, weights);
    for (int k = 0; k < 3; k++) {
        if (weights[k] >= 0)
            continue;
        double along = brine_clamp(-brine_dot(corners[(k + 1) % 3], edges[k]) /
                                       brine_dot(edges[k], edges[k]),
                                   0, 1),
               on_edge[3] = {0};
        on_edge[(k + 1) % 3] = 1 - along;
        on_edge[(k + 2) % 3] = along;
        offer(search, query->primID, corners, on_edge);
    }
    query->query->radius =
        (float)(sqrt(search->square) * (1 + 1e-4) + 1e-6 * brine_length(search->position));
    return true;
}

static void find_nearest(search *search, const double position[3]) {
    const brine_mesh_tree *tree = search->tree;
    for (int axis = 0; axis < 3; axis++)
        search->position[axis] = brine_clamp(position[axis] - tree->origin[axis], -1e15, 1e15);
    struct RTCPointQuery query = {(float)search->position[0], (float)search->position[1],
                                  (float)search->position[2],
                                  .radius = (float)sqrt(search->square)};
    struct RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(tree->scene, &query, &context, try_triangle, search);
}

bool brine_mesh_tree_nearest(const brine_mesh_tree *tree, const double position[3],
                             brine_mesh_place *place) {
    if (!tree->count)
        return false;
    search search = {tree, .square = INFINITY, .weights = {1}};
    find_nearest(&search, position);
    memcpy(place->corners, tree->corners[search.triangle], sizeof place->corners);
    memcpy(place->weights, search.weights, sizeof place->weights);
    return true;
}

double brine_mesh_tree_distance(const brine_mesh_tree *tree, const double position[3], double most,
                                double away[3]) {
    search search = {tree, .square = pow(1.001 * most + 1e-6 * brine_length(position), 2),
                     .triangle = UINT32_MAX};
    find_nearest(&search, position);
    if (search.triangle == UINT32_MAX)
        return brine_mesh_tree_distance(tree, position, INFINITY, away);
    double corners[3][3], distance = sqrt(search.square);
    for (int axis = 0; axis < 3; axis++) {
        away[axis] = search.position[axis];
        for (int k = 0; k < 3; k++) {
            corners[k][axis] = tree->points[tree->triangles[search.triangle][k]][axis];
            away[axis] -= search.weights[k] * corners[k][axis];
        }
        corners[1][axis] -= corners[0][axis];
        corners[2][axis] -= corners[0][axis];
    }
    if (distance < 1e-9 * brine_length(corners[1]))
        brine_cross(corners[1], corners[2], away);
    brine_normalize(away);
    return distance;
}

static bool is_wound_along(const brine_mesh_tree *tree, const uint8_t *closures,
                           const double position[3], const float way[3]) {
    crossings sum = {.tree = tree, .closures = closures};
    float from[3];
    for (int axis = 0; axis < 3; axis++)
        from[axis] = (float)brine_clamp(position[axis] - tree->origin[axis], -1e15, 1e15);
    struct RTCRay ray = {from[0], from[1],          from[2],           0, way[0], way[1],
                         way[2],  .tfar = INFINITY, .mask = UINT32_MAX};
#if RTC_VERSION_MAJOR >= 4
    struct RTCOccludedArguments arguments;
    rtcInitRayQueryContext(&sum.context);
    rtcInitOccludedArguments(&arguments);
    arguments.context = &sum.context;
    rtcOccluded1(tree->scene, &ray, &arguments);
#else
    rtcInitIntersectContext(&sum.context);
    rtcOccluded1(tree->scene, &sum.context, &ray);
#endif
    return sum.winding || sum.parity;
}

/* A ray through an edge counts it twice, so two must agree. */
bool brine_mesh_tree_encloses(const brine_mesh_tree *tree, const uint8_t *closures,
                              const double position[3]) {
    static const float ways[][3] = {
        {0.2113F, 0.9431F, 0.2567F}, {-0.8317F, -0.3469F, 0.4335F}, {0.3719F, -0.2843F, -0.8837F}};
    bool first = is_wound_along(tree, closures, position, ways[0]);
    return first == is_wound_along(tree, closures, position, ways[1])
               ? first
               : is_wound_along(tree, closures, position, ways[2]);
}

bool brine_mesh_tree_touches(const brine_mesh_tree *tree, const double position[3], double reach,
                             const size_t skipped[2]) {
    search search = {tree, .square = reach * reach, .skipped = {skipped[0], skipped[1]}};
    find_nearest(&search, position);
    return search.square < reach * reach;
}
