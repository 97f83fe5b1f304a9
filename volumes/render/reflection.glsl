// The two reflection models. Each defines:
//   reflected:        the share of one light that leaves towards the viewer. `cosine` is that of the light's angle.
//   from_environment: the light from all around that does so, where a share `ambient` of it arrives.

struct Surface {
    vec3 color;
    vec3 diffuse;   // the colour, less what goes through the surface
    float covered;  // the share of the pixel that the surface covers
    vec3 normal;
    vec2 metallic_roughness;
};

#ifndef METALLIC_ROUGHNESS

// Blinn-Phong.
vec3 reflected(Surface surface, vec3 towards, float cosine) {
    vec3 share = surface.diffuse * cosine;
#ifdef SHINY
    vec3 halfway = normalize(towards + to_viewer());
    float lobe = pow(max(dot(surface.normal, halfway), 1e-6), material_shininess);
    share += surface.covered * material_specular * lobe * min(8.0 * cosine, 1.0);
#endif
    return share;
}

#ifdef BASE
vec3 from_environment(Surface surface, float ambient) {
    return ambient * surface.diffuse * surroundings(surface.normal);
}
#endif

#else

// The model of glTF 2.0, appendix B. The surface is made of tiny mirrors, the microfacets. Under those of a
// dielectric lies a diffuse colour. A metal has none, and its mirrors are coloured instead.
// Our lights are stronger than glTF's by a factor of pi, so that white paint under a light of 1 shows 1.

const float DIELECTRIC = 0.04;  // the share that a dielectric mirrors, head on
const float SMOOTHEST = 0.05;   // in a perfect mirror, a lamp would be too small to see

// Schlick's approximation: how far the mirrored share has gone from its head-on value towards 1.
float grazing(float cosine) {
    float rest = 1.0 - cosine, squared = rest * rest;
    return squared * squared * rest;
}

// Mixes the dielectric and the metal. Light that the dielectric has not `mirrored` reaches the colour under it.
vec3 mixed(Surface surface, float mirrored, float grazed, vec3 diffuse_light, vec3 mirror_light) {
    mirror_light *= surface.covered;
    vec3 dielectric = mix(surface.diffuse * diffuse_light, mirror_light, mirrored);
    vec3 metal = mix(surface.color, vec3(1.0), grazed) * mirror_light;
    return mix(dielectric, metal, surface.metallic_roughness.x);
}

vec3 reflected(Surface surface, vec3 towards, float cosine) {
    float roughness = max(surface.metallic_roughness.y, SMOOTHEST);
    float alpha = roughness * roughness, alpha2 = alpha * alpha;
    vec3 view = to_viewer(), halfway = towards + view;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));

    // Trowbridge-Reitz (GGX): alpha2 / spread^2 of the microfacets face halfway, and so mirror the light to the eye.
    float facing = dot(surface.normal, halfway), spread = facing * facing * (alpha2 - 1.0) + 1.0;
    // Smith, height-correlated: some of those are hidden by others, from the light or from the eye.
    vec2 cosines = vec2(cosine, abs(dot(surface.normal, view)));
    float hiding = 2.0 * dot(cosines.yx, sqrt(alpha2 + (1.0 - alpha2) * cosines * cosines));
    float lobe = alpha2 / max(spread * spread * hiding, 1e-20);
    float grazed = grazing(dot(view, halfway));
    return mixed(surface, mix(DIELECTRIC, 1.0, grazed), grazed, vec3(cosine), vec3(cosine * lobe));
}

#ifdef BASE
// Light that bounces between microfacets is not lost here, so a white surface is as bright as an even environment.
vec3 from_environment(Surface surface, float ambient) {
    vec3 view = to_viewer(), normal = surface.normal;
    float roughness = surface.metallic_roughness.y, alpha = roughness * roughness;
    // Few microfacets of a rough surface are seen at a grazing angle. The 8 is fitted to the lobe's integral.
    float grazed = grazing(abs(dot(normal, view))) / (1.0 + 8.0 * alpha);
    // On a rough dielectric, most of what one microfacet mirrors meets another, and goes in after all.
    float mirrored = mix(DIELECTRIC, 1.0, grazed) * (1.0 - alpha * alpha);
    // A rough surface gathers its light around the normal more than around the mirror direction.
    vec3 direction = normalize(mix(reflect(-view, normal), normal, alpha));
    return ambient * mixed(surface, mirrored, grazed, surroundings(normal), blurred_surroundings(direction, roughness));
}
#endif

#endif
