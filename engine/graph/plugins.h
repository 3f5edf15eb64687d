/* Node types from shared objects. */
#pragma once

#include "engine/graph/context.h"

/* Gives the context these types, and those of each .so file in the folders of `search_path`, which
 * are separated by colons. NULL takes $BRINE_PLUGIN_PATH. */
bool brine_context_stock(brine_context *context, const brine_family *built_in,
                         const char *search_path, brine_error *error);

/* Whether the engine can rely on what a descriptor declares, its callbacks aside. */
bool brine_check_declaration(const brine_node_type *type, brine_error *error);
