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
