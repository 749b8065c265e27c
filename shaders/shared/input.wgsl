// Reading the input through the edge rule.

@group(0) @binding(1) var<storage> input: array<f32>;

// The value in a row and a column, either of which is -1 for a zero. With a `select`, drivers make
// the read conditional, and a thread's reads then wait for each other. Inputs are always finite.
fn tap(row: i32, column: i32) -> f32 {
    return input[u32(max(row, 0) + max(column, 0))] * (f32(row >= 0) * f32(column >= 0));
}
