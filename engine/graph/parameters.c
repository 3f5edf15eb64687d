#include "engine/graph/parameters.h"

#include "engine/base/error.h"
#include "engine/graph/varying.h"
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define COORDINATE(axis, title)                                                                    \
    {                                                                                              \
        .name = (title), .type = BRINE_NUMBER, .offset = (axis) * sizeof(double), .unit = "m",     \
        .doc = "", .flags = BRINE_REQUIRED, .minimum = -BRINE_WORLD_LIMIT,                         \
        .maximum = BRINE_WORLD_LIMIT                                                               \
    }

const brine_parameter brine_position_row[] = {
    COORDINATE(0, "x"), COORDINATE(1, "y"), COORDINATE(2, "z"), {0}};

bool brine_fail_expected(brine_error *error, const char *expected, const brine_value *value) {
    brine_fail(error, "must be %s, not ", expected);
    switch (value->type) {
    case BRINE_VALUE_NUMBER:
        return isnan(value->number) ? brine_error_append(error, "NaN")
                                    : brine_error_append(error, "%.10g", value->number);
    case BRINE_VALUE_BOOLEAN:
        return brine_error_append(error, value->number != 0 ? "true" : "false");
    case BRINE_VALUE_TEXT:
        return brine_error_append(error, "the text '%.80s'", value->text);
    case BRINE_VALUE_LIST:
        return brine_error_append(error, "a table of %zu", value->count);
    default:
        if (value->node->uniform)
            return brine_error_append(error, "a symbolic %s",
                                      brine_components(value->node) == 3 ? "triple" : "number");
        return brine_error_append(error, "a '%s' node", value->node->type->name);
    }
}

bool brine_check_limits(const brine_parameter *parameter, double number, brine_error *error) {
    brine_value value = {.type = BRINE_VALUE_NUMBER, .number = number};
    if (!(fabs(number) <= BRINE_HUGE))
        return brine_fail_expected(error, isfinite(number) ? "within 1e30 of 0" : "finite", &value);
    if ((parameter->flags & BRINE_POSITIVE) && number <= 0)
        return brine_fail_expected(error, "above 0", &value);
    if (parameter->minimum == 0 && parameter->maximum == 0)
        return true;
    if (number < parameter->minimum)
        return brine_fail(error, "must be at least %g, not %.10g", parameter->minimum, number);
    if (number > parameter->maximum)
        return brine_fail(error, "must be at most %g, not %.10g", parameter->maximum, number);
    return true;
}

bool brine_check_range(const brine_nodes *nodes, const brine_parameter *range,
                       const brine_node *field, brine_error *error) {
    if (!nodes->is_authored || nodes->format == 1 || !field->uniform)
        return true;
    for (int c = 0; c < brine_components(field); c++)
        if (!brine_check_limits(range, field->value[c], error))
            return brine_error_prepend(error, "'%s' ", range->name);
    return true;
}

brine_parameter brine_input_range(const brine_input *input) {
    return (brine_parameter){.name = input->name,
                             .flags = input->flags & BRINE_ABOVE_ZERO ? BRINE_POSITIVE : 0,
                             .maximum = input->flags & BRINE_ZERO_TO_ONE    ? 1
                                        : input->flags & BRINE_NOT_NEGATIVE ? BRINE_HUGE
                                                                            : 0};
}

static bool is_uniform(const brine_value *value) {
    return value->type == BRINE_VALUE_NODE && value->node->uniform;
}

static bool as_number(const brine_value *value, double *number) {
    if (value->type == BRINE_VALUE_NUMBER)
        *number = value->number;
    else if (is_uniform(value) && value->node->traits.kind == BRINE_FLOAT)
        *number = value->node->value[0];
    else
        return false;
    return true;
}

static bool parse_number(const brine_parameter *parameter, const brine_value *value, double *number,
                         brine_error *error) {
    if (!value) {
        *number = parameter->flags & BRINE_OPEN ? NAN : parameter->initial[0];
        return true;
    }
    if (!as_number(value, number))
        return brine_fail_expected(error, "a number", value);
    return brine_check_limits(parameter, *number, error);
}

static bool parse_integer(const brine_parameter *parameter, const brine_value *value, int *integer,
                          brine_error *error) {
    double number = 0;
    if (!parse_number(parameter, value, &number, error))
        return false;
    if (value && (number != floor(number) || fabs(number) > INT_MAX))
        return brine_fail_expected(error, "a whole number that fits in 32 bits", value);
    *integer = (int)number;
    return true;
}

static bool parse_boolean(const brine_parameter *parameter, const brine_value *value, bool *boolean,
                          brine_error *error) {
    if (value && value->type != BRINE_VALUE_BOOLEAN)
        return brine_fail_expected(error, "true or false", value);
    *boolean = (value ? value->number : parameter->initial[0]) != 0;
    return true;
}

static bool parse_component(const brine_value *value, int c, double *number, brine_error *error) {
    if (is_uniform(value)) {
        *number = value->node->value[c];
        return true;
    }
    if (value->type != BRINE_VALUE_LIST || value->count != 3)
        return as_number(value, number) || brine_fail_expected(error, "three numbers", value);
    if (value->items[c].name)
        return brine_fail(error, "must be three numbers without names, like { 0, 1, 0 }");
    return as_number(&value->items[c], number) ||
           brine_fail_expected(error, "made of numbers", &value->items[c]);
}

