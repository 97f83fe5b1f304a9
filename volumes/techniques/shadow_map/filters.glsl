// Comparing a surface with the depths around it in one map. Each filter gives the share of light that arrives.
// A *tap* is one such comparison.

uniform sampler2DArray maps;
uniform int map_kernel, map_taps;  // MAP_KERNEL and MAP_TAPS are these, or else the defaults: 3 and 0

// NOTE does nothing in a picture. To explain a clicked pixel, render/overlays/taps.py makes it record.
#ifndef NOTE
#define NOTE(what, place, first, second)
#endif

// A point of a surface, as one map sees it.
struct Receiver {
    int map;
    vec2 place;     // in texels
    float depth;    // biased, from 0 at the near plane to 1 at the far plane
    vec2 slope;     // the surface's change in depth from one texel to the next
    vec2 texel;     // a texel's width and height here, in units of depth
    float spread;   // how far a penumbra reaches from the hard edge, for each unit of depth behind a blocker
    float nearing;  // 1 / the depth from a lamp that has a radius; otherwise 0
};

// How far in front of the surface the map is, a whole number of texels away. Following the surface's own
// slope there lets a wide filter do with no more bias than a single tap needs.
float gap_at(Receiver receiver, vec2 offset) {
    vec2 own = floor(receiver.place), texel = clamp(own + offset, 0.0, map_size - 1.0);
    float blocker = texelFetch(maps, ivec3(texel, receiver.map), 0).r;
    float deeper = dot(receiver.slope, texel - own);
    deeper = min(deeper, 0.5 * deeper);  // a hollow curves up out of its own tangent plane
    return blocker < 1.0 ? receiver.depth + deeper - blocker : 0.0;
}

float filter_hard(Receiver receiver) {
    return float(gap_at(receiver, vec2(0.0)) <= 0.0);
}

// Percentage-closer filtering (Reeves, Salesin and Cook 1987): compare first, then average.

const float BEND = 0.5;  // the rise, over its run, of a nearby surface that is taken for part of this one

// The share of a tent's area that lies before x. The tent stands on -1 to 1.
vec2 tent_before(vec2 x) {
    x = clamp(x, -1.0, 1.0);
    return 0.5 + x - 0.5 * x * abs(x);
}

// One tap in each of kernel x kernel texels. A tent stands over the point, and each tap weighs as much as the
// part of it over that texel. So the weights change smoothly as the point moves.
float average_of_square(Receiver receiver, int kernel) {
    float radius = max(0.5 * float(kernel - 1), 1e-6), share = 0.0;
    vec2 within = fract(receiver.place);
    vec2 first = float(-(kernel / 2)) + (kernel % 2 == 0 ? round(within) : vec2(0.0));
    for (int row = 0; row < kernel; row++) {
        for (int column = 0; column < kernel; column++) {
            vec2 offset = first + vec2(column, row);
            vec2 part = tent_before((offset + 1.0 - within) / radius) - tent_before((offset - within) / radius);
            float rise = BEND * length(max(abs(offset) - 1.0, 0.0) * receiver.texel);
            float weight = part.x * part.y, lit = float(gap_at(receiver, offset) <= rise);
            NOTE(SQUARE_TAP, offset + 0.5, weight, lit);
            share += weight * lit;
        }
    }
    return share > 0.99999 ? 1.0 : share;  // the weights sum to 1 only up to rounding
}

// From each tap to the next, as a sunflower places its seeds. Any number of them fill a disc evenly.
const mat2 GOLDEN_TURN = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689);

// The direction of the first tap. It differs from pixel to pixel, which trades bands for fine noise.
vec2 first_spoke() {
    float angle = 6.2831853 * fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403)));
    return vec2(cos(angle), sin(angle));
}

// The offset of the texel that holds a place, which is `away` texels from the point.
vec2 offset_of(Receiver receiver, vec2 away) {
    return round(fract(receiver.place) - 0.5 + away);
}

