#include "tools/cli/cli.h"

typedef struct sampling {
    const cli_options *options;
    cli_list outputs;
    size_t components[CLI_MAX_LIST];
    brine_result results[CLI_MAX_LIST];
    size_t count;
    double *positions; /* all the x, then all the y and all the z */
    float *widths;
} sampling;

static bool read_points(sampling *job, brine_error *error) {
    const char *path = job->options->points;
    bool from_input = !path || strcmp(path, "-") == 0;
    job->positions = brine_read_positions(from_input ? "standard input" : path,
                                          from_input ? stdin : NULL, &job->count, error);
    return job->positions;
}

static bool allocate(sampling *job, const brine_program *program, brine_error *error) {
    bool ok = (job->widths = calloc(job->count + 1, sizeof *job->widths)) != NULL;
    for (size_t i = 0; ok && i < job->count; i++)
        job->widths[i] = (float)fmax(job->options->width, 0);
    for (size_t i = 0; ok && i < job->outputs.count; i++) {
        job->components[i] = brine_program_kind(program, i) == BRINE_VEC3 ? 3 : 1;
        size_t count = job->count * job->components[i];
        float *values = calloc(count * (job->options->gradient ? 4 : 1) + 1, sizeof *values);
        job->results[i] =
            (brine_result){values, values && job->options->gradient ? values + count : NULL};
        ok = values != NULL;
    }
    return ok || cli_fail_memory(error);
}

static bool sample_all(const sampling *job, const brine_snapshot *snapshot, brine_error *error) {
    const double *x = job->positions;
    brine_batch batch = {job->count, x, x + job->count, x + 2 * job->count, job->widths};
    return brine_snapshot_sample(snapshot, &batch, job->results, error);
}

static void print_header(const sampling *job) {
    static const char *const components[] = {".x", ".y", ".z"}, *const axes[] = {".dx", ".dy",
                                                                                 ".dz"};
    for (size_t i = 0; i < job->outputs.count; i++) {
        size_t count = job->components[i];
        for (size_t column = 0; column < count * (job->options->gradient ? 4 : 1); column++) {
            bool is_slope = column >= count;
            char name[512];
            snprintf(name, sizeof name, "%s%s%s", job->outputs.items[i],
                     count == 1 ? "" : components[(is_slope ? (column - count) / 3 : column) % 3],
                     is_slope ? axes[(column - count) % 3] : "");
            fputs(i || column ? "," : "", stdout);
            brine_print_csv_text(stdout, name);
        }
    }
    putchar('\n');
}

static void print_row(const sampling *job, size_t point) {
    for (size_t i = 0; i < job->outputs.count; i++) {
        size_t count = job->components[i];
        for (size_t c = 0; c < count; c++)
            printf("%s%.9g", i || c ? "," : "", job->results[i].values[point * count + c] + 0.0);
        for (size_t c = 0; c < 3 * count && job->options->gradient; c++)
            printf(",%.9g", job->results[i].gradients[3 * point * count + c] + 0.0);
    }
    putchar('\n');
}

bool cli_sample(const cli_session *session, const cli_moment *moment, brine_error *error) {
    sampling job = {session->options, session->options->outputs};
    if (!job.outputs.count)
        job.outputs = (cli_list){{brine_graph_output_name(session->graph, 0)}, 1};
    brine_request requests[CLI_MAX_LIST];
    for (size_t i = 0; i < job.outputs.count; i++)
        requests[i] = (brine_request){job.outputs.items[i], job.options->gradient};
    cli_view view;
    bool ok = cli_view_start(&view, session, requests, job.outputs.count, moment->time, error) &&
              read_points(&job, error) && allocate(&job, view.program, error) &&
              sample_all(&job, view.snapshot, error);
    if (ok)
        print_header(&job);
    for (size_t point = 0; ok && point < job.count; point++)
        print_row(&job, point);
    for (size_t i = 0; i < job.outputs.count; i++)
        free(job.results[i].values);
    free(job.widths);
    free(job.positions);
    cli_view_release(&view);
    return ok;
}
