#include "engine/sim/statistics.h"

#include "brine_sheets.h"
#include "engine/base/clock.h"

#include <sys/resource.h>

static void add_statistic(brine_manifest *manifest, const char *name, const char *suffix,
                          double value) {
    brine_statistic added = {.value = value}, *same = manifest->statistics;
    snprintf(added.name, sizeof added.name, "%s%s", name, suffix);
    while (same < manifest->statistics + manifest->statistic_count &&
           strcmp(same->name, added.name) != 0)
        same++;
    if (same < manifest->statistics + manifest->statistic_count)
        same->value += value;
    else if (manifest->statistic_count < BRINE_MAX_STATISTICS)
        manifest->statistics[manifest->statistic_count++] = added;
}

/* A phase that the features leave out still has its column, so that all runs have the same ones. */
static void add_timers(brine_manifest *manifest, const brine_solver_core *core) {
    for (size_t i = 0; i < core->phase_count; i++) {
        const brine_phase *phase = core->phases[i].phase;
        if (!phase->when || phase->when & BRINE_STEPPING)
            add_statistic(manifest, phase->timer ? phase->timer : phase->name, "_seconds",
                          core->phases[i].seconds);
    }
}

static double peak_bytes(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return 1024.0 * (double)usage.ru_maxrss;
}

static brine_box extent_of(const brine_solver *leader) {
    brine_box box = brine_box_empty();
    for (const brine_solver *solver = leader; solver; solver = solver->next) {
        const brine_state *state = &solver->state;
        if (state->tiles.count <= 1)
            continue;
        brine_span span = brine_tiles_span(&state->tiles);
        brine_box own = solver->type->flags & BRINE_SHEETS
                            ? brine_sheet_box(state, span, (brine_interval){0})
                            : brine_state_box(state, span, 0);
        brine_box_include(&box, &own);
    }
    double ends[] = {-box.low[0], -box.low[1], -box.low[2], box.high[0], box.high[1], box.high[2]};
    brine_all_reduce(leader->state.tiles.ranks, BRINE_MOST, ends, BRINE_COUNT_OF(ends));
    return (brine_box){{-ends[0], -ends[1], -ends[2]}, {ends[3], ends[4], ends[5]}};
}

void brine_set_statistics(brine_manifest *manifest, const brine_solver *leader,
                          const brine_effort *effort) {
    brine_communicator *ranks = leader->state.tiles.ranks;
    double greatest[] = {peak_bytes(), ranks->sent - effort->sent};
    brine_all_reduce(ranks, BRINE_MOST, greatest, BRINE_COUNT_OF(greatest));
    manifest->extent = extent_of(leader);
    manifest->statistic_count = 0;
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        for (size_t i = 0; solver->statistic_names && solver->statistic_names[i]; i++)
            add_statistic(manifest, solver->statistic_names[i], "", solver->statistics[i]);
    add_statistic(manifest, "substeps", "", effort->substeps);
    add_statistic(manifest, "seconds", "", brine_now() - effort->started);
    for (const brine_solver *solver = leader; solver; solver = solver->next)
        add_timers(manifest, solver->core);
    add_statistic(manifest, "write", "_seconds", brine_now() - effort->stepped);
    add_statistic(manifest, "peak_bytes", "", greatest[0]);
    if (ranks->size > 1) {
        add_statistic(manifest, "sent_bytes", "", greatest[1]);
        add_statistic(manifest, "exchanges", "", ranks->exchanges - effort->exchanges);
        add_statistic(manifest, "rebalanced", "", effort->has_rebalanced);
    }
}
