#include "engine/io/units.h"

#include <ctype.h>

/* A name of more than two letters may also end in a plural s. Lengths are those of NIST SP 811. */
static const struct {
    brine_unit unit;
    const char *names[8];
} known[] = {
    {{1, 1}, {"m", "metre", "meter"}},
    {{1e-6, 1}, {"um", "\u00b5m", "\u03bcm", "\xb5m", "micron", "micrometre", "micrometer"}},
    {{1e-3, 1}, {"mm", "millimetre", "millimeter"}},
    {{1e-2, 1}, {"cm", "centimetre", "centimeter"}},
    {{1e-1, 1}, {"dm", "decimetre", "decimeter"}},
    {{1e3, 1}, {"km", "kilometre", "kilometer"}},
    {{0.0254, 1}, {"in", "inch", "inches"}},
    {{0.3048, 1}, {"ft", "foot", "feet"}},
    {{1200.0 / 3937, 1}, {"ftus", "usft"}},
    {{0.9144, 1}, {"yd", "yard"}},
    {{1.8288, 1}, {"fathom"}},
    {{1609.344, 1}, {"mi", "mile"}},
    {{1852, 1}, {"nmi"}},
    {{1, 0, 1}, {"s", "sec", "second"}},
    {{1, 0, 1}, {"frame"}}, /* left as it is, for a node's velocity_scale to convert */
    {{1e-3, 0, 1}, {"ms", "msec", "millisecond"}},
    {{60, 0, 1}, {"min", "minute"}},
    {{3600, 0, 1}, {"h", "hr", "hour"}},
    {{86400, 0, 1}, {"day"}},
    {{1, 1, -1}, {"mps", "ms-1", "ms^-1", "ms\u207b\u00b9"}},
    {{1 / 3.6, 1, -1}, {"kmh", "kph"}},
    {{0.44704, 1, -1}, {"mph"}},
    {{1852.0 / 3600, 1, -1}, {"kn", "kt", "kts", "knot"}},
    {{1, 0, 0, 1}, {"cycle", "cyc", "turn", "rev"}},
    {{BRINE_RADIAN, 0, 0, 1}, {"rad", "radian"}},
    {{1.0 / 360, 0, 0, 1}, {"deg", "degree", "\u00b0", "\xb0"}},
    {{1, 0, -1, 1}, {"hz", "hertz", "cps"}},
    {{1e-3, 0, -1, 1}, {"mhz"}},
    {{1}, {"1"}},
};

/* Any case will do, except that mS and kN are siemens and newtons. */
static bool look_up(brine_text name, brine_unit *unit) {
    if (brine_text_length(name) == 2 && islower((unsigned char)name.start[0]) &&
        isupper((unsigned char)name.start[1]))
        return false;
    bool is_plural = brine_text_length(name) > 3 && strchr("sS", name.end[-1]);
    brine_text singular = {name.start, name.end - is_plural};
    for (size_t i = 0; i < BRINE_COUNT_OF(known); i++) {
        if (brine_text_is_any(name, known[i].names) ||
            brine_text_is_any(singular, known[i].names)) {
            *unit = known[i].unit;
            return true;
        }
    }
    return false;
}

static bool take(brine_text *rest, const char *start) {
    bool found = brine_text_starts(*rest, start);
    rest->start += found ? strlen(start) : 0;
    return found;
}

/* Takes one like 2, ^2, **-1 or a superscript off `rest`. It is 1 if there is none. */
static int take_power(brine_text *rest) {
    static const char *const digits[][3] = {
        {"1", "\u00b9", "\xb9"}, {"2", "\u00b2", "\xb2"}, {"3", "\u00b3", "\xb3"}};
    brine_text ahead = *rest;
    if (!take(&ahead, "^"))
        take(&ahead, "**");
    int sign = take(&ahead, "-") || take(&ahead, "\u207b") ? -1 : 1;
    for (int i = 0; i < 9; i++) {
        if (take(&ahead, digits[i / 3][i % 3])) {
            *rest = ahead;
            return sign * (i / 3 + 1);
        }
    }
    return 1;
}

