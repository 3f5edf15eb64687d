#include "nodes/airborne/outputs.h"

#include "engine/graph/builder.h"
#include "nodes/airborne/airborne.h"
#include "nodes/solver/outputs.h"

enum {
    SPRAY,
    MIST,
    SPRAY_SURFACE,
    MIST_FOG,
    AIR,
    ROUGHENED
};

static const brine_node *drops(brine_builder *builder, const brine_node *simulation, int place,
                               bool of_spray) {
    const brine_node *is_spray = BRINE_MAKE(builder, "attribute", BRINE_WORD("is_spray"));
    return BRINE_MAKE(builder, "cull",
                      {.node = BRINE_MAKE(builder, "stored_points", {.node = simulation},
                                          BRINE_NAMED_NUMBER("place", place))},
                      {"where", .node = of_spray
                                            ? brine_apply_number(builder, "less", is_spray, 0.5)
                                            : is_spray});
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

const brine_node *BRINE_ISA(brine_make_airborne_output)(brine_builder *builder,
                                                        const brine_node *simulation, int place,
                                                        const brine_node *bulk, int output) {
    const brine_node *own =
        place ? brine_simulation_of(simulation)->companions[place - 1] : simulation;
    const airborne_parameters *options = brine_simulation_of(own)->parameters;
    switch (output) {
    case SPRAY:
    case MIST:
        return drops(builder, simulation, place, output == SPRAY);
    case SPRAY_SURFACE:
        return BRINE_MAKE(builder, "blobbies", {.node = drops(builder, simulation, place, true)},
                          BRINE_NAMED_NUMBER("blend", 0.15 * options->voxel));
    case MIST_FOG:
        return BRINE_MAKE(builder, "fog", {.node = drops(builder, simulation, place, false)},
                          BRINE_NAMED_NUMBER("voxel", options->voxel));
    case AIR: {
        const brine_node *wind = brine_apply(builder, "add", own->inputs[AIRBORNE_WIND],
                                             brine_make_zero_vector(builder));
        return !options->has_air || !options->air.two_way
                   ? wind
                   : brine_apply(builder, "add", wind,
                                 brine_make_nearest_grid(builder, simulation, "gusts",
                                                         BRINE_STORED_VECTOR, BRINE_LINEAR));
    }
    default:
        return roughened(builder, simulation, bulk, options->voxel);
    }
}
