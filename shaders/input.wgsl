// Reading the input through the edge rule.

@group(0) @binding(1) var<storage> input: array<f32>;

// The value in a row and a column, either of which is -1 for a zero.
fn tap(row: i32, column: i32) -> f32 {
    return select(0.0, input[max(row, 0) + max(column, 0)], (row | column) >= 0);
}
