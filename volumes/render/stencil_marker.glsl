// Shadow volumes, seen through the caller's matrices.
#ifdef VERTEX
layout(location = 0) in vec4 point;  // homogeneous
uniform mat4 to_clip;
uniform vec4 near_plane;  // in clip space

void main() {
    gl_Position = to_clip * point;
    // Depth clamp switches off the near plane along with the far one. This puts the near plane back.
    gl_ClipDistance[0] = dot(near_plane, gl_Position);
}
#else
void main() {}
#endif
