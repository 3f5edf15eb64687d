/* Slurm jobs for a graph. Slurm's own directives cannot hold all text, so the jobs are plain shell
 * scripts, and one more script gives them to sbatch. */
#include "tools/cli/cli.h"

#include "engine/base/error.h"
#include "engine/graph/builder.h"
#include "engine/sim/history.h"
#include "tools/cli/records.h"

#include <errno.h>
#include <regex.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_SOLVERS = 256,
    MOST_TASKS = 1000 /* in an array, within Slurm's usual limit */
};

typedef struct solver_job {
    const brine_node *simulation;
    bool waits_for[MOST_SOLVERS];
} solver_job;

typedef struct farm {
    const cli_options *options;
    char program[PATH_MAX], here[PATH_MAX];
    solver_job solvers[MOST_SOLVERS];
    size_t solver_count;
    long tasks;

    size_t solver;       /* whose job is being written, */
    const char *command; /* unless this is "render" or "bake" */
} farm;

/* ---- The order of the solvers ---- */

typedef struct ancestry {
    farm *farm;
    brine_map seen;
    brine_error *error;
} ancestry;

static bool is_pending(void *user, const brine_node *node, size_t input) {
    size_t unused = 0;
    return !brine_map_find(&((ancestry *)user)->seen, node->inputs[input]->key, &unused);
}

static bool note_ancestor(void *user, const brine_node *node) {
    ancestry *job = user;
    solver_job *all = job->farm->solvers;
    for (size_t i = 0; i < job->farm->solver_count; i++)
        all[job->farm->solver_count].waits_for[i] |= all[i].simulation == node;
    return brine_map_put(&job->seen, node->key, 0) || brine_fail_memory(job->error);
}

static bool add_solver(void *user, brine_history *history, brine_error *error) {
    farm *self = user;
    ancestry job = {self, .error = error};
    if (self->solver_count == MOST_SOLVERS)
        return brine_fail(error, "a farm takes %d solvers at most", MOST_SOLVERS);
    if (self->options->frames[1] < history->first)
        return brine_fail(error, "it has no frame %.0f: the first is %d", self->options->frames[1],
                          history->first);
    const brine_node *node = self->solvers[self->solver_count].simulation = history->setup.node;
    bool ok = brine_walk_inputs(&(brine_walk){is_pending, note_ancestor, &job}, node, error);
    brine_map_release(&job.seen);
    self->solver_count++;
    return ok;
}

static int ranks_of(const farm *self, size_t solver) {
    return brine_simulation_of(self->solvers[solver].simulation)->type->is_distributed
               ? (int)fmax(self->options->ranks, 1)
               : 1;
}

/* ---- Shell words ---- */

/* After a space and a prefix, which needs no quoting. */
static void print_word(FILE *stream, const char *prefix, const char *text) {
    fprintf(stream, " %s'", prefix);
    for (; *text; text++)
        fprintf(stream, *text == '\'' ? "'\\''" : "%c", *text);
    fputc('\'', stream);
}

static void print_list(FILE *stream, const char *prefix, const cli_list *list) {
    for (size_t i = 0; i < list->count; i++)
        print_word(stream, prefix, list->items[i]);
}

static void print_number(FILE *stream, const char *prefix, double number) {
    if (!isnan(number))
        fprintf(stream, " %s%.17g", prefix, number);
}

/* Slurm decides the threads. */
static void print_flag(void *stream, const char *name, const char *value) {
    if (!value)
        fprintf(stream, " %s", name);
    else if (strcmp(name, "--threads") != 0)
        print_word(stream, brine_path_of("%s=", name).text, value);
}

/* ---- The scripts ---- */

static void print_job(FILE *stream, const void *user) {
    const farm *self = user;
    const cli_options *options = self->options;
    fputs("#!/bin/sh\ncd", stream);
    print_word(stream, "", self->here);
    fputs(" || exit\n# sbatch hands these on, if it is run from a rank's shell.\n"
          "unset OMPI_COMM_WORLD_SIZE PMI_SIZE SLURM_STEP_NUM_TASKS\nexec",
          stream);
    if (!self->command && ranks_of(self, self->solver) > 1)
        fprintf(stream, " mpirun -n %d --bind-to none", ranks_of(self, self->solver));
    print_word(stream, "", self->program);
    fprintf(stream, " %s", self->command ? self->command : "sim");
    cli_each_flag(options, CLI_GRAPH | CLI_OUTPUTS, 0, print_flag, stream);
    fprintf(stream, " --threads=\"${SLURM_CPUS_PER_TASK:-0}\" --frames=%.0f-%.0f",
            options->frames[0], options->frames[1]);
    if (self->command) {
        print_number(stream, "--step=", options->step);
        fprintf(stream, " --chunk=\"$SLURM_ARRAY_TASK_ID/%ld\" --skip-unchanged", self->tasks);
        print_word(stream, "-o ", options->render ? options->render : options->bake);
        print_list(stream, "", &options->arguments);
    } else {
        fprintf(stream, " --solver=%zu", self->solver + 1);
    }
    print_word(stream, "-- ", options->subject);
    fputc('\n', stream);
}

