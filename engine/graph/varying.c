#include "engine/graph/varying.h"

#include "engine/graph/parameters.h"
#include "engine/graph/written.h"
#include <string.h>

enum {
    MOST_NODES = 200, /* in one parameter, where a shared one counts for each use */
    MOST_INPUTS = 8
};

#define LEAST_POSITIVE 1e-9

/* ---- Expressions of time. All of these recurse, as far as MOST_NODES allows. ---- */

static bool is_time(const brine_node *node) {
    return strcmp(node->type->name, "time") == 0;
}

/* Returns how many components it has; or 0 if it is no such expression, or there are too many
 * nodes. */
static int evaluate(const brine_node *node, const brine_tempo *tempo, double time, int *budget,
                    double value[3]) {
    brine_keys keys = brine_keys_of(node);
    if (node->uniform) {
        memcpy(value, node->value, sizeof node->value);
        return brine_components(node);
    }
    if (is_time(node)) {
        value[0] = value[1] = value[2] = time;
        return 1;
    }
    if (brine_keys_at(&keys, tempo, offsetof(brine_value_key, value), 3, time, value, NULL))
        return brine_keys_components(&keys);
    if (!node->type->fold || node->input_count > MOST_INPUTS || --*budget < 0)
        return 0;
    brine_node folded[MOST_INPUTS], model = *node;
    const brine_node *inputs[MOST_INPUTS];
    for (size_t i = 0; i < node->input_count; i++) {
        folded[i] = (brine_node){node->inputs[i]->type, .uniform = true};
        int components = evaluate(node->inputs[i], tempo, time, budget, folded[i].value);
        if (!components)
            return 0;
        folded[i].traits.kind = components == 3 ? BRINE_VEC3 : BRINE_FLOAT;
        inputs[i] = &folded[i];
    }
    model.inputs = inputs;
    int components = node->type->fold(&model, value);
    for (int c = 1; components == 1 && c < 3; c++)
        value[c] = value[0];
    return components;
}

bool brine_is_of_time(const brine_node *node) {
    brine_tempo tempo = brine_tempo_of(NULL);
    return evaluate(node, &tempo, 0, &(int){MOST_NODES}, (double[3]){0});
}

brine_key brine_key_of_varying(const brine_node *node) {
    if (node->uniform)
        return BRINE_KEY_OF(node->value);
    brine_key key = brine_key_add_text(node->parameters_key, node->type->name);
    for (size_t i = 0; i < node->input_count; i++)
        key = brine_key_join(key, brine_key_of_varying(node->inputs[i]));
    return key;
}

static void include_keys(const brine_node *node, const brine_tempo *tempo, brine_interval *times) {
    brine_keys keys = brine_keys_of(node);
    for (size_t i = 0; i < keys.rows.count; i++) {
        double place = brine_key_place(&keys, i);
        double time = brine_keys_have_frames(&keys) ? brine_frame_time(tempo, place) : place;
        *times = brine_hull(*times, (brine_interval){time, time});
    }
    for (size_t i = 0; !node->uniform && i < node->input_count; i++)
        include_keys(node->inputs[i], tempo, times);
}

/* ---- One parameter, which is given one such node, or a triple that has some ---- */

static bool is_varying_node(const brine_value *value) {
    return value->type == BRINE_VALUE_NODE && !value->node->uniform;
}

bool brine_value_varies(const brine_value *value) {
    bool varies = is_varying_node(value);
    for (size_t i = 0; value->type == BRINE_VALUE_LIST && i < value->count; i++)
        varies |= is_varying_node(&value->items[i]);
    return varies;
}

static int evaluate_item(const brine_value *item, const brine_tempo *tempo, double time,
                         double value[3]) {
    value[0] = item->number;
    return item->type == BRINE_VALUE_NODE
               ? evaluate(item->node, tempo, time, &(int){MOST_NODES}, value)
               : item->type == BRINE_VALUE_NUMBER;
}