static bool parse_triple(const brine_parameter *parameter, const brine_value *value, double *triple,
                         brine_error *error) {
    for (int c = 0; c < 3; c++) {
        if (!value)
            triple[c] = parameter->flags & BRINE_OPEN ? NAN : parameter->initial[c];
        else if (!parse_component(value, c, &triple[c], error) ||
                 !brine_check_limits(parameter, triple[c], error))
            return false;
    }
    return true;
}

static bool parse_choice(const brine_parameter *parameter, const brine_value *value, int *choice,
                         brine_error *error) {
    if (!value)
        return true;
    bool is_text = value->type == BRINE_VALUE_TEXT;
    brine_suggestion suggestion = {.wrong = is_text ? value->text : ""};
    for (*choice = 0; parameter->choices[*choice]; ++*choice) {
        if (is_text && strcmp(parameter->choices[*choice], value->text) == 0)
            return true;
        brine_suggestion_offer(&suggestion, parameter->choices[*choice]);
    }
    if (is_text)
        brine_fail(error, "has no choice '%.80s'", value->text);
    else
        brine_fail_expected(error, "a name", value);
    return brine_error_suggest(error, &suggestion);
}

static bool join_words(brine_nodes *nodes, const brine_value *list, const char **text,
                       brine_error *error) {
    size_t size = 1;
    for (const brine_value *word = list->items; word < list->items + list->count; word++) {
        if (word->type != BRINE_VALUE_TEXT || word->name)
            return brine_fail_expected(error, "a list of names", word);
        size += strlen(word->text) + 1;
    }
    char *joined = brine_arena_allocate(&nodes->arena, size, 1);
    if (!(*text = joined))
        return brine_fail_memory(error);
    for (size_t i = 0; i < list->count; i++)
        joined = stpcpy(stpcpy(joined, i ? " " : ""), list->items[i].text);
    return true;
}

static bool parse_text(brine_nodes *nodes, const brine_parameter *parameter,
                       const brine_value *value, const char **text, brine_error *error) {
    if (!value)
        return true;
    if ((parameter->flags & BRINE_WORDS) && value->type == BRINE_VALUE_LIST)
        return join_words(nodes, value, text, error);
    char digits[16];
    const char *given = value->text, *folder = "";
    if (parameter->type == BRINE_TEXT && value->type == BRINE_VALUE_NUMBER) {
        double number = value->number;
        if (number != floor(number) || fabs(number) > INT_MAX)
            return brine_fail_expected(error, "text or a whole number", value);
        snprintf(digits, sizeof digits, "%d", (int)number);
        given = digits;
    } else if (value->type != BRINE_VALUE_TEXT) {
        return brine_fail_expected(error, "text", value);
    }
    if (parameter->type == BRINE_PATH && !*given)
        return brine_fail(error, "is empty");
    if (parameter->type == BRINE_PATH && given[0] != '/')
        folder = nodes->folder;
    size_t size = strlen(folder) + strlen(given) + 1;
    char *copy = brine_arena_allocate(&nodes->arena, size, 1);
    if (!copy)
        return brine_fail_memory(error);
    snprintf(copy, size, "%s%s", folder, given);
    *text = copy;
    return true;
}

static bool parse_member(brine_nodes *nodes, const brine_parameter *parameter,
                         const brine_value *value, void *member, brine_error *error) {
    switch (parameter->type) {
    case BRINE_NUMBER:
        return parse_number(parameter, value, member, error);
    case BRINE_TRIPLE:
        return parse_triple(parameter, value, member, error);
    case BRINE_INTEGER:
        return parse_integer(parameter, value, member, error);
    case BRINE_CHOICE:
        return parse_choice(parameter, value, member, error);
    case BRINE_BOOLEAN:
        return parse_boolean(parameter, value, member, error);
    default:
        return parse_text(nodes, parameter, value, member, error);
    }
}

/* A default adds nothing, so a type can gain a parameter and keep the keys of stored frames. */
static brine_key add_to_key(brine_key key, const brine_parameter *parameter, const void *member) {
    static const size_t sizes[] = {[BRINE_NUMBER] = sizeof(double),
                                   [BRINE_INTEGER] = sizeof(int),
                                   [BRINE_BOOLEAN] = sizeof(bool),
                                   [BRINE_TRIPLE] = 3 * sizeof(double),
                                   [BRINE_CHOICE] = sizeof(int)};
    brine_key named = brine_key_add_text(key, parameter->name);
    if (parameter->type == BRINE_PATH)
        return key;
    if (parameter->type == BRINE_TEXT)
        return brine_key_add_text(named, *(const char *const *)member);
    union {
        double triple[3];
        int integer;
        bool boolean;
    } initial = {{0}};
    parse_member(NULL, parameter, NULL, &initial, NULL);
    size_t size = sizes[parameter->type];
    return memcmp(member, &initial, size) == 0 ? key : brine_key_add(named, member, size);
}

bool brine_parse_parameter(brine_nodes *nodes, const brine_parameter *parameter,
                           const brine_value *value, void *record, brine_key *key,
                           brine_error *error) {
    void *member = (char *)record + parameter->offset;
    bool varies = value && brine_value_varies(value);
    if (varies && parameter->flags & BRINE_VARIES)
        return brine_parse_varying(parameter, value, member, key, error);
    if (varies && value->type == BRINE_VALUE_NODE && brine_keys_of(value->node).rows.count)
        return brine_fail(error, "cannot be keyed");
    if (!parse_member(nodes, parameter, value, member, error))
        return false;
    if (value && !(parameter->flags & BRINE_REVERTS))
        *key = add_to_key(*key, parameter, member);
    return true;
}
