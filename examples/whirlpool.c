/* A node plugin: the dip that a vortex makes in flat water.
 *
 *     cc -O3 -shared -fPIC $(pkg-config --cflags brine) whirlpool.c -o plugins/whirlpool.so
 *     BRINE_PLUGIN_PATH=plugins brine nodes whirlpool */
#include <brine_node.h>

typedef struct whirlpool {
    double center[3], radius, depth;
} whirlpool;

/* How far the water sinks, at this squared distance from the axis. */
static double dip(const whirlpool *self, double square) {
    return self->depth / (1 + square / (self->radius * self->radius));
}

/* One call has up to BRINE_BLOCK samples, each coordinate in an array of its own. */
static void evaluate(const brine_call *call) {
    const whirlpool self = *(const whirlpool *)call->node->parameters;
    double *const *position = call->frame->position;
    float *const *gradient = call->result->gradient[0];
    for (size_t i = 0; i < call->count; i++) {
        double x = position[0][i] - self.center[0], z = position[2][i] - self.center[2];
        double sunk = dip(&self, x * x + z * z);
        call->result->value[0][i] = (float)(position[1][i] - self.center[1] + sunk);
        if (call->gradient) {
            double rate = -2 * sunk / (self.radius * self.radius + x * x + z * z);
            gradient[0][i] = (float)(rate * x);
            gradient[1][i] = 1;
            gradient[2][i] = (float)(rate * z);
        }
    }
}

/* What holds throughout a box. Pruning, bounds, baking and ray tracing all rest on this. */
static void range(brine_bound *bound) {
    const whirlpool *self = bound->node->parameters;
    const brine_box *box = &bound->region->box;
    brine_interval offset[3];
    for (int axis = 0; axis < 3; axis++)
        offset[axis] = brine_between(box->low[axis] - self->center[axis],
                                     box->high[axis] - self->center[axis]);
    brine_interval x = brine_absolute(offset[0]), z = brine_absolute(offset[2]);
    brine_interval value = {offset[1].low + dip(self, x.high * x.high + z.high * z.high),
                            offset[1].high + dip(self, x.low * x.low + z.low * z.low)};
    double steepest = 0.65 * self->depth / self->radius; /* at radius / sqrt(3) */
    bound->result->value[0] = brine_round_out(value, brine_magnitude(value));
    bound->result->lipschitz = hypot(1, steepest);
    bound->result->feature_size = self->radius;
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(whirlpool, center, BRINE_TRIPLE), .unit = "m",
     .doc = "On its axis, at the level of the water far away."},
    {BRINE_PARAMETER(whirlpool, radius, BRINE_NUMBER), .unit = "m", .initial = {1},
     .flags = BRINE_POSITIVE, .doc = "Of the core, where the dip is half as deep."},
    {BRINE_PARAMETER(whirlpool, depth, BRINE_NUMBER), .unit = "m", .initial = {1},
     .flags = BRINE_POSITIVE, .doc = "Of the dip, on the axis."},
    {0},
};

static const brine_node_type whirlpool_type = {
    .name = "whirlpool",
    .doc = "Flat water with the dip of a vortex.",
    .example = "b.whirlpool { center = { 0.5, 0, 0 }, radius = 0.8, depth = 1.5 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .parameters = {sizeof(whirlpool), parameters},
    .range = range,
    .evaluate = evaluate,
};

BRINE_PLUGIN("Example plugin", &whirlpool_type);
