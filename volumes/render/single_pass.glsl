// Lays the shadowed shading over the lit one.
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
