// Shading. BASE adds what needs no light, LIT one light; a pass may do both.

uniform float light_intensity;
uniform float light_ambient;
uniform float shadow_intensity;
uniform float haze_density;

layout(location = 0) out vec4 shaded;
#ifdef SECOND_IMAGE
layout(location = 1) out vec4 second;  // what the pixel becomes if the stencil later finds it in shadow
#define NEXT_IMAGE 2
#else
#define NEXT_IMAGE 1
#endif
#if defined(TRANSLUCENT) && defined(BASE)
layout(location = NEXT_IMAGE) out vec4 logarithms;  // of the share of what is behind that shows through
#endif

// The light that comes straight from the light and leaves towards the viewer.
vec3 from_light(Surface surface, vec3 towards) {
    float unmapped = max(dot(smooth_normal(), towards), 0.0), cosine = unmapped;
#ifdef NORMAL_MAP_AT
    // A bump may face a light that is behind the surface. So the surface's own cosine sets a limit, which is 0 there.
    cosine = clamp(dot(surface.normal, towards), 0.0, 8.0 * unmapped);
#endif
    vec3 share = reflected(surface, towards, cosine);
#if defined(SHADOWS) && !defined(FACETED)
    // Shadows follow the triangles, and would end the smooth shading in a sawtooth. So it fades out first.
    float least = max(at_centre(margin), 0.0);  // antialiasing extrapolates it past the edge of a triangle
    float fade = smoothstep(least, 2.0 * least + 1e-6, unmapped);
    // A normal may lean by more than any margin. So the triangle sets a limit too, which is 0 if it faces away.
    // The 8 makes that limit steep, so it acts only within a few degrees of there.
    share *= min(fade, 8.0 * max(dot(flat_normal(), towards), 0.0) / max(unmapped, 1e-6));
#endif
    return share;
}

void main() {
#ifdef CATCHER
    vec4 color = vec4(1.0);
#else
    vec4 color = base_color();
#endif
    float covered = 1.0;  // the share of the pixel that the surface covers
#ifdef BLENDED
    covered = color.a;
#endif
    Surface surface = Surface(color.rgb, color.rgb, covered, shading_normal(), metallic_roughness());
#ifdef TRANSLUCENT
    // Light that goes through the surface is not reflected by it.
    surface.diffuse *= covered * (1.0 - max(material_transmission.r, max(material_transmission.g, material_transmission.b)));
#endif
    float ambient = material_ambient * unoccluded();
    vec3 always = vec3(0.0), direct = vec3(0.0), arriving = vec3(1.0);
#if defined(BASE) && defined(UNLIT)
    always = covered * glow() + surface.diffuse;
#elif defined(BASE)
    always = covered * glow() + from_environment(surface, ambient);
#endif
#if defined(LIT) && !defined(UNLIT)
    vec3 centre = at_centre(position), towards = normalize(to_light(centre));
    vec3 light = emitted(centre, towards);
    always += light * light_ambient * ambient * surface.diffuse;
    direct = light * light_intensity * from_light(surface, towards);
    arriving = shadow_term(position, flat_normal());
#endif
#ifdef CATCHER
    catch_light(always, direct);
#endif
#ifdef HAZE
    vec3 seen = at_centre(position);  // an orthographic view's rays start in the plane of the eye
    float undimmed = exp(-haze_density * (viewer_position.w > 0.0 ? length(seen) : -dot(seen, viewer_position.xyz)));
    always *= undimmed, direct *= undimmed;
#endif
#ifdef STENCILLED
    arriving = vec3(0.0);  // the stencil test lets only shadowed pixels through
#endif
    shaded = vec4(encoded(always + direct * (1.0 + shadow_intensity * (arriving - 1.0))), 1.0);
#if defined(CATCHER) && !defined(PAINTED)
    shaded = vec4(direct, always.r);
#endif
#ifdef SECOND_IMAGE
    vec4 same_shading = shaded, shadowed_shading = vec4(encoded(always + direct * (1.0 - shadow_intensity)), 1.0);
    second = SECOND_IMAGE;
#endif
#ifdef TRANSLUCENT
    // Fragments that share a layer are added, and others add 0: a software driver is much slower to discard.
    // blending.py says what it makes of the two alphas.
    bool counts = in_layer();
    shaded.a = 0.0;
#ifdef BASE
    vec3 passed = 1.0 - covered + covered * transmission();
    shaded.a = 1.0 - dot(passed, vec3(1.0 / 3.0));
    logarithms = vec4(log(max(passed, 1e-6)), fwidth(gl_FragCoord.z));
    if (!counts) logarithms = vec4(0.0);
#endif
    if (!counts) shaded = vec4(0.0);
#ifdef SECOND_IMAGE
    if (!counts) second = vec4(0.0);
#endif
#else
    discard_holes();
#endif
}