static bool evaluate_parameter(const brine_parameter *parameter, const brine_value *value,
                               const brine_tempo *tempo, double time, double *member) {
    int count = parameter->type == BRINE_TRIPLE ? 3 : 1;
    bool is_list = value->type == BRINE_VALUE_LIST,
         is_limited = parameter->minimum != 0 || parameter->maximum != 0;
    if (is_list && (count != 3 || value->count != 3))
        return false;
    double least = parameter->flags & BRINE_POSITIVE ? LEAST_POSITIVE : -BRINE_HUGE;
    for (int c = 0; c < count; c++) {
        double numbers[3] = {0};
        int components = evaluate_item(is_list ? &value->items[c] : value, tempo, time, numbers);
        if (!components || components > (is_list ? 1 : count))
            return false;
        member[c] = brine_clamp(numbers[is_list ? 0 : c], least, BRINE_HUGE);
        if (is_limited)
            member[c] = brine_clamp(member[c], parameter->minimum, parameter->maximum);
    }
    return true;
}

/* A size may be keyed from 0. */
static bool check_keys(const brine_parameter *parameter, const brine_node *node,
                       brine_error *error) {
    brine_keys keys = brine_keys_of(node);
    const brine_value_key *rows = keys.rows.rows;
    for (size_t i = 0; i < 3 * keys.rows.count; i++) {
        double number = rows[i / 3].value[i % 3];
        if (!(number == 0 && parameter->flags & BRINE_POSITIVE) &&
            !brine_check_limits(parameter, number, error))
            return brine_error_prepend(error, "key %zu ", i / 3 + 1);
    }
    return true;
}

bool brine_parse_varying(const brine_parameter *parameter, const brine_value *value, double *member,
                         brine_key *key, brine_error *error) {
    brine_tempo tempo = brine_tempo_of(NULL);
    brine_keys keys =
        value->type == BRINE_VALUE_NODE ? brine_keys_of(value->node) : (brine_keys){{0}};
    if (keys.rows.count && parameter->type != BRINE_TRIPLE && brine_keys_components(&keys) == 3)
        return brine_fail(error, "is one number, but its keys are triples");
    if (!evaluate_parameter(parameter, value, &tempo, 0, member))
        return brine_fail_expected(error,
                                   parameter->type == BRINE_TRIPLE
                                       ? "three numbers, or keys or arithmetic on the time"
                                       : "a number, or keys or arithmetic on the time",
                                   value);
    bool is_list = value->type == BRINE_VALUE_LIST;
    *key = brine_key_add_text(*key, parameter->name);
    for (size_t i = 0; i < (is_list ? 3 : 1); i++) {
        const brine_value *item = is_list ? &value->items[i] : value;
        bool is_node = item->type == BRINE_VALUE_NODE;
        if (is_node && !check_keys(parameter, item->node, error))
            return false;
        *key = brine_key_join(*key, is_node ? brine_key_of_varying(item->node)
                                            : BRINE_KEY_OF(item->number));
    }
    return true;
}

/* ---- A node's ---- */

bool brine_node_varies(const brine_node *node) {
    return node->written && node->written->varies && !node->uniform;
}

const brine_value *brine_varying_argument(const brine_node *node, const char *name) {
    for (size_t i = 0; brine_node_varies(node) && i < node->written->count; i++) {
        const brine_value *argument = &node->written->arguments[i];
        if (node->written->varies >> i & 1 && strcmp(argument->name, name) == 0)
            return argument;
    }
    return NULL;
}

void brine_parameter_at(const brine_node *node, const brine_parameter *parameter,
                        const brine_tempo *tempo, double time, double *values) {
    const brine_value *given =
        parameter->flags & BRINE_VARIES ? brine_varying_argument(node, parameter->name) : NULL;
    if (given)
        evaluate_parameter(parameter, given, tempo, time, values);
}

void brine_parameters_at(const brine_node *node, const brine_tempo *tempo, double time,
                         void *parameters) {
    for (const brine_parameter *p = node->type->parameters.parameters; p && p->name; p++)
        brine_parameter_at(node, p, tempo, time, (double *)((char *)parameters + p->offset));
}

brine_interval brine_keyed_times(const brine_node *node, const brine_tempo *tempo) {
    brine_interval times = {INFINITY, -INFINITY};
    for (size_t i = 0; brine_node_varies(node) && i < node->written->count; i++) {
        const brine_value *argument = &node->written->arguments[i];
        bool is_list = argument->type == BRINE_VALUE_LIST;
        for (size_t k = 0; node->written->varies >> i & 1 && k < (is_list ? 3 : 1); k++)
            if (is_varying_node(is_list ? &argument->items[k] : argument))
                include_keys((is_list ? &argument->items[k] : argument)->node, tempo, &times);
    }
    return times;
}
