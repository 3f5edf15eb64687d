/* Tests that run the quick form of a case of `tools/validate`. */
#pragma once

#include "tests/support/check.h"

/* `state` points to the group's script and the case's name. */
void test_case(void **state);
void test_long_case(void **state);
void test_case_with_data(void **state); /* a long one, on Blender's cache */

#define CASE_OF(group, name, test)                                                                 \
    { name, test, .initial_state = (void *)(group ".lua " name) }
