// Samples of a field in a unit box: a SLICE as a colour map, or FOG.
varying vec3 ray, local;

#ifdef VERTEX
void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1);
    ray = seen.xyz * mat3(viewMatrix);
    local = position + 0.5;
    gl_Position = projectionMatrix * seen;
}
#else
#define STEPS 48

uniform mediump sampler3D samples; // over `scale`, so that half floats hold them
uniform float scale;
uniform vec3 color, size;

void main() {
#ifdef SLICE
    float value = scale * textureLod(samples, local, 0.0).r, line = abs(value) / (fwidth(value) + 1e-30);
    if (isHidden(ray)) discard;
    bool hasBothSigns = valueRange.x < 0.0 && valueRange.y > 0.0 && fwidth(value) > 0.0;
    finish(vec4(colorOf(value) * (hasBothSigns ? smoothstep(0.3, 1.3, line) : 1.0), 1), ray);
#else
    // This is the box's far side, so the march goes back from it.
    vec3 way = normalize(ray), back = -way / size, exits = (step(0.0, back) - local) / back;
    float distance = length(ray), first = isPicking ? 0.0 : max(distance - under(solids).a, 0.0);
    float span = max(min(min(exits.x, min(exits.y, exits.z)), distance) - first, 0.0) / float(STEPS);
    float jitter = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584))));
    vec4 sum = vec4(0);
    vec2 strongest = vec2(0); // the step that shows most: how much, and how far back it is
    for (int i = 0; i < STEPS; i++) {
        float along = first + span * (float(i) + jitter);
        vec3 place = local + back * along;
        float alpha = 1.0 - exp(-scale * max(textureLod(samples, place, 0.0).r, 0.0) * span);
        float shadow = exp(-0.1 * scale * size.y * max(textureLod(samples, place + 0.05 * size.y * sun / size, 0.0).r, 0.0));
        sum = mix(sum, vec4(0.7 * skylight + 0.15 * sunlight * shadow, 1), alpha);
        strongest.x *= 1.0 - alpha;
        strongest = alpha > strongest.x ? vec2(alpha, along) : strongest;
    }
    if (isPicking && sum.a < 0.01) discard;
    finishClear(vec4(displayed(color * sum.rgb / max(sum.a, 1e-6)), sum.a), ray - way * strongest.y, sum.a);
#endif
}
#endif
