//! Writes the transforms of 6 to 16 points in terms of those in `shaders/shared/dft.wgsl`. They are text
//! so that their twiddles are constants worked out in f64: a shader's `sin` and `cos` are loose.

use std::f64::consts::TAU;

/// `exp(-2πi * turns / size)`
pub fn twiddle(turns: usize, size: usize) -> [f64; 2] {
    let (sin, cos) = (-TAU * (turns % size) as f64 / size as f64).sin_cos();
    [cos, sin]
}

/// The function `dft{size}` as one Cooley-Tukey step; nothing if the size has a hand-written one.
pub fn source(size: usize) -> String {
    let Some(inner) = [4, 3, 2].into_iter().find(|&factor| size > 5 && size.is_multiple_of(factor))
    else {
        return String::new();
    };
    let outer = size / inner;
    let list = |count: usize, item: &dyn Fn(usize) -> String| {
        (0..count).map(item).collect::<Vec<_>>().join(", ")
    };
    let turned = |j: usize, k: usize| match (j * k, twiddle(j * k, size)) {
        (0, _) => format!("a{j}[{k}]"),
        (turns, _) if 4 * turns == size => format!("times_minus_i(a{j}[{k}])"),
        (_, [cos, sin]) => format!("times(a{j}[{k}], vec2f({cos:?}, {sin:?}))"),
    };

    let mut text = format!("fn dft{size}(x: array<vec4f, {size}>) -> array<vec4f, {size}> {{\n");
    for j in 0..outer {
        text += &format!(
            "let a{j} = dft{inner}(array({}));\n",
            list(inner, &|i| format!("x[{}]", j + outer * i))
        );
    }
    for k in 0..inner {
        text += &format!("let b{k} = dft{outer}(array({}));\n", list(outer, &|j| turned(j, k)));
    }
    text + &format!(
        "return array({});\n}}\n",
        list(size, &|n| format!("b{}[{}]", n % inner, n / inner))
    )
}
