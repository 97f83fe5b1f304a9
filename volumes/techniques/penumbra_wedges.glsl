// Three passes add up the blocked share of the light at each pixel: CAPS and SIDES of the hard shadow volumes,
// and then the WEDGES. Positions are measured from the eye.

#ifdef VERTEX
layout(location = 0) in vec4 in_point;
layout(location = 1) in vec3 in_start;
layout(location = 2) in vec3 in_end;
layout(location = 3) in vec3 in_outward;
uniform mat4 to_clip;
uniform vec2 screen_shift;
flat out vec3 start, end, outward;

void main() {
    start = in_start;
    end = in_end;
    outward = in_outward;
    gl_Position = to_clip * in_point;
    gl_Position.xy -= screen_shift * gl_Position.w;
}
#else
flat in vec3 start, end;  // the silhouette edge
flat in vec3 outward;     // the normal of its side of the hard shadow volume
uniform sampler2D surfaces;
uniform mat4 world_shift;  // moves a point as far as `screen_shift` moves its pixel
uniform vec4 centre;      // of the light, homogeneous
uniform vec3 right, up;   // from the centre of a panel to its sides
uniform float radius;     // of a ball, or of a sun that is one unit away
out float blocked;

const float PI = 3.14159265;

// SIDES and WEDGES must agree on this at every pixel, so SIDES does not leave it to the depth test.
bool is_outside(vec3 point) {
    return dot(outward, point - start) > 0.0;
}

// Takes a vector from `point` to (u w, v w, w). It aims at (u, v) on the light, and goes w of the way there.
mat3 onto_light(vec3 point) {
    vec3 ahead = centre.xyz - centre.w * point;
#ifdef PANEL
    return inverse(mat3(right, up, ahead));
#else
    float squared = dot(ahead, ahead), cotangent = sqrt(max(squared - radius * radius, 0.0)) / radius;
    vec3 x = normalize(cross(ahead, outward)), y = normalize(cross(ahead, x));
    return transpose(mat3(cotangent * x, cotangent * y, ahead * inversesqrt(squared))) * inversesqrt(squared);
#endif
}

// Narrows a span of the edge to where a height, given at its two ends, is positive.
vec2 clipped(vec2 span, float first, float last) {
    float zero = first / (first - last);
    if (first < 0.0 && last < 0.0) return vec2(1.0, 0.0);
    return vec2(first < 0.0 ? max(span.x, zero) : span.x, last < 0.0 ? min(span.y, zero) : span.y);
}

// How far round the square's border the direction `v` points, from 0 to 8.
float around_square(vec2 v) {
    if (abs(v.x) > abs(v.y)) return (v.x > 0.0 ? 1.0 : 5.0) + v.y / v.x;
    return (v.y > 0.0 ? 3.0 : 7.0) - v.x / v.y;
}

// The share of the light that lies behind the edge, as seen from the light's centre.
// It is the sector between the edge's two ends, less the triangle in front of the edge.
float coverage(vec3 point) {
    mat3 projection = onto_light(point);
    vec3 p = projection * (start - point), q = projection * (end - point);
    vec2 span = clipped(vec2(0.0, 1.0), 1.0 - centre.w * p.z, 1.0 - centre.w * q.z);
    span = clipped(clipped(span, p.z - p.x, q.z - q.x), p.z + p.x, q.z + q.x);
    span = clipped(clipped(span, p.z - p.y, q.z - q.y), p.z + p.y, q.z + q.y);
    vec3 first = mix(p, q, span.x), last = mix(p, q, span.y);
    vec2 a = first.xy / first.z, b = last.xy / last.z;
#ifdef PANEL
    float border = abs(around_square(a) - around_square(b));
    float share = (min(border, 8.0 - border) - abs(a.x * b.y - a.y * b.x)) / 8.0;
#else
    // Cut the edge again, where it meets the circle.
    vec2 along = b - a;
    float middle = -dot(a, along) / dot(along, along);
    float half_chord = sqrt(max(middle * middle + (1.0 - dot(a, a)) / dot(along, along), 0.0));
    b = a + clamp(middle + half_chord, 0.0, 1.0) * along;
    a = a + clamp(middle - half_chord, 0.0, 1.0) * along;
    float sine = abs(a.x * b.y - a.y * b.x), share = (atan(sine, dot(a, b)) - sine) / (2.0 * PI);
#endif
    return span.x < span.y && share > 0.0 ? min(share, 0.5) : 0.0;  // NaN, from an edge of no length, is not > 0
}

void main() {
#ifdef CAPS
    blocked = gl_FrontFacing ? -1.0 : 1.0;
#else
    vec3 point = (world_shift * vec4(texelFetch(surfaces, ivec2(gl_FragCoord.xy), 0).xyz, 1.0)).xyz;
#ifdef SIDES
    // z-fail: the face is behind the surface if the eye and the surface are on the same side of it.
    // That gives -1 for a front face if the surface is outside, and 1 for a back face if it is inside.
    blocked = (gl_FrontFacing ? 0.0 : 1.0) - (is_outside(point) ? 1.0 : 0.0);
#else
    // Outside the hard shadow, the edge hides part of the light. Inside, part of the light shows past it.
    blocked = (is_outside(point) ? 1.0 : -1.0) * coverage(point);
#endif
#endif
}
#endif
