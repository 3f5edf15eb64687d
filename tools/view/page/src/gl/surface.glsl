// Meshes, as SOLID, WATER, GLASS, a GUIDE, or DATA; and as a LINE. Water may be the OCEAN, or its PATCH.
varying vec3 ray, facing, local, albedo;
varying float amount; // of whitecaps, or the value that is shown
varying vec2 rest;    // where the ocean's water rests

#ifdef VERTEX
attribute vec3 tint;
attribute float whitecaps, value;
uniform vec4 fan; // the eye's height and heading, how far the spokes crowd ahead, and the span of the rings
uniform vec2 fanSteps;

void main() {
#ifdef OCEAN
    // The rings are as far apart as they are from the eye. `position` goes out from 0 to 1, and round from -1 to 1.
    float radius = fan.x * sinh(fan.w * position.x), turn = position.y;
    float angle = fan.y + 0.5 * TURN * turn * mix(1.0, pow(turn * turn, 2.0), fan.z);
    float spacing = max(fan.w * fanSteps.x * length(vec2(radius, fan.x)),
                        0.5 * TURN * fanSteps.y * radius * mix(1.0, 5.0 * pow(turn * turn, 2.0), fan.z));
    rest = radius * vec2(cos(angle), sin(angle));
    local = vec3(rest.x, 0, rest.y) + seaMotion(rest, 0.6 * spacing);
#else
    local = position;
#endif
    vec4 seen = modelViewMatrix * vec4(local, 1);
    ray = seen.xyz * mat3(viewMatrix);
    facing = normalMatrix * normal * mat3(viewMatrix);
    albedo = tint;
#ifdef DATA
    amount = value;
#else
    amount = whitecaps;
#endif
    gl_Position = projectionMatrix * seen;
}
#else
uniform vec3 color, absorption, scattering, holeLow, holeHigh;
uniform float roughness, foaminess, threshold;
uniform float thickest; // of the water that light is taken to cross, where nothing solid is behind it
uniform float meshWidth;

float fresnel(float cosine, float ratio) {
    float square = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    if (square <= 0.0) return 1.0;
    vec2 waves = vec2((ratio * cosine - sqrt(square)) / (ratio * cosine + sqrt(square)),
                      (cosine - ratio * sqrt(square)) / (cosine + ratio * sqrt(square)));
    return 0.5 * dot(waves, waves);
}

// The sun, in Gaussian facets.
vec3 glint(vec3 way, vec3 normal, float variance) {
    vec3 halfway = normalize(sun - way);
    float square = max(pow(max(dot(halfway, normal), 0.0), 2.0), 1e-3);
    return sunlight * fresnel(dot(halfway, sun), 0.75) * exp((square - 1.0) / (square * variance)) * step(0.0, dot(normal, sun))
        / (4.0 * PI * variance * square * square * max(-dot(way, normal), 0.15));
}

vec3 matt(vec3 normal) {
    return skylight * (0.6 + 0.4 * normal.y) + sunlight * max(dot(normal, sun), 0.0) / PI;
}

#ifdef WATER
float noiseAt(vec2 place) {
    uvec2 near = uvec2(ivec2(floor(place)) & 255) * uvec2(0x9e3779b1u, 0x85ebca77u);
    uvec2 far = uvec2((ivec2(floor(place)) + 1) & 255) * uvec2(0x9e3779b1u, 0x85ebca77u);
    vec2 ease = smoothstep(0.0, 1.0, fract(place));
    return mix(mix(randomTurn(near.x ^ near.y), randomTurn(near.x ^ far.y), ease.y),
               mix(randomTurn(far.x ^ near.y), randomTurn(far.x ^ far.y), ease.y), ease.x);
}

// Thin foam is a net of strands, which close up as it thickens.
float lace(float cover, vec2 place, float width) {
    if (cover < 0.004) return 0.0;
    float gaps = abs(1.3 * noiseAt(5.0 * place) + 0.7 * noiseAt(14.0 * place) - 1.0) * 1.6;
    return mix(cover, smoothstep(-0.2, 0.2, 1.3 * cover - 0.15 - gaps) * min(8.0 * cover, 1.0), fade(width, 0.15));
}

