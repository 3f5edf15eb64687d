/* Telling a rank from a process that has merely inherited a rank's environment. The shell of
 * `srun --pty` has all of a rank's variables, and sbatch hands them on to a job unchanged. */
#include "tools/cli/ranks.h"

#include "tools/cli/plumbing.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An mpirun, by the variables that it sets for each process. `instance` differs between its runs.
 */
typedef struct launcher {
    const char *size, *rank, *instance;
} launcher;

static const launcher launchers[] = {
    {"OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK", "PMIX_NAMESPACE"},
    {"PMI_SIZE", "PMI_RANK", "PMI_FD"},
};

static long number_in(const char *variable) {
    const char *value = getenv(variable);
    return value ? strtol(value, NULL, 10) : 0;
}

static char *read_process(long process, const char *file, size_t *size) {
    return cli_read_file(cli_path_of("/proc/%ld/%s", process, file).text, size, NULL);
}

static bool process_matches(long process, const char *file, const char *pattern) {
    size_t size = 0;
    char *text = read_process(process, file, &size);
    bool matches = text && fnmatch(pattern, text, 0) == 0;
    free(text);
    return matches;
}

static long parent_of(long process) {
    size_t size = 0;
    char *status = read_process(process, "status", &size);
    const char *line = status ? strstr(status, "\nPPid:") : NULL;
    long parent = line ? strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
    free(status);
    return parent;
}

/* Slurm names a step in its daemon's title. Clusters that hide other users' processes also name it
 * in the task's control group. */
static bool is_batch_script(long task) {
    return process_matches(parent_of(task), "cmdline", "slurmstepd: *.batch*") ||
           process_matches(task, "cgroup", "*/step_batch*");
}

/* A step that is started from there inherits SLURM_PTY_PORT too, but not the terminal. */
static bool is_interactive_shell(long task) {
    int terminal = getenv("SLURM_PTY_PORT") && task != getpid()
                       ? open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NOCTTY)
                       : -1;
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

/* Whether the process was started with the same value as this one has, or likewise with none. There
 * is no process 0, so it has no variables. */
static bool shares_variable(long process, const char *name) {
    size_t size = 0, length = strlen(name);
    char *all = read_process(process, "environ", &size);
    const char *theirs = NULL, *ours = getenv(name);
    for (const char *entry = all; all && entry < all + size; entry += strlen(entry) + 1)
        if (strncmp(entry, name, length) == 0 && entry[length] == '=')
            theirs = entry + length + 1;
    bool is_same = theirs && ours ? strcmp(theirs, ours) == 0 : theirs == ours;
    free(all);
    return is_same;
}

static bool has_started(const launcher *launcher, long task) {
    return getenv(launcher->size) && getenv(launcher->rank) &&
           !(shares_variable(task, launcher->size) && shares_variable(task, launcher->instance));
}

/* Slurm's task is the process that it started, which is this one or an ancestor. An mpirun counts
 * only if it has run since; what the task began with is Slurm's own, or left over. */
long cli_ranks_launched(void) {
    long task = number_in("SLURM_TASK_PID"), tasks = number_in("SLURM_STEP_NUM_TASKS");
    for (size_t i = 0; i < BRINE_COUNT_OF(launchers); i++)
        if (has_started(&launchers[i], task))
            return number_in(launchers[i].size);
    return task > 0 && tasks > 1 && !is_batch_script(task) && !is_interactive_shell(task) ? tasks
                                                                                          : 1;
}
