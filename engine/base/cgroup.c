/* After the kernel's Documentation/admin-guide/cgroup-v2.rst and cgroup-v1/. */
#include "engine/base/cgroup.h"

#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A group's own limit, given its folder. It is NaN if there is none, which fmin passes over. */
typedef double limit_reader(const char *folder);

static FILE *open_in(const char *folder, const char *name) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

/* NaN for a file that is missing, and for "max" and -1, which mean no limit. */
static double number_in(const char *folder, const char *name, int column) {
    char line[64] = "", *next = line;
    FILE *file = open_in(folder, name);
    bool found = file && fgets(line, sizeof line, file);
    if (file)
        fclose(file);
    long long number = 0;
    for (int i = 0; found && i <= column; i++)
        number = strtoll(next, &next, 10);
    return number > 0 ? (double)number : NAN;
}

static double bytes_in(const char *folder) {
    return fmin(number_in(folder, "memory.max", 0), number_in(folder, "memory.limit_in_bytes", 0));
}

static double cpus_in(const char *folder) {
    return fmin(number_in(folder, "cpu.max", 0) / number_in(folder, "cpu.max", 1),
                number_in(folder, "cpu.cfs_quota_us", 0) /
                    number_in(folder, "cpu.cfs_period_us", 0));
}

/* A container may see only the top folder, which is then its own group. */
static double least_up_from(const char *root, const char *hierarchy, const char *group,
                            limit_reader *limit_in) {
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, hierarchy);
    char *top = folder + strlen(folder);
    snprintf(top, sizeof folder - (size_t)(top - folder), "%s", group);
    double least = limit_in(folder);
    for (char *slash = strrchr(top, '/'); slash; slash = strrchr(top, '/')) {
        *slash = '\0';
        least = fmin(least, limit_in(folder));
    }
    return least;
}

/* Each line is "number:controllers:group". Version 2 has one hierarchy, with no controllers. */
static double least_limit(const char *root, const char *controller, limit_reader *limit_in) {
    double least = INFINITY;
    FILE *groups = open_in(root, "proc/self/cgroup");
    for (char line[PATH_MAX]; groups && fgets(line, sizeof line, groups);) {
        char *rest = line;
        strsep(&rest, ":");
        char *names = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        for (const char *name = NULL; group && (name = strsep(&names, ","));)
            if (!*name || strcmp(name, controller) == 0)
                least = fmin(least, least_up_from(root, name, group, limit_in));
    }
    if (groups)
        fclose(groups);
    return least;
}

double brine_cgroup_bytes(const char *root) {
    return least_limit(root, "memory", bytes_in);
}

double brine_cgroup_cpus(const char *root) {
    return least_limit(root, "cpu", cpus_in);
}
