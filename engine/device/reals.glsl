// A double, for positions. With PAIRS it is the sum of two floats, for cards that have no doubles:
// 48 bits, and a float's range (Dekker, A Floating-Point Technique for Extending the Available
// Precision, 1971).
#ifndef PAIRS

#define real double
#define real_of_bits(bits) packDouble2x32(unpackUint2x32(bits))
#define real_bits(a) packUint2x32(unpackDouble2x32(a))
#define real_widen(a) double(a)
#define real_narrow(a) float(a)
#define real_of_integer(a) double(a)
#define real_truncate(a) int64_t(a)
#define real_negate(a) (-(a))
#define real_add(a, b) ((a) + (b))
#define real_multiply(a, b) ((a) * (b))
#define real_divide(a, b) ((a) / (b))
#define llvm_floor_f64 floor
#define llvm_sqrt_f64 sqrt
#define llvm_fabs_f64 abs
#define same(a, b) ((a) == (b))
#define below(a, b) ((a) < (b))
#define at_most(a, b) ((a) <= (b))

#else

// The bits of its two floats, and then its own: a compiler may copy any 8 bytes as a double.
#define real uvec4
#define parts(a) uintBitsToFloat((a).xy)

// The second float is under half of the first's last place, so it adds to that one's digits.
real real_of_parts(float high, float low) {
    uint bits = floatBitsToUint(high), exponent = bits >> 23 & 255u;
    uint64_t whole = exponent == 0 ? 0ul : uint64_t(exponent == 255 ? 2047 : exponent + 896) << 52;
    whole |= exponent == 0 ? 0ul : uint64_t(bits & 0x7fffffu) << 29;
    low = exponent < 60 || exponent == 255 ? 0.0 : low;
    float rest = ldexp(high < 0.0 ? -low : low, 179 - int(max(exponent, 60u)));
    whole += uint64_t(int64_t(int(rest < 0.0 && (bits & 0x7fffffu) == 0 ? 2.0 * rest : rest)));
    return real(bits, floatBitsToUint(low), unpackUint2x32(whole | uint64_t(bits >> 31) << 63));
}

vec2 exact_sum(float a, float b) {
    precise float sum = a + b, share = sum - a, rest = (a - (sum - share)) + (b - share);
    return vec2(sum, abs(sum) <= 3.4e38 ? rest : 0.0);
}

real real_of_sum(float a, float b) {
    vec2 sum = exact_sum(a, b);
    return real_of_parts(sum.x, sum.y);
}

real real_of_bits(uint64_t bits) {
    uvec2 words = unpackUint2x32(bits);
    int own = int(words.y >> 20 & 2047u), exponent = clamp(own - 896, 0, 255);
    uint digits = exponent > 0 && (exponent < 255 || own == 2047) ? uint(bits >> 29) & 0x7fffffu : 0u;
    float low = exponent > 52 && exponent < 255 ? ldexp(float(words.x & 0x1fffffffu), exponent - 179) : 0.0;
    vec2 sum = exact_sum(uintBitsToFloat(uint(exponent) << 23 | digits), low);
    return real(floatBitsToUint(sum) ^ (words.y & 0x80000000u), words);
}

#define real_bits(a) packUint2x32((a).zw)
#define real_widen(a) real_of_parts(a, 0.0)
#define real_narrow(a) parts(a).x
#define real_negate(a) ((a) ^ uvec4(0x80000000u, 0x80000000u, 0u, 0x80000000u))

real real_of_integer(int64_t a) {
    return real_of_sum(float(a >> 24) * 16777216.0, float(uint(a) & 0xffffffu));
}

real real_add(real a, real b) {
    vec2 high = exact_sum(parts(a).x, parts(b).x), low = exact_sum(parts(a).y, parts(b).y);
    precise float middle = high.y + low.x;
    high = exact_sum(high.x, middle);
    precise float rest = high.y + low.y;
    return real_of_sum(high.x, rest);
}

// A card need not fuse fma(), so the floats are cut into halves whose products are exact.
real real_multiply(real a, real b) {
    vec2 x = parts(a), y = parts(b), top = uintBitsToFloat(uvec2(a.x, b.x) & 0xfffff000u);
    precise vec2 bottom = vec2(x.x, y.x) - top;
    precise float product = x.x * y.x;
    precise float rest = ((top.x * top.y - product) + top.x * bottom.y + bottom.x * top.y) + bottom.x * bottom.y
        + (x.x * y.y + x.y * y.x);
    return real_of_sum(product, abs(product) <= 3.4e38 ? rest : 0.0);
}

real real_divide(real a, real b) {
    float guess = parts(a).x / parts(b).x;
    float rest = real_narrow(real_add(a, real_multiply(b, real_widen(-guess)))) / parts(b).x;
    return real_of_sum(guess, abs(guess) <= 3.4e38 && guess != 0.0 ? rest : 0.0);
}

real llvm_sqrt_f64(real a) {
    float guess = sqrt(parts(a).x);
    float rest = real_narrow(real_add(a, real_multiply(real_widen(guess), real_widen(-guess)))) / (2.0 * guess);
    return real_of_sum(guess, guess <= 3.4e38 && guess != 0.0 ? rest : 0.0);
}

real llvm_floor_f64(real a) {
    vec2 whole = floor(parts(a));
    return real_of_sum(whole.x, whole.x == parts(a).x ? whole.y : 0.0);
}

real llvm_fabs_f64(real a) {
    return parts(a).x < 0.0 ? real_negate(a) : a;
}

int64_t real_truncate(real a) {
    vec2 whole = parts(llvm_floor_f64(llvm_fabs_f64(a)));
    int64_t size = int64_t(whole.x) + int64_t(whole.y);
    return parts(a).x < 0.0 ? -size : size;
}

bool same(float a, float b) { return a == b; }
bool below(float a, float b) { return a < b; }
bool at_most(float a, float b) { return a <= b; }
bool same(real a, real b) { return parts(a) == parts(b); }
bool below(real a, real b) { return parts(a).x == parts(b).x ? parts(a).y < parts(b).y : parts(a).x < parts(b).x; }
bool at_most(real a, real b) { return parts(a).x == parts(b).x ? parts(a).y <= parts(b).y : parts(a).x < parts(b).x; }

#endif