static void print_sbatch(FILE *stream, const farm *self, const char *name, const bool *waits_for) {
    fprintf(stream, "%s=$(sbatch --parsable --job-name=%s", name, name);
    const char *before = " --kill-on-invalid-dep=yes --dependency=afterok";
    for (size_t i = 0; i < self->solver_count; i++) {
        if (!waits_for || waits_for[i]) {
            fprintf(stream, "%s:\"${sim%zu%%;*}\"", before, i + 1);
            before = "";
        }
    }
    print_number(stream,
                 "--cpus-per-task=", self->options->threads > 0 ? self->options->threads : NAN);
}

static void end_sbatch(FILE *stream, const farm *self, const char *name) {
    print_list(stream, "", &self->options->slurm);
    fprintf(stream, " \"$@\" %s.sh)\necho \"%s: job $%s\"\n", name, name, name);
}

/* With several clusters, sbatch gives "ID;CLUSTER". */
static void print_submission(FILE *stream, const void *user) {
    const farm *self = user;
    fputs("#!/bin/sh\n# Submits the jobs. Arguments go to sbatch. Finished frames are skipped.\n"
          "set -e\ncd -- \"$(dirname -- \"$0\")\"\n",
          stream);
    for (size_t i = 0; i < self->solver_count; i++) {
        char name[32];
        snprintf(name, sizeof name, "sim%zu", i + 1);
        print_sbatch(stream, self, name, self->solvers[i].waits_for);
        fprintf(stream, " --ntasks=%d --output=%s-%%j.log", ranks_of(self, i), name);
        end_sbatch(stream, self, name);
    }
    if (!self->command)
        return;
    print_sbatch(stream, self, self->command, NULL);
    fprintf(stream, " --array=1-%ld --output=%s-%%A-%%a.log", self->tasks, self->command);
    end_sbatch(stream, self, self->command);
}

/* ---- The folder ---- */

/* The grammar of the scripts that version 0.1 wrote, with no record. An added line or flag
 * breaks it. */
#define WORD "'[^']*'(\\\\''[^']*')*"
#define OLD_JOB                                                                                    \
    "cd " WORD " \\|\\| exit\nexec( mpirun -n [0-9]+ --bind-to none)? " WORD " (sim|render|bake)"  \
    "( --(output|set|cache)=" WORD ")*( --(memory|instruction)-limit=[0-9.e+]+)*"                  \
    " --threads=\"\\$\\{SLURM_CPUS_PER_TASK:-0}\" --frames=[-0-9]+( --solver=[0-9]+|"              \
    "( --step=[0-9]+)? --chunk=\"\\$SLURM_ARRAY_TASK_ID/[0-9]+\" --skip-existing -o( " WORD ")+)"  \
    " -- " WORD "\n"
#define OLD_SUBMISSION                                                                             \
    "# Submits the jobs\\. Arguments go to sbatch\\. Finished frames are skipped\\.\nset -e\n"     \
    "cd -- \"\\$\\(dirname -- \"\\$0\"\\)\"\n"                                                     \
    "(\\w+=\\$\\(sbatch --parsable --job-name=\\w+"                                                \
    "( --kill-on-invalid-dep=yes --dependency=afterok(:\"\\$\\{sim[0-9]+%;\\*}\")+)?"              \
    "( --cpus-per-task=[0-9]+)? --(ntasks=|array=1-)[0-9]+ --output=\\w+-%(j|A-%a)\\.log"          \
    "( " WORD ")* \"\\$@\" \\w+\\.sh\\)\necho \"\\w+: job \\$\\w+\"\n)+"

static bool is_old_script(const char *path) {
    regex_t grammar;
    if (regcomp(&grammar, "^#!/bin/sh\n(" OLD_JOB "|" OLD_SUBMISSION ")$",
                REG_EXTENDED | REG_NOSUB))
        return false;
    size_t size = 0;
    char *text = brine_read_file(path, &size, NULL);
    bool matches = text && regexec(&grammar, text, 0, NULL, 0) == 0;
    free(text);
    regfree(&grammar);
    return matches;
}

static brine_path script_path(const farm *self, const char *name) {
    const char *folder = self->options->folder;
    return brine_path_of("%s%s/%s.sh", *folder == '-' ? "./" : "", folder, name);
}

