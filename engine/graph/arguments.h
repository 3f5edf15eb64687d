/* Turning the values that a script gives into a node's inputs and parameters. */
#pragma once

#include "engine/graph/nodes.h"

/* Fills the inputs, parameters and parameters_key of a draft that has its type. */
bool brine_parse_arguments(brine_nodes *nodes, const brine_value *arguments, size_t count,
                           brine_node *draft, brine_error *error);

/* Gives a copy of an author's node more parameters, by name, just as if they had been written. */
bool brine_add_parameters(brine_nodes *nodes, const brine_value *more, size_t count,
                          brine_node *draft, brine_error *error);

/* The node that a value stands for: itself, or a constant for a number or a triple. */
const brine_node *brine_parse_field(brine_nodes *nodes, const brine_value *value,
                                    brine_error *error);
