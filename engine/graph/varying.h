/* Parameters that change with time. One that is BRINE_VARIES may be given keys, or arithmetic on
 * keys and the time. Its member holds its value at time 0, and the node's written arguments hold
 * the rest. */
#pragma once

#include "engine/graph/tempo.h"

/* Whether it is uniform, keys, or arithmetic on those and the time. */
bool brine_is_of_time(const brine_node *node);
/* Whether it is, or lists, a node that is not uniform. */
bool brine_value_varies(const brine_value *value);
/* Parses such a value into the parameter's member, and adds it to the key. */
bool brine_parse_varying(const brine_parameter *parameter, const brine_value *value, double *member,
                         brine_key *key, brine_error *error);
/* Of what such a node works out, and not of its labels or its params' names. */
brine_key brine_key_of_varying(const brine_node *node);

bool brine_node_varies(const brine_node *node);
/* NULL unless the parameter of this name varies. */
const brine_value *brine_varying_argument(const brine_node *node, const char *name);
/* Overwrites `values` if the parameter varies. They are held to its range. */
void brine_parameter_at(const brine_node *node, const brine_parameter *parameter,
                        const brine_tempo *tempo, double time, double *values);
/* The same for all the members of a copy of the node's parameters. */
void brine_parameters_at(const brine_node *node, const brine_tempo *tempo, double time,
                         void *parameters);
/* The times from the first to the last key of any parameter; low is above high if there are none.
 */
brine_interval brine_keyed_times(const brine_node *node, const brine_tempo *tempo);
