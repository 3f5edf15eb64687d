/* Roots, powers and trigonometry. Each is defined for every input, so none can give NaN. */
#include "nodes/math/operation.h"

static double sqrt_exact(double a, double b) {
    return sqrt(brine_max(a, 0));
}

static brine_spread sqrt_spread(brine_interval a, brine_interval b) {
    brine_interval value = {sqrt_exact(a.low, 0), sqrt_exact(a.high, 0)};
    return (brine_spread){value, 0.5 / value.low};
}

BRINE_INLINE vdual sqrt_vector(vdual a, vdual b) {
    vfloat root = vsqrt(vmax(a.value, vsplat(0)));
    return vdual_chain(root, a, 0.5F * vinverse(root));
}

BRINE_OPERATION(sqrt);

BRINE_ONCE brine_node_type BRINE_TYPE(sqrt) = {
    .name = "sqrt",
    .doc = "The square root, and 0 below 0.",
    .example = "b.sqrt(b.position() + 5)",
    BRINE_OPERATION_CALLBACKS(sqrt),
    .inputs = brine_one_operand,
};

static double exp_exact(double a, double b) {
    return exp(brine_clamp(a, -87, 87));
}

static brine_spread exp_spread(brine_interval a, brine_interval b) {
    brine_interval value = {exp_exact(a.low, 0) * (1 - 1e-6), exp_exact(a.high, 0) * (1 + 1e-6)};
    return (brine_spread){value, value.high};
}

BRINE_INLINE vdual exp_vector(vdual a, vdual b) {
    vfloat power = vexp(a.value);
    return vdual_chain(power, a, vwhere(a.value < 87, power));
}

BRINE_OPERATION(exp);

BRINE_ONCE brine_node_type BRINE_TYPE(exp) = {
    .name = "exp",
    .doc = "e to the power of the input, which is held within 87 of 0.",
    .example = "b.exp(b.position())",
    BRINE_OPERATION_CALLBACKS(exp),
    .inputs = brine_one_operand,
};

static double log_exact(double a, double b) {
    return log(brine_clamp(a, 1e-30, 3e38));
}

static brine_spread log_spread(brine_interval a, brine_interval b) {
    brine_interval value = {log_exact(a.low, 0), log_exact(a.high, 0)};
    return (brine_spread){brine_round_out(value, 1 + brine_magnitude(value)),
                          1 / brine_max(a.low, 0)};
}

BRINE_INLINE vdual log_vector(vdual a, vdual b) {
    return vdual_chain(vlog(a.value), a, vinverse(vmax(a.value, vsplat(0))));
}

BRINE_OPERATION(log);

BRINE_ONCE brine_node_type BRINE_TYPE(log) = {
    .name = "log",
    .doc = "The natural logarithm of the input, which is held above 1e-30.",
    .example = "b.log(b.position() + 5)",
    BRINE_OPERATION_CALLBACKS(log),
    .inputs = brine_one_operand,
};

static double power_exact(double a, double b) {
    if (b == 0)
        return 1;
    return a == 0 || (a < 0 && b != floor(b)) ? 0 : pow(a, b);
}

static brine_spread power_spread(brine_interval a, brine_interval b) {
    brine_interval size = brine_absolute(a), logarithm = log_spread(size, size).value;
    brine_interval exponent = brine_product(logarithm, b);
    brine_interval value =
        exp_spread(brine_round_out(exponent, brine_magnitude(exponent)), b).value;
    bool whole = b.low == b.high && b.low == floor(b.low);
    brine_interval lower = brine_product(logarithm, (brine_interval){b.low - 1, b.high - 1});
    double slope = brine_times(brine_magnitude(b), exp(lower.high));
    if (a.low > 1e-30)
        return (brine_spread){value, slope, value.high * brine_magnitude(logarithm)};
    value.low = whole && fmod(b.low, 2) == 0 ? 0 : -value.high;
    return (brine_spread){value, b.low >= 1 ? slope : INFINITY, INFINITY};
}

BRINE_INLINE vdual power_vector(vdual a, vdual b) {
    vfloat logarithm = vlog(vabs(a.value));
    vint whole = vfloor(b.value) == b.value;
    vint odd = vfloor(0.5F * b.value) != 0.5F * b.value;
    vfloat power = vflip(vexp(logarithm * b.value), vwhere(odd, a.value));
    power = vwhere((a.value > 0) | (whole & (a.value < 0)) | (b.value == 0), power);
    return vdual_chain2(power, a, b.value * power * vinverse(a.value), b, power * logarithm);
}

BRINE_OPERATION(power);

