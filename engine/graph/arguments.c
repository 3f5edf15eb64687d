#include "engine/graph/arguments.h"

#include "engine/base/error.h"
#include "engine/graph/parameters.h"
#include "engine/graph/varying.h"
#include "engine/graph/written.h"
#include <string.h>

enum {
    MAX_SLOTS = 64
};

/* The places that arguments can go, inputs first, and the argument that each has received. */
typedef struct slots {
    const char *names[MAX_SLOTS];
    const brine_value *given[MAX_SLOTS];
    size_t count, input_count;
    bool repeats;      /* the last input takes all further arguments that have no name */
    bool gathers;      /* the first parameter does, as there are no inputs */
    brine_value spill; /* those arguments, as a list */
} slots;

static void declare_slots(slots *slots, const brine_input *inputs, const brine_record *record) {
    memset(slots, 0, sizeof *slots);
    for (const brine_input *input = inputs; input && input->name; input++) {
        slots->names[slots->count++] = input->name;
        slots->repeats = input->flags & BRINE_REPEATS;
    }
    slots->input_count = slots->count;
    slots->gathers =
        !slots->count && record->parameters && record->parameters->flags & BRINE_GATHERS;
    for (const brine_parameter *p = record->parameters; p && p->name && slots->count < MAX_SLOTS;
         p++)
        slots->names[slots->count++] = p->name;
}

static bool give(slots *slots, size_t slot, const brine_value *value, brine_error *error) {
    if (slots->given[slot])
        return brine_fail(error, "'%s' is given twice", slots->names[slot]);
    slots->given[slot] = value;
    return true;
}

/* Where an input and a parameter share a name, nodes go to the input, unless they are keys or
 * arithmetic on the time. */
static bool give_by_name(slots *slots, const brine_value *value, brine_error *error) {
    size_t first = SIZE_MAX, last = 0;
    for (size_t slot = slots->count; slot-- > 0;) {
        if (strcmp(slots->names[slot], value->name) != 0)
            continue;
        last = first == SIZE_MAX ? slot : last;
        first = slot;
    }
    if (first != SIZE_MAX)
        return give(slots,
                    first != last && value->type == BRINE_VALUE_NODE &&
                            !brine_is_of_time(value->node)
                        ? first
                        : last,
                    value, error);
    brine_suggestion suggestion = {.wrong = value->name};
    for (size_t slot = 0; slot < slots->count; slot++)
        if (slot != slots->input_count || !slot || strcmp(slots->names[slot], *slots->names) != 0)
            brine_suggestion_offer(&suggestion, slots->names[slot]);
    brine_fail(error, "unknown parameter '%.80s'", value->name);
    return brine_error_suggest(error, &suggestion);
}

/* Arguments without names come first. */
static bool distribute(slots *slots, const brine_value *arguments, size_t count,
                       brine_error *error) {
    size_t unnamed = 0;
    while (unnamed < count && !arguments[unnamed].name)
        unnamed++;
    for (size_t i = 0; i < unnamed; i++) {
        if (slots->gathers || (slots->repeats && i + 1 == slots->input_count)) {
            slots->spill = (brine_value){
                .type = BRINE_VALUE_LIST, .items = arguments + i, .count = unnamed - i};
            slots->given[i] = &slots->spill;
            break;
        }
        if (i == slots->count)
            return brine_fail(error, "takes at most %zu values, not %zu", slots->count, unnamed);
        slots->given[i] = &arguments[i];
    }
    for (size_t i = unnamed; i < count; i++)
        if (!give_by_name(slots, &arguments[i], error))
            return false;
    return true;
}

const brine_node *brine_parse_field(brine_nodes *nodes, const brine_value *value,
                                    brine_error *error) {
    if (value->type == BRINE_VALUE_NODE)
        return value->node;
    if (value->type == BRINE_VALUE_NUMBER && fabs(value->number) <= BRINE_HUGE) {
        brine_value number = {.type = BRINE_VALUE_NUMBER, .number = value->number};
        return brine_nodes_add(nodes, "constant", &number, 1, error);
    }
    if (value->type == BRINE_VALUE_LIST && value->count == 3) {
        const brine_node *vector = brine_nodes_add(nodes, "vector", value->items, 3, error);
        if (!vector)
            brine_error_prepend(error, "is not a triple: ");
        return vector;
    }
    brine_fail_expected(
        error, value->type == BRINE_VALUE_NUMBER ? "finite" : "a node, a number or a triple",
        value);
    return NULL;
}

