// What a shadow catcher makes of the light on it. catchers.py says why.

uniform sampler2D backdrop;
uniform sampler2D unshadowed;  // all the direct light, and in alpha all the ambient light

const float TRACE = 1e-3;  // of white in each light, so that a pure red one has a shadow in green and blue too

float grey(vec3 light) {
    return dot(light, vec3(1.0 / 3.0));
}

// With no shadows, what all the passes then add comes to exactly the background.
void catch_light(inout vec3 always, inout vec3 direct) {
    always = vec3(grey(always));
    direct += TRACE * grey(direct);
#ifdef BASE
    always += 1e-9;  // where no light falls there is no shadow, and the background must still show
#endif
#ifdef PAINTED
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 total = texelFetch(unshadowed, pixel, 0);
    vec3 paint = texelFetch(backdrop, pixel, 0).rgb / max(grey(total.rgb) + total.a, 1e-20);
    vec3 white_balance = grey(total.rgb) / max(total.rgb, 1e-20);
    always *= paint;
    direct *= paint * white_balance;
#endif
}
