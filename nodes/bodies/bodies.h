/* Rigid bodies, as a companion of a liquid. Every rank has all of them, and steps them alike.
 *
 * Their steps are the liquid's leapfrog steps:
 *   drift  before the liquid moves, they move, and collide on the way;
 *   kick   in its pressure solve, they take all forces;
 *   rest   after it, contacts take away what would press them into each other.
 *
 * Vectors are along the world's axes, unless they are said to be in a shape's own space. */
#pragma once

#include "brine_rigid.h"

#include "engine/base/affine.h"
#include "engine/geometry/geometry.h"

/* A rigid_body's inputs. */
enum {
    BODY_SHAPE,
    BODY_POINTS,
    BODY_SCALE,
    BODY_ROTATE,
    BODY_PATH,
    BODY_FORCE, /* from here on they are its orders */
    BODY_THRUST,
    BODY_TORQUE,
    BODY_COURSE,
    BODY_HOLD,
    BODY_INPUTS,
    BODY_ORDERS = BODY_INPUTS - BODY_FORCE,
    /* The solver has these too, for each. */
    BODY_NODE = BODY_INPUTS,
    BODY_REFERENCE, /* the path's points, where the shape is as it was modelled */
    BODY_STRIDE
};

/* The solver's inputs. */
enum {
    BODIES_SOLID,
    BODIES_SOLID_VELOCITY,
    BODIES_WATER, /* the live liquid */
    BODIES_WATER_VELOCITY,
    BODIES_GUIDE,
    BODIES_GUIDE_VELOCITY,
    BODIES_REGION,
    BODIES_INITIAL,
    BODIES_GROUPS /* then BODY_STRIDE for each rigid_body */
};

#define BODY_SCALE_ATTRIBUTE " scale" /* of its points, as the solver gets them */
#define BODY_ROTATE_ATTRIBUTE " rotate"

enum {
    BODIES_MOST = 100000,
    BODY_SOLIDS = 1 /* as a rigid_body's `output`: only those of its bodies that the liquid feels */
};

typedef struct body_parameters {
    double density, mass, velocity[3], spin[3], ballast[3], thickness, friction, bounce;
    double thrust_at[3], release, hinge[3], hinge_axis[3], mooring[3], mooring_at[3],
        mooring_length;
} body_parameters;

/* The solver's parameters, which are its liquid's. */
typedef struct bodies_parameters {
    double voxel, density, gravity[3];
    double edge; /* of a guided region; 0 if there is none */
} bodies_parameters;

/* ---- Shapes. All is in the shape's own space, before any scale. ---- */

/* Integrals of 1, of the position, and of its square. */
typedef struct body_moments {
    double volume, first[3], second[3][3];
} body_moments;

/* A ball that lies within the shape, and touches its surface where that has this normal. */
typedef struct body_ball {
    double centre[3], radius, normal[3];
} body_ball;

typedef enum body_element_kind {
    BODY_BULK,     /* solid, or sealed within */
    BODY_SHEET,    /* of a sheet, which has no volume on the liquid's grid */
    BODY_HOLD_AIR, /* in an open hull, up to where water would run in */
    BODY_ELEMENT_KINDS
} body_element_kind;

/* A part of the volume that displaces water, as a box of the same moments. */
typedef struct body_element {
    double centre[3], sides[3], volume;
    body_element_kind kind;
} body_element;

typedef BRINE_ARRAY(body_element) body_elements;

enum {
    BODY_BINS = 8 /* elements along each side of a shape's box */
};

typedef body_moments body_bins[BODY_ELEMENT_KINDS][BODY_BINS * BODY_BINS * BODY_BINS];

/* A lattice over the shape, which marks where it keeps water out. */
typedef struct body_hold {
    double origin[3], spacing;
    size_t counts[3];
    uint8_t *marks; /* NULL if there is no such place */
} body_hold;

typedef struct body_shape {
    brine_box box;
    double volume, centre[3];
    double gyration[3][3];        /* the inertia of a unit mass, about that centre */
    double area, displaced;       /* the last includes air that it holds */
    double bulk, bulk_centre[3];  /* the volume of its BODY_BULK elements */
    bool has_sheets, is_open;     /* the last if it is a hull, which water could fall into */
    BRINE_ARRAY(body_ball) balls; /* any number of them from the first on are spread evenly */
    body_elements elements, few_elements;
    body_hold hold;
} body_shape;

/* What surveying a shape needs and gathers. */
typedef struct body_survey {
    brine_probe probe;
    size_t input;
    double longest; /* side of its box */
    double voxel;   /* the liquid's, for the largest copy */
    double thickness;
    int up; /* the axis against gravity, from 1; negative if that is toward its low end */
    body_shape *shape;
    body_moments *bins;          /* a body_bins */
    BRINE_ARRAY(body_ball) feet; /* points of the surface, with no radius */
} body_survey;