/* The longest name wins, so ms is a millisecond, and m2s is two names. */
static bool take_name(brine_text *rest, brine_unit *unit) {
    for (int length = (int)brine_min(brine_text_length(*rest), 12); length > 0; length--) {
        const char *end = rest->start + length;
        if ((end == rest->end || !isalpha((unsigned char)*end)) &&
            look_up((brine_text){rest->start, end}, unit)) {
            rest->start = end;
            return true;
        }
    }
    return false;
}

enum {
    LONGEST_UNIT = 64 /* in bytes, which bounds the recursion and the powers */
};

/* As far as a closing bracket. A slash divides by the one factor after it. */
static bool take_product(brine_text *rest, brine_unit *product) {
    *product = (brine_unit){1};
    do {
        brine_unit factor;
        int sign = take(rest, "/") || take(rest, "per ") ? -1 : 1;
        *rest = brine_text_trim(*rest);
        if (!(take(rest, "(") ? take_product(rest, &factor) && take(rest, ")")
                              : take_name(rest, &factor)))
            return false;
        int power = sign * take_power(rest);
        *product = (brine_unit){
            product->scale * pow(factor.scale, power), product->length + power * factor.length,
            product->time + power * factor.time, product->angle + power * factor.angle};
        while (take(rest, " ") || take(rest, "*") || take(rest, ".") || take(rest, "\u00b7"))
            ;
    } while (!brine_text_is_empty(*rest) && *rest->start != ')');
    return true;
}

bool brine_unit_parse(brine_text text, brine_unit *unit) {
    text = brine_text_trim(text);
    return brine_text_length(text) <= LONGEST_UNIT && take_product(&text, unit) &&
           brine_text_is_empty(text);
}

/* ---- Headings ---- */

/* The bracket that the last one closes; or NULL. */
static const char *last_opening(brine_text text) {
    int depth = 0;
    for (const char *at = text.end; at-- > text.start;) {
        depth += (*at == ')' || *at == ']') - (*at == '(' || *at == '[');
        if (depth <= 0)
            return depth == 0 && (*at == '(' || *at == '[') ? at : NULL;
    }
    return NULL;
}

static brine_heading trimmed(brine_text name, brine_text unit) {
    return (brine_heading){brine_text_trim(name), brine_text_trim(unit)};
}

brine_heading brine_heading_parse(brine_text text) {
    static const char wide_opening[] = "\uff08", wide_closing[] = "\uff09"; /* as in East Asia */
    const ptrdiff_t wide = sizeof wide_opening - 1;
    text = brine_text_trim(text);
    const char *open = memmem(text.start, (size_t)(text.end - text.start), wide_opening, wide);
    if (open && text.end - open >= 2 * wide && memcmp(text.end - wide, wide_closing, wide) == 0)
        return trimmed((brine_text){text.start, open}, (brine_text){open + wide, text.end - wide});
    open = last_opening(text);
    if (!open || (*open == '[' && text.end - open == 3 && strchr("0123xyzXYZ", open[1])))
        return (brine_heading){text, {text.end, text.end}};
    return trimmed((brine_text){text.start, open}, (brine_text){open + 1, text.end - 1});
}

/* The "in" of radius_in is more often a word than an inch. */
bool brine_heading_parse_suffix(brine_text text, brine_unit_test *fits, brine_heading *heading) {
    for (const char *at = text.start; at < text.end && at < text.start + LONGEST_UNIT; at++) {
        brine_text rest = {at + 1, text.end};
        brine_unit unit;
        if (!strchr("_/ ", *at) || (*at == '_' && brine_text_is(rest, "in")))
            continue;
        take(&rest, "/");
        take(&rest, "in ");
        *heading = trimmed((brine_text){text.start, at}, rest);
        if (brine_unit_parse(rest, &unit) && fits(heading->name, unit))
            return true;
    }
    return false;
}
