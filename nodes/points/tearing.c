#include "nodes/points/tearing.h"

#include "engine/geometry/combine.h"

#include <string.h>

#define WATER_PER_HOLE 0.0025 /* of the cube of their size */
#define MOST_CHOSEN 0.25      /* of the particles */
#define HEIGHT 2.0            /* of a hole, in widths. Within this file, y is divided by it */
#define BEADS 9.0             /* spacings, in the perimeter of the three holes about a ligament */
#define BEND 0.13             /* of its distance from them, by which a ligament strays */

enum {
    NEAREST = 12
};

/* Seconds, from when each stage starts to when it is complete. */
static const brine_interval sheeting = {0, 0.05}, threading = {0.05, 0.15}, beading = {0.3, 0.9};

bool brine_holes_choose(brine_holes *holes, brine_context *context, const brine_geometry *particles,
                        double size, uint64_t seed, brine_error *error) {
    const brine_attribute *ids = brine_geometry_find_sized(particles, "id", 1),
                          *radii = brine_geometry_find(particles, "radius");
    uint32_t *chosen = calloc(particles->point_count + 1, sizeof *chosen), count = 0;
    for (uint32_t i = 0; chosen && i < particles->point_count; i++) {
        double radius = brine_attribute_get(radii, 0, i) / size;
        if (brine_random_share(~seed, (uint64_t)brine_point_id(particles, ids, i)) <
            brine_min(4 * M_PI / 3 * radius * radius * radius / WATER_PER_HOLE, MOST_CHOSEN))
            chosen[count++] = i;
    }
    *holes =
        (brine_holes){chosen ? brine_geometry_take(particles, chosen, count) : NULL, .size = size};
    free(chosen);
    for (uint32_t i = 0; holes->centres && i < count; i++)
        holes->centres->position[1][i] /= HEIGHT;
    return holes->centres ? brine_kd_tree_build(&holes->tree, context, holes->centres, error)
                          : brine_fail_memory(error);
}

void brine_holes_release(brine_holes *holes) {
    brine_kd_tree_release(&holes->tree);
    brine_geometry_destroy(holes->centres);
}

/* ---- The holes about a place ---- */

typedef struct nearby {
    int count;
    double squares[NEAREST + 1], centres[NEAREST + 1][3]; /* the nearest first */
    double reach;                                         /* its square: no further one matters */
} nearby;

static void consider(nearby *near, const double centre[3], double square) {
    int at = near->count;
    for (; at > 0 && near->squares[at - 1] > square; at--) {
        near->squares[at] = near->squares[at - 1];
        memcpy(near->centres[at], near->centres[at - 1], sizeof *near->centres);
    }
    near->squares[at] = square;
    memcpy(near->centres[at], centre, sizeof *near->centres);
    near->count += near->count < NEAREST;
    if (near->count == NEAREST)
        near->reach = near->squares[NEAREST - 1];
}

static void search(const brine_holes *holes, size_t box, const double place[3], nearby *near) {
    const brine_kd_box *boxes = holes->tree.boxes;
    if (box >= holes->tree.leaves) {
        for (uint32_t i = boxes[box].first; i < boxes[box].end; i++) {
            double centre[3];
            brine_point_position(holes->centres, holes->tree.order[i], centre);
            double square = brine_square_between(centre, place);
            if (square < near->reach)
                consider(near, centre, square);
        }
        return;
    }
    const double gaps[] = {brine_squares_to_box(&boxes[2 * box].bounds, place).low,
                           brine_squares_to_box(&boxes[2 * box + 1].bounds, place).low};
    for (size_t turn = 0, side = gaps[1] < gaps[0]; turn < 2; turn++, side ^= 1)
        if (gaps[side] < near->reach)
            search(holes, 2 * box + side, place, near);
}

/* ---- Tearing. Places are from the nearest hole's centre. ---- */

static double progress(brine_interval stage, double age) {
    double share = brine_clamp((age - stage.low) / (stage.high - stage.low), 0, 1);
    return share * share * (3 - 2 * share);
}

