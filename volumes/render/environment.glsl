// Unshadowed light from all around: one colour above the horizon and one below, times a cube map.

uniform vec3 ground_light;
uniform vec3 sky_excess;  // how much more comes from above
uniform mat3 to_environment;
uniform samplerCube irradiance;
uniform samplerCube blurred_cube;  // its mipmap levels go from a roughness of 0 to 1, which is the irradiance

vec3 cube_at_roughness(vec3 way, float roughness) {
    return textureLod(blurred_cube, vec3(way.xy, -way.z), roughness * ROUGHEST_LEVEL).rgb;
}

// The mean over the hemisphere around a normal, weighted by the cosine.
vec3 surroundings(vec3 normal) {
    vec3 facing = to_environment * normal;
    vec3 light = ground_light + sky_excess * (0.5 + 0.5 * facing.y);
#if defined(ENVIRONMENT_MAP) && defined(METALLIC_ROUGHNESS)
    light *= cube_at_roughness(facing, 1.0);  // which saves a texture unit
#elif defined(ENVIRONMENT_MAP)
    light *= look_up(irradiance, facing).rgb;
#endif
    return light;
}

// What a rough mirror shows in a direction. At a roughness of 1, this equals `surroundings`.
vec3 blurred_surroundings(vec3 direction, float roughness) {
    vec3 way = to_environment * direction;
    // The share of GGX's slopes that are under s is 1/2 + s / (2 sqrt(alpha^2 + s^2)). The horizon is blurred
    // by the same curve. A ray turns twice as far as its mirror, so the blur starts at 2 alpha.
    float alpha = roughness * roughness, blur = 2.0 * alpha / (1.0 + alpha) + 1e-3;
    float above = 0.5 + 0.5 * way.y * inversesqrt(mix(blur * blur, 1.0, way.y * way.y));
    vec3 light = ground_light + sky_excess * above;
#ifdef ENVIRONMENT_MAP
    light *= cube_at_roughness(way, roughness);
#endif
    return light;
}
