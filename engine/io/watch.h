/* Files that have been read, to tell later whether any has changed. Safe from any thread. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct brine_watch brine_watch;

brine_watch *brine_watch_create(void);
void brine_watch_destroy(brine_watch *watch);

/* Call it before reading. The file need not exist, and the watch may be NULL. */
void brine_watch_note(brine_watch *watch, const char *path);
/* The same, for a file that another refers to, as a .gltf does to its .bin. `referrer` is the path
 * that the graph gives, and may be NULL. */
void brine_watch_note_referred(brine_watch *watch, const char *path, const char *referrer);
bool brine_watch_changed(brine_watch *watch);
void brine_watch_forget(brine_watch *watch);
/* When it was made or last forgot, as brine_now tells it; 0 if it is NULL. */
double brine_watch_since(brine_watch *watch);

/* The first is NULL past the last. No other thread may be using the watch. */
const char *brine_watch_path(const brine_watch *watch, size_t index);
const char *brine_watch_referrer(const brine_watch *watch, size_t index);
