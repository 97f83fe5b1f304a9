// A surface's own colour, before any light.

VARYING vec4 vertex_color;
VARYING vec3 local_position, local_normal;  // in the mesh's own frame
VARYING vec3 uv0, uv1, uv2, uv3;

#ifdef VERTEX
layout(location = 2) in vec4 in_color;
layout(location = 3) in vec3 in_uv[4];

void color_vertex(int material, vec3 local, vec3 normal) {
    look_up_material(material);
    vertex_color = in_color;
#ifdef SRGB
    vec3 coded = in_color.rgb;
    vertex_color.rgb = mix(coded / 12.92, pow((coded + 0.055) / 1.055, vec3(2.4)), step(0.04045, coded));
#endif
    local_position = local;
    local_normal = normal;
    uv0 = in_uv[0], uv1 = in_uv[1], uv2 = in_uv[2], uv3 = in_uv[3];
}
#else
vec4 textured(vec4 diffuse);

vec4 base_color() {
    vec4 color = material_color;
#ifdef VERTEX_COLORS
    color *= vertex_color;
#endif
#ifdef TEXTURED
    color = textured(color);
#endif
    return color;
}

// Call this last. Once a pixel is discarded, its neighbours' derivatives and mipmap levels are undefined.
void discard_holes() {
#ifdef MASKED
    if (base_color().a < alpha_cutoff) discard;
#endif
}
#endif
