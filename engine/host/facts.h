/* Telling a host what a file holds. */
#pragma once

#include "brine_tools.h"
#include "engine/base/c_locale.h"
#include "engine/geometry/geometry.h"

typedef struct fact_sink {
    brine_fact_visitor *visit;
    void *user;
} fact_sink;

static inline void tell(const fact_sink *report, brine_fact fact) {
    BRINE_USE_LOCALE(brine_host_locale());
    report->visit(report->user, &fact);
}

/* A NULL text is left out. */
static inline void tell_text(const fact_sink *report, const char *name, const char *text) {
    if (text)
        tell(report, (brine_fact){BRINE_FACT_TEXT, name, text});
}

static inline void tell_numbers(const fact_sink *report, const char *name, const double *numbers,
                                int count) {
    tell(report, (brine_fact){BRINE_FACT_NUMBERS, name, .numbers = numbers, .count = count});
}

static inline void tell_number(const fact_sink *report, const char *name, double number) {
    tell_numbers(report, name, &number, 1);
}

void brine_tell_geometry(const fact_sink *report, const brine_geometry *geometry);
bool brine_describe_asset(const char *path, const fact_sink *report, brine_error *error);
