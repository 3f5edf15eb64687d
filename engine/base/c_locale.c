#include "engine/base/c_locale.h"

/* Under any other TLS model, a library that was loaded late would allocate this on first use. */
static _Thread_local locale_t host __attribute__((tls_model("initial-exec")));

brine_locale brine_locale_now(void) {
    return (brine_locale){uselocale((locale_t)0), host};
}

brine_locale brine_host_locale(void) {
    return (brine_locale){host ? host : uselocale((locale_t)0)};
}

/* The C library has this one built in, so there is nothing to free. */
brine_locale brine_c_locale(void) {
    return (brine_locale){newlocale(LC_ALL_MASK, "C", (locale_t)0), brine_host_locale().current};
}

brine_locale brine_locale_swap(brine_locale next) {
    brine_locale last = {uselocale(next.current), host};
    host = next.host;
    return last;
}