vec3 fromAbove(vec3 way, vec3 normal, float variance) {
    float distance = length(ray), facingness = max(-dot(way, normal), 0.0), spread = sqrt(variance);
    float reflected = fresnel(facingness + 0.6 * spread * (1.0 - facingness), 0.75);
    vec3 mirrored = reflect(way, normal);
    mirrored.y = abs(mirrored.y) + 0.8 * spread;
    vec4 behind = under(solids);
    float thickness = clamp(behind.a - distance, 0.0, thickest);
    vec2 size = vec2(textureSize(solids, 0));
    vec4 bent = textureLod(solids, gl_FragCoord.xy / size + (mat3(viewMatrix) * (normal - vec3(0, 1, 0))).xy * 0.1 * min(thickness / distance, 0.3), 0.0);
    vec3 glow = waterGlow(absorption, scattering, refract(way, normal, 0.75), 0.0);
    vec3 body = mix(glow, bent.a > distance ? bent.rgb : behind.rgb, exp(-(absorption + scattering) * thickness));
    // Clear water that ends would hardly show.
    body = thickest < FAR ? mix(body, vec3(0.1, 0.28, 0.4) * matt(normal), 0.3) : body;
    return mix(body, skyLight(normalize(mirrored), 2.0 * spread), reflected) + glint(way, normal, variance + 0.002);
}

vec3 fromBelow(vec3 way, vec3 normal, float variance) {
    float reflected = fresnel(min(max(-dot(way, normal), 0.0) + 0.3 * sqrt(variance), 1.0), 1.333);
    vec3 out_ = normalize(refract(way, normal, 1.333) + vec3(0, 0.05, 0));
    vec3 above = skyLight(out_) + sunlight * 8.0 * pow(max(dot(out_, sun), 0.0), 200.0);
    return mix(above, waterGlow(absorption, scattering, reflect(way, normal), 0.0), reflected);
}

vec3 water(vec3 way, vec3 normal, float width) {
    float variance = roughness * roughness, cover = amount;
    vec2 place = ray.xz;
#if defined(OCEAN)
    place = rest;
    vec4 slopes = seaSlopes(place, width, 1e9, variance) + trainSlopes(place, width);
    normal = normalize(vec3(-slopes.x, max(1.0 + slopes.z, 0.35), -slopes.y));
    cover = smoothstep(-0.03, 0.12, slopes.w - threshold);
#elif defined(PATCH)
    vec4 slopes = seaSlopes(place, width, meshWidth, variance) * smoothstep(0.3, 0.8, normal.y);
    normal = normalize(normal - vec3(slopes.x, 0, slopes.y));
#endif
    vec3 light = isSubmerged ? fromBelow(way, -normal, variance)
                             : fromAbove(way, gl_FrontFacing ? normal : -normal, variance);
    float foam = lace(min(cover * foaminess, 1.0), place + eye.xz, width);
    return arriving(mix(light, color * matt(normal) * (isSubmerged ? 0.3 : 1.0), foam), way, length(ray));
}
#endif

void main() {
    vec3 way = normalize(ray), normal = normalize(facing + 1e-12);
    vec2 pixel = vec2(length(dFdx(ray)), length(dFdy(ray)));
    float width = pow(max(pixel.x, pixel.y), 0.75) * pow(min(pixel.x, pixel.y), 0.25);
    if (all(greaterThan(local, holeLow)) && all(lessThan(local, holeHigh))) discard;
#ifndef SOLID
    if (isHidden(ray)) discard;
#endif
#ifdef WATER
    finish(vec4(min(water(way, normal, width), 1e4), min(length(ray), FAR)), ray);
#else
    normal = gl_FrontFacing ? normal : -normal;
    float facingness = abs(dot(way, normal)), sheen = fresnel(facingness, 0.7);
#if defined(SOLID)
    vec3 light = color * albedo * matt(normal) + pow(1.0 - roughness, 2.0) * 0.5
        * (min(sheen, 0.2) * mix(skyLight(reflect(way, normal)), skylight, min(3.0 * roughness, 1.0))
         + glint(way, normal, roughness * roughness + 0.004));
    finish(vec4(min(light * daylightAt(ray), 1e4), min(length(ray), 0.99 * FAR)), ray);
#elif defined(GLASS)
    finishClear(vec4(displayed(skyLight(reflect(way, normal)) + glint(way, normal, 0.003) / sheen), 0.04 + 0.9 * sheen),
                ray, 0.04);
#elif defined(DATA)
    finish(vec4(colorOf(amount) * (0.55 + 0.2 * facingness + 0.3 * abs(dot(normal, vec3(0.48, 0.8, 0.36)))), 1), ray);
#elif defined(GUIDE)
    finish(vec4(color, 0.06 + 0.5 * pow(1.0 - facingness, 2.0)), ray);
#else
    finish(vec4(color, !isPicking && length(ray) > 1.01 * under(waters).a ? 0.3 : 0.9), ray);
#endif
#endif
}
#endif
