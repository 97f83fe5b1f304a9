// What a light sends to a point, before shadows.

uniform vec3 light_color;
uniform vec3 attenuation;
uniform float light_radius;
uniform vec3 panel_normal, spot_axis;
uniform vec2 spot_angles;  // of the beam and the cut-off
uniform mat4 to_texture;     // to (u, v) times w, depth, w; or for a cube, to a direction
uniform vec2 texture_depths;
uniform sampler2D projected_texture;
uniform samplerCube projected_cube;

// A face with the light in its plane gets none, however its normal is rounded.
bool faces_light(vec3 normal, vec3 towards) {
    return dot(normal, towards) > 2e-4;
}

vec3 emitted(vec3 centre, vec3 towards) {
    vec3 light = light_color;
#ifdef FALLOFF
    float range = length(to_light(centre));
    light *= step(range, light_radius) / max(dot(attenuation, vec3(1.0, range, range * range)), 1.0);
#endif
#ifdef PANEL
    light *= step(dot(to_light(position), panel_normal), 0.0);  // at the sample itself, as a shadow is
#endif
#ifdef SPOT
    float angle = acos(clamp(-dot(towards, spot_axis), -1.0, 1.0));
    light *= clamp((spot_angles.y - angle) / max(spot_angles.y - spot_angles.x, 1e-6), 0.0, 1.0);
#endif
#ifdef PROJECTED_TEXTURE
    vec4 place = to_texture * vec4(centre, 1.0);
    vec2 uv = place.xy / max(place.w, 1e-30);
    vec4 texel = texture(projected_texture, clamp(uv, 0.0, 1.0));
    bool shown = uv == clamp(uv, 0.0, 1.0) && texture_depths.x < place.z && place.z <= texture_depths.y;
    light *= shown ? texel.rgb * texel.a : vec3(0.0);
#endif
#ifdef PROJECTED_CUBE
    vec4 texel = look_up(projected_cube, mat3(to_texture) * -towards);
    light *= texel.rgb * texel.a;
#endif
    return light;
}
