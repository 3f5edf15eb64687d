#pragma once

#include <stddef.h>
#include <stdint.h>

/* Aborts if a reader fails without a message, or finds more points than there are bytes. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
