#pragma once

#include "brine.h"

/* Tells the context's watch of the files that brine_looks_read would open, and opens no picture. */
void brine_looks_note_files(brine_context *context, const brine_geometry *mesh);
