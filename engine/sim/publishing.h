/* Binds the frames that `publish` has copied to the solvers of the published graph, by their
 * recipes. No later solver or key then has a say in finding them. */
#pragma once

#include "brine_node.h"

/* `copy` is the published form of `original`, with copies of some of the frames that it reads in
 * its cache. `frame` is the last that is published. */
bool brine_bind_published(const brine_graph *original, const brine_graph *copy, int frame,
                          brine_error *error);
