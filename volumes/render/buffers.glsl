// The share of a light that casters take away from each pixel of the G-buffer, as shade.glsl applies it.

uniform float shadow_intensity;
uniform sampler2D places, normals;
uniform samplerBuffer receivers;  // 1 for each instance that can show this light's shadow
out float shadow;

const float FAINTEST = 1e-3;  // less than this is rounding, and no picture shows it

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 place = texelFetch(places, pixel, 0);
    position = place.xyz;
    vec3 normal = normalize(texelFetch(normals, pixel, 0).xyz * (65535.0 / NORMAL_SCALE) - 1.0);
    vec3 towards = normalize(to_light(position));
    vec3 light = emitted(position, towards);  // at every pixel, since a texture's level needs the neighbours
    bool shines = faces_light(normal, towards) && any(greaterThan(light, vec3(0.0)));

    float blocked = 1.0 - dot(shadow_term(position, normal), vec3(1.0 / 3.0));
    shadow = shines && blocked > FAINTEST ? shadow_intensity * min(blocked, 1.0) : 0.0;
    shadow *= texelFetch(receivers, int(place.w)).r;
}
