// The vertex stage for every surface, and what it hands on. Positions are measured from the eye.

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
#endif

uniform vec4 light_position;  // homogeneous

VARYING vec3 position;
VARYING vec3 front_normal;  // smooth, on the side that the winding calls the front
VARYING float margin;       // below this cosine, light misses a triangle that shares the normal
flat VARYING int instance;  // its place in the order of the draw list
flat VARYING float handedness;  // -1 if its transform mirrors it, which also reverses its winding
VARYING vec3 tangent, bitangent;  // as the mesh gives them, if it does

vec3 to_light(vec3 from) {
    return light_position.xyz - light_position.w * from;
}

#ifdef VERTEX
layout(location = 0) in vec3 in_position;  // if POSED: the rows of its position and normal, and a sign
layout(location = 1) in vec4 in_normal;    // with its margin
layout(location = 7) in float in_slot;     // which instance of its batch it belongs to
layout(location = 8) in vec4 in_placed;    // if CLIPPED: its position, ready to use
layout(location = 9) in vec4 in_tangent;   // with the sign of the bitangent, as in glTF

uniform mat4 to_clip;
uniform vec3 anchor;
uniform int first_instance;
uniform samplerBuffer instances, pose_starts, pose_positions, pose_normals;  // as instance_data.py fills them

invariant gl_Position;  // later passes must meet the first one's depths exactly

void color_vertex(int material, vec3 local, vec3 normal);

void main() {
    instance = first_instance + int(in_slot);
    int at = 4 * instance;
    mat3x4 transform = mat3x4(texelFetch(instances, at), texelFetch(instances, at + 1), texelFetch(instances, at + 2));
    vec4 centre_and_material = texelFetch(instances, at + 3);

#ifdef POSED
    ivec4 halves = ivec4(texelFetch(pose_starts, instance));
    ivec2 rows = 4096 * halves.xy + halves.zw + ivec2(in_position.xy);
    vec3 local = texelFetch(pose_positions, rows.x).xyz;
    vec4 normal = texelFetch(pose_normals, rows.y) * vec4(in_position.zzz, 1.0);
#else
    vec3 local = in_position;
    vec4 normal = in_normal;
#endif
#ifdef CLIPPED
    position = in_placed.xyz;
#else
    position = vec4(local, 1.0) * transform + anchor;
#endif
    gl_Position = to_clip * vec4(position, 1.0);

    // Cofactors carry a normal through any scaling or mirroring, and keep it in step with the winding.
    vec3 x = transform[0].xyz, y = transform[1].xyz, z = transform[2].xyz;
    vec3 sizes = abs(x) + abs(y) + abs(z);
    float unit = 1.0 / max(sizes.x + sizes.y + sizes.z, 1e-37);  // a huge scale would overflow when squared twice
    x *= unit, y *= unit, z *= unit;
    mat3 cofactors = mat3(cross(y, z), cross(z, x), cross(x, y));
    handedness = dot(x, cofactors[0]) < 0.0 ? -1.0 : 1.0;
    vec3 carried = normal.xyz * cofactors;
    float shrink = inversesqrt(max(dot(carried, carried), 1e-37));
    front_normal = carried * shrink;
    tangent = in_tangent.xyz * mat3(x, y, z);
    bitangent = cross(normal.xyz, in_tangent.xyz) * in_tangent.w * mat3(x, y, z);
    margin = normal.w * shrink * length(cofactors * normalize(to_light(position)));
    color_vertex(int(centre_and_material.w), local + centre_and_material.xyz, normal.xyz);
}
#else
uniform vec4 viewer_position;  // homogeneous too

// A view that is shifted to an antialiasing sample is still shaded at the pixel's centre, as the driver's own
// antialiasing is. So wherever no shadow falls, every technique gives the same picture.
#ifdef SHIFTED
uniform vec2 sample_shift;
#define slid(linear) (linear - sample_shift.x * dFdx(linear) - sample_shift.y * dFdy(linear))
#define at_centre(value) (slid(((value) * gl_FragCoord.w)) / slid(gl_FragCoord.w))  // times w, it is linear on screen
#else
#define at_centre(value) (value)
#endif

vec3 to_viewer() {
    return normalize(viewer_position.xyz - viewer_position.w * at_centre(position));
}

// Both normals are turned to the side that is seen.
vec3 smooth_normal() {
    vec3 normal = (gl_FrontFacing ? 1.0 : -1.0) * at_centre(front_normal);
#ifdef FACETED
    return normal;
#else
    return normalize(normal);
#endif
}

vec3 flat_normal() {
    vec3 across = dFdx(position), up = dFdy(position), sizes = abs(across) + abs(up);
    float unit = 1.0 / (sizes.x + sizes.y + sizes.z);  // so that a huge or a tiny scene stays within float32
    vec3 normal = normalize(cross(across * unit, up * unit));
    // A neighbouring pixel may lie on the triangle's horizon, or past it. Then its point is behind the eye.
    normal = dot(normal, normal) > 0.5 ? normal : normalize(front_normal);  // a driver need not make NaNs
    return faceforward(normal, viewer_position.w * position - viewer_position.xyz, normal);
}
#endif
