/* What the airborne states offer, whether they run in a liquid or on a field. */
#include "nodes/airborne/airborne.h"

#include "engine/graph/builder.h"

static const brine_node *drops(brine_builder *builder, const brine_node *simulation, int place,
                               bool of_spray) {
    const brine_node *is_spray = BRINE_MAKE(builder, "attribute", BRINE_WORD("is_spray"));
    return BRINE_MAKE(
        builder, "cull", {.node = brine_make_stored_points(builder, simulation, place)},
        {"where",
         .node = of_spray ? brine_apply_number(builder, "less", is_spray, 0.5) : is_spray});
}

/* Where it sheds most, the surface sinks by a third of a voxel, give or take half of one. */
static const brine_node *roughened(brine_builder *builder, const brine_node *simulation,
                                   const brine_node *bulk, double voxel) {
    const brine_node *shedding =
        brine_make_nearest_grid(builder, simulation, "shedding", BRINE_STORED_SCALAR, BRINE_CUBIC);
    const brine_node *share =
        BRINE_MAKE(builder, "remap", {.node = shedding}, BRINE_NAMED_NUMBER("from_max", 0.4));
    const brine_node *lumps = BRINE_MAKE(builder, "noise", BRINE_NAMED_NUMBER("size", 1.2 * voxel),
                                         BRINE_NAMED_NUMBER("amplitude", voxel));
    const brine_node *sinking = brine_apply(builder, "multiply", share,
                                            brine_apply_number(builder, "add", lumps, voxel / 3));
    return brine_apply(builder, "add", bulk,
                       BRINE_MAKE(builder, "select", {.node = share}, {.node = sinking}));
}

const brine_node *airborne_output(brine_builder *builder, const brine_solver_frames *frames,
                                  const char *name) {
    const brine_node *simulation = frames->simulation, *own = brine_frames_owner(frames);
    const airborne_parameters *options = brine_simulation_of(own)->parameters;
    if (strcmp(name, "spray") == 0 || strcmp(name, "mist") == 0)
        return drops(builder, simulation, frames->place, *name == 's');
    if (strcmp(name, "spray_surface") == 0)
        return BRINE_MAKE(builder, "blobbies",
                          {.node = drops(builder, simulation, frames->place, true)},
                          BRINE_NAMED_NUMBER("blend", 0.15 * options->voxel));
    if (strcmp(name, "mist_fog") == 0)
        return BRINE_MAKE(builder, "fog",
                          {.node = drops(builder, simulation, frames->place, false)},
                          BRINE_NAMED_NUMBER("voxel", options->voxel));
    if (strcmp(name, "roughened") == 0)
        return roughened(builder, simulation, frames->surface, options->voxel);
    if (strcmp(name, "air") != 0)
        return NULL;
    const brine_node *wind =
        brine_apply(builder, "add", own->inputs[AIRBORNE_WIND], brine_make_zero_vector(builder));
    return !options->has_air || !options->air.two_way
               ? wind
               : brine_apply(builder, "add", wind,
                             brine_make_nearest_grid(builder, simulation, "gusts",
                                                     BRINE_STORED_VECTOR, BRINE_LINEAR));
}
