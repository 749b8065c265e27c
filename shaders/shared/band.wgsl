// Convolution of four cells at a time as a matrix product, for the shaders that loop.

// A line of weights starts with 4 zeros, is centred on a multiple of 4, and ends with 4 zeros.
@group(0) @binding(4) var<storage> weights: array<vec4f>;

// Iterations in a partial sum. Adding partial sums keeps the rounding of a long sum small.
const RUN = 16;

// Column `o` holds the weights that four inputs have in output `o` of four, for the inputs whose
// weights in output 0 are `weights[index + 1]`.
fn band(index: i32) -> mat4x4f {
    let low = weights[index];
    let high = weights[index + 1];
    return mat4x4(high, vec4(low.w, high.xyz), vec4(low.zw, high.xy), vec4(low.yzw, high.x));
}
