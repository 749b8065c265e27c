//! The Manhattan blur as a plain loop, on one thread.

/// Each output is a weighted mean of the square around it. A neighbour's weight is 1 over its
/// distance in rows plus columns, and the centre's is 5. What lies outside the picture is left out.
pub fn blur(input: &[f32], output: &mut [f32], width: usize, radius: usize) {
    let height = input.len() / width;
    for y in 0..height {
        for x in 0..width {
            let (mut sum, mut weights) = (0.0, 0.0);
            for row in y.saturating_sub(radius)..height.min(y + radius + 1) {
                for column in x.saturating_sub(radius)..width.min(x + radius + 1) {
                    let distance = row.abs_diff(y) + column.abs_diff(x);
                    let weight = if distance == 0 { 5.0 } else { 1.0 / distance as f64 };
                    sum += weight * f64::from(input[row * width + column]);
                    weights += weight;
                }
            }
            output[y * width + x] = (sum / weights) as f32;
        }
    }
}
