/* The part of brine_base.h's lattices that plugins do not see. */
#pragma once

#include "brine_base.h"

/* Sorts along this axis, then along the next and the last, and removes repeats. */
void brine_places_sort(brine_places *places, int axis);
