/* Unpacking gzip, with zlib. */
#pragma once

#include "brine_node.h"

bool brine_is_gzip(const char *content, size_t size);
/* The unpacked content, with a 0 after it, and its size in place of the packed one. The caller
 * frees it. */
char *brine_gunzip(const char *packed, size_t *size, brine_error *error);