/* Pushes a point straight away from `origin`, to the first wall that it is not on already. Gives
 * the hole beyond that, or else 0. A wall near the limit is outside the spray, and gathers nothing.
 */
static int push(const nearby *near, double limit, int wall, const double origin[3],
                double point[3]) {
    const double way[] = {point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]};
    double steps = INFINITY, end[3];
    int met = 0;
    for (int other = 1; other < near->count; other++) {
        const double *centre = near->centres[other];
        double pace = brine_dot(way, centre),
               gap = brine_dot(centre, centre) / 2 - brine_dot(point, centre);
        if (other != wall && pace > 0 && gap < steps * pace) {
            steps = gap / pace;
            met = other;
        }
    }
    for (int axis = 0; met && axis < 3; axis++)
        end[axis] = point[axis] + steps * way[axis];
    double share = met ? 1 - progress((brine_interval){0.78 * limit, limit}, brine_length(end)) : 0;
    for (int axis = 0; share > 0 && axis < 3; axis++)
        point[axis] += share * steps * way[axis];
    return share > 0.9 ? met : 0;
}

/* It depends on the bearings of the holes, so it flies and stretches with them. */
static void bend(const nearby *near, const double point[3], double way[3]) {
    double total = 0;
    way[0] = way[1] = way[2] = 0;
    for (int hole = 0; hole < near->count; hole++) {
        const double *centre = near->centres[hole];
        const double away[] = {point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]};
        double square = brine_dot(away, away) + 1e-20, distance = sqrt(square);
        double weight = 1 / (square * square * square * square * square);
        total += weight;
        for (int axis = 0; axis < 3; axis++) {
            double turns = (away[(axis + 1) % 3] + away[(axis + 2) % 3]) / distance + 0.3 * axis,
                   phase = turns - round(turns);
            way[axis] += weight * distance * 16 * phase * (0.5 - fabs(phase)); /* about a sine */
        }
    }
    for (int axis = 0; axis < 3; axis++)
        way[axis] *= BEND / total;
}

/* Nothing here has a length of its own, so the pattern keeps its shape as the spray spreads. */
void brine_tear(const brine_holes *holes, const double position[3], double age, double way[3]) {
    const double place[] = {position[0], position[1] / HEIGHT, position[2]};
    nearby near = {.reach = pow(2 * holes->size, 2)};
    if (holes->centres->point_count)
        search(holes, 1, place, &near);
    way[0] = way[1] = way[2] = 0;
    if (near.count < 2)
        return;
    double start[3], sheet[3], thread[3], middle[3], along[3] = {0}, pinch = 0;
    for (int axis = 0; axis < 3; axis++) {
        sheet[axis] = start[axis] = place[axis] - near.centres[0][axis];
        for (int other = near.count; other-- > 0;)
            near.centres[other][axis] -= near.centres[0][axis];
    }
    int second = push(&near, sqrt(near.reach), 0, near.centres[0], sheet);
    for (int axis = 0; axis < 3; axis++)
        middle[axis] = near.centres[second][axis] / 2;
    memcpy(thread, sheet, sizeof thread);
    double sheets = progress(sheeting, age), threads = progress(threading, age);
    int third = second && threads > 0 ? push(&near, sqrt(near.reach), second, middle, thread) : 0;
    if (third) { /* the three centres lie across their ligament, at a bead */
        const double *one = near.centres[second], *other = near.centres[third];
        brine_cross(one, other, along);
        brine_normalize(along);
        double spacing =
                   (brine_length(one) + brine_length(other) + brine_distance(one, other)) / BEADS,
               beads = brine_dot(thread, along) / spacing;
        pinch = progress(beading, age) * spacing * (round(beads) - beads);
    }
    double torn[3], stray[3];
    for (int axis = 0; axis < 3; axis++)
        torn[axis] = start[axis] + sheets * (sheet[axis] - start[axis]) +
                     threads * (thread[axis] - sheet[axis]) + pinch * along[axis];
    bend(&near, torn, stray);
    for (int axis = 0; axis < 3; axis++)
        way[axis] = torn[axis] + sheets * stray[axis] - start[axis];
    way[1] *= HEIGHT;
}