bool body_survey_shape(body_survey *survey);
bool body_fit_balls(body_survey *survey);
bool body_find_hold(body_survey *survey);
/* Adds a cube of this side to its bin, as `volume`. */
void body_bin(const body_survey *survey, body_element_kind kind, const double at[3], double side,
              double volume);
bool body_holds_dry(const body_hold *hold, const double at[3]);
void body_shape_release(body_shape *shape);

/* ---- Bodies ---- */

typedef struct body_pose {
    double position[3]; /* of the centre of mass */
    double turn[4];     /* a unit quaternion, with w last */
} body_pose;

/* The bodies of one rigid_body node. */
typedef struct body_group {
    const brine_node *node;
    const body_parameters *options;
    size_t inputs; /* the first of its own among the solver's */
    size_t first, count;
    body_shape shape;
    double rest[3];  /* the centre of mass, in the shape's space */
    double radius;   /* of the shape about that */
    body_pose start; /* of a single body */
} body_group;

/* What checkpoints keep. */
typedef struct body_state {
    body_pose pose;
    double velocity[6]; /* between frames; in a substep it is the brine_body's */
    double ease[6][6];  /* its mobility in a contact, with the water that it must move */
    double support[6];  /* the force with which contacts last held it */
    double jolt[6];     /* what contacts have added to its velocity since the water last felt it */
    double flow[3], was_wet; /* the water's mean velocity around it, if that is 1 */
    double lead;             /* the seconds of gravity by which its velocity is ahead of its pose */
    double was_touched;      /* 1 if the liquid on the grid has wetted it */
    double skims;            /* 1 while it floats too shallowly for the grid to feel it */
    double flooded;          /* the share of its hold that has water in it */
} body_state;

typedef struct body {
    body_state state;
    brine_body *seen; /* by the liquid */
    const body_group *group;
    double scale, mass, radius;
    double launch[6]; /* the velocity that it was given */
    double thinnest;  /* side of its box */
    bool is_large;    /* enough for the grid to feel it */
    bool may_skim;
    size_t ball_count;
    brine_affine axes; /* its turn, as a map */

    /* In this substep: */
    double orders[BODY_ORDERS][3];
    body_pose started, target;
    double travel[6];  /* its mean velocity */
    double gain[6];    /* what the kick and the rest have added to its velocity */
    bool falls;        /* freely, through the air */
    double coupling;   /* how far the liquid's pressure moves it, and not plain buoyancy */
    brine_load afloat; /* that buoyancy */
} body;

/* The normal points to the first body, from the second or from the world. */
typedef struct body_contact {
    body *bodies[2];
    double arms[2][3], normal[3];
    double gap;      /* m; negative if they overlap */
    double drive[3]; /* the world's velocity there */
    double friction, bounce;

    /* The solver's own. */
    double least;                  /* the velocity along the normal that it must leave */
    double approach;               /* before the solve */
    double response[3];            /* the change in velocity for a unit impulse along the normal */
    double sliding;                /* about the most such change for one across it */
    double rolling;                /* and in spin, for a unit angular impulse */
    double push, rub[3], brake[3]; /* the impulses so far */
} body_contact;

typedef BRINE_ARRAY(body_contact) body_contacts;

typedef struct bodies {
    brine_solver solver;
    const bodies_parameters *options;
    body_group *groups;
    body *all;
    brine_body *seen;
    size_t group_count, count;
    size_t state_column;
    double kick;  /* the seconds for which forces act in this substep */
    double began; /* the time of each body's `started` */
} bodies;

#define EACH_BODY(one, self)                                                                       \
    for (body * (one) = (self)->all; (one) < (self)->all + (self)->count; (one)++)

extern const brine_solver_type bodies_solver;

brine_solver_action bodies_configure, bodies_start, bodies_find_wet, bodies_drift, bodies_rest,
    bodies_store;
bool bodies_kick(brine_solver *solver, double seconds, brine_error *error);
void bodies_release(brine_solver *solver);

/* ---- Between frames, in store.c ---- */

/* The solver's statistics. */
enum {
    BODIES_KINETIC_ENERGY,
    BODIES_POTENTIAL_ENERGY,
    BODIES_MOMENTUM,
    BODIES_CONTACTS = BODIES_MOMENTUM + 3,
    BODIES_LISTED /* then nine for each of the first few bodies */
};

enum {
    BODY_STATE_COLUMNS = sizeof(body_state) / sizeof(float)
};

bool bodies_name_statistics(bodies *self, brine_error *error);
bool bodies_load(bodies *self, brine_error *error);
brine_coordinate bodies_tile_of(const bodies *self, const double at[3]);

/* ---- Poses and inertia, in inertia.c ---- */

void body_set_pose(body *self, const body_pose *pose);
body_pose body_advance(const body_pose *pose, const double velocity[6], double seconds);
/* The steady velocity that takes one pose to the other. */
void body_velocity_between(const body_pose *from, const body_pose *to, double seconds,
                           double velocity[6]);