/* An empty list is an input that was left out. */
static const brine_node *parse_list(brine_nodes *nodes, const brine_input *input,
                                    const brine_value *value, brine_error *error) {
    bool is_list = value->type == BRINE_VALUE_LIST;
    const brine_value *items = is_list ? value->items : value;
    size_t count = is_list ? value->count : 1;
    for (const brine_value *item = items; item < items + count; item++) {
        if (item->type != BRINE_VALUE_NODE || (is_list && item->name)) {
            brine_fail(error, "must be a list of nodes, without names or tables in it");
            return NULL;
        }
    }
    if (count)
        return brine_nodes_add(
            nodes, "bundle",
            &(brine_value){"members", BRINE_VALUE_LIST,
                           .items = is_list ? items : &(brine_value){.node = value->node},
                           .count = count},
            1, error);
    return brine_parse_field(
        nodes, &(brine_value){.type = BRINE_VALUE_NUMBER, .number = input->initial}, error);
}

static bool parse_inputs(brine_nodes *nodes, const slots *slots, brine_node *draft,
                         brine_error *error) {
    const brine_value *last = slots->repeats ? slots->given[slots->input_count - 1] : NULL;
    const brine_value *list = last && last->type == BRINE_VALUE_LIST ? last : NULL;
    bool optional =
        slots->repeats && draft->type->inputs[slots->input_count - 1].flags & BRINE_OPTIONAL;
    if (list && list->count == 0 && !optional)
        return brine_fail(error, "'%s' is empty", slots->names[slots->input_count - 1]);
    draft->input_count = slots->input_count - 1 + (list ? list->count : last || !optional);
    const brine_node **inputs =
        brine_arena_allocate(&nodes->arena, draft->input_count, sizeof(const brine_node *));
    if (!(draft->inputs = inputs))
        return brine_fail_memory(error);
    for (size_t i = 0; i < draft->input_count; i++) {
        const brine_input *input = brine_input_at(draft->type, i);
        brine_value initial = {.type = BRINE_VALUE_NUMBER, .number = input->initial};
        const brine_value *value = list && (input->flags & BRINE_REPEATS)
                                       ? &list->items[i + 1 - slots->input_count]
                                       : slots->given[i];
        if (!value && !(input->flags & (BRINE_DEFAULTED | BRINE_OPTIONAL)))
            return brine_fail(error, "'%s' is missing", input->name);
        if (value && value->type == BRINE_VALUE_LIST && (input->flags & BRINE_REPEATS))
            return brine_fail(error, "'%s' has a table in it (table.unpack spreads a list)",
                              input->name);
        inputs[i] = value && input->flags & BRINE_LIST
                        ? parse_list(nodes, input, value, error)
                        : brine_parse_field(nodes, value ? value : &initial, error);
        if (!inputs[i])
            return brine_error_prepend(error, "'%s' ", input->name);
        brine_parameter range = brine_input_range(input);
        if (value && !brine_check_range(nodes, &range, inputs[i], error))
            return false;
    }
    return true;
}

static bool parse_record(brine_nodes *nodes, const slots *slots, const brine_record *record,
                         void *parsed, brine_key *key, brine_error *error);

static bool parse_row(brine_nodes *nodes, const brine_record *record, const brine_value *row,
                      void *parsed, brine_key *key, brine_error *error) {
    if (row->type != BRINE_VALUE_LIST || row->name)
        return brine_fail_expected(error, "a table without a name", row);
    slots columns;
    declare_slots(&columns, NULL, record);
    return distribute(&columns, row->items, row->count, error) &&
           parse_record(nodes, &columns, record, parsed, key, error);
}

static bool parse_rows(brine_nodes *nodes, const brine_parameter *parameter,
                       const brine_value *value, void *record, brine_key *key, brine_error *error) {
    if (!value)
        return true;
    if (value->type != BRINE_VALUE_LIST)
        return brine_fail_expected(error, "a list of tables", value);
    char *rows = brine_arena_allocate(&nodes->arena, value->count, parameter->row.size);
    if (!rows)
        return brine_fail_memory(error);
    for (size_t i = 0; i < value->count; i++) {
        brine_key own = {{0}};
        if (!parse_row(nodes, &parameter->row, &value->items[i], rows + i * parameter->row.size,
                       &own, error))
            return brine_error_prepend(error, "row %zu: ", i + 1);
        *key = brine_key_add(brine_key_add_text(*key, parameter->name), &own, sizeof own);
    }
    *(brine_rows *)((char *)record + parameter->offset) = (brine_rows){rows, value->count};
    return true;
}

