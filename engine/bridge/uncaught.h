/* C++ exceptions that nobody can catch: those in a library's initialiser, or on its own threads. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(hidden)

/* For a program's own use, since it holds for the whole process. `handler` must not return. */
void brine_on_uncaught(void (*handler)(void));

/* Within the handler: what the process ran out of, or NULL if the cause is anything else. */
const char *brine_uncaught_shortage(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
