#include "tools/cli/cli.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/io/csv.h"
#include "engine/sim/history.h"

enum {
    USUAL_FRAMES = 48
};

typedef struct row {
    const char *solver;
    int frame;
    double time;
    brine_statistic values[BRINE_MAX_STATISTICS];
    size_t count;
} row;

typedef struct table {
    const cli_options *options;
    brine_communicator *ranks;
    double shot_end; /* a frame, or infinite */
    size_t solvers, chosen;
    brine_error names; /* of the solvers, for a message */
    BRINE_ARRAY(row) rows;
    BRINE_ARRAY(brine_statistic) columns; /* only their names */
} table;

static const brine_statistic *find(const brine_statistic *all, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(all[i].name, name) == 0)
            return &all[i];
    return NULL;
}

/* Stops at the first frame that is not there, as after a failure. */
static bool add_rows(table *table, brine_history *history, int first, int last) {
    const brine_manifest *manifest = &history->manifest;
    for (int frame = first; frame <= last && brine_history_has(history, frame); frame++) {
        row row = {brine_solver_name(history->setup.node), frame, (frame - 1) / history->setup.fps,
                   .count = manifest->statistic_count};
        memcpy(row.values, manifest->statistics, sizeof row.values);
        if (!BRINE_PUSH(table->rows, row))
            return false;
        for (size_t i = 0; i < row.count; i++)
            if (!find(table->columns.items, table->columns.count, row.values[i].name) &&
                !BRINE_PUSH(table->columns, row.values[i]))
                return false;
    }
    return true;
}

static void print_table(FILE *stream, const void *user) {
    const table *table = user;
    fputs("solver,frame,time", stream);
    for (size_t i = 0; i < table->columns.count; i++) {
        fputc(',', stream);
        brine_print_csv_text(stream, table->columns.items[i].name);
    }
    for (size_t r = 0; r < table->rows.count; r++) {
        const row *row = &table->rows.items[r];
        fputc('\n', stream);
        brine_print_csv_text(stream, row->solver);
        fprintf(stream, ",%d,%.10g", row->frame, row->time);
        for (size_t i = 0; i < table->columns.count; i++) {
            const brine_statistic *found =
                find(row->values, row->count, table->columns.items[i].name);
            fputc(',', stream);
            if (found)
                fprintf(stream, "%.8g", found->value + 0.0);
        }
    }
    fputc('\n', stream);
}

static double last_frame(const table *table, const brine_history *history) {
    const cli_options *options = table->options;
    const brine_clock *clock = brine_simulation_of(history->setup.node)->parameters;
    return !isnan(options->frames[1])  ? options->frames[1]
           : !isnan(options->frame)    ? ceil(options->frame)
           : !isnan(options->time)     ? ceil(options->time * history->setup.fps + 1 - 1e-6)
           : isfinite(table->shot_end) ? ceil(table->shot_end)
                                       : clock->start + USUAL_FRAMES - 1;
}

static bool is_chosen(const table *table, const brine_node *simulation) {
    const char *wanted = table->options->solver;
    char number[32];
    snprintf(number, sizeof number, "%zu", table->solvers);
    return !wanted || strcmp(wanted, number) == 0 ||
           strcmp(wanted, brine_solver_name(simulation)) == 0 ||
           strcmp(wanted, brine_simulation_of(simulation)->type->name) == 0;
}

static bool advance(void *user, brine_history *history, brine_error *error) {
    table *table = user;
    table->solvers++;
    brine_error_append(&table->names, "%s%zu or %s", table->solvers > 1 ? ", " : "", table->solvers,
                       brine_solver_name(history->setup.node));
    if (!is_chosen(table, history->setup.node))
        return true;
    double wanted = last_frame(table, history);
    if (wanted < history->first || wanted > BRINE_LAST_FRAME)
        return brine_fail(error, "it has no frame %.0f: the first is %d, and the limit is %d",
                          wanted, history->first, BRINE_LAST_FRAME);
    int last = (int)wanted;
    history->setup.context->solving.asked.high = last;
    table->chosen++;
    bool ok = table->ranks ? brine_history_complete_together(history, table->ranks, last, error)
                          : brine_history_complete(history, last, error);
    if (table->ranks && table->ranks->rank > 0)
        return ok;
    int first = history->first;
    if (ok && history->edition.kind != BRINE_CURRENT) /* its earlier frames may have gone */
        for (first = last; first > history->first && brine_history_has(history, first - 1);)
            first--;
    if (ok)
        printf("%s: frames %d to %d are in %s\n", brine_solver_name(history->setup.node), first,
               last, history->edition.folder.text);
    return (add_rows(table, history, (int)fmax(table->options->frames[0], first), last) ||
            brine_fail_memory(error)) &&
           ok;
}

bool cli_sim(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const char *path = session->options->table;
    table table = {session->options, session->ranks, brine_graph_frames(session->graph).high};
    brine_program *program = cli_compile_all(session, error);
    bool ok = program && brine_each_solver(program, advance, &table, error) &&
              (table.solvers ||
               brine_fail(error, "%s: its outputs use no solver", session->options->subject)) &&
              (table.chosen || brine_fail(error, "there is no solver '%s' (choose from: %s)",
                                          session->options->solver, table.names.message));
    if (path && table.rows.count)
        ok = brine_print_file(path, print_table, &table, ok ? error : NULL) && ok;
    free(table.rows.items);
    free(table.columns.items);
    brine_program_destroy(program);
    return ok;
}
