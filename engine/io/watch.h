/* Files that have been read, to tell later whether any has changed. Safe from any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct brine_watch brine_watch;

brine_watch *brine_watch_create(void);
void brine_watch_destroy(brine_watch *watch);

/* Call it before reading. The file need not exist, and the watch may be NULL. */
void brine_watch_note(brine_watch *watch, const char *path);
bool brine_watch_changed(brine_watch *watch);
/* NULL past the last. No other thread may be using the watch. */
const char *brine_watch_path(const brine_watch *watch, size_t index);
void brine_watch_forget(brine_watch *watch);
