// Reading the ocean's tiles, as nodes/ocean/lookup.h and train_motion.h do. Places are from below the eye.
#define MOST_BANDS 12
#define MOST_TRAINS 8
#define TEXELS 256.0
#define TURN 6.2831853

uniform int bandCount, trainCount;
uniform highp sampler2DArray motions; // by tile: y, x, z and the squeeze of breaking waves, to be filtered by a cubic
uniform highp sampler2DArray slopes;  // dy/dx, dy/dz, the stretch, and that squeeze
uniform vec4 toTile[2 * MOST_BANDS];
uniform vec4 tileOrigins[MOST_BANDS];    // where the eye is on both tiles, within a period
uniform vec3 bandMeasures[MOST_BANDS];   // wavelength, rise and slope variance
uniform uvec3 mixingHashes[MOST_BANDS];  // the eye's periods of the second tile, and the seed
uniform vec4 trains[4 * MOST_TRAINS];

// The share of waves of this length that a filter leaves.
float fade(float width, float wavelength) {
    return smoothstep(0.0, 0.375, 0.5 - width / wavelength);
}

vec2 onTile(int tile, vec2 place) {
    vec4 origins = tileOrigins[tile / 2];
    return (tile % 2 == 0 ? origins.xy : origins.zw) + place * mat2(toTile[tile]);
}

float randomTurn(uint hash) {
    hash *= 0x2c1b3c6du;
    hash = (hash ^ (hash >> 15)) * 0x297a2d39u;
    return float(hash >> 8) / 16777216.0;
}

// The shares of a band's two tiles, from a place on the second.
vec2 tileShares(int band, vec2 place) {
    const uvec2 primes = uvec2(0x9e3779b1u, 0x85ebca77u);
    uvec2 near = (mixingHashes[band].xy + uvec2(ivec2(floor(place)))) * primes + mixingHashes[band].z, far = near + primes;
    vec2 ease = smoothstep(0.0, 1.0, fract(place));
    float turns = 0.125 + mix(mix(randomTurn(near.x ^ near.y), randomTurn(near.x ^ far.y), ease.y),
                              mix(randomTurn(far.x ^ near.y), randomTurn(far.x ^ far.y), ease.y), ease.x);
    return vec2(cos(TURN * turns), sin(TURN * turns));
}

// A cubic B-spline, from four bilinear look-ups (Sigg and Hadwiger, GPU Gems 2, chapter 20).
vec3 tileMotion(int tile, vec2 place) {
    vec2 texel = fract(place) * TEXELS, t = fract(texel), s = 1.0 - t;
    vec2 second = 2.0 / 3.0 + t * t * (0.5 * t - 1.0), fourth = t * t * t / 6.0, near = s * s * s / 6.0 + second;
    vec2 low = (floor(texel) - 0.5 + second / near) / TEXELS, high = (floor(texel) + 1.5 + fourth / (1.0 - near)) / TEXELS;
    float layer = float(tile);
    return mix(mix(textureLod(motions, vec3(high, layer), 0.0), textureLod(motions, vec3(low.x, high.y, layer), 0.0), near.x),
               mix(textureLod(motions, vec3(high.x, low.y, layer), 0.0), textureLod(motions, vec3(low, layer), 0.0), near.x),
               near.y).yxz;
}

float trainWindow(float share) {
    return 0.5 + 0.5 * cos(TURN * clamp(share, -0.5, 0.5));
}

// Sea.placeTrain in sea.ts tells what the four vectors hold.
vec3 trainMotion(int train, vec2 place, float width) {
    vec4 wave = trains[4 * train], ends = trains[4 * train + 1], low = trains[4 * train + 2], high = trains[4 * train + 3];
    float along = dot(place, wave.xy), across = dot(place, vec2(-wave.y, wave.x));
    float wavelength = 1.0 / length(wave.xy), phase = TURN * fract(along + wave.z);
    float scale = fade(width, wavelength) * trainWindow(ends.x * across + ends.y) * trainWindow(ends.z * along + ends.w);
    float angle = phase - high.z * sin(phase);
    float height = low.x + dot(low.yzw, cos(angle * vec3(1, 2, 3))) + dot(high.xy, cos(angle * vec2(4, 5)));
    vec2 sway = -scale * wave.w * sin(phase) * wavelength * wave.xy;
    return vec3(sway.x, scale * (height + scale * high.w), sway.y);
}

// How far the water that rests at a place has moved.
vec3 seaMotion(vec2 place, float width) {
    vec3 motion = vec3(0);
    for (int band = 0; band < bandCount; band++) {
        float weight = fade(width, bandMeasures[band].x);
        if (weight == 0.0) continue;
        vec2 second = onTile(2 * band + 1, place), shares = weight * tileShares(band, second);
        motion += shares.x * tileMotion(2 * band, onTile(2 * band, place)) + shares.y * tileMotion(2 * band + 1, second);
        motion.y += weight * weight * bandMeasures[band].y;
    }
    for (int train = 0; train < trainCount; train++) motion += trainMotion(train, place, width);
    return motion;
}

// As a texel of `slopes`, of the waves that a filter of `width` leaves and one of `coarse` does not. Those that
// the first takes add to the variance.
vec4 seaSlopes(vec2 place, float width, float coarse, inout float variance) {
    vec4 sum = vec4(0);
    for (int band = 0; band < bandCount; band++) {
        vec3 measures = bandMeasures[band];
        float kept = fade(width, measures.x), weight = kept - fade(coarse, measures.x);
        variance += (1.0 - kept * kept) * measures.z;
        if (weight <= 0.0) continue;
        vec2 second = onTile(2 * band + 1, place), shares = weight * tileShares(band, second);
        sum += shares.x * textureLod(slopes, vec3(fract(onTile(2 * band, place)) + 0.5 / TEXELS, 2 * band), 0.0)
            + shares.y * textureLod(slopes, vec3(fract(second) + 0.5 / TEXELS, 2 * band + 1), 0.0);
    }
    return sum;
}

// Likewise, of the regular waves.
vec4 trainSlopes(vec2 place, float width) {
    vec4 sum = vec4(0);
    for (int train = 0; train < trainCount; train++) {
        float step = 0.002 / length(trains[4 * train].xy);
        vec3 here = trainMotion(train, place, width);
        vec3 alongX = (trainMotion(train, place + vec2(step, 0), width) - here) / step;
        vec3 alongZ = (trainMotion(train, place + vec2(0, step), width) - here) / step;
        sum += vec4(alongX.y, alongZ.y, vec2(1, -1) * (alongX.x + alongZ.z));
    }
    return sum;
}
