/* The library works in the "C" locale, so that numbers, letters and their order are the same in
 * every host. A thread enters it at each call that handles text, and leaves it for the host's
 * callbacks. The process's own locale is never set. */
#pragma once

#include <locale.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct brine_locale {
    locale_t current;
    locale_t host; /* what the thread had when it entered the library; null while it is outside */
} brine_locale;

/* This thread's locale, to hand to the threads that work for it. */
brine_locale brine_locale_now(void);
brine_locale brine_c_locale(void);
brine_locale brine_host_locale(void);

/* Gives this thread a locale, and returns the one that it had. It neither allocates nor locks. */
brine_locale brine_locale_swap(brine_locale next);

static inline void brine_locale_restore(const brine_locale *last) {
    brine_locale_swap(*last);
}

/* Uses a locale for the rest of the enclosing block, which no Lua error may jump out of. */
#define BRINE_USE_LOCALE(locale)                                                                   \
    const brine_locale last_locale __attribute__((cleanup(brine_locale_restore), unused)) =        \
        brine_locale_swap(locale)

#ifdef __cplusplus
}
#endif
