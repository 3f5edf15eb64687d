/* The node reference, from the descriptors. */
#include "tools/cli/cli.h"

#include "engine/graph/context.h"
#include "engine/graph/nodes.h"
#include "tools/cli/report.h"

#include <stdio.h>
#include <string.h>

static void report_default(cli_report *report, const brine_parameter *parameter) {
    if (parameter->flags & BRINE_REQUIRED)
        cli_report_boolean(report, "required", true);
    else if (parameter->type == BRINE_BOOLEAN)
        cli_report_boolean(report, "default", parameter->initial[0] != 0);
    else if (parameter->type == BRINE_CHOICE)
        cli_report_text(report, "default", parameter->choices[0]);
    else if (parameter->type <= BRINE_TRIPLE && !(parameter->flags & BRINE_OPEN))
        cli_report_numbers(report, "default", parameter->initial,
                           parameter->type == BRINE_TRIPLE ? 3 : 1);
}

static void report_limits(cli_report *report, const brine_parameter *parameter) {
    if (parameter->flags & BRINE_POSITIVE)
        cli_report_number(report, "above", 0);
    if (parameter->minimum != parameter->maximum)
        cli_report_number(report, "minimum", parameter->minimum);
    if (parameter->minimum != parameter->maximum && parameter->maximum < BRINE_HUGE)
        cli_report_number(report, "maximum", parameter->maximum);
    if (!parameter->choices)
        return;
    cli_report_open(report, "choices", '[');
    for (const char *const *choice = parameter->choices; *choice; choice++)
        cli_report_text(report, NULL, *choice);
    cli_report_close(report, ']');
}

static const char *const type_names[] = {"number", "integer", "boolean", "triple",
                                         "choice", "text",    "path",    "rows"};

static void report_parameters(cli_report *report, const char *title, const brine_record *record) {
    cli_report_open(report, title, '[');
    for (const brine_parameter *parameter = record->parameters; parameter && parameter->name;
         parameter++) {
        cli_report_open(report, NULL, '{');
        cli_report_text(report, "name", parameter->name);
        cli_report_text(report, "type", type_names[parameter->type]);
        cli_report_text(report, "unit", parameter->unit);
        cli_report_text(report, "doc", parameter->doc);
        report_default(report, parameter);
        report_limits(report, parameter);
        if (parameter->type == BRINE_ROWS)
            report_parameters(report, "columns", &parameter->row);
        cli_report_close(report, '}');
    }
    cli_report_close(report, ']');
}

static const char *kind_name(unsigned kinds) {
    return kinds == BRINE_FLOAT      ? "float"
           : kinds == BRINE_VEC3     ? "vec3"
           : kinds == BRINE_GEOMETRY ? "geometry"
           : kinds & BRINE_GEOMETRY  ? "field or geometry"
           : kinds == BRINE_WAVES    ? "waves"
                                     : "field";
}

static void open_port(cli_report *report, const char *name, unsigned kinds, const char *doc) {
    cli_report_open(report, NULL, '{');
    cli_report_text(report, "name", name);
    cli_report_text(report, "type", kind_name(kinds));
    cli_report_text(report, "doc", doc);
}

static void report_type(cli_report *report, const char *family, const brine_node_type *type) {
    cli_report_open(report, NULL, '{');
    cli_report_text(report, "name", type->name);
    cli_report_text(report, "family", family);
    cli_report_text(report, "doc", type->doc);
    cli_report_text(report, "example", type->example);
    cli_report_open(report, "inputs", '[');
    for (const brine_input *input = type->inputs; input && input->name; input++) {
        open_port(report, input->name, input->accepts, input->doc);
        cli_report_boolean(report, "repeats", input->flags & BRINE_REPEATS);
        if (input->flags & BRINE_OPTIONAL)
            cli_report_boolean(report, "optional", true);
        if (input->flags & BRINE_DEFAULTED)
            cli_report_number(report, "default", input->initial);
        cli_report_close(report, '}');
    }
    cli_report_close(report, ']');
    report_parameters(report, "parameters", &type->parameters);
    cli_report_open(report, "outputs", '[');
    for (const brine_output *output = type->outputs; output && output->name; output++) {
        open_port(report, output->name, output->kind, output->doc);
        cli_report_close(report, '}');
    }
    cli_report_close(report, ']');
    cli_report_close(report, '}');
}

