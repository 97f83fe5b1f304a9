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
uniform float sample_width;  // in pixels

// A mipmap averages alpha, so a fine fence would fade under its cutoff, and vanish. A cut-out therefore reads
// its texture at full size, at one place within the pixel. The place differs from pixel to pixel, so the share
// of pixels that are solid is the share of texels that are.
vec4 texel_of(sampler2D picture, vec2 uv, bool full_size) {
    if (!full_size) return texture(picture, at_centre(uv));
    vec2 across = dFdx(uv), up = dFdy(uv), size = vec2(textureSize(picture, 0));
    float shrunk = clamp(max(length(across * size), length(up * size)) - 1.0, 0.0, 1.0);
    vec2 pixel = mod(gl_FragCoord.xy, 256.0);
    vec2 place = fract(vec2(dot(pixel, vec2(0.7548777, 0.5698403)), dot(pixel, vec2(0.4142136, 0.7320508)))) - 0.5;
    vec2 moved = fract(uv) + shrunk * sample_width * (place.x * across + place.y * up);
    // It is folded back into its own tile. Past a card's edge, it would show specks of the opposite edge.
    return textureLod(picture, floor(uv) + 1.0 - abs(1.0 - mod(moved, 2.0)), 0.0);
}

vec4 textured(vec4 diffuse, bool full_size);

vec4 colored(vec4 color, bool full_size) {
#ifdef VERTEX_COLORS
    color *= full_size ? vertex_color : at_centre(vertex_color);
#endif
#ifdef TEXTURED
    color = textured(color, full_size);
#endif
    return color;
}

vec4 base_color() {
    return colored(material_color, false);
}

// The share of the light that gets through where the surface covers all.
vec3 transmission() {
    return material_transmission * colored(vec4(1.0, 1.0, 1.0, material_color.a), false).rgb;
}

bool is_hole() {
#if defined(CUT_OUT)
    return colored(material_color, true).a < alpha_cutoff;
#elif defined(BLENDED)
    return base_color().a < alpha_cutoff;
#else
    return false;
#endif
}

// Call this last. Once a pixel is discarded, its neighbours' derivatives and mipmap levels are undefined.
void discard_holes() {
#if defined(CUT_OUT) || defined(BLENDED)
    if (is_hole()) discard;
#endif
}

// In its place, to measure a blended surface as a cut-out: it is there where it covers at least half.
void discard_faint_parts() {
#ifdef BLENDED
    if (colored(material_color, true).a < max(alpha_cutoff, 0.5)) discard;
#else
    discard_holes();
#endif
}
#endif