BRINE_ONCE brine_node_type BRINE_TYPE(power) = {
    .name = "power",
    .doc = "a ^ b, and 0 where that is not a real number.",
    .example = "b.position() ^ 2 + (b.position().x + 5) ^ b.noise {}",
    BRINE_OPERATION_CALLBACKS(power),
    .inputs = brine_two_operands,
};

static double sin_exact(double a, double b) {
    return sin(a);
}

static bool reaches_phase(brine_interval a, double phase) {
    return floor((a.high - phase) / (2 * BRINE_PI)) >= ceil((a.low - phase) / (2 * BRINE_PI));
}

static brine_spread sin_spread(brine_interval a, brine_interval b) {
    brine_interval value = {-1, 1};
    if (brine_magnitude(a) < 1e6) {
        value = brine_between(sin(a.low), sin(a.high));
        value.low = reaches_phase(a, -BRINE_PI / 2) ? -1 : value.low;
        value.high = reaches_phase(a, BRINE_PI / 2) ? 1 : value.high;
    }
    return (brine_spread){brine_round_out(value, 1), 1};
}

BRINE_INLINE vdual sin_vector(vdual a, vdual b) {
    vfloat sine, cosine;
    vsincos(vwiden(a.value), &sine, &cosine);
    return vdual_chain(sine, a, cosine);
}

BRINE_OPERATION(sin);

BRINE_ONCE brine_node_type BRINE_TYPE(sin) = {
    .name = "sin",
    .doc = "The sine of radians, like math.sin.",
    .example = "b.sin(b.position() * 3)",
    BRINE_OPERATION_CALLBACKS(sin),
    .inputs = brine_one_operand,
};

static double cos_exact(double a, double b) {
    return cos(a);
}

static brine_spread cos_spread(brine_interval a, brine_interval b) {
    return sin_spread((brine_interval){a.low + BRINE_PI / 2, a.high + BRINE_PI / 2}, b);
}

BRINE_INLINE vdual cos_vector(vdual a, vdual b) {
    vfloat sine, cosine;
    vsincos(vwiden(a.value), &sine, &cosine);
    return vdual_chain(cosine, a, -sine);
}

BRINE_OPERATION(cos);

BRINE_ONCE brine_node_type BRINE_TYPE(cos) = {
    .name = "cos",
    .doc = "The cosine of radians, like math.cos.",
    .example = "b.cos(b.position() * 3)",
    BRINE_OPERATION_CALLBACKS(cos),
    .inputs = brine_one_operand,
};

static brine_spread atan2_spread(brine_interval a, brine_interval b) {
    if (b.low <= 0 && a.low <= 0 && a.high >= 0) /* the cut, or the origin */
        return (brine_spread){brine_round_out((brine_interval){-BRINE_PI, BRINE_PI}, 1), INFINITY,
                              INFINITY};
    brine_interval value = brine_hull(brine_between(atan2(a.low, b.low), atan2(a.low, b.high)),
                                      brine_between(atan2(a.high, b.low), atan2(a.high, b.high)));
    double slope = 1 / hypot(brine_absolute(a).low, brine_absolute(b).low);
    return (brine_spread){brine_round_out(value, 1), slope, slope};
}

BRINE_INLINE vdual atan2_vector(vdual a, vdual b) {
    static const float series[] = {1,       -1.F / 3,  1.F / 5,  -1.F / 7,
                                   1.F / 9, -1.F / 11, 1.F / 13, -1.F / 15};
    const float quarter = (float)(BRINE_PI / 2);
    vfloat y = vabs(a.value), x = vabs(b.value);
    vfloat tangent = vmin(x, y) / vmax(vmax(x, y), vsplat(1e-37F));
    tangent /= 1.0F + vsqrt(vfma(tangent, tangent, vsplat(1))); /* of half the angle */
    vfloat angle = 2.0F * tangent * vpolynomial(tangent * tangent, series, 8);
    angle = vselect(y > x, quarter - angle, angle);
    angle = vselect(b.value < 0, 2 * quarter - angle, angle);
    vfloat scale = vinverse(x * x + y * y);
    return vdual_chain2(vflip(angle, a.value), a, b.value * scale, b, -a.value * scale);
}

#define atan2_exact atan2
BRINE_OPERATION(atan2);

BRINE_ONCE brine_node_type BRINE_TYPE(atan2) = {
    .name = "atan2",
    .doc = "The angle in radians of the point (b, a), like math.atan(a, b).",
    .example = "b.atan2(b.position().z, b.position().x)",
    BRINE_OPERATION_CALLBACKS(atan2),
    .inputs = brine_two_operands,
};
