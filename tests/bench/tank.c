#include "tests/bench/tank.h"

#include "brine_linear.h"
#include "engine/sparse/state.h"

typedef struct tank {
    int side;
    const float *right;
    float *solution;
    brine_context *context;
    brine_poisson problem;
    bool has_converged;
    brine_poisson_arrays arrays;
} tank;

static void visit_cells(tank *job, bool is_solved) {
    const brine_poisson *problem = &job->problem;
    for (size_t at = BRINE_CELLS; at < problem->state->tiles.count * BRINE_CELLS; at++) {
        brine_coordinate cell = brine_coordinate_add(
            brine_coordinate_scale(problem->state->tiles.places[at / BRINE_CELLS], 8),
            brine_coordinate_in_cube(at % BRINE_CELLS, 8, 0));
        int index = (cell.x * job->side + cell.y) * job->side + cell.z;
        job->solution[index] = problem->solution[at];
        if (is_solved)
            continue;
        job->arrays.coupling[0][at] = cell.x > 0;
        job->arrays.coupling[1][at] = cell.y > 0;
        job->arrays.coupling[2][at] = cell.z > 0;
        job->arrays.anchor[at] = cell.y == job->side - 1;
        job->arrays.right[at] = job->right[index];
    }
}

static bool solve(brine_communicator *ranks, void *user, brine_error *error) {
    tank *job = user;
    brine_poisson *problem = &job->problem;
    brine_state state = brine_state_create(job->context, ranks);
    float **members = (float **)&job->arrays;
    for (; state.array_count < sizeof job->arrays / sizeof *members; state.array_count++)
        state.arrays[state.array_count].cells = &members[state.array_count];
    state.arrays[state.array_count++].cells = &problem->solution;
    brine_places places = {0};
    bool ok = true;
    for (int across = job->side / 8, i = 0; i < across * across * across; i++)
        ok &= BRINE_PUSH(places, brine_coordinate_in_cube(i, across, 0));
    problem->state = &state;
    problem->arrays = &job->arrays;
    if (brine_state_retile(&state, &places, error) && ok) {
        brine_convergence result;
        visit_cells(job, false);
        job->has_converged =
            brine_solve_poisson(problem, &result) && result.residual <= problem->tolerance;
        visit_cells(job, true);
    }
    brine_state_release(&state);
    return true;
}

bool solve_tank(int side, const float *right, double tolerance, float *solution) {
    brine_context_options options = brine_context_defaults();
    options.threads = 1;
    tank job = {side, right, NULL, brine_context_create(&options, NULL), {.tolerance = tolerance}};
    job.solution = solution;
    if (job.context)
        brine_run_ranks(1, solve, &job, NULL);
    brine_context_destroy(job.context);
    return job.has_converged;
}
