#include "tools/cli/cli.h"

enum {
    USUAL_FRAMES = 48
};

/* ---- The table of statistics ---- */

typedef struct column {
    char name[64];
} column;

/* A solver's rows. They stop at the first frame that is not there, as after a failure. */
typedef struct frame_span {
    int first, count;
} frame_span;

typedef struct table {
    brine_timeline *timeline;
    const brine_graph *graph;
    frame_span *rows; /* by solver */
    size_t solver_count, row_count;
    column *columns;
    size_t column_count;
} table;

static bool add_column(table *table, const char *name) {
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, name) == 0)
            return true;
    column *columns = realloc(table->columns, (table->column_count + 1) * sizeof *columns);
    if (!columns)
        return false;
    table->columns = columns;
    snprintf(columns[table->column_count++].name, sizeof columns->name, "%s", name);
    return true;
}

static bool add_rows(table *table, size_t solver, int first, int last) {
    table->rows[solver].first = first;
    for (int frame = first;
         frame <= last && brine_timeline_find_frame(table->timeline, solver, frame); frame++) {
        const char *name = NULL;
        double value = 0;
        for (size_t i = 0; (name = brine_timeline_statistic(table->timeline, solver, i, &value));
             i++)
            if (!add_column(table, name))
                return false;
        table->rows[solver].count++;
        table->row_count++;
    }
    return true;
}

static void print_row(FILE *stream, const table *table, size_t solver, int frame) {
    brine_timeline_entry entry;
    brine_timeline_solver(table->timeline, solver, &entry);
    brine_timeline_find_frame(table->timeline, solver, frame);
    brine_print_csv_text(stream, entry.name);
    fprintf(stream, ",%d,%.10g", frame, brine_graph_frame_time(table->graph, frame));
    for (size_t c = 0; c < table->column_count; c++) {
        const char *name = NULL;
        double value = 0;
        fputc(',', stream);
        for (size_t i = 0; (name = brine_timeline_statistic(table->timeline, solver, i, &value));
             i++)
            if (strcmp(name, table->columns[c].name) == 0)
                fprintf(stream, "%.8g", value + 0.0);
    }
    fputc('\n', stream);
}

static void print_table(FILE *stream, const void *user) {
    const table *table = user;
    fputs("solver,frame,time", stream);
    for (size_t i = 0; i < table->column_count; i++) {
        fputc(',', stream);
        brine_print_csv_text(stream, table->columns[i].name);
    }
    fputc('\n', stream);
    for (size_t solver = 0; solver < table->solver_count; solver++)
        for (int row = 0; row < table->rows[solver].count; row++)
            print_row(stream, table, solver, table->rows[solver].first + row);
}

/* ---- Running the solvers ---- */

static double last_frame(const cli_session *session, const brine_timeline_entry *entry) {
    const cli_options *options = session->options;
    double shot_end = brine_graph_frames(session->graph).high;
    return !isnan(options->frames[1]) ? options->frames[1]
           : !isnan(options->frame)   ? ceil(options->frame)
           : !isnan(options->time)
               ? ceil(brine_graph_time_frame(session->graph, options->time) - 1e-6)
           : isfinite(shot_end) ? ceil(shot_end)
                                : entry->start + USUAL_FRAMES - 1;
}

static bool is_chosen(const char *wanted, size_t solver, const brine_timeline_entry *entry) {
    return !wanted || strcmp(wanted, cli_path_of("%zu", solver + 1).text) == 0 ||
           strcmp(wanted, entry->name) == 0 || strcmp(wanted, entry->type) == 0;
}

/* The earlier frames that an older solver left may have gone. */
static int first_stored(brine_timeline *timeline, size_t solver, int last) {
    int first = last;
    while (brine_timeline_find_frame(timeline, solver, first - 1))
        first--;
    return first;
}

static bool advance(const cli_session *session, table *table, size_t solver,
                    const brine_timeline_entry *entry, brine_error *error) {
    double wanted = last_frame(session, entry);
    if (!brine_timeline_check_frame(table->timeline, solver, wanted, error))
        return false;
    int last = (int)wanted;
    bool ok = brine_timeline_simulate(table->timeline, solver, last, error);
    if (session->ranks && session->ranks->rank > 0)
        return ok;
    int first = ok ? first_stored(table->timeline, solver, last) : entry->first_frame;
    if (ok)
        printf("%s: frames %d to %d are in %s\n", entry->name, first, last,
               brine_timeline_folder(table->timeline, solver));
    return (!session->options->table ||
            add_rows(table, solver, (int)fmax(session->options->frames[0], first), last) ||
            cli_fail_memory(error)) &&
           ok;
}

static bool advance_chosen(const cli_session *session, table *table, brine_error *error) {
    const char *wanted = session->options->solver;
    brine_error names = {""};
    bool has_chosen = false;
    brine_timeline_entry entry;
    for (size_t solver = 0; brine_timeline_solver(table->timeline, solver, &entry); solver++) {
        brine_error_append(&names, "%s%zu or %s", solver ? ", " : "", solver + 1, entry.name);
        if (!is_chosen(wanted, solver, &entry))
            continue;
        has_chosen = true;
        if (!advance(session, table, solver, &entry, error))
            return false;
    }
    return has_chosen ||
           brine_fail(error, "there is no solver '%s' (choose from: %s)", wanted, names.message);
}

static bool simulate(const cli_session *session, brine_timeline *timeline, brine_error *error) {
    const char *path = session->options->table;
    table table = {timeline, session->graph, .solver_count = cli_solver_count(timeline)};
    if (!table.solver_count)
        return brine_fail(error, "%s: its outputs use no solver", session->options->subject);
    if (!(table.rows = calloc(table.solver_count, sizeof *table.rows)))
        return cli_fail_memory(error);
    bool ok = advance_chosen(session, &table, error);
    if (table.row_count)
        ok = cli_print_file(path, BRINE_FOR_USER, print_table, &table, ok ? error : NULL) && ok;
    free(table.rows);
    free(table.columns);
    return ok;
}

size_t cli_solver_count(const brine_timeline *timeline) {
    size_t count = 0;
    for (brine_timeline_entry entry; brine_timeline_solver(timeline, count, &entry);)
        count++;
    return count;
}

bool cli_sim(const cli_session *session, const cli_moment *moment, brine_error *error) {
    if (session->console)
        session->console->forecasts = true;
    brine_program *program = cli_compile_all(session, error);
    brine_timeline *timeline = program ? brine_timeline_create(program, error) : NULL;
    bool ok = timeline &&
              (!session->ranks || brine_timeline_join(timeline, session->ranks, error)) &&
              simulate(session, timeline, error);
    brine_timeline_destroy(timeline);
    brine_program_destroy(program);
    return ok;
}