static brine_path solver_script(const farm *self, size_t solver) {
    return script_path(self, brine_path_of("sim%zu", solver + 1).text);
}

static const char *frame_command(const cli_options *options) {
    return options->render ? "render" : options->bake ? "bake" : NULL;
}

/* Visits every script that a farm can have. */
typedef bool script_visitor(const char *path, bool is_needed, brine_error *error);

static bool each_script(const farm *self, script_visitor *visit, brine_error *error) {
    for (size_t i = 0; i < MOST_SOLVERS; i++)
        if (!visit(solver_script(self, i).text, i < self->solver_count, error))
            return false;
    return visit(script_path(self, "render").text, self->options->render, error) &&
           visit(script_path(self, "bake").text, self->options->bake, error) &&
           visit(script_path(self, "submit").text, true, error);
}

static bool check_script(const char *path, bool is_needed, brine_error *error) {
    return !is_needed ||
           (cli_check_own(path, is_old_script, error) && brine_check_writable(path, error));
}

static bool remove_outdated(const char *path, bool is_needed, brine_error *error) {
    return is_needed || !cli_is_own(path, is_old_script) || cli_remove_own(path, error);
}

static bool write_scripts(farm *self, brine_error *error) {
    for (; self->solver < self->solver_count; self->solver++) {
        brine_path path = solver_script(self, self->solver);
        if (!cli_print_own(path.text, print_job, self, error))
            return false;
        printf("%s: %s, on %d %s\n", path.text,
               brine_solver_name(self->solvers[self->solver].simulation),
               ranks_of(self, self->solver), ranks_of(self, self->solver) > 1 ? "ranks" : "rank");
    }
    if ((self->command = frame_command(self->options))) {
        brine_path path = script_path(self, self->command);
        if (!cli_print_own(path.text, print_job, self, error))
            return false;
        printf("%s: %ld frames, in %ld tasks\n", path.text, cli_frame_count(self->options),
               self->tasks);
    }
    return cli_print_own(script_path(self, "submit").text, print_submission, self, error);
}

static bool submit(char *path, brine_error *error) {
    pid_t child = 0;
    int status = 0;
    fflush(stdout);
    errno = posix_spawnp(&child, "sh", NULL, NULL, (char *const[]){"sh", path, NULL}, environ);
    if (errno || waitpid(child, &status, 0) < 0)
        return brine_fail(error, "cannot run %s: %s", path, strerror(errno));
    return status == 0 ||
           brine_fail(error, "%s has failed; any jobs listed above are queued", path);
}

/* ---- The command ---- */

/* What a frame job would refuse is refused now, and not after the solvers have run. */
static bool check_frame_job(const cli_options *options, brine_error *error) {
    const char *pattern = options->render ? options->render : options->bake;
    const char *words[CLI_MAX_LIST + 2] = {"graph"};
    cli_options parsed;
    if (!pattern)
        return !options->arguments.count ||
               brine_fail(error, "the flags after -- need --render or --bake");
    memcpy(words + 1, options->arguments.items, options->arguments.count * sizeof *words);
    if (!cli_parse((char **)words,
                   options->render ? CLI_PICTURE | CLI_RENDER : CLI_BAKE | CLI_WIDTH, &parsed,
                   error))
        return brine_error_append(error, " after -- (those that all the jobs share go before it)");
    if (parsed.preview || parsed.watch || parsed.help)
        return brine_fail(error, "a farm's jobs cannot take --preview, --watch or --help");
    return (options->render ? cli_check_picture_name : cli_check_bake_name)(pattern, error);
}

bool cli_farm(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const cli_options *options = session->options;
    farm *self = calloc(1, sizeof *self);
    if (!self)
        return brine_fail_memory(error);
    self->options = options;
    self->tasks = lround(
        fmin(ceil((double)cli_frame_count(options) / fmax(options->chunk_size, 1)), MOST_TASKS));
    brine_program *program =
        check_frame_job(options, error) ? cli_compile_all(session, error) : NULL;
    brine_path path = script_path(self, "submit");
    bool ok =
        program && brine_each_solver(program, add_solver, self, error) &&
        (self->solver_count || frame_command(options) ||
         brine_fail(error, "%s has no solver: give --render or --bake", options->subject)) &&
        ((realpath("/proc/self/exe", self->program) && getcwd(self->here, sizeof self->here)) ||
         brine_fail(error, "cannot find the program or the current folder: %s", strerror(errno))) &&
        each_script(self, check_script, error) && write_scripts(self, error) &&
        each_script(self, remove_outdated, error);
    if (ok && !options->submit)
        printf("%s submits them\n", path.text);
    ok = ok && (!options->submit || submit(path.text, error));
    brine_program_destroy(program);
    free(self);
    return ok;
}
