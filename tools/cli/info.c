#include "tools/cli/cli.h"

#include "tools/cli/report.h"

typedef struct description {
    cli_report report;
    const char *pending; /* the name of a list that is not open yet */
} description;

/* As text, an empty list is left out. */
static void print_fact(void *user, const brine_fact *fact) {
    description *self = user;
    cli_report *report = &self->report;
    const char *pending = self->pending;
    self->pending = NULL;
    if (pending && fact->type == BRINE_FACT_LIST_END && !report->json)
        return;
    if (pending)
        cli_report_open(report, pending, '[');
    if (fact->type == BRINE_FACT_TEXT)
        cli_report_text(report, fact->name, fact->text);
    else if (fact->type == BRINE_FACT_NUMBERS)
        cli_report_numbers(report, fact->name, fact->numbers, fact->count);
    else if (fact->type == BRINE_FACT_GROUP)
        cli_report_open(report, fact->name, '{');
    else if (fact->type == BRINE_FACT_LIST)
        self->pending = fact->name;
    else
        cli_report_close(report, fact->type == BRINE_FACT_GROUP_END ? '}' : ']');
}

bool cli_info(const cli_session *session, const cli_moment *moment, brine_error *error) {
    description printed = {{stdout, session->options->json}};
    return brine_describe_file(session->context, session->options->subject, print_fact, &printed,
                               error);
}
