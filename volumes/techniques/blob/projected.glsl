// A blob for any surface. Space is squeezed until the caster's ellipsoid is the unit ball; a point is then as
// dark as its way to the light comes close to the centre. A box round the shadow picks the pixels to ask.

uniform vec4 source;  // homogeneous, measured from the eye

#ifdef VERTEX
#define FLAT flat out
#else
#define FLAT flat in
#endif
FLAT mat3 squeeze;
FLAT vec4 centre;      // with its strength
FLAT float caster;   // which instance the caster is, as the G-buffer numbers it
FLAT float shadow_length;

#ifdef VERTEX
layout(location = 0) in vec4 in_centre;
layout(location = 1) in mat3 in_axes;
layout(location = 4) in vec2 in_caster_and_length;

// The corners of a box as one strip of triangles, which face inwards.
const int STRIP[14] = int[](6, 7, 4, 5, 1, 7, 3, 6, 2, 4, 0, 1, 2, 3);

void main() {
    squeeze = inverse(in_axes);
    centre = in_centre + vec4(anchor, 0.0);
    caster = in_caster_and_length.x;
    shadow_length = in_caster_and_length.y;

    vec3 away = source.w * centre.xyz - source.xyz;
    vec3 ahead = normalize(squeeze * away);
    vec3 right = normalize(cross(ahead, abs(ahead.x) < 0.7 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
    float widening = source.w / length(squeeze * away);
    float reach = shadow_length * length(squeeze * normalize(away));

    int corner = STRIP[gl_VertexID];
    float along = corner >= 4 ? max(reach, rim) : -rim / max(1.0, rim * widening);
    float half_width = rim * (1.0 + along * widening) * inversesqrt(max(1.0 - pow(rim * widening, 2.0), 0.01));
    vec2 side = (vec2(corner & 1, corner >> 1 & 1) * 2.0 - 1.0) * half_width;
    vec3 offset = side.x * right + side.y * cross(ahead, right) + along * ahead;
    gl_Position = to_clip * vec4(centre.xyz + in_axes * offset, 1.0);
}
#else
uniform sampler2D surfaces;  // each pixel's position, and which instance it shows
out float arriving;

void main() {
    vec4 surface = texelFetch(surfaces, ivec2(gl_FragCoord.xy), 0);
    bool is_caster = surface.w == caster;  // a caster's blob does not darken the caster

    vec3 offset = surface.xyz - centre.xyz;
    vec3 start = squeeze * offset;
    vec3 way = squeeze * (source.xyz - source.w * surface.xyz);
    float along = max(-dot(start, way) / dot(way, way), 0.0);
    float nearest = length(start + along / max(along * source.w, 1.0) * way);  // a lamp ends the way
    float remaining = 1.0 - smoothstep(0.7, 1.0, length(offset) / shadow_length);
    arriving = is_caster ? 1.0 : 1.0 - centre.w * remaining * darkness(nearest);
}
#endif
