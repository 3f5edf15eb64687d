/* Parallel tasks that can fail, or be cancelled. */
#pragma once

#include "brine_node.h"

/* Like brine_parallel_for. It gives the error of the lowest index that failed. */
typedef bool brine_attempt(void *user, size_t index, int worker, brine_error *error);
bool brine_try_all(brine_context *context, size_t count, brine_attempt *attempt, void *user,
                   brine_error *error);
