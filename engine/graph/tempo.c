#include "engine/graph/tempo.h"

#include "engine/base/map.h"
#include "engine/graph/graph.h"
#include "engine/graph/varying.h"

static double setting(const brine_node *settings, const char *name, double otherwise) {
    double values[3] = {otherwise};
    if (settings)
        brine_node_setting(settings, name, values);
    return values[0];
}

brine_tempo brine_tempo_of(const brine_node *settings) {
    brine_tempo tempo = {setting(settings, "fps", 24),
                         setting(settings, "time_scale_from", setting(settings, "first_frame", 1)),
                         setting(settings, "time_scale", 1)};
    const brine_value *keyed = settings ? brine_varying_argument(settings, "time_scale") : NULL;
    if (keyed) {
        tempo.keys = brine_keys_of(keyed->node);
        tempo.key = brine_key_add(keyed->node->parameters_key, &tempo.anchor, sizeof tempo.anchor);
    } else if (tempo.scale != 1) {
        tempo.key = BRINE_KEY_OF(((const double[]){tempo.scale, tempo.anchor}));
    }
    return tempo;
}

static bool is_plain(const brine_tempo *tempo) {
    return brine_key_is_0(tempo->key);
}

static double scale_at(const brine_tempo *tempo, double frame) {
    double scale = tempo->scale;
    brine_keys_interpolate(&tempo->keys, offsetof(brine_value_key, value), 1, frame, &scale, NULL);
    return brine_max(scale, BRINE_LEAST_TIME_SCALE);
}

/* Gauss's rule of two points is exact between two keys, where the scale is a cubic. */
static double integrate(const brine_tempo *tempo, double from, double to) {
    double sum = 0;
    for (size_t i = 0; i <= tempo->keys.rows.count; i++) {
        double end =
            i < tempo->keys.rows.count ? brine_min(brine_key_place(&tempo->keys, i), to) : to;
        if (end <= from)
            continue;
        double half = (end - from) / 2, middle = from + half;
        sum += half * (scale_at(tempo, middle - half / sqrt(3)) +
                       scale_at(tempo, middle + half / sqrt(3)));
        from = end;
    }
    return sum;
}

double brine_frame_time(const brine_tempo *tempo, double frame) {
    if (is_plain(tempo))
        return (frame - 1) / tempo->fps;
    return (tempo->anchor - 1 + integrate(tempo, tempo->anchor, frame) -
            integrate(tempo, frame, tempo->anchor)) /
           tempo->fps;
}

/* By bisection, since the scale may jump. A frame that is all but whole is made so. */
double brine_time_frame(const brine_tempo *tempo, double time) {
    double unscaled = time * tempo->fps + 1;
    if (is_plain(tempo))
        return unscaled;
    double reach = fabs(unscaled - tempo->anchor) / BRINE_LEAST_TIME_SCALE;
    brine_interval frames = {tempo->anchor - reach, tempo->anchor + reach};
    for (int i = 0; i < 100 && frames.high - frames.low > 1e-11; i++) {
        double middle = (frames.low + frames.high) / 2;
        *(brine_frame_time(tempo, middle) < time ? &frames.low : &frames.high) = middle;
    }
    return fabs(frames.low - round(frames.low)) < 1e-7 ? round(frames.low) : frames.low;
}

double brine_frame_length(const brine_tempo *tempo, double frame) {
    return (is_plain(tempo) ? 1 : integrate(tempo, frame - 1, frame)) / tempo->fps;
}

double brine_frame_rate(const brine_tempo *tempo, double frame) {
    return tempo->fps / scale_at(tempo, frame);
}

brine_key brine_key_add_tempo(brine_key key, const brine_tempo *tempo) {
    key = brine_key_add(key, &tempo->fps, sizeof tempo->fps);
    return is_plain(tempo) ? key : brine_key_join(key, tempo->key);
}

bool brine_keys_at(const brine_keys *keys, const brine_tempo *tempo, size_t offset, int components,
                   double time, double *values, double *rates) {
    bool has_frames = brine_keys_have_frames(keys);
    double place = has_frames ? brine_time_frame(tempo, time) : time;
    if (!brine_keys_interpolate(keys, offset, components, place, values, rates))
        return false;
    for (int c = 0; rates && has_frames && c < components; c++)
        rates[c] *= brine_frame_rate(tempo, place);
    return true;
}
