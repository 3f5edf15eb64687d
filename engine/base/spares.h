/* Large buffers that are wanted again at every frame. Fresh ones cost more than filling them does,
 * since the system must clear their pages. Any thread may call these. */
#pragma once

#include <stddef.h>

typedef struct brine_spares brine_spares;

brine_spares *brine_spares_create(void);
void brine_spares_destroy(brine_spares *spares);

/* Like brine_allocate_buffer. If no spare has this size, all are freed, so that they never add to
 * the most memory that was in use. */
void *brine_spares_take(brine_spares *spares, size_t bytes);
void brine_spares_return(brine_spares *spares, void *buffer, size_t bytes);
