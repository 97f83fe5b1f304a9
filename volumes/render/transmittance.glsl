// In place of shade.glsl: the bare shadow term, with no shading. Alpha is 1 wherever there is a surface.

layout(location = 0) out vec4 shaded;
#ifdef SECOND_IMAGE
layout(location = 1) out vec4 second;
#endif

void main() {
    vec4 shadowed_shading = vec4(0.0);
#ifdef BASE
    shadowed_shading.a = 1.0;
#endif
    vec4 same_shading = shadowed_shading;
#if defined(LIT) && !defined(STENCILLED)
    vec3 normal = flat_normal();
    same_shading.rgb = shadow_term(position, normal);
#ifndef HAS_HORIZON
    same_shading.rgb *= float(faces_light(normal, normalize(to_light(position))));
#endif
#endif
    shaded = same_shading;
#ifdef SECOND_IMAGE
    second = SECOND_IMAGE;
#endif
    discard_holes();
}
