/* The nodes that describe the airborne states. They do nothing until a solver takes them. */
#include "nodes/airborne/airborne.h"

#define THRESHOLD (BRINE_UNSAMPLED | BRINE_DEFAULTED)
#define INITIAL                                                                                    \
    {                                                                                              \
        "initial", BRINE_GEOMETRY,                                                                 \
            "Drops to start with: points with a radius of a voxel at most.",                       \
            BRINE_UNSAMPLED | BRINE_OPTIONAL                                                       \
    }
#define EXAMPLE                                                                                    \
    "b.airborne { b.sphere {}:with_channel('velocity', { 0, 9, 0 }), voxel = 0.3, states = { "     \
    "b.spray_state { fill = 2 }, b.mist_state {}, b.air_state {} } }"

/* A surface's inside is negative, which is the opposite of what is meant. */
static bool check_state(const brine_node *node, size_t where, brine_error *error) {
    return brine_check_split(node, error) &&
           (node->inputs[where]->traits.role != BRINE_SURFACE ||
            brine_fail(error, "'where' is a surface: give shape:mask {} for its inside"));
}

static bool check_spray(const brine_node *node, brine_error *error) {
    return check_state(node, SPRAY_WHERE, error);
}

static bool check_mist(const brine_node *node, brine_error *error) {
    return check_state(node, MIST_WHERE, error);
}

static const brine_input spray_inputs[] = {
    {"age", BRINE_FLOAT, "A particle of the bulk must be older than this, in seconds,", THRESHOLD,
     0.05},
    {"depth", BRINE_FLOAT,
     "less far under the surface than this, in metres (if absent, 0.4 voxels),",
     BRINE_UNSAMPLED | BRINE_OPTIONAL, BRINE_NOWHERE},
    {"clearance", BRINE_FLOAT, "further than this from colliders, in metres,", THRESHOLD, 0},
    {"speed", BRINE_FLOAT, "faster than this, in m/s past a uniform wind (if absent, 1.5),",
     BRINE_UNSAMPLED | BRINE_OPTIONAL, BRINE_NOWHERE},
    {"fill", BRINE_FLOAT, "and either where particles fill less than this share of the space",
     THRESHOLD, 0.35},
    {"pressure_gradient", BRINE_FLOAT, "or nearly in free fall: under less than this, in Pa/m.",
     THRESHOLD, 5000},
    {"where", BRINE_FLOAT, "A condition of your own: it must be above 0.", THRESHOLD, 1},
    {"return_age", BRINE_FLOAT, "Spray and mist return to the bulk once they are older than this",
     THRESHOLD, 0.1},
    {"return_depth", BRINE_FLOAT, "and further under its surface than this.", THRESHOLD, 0},
    INITIAL,
    {0},
};

#define SPRAY(member, type) BRINE_PARAMETER(spray_parameters, member, type)

static const brine_parameter spray[] = {
    BRINE_SPLIT_PARAMETERS(spray_parameters, 32),
    {SPRAY(jitter, BRINE_NUMBER), .unit = "m/s", .doc = "Scatters the pieces of every split.",
     .maximum = 1e3},
    {SPRAY(cohesion, BRINE_NUMBER), .unit = "m/s²",
     .doc = "How hard drops draw together, into tendrils and beads.", .initial = {1.5},
     .maximum = 1e4},
    {SPRAY(mutual_drag, BRINE_NUMBER), .unit = "1/s",
     .doc = "The rate at which they take up their neighbours' velocity.", .initial = {15},
     .maximum = 1e6},
    {SPRAY(life, BRINE_NUMBER), .unit = "s",
     .doc = "Spray or mist that has not returned by this age is removed.", .initial = {10},
     .flags = BRINE_POSITIVE},
    {SPRAY(budget, BRINE_INTEGER), .unit = "drops",
     .doc = "From half of this, splits make fewer pieces, and it warns. At it the bulk sheds no "
            "more, but one substep's births can pass it.",
     .initial = {2e7}, .minimum = 100, .maximum = 2e9},
    {SPRAY(seed, BRINE_INTEGER), .doc = "Gives other pieces."},
    {0},
};

