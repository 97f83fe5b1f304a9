// Lays the shadowed shading over the lit one, in some rectangles.
#ifdef VERTEX
uniform samplerBuffer patches;  // left, bottom, right and top

const vec2 CORNERS[6] = vec2[](vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 0), vec2(1, 1), vec2(0, 1));

void main() {
    vec4 sides = texelFetch(patches, gl_VertexID / 6);
    gl_Position = vec4(mix(sides.xy, sides.zw, CORNERS[gl_VertexID % 6]), 1.0, 1.0);  // on the far plane
}
#else
uniform sampler2D shadowed;
out vec4 color;

void main() {
    float blocked = 1.0;
#ifndef STENCILLED
    blocked -= shadow_term(vec3(0.0), vec3(0.0)).r;  // it is grey, and depends on the pixel alone
    if (blocked == 0.0) discard;
#endif
    color = blocked * texelFetch(shadowed, ivec2(gl_FragCoord.xy), 0);
}
#endif
