#include "tools/cli/cli.h"

#include "engine/base/error.h"
#include "engine/eval/crew.h"
#include "engine/io/csv.h"
#include "engine/io/file.h"

#include <stdlib.h>
#include <string.h>

enum {
    CHUNK = 1 << 15
};

typedef struct sampling {
    const cli_options *options;
    cli_list outputs;
    size_t components[CLI_MAX_LIST];
    brine_result results[CLI_MAX_LIST];
    brine_geometry *points;
    float *widths; /* one chunk's worth */
} sampling;

static brine_geometry *read_points(const char *path, brine_error *error) {
    bool from_input = !path || strcmp(path, "-") == 0;
    const char *name = from_input ? "standard input" : path;
    size_t size = 0;
    char *text = from_input ? brine_read_stream(stdin, name, &size, error)
                            : brine_read_file(path, &size, error);
    if (!text)
        return NULL;
    brine_geometry *points = brine_csv_read_points((brine_text){text, text + size}, error);
    if (!points)
        brine_error_prepend(error, "%s: ", name);
    free(text);
    return points;
}

static bool allocate(sampling *job, const brine_program *program, brine_error *error) {
    bool ok = (job->widths = malloc(CHUNK * sizeof *job->widths)) != NULL;
    for (size_t i = 0; ok && i < CHUNK; i++)
        job->widths[i] = isnan(job->options->width) ? 0 : (float)job->options->width;
    for (size_t i = 0; ok && i < job->outputs.count; i++) {
        job->components[i] = brine_program_kind(program, i) == BRINE_VEC3 ? 3 : 1;
        size_t count = job->points->point_count * job->components[i];
        float *values = calloc(count * (job->options->gradient ? 4 : 1) + 1, sizeof *values);
        job->results[i] =
            (brine_result){values, values && job->options->gradient ? values + count : NULL};
        ok = values != NULL;
    }
    return ok || brine_fail_memory(error);
}

static bool sample_chunk(void *user, size_t chunk, brine_sampler *sampler, brine_error *error) {
    const sampling *job = user;
    size_t first = chunk * CHUNK, rest = job->points->point_count - first;
    brine_result results[CLI_MAX_LIST];
    for (size_t i = 0; i < job->outputs.count; i++) {
        size_t offset = first * job->components[i];
        float *gradients = job->results[i].gradients;
        results[i] = (brine_result){job->results[i].values + offset,
                                    gradients ? gradients + 3 * offset : NULL};
    }
    double *const *p = job->points->position;
    brine_batch batch = {rest < CHUNK ? rest : CHUNK, p[0] + first, p[1] + first, p[2] + first,
                         job->widths};
    return brine_sample(sampler, &batch, results, error);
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
    sampling job = {session->options, cli_outputs(session)};
    brine_request requests[CLI_MAX_LIST];
    for (size_t i = 0; i < job.outputs.count; i++)
        requests[i] = (brine_request){job.outputs.items[i], job.options->gradient};
    cli_view view;
    brine_crew crew = {0};
    bool ok = cli_view_start(&view, session, requests, job.outputs.count, moment->time, error) &&
              brine_crew_start(&crew, view.snapshot, error) &&
              (job.points = read_points(job.options->points, error)) &&
              allocate(&job, view.program, error) &&
              brine_crew_run(&crew, (job.points->point_count + CHUNK - 1) / CHUNK, sample_chunk,
                             &job, error);
    if (ok)
        print_header(&job);
    for (size_t point = 0; ok && point < job.points->point_count; point++)
        print_row(&job, point);
    for (size_t i = 0; i < job.outputs.count; i++)
        free(job.results[i].values);
    free(job.widths);
    brine_geometry_destroy(job.points);
    brine_crew_release(&crew);
    cli_view_release(&view);
    return ok;
}
