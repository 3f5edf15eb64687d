#include "tools/cli/report.h"

#include <math.h>
#include <stdio.h>

/* The length of the UTF-8 character at `text`, or 0 if it is not one. */
static int character_length(const unsigned char *text) {
    int length = *text < 0x80   ? 1
                 : *text < 0xc2 ? 0
                 : *text < 0xe0 ? 2
                 : *text < 0xf0 ? 3
                 : *text < 0xf5 ? 4
                                : 0;
    for (int i = 1; i < length; i++)
        if ((text[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

/* Names come from files, so control characters are escaped for terminals too. */
static void print_text(FILE *stream, const char *text, bool json) {
    fputs(json ? "\"" : "", stream);
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        int length = character_length(next);
        if (*next < 0x20 || *next == 0x7f || length == 0)
            fprintf(stream, "\\u%04x", *next);
        else
            fprintf(stream, "%s%.*s", json && (*next == '"' || *next == '\\') ? "\\" : "", length,
                    (const char *)next);
        next += length ? length : 1;
    }
    fputs(json ? "\"" : "", stream);
}

static void start(cli_report *report, const char *name) {
    if (report->json) {
        fprintf(report->stream, "%s%s%*s", report->needs_comma ? "," : "",
                report->depth ? "\n" : "", 2 * report->depth, "");
        if (name)
            fprintf(report->stream, "\"%s\": ", name);
    } else {
        bool dashed = report->starts_item || !name;
        fprintf(report->stream, "%*s%s", 2 * (report->depth - 1 - report->starts_item), "",
                dashed ? "- " : "");
        if (name)
            fprintf(report->stream, "%s: ", name);
    }
    report->needs_comma = true;
    report->starts_item = false;
}

static void finish(const cli_report *report) {
    fputs(report->json ? "" : "\n", report->stream);
}

void cli_report_open(cli_report *report, const char *name, char bracket) {
    if (report->json || name) {
        start(report, name);
        fputc(report->json ? bracket : '\n', report->stream);
    }
    report->starts_item = !name && report->depth > 0;
    report->needs_comma = false;
    report->depth++;
}

void cli_report_close(cli_report *report, char bracket) {
    report->depth--;
    report->needs_comma = true;
    if (report->json)
        fprintf(report->stream, "\n%*s%c%s", 2 * report->depth, "", bracket,
                report->depth ? "" : "\n");
}

void cli_report_text(cli_report *report, const char *name, const char *text) {
    if (!text)
        return;
    start(report, name);
    print_text(report->stream, text, report->json);
    finish(report);
}

void cli_report_numbers(cli_report *report, const char *name, const double *numbers, int count) {
    start(report, name);
    fputs(count > 1 ? "[" : "", report->stream);
    for (int i = 0; i < count; i++) {
        fputs(i ? ", " : "", report->stream);
        if (isfinite(numbers[i]))
            fprintf(report->stream, "%.*g",
                    numbers[i] == floor(numbers[i]) || report->is_exact ? 15 : 6, numbers[i] + 0.0);
        else
            fputs("null", report->stream);
    }
    fputs(count > 1 ? "]" : "", report->stream);
    finish(report);
}

void cli_report_number(cli_report *report, const char *name, double number) {
    cli_report_numbers(report, name, &number, 1);
}
