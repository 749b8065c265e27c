// The Manhattan blur as a plain shader. The serial loop's two outer loops are gone: the GPU starts
// one thread for each pixel, and each does the inner two.

struct Size { width: i32, height: i32, radius: i32 }

@group(0) @binding(0) var<uniform> size: Size;
@group(0) @binding(1) var<storage, read> input: array<f32>;
@group(0) @binding(2) var<storage, read_write> output: array<f32>;

@compute @workgroup_size(16, 16)
fn blur(@builtin(global_invocation_id) thread: vec3u) {
    let x = i32(thread.x);
    let y = i32(thread.y);
    // Threads come in groups of 16 by 16, so some lie outside the picture.
    if x >= size.width || y >= size.height { return; }

    let last = min(vec2(x, y) + size.radius, vec2(size.width, size.height) - 1);
    // The sum of the weighted values, and the sum of the weights.
    var sums = vec2(0.0);
    for (var row = max(y - size.radius, 0); row <= last.y; row++) {
        // Float32 would lose too much over thousands of terms, so each row is summed apart.
        var row_sums = vec2(0.0);
        for (var column = max(x - size.radius, 0); column <= last.x; column++) {
            let distance = abs(row - y) + abs(column - x);
            let weight = select(1.0 / f32(distance), 5.0, distance == 0);
            row_sums += weight * vec2(input[row * size.width + column], 1.0);
        }
        sums += row_sums;
    }
    output[y * size.width + x] = sums.x / sums.y;
}
