// Texture coordinates that are computed, named as in X3D's TextureCoordinateGenerator.
// Each takes that node's six parameters, as two triples.

uniform mat3 view_axes;

// Where a ray goes on meeting a surface: refracted if an index is given, or else reflected.
vec3 bent(vec3 ray, vec3 normal, float index) {
    return index > 0.0 ? refract(ray, normal, 1.0 / index) : reflect(ray, normal);
}

// Three unrelated gradients for a corner of the lattice.
mat3 gradients(vec3 corner) {
    uvec3 cell = uvec3(ivec3(corner));
    uvec3 bits = uvec3(cell.x * 1597334677u ^ cell.y * 3812015801u ^ cell.z * 2798796415u) + uvec3(1u, 2u, 3u);
    for (int turn = 0; turn < 2; turn++) bits = (bits ^ bits >> 15) * 2246822519u;
    return mat3(vec3(bits >> 22), vec3(bits >> 12 & 1023u), vec3(bits >> 2 & 1023u)) / 511.5 - 1.0;
}

// Perlin's gradient noise in three channels. It is zero at whole coordinates.
vec3 perlin(vec3 point) {
    vec3 inside = fract(point), sum = vec3(0.0);
    vec3 eased = inside * inside * inside * (inside * (6.0 * inside - 15.0) + 10.0);
    for (int index = 0; index < 8; index++) {
        vec3 corner = vec3(index & 1, index >> 1 & 1, index >> 2);
        vec3 weights = mix(1.0 - eased, eased, corner);
        sum += weights.x * weights.y * weights.z * (gradients(floor(point) + corner) * (inside - corner));
    }
    return sum;
}

vec3 seen_local_normal() { return normalize(gl_FrontFacing ? local_normal : -local_normal); }

vec3 at_coord(vec3 a, vec3 b) { return local_position; }
vec3 at_coord_eye(vec3 a, vec3 b) { return view_axes * position; }
vec3 at_cameraspaceposition(vec3 a, vec3 b) { return view_axes * position; }
vec3 at_worldspacenormal(vec3 a, vec3 b) { return smooth_normal(); }
vec3 at_cameraspacenormal(vec3 a, vec3 b) { return view_axes * smooth_normal(); }
vec3 at_worldspacereflectionvector(vec3 a, vec3 b) { return reflect(-to_viewer(), smooth_normal()); }
vec3 at_cameraspacereflectionvector(vec3 a, vec3 b) { return view_axes * reflect(-to_viewer(), smooth_normal()); }
vec3 at_sphere(vec3 a, vec3 b) { return vec3(0.5 + 0.5 * (view_axes * smooth_normal()).xy, 0.0); }
vec3 at_sphere_local(vec3 a, vec3 b) { return vec3(0.5 + 0.5 * seen_local_normal().xy, 0.0); }
vec3 at_sphere_reflect(vec3 a, vec3 b) { return view_axes * bent(-to_viewer(), smooth_normal(), a.x); }
vec3 at_noise(vec3 scale, vec3 shift) { return perlin(local_position * scale + shift); }
vec3 at_noise_eye(vec3 scale, vec3 shift) { return perlin(view_axes * position * scale + shift); }

vec3 at_sphere_reflect_local(vec3 a, vec3 b) {
    return bent(normalize(local_position - vec3(a.yz, b.x)), seen_local_normal(), a.x);
}
