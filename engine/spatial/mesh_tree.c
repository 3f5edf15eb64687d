#include "engine/spatial/mesh_tree.h"

#include "engine/geometry/faces.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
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

static bool build_scene(brine_mesh_tree *tree, size_t point_count) {
    if (!(tree->device = rtcNewDevice(NULL)) || !(tree->scene = rtcNewScene(tree->device)))
        return false;
    RTCGeometry geometry = rtcNewGeometry(tree->device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, tree->points,
                               0, sizeof *tree->points, point_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               tree->triangles, 0, sizeof *tree->triangles, tree->count);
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
 * edge. */
static bool try_triangle(struct RTCPointQueryFunctionArguments *query) {
    search *search = query->userPtr;
    size_t corner = search->tree->corners[query->primID][0];
    if (corner >= search->skipped[0] && corner < search->skipped[1])
        return false;
    double corners[3][3], areas[3][3], normal[3] = {0}, weights[3];
    for (int k = 0; k < 9; k++)
        corners[k / 3][k % 3] =
            search->tree->points[search->tree->triangles[query->primID][k / 3]][k % 3] -
            search->position[k % 3];
    for (int k = 0; k < 3; k++) {
        const double *from = corners[(k + 1) % 3], *to = corners[(k + 2) % 3];
        const double edge[] = {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
        double along = brine_clamp(-brine_dot(from, edge) / brine_dot(edge, edge), 0, 1);
        weights[k] = 0;
        weights[(k + 1) % 3] = 1 - along;
        weights[(k + 2) % 3] = along;
        offer(search, query->primID, corners, weights);
        brine_cross(from, edge, areas[k]);
        for (int axis = 0; axis < 3; axis++)
            normal[axis] += areas[k][axis];
    }
    for (int k = 0; k < 3; k++)
        weights[k] = brine_dot(areas[k], normal) / brine_dot(normal, normal);
    if (weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0)
        offer(search, query->primID, corners, weights);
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

bool brine_mesh_tree_touches(const brine_mesh_tree *tree, const double position[3], double reach,
                             const size_t skipped[2]) {
    search search = {tree, .square = reach * reach, .skipped = {skipped[0], skipped[1]}};
    find_nearest(&search, position);
    return search.square < reach * reach;
}
