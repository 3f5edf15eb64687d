#include "tests/bench/tank.h"

#include "engine/base/clock.h"
#include "engine/solve/linear.h"
#include "engine/solve/state.h"

typedef struct tank {
    int side;
    const float *right;
    float *solution;
    brine_context *context;
    brine_poisson problem;
    double seconds;
} tank;

static void visit_cells(tank *job, bool is_solved) {
    const brine_poisson *problem = &job->problem;
    for (size_t at = BRINE_CELLS; at < problem->tiles->count * BRINE_CELLS; at++) {
        brine_coordinate cell = brine_coordinate_add(
            brine_coordinate_scale(problem->tiles->places[at / BRINE_CELLS], 8),
            brine_coordinate_in_cube(at % BRINE_CELLS, 8, 0));
        int index = (cell.x * job->side + cell.y) * job->side + cell.z;
        job->solution[index] = problem->solution[at];
        if (is_solved)
            continue;
        problem->coupling[0][at] = cell.x > 0;
        problem->coupling[1][at] = cell.y > 0;
        problem->coupling[2][at] = cell.z > 0;
        problem->anchor[at] = cell.y == job->side - 1;
        problem->right[at] = job->right[index];
    }
}

static bool solve(brine_team *team, void *user, brine_error *error) {
    tank *job = user;
    brine_poisson *problem = &job->problem;
    brine_state state = brine_state_create(job->context, team);
    float **singles[] = {&problem->anchor, &problem->right, &problem->solution};
    for (size_t i = 0; i < 3; i++)
        brine_state_add_quantities(&state, singles[i], 1, 0, BRINE_SCRATCH);
    brine_state_add_quantities(&state, problem->coupling, 3, 0, BRINE_SCRATCH);
    brine_state_add_quantities(&state, problem->work, 3, 0, BRINE_SCRATCH);
    brine_places places = {0};
    bool ok = true;
    for (int across = job->side / 8, i = 0; i < across * across * across; i++)
        ok &= BRINE_PUSH(places, brine_coordinate_in_cube(i, across, 0));
    problem->tiles = &state.tiles;
    if (brine_state_retile(&state, &places, error) && ok) {
        brine_convergence result;
        visit_cells(job, false);
        double started = brine_now();
        if (BRINE_ISA(brine_solve_poisson)(problem, &result) &&
            result.residual <= problem->tolerance)
            job->seconds = brine_now() - started;
        visit_cells(job, true);
    }
    brine_state_release(&state);
    return true;
}

double solve_tank(int side, const float *right, double tolerance, float *solution) {
    brine_context_options options = brine_context_defaults();
    options.threads = 1;
    tank job = {side, right, NULL, brine_context_create(&options, NULL), {.tolerance = tolerance},
                -1};
    job.solution = solution;
    if (job.context)
        brine_team_run(1, solve, &job, NULL);
    brine_context_destroy(job.context);
    return job.seconds;
}