void body_quaternion_of(const brine_affine *rotation, double turn[4]);
brine_affine body_axes_of(const double turn[4]);
/* From the centre of mass to a point of the shape's space; and the reverse, from a place. */
void body_arm_of(const body *self, const double local[3], double arm[3]);
void body_local_of(const body *self, const double place[3], double local[3]);
void body_inertia_of(const body *self, double inertia[6][6]);
/* Replaces an inertia with the mobility that the body's hinge leaves it. */
void body_invert(const body *self, double matrix[6][6]);
/* Moves it freely, keeping its angular momentum. */
void body_drift(body *self, double seconds);

/* Whether the liquid feels it in this substep. If not, it is only carried. */
static inline bool body_is_solid(const body *self) {
    return self->seen->radius > 0;
}

static inline bool body_is_hinged(const body *self) {
    return !isnan(*self->group->options->hinge);
}

static inline double body_top_speed(const body *self) {
    return brine_length(self->seen->velocity) +
           self->radius * brine_length(self->seen->velocity + 3);
}

/* Whether this rank has the liquid at a place. */
static inline bool bodies_own(const bodies *self, const double place[3]) {
    const brine_communicator *ranks = self->solver.state.tiles.ranks;
    double slab = floor(place[ranks->axis] / (8 * self->options->voxel));
    return slab >= ranks->cuts[ranks->rank] && slab < ranks->cuts[ranks->rank + 1];
}

/* ---- Contacts ---- */

/* Finds all that may touch within `seconds`. The solid must be open. */
bool bodies_find_contacts(bodies *self, double seconds, body_contacts *contacts,
                          brine_error *error);
/* The gap that contacts keep, in metres. */
double body_skin(const bodies *self, const body *one);
/* Moves the bodies through `seconds`. False if out of memory, as is the next. */
bool bodies_collide(bodies *self, body_contacts *contacts, double seconds);
/* Takes away the velocity that would press them into what they touch. */
bool bodies_support(bodies *self, body_contacts *contacts);

/* ---- Floating without the pressure, in floating.c ---- */

/* Sets the `coupling` and `afloat` of the solid bodies, or of those that are carried. */
bool bodies_float(bodies *self, bool are_solid, brine_error *error);

/* Finds those that skim on the initial water. */
bool bodies_find_skimming(bodies *self, brine_error *error);
/* Makes a body solid or carried for the next substep. */
void body_choose_model(const bodies *self, body *one);

/* ---- Direction ---- */

bool bodies_take_orders(bodies *self, brine_error *error);
/* The pose that a group's path has at a time; or its first pose, if it has no path. */
bool body_path_at(bodies *self, const body_group *group, double time, body_pose *pose,
                  brine_error *error);
/* How firmly it is held to its path or course, from 0 to 1. */
double body_grip(const bodies *self, const body *one);
/* Whether this is the last moment at which it is held. */
bool body_is_leaving(const bodies *self, const body *one);
bool body_is_pinned(const bodies *self, const body *one);
/* Adds its thrust, and whatever holds it, to a load. */
bool body_direct(bodies *self, body *one, brine_load *load, brine_error *error);
/* Its mooring line as a contact; false if it has none. */
bool body_mooring(body *one, body_contact *contact);

static inline bool body_has(const body_group *group, size_t input) {
    return !brine_is_absent(group->node, input);
}

/* ---- As geometry, in motion.c ---- */

const brine_geometry *body_build_live(const brine_setup *setup, brine_error *error);

/* The attributes of the solver's points, after the velocity. */
enum {
    BODY_TURN = BRINE_OWN_COLUMNS,
    BODY_TURN_W = BODY_TURN + 3,
    BODY_SPIN,
    BODY_REST = BODY_SPIN + 3,
    BODY_LOW = BODY_REST + 3,
    BODY_HIGH = BODY_LOW + 3,
    BODY_RADIUS = BODY_HIGH + 3,
    BODY_GROUP
};

/* Whether two are one rigid_body, but for their `output`. */
bool body_is_same(const brine_node *a, const brine_node *b);

/* The angles of a transform's `rotate`, in degrees. */
static inline void body_angles_of(const brine_affine *axes, double degrees[3]) {
    const double(*m)[4] = axes->rows;
    double level = hypot(m[0][0], m[1][0]);
    degrees[0] = level > 1e-7 ? atan2(m[2][1], m[2][2]) : atan2(-m[1][2], m[1][1]);
    degrees[1] = atan2(-m[2][0], level);
    degrees[2] = level > 1e-7 ? atan2(m[1][0], m[0][0]) : 0;
    for (int c = 0; c < 3; c++)
        degrees[c] *= 180 / BRINE_PI;
}

#define A_BODY "b.rigid_body { b.box { center = { 0, 1, 0 } }, density = 400 }"
#define A_POOL(body)                                                                               \
    "b.liquid { initial = b.plane {}, domain = b.box { size = 3 }, voxel = 0.25, bodies = { " body \
    " } }"
