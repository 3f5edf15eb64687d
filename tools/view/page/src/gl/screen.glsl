// The three passes that fill the picture: SKY, then COPY under the water, and DISPLAY under all that lies on top.
varying vec3 ray;

#ifdef VERTEX
void main() {
    vec2 shift = vec2(projectionMatrix[2][0], projectionMatrix[2][1]);
    ray = vec3((position.xy + shift) / vec2(projectionMatrix[0][0], projectionMatrix[1][1]), -1) * mat3(viewMatrix);
    gl_Position = vec4(position.xy, 0, 1);
}
#else
void main() {
#if defined(SKY)
    vec3 way = normalize(ray);
    vec3 light = skyLight(way) + sunlight * 300.0 * smoothstep(0.99994, 0.99997, dot(way, sun));
    // Below the horizon, it shows only through cracks between the ocean and its patch.
    light = hasSea && way.y < 0.0 ? mix(waterGlow(seaAbsorption, seaScattering, way, 0.0), skyLight(abs(way)),
                                        0.02 + 0.5 * pow(1.0 + way.y, 8.0)) : light;
    result = vec4(min(light, 1e4), FAR);
#elif defined(COPY)
    result = under(solids);
    if (isSubmerged || result.a < FAR) result.rgb = arriving(result.rgb, normalize(ray), result.a);
#else
    float dither = fract(52.98 * fract(dot(gl_FragCoord.xy, vec2(0.0671, 0.00584)))) - 0.5;
    result = vec4(displayed(under(waters).rgb) + dither / 255.0, 1);
#endif
}
#endif