/* ---- For people ---- */

static void print_wrapped(const char *text, int indent) {
    int column = printf("%*s", indent, "");
    while (*text) {
        int length = (int)strcspn(text, " ");
        if (column > indent && column + length >= 88)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

static void print_default(const brine_parameter *parameter) {
    const double *initial = parameter->initial;
    if (parameter->flags & BRINE_REQUIRED)
        printf(", required");
    else if (parameter->type == BRINE_BOOLEAN)
        printf(" = %s", initial[0] != 0 ? "true" : "false");
    else if (parameter->choices)
        printf(" = \"%s\"", parameter->choices[0]);
    else if (parameter->type > BRINE_TRIPLE || (parameter->flags & BRINE_OPEN))
        printf(", optional");
    else if (parameter->type == BRINE_TRIPLE)
        printf(" = { %g, %g, %g }", initial[0], initial[1], initial[2]);
    else
        printf(" = %g", initial[0]);
}

static void print_parameters(const brine_record *record, int indent) {
    for (const brine_parameter *parameter = record->parameters; parameter && parameter->name;
         parameter++) {
        printf("%*s%s: %s", indent, "", parameter->name,
               parameter->choices ? "" : type_names[parameter->type]);
        for (size_t i = 0; parameter->choices && parameter->choices[i]; i++)
            printf("%s%s", i ? " | " : "", parameter->choices[i]);
        if (parameter->unit)
            printf(" (%s)", parameter->unit);
        print_default(parameter);
        if (parameter->minimum < parameter->maximum && parameter->maximum <= 1e3)
            printf(", from %g to %g", parameter->minimum, parameter->maximum);
        putchar('\n');
        if (*parameter->doc)
            print_wrapped(parameter->doc, indent + 4);
        print_parameters(&parameter->row, indent + 4);
    }
}

static void print_type(const brine_node_type *type) {
    printf("b.%s\n", type->name);
    print_wrapped(type->doc, 2);
    fputs(type->inputs || type->parameters.size ? "\n" : "", stdout);
    for (const brine_input *input = type->inputs; input && input->name; input++) {
        printf("  %s: %s%s", input->name, kind_name(input->accepts),
               input->flags & BRINE_REPEATS    ? ", ..."
               : input->flags & BRINE_OPTIONAL ? ", optional"
                                               : "");
        printf(input->flags & BRINE_DEFAULTED ? " = %g\n" : "\n", input->initial);
        print_wrapped(input->doc, 6);
    }
    print_parameters(&type->parameters, 2);
    for (const brine_output *output = type->outputs; output && output->name; output++) {
        printf("  .%s gives a %s\n", output->name, kind_name(output->kind));
        print_wrapped(output->doc, 6);
    }
    printf("\nFor example:\n");
    print_wrapped(type->example, 2);
}

static void print_summary(const brine_node_type *type) {
    const char *stop = strstr(type->doc, ". ");
    printf("  %-14s %.*s\n", type->name,
           (int)(stop ? (size_t)(stop - type->doc) + 1 : strlen(type->doc)), type->doc);
}

static void show_family(const brine_family *family, const brine_node_type *only,
                        cli_report *report) {
    for (const brine_node_type *const *type = family->types; *type; type++) {
        if (only ? *type != only : (*type)->flags & BRINE_INTERNAL)
            continue;
        if (report->json)
            report_type(report, family->name, *type);
        else
            (only ? print_type : print_summary)(*type);
    }
}

bool cli_nodes(const cli_session *session, const cli_moment *moment, brine_error *error) {
    const char *name = session->options->subject;
    const brine_node_type *only = name ? brine_context_type(session->context, name) : NULL;
    if (name && (!only || (only->flags & BRINE_INTERNAL)))
        return brine_context_unknown_type(session->context, name, error);
    cli_report report = {session->options->json};
    if (!only)
        cli_report_open(&report, NULL, '[');
    for (const brine_family *family = session->context->catalogue->families; family->name;
         family++) {
        if (!only && !report.json)
            printf("%s\n", family->name);
        show_family(family, only, &report);
    }
    if (!only)
        cli_report_close(&report, ']');
    return true;
}
