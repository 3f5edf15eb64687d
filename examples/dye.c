/* A solver plugin: dye that a source releases into still water, where it spreads by diffusion.
 * Its frames are cached, resumed and divided among ranks by the engine, from the two tables below.
 *
 *     cc -O3 -shared -fPIC $(pkg-config --cflags brine) dye.c -o plugins/dye.so
 *     BRINE_PLUGIN_PATH=plugins brine nodes dye */
#include <brine_solver.h>
#include <brine_stencil.h>

#define FAINTEST 1e-6F /* the concentration that is worth new tiles around it */

enum {
    EMISSION /* the node's input */
};

typedef struct dye_parameters {
    BRINE_CLOCK_MEMBERS;
    double voxel, diffusivity;
} dye_parameters;

typedef struct dye {
    brine_solver solver;
    float *concentration, *diffused;
} dye;

static bool configure(brine_solver *solver, brine_error *error) {
    solver->state.voxel = ((const dye_parameters *)solver->parameters)->voxel;
    return true;
}

/* The explicit scheme is stable up to dx^2 / 6D. */
static bool pace(brine_solver *solver, double *longest, brine_error *error) {
    const dye_parameters *options = solver->parameters;
    *longest = options->voxel * options->voxel / (8 * options->diffusivity);
    return true;
}

/* ---- Phases ---- */

/* Keeps every tile, and adds those of the source and those around any dye. */
static bool lay_tiles(brine_solver *solver, brine_error *error) {
    const brine_tiles *tiles = &solver->state.tiles;
    brine_places wanted = {0};
    bool ok = brine_search_emission(solver, EMISSION, &wanted, error);
    for (size_t tile = tiles->first; ok && tile < tiles->end; tile++) {
        int reach = brine_cells_exceed(((dye *)solver)->concentration, tile, FAINTEST);
        for (int side = 2 * reach + 1, i = 0; ok && i < side * side * side; i++)
            ok = BRINE_PUSH(wanted,
                            brine_coordinate_add(tiles->places[tile],
                                                 brine_coordinate_in_cube(i, side, -reach))) ||
                 brine_fail_memory(error);
    }
    ok = ok && brine_state_retile(&solver->state, &wanted, error);
    free(wanted.items);
    return ok;
}

static void diffuse_tile(void *user, size_t tile) {
    const dye *self = user;
    const dye_parameters *options = self->solver.parameters;
    float rate = (float)(options->diffusivity * self->solver.step / pow(options->voxel, 2));
    brine_star star = brine_star_of(&self->solver.state.tiles, self->concentration, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(self->diffused + cell, vload(star.own + i) + rate * vlaplacian(&star, i));
}

static bool diffuse(brine_solver *solver, brine_error *error) {
    brine_each_tile(&solver->state.tiles, diffuse_tile, solver);
    return true;
}

static bool emit_tile(void *user, size_t tile, int worker, brine_error *error) {
    const dye *self = user;
    float rate[BRINE_CELLS];
    if (!brine_probe_values(&(brine_probe){&self->solver, tile, worker, error}, EMISSION,
                            BRINE_CENTRE, (float *const[]){rate}, 1))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(self->concentration + cell,
               vload(self->diffused + cell) + (float)self->solver.step * vload(rate + i));
    return true;
}

static bool emit(brine_solver *solver, brine_error *error) {
    return brine_try_tiles(&solver->state.tiles, emit_tile, solver, error);
}

static bool measure(brine_solver *solver, brine_error *error) {
    double sum = brine_reduce_tiles(&solver->state.tiles, BRINE_SUM, brine_cells_sum,
                                    ((dye *)solver)->concentration);
    solver->statistics[0] = sum * pow(solver->state.voxel, 3);
    return true;
}

/* ---- The solver ---- */

static const brine_quantity state[] = {
    {BRINE_GRID(dye, concentration, BRINE_CENTRE), .output = "density", .role = BRINE_DENSITY},
    {BRINE_GRID(dye, diffused, BRINE_CENTRE), .lifetime = BRINE_PHASES},
    {0},
};

static const brine_phase phases[] = {
    {"inputs", brine_open_inputs, .when = BRINE_ALWAYS},
    {"tiles", lay_tiles, .reads = "concentration", .when = BRINE_ALWAYS},
    {"diffuse", diffuse, .reads = "concentration", .writes = "diffused"},
    {"emit", emit, .reads = "diffused", .writes = "concentration", .exchanges = "concentration"},
    {"measure", measure, .reads = "concentration", .when = BRINE_FINISHING},
    {0},
};

/* clang-format off */
static const brine_solver_type dye_solver = {
    BRINE_SOLVER(dye),
    .name = "dye",
    .version = 1,
    .flags = BRINE_DISTRIBUTED,
    .configure = configure,
    .state = state,
    .phases = phases,
    .statistics = (const char *const[]){"amount", NULL},
    .pace = pace,
};
/* clang-format on */

/* ---- Its node ---- */

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *simulation =
        brine_make_simulation(builder, node, &dye_solver, node->inputs, node->input_count);
    return BRINE_MAKE(builder, "as_density",
                      {.node = brine_make_nearest_grid(builder, simulation, "density",
                                                       BRINE_STORED_SCALAR, BRINE_LINEAR)});
}

static const brine_input inputs[] = {
    {"emission", BRINE_FLOAT, "The concentration that is added in a second.", BRINE_UNSAMPLED},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(dye_parameters, voxel, BRINE_NUMBER), .unit = "m", .initial = {0.1},
     .flags = BRINE_POSITIVE, .doc = "The size of its cells."},
    {BRINE_PARAMETER(dye_parameters, diffusivity, BRINE_NUMBER), .unit = "m²/s", .initial = {0.01},
     .flags = BRINE_POSITIVE, .doc = "How fast it spreads."},
    BRINE_CLOCK_PARAMETERS(dye_parameters, 1, 10000),
    {0},
};

static const brine_node_type dye_type = {
    .name = "dye",
    .doc = "Dye that spreads through still water.",
    .example = "b.dye { b.sphere {}:mask {}, voxel = 0.2, diffusivity = 0.5 }",
    .traits = {BRINE_FLOAT, BRINE_DENSITY, .animated = true},
    .inputs = inputs,
    .parameters = {sizeof(dye_parameters), parameters},
    .check = brine_check_clock,
    .expand = expand,
};

BRINE_PLUGIN("Example solver", &dye_type);
