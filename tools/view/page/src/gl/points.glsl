// Points as sprites. One of a cloud stands for `count` drops within `extent`, and stops as much light.
varying vec3 ray, shade;
varying float depth; // optical, through its middle; negative for a plain sphere, whose size it is

#ifdef VERTEX
attribute vec3 tint;
attribute float radius, count, extent, value, lit;
uniform float focalPixels, usualRadius, thinning;

void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1);
    float own = radius < 0.0 ? usualRadius : radius, pixels = focalPixels / max(-seen.z, 1e-9);
    float drawn = clamp(max(own, 1.5 * extent) * pixels, 1.0, 96.0), cover = pow(own * pixels / drawn, 2.0);
    ray = seen.xyz * mat3(viewMatrix);
#ifdef DATA
    shade = vec3(value);
    depth = -1.0;
    drawn = max(own * pixels, 1.5);
#else
    shade = tint * lit;
    depth = extent > 0.0 ? 1.2 * count * cover * thinning : -clamp(cover * thinning, 0.3, 1.0);
#endif
    gl_PointSize = 2.0 * drawn;
    gl_Position = projectionMatrix * seen;
}
#else
uniform vec3 color;

void main() {
    vec2 offset = (2.0 * gl_PointCoord - 1.0) * vec2(1, -1);
    float square = dot(offset, offset);
    if (square > 1.0 || isHidden(ray) || (isPicking && depth > 0.0 && depth < 0.3)) discard;
    vec3 normal = vec3(offset, sqrt(1.0 - square)) * mat3(viewMatrix);
#ifdef DATA
    finish(vec4(colorOf(shade.x) * (1.0 - 0.3 * square), 1), ray);
#else
    float alpha = depth < 0.0 ? -depth : 1.0 - exp(-depth * (1.0 - square) * (1.0 - square));
    vec3 light = color * shade * (0.8 * skylight + sunlight * (depth < 0.0 ? 0.04 + 0.2 * max(dot(normal, sun), 0.0) : 0.12));
    float water = isSubmerged ? length(ray) : max(length(ray) - 1.002 * under(waters).a, 0.0);
    vec3 through = hasSea ? exp(-(seaAbsorption + seaScattering) * water) : vec3(1);
    alpha *= through.g * (water > 0.0 && !isSubmerged ? 0.35 : 1.0);
    finish(vec4(displayed(light * (water > 0.0 ? 0.6 * daylightAt(ray) : vec3(1)) * through / max(through.g, 1e-6)), alpha), ray);
#endif
}
#endif
