// Makes one triangle's part of a shadow volume: its NEAR_CAP, or else its sides and far cap.
// The triangle is corners 0, 2 and 4. Corners 1, 3 and 5 belong to its three neighbours.
layout(triangle_strip, max_vertices = 15) out;
uniform vec4 light;  // homogeneous

bool is_before(vec3 a, vec3 b) {
    return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

void put_in_order(inout vec3 a, inout vec3 b, inout float parity) {
    if (is_before(b, a)) {
        vec3 first = b;
        b = a;
        a = first;
        parity = -parity;
    }
}

// 1 if the triangle faces the light, -1 if it faces away, and 0 if the light meets it edge on.
// A triangle and its neighbours must get the same answer. So the corners are sorted, and rounding is the same.
float facing(vec3 a, vec3 b, vec3 c) {
    float parity = a == b || b == c || c == a ? 0.0 : 1.0;
    put_in_order(a, b, parity);
    put_in_order(b, c, parity);
    put_in_order(a, b, parity);
    return parity * sign(dot(cross(b - a, c - a), light.xyz - light.w * a));
}

void emit_near(vec3 position) {
    gl_Position = project(position);
    EmitVertex();
}

void emit_far(vec3 position) {
    gl_Position = project_ray(position, light.w * position - light.xyz);
    EmitVertex();
}

// The side for the edge from a to b, unless the neighbour's side would cancel it.
void emit_side(vec3 a, vec3 b, vec3 neighbour, float own) {
    if (facing(b, a, neighbour) == own) return;
    vec3 start = own > 0.0 ? a : b, end = own > 0.0 ? b : a;
    emit_near(end);
    emit_near(start);
    emit_far(end);
    emit_far(start);
    EndPrimitive();
}

void main() {
    float own = facing(corner[0], corner[2], corner[4]);
#ifdef TEXTBOOK
    if (own <= 0.0) return;  // this trusts that a lit triangle lies in front of each unlit one
#else
    if (own == 0.0) return;  // either side of a triangle blocks light
#endif
    // The corners, wound so that the triangle's front is towards the light.
    vec3 a = corner[0], b = own > 0.0 ? corner[2] : corner[4], c = own > 0.0 ? corner[4] : corner[2];
#ifdef NEAR_CAP
    emit_near(a);
    emit_near(b);
    emit_near(c);
#else
    emit_side(corner[0], corner[2], corner[1], own);
    emit_side(corner[2], corner[4], corner[3], own);
    emit_side(corner[4], corner[0], corner[5], own);
    emit_far(c);
    emit_far(b);
    emit_far(a);
#endif
}
