/* Tests that run the quick form of a case of `tools/validate`. */
#pragma once

#include "tests/support/check.h"

/* `state` points to the group's script and the case's name. */
void test_case(void **state);
void test_long_case(void **state);

#define CASE_OF(group, name, test)                                                                 \
    { name, test, .initial_state = (void *)(group ".lua " name) }
