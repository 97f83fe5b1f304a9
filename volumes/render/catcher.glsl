// What a shadow catcher makes of the light on it. catchers.py says why.

uniform vec3 usual_light;  // the colour of all the lights together
uniform sampler2D backdrop, unshadowed;

const float TRACE = 1e-3;  // of white in each light, so that a pure red one has a shadow in green and blue too

float grey(vec3 light) {
    return dot(light, vec3(1.0 / 3.0));
}

vec3 paint() {
#ifdef PAINTED
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    return texelFetch(backdrop, pixel, 0).rgb / max(texelFetch(unshadowed, pixel, 0).rgb, 1e-20);
#else
    return vec3(1.0);
#endif
}

void catch_light(inout vec3 always, inout vec3 direct) {
#ifdef BASE
    always += 1e-9;  // where no light falls there is no shadow, and the background must still show
#endif
    always = paint() * grey(always);
    direct = paint() * (direct + TRACE * grey(direct)) / (usual_light + TRACE);
}
