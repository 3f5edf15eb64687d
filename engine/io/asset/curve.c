/* Evaluating a file's animation curves. */
#include "engine/io/asset/rig.h"

/* The key that starts the span, and how far along that the time is. The last key's own time is on
 * the span before it, so that it has a rate. Beyond the ends, the span is the one key. */
typedef struct place {
    size_t key, next;
    double share;
} place;

static place place_of(const brine_curve *curve, double time, double nudge) {
    const brine_curve_key *keys = curve->keys;
    double slack = brine_time_slack(time);
    size_t low = 0, high = curve->count - 1;
    if (!high || time + slack < keys[0].time)
        return (place){0};
    if (time - slack > keys[high].time ||
        (time + slack >= keys[high].time && keys[high - 1].span >= BRINE_HELD))
        return (place){high, high};
    while (high - low > 1)
        *(keys[(low + high) / 2].time <= time + slack ? &low : &high) = (low + high) / 2;
    double length = keys[high].time - keys[low].time;
    return length > 0 ? (place){low, high, (time + nudge - keys[low].time) / length}
                      : (place){high, high};
}

static double bezier(double first, double second, double third, double last, double t) {
    double rest = 1 - t;
    return rest * rest * (rest * first + 3 * t * second) + t * t * (3 * rest * third + t * last);
}

/* The curve's parameter at this share of the span's time, by bisection. */
static double parameter_at(double out, double in, double share) {
    brine_interval t = {-0.01, 1.01};
    if (fabs(out - 1.0 / 3) + fabs(in - 1.0 / 3) < 1e-3)
        return share;
    for (int step = 0; step < 52; step++) {
        double middle = (t.low + t.high) / 2;
        *(bezier(0, out, 1 - in, 1, middle) < share ? &t.low : &t.high) = middle;
    }
    return t.low;
}

static double value_at(const brine_curve *curve, place at) {
    const brine_curve_key *from = &curve->keys[at.key], *to = &curve->keys[at.next];
    if (from->span >= BRINE_HELD)
        return (from->span == BRINE_HELD || at.share < 1e-4 ? from : to)->value;
    if (from->span == BRINE_STRAIGHT)
        return from->value + at.share * (to->value - from->value);
    double length = to->time - from->time, out = from->reaches[1], in = to->reaches[0];
    return bezier(from->value, from->value + out * length * from->slopes[1],
                  to->value - in * length * to->slopes[0], to->value,
                  parameter_at(out, in, at.share));
}

double brine_curve_at(const brine_curve *curve, double time, double nudge) {
    return value_at(curve, place_of(curve, time, nudge));
}

void brine_quaternion_at(const brine_curve curves[4], double time, double nudge, double result[4]) {
    place at = place_of(curves, time, nudge);
    double ends[2][4];
    for (int c = 0; c < 4; c++) {
        result[c] = value_at(&curves[c], at);
        ends[0][c] = curves[c].keys[at.key].value;
        ends[1][c] = curves[c].keys[at.next].value;
    }
    if (curves->keys[at.key].span == BRINE_STRAIGHT)
        brine_slerp(ends[0], ends[1], at.share, result);
}
