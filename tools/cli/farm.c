/* Slurm jobs for a graph. Slurm's own directives cannot hold all text, so the jobs are plain shell
 * scripts, and one more script gives them to sbatch. */
#include "tools/cli/cli.h"

#include "tools/render/programs.h"

#include "tools/cli/records.h"

#include <errno.h>
#include <regex.h>
#include <unistd.h>

enum {
    MOST_SOLVERS = 256,
    MOST_TASKS = 1000 /* in an array, within Slurm's usual limit */
};

typedef struct farm {
    const cli_options *options;
    char program[BRINE_PATH_SIZE], here[BRINE_PATH_SIZE];
    brine_timeline *timeline;
    size_t solver_count;
    long tasks;

    size_t solver;       /* whose job is being written, */
    const char *command; /* unless this is "render" or "bake" */
} farm;

/* ---- The solvers ---- */

static bool find_solvers(farm *self, const brine_program *program, brine_error *error) {
    if (!(self->timeline = brine_timeline_create(program, error)))
        return false;
    if ((self->solver_count = cli_solver_count(self->timeline)) > MOST_SOLVERS)
        return brine_fail(error, "a farm takes %d solvers at most", MOST_SOLVERS);
    for (size_t i = 0; i < self->solver_count; i++)
        if (!brine_timeline_check_frame(self->timeline, i, self->options->frames[1], error))
            return false;
    return true;
}

static brine_timeline_entry solver_at(const farm *self, size_t solver) {
    brine_timeline_entry entry = {0};
    brine_timeline_solver(self->timeline, solver, &entry);
    return entry;
}

static int ranks_of(const farm *self, size_t solver) {
    return solver_at(self, solver).is_distributed ? (int)fmax(self->options->ranks, 1) : 1;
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
        print_word(stream, cli_path_of("%s=", name).text, value);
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

/* `job` is a solver's number, or else their count for the frames, which wait for them all. */
static void print_sbatch(FILE *stream, const farm *self, const char *name, size_t job) {
    fprintf(stream, "%s=$(sbatch --parsable --job-name=%s", name, name);
    const char *before = " --kill-on-invalid-dep=yes --dependency=afterok";
    for (size_t i = 0; i < self->solver_count; i++) {
        if (job == self->solver_count || brine_timeline_reads(self->timeline, job, i)) {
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
        print_sbatch(stream, self, name, i);
        fprintf(stream, " --ntasks=%d --output=%s-%%j.log", ranks_of(self, i), name);
        end_sbatch(stream, self, name);
    }
    if (!self->command)
        return;
    print_sbatch(stream, self, self->command, self->solver_count);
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
    char *text = cli_read_file(path, &size, NULL);
    bool matches = text && regexec(&grammar, text, 0, NULL, 0) == 0;
    free(text);
    regfree(&grammar);
    return matches;
}

static cli_path script_path(const farm *self, const char *name) {
    const char *folder = self->options->folder;
    return cli_path_of("%s%s/%s.sh", *folder == '-' ? "./" : "", folder, name);
}

static cli_path solver_script(const farm *self, size_t solver) {
    return script_path(self, cli_path_of("sim%zu", solver + 1).text);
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
    if (!is_needed)
        return true;
    brine_guard *guard = brine_guard_create(CLI_ANY_FRAMES, error);
    bool ok =
        guard && cli_check_own(path, is_old_script, error) && brine_guard_add(guard, path, error);
    brine_guard_destroy(guard);
    return ok;
}

static bool remove_outdated(const char *path, bool is_needed, brine_error *error) {
    return is_needed || !cli_is_own(path, is_old_script) || cli_remove_own(path, error);
}

static bool write_scripts(farm *self, brine_error *error) {
    for (; self->solver < self->solver_count; self->solver++) {
        cli_path path = solver_script(self, self->solver);
        if (!cli_print_own(path.text, print_job, self, error))
            return false;
        printf("%s: %s, on %d %s\n", path.text, solver_at(self, self->solver).name,
               ranks_of(self, self->solver), ranks_of(self, self->solver) > 1 ? "ranks" : "rank");
    }
    if ((self->command = frame_command(self->options))) {
        cli_path path = script_path(self, self->command);
        if (!cli_print_own(path.text, print_job, self, error))
            return false;
        printf("%s: %ld frames, in %ld tasks\n", path.text, cli_frame_count(self->options),
               self->tasks);
    }
    return cli_print_own(script_path(self, "submit").text, print_submission, self, error);
}

static bool submit(const char *path, brine_error *error) {
    pid_t child = render_start_program((const char *[]){"sh", path, NULL}, STDIN_FILENO, error);
    return child && (render_await_program(child) == 0 ||
                     brine_fail(error, "%s has failed; any jobs listed above are queued", path));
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
    return (options->render ? cli_check_picture_name : brine_bake_check_name)(pattern, error);
}

bool cli_farm(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const cli_options *options = session->options;
    farm *self = calloc(1, sizeof *self);
    if (!self)
        return cli_fail_memory(error);
    self->options = options;
    self->tasks = lround(
        fmin(ceil((double)cli_frame_count(options) / fmax(options->chunk_size, 1)), MOST_TASKS));
    brine_program *program =
        check_frame_job(options, error) ? cli_compile_all(session, error) : NULL;
    cli_path path = script_path(self, "submit");
    bool ok =
        program && find_solvers(self, program, error) &&
        (self->solver_count || frame_command(options) ||
         brine_fail(error, "%s has no solver: give --render or --bake", options->subject)) &&
        ((realpath("/proc/self/exe", self->program) && getcwd(self->here, sizeof self->here)) ||
         brine_fail(error, "cannot find the program or the current folder: %s", strerror(errno))) &&
        each_script(self, check_script, error) && write_scripts(self, error) &&
        each_script(self, remove_outdated, error);
    if (ok && !options->submit)
        printf("%s submits them\n", path.text);
    ok = ok && (!options->submit || submit(path.text, error));
    brine_timeline_destroy(self->timeline);
    brine_program_destroy(program);
    free(self);
    return ok;
}
