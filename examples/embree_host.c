/* A Brine surface as user geometry in an Embree scene, beside a wall of two triangles.
 *
 *     cc embree_host.c $(pkg-config --cflags --libs brine) -lembree3 -lm -o host    # or -lembree4
 *     ./host graph.lua > picture.pgm */
#include <brine.h>

#include <math.h>
#include <stdio.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#define INTERSECT(scene, query) rtcIntersect1(scene, query, NULL)
#else
#include <embree3/rtcore.h>
#define INTERSECT(scene, query)                                                                    \
    rtcIntersect1(scene, &(struct RTCIntersectContext){.instID = {RTC_INVALID_GEOMETRY_ID}}, query)
#endif

enum {
    SIZE = 200 /* pixels, over a view of 2 by 2 at a depth of 1 */
};

/* A host with threads keeps a sampler for each, and finds it through the ray's context. */
static brine_sampler *sampler;
static brine_box bounds;

/* Embree needs a finite box, even around an endless sea. */
static void give_bounds(const struct RTCBoundsFunctionArguments *arguments) {
    *arguments->bounds_o = (struct RTCBounds){
        fmax(bounds.low[0], -1e5), fmax(bounds.low[1], -1e5), fmax(bounds.low[2], -1e5), 0,
        fmin(bounds.high[0], 1e5), fmin(bounds.high[1], 1e5), fmin(bounds.high[2], 1e5), 0};
}

/* For rtcIntersect1, whose rays come one at a time; here their directions have a length of 1. */
static void intersect(const struct RTCIntersectFunctionNArguments *arguments) {
    struct RTCRayHit *query = (struct RTCRayHit *)arguments->rayhit;
    const struct RTCRay *from = &query->ray;
    brine_ray ray = {{from->org_x, from->org_y, from->org_z},
                     {from->dir_x, from->dir_y, from->dir_z},
                     .start = from->tnear,
                     .reach = from->tfar,
                     .spread = 1.0F / SIZE};
    double distance = INFINITY, hit[3];
    if (!brine_raycast(sampler, 0, &ray, 1, &distance, NULL) || isinf(distance))
        return;
    for (int axis = 0; axis < 3; axis++)
        hit[axis] = ray.origin[axis] + distance * ray.direction[axis];
    float normal[3] = {0};
    brine_sample_one(sampler, hit, ray.spread * distance, &(brine_result){NULL, normal}, NULL);
    query->ray.tfar = (float)distance;
    query->hit = (struct RTCHit){normal[0], normal[1], normal[2], .geomID = arguments->geomID};
}

static RTCScene make_scene(RTCDevice device) {
    static const float corners[5][3] = {{-6, -6, -3}, {6, -6, -3}, {6, 6, -3}, {-6, 6, -3}};
    static const unsigned triangles[3][3] = {{0, 1, 2}, {0, 2, 3}};
    RTCGeometry parts[] = {rtcNewGeometry(device, RTC_GEOMETRY_TYPE_USER),
                           rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE)};
    rtcSetGeometryUserPrimitiveCount(parts[0], 1);
    rtcSetGeometryBoundsFunction(parts[0], give_bounds, NULL);
    rtcSetGeometryIntersectFunction(parts[0], intersect);
    rtcSetSharedGeometryBuffer(parts[1], RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, corners, 0,
                               12, 4);
    rtcSetSharedGeometryBuffer(parts[1], RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, triangles, 0,
                               12, 2);
    RTCScene scene = rtcNewScene(device);
    for (int i = 0; i < 2; i++) {
        rtcCommitGeometry(parts[i]);
        rtcAttachGeometry(scene, parts[i]);
        rtcReleaseGeometry(parts[i]);
    }
    rtcCommitScene(scene);
    return scene;
}

/* From (0, 1, 4) along -z. What faces up is white, the wall is mid grey, and the sky black. */
static void print_picture(void) {
    RTCDevice device = rtcNewDevice(NULL);
    RTCScene scene = make_scene(device);
    printf("P2 %d %d 200\n", SIZE, SIZE);
    for (int pixel = 0; pixel < SIZE * SIZE; pixel++) {
        int row = pixel / SIZE, column = pixel % SIZE;
        float x = (2.0F * column + 1) / SIZE - 1, y = 1 - (2.0F * row + 1) / SIZE,
              length = sqrtf(x * x + y * y + 1);
        struct RTCRayHit query = {
            {0, 1, 4, 0, x / length, y / length, -1 / length, 0, INFINITY, ~0U},
            {.geomID = RTC_INVALID_GEOMETRY_ID}};
        INTERSECT(scene, &query);
        float up = query.hit.Ng_y / hypotf(query.hit.Ng_y, hypotf(query.hit.Ng_x, query.hit.Ng_z));
        printf("%ld\n", query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? 0 : lroundf(100 + 100 * up));
    }
    rtcReleaseScene(scene);
    rtcReleaseDevice(device);
}

int main(int count, char **arguments) {
    brine_error error = {"usage: host GRAPH, with a libbrine no older than its brine.h"};
    brine_request request = {"surface", .gradient = true, .true_distance = true};
    brine_context *context =
        count == 2 && brine_abi() >= BRINE_ABI ? brine_context_create(NULL, &error) : NULL;
    brine_graph *graph = context ? brine_graph_load(context, arguments[1], NULL, &error) : NULL;
    brine_program *program = graph ? brine_program_compile(graph, &request, 1, &error) : NULL;
    brine_snapshot *snapshot = program ? brine_snapshot_create(program, NULL, &error) : NULL;
    sampler = snapshot ? brine_sampler_create(snapshot, &error) : NULL;
    bool ok = sampler && brine_bounds(sampler, 0, 1, &bounds, &error);
    if (ok)
        print_picture();
    else
        fprintf(stderr, "%s\n", error.message);
    brine_sampler_destroy(sampler);
    brine_snapshot_destroy(snapshot);
    brine_program_destroy(program);
    brine_graph_destroy(graph);
    brine_context_destroy(context);
    return !ok;
}