static bool parse_record(brine_nodes *nodes, const slots *slots, const brine_record *record,
                         void *parsed, brine_key *key, brine_error *error) {
    for (size_t slot = slots->input_count; slot < slots->count; slot++) {
        const brine_parameter *parameter = &record->parameters[slot - slots->input_count];
        const brine_value *value = slots->given[slot];
        if (!value && (parameter->flags & BRINE_REQUIRED))
            return brine_fail(error, "'%s' is missing", parameter->name);
        if (!(parameter->type == BRINE_ROWS ? parse_rows : brine_parse_parameter)(
                nodes, parameter, value, parsed, key, error))
            return brine_error_prepend(error, "'%s' ", parameter->name);
    }
    return true;
}

static bool keep_written(brine_nodes *nodes, const slots *slots, brine_node *draft) {
    size_t count = 0;
    for (size_t slot = 0; slot < slots->count; slot++)
        count += slots->given[slot] != NULL;
    brine_written *written = brine_arena_allocate(&nodes->arena, 1, sizeof *written);
    brine_value *kept = brine_arena_allocate(&nodes->arena, count, sizeof *kept);
    if (!written || !kept)
        return false;
    *written = (brine_written){kept, count, nodes->folder, .format = nodes->format};
    draft->written = written;
    for (size_t slot = 0; slot < slots->count; slot++) {
        if (!slots->given[slot]) {
            if (slot >= slots->input_count &&
                draft->type->parameters.parameters[slot - slots->input_count].flags &
                    BRINE_INFERRED)
                written->links = brine_key_add_text(written->links, slots->names[slot]);
            continue;
        }
        *kept = *slots->given[slot];
        kept->name = slots->names[slot];
        if (slot >= slots->input_count) {
            written->links = brine_key_add_links(written->links, kept);
            written->varies |= (uint64_t)brine_value_varies(kept) << (kept - written->arguments);
        }
        if (!brine_copy_value(&nodes->arena, kept++))
            return false;
    }
    return true;
}

bool brine_parse_arguments(brine_nodes *nodes, const brine_value *arguments, size_t count,
                           brine_node *draft, brine_error *error) {
    const brine_record *record = &draft->type->parameters;
    void *parameters = brine_arena_allocate(&nodes->arena, 1, record->size);
    if (!(draft->parameters = parameters))
        return brine_fail_memory(error);
    slots slots;
    declare_slots(&slots, draft->type->inputs, record);
    /* b.sphere(2) would set its centre. */
    bool all_optional =
        !slots.input_count && slots.count && !(record->parameters->flags & BRINE_REQUIRED);
    if (count && !arguments->name && (all_optional || draft->type->flags & BRINE_NAMED))
        return brine_fail(error, "its parameters need their names, as in %s", draft->type->example);
    return distribute(&slots, arguments, count, error) &&
           parse_inputs(nodes, &slots, draft, error) &&
           parse_record(nodes, &slots, record, parameters, &draft->parameters_key, error) &&
           (!nodes->is_authored || keep_written(nodes, &slots, draft) || brine_fail_memory(error));
}

bool brine_add_parameters(brine_nodes *nodes, const brine_value *more, size_t count,
                          brine_node *draft, brine_error *error) {
    const brine_written *written = draft->written;
    const brine_record *record = &draft->type->parameters;
    void *parameters = brine_arena_allocate(&nodes->arena, 1, record->size);
    if (!(draft->parameters = parameters))
        return brine_fail_memory(error);
    slots slots;
    declare_slots(&slots, draft->type->inputs, record);
    const char *folder = nodes->folder;
    int format = nodes->format;
    nodes->folder = written->folder;
    nodes->format = written->format;
    draft->parameters_key = (brine_key){{0}};
    bool ok = distribute(&slots, written->arguments, written->count, error) &&
              distribute(&slots, more, count, error) &&
              parse_record(nodes, &slots, record, parameters, &draft->parameters_key, error) &&
              (keep_written(nodes, &slots, draft) || brine_fail_memory(error));
    nodes->folder = folder;
    nodes->format = format;
    return ok;
}
