/* Printing nested facts, as indented text or as JSON. Names are NULL for the items of a list. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

typedef struct cli_report {
    FILE *stream;
    bool json, is_exact; /* the second keeps all of a number's digits */
    int depth;
    bool needs_comma;
    bool starts_item; /* the next line of text starts an item of a list */
} cli_report;

/* `bracket` is '{' or '[' to open, and '}' or ']' to close. */
void cli_report_open(cli_report *report, const char *name, char bracket);
void cli_report_close(cli_report *report, char bracket);

/* Nothing is printed for a NULL text. */
void cli_report_text(cli_report *report, const char *name, const char *text);
/* One number, or a list of several. */
void cli_report_numbers(cli_report *report, const char *name, const double *numbers, int count);
void cli_report_number(cli_report *report, const char *name, double number);
