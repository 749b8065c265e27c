//! Direct convolution unrolled for one small radius, by `shaders/direct.wgsl`.
//!
//! The sums are written out here as text, because as loops they run several times slower: the
//! drivers do not unroll that far, and the block of sums then leaves the registers. The weights
//! are a uniform, so one shader serves every filter of the same radius and form.

use std::fmt::Write;

use super::blocks::Sweep;
use super::launch::Launch;
use super::shader::Shader;
use super::wgsl::{self, files};
use crate::grid::{self, Block, Dims};
use crate::plan::Form;
use crate::weights::Weights;

pub struct Direct {
    form: Form,
    block: [usize; 2],
    /// As [`Weights`] stores them. If separable: one factor for each row, then the row they scale.
    weights: Vec<f32>,
}

impl Direct {
    pub fn new(weights: Weights, form: Form, block: [usize; 2]) -> Self {
        let factors =
            if form == Form::Separable { factorize(&weights).into() } else { vec![weights] };
        let rounded = factors.into_iter().flat_map(|mut factor| {
            factor.round_to_f32();
            factor.values
        });
        let mut weights: Vec<f32> = rounded.map(|weight| weight as f32).collect();
        weights.resize(weights.len().next_multiple_of(4), 0.0);
        Self { form, block, weights }
    }

    pub fn launch(&self, sweep: &Sweep) -> Launch {
        let shader =
            Shader::Direct { radius: sweep.pass.radius, form: self.form, block: self.block };
        let mut launch = sweep.in_blocks(shader, self.block);
        launch.params.extend(bytemuck::cast_slice(&self.weights));
        launch
    }
}

/// Separable weights as the sum of each row, and one row that sums to 1.
fn factorize(weights: &Weights) -> [Weights; 2] {
    let [rz, ry, rx] = weights.radius;
    let sums: Vec<f64> =
        weights.values.chunks(rx + 1).map(|row| 2.0 * row.iter().sum::<f64>() - row[0]).collect();
    let row = weights.values[..=rx].iter().map(|weight| weight / sums[0]).collect();
    [([rz, ry, 0], sums), ([0, 0, rx], row)].map(|(radius, values)| Weights {
        radius,
        symmetric: true,
        values,
    })
}

pub fn source(radius: Dims, form: Form, block: [usize; 2]) -> String {
    let writer =
        Writer { radius, form, block, sides: Weights::sides_for(radius, form != Form::Any) };
    let count = match form {
        Form::Separable => writer.rows() + writer.sides[2],
        _ => grid::volume(writer.sides),
    };
    let constants = [("SLICES", block[0]), ("ROWS", block[1]), ("WEIGHT_QUADS", count.div_ceil(4))];
    let mut text = wgsl::assemble(&constants, files!("grid", "input", "blocks", "direct"));
    for is_interior in [true, false] {
        writer.function(&mut text, is_interior).expect("a String takes any text");
    }
    text
}

struct Writer {
    radius: Dims,
    form: Form,
    block: [usize; 2],
    sides: Dims,
}

fn weight(index: usize) -> String {
    format!("params.weights[{}][{}]", index / 4, index % 4)
}

impl Writer {
    fn rows(&self) -> usize {
        self.sides[0] * self.sides[1]
    }

    fn outputs(&self) -> impl Iterator<Item = (usize, usize)> {
        Block::whole([self.block[0], self.block[1], 1]).rows()
    }

