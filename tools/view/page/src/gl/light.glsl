// What every fragment shader starts with. `ray` goes from the eye to the fragment, along the world's axes.
#define PI 3.14159265
#define FAR 60000.0 // what half floats hold for a distance, where there is only sky

uniform sampler2D skyMap;
uniform mediump sampler3D displayCube;
uniform vec3 sun, sunlight, skylight;
uniform vec2 stops;
uniform float gain, haze;

uniform vec3 eye; // x and z wrap, so they stay exact
uniform vec3 seaAbsorption, seaScattering;
uniform bool hasSea, isSubmerged;

// The light and, in alpha, the distance: of solids and the sky; and with the water over those.
uniform sampler2D solids, waters;
uniform bool isPicking;
uniform vec2 valueRange;

out vec4 result;

// Averaged over about this many radians.
vec3 skyLight(vec3 way, float blur) {
    vec2 place = vec2(atan(way.z, way.x + 1e-9) / PI, sign(way.y) * sqrt(abs(way.y)));
    return textureLod(skyMap, 0.5 + 0.5 * place, log2(1.0 + blur * float(textureSize(skyMap, 0).x) / (2.0 * PI))).rgb;
}

vec3 skyLight(vec3 way) {
    return skyLight(way, 0.0);
}

vec3 displayed(vec3 light) {
    float side = float(textureSize(displayCube, 0).x);
    vec3 share = clamp((log2(max(light * gain, 1e-9)) - stops.x) / (stops.y - stops.x), 0.0, 1.0);
    return textureLod(displayCube, (share * (side - 1.0) + 0.5) / side, 0.0).rgb;
}

// What endless water sends back along a way, from that depth. After render_water_glow.
vec3 waterGlow(vec3 absorption, vec3 scattering, vec3 way, float depth) {
    scattering += 1e-6;
    vec3 lost = 1.3 * absorption, turned = 0.3 * scattering, fading = sqrt(lost * (lost + 2.0 * turned));
    vec3 returned = turned / (turned + lost + fading), extinction = absorption + scattering;
    vec3 down = (0.53 * skylight + 0.08 * sunlight * max(sun.y, 0.0)) * exp(-fading * depth);
    float sinking = max(-way.y, 0.0), phase = 0.051 / pow(1.36 - 1.2 * dot(way, sun), 1.5);
    return scattering / (extinction + fading * sinking) * down * mix(returned, vec3(1), 0.5 + 0.45 * way.y)
        + scattering / (extinction * (1.0 + sinking)) * 0.5 * sunlight * exp(-extinction * depth) * phase;
}

// Light after the way from a thing to the eye, through haze or under water.
vec3 arriving(vec3 light, vec3 way, float distance) {
    if (isSubmerged)
        return mix(waterGlow(seaAbsorption, seaScattering, way, max(-eye.y, 0.0)), light,
                   exp(-(seaAbsorption + seaScattering) * distance));
    return mix(skyLight(normalize(vec3(way.x, 0.01, way.z + 1e-6))), light, exp(-haze * distance));
}

// What is left of daylight there.
vec3 daylightAt(vec3 ray) {
    return hasSea ? exp(-1.3 * seaAbsorption * max(-(eye.y + ray.y), 0.0)) : vec3(1);
}

vec3 ramp(vec3 a, vec3 b, vec3 c, vec3 d, vec3 e, float share) {
    vec4 steps = clamp(4.0 * share - vec4(0, 1, 2, 3), 0.0, 1.0);
    return mix(mix(mix(mix(a, b, steps.x), c, steps.y), d, steps.z), e, steps.w) / 255.0;
}

// As the prompt's legends, and page.css's. Where there are both signs, each has its own scale.
vec3 colorOf(float value) {
    if (valueRange.x >= 0.0 || valueRange.y <= 0.0)
        return ramp(vec3(20, 18, 48), vec3(51, 65, 138), vec3(38, 135, 160), vec3(86, 196, 135), vec3(246, 239, 122),
                    (value - valueRange.x) / (valueRange.y - valueRange.x));
    return ramp(vec3(23, 48, 107), vec3(88, 148, 200), vec3(236, 236, 232), vec3(224, 148, 88), vec3(122, 36, 24),
                0.5 + 0.5 * value / (value < 0.0 ? -valueRange.x : valueRange.y));
}

vec4 under(sampler2D picture) {
    return texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
}

// Half floats round a distance by up to a thousandth.
bool isHidden(vec3 ray) {
    return !isPicking && length(ray) > 1.001 * under(solids).a;
}

void finish(vec4 color, vec3 ray) {
    result = isPicking ? vec4(ray, 1) : color;
}

// For what a click may go through.
void finishClear(vec4 color, vec3 ray, float cover) {
    result = isPicking ? vec4(ray, cover) : color;
}
