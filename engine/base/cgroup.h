/* What Linux's control groups allow this process, as containers and batch systems set them up. A
 * limit on any enclosing group counts, in either version of the interface. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Both are infinite if there is no limit. `root` holds proc and sys: it is "" but for tests. */
double brine_cgroup_bytes(const char *root);
/* CPU seconds in a second. */
double brine_cgroup_cpus(const char *root);

#ifdef __cplusplus
}
#endif
