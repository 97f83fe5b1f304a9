// What a material's maps say about a point. Each map that it has defines NAME_MAP_AT, the place to read it.
// A pass pays only for the maps whose values it uses: the compiler drops the others.

vec3 glow() {
#ifdef EMISSIVE_MAP_AT
    return material_emissive * texel_of(picture_emissive, EMISSIVE_MAP_AT, false).rgb;
#else
    return material_emissive;
#endif
}

// The share of ambient light that reaches the point.
float unoccluded() {
#ifdef OCCLUSION_MAP_AT
    return mix(1.0, texel_of(picture_occlusion, OCCLUSION_MAP_AT, false).r, occlusion_strength);
#else
    return 1.0;
#endif
}

vec2 metallic_roughness() {
    vec2 factors = vec2(material_metallic, material_roughness);
#ifdef METALLIC_ROUGHNESS_MAP_AT
    factors *= texel_of(picture_metallic_roughness, METALLIC_ROUGHNESS_MAP_AT, false).bg;
#endif
    return factors;
}

#ifdef NORMAL_MAP_AT
vec3 unit_or_zero(vec3 vector) {
    return vector * inversesqrt(max(dot(vector, vector), 1e-37));
}

// The directions along the surface in which u and v grow. Unless the mesh gives them, they are found from the steps
// to the neighbouring pixels. So they follow any pose, and any mirroring of the mesh or of its texture.
mat2x3 tangents(vec2 uv) {
#ifdef GIVEN_TANGENTS
    return mat2x3(tangent, bitangent);
#else
    vec3 across = dFdx(position), up = dFdy(position);
    vec2 uv_across = dFdx(uv), uv_up = dFdy(uv);
    // This inverts the 2x2 matrix of the steps in uv. Lengths do not matter, so only the determinant's sign does.
    float turn = sign(uv_across.x * uv_up.y - uv_across.y * uv_up.x);
    return turn * mat2x3(across * uv_up.y - up * uv_across.y, up * uv_across.x - across * uv_up.x);
#endif
}
#endif

// The smooth normal as the normal map tilts it, on the side that is seen.
vec3 shading_normal() {
    vec3 normal = smooth_normal();
#ifdef NORMAL_MAP_AT
    vec2 uv = NORMAL_MAP_AT;
    mat2x3 along = tangents(uv);
    // The frame is made square to the normal. As in glTF, v only decides to which side the second axis points.
    vec3 upwards = unit_or_zero(cross(normal, along[0])), rightwards = cross(upwards, normal);
    vec3 mapped = 2.0 * texel_of(picture_normal, uv, false).xyz - 1.0;
    // Seen from behind, a bump is a dent.
    vec2 tilt = mapped.xy * normal_scale * (gl_FrontFacing ? handedness : -handedness);
    tilt.y *= sign(dot(upwards, along[1]));
    normal = normalize(tilt.x * rightwards + tilt.y * upwards + max(mapped.z, 1e-3) * normal);
#endif
    return normal;
}
