// From a surface to what a filter needs: its place in the map, and its depth less the biases.

uniform vec3 map_biases;   // constant, slope and normal offset, in texels
uniform vec2 light_width;  // for PCSS: a penumbra's reach for each unit of depth, or a lamp's radius

float arrives_by(int map, vec3 position, vec3 world_normal) {
    vec3 point = point_in(map, position), normal = turned(world_normal, map);
    mat2 texel = texel_at(map, point);
    vec2 slope = slope_of(normal, point, texel);

    // A texel holds the depth at its centre only. Each bias keeps the rest of it from shadowing itself.
    float unit = bias_unit(position, point, texel);
    mat3 cell = mat3(texel);  // the offset is along the normal of the surface as measured in texels
    cell[2].z = unit;
    point += map_biases.z * (cell * normalize(normal * (cell / unit)));
    float depth = point.z - map_biases.x * unit - map_biases.y * (abs(slope.x) + abs(slope.y));

    depth = (depth - map_depths.x) / map_depths.y;
    float from_lamp = max(point.z, 1e-30);
    float spread = light_width.x + light_width.y / from_lamp;
    float nearing = light_width.y > 0.0 ? map_depths.y / from_lamp : 0.0;
    vec2 sides = vec2(texel[0].x, texel[1].y) / map_depths.y;
    Receiver receiver = Receiver(map, place_in(map, point), depth, slope / map_depths.y, sides, spread, nearing);
    return MAP_FILTER(receiver);
}
