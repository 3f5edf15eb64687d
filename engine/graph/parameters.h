/* Checking one value against one brine_parameter. Lists of rows are left to arguments.c. */
#pragma once

#include "engine/graph/nodes.h"

/* Writes the value, or the default if `value` is NULL, into `record`, and adds it to `key`. The
 * message continues a sentence that starts with the parameter's name. */
bool brine_parse_parameter(brine_nodes *nodes, const brine_parameter *parameter,
                           const brine_value *value, void *record, brine_key *key,
                           brine_error *error);

/* "must be EXPECTED, not the text 'abc'", and so on. Returns false. */
bool brine_fail_expected(brine_error *error, const char *expected, const brine_value *value);

bool brine_check_limits(const brine_parameter *parameter, double number, brine_error *error);

/* An input's range, as the limits of a parameter of the same name. */
brine_parameter brine_input_range(const brine_input *input);
/* Fails if a field that an author gave is a number outside the range. Graphs of YAML format 1 were
 * written when such numbers were clamped, and keep that meaning. */
bool brine_check_range(const brine_nodes *nodes, const brine_parameter *range,
                       const brine_node *field, brine_error *error);
