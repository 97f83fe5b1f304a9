// Two triangles for each of some rectangles of the screen, on the far plane.
#ifdef VERTEX
uniform samplerBuffer patches;  // left, bottom, right and top, from -1 to 1

const vec2 CORNERS[6] = vec2[](vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 0), vec2(1, 1), vec2(0, 1));

void main() {
    vec4 sides = texelFetch(patches, gl_VertexID / 6);
    gl_Position = vec4(mix(sides.xy, sides.zw, CORNERS[gl_VertexID % 6]), 1.0, 1.0);
}
#endif
