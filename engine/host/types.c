/* Node types, as a host lists them. */
#include "engine/graph/context.h"
#include "engine/graph/parameters.h"

const brine_node_type *brine_context_node_type(const brine_context *context, size_t index) {
    for (const brine_family *family = context->families.items; family->name; family++)
        for (const brine_node_type *const *type = family->types; *type; type++)
            if (!((*type)->flags & BRINE_INTERNAL) && index-- == 0)
                return *type;
    return NULL;
}

const char *brine_type_name(const brine_node_type *type) {
    return type->name;
}

const char *brine_type_doc(const brine_node_type *type) {
    return type->doc;
}

const char *brine_type_family(const brine_context *context, const brine_node_type *type) {
    for (const brine_family *family = context->families.items; family->name; family++)
        for (const brine_node_type *const *member = family->types; *member; member++)
            if (*member == type)
                return family->name;
    return NULL;
}

const char *brine_type_output(const brine_node_type *type, size_t index) {
    for (const brine_output *output = type->outputs; output && output->name; output++)
        if (index-- == 0)
            return output->name;
    return NULL;
}

static brine_argument describe_parameter(const brine_parameter *parameter) {
    bool has_limits = parameter->minimum != 0 || parameter->maximum != 0;
    bool has_default = parameter->type <= BRINE_TRIPLE &&
                       !(parameter->flags & (BRINE_REQUIRED | BRINE_OPEN | BRINE_INFERRED));
    brine_argument argument = {
        parameter->name,
        parameter->doc,
        parameter->unit,
        .type = parameter->type,
        .is_required = parameter->flags & BRINE_REQUIRED,
        .is_positive = parameter->flags & BRINE_POSITIVE,
        .range = {has_limits && parameter->minimum > -BRINE_HUGE ? parameter->minimum : -INFINITY,
                  has_limits && parameter->maximum < BRINE_HUGE ? parameter->maximum : INFINITY},
        .choices = parameter->choices,
        .columns = parameter->type == BRINE_ROWS ? &parameter->row : NULL};
    for (int c = 0; c < 3; c++)
        argument.initial[c] =
            has_default ? parameter->initial[parameter->type == BRINE_TRIPLE ? c : 0] : NAN;
    return argument;
}

static brine_argument describe_input(const brine_input *input) {
    brine_parameter number = brine_input_range(input);
    number.initial[0] = input->flags & BRINE_DEFAULTED ? input->initial : NAN;
    brine_argument argument = describe_parameter(&number);
    argument.doc = input->doc;
    argument.accepts = input->accepts;
    argument.is_required = !(input->flags & (BRINE_DEFAULTED | BRINE_OPTIONAL));
    argument.repeats = input->flags & (BRINE_REPEATS | BRINE_LIST);
    return argument;
}

static bool find_parameter(const brine_record *record, size_t index, brine_argument *argument) {
    for (const brine_parameter *p = record ? record->parameters : NULL; p && p->name; p++) {
        if (index-- == 0) {
            *argument = describe_parameter(p);
            return true;
        }
    }
    return false;
}

bool brine_type_argument(const brine_node_type *type, size_t index, brine_argument *argument) {
    for (const brine_input *input = type->inputs; input && input->name; input++) {
        if (index-- == 0) {
            *argument = describe_input(input);
            return true;
        }
    }
    return find_parameter(&type->parameters, index, argument);
}

bool brine_argument_column(const brine_argument *rows, size_t index, brine_argument *column) {
    return find_parameter(rows->columns, index, column);
}
