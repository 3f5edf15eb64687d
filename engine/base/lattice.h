/* The part of brine_base.h's lattices that plugins do not see. */
#pragma once

#include "brine_base.h"

/* Sorts by x, then y, then z, and removes repeats. */
void brine_places_sort(brine_places *places);
