// From a tile's modes to its texels: Tessendorf's FFT synthesis, as in nodes/ocean/synthesis.c. A texel is two
// complex numbers, y + i x and z + i squeeze, so one transform gives four real fields.
#ifdef VERTEX
void main() {
    gl_Position = vec4(position.xy, 0, 1);
}
#else
#define TURN 6.2831853
#define SHORTEST_BREAKER 3.0

uniform highp sampler2D source;
uniform highp sampler2DArray motions;
uniform vec4 toTile;
uniform float elapsed, chop;
uniform int tile;
uniform ivec2 axis;
out vec4 result;

vec2 times(vec2 a, vec2 b) {
    return vec2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

vec2 unit(float turns) {
    return vec2(cos(TURN * fract(turns)), sin(TURN * fract(turns)));
}

#if defined(SPECTRUM)
// Half of the plane has modes, and the other half their conjugates.
void main() {
    ivec2 periods = ivec2(gl_FragCoord.xy) - 64;
    bool isMirrored = periods.x < 0 || (periods.x == 0 && periods.y < 0);
    ivec2 own = isMirrored ? -periods : periods, place = ivec2(2 * own.x, own.y + 64 + 128 * (tile % 2));
    result = vec4(0);
    if (own.x == 64 || abs(own.y) == 64) return;
    vec4 first = texelFetch(source, place, 0), second = texelFetch(source, place + ivec2(1, 0), 0);
    vec2 gains = 3.0 / (2.0 + cos(TURN / 256.0 * vec2(periods))); // they undo the smoothing of a B-spline
    vec2 height = 0.5 * gains.x * gains.y
        * (first.x * unit(first.z - second.x * elapsed) + first.y * unit(first.w - second.y * elapsed));
    height.y *= isMirrored ? -1.0 : 1.0;
    vec2 k = TURN * (mat2(toTile) * vec2(periods)), sway = chop * second.z * k;
    float squeeze = length(k) * SHORTEST_BREAKER <= TURN ? dot(k, k) * second.z : 0.0;
    result = vec4(height * (1.0 - sway.x), times(height, vec2(0, sway.y + squeeze)));
}
#elif defined(INNER) || defined(OUTER)
// Along one axis, 128 frequencies a + 16 b - 64 become 256 places: first the sums over b, and then those over a.
void main() {
    ivec2 here = ivec2(gl_FragCoord.xy);
    int index = here.x * axis.x + here.y * axis.y;
#ifdef INNER
    const int count = 8, stride = 16;
    int start = index % 16;
    vec2 step = unit(float(index / 16) / 16.0), twiddle = unit(float(index / 16) / -4.0);
#else
    const int count = 16, stride = 1;
    int start = 16 * (index % 16);
    vec2 step = unit(float(index) / 256.0), twiddle = vec2(1, 0);
#endif
    result = vec4(0);
    for (int j = 0; j < count; j++) {
        vec4 term = texelFetch(source, here + axis * (start + j * stride - index), 0);
        result += vec4(times(term.xy, twiddle), times(term.zw, twiddle));
        twiddle = times(twiddle, step);
    }
}
#else
// The spline's slopes and value at each texel.
void main() {
    vec4 value = vec4(0), alongU = vec4(0), alongV = vec4(0);
    for (int i = 0; i < 9; i++) {
        ivec2 offset = ivec2(i % 3, i / 3) - 1;
        vec2 weights = (4.0 - 3.0 * abs(vec2(offset))) / 6.0, slopes = 128.0 * vec2(offset);
        vec4 texel = texelFetch(motions, ivec3((ivec2(gl_FragCoord.xy) + offset) & 255, tile), 0);
        value += texel * weights.x * weights.y;
        alongU += texel * slopes.x * weights.y;
        alongV += texel * weights.x * slopes.y;
    }
    vec4 alongX = alongU * toTile.x + alongV * toTile.z, alongZ = alongU * toTile.y + alongV * toTile.w;
    result = vec4(alongX.x, alongZ.x, alongX.y + alongZ.z, value.w);
}
#endif
#endif
