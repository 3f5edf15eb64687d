#include "engine/nodekit/share.h"

#include "engine/eval/snapshot.h"
#include "engine/geometry/combine.h"

typedef struct order {
    brine_geometry_maker *make;
    const void *user;
} order;

static void destroy(void *geometry) {
    brine_geometry_destroy(geometry);
}

static bool borrows(const brine_geometry *geometry) {
    for (size_t i = 0; i < geometry->attribute_count; i++)
        if (geometry->attributes[i].borrowed)
            return true;
    return geometry->elements.borrowed;
}

static brine_resource load(const void *user, brine_error *error) {
    const order *order = user;
    brine_geometry *geometry = order->make(order->user, error);
    if (!geometry)
        return (brine_resource){0};
    return (brine_resource){geometry, brine_geometry_bytes(geometry), destroy, borrows(geometry)};
}

brine_geometry *brine_share_geometry(const brine_setup *setup, brine_key key,
                                     brine_geometry_maker *make, const void *user,
                                     brine_error *error) {
    const brine_geometry *shared = brine_setup_share(setup, key, load, &(order){make, user}, error);
    brine_geometry *view = shared ? brine_setup_allocate(setup, sizeof *view, error) : NULL;
    if (view) {
        *view = *shared;
        view->key = key;
    }
    return view;
}

const brine_geometry *brine_share_geometry_file(const brine_setup *setup, const char *pattern,
                                                int missing, brine_geometry_maker *read,
                                                brine_error *error) {
    brine_frame_file file = {.exists = false};
    brine_key key = setup->node->key;
    if (!brine_sequence_locate(setup, pattern, (brine_missing)missing, &file, error) ||
        (file.exists && !brine_setup_file(setup, &key, file.path.text, error)))
        return NULL;
    brine_geometry *view = brine_share_geometry(
        setup, key, read, &(brine_geometry_file){setup->node, file.exists ? file.path.text : NULL},
        error);
    if (view) {
        view->age = file.age;
        view->ages = file.ages && setup->node->traits.animated;
    }
    return view;
}

double brine_interval_to_neighbour(const brine_setup *setup, const brine_geometry *frame,
                                   bool is_other_side) {
    double number = round(brine_setup_time_frame(setup, setup->time - frame->age));
    bool is_later = (frame->age >= 0) != is_other_side;
    return (is_later ? 1 : -1) * brine_frame_length(brine_setup_tempo(setup), number + is_later);
}

static brine_geometry *make_aged(const void *user, brine_error *error) {
    const brine_geometry *frame = user;
    const brine_attribute *velocity = brine_geometry_find(frame, "velocity");
    brine_geometry *result = brine_geometry_derive(frame);
    if (!result || !brine_geometry_own(result, "position"))
        return brine_geometry_abandon(result, error);
    for (int c = 0; c < 3; c++)
        for (size_t i = 0; i < result->point_count; i++)
            result->position[c][i] += frame->age * brine_attribute_get(velocity, c, i);
    result->age = 0;
    return result;
}

const brine_geometry *brine_share_aged(const brine_setup *setup, const brine_geometry *frame,
                                       brine_error *error) {
    if (frame->age == 0 || !brine_geometry_find_sized(frame, "velocity", 3))
        return frame;
    return brine_share_geometry(setup, brine_key_add(frame->key, &frame->age, sizeof frame->age),
                                make_aged, frame, error);
}
