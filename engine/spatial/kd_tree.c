#include "engine/spatial/kd_tree.h"

#include "engine/base/map.h"

typedef struct item {
    float center[3]; /* from the middle of all the points */
    uint32_t point;
} item;

typedef struct sorting {
    const brine_kd_box *boxes;
    item *items;
    size_t level; /* the first box of the level that is being split */
} sorting;

static int longest_axis(const item *first, const item *end) {
    float low[] = {INFINITY, INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY, -INFINITY};
    for (; first < end; first++) {
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = first->center[axis] < low[axis] ? first->center[axis] : low[axis];
            high[axis] = first->center[axis] > high[axis] ? first->center[axis] : high[axis];
        }
    }
    int longest = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[longest] - low[longest] ? 2 : longest;
}

/* Hoare's quickselect: afterwards, no item before `middle` lies further along the axis than any
 * item from there on. */
static void select_middle(item *items, ptrdiff_t low, ptrdiff_t middle, ptrdiff_t high, int axis) {
    while (low < high) {
        float pivot = items[(low + high) / 2].center[axis];
        ptrdiff_t up = low, down = high;
        while (up <= down) {
            while (items[up].center[axis] < pivot)
                up++;
            while (items[down].center[axis] > pivot)
                down--;
            if (up > down)
                break;
            item swapped = items[up];
            items[up++] = items[down];
            items[down--] = swapped;
        }
        low = middle > down ? up : low;
        high = middle < up ? down : high;
    }
}

static void split_box(void *user, size_t index, int worker) {
    const sorting *job = user;
    const brine_kd_box *low = &job->boxes[2 * (job->level + index)], *high = low + 1;
    select_middle(job->items, low->first, low->end, (ptrdiff_t)high->end - 1,
                  longest_axis(job->items + low->first, job->items + high->end));
}

static void sort(brine_kd_tree *tree, brine_context *context, const brine_geometry *points,
                 item *items) {
    size_t count = points->point_count;
    brine_box bounds = brine_geometry_bounds(points);
    double origin[3];
    brine_box_center(&bounds, origin);
    for (size_t i = 0; i < count; i++) {
        items[i].point = (uint32_t)i;
        for (int axis = 0; axis < 3; axis++)
            items[i].center[axis] = (float)(points->position[axis][i] - origin[axis]);
    }
    for (size_t level = 1; level <= tree->leaves; level *= 2)
        for (size_t i = 0; i < level; i++)
            tree->boxes[level + i] =
                (brine_kd_box){brine_box_empty(), (uint32_t)(i * count / level),
                               (uint32_t)((i + 1) * count / level)};
    for (sorting job = {tree->boxes, items, 1}; job.level < tree->leaves; job.level *= 2)
        brine_parallel_for(context, job.level, split_box, &job);
    for (size_t i = 0; i < count; i++)
        tree->order[i] = items[i].point;
}

static void bound(const brine_kd_tree *tree, const brine_geometry *points) {
    for (brine_kd_box *leaf = tree->boxes + tree->leaves; leaf < tree->boxes + 2 * tree->leaves;
         leaf++) {
        for (size_t i = leaf->first; i < leaf->end; i++) {
            for (int axis = 0; axis < 3; axis++) {
                double at = points->position[axis][tree->order[i]];
                leaf->bounds.low[axis] = brine_min(at, leaf->bounds.low[axis]);
                leaf->bounds.high[axis] = brine_max(at, leaf->bounds.high[axis]);
            }
        }
    }
    for (size_t box = 2 * tree->leaves - 1; box > 1; box--)
        brine_box_include(&tree->boxes[box / 2].bounds, &tree->boxes[box].bounds);
}

bool brine_kd_tree_build(brine_kd_tree *tree, brine_context *context, const brine_geometry *points,
                         brine_error *error) {
    *tree = (brine_kd_tree){.leaves = 1};
    while (tree->leaves * BRINE_LEAF_POINTS < points->point_count)
        tree->leaves *= 2;
    item *items = calloc(points->point_count + 1, sizeof *items);
    bool ok = items && (tree->boxes = calloc(2 * tree->leaves, sizeof *tree->boxes)) &&
              (tree->order = calloc(points->point_count + 1, sizeof *tree->order));
    if (ok) {
        sort(tree, context, points, items);
        bound(tree, points);
    }
    free(items);
    return ok || brine_fail_memory(error);
}

void brine_kd_tree_release(brine_kd_tree *tree) {
    free(tree->boxes);
    free(tree->order);
}

/* ---- Sharing ---- */

typedef struct request {
    brine_context *context;
    const brine_geometry *points;
} request;

static void destroy(void *tree) {
    brine_kd_tree_release(tree);
    free(tree);
}

static brine_resource load(const void *user, brine_error *error) {
    const request *asked = user;
    brine_kd_tree *tree = calloc(1, sizeof *tree);
    if (!tree) {
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    if (!brine_kd_tree_build(tree, asked->context, asked->points, error)) {
        destroy(tree);
        return (brine_resource){0};
    }
    size_t bytes =
        2 * tree->leaves * sizeof *tree->boxes + asked->points->point_count * sizeof *tree->order;
    return (brine_resource){tree, bytes, destroy};
}

const brine_kd_tree *brine_kd_tree_prepare(const brine_setup *setup, const brine_geometry *points,
                                           brine_error *error) {
    return brine_setup_share(setup, brine_key_add_text(points->key, "k-d tree"), load,
                             &(request){setup->context, points}, error);
}
