/* Libraries take memory and start threads where no caller can catch a failure: log4cplus, which
 * OpenVDB may bring, starts four before main. The program then says so, and exits with 1. */
#include "brine_tools.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Any other cause is a bug, and deserves its core dump. */
static void report(void) {
    const char *shortage = brine_uncaught_shortage();
    if (!shortage) {
        fputs("brine: a C++ exception was not caught\n", stderr);
        abort();
    }
    fputs(shortage, stderr); /* fprintf needs more stack than may be left */
    fputs(" (raise the limit on memory or processes: ulimit -v, ulimit -u, or the job's)\n",
          stderr);
    _exit(1);
}

static void install(void) {
    brine_on_uncaught(report);
}

/* This runs before the libraries' initialisers, which a constructor would follow. */
__attribute__((section(".preinit_array"), used)) static void (*const installer)(void) = install;
