/* Running other programs. */
#pragma once

#include "brine.h"

#include <sys/types.h>

/* Starts a program from the path, with a file as its standard input. Gives 0 if it cannot. */
pid_t render_start_program(const char *const *arguments, int input, brine_error *error);
/* Its exit status, or -1 if it was killed. */
int render_await_program(pid_t child);
