// Whether a fragment belongs to one layer of glass.

uniform sampler2D opaque_depths;
uniform sampler2D layer_starts, layer_ends;  // the depths of the layer before, and of this one
uniform float depth_rounding, snap;  // in depth, and in pixels

bool in_layer() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    float depth = gl_FragCoord.z;
    // Glass that lies on an opaque surface shows, as a sticker does, whichever way their depths are rounded.
    // That error grows with the slope, which is then the same for both.
    float limit = texelFetch(opaque_depths, pixel, 0).r + snap * fwidth(depth) + depth_rounding;
    bool is_out = is_hole() || depth >= limit || depth <= texelFetch(layer_starts, pixel, 0).r;
#ifdef HAS_END
    is_out = is_out || depth > texelFetch(layer_ends, pixel, 0).r;
#endif
    return !is_out;
}
