// Adds the light of the haze. A draft has it for only some pixels, and the others mix their neighbours'.
uniform sampler2D haze;  // its alpha is the surface's value in the depth buffer
uniform sampler2D picture, depths;
uniform float sky;       // a value of the depth buffer, past those of all surfaces
out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
#if STRIDE == 1
    vec3 added = texelFetch(haze, pixel, 0).rgb;
#else
    vec2 place = (gl_FragCoord.xy - 0.5) / float(STRIDE), past = place - floor(place);
    ivec2 first = ivec2(place), last = min(first + 1, textureSize(haze, 0) - 1);
    mat4 around = mat4(
        texelFetch(haze, first, 0), texelFetch(haze, ivec2(last.x, first.y), 0),
        texelFetch(haze, ivec2(first.x, last.y), 0), texelFetch(haze, last, 0)
    );
    // A neighbour at another depth counts for little, or the haze would spill over the edges of objects.
    float own = texelFetch(depths, pixel, 0).r;
    vec4 gaps = (vec4(around[0].a, around[1].a, around[2].a, around[3].a) - own) / (abs(sky - own) + 1e-9);
    vec4 weights = vec4(1.0 - past.x, past.x, 1.0 - past.x, past.x) * vec4(1.0 - past.yy, past.yy);
    weights = (weights + 1e-4) / (1e-3 + gaps * gaps);
    vec3 added = (around * weights).rgb / dot(weights, vec4(1.0));
#endif
    vec4 before = texelFetch(picture, pixel, 0);
    color = vec4(encoded(before.rgb + added), before.a);
}
