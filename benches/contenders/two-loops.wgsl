// The naive shader: a thread for each pixel, and two loops over its window.

override SIDE: i32;
override RADIUS: i32;

@group(0) @binding(0) var<storage, read> source: array<f32>;
@group(0) @binding(1) var<storage, read_write> result: array<f32>;

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let at = vec2i(id.xy);
    if any(at >= vec2i(SIDE)) {
        return;
    }
    let first = max(at - RADIUS, vec2i(0));
    let last = min(at + RADIUS, vec2i(SIDE - 1));
    var sum = 0.0;
    var divisor = 0.0;
    for (var y = first.y; y <= last.y; y++) {
        for (var x = first.x; x <= last.x; x++) {
            let distance = abs(x - at.x) + abs(y - at.y);
            let weight = select(1.0 / f32(distance), 5.0, distance == 0);
            sum += weight * source[y * SIDE + x];
            divisor += weight;
        }
    }
    result[at.y * SIDE + at.x] = sum / divisor;
}
