/* From a shot's frames to the world's seconds, and back. */
#pragma once

#include "engine/graph/keys.h"

/* The anchor is at (anchor - 1) / fps. From there, a frame lasts for its time scale over the fps.
 */
typedef struct brine_tempo {
    double fps, anchor;
    double scale;    /* if there are no keys */
    brine_keys keys; /* of the scale, by frame */
    brine_key key;   /* of all but the fps; 0 if the scale is always 1 */
} brine_tempo;

/* The least that a time scale is held to, so that time never stands still. */
#define BRINE_LEAST_TIME_SCALE 1e-4

/* `settings` may be NULL, for the defaults. */
brine_tempo brine_tempo_of(const brine_node *settings);

double brine_frame_time(const brine_tempo *tempo, double frame);
double brine_time_frame(const brine_tempo *tempo, double time);
/* The seconds from the frame before to this one. */
double brine_frame_length(const brine_tempo *tempo, double frame);
/* Frames in each of the world's seconds. */
double brine_frame_rate(const brine_tempo *tempo, double frame);

brine_key brine_key_add_tempo(brine_key key, const brine_tempo *tempo);

/* brine_keys_interpolate at a time. The rates, which may be NULL, are per second. */
bool brine_keys_at(const brine_keys *keys, const brine_tempo *tempo, size_t offset, int components,
                   double time, double *values, double *rates);