// A fixed number of taps of equal weight, however wide the disc is. Its radius is in texels.
float average_of_disc(Receiver receiver, vec2 radius, int taps, vec2 spoke) {
    NOTE(DISC, radius, 0.0, 0.0);
    float count = 0.0, rim_rise = BEND * radius.x * receiver.texel.x;
    for (int i = 0; i < taps; i++, spoke = GOLDEN_TURN * spoke) {
        float reach = sqrt((float(i) + 0.5) / float(taps));
        vec2 away = reach * radius * spoke;
        float lit = float(gap_at(receiver, offset_of(receiver, away)) <= reach * rim_rise);
        NOTE(DISC_TAP, fract(receiver.place) + away, 1.0 / float(taps), lit);
        count += lit;
    }
    return count / float(taps);
}

float filter_pcf(Receiver receiver) {
    if (MAP_TAPS == 0) return average_of_square(receiver, MAP_KERNEL);
    return average_of_disc(receiver, vec2(0.5 * float(MAP_KERNEL - 1)), MAP_TAPS, first_spoke());
}

// Percentage-closer soft shadows (Fernando 2005): PCF that is as wide as the penumbra.

const int SEARCH_TAPS = 24, PENUMBRA_TAPS = 32;

// A lamp looks larger from a blocker that is nearer to it. So a gap counts for more, by similar triangles.
float widened(Receiver receiver, float gap) {
    return gap / max(1.0 - gap * receiver.nearing, 1e-3);
}

// The blockers' mean gap, widened. `widening` is texels of penumbra for each unit of that gap.
float search_for_blockers(Receiver receiver, vec2 widening, inout vec2 spoke) {
    // The search covers the penumbrae of these gaps: from one texel wide, to that of a blocker at the light.
    float least = 1.0 / max(widening.x, widening.y);
    float most = clamp(widened(receiver, receiver.depth), least, 0.25 * map_size * least);
    NOTE(SEARCH, most * widening, 0.0, 0.0);

    float gaps = widened(receiver, max(gap_at(receiver, vec2(0.0)), 0.0)), blockers = float(gaps > 0.0);
    NOTE(SEARCH_TAP, fract(receiver.place), blockers, gaps);
    // Each tap is farther out by a constant ratio, since the penumbra may be of any size.
    float reach = least, growth = pow(most / least, 1.0 / float(SEARCH_TAPS));
    for (int i = 0; i < SEARCH_TAPS; i++, spoke = GOLDEN_TURN * spoke) {
        reach *= growth;
        vec2 away = reach * widening * spoke;
        float gap = widened(receiver, gap_at(receiver, offset_of(receiver, away)));
        // A blocker counts for little if its own penumbra does not come this far.
        float weight = clamp(gap / reach, 0.0, 1.0);
        weight *= weight;
        NOTE(SEARCH_TAP, fract(receiver.place) + away, weight, gap);
        gaps += weight * gap;
        blockers += weight;
    }
    return min(gaps / max(blockers, 1e-20), most);
}

float filter_pcss(Receiver receiver) {
    // 1. Search: how far in front of the surface are the blockers?
    vec2 spoke = first_spoke(), widening = max(receiver.spread / receiver.texel, 1e-6);
    float gap = search_for_blockers(receiver, widening, spoke);

    // 2. The penumbra grows in proportion to that gap.
    vec2 radius = widening * gap;

    // 3. Filter over the penumbra. One that is narrower than a few texels would show them, and gets plain PCF.
    float softness = smoothstep(1.0, 2.0, max(radius.x, radius.y));
    NOTE(PENUMBRA, radius, gap, softness);
    float soft = 0.0;
    if (softness > 0.0) soft = average_of_disc(receiver, radius, MAP_TAPS > 0 ? MAP_TAPS : PENUMBRA_TAPS, spoke);
    return mix(average_of_square(receiver, 3), soft, softness);
}
