// From the moments of the depths around a point, the most light that could arrive there.
uniform sampler2D moments;  // the means of z, z^2, z^3 and z^4, in VIEWS maps side by side
uniform mat4 to_clip[VIEWS];
uniform float size, cut;

// Variance shadow maps (Donnelly and Lauritzen 2006): Chebyshev's inequality, from the mean and variance.
float bound_from_two(vec4 b, float z) {
    // The method needs the receiver in the map. So the share of empty texels, b.z, is moved to its depth.
    b.xy += b.z * (vec2(z, z * z) - 1.0);
    float variance = max(b.y - b.x * b.x, 1e-6), behind = max(z - b.x, 0.0);
    return variance / (variance + behind * behind);
}

// Moment shadow maps (Peters and Klein 2015). Three depths can have these four moments, even if one of them
// must be z. Find the other two, and add up the weights of those that are in front of z.
float bound_from_four(vec4 b, float z) {
    z = min(z, 0.98);  // a surface behind all casters must still be in front of the empty texels, at 1
    b = mix(b, vec4(0.0, 0.375, 0.0, 0.375), 3e-6);  // rounding may give moments that no depths have

    // Solve [1 b1 b2; b1 b2 b3; b2 b3 b4] c = (1, z, z^2), by an LDL decomposition.
    float variance = b.y - b.x * b.x, l = (b.z - b.x * b.y) / variance;
    float c2 = (z * z - b.y - l * (z - b.x)) / (b.w - b.y * b.y - l * l * variance);
    float c1 = (z - b.x) / variance - l * c2;
    float c0 = 1.0 - b.x * c1 - b.y * c2;

    // The two depths are the roots of c0 + c1 x + c2 x^2.
    float q = -0.5 * (c1 + (c1 < 0.0 ? -1.0 : 1.0) * sqrt(max(c1 * c1 - 4.0 * c0 * c2, 0.0)));
    float near = min(q / c2, c0 / q), far = max(q / c2, c0 / q);
    if (z <= near) return 1.0;
    if (z <= far) return 1.0 - (b.y - b.x * (z + far) + z * far) / ((near - z) * (near - far));
    return (b.y - b.x * (near + far) + near * far) / ((z - near) * (z - far));
}

vec3 transmittance(vec3 position, vec3 normal) {
    // Use the map in which the point is nearest to the middle. Outside all maps, there is no caster.
    vec2 place = vec2(0.0);
    float off_middle = 1.0, texel = 0.0;
    for (int view = 0; view < VIEWS; view++) {
        vec4 clip = to_clip[view] * vec4(position, 1.0);
        float off = max(abs(clip.x), abs(clip.y)) / clip.w;
        if (clip.w > 0.0 && off < off_middle) {
            off_middle = off;
            place = (clip.xy / clip.w * 0.5 + 0.5 + vec2(view, 0.0)) / vec2(VIEWS, 1.0);
            texel = 2.0 * clip.w / size / length(transpose(to_clip[view])[0].xyz);
        }
    }

    // Half of a sloping surface is in front of its own middle. The bias grows with the slope and the blur.
    vec3 to_light = normalize(light.xyz - light.w * position);
    float slope = min(length(cross(normal, to_light)) / abs(dot(normal, to_light)), 20.0);
    float z = depth_of(position + to_light * texel * (1.0 + 0.75 * float(RADIUS + 1) * slope));

    vec4 b = textureLod(moments, place, 0.0);
    float share = MOMENTS == 2 ? bound_from_two(b, z) : bound_from_four(b, z);
    return vec3(off_middle < 1.0 ? clamp((share - cut) / (1.0 - cut), 0.0, 1.0) : 1.0);
}
