// The ways a texture stage combines its texel `t` with its source `s`, named as in X3D's MultiTexture.

struct Stage { vec4 t, s, previous, diffuse, factor; };

vec4 by_modulate(Stage it) { return it.t * it.s; }
vec4 by_modulate2x(Stage it) { return 2.0 * it.t * it.s; }
vec4 by_modulate4x(Stage it) { return 4.0 * it.t * it.s; }
vec4 by_replace(Stage it) { return it.t; }
vec4 by_selectarg1(Stage it) { return it.t; }
vec4 by_selectarg2(Stage it) { return it.s; }
vec4 by_off(Stage it) { return it.previous; }
vec4 by_add(Stage it) { return it.t + it.s; }
vec4 by_addsigned(Stage it) { return it.t + it.s - 0.5; }
vec4 by_addsigned2x(Stage it) { return 2.0 * (it.t + it.s - 0.5); }
vec4 by_addsmooth(Stage it) { return it.t + it.s - it.t * it.s; }
vec4 by_subtract(Stage it) { return it.t - it.s; }
vec4 by_blenddiffusealpha(Stage it) { return mix(it.s, it.t, it.diffuse.a); }
vec4 by_blendtexturealpha(Stage it) { return mix(it.s, it.t, it.t.a); }
vec4 by_blendfactoralpha(Stage it) { return mix(it.s, it.t, it.factor.a); }
vec4 by_blendcurrentalpha(Stage it) { return mix(it.s, it.t, it.previous.a); }
vec4 by_modulatealpha_addcolor(Stage it) { return it.t + it.t.a * it.s; }
vec4 by_modulateinvalpha_addcolor(Stage it) { return it.t + (1.0 - it.t.a) * it.s; }
vec4 by_modulateinvcolor_addalpha(Stage it) { return (1.0 - it.t) * it.s + it.t.a; }
vec4 by_dotproduct3(Stage it) { return vec4(dot(2.0 * it.t.rgb - 1.0, 2.0 * it.s.rgb - 1.0)); }

vec4 then_keep(vec4 color) { return color; }
vec4 then_complement(vec4 color) { return vec4(1.0 - color.rgb, color.a); }
vec4 then_alphareplicate(vec4 color) { return color.aaaa; }