    fn function(&self, text: &mut String, is_interior: bool) -> std::fmt::Result {
        let [rz, ry, rx] = self.radius;
        writeln!(text, "fn sum_{}(at: vec3i) {{", if is_interior { "interior" } else { "border" })?;
        if is_interior {
            writeln!(
                text,
                "let down = params.grid.pitch >> 2u; let deep = down * params.grid.size.y;"
            )?;
            writeln!(text, "let here = (row_start(at.z, at.y) + at.x) >> 2u;")?;
        } else {
            for i in 0..4 + 2 * rx {
                writeln!(text, "let column{i} = source(X, at.x + {i} - {rx});")?;
            }
        }
        for (z, y) in self.outputs() {
            writeln!(text, "var sum{z}_{y} = vec4f();")?;
        }
        for (z, y) in Block::whole([self.block[0] + 2 * rz, self.block[1] + 2 * ry, 1]).rows() {
            writeln!(text, "{{")?;
            self.read_row(text, [z as isize - rz as isize, y as isize - ry as isize], is_interior)?;
            self.add_row(text, z, y)?;
            writeln!(text, "}}")?;
        }
        for (z, y) in self.outputs() {
            match is_interior {
                true => writeln!(text, "output4[here + {z} * deep + {y} * down] = sum{z}_{y};")?,
                false => writeln!(text, "finish(at + vec3(0, {y}, {z}), sum{z}_{y});")?,
            }
        }
        writeln!(text, "}}")
    }

    /// Defines `tap0` and on: the four values at each offset along the row, from the left.
    fn read_row(
        &self,
        text: &mut String,
        [dz, dy]: [isize; 2],
        is_interior: bool,
    ) -> std::fmt::Result {
        let rx = self.radius[2];
        let reach = rx.next_multiple_of(4);
        if is_interior {
            for quad in 0..=reach / 2 {
                let offset = quad as isize - reach as isize / 4;
                writeln!(
                    text,
                    "let quad{quad} = input4[here + {dz} * deep + {dy} * down + {offset}];"
                )?;
            }
        } else {
            writeln!(text, "let row = source_row(at.z + {dz}, at.y + {dy});")?;
            for i in 0..4 + 2 * rx {
                writeln!(text, "let value{i} = tap(row, column{i});")?;
            }
        }
        let value = |i: usize| match i + reach - rx {
            place if is_interior => format!("quad{}[{}]", place / 4, place % 4),
            _ => format!("value{i}"),
        };
        for i in 0..=2 * rx {
            writeln!(
                text,
                "let tap{i} = vec4({});",
                [i, i + 1, i + 2, i + 3].map(value).join(", ")
            )?;
        }
        Ok(())
    }

    /// Adds input row `y` of slice `z`, counted from the first that is read, to each sum it is in.
    fn add_row(&self, text: &mut String, z: usize, y: usize) -> std::fmt::Result {
        let [rz, ry, rx] = self.radius;
        let mut terms: Vec<String> = (0..self.sides[2]).map(|i| format!("tap{i}")).collect();
        if self.form != Form::Any {
            terms[0] = format!("tap{rx}");
            for (i, term) in terms.iter_mut().enumerate().skip(1) {
                writeln!(text, "let pair{i} = tap{} + tap{};", rx - i, rx + i)?;
                *term = format!("pair{i}");
            }
        }
        let products = |terms: &[String], first: usize| {
            let products: Vec<_> =
                (first..).zip(terms).map(|(i, term)| format!("{term} * {}", weight(i))).collect();
            products.join(" + ")
        };
        if self.form == Form::Separable {
            writeln!(text, "let across = {};", products(&terms, self.rows()))?;
            terms = vec!["across".into()];
        }
        for (out_z, out_y) in self.outputs() {
            let place = |input: usize, output: usize, radius: usize| {
                let offset = input.checked_sub(output).filter(|&offset| offset <= 2 * radius)?;
                Some(if self.form == Form::Any { offset } else { offset.abs_diff(radius) })
            };
            if let Some((z, y)) = place(z, out_z, rz).zip(place(y, out_y, ry)) {
                let first = (z * self.sides[1] + y) * terms.len();
                writeln!(
                    text,
                    "sum{out_z}_{out_y} = sum{out_z}_{out_y} + {};",
                    products(&terms, first)
                )?;
            }
        }
        Ok(())
    }
}