const brine_node_type BRINE_TYPE(spray_state) = {
    .name = "spray_state",
    .doc = "Drops smaller than a voxel, which break off the bulk and hold to each other.",
    .example = EXAMPLE,
    .traits = {BRINE_GEOMETRY},
    .inputs = spray_inputs,
    .parameters = {sizeof(spray_parameters), spray},
    .check = check_spray,
    .flags = BRINE_JOINS,
    .variant = &airborne_joiner,
    .build = brine_build_unjoined,
};

static const brine_input mist_inputs[] = {
    {"age", BRINE_FLOAT, "A drop of spray must be older than this, in seconds,", THRESHOLD, 0.1},
    {"clearance", BRINE_FLOAT, "further than this from colliders, in metres,", THRESHOLD, 0},
    {"neighbours", BRINE_FLOAT, "among fewer neighbours than this,", THRESHOLD, 2},
    {"speed", BRINE_FLOAT, "and faster than this, in m/s past a uniform wind.", THRESHOLD, 5},
    {"where", BRINE_FLOAT, "A condition of your own: it must be above 0.", THRESHOLD, 1},
    INITIAL,
    {0},
};

static const brine_parameter mist[] = {
    BRINE_SPLIT_PARAMETERS(mist_parameters, 12),
    {BRINE_PARAMETER(mist_parameters, radius, BRINE_NUMBER), .unit = "m",
     .doc = "Smaller pieces of the bulk are mist at once. If absent, 0.07 voxels.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {BRINE_PARAMETER(mist_parameters, collisions, BRINE_BOOLEAN),
     .doc = "Let drops that meet merge, rebound or tear apart.", .initial = {true}},
    {0},
};

const brine_node_type BRINE_TYPE(mist_state) = {
    .name = "mist_state",
    .doc = "The smaller drops that spray breaks into, which fly alone.",
    .example = EXAMPLE,
    .traits = {BRINE_GEOMETRY},
    .inputs = mist_inputs,
    .parameters = {sizeof(mist_parameters), mist},
    .check = check_mist,
    .flags = BRINE_JOINS,
    .variant = &airborne_joiner,
    .build = brine_build_unjoined,
};

#define AIR(member, type) BRINE_PARAMETER(air_parameters, member, type)

static const brine_parameter air[] = {
    {AIR(two_way, BRINE_BOOLEAN), .initial = {true},
     .doc = "Simulate it, so that it goes round the water and drops drag it. Or else it is just "
            "the wind."},
    {AIR(preset, BRINE_CHOICE), .choices = (const char *const[]){"physical", "pahi", NULL},
     .doc = "Physical drops fall as rain does. In Pahi's artistic air they fall at about half that "
            "speed."},
    {AIR(drag_scale, BRINE_NUMBER), .flags = BRINE_OPEN, .maximum = 1e4,
     .doc = "Scales the drag on drops: 0 makes a vacuum. If absent, 1; or 3 in Pahi's air."},
    {AIR(degree, BRINE_NUMBER), .flags = BRINE_OPEN, .minimum = 1, .maximum = 3,
     .doc = "Replaces the measured drag by Pahi's, which grows as this power of the speed. If "
            "absent, 2.2 in Pahi's air."},
    {AIR(surface_drag, BRINE_NUMBER), .initial = {0.01}, .maximum = 10,
     .doc = "The stress on a liquid, over the air's density and squared speed."},
    {AIR(density, BRINE_NUMBER), .unit = "kg/m³", .initial = {1.2}, .minimum = 1e-6, .maximum = 1e4,
     .doc = "Of the air."},
    {AIR(viscosity, BRINE_NUMBER), .unit = "m²/s", .initial = {1.5e-5}, .minimum = 1e-9,
     .maximum = 1, .doc = "Kinematic, of the air."},
    {0},
};

const brine_node_type BRINE_TYPE(air_state) = {
    .name = "air_state",
    .doc = "The air around the water, which drags spray, mist and a liquid's surface. Without it, "
           "drops fly through air that is still.",
    .example = EXAMPLE,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"wind", BRINE_VEC3, "In m/s, where nothing disturbs it.",
                                     THRESHOLD},
                                    {0}},
    .parameters = {sizeof(air_parameters), air},
    .flags = BRINE_JOINS,
    .variant = &airborne_joiner,
    .build = brine_build_unjoined,
};
