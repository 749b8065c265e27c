//! Direct convolution unrolled for one small radius, by `shaders/direct.wgsl` or, for an array
//! with little interior, `shaders/direct_narrow.wgsl`.
//!
//! The sums are written out here as text, because as loops they run several times slower: the
//! drivers do not unroll that far, and the block of sums then leaves the registers. The weights
//! are a uniform, so one shader serves every filter of the same radius and form.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::blocks::{Sweep, THREADS};
use super::grid::xyz;
use super::launch::Launch;
use super::shader::Shader;
use super::wgsl::{self, files};
use crate::grid::{self, Block, Dims};
use crate::plan::{self, Form, Unrolling};
use crate::weights::Weights;

pub struct Direct {
    unrolling: Unrolling,
    /// As [`Weights`] stores them. If separable: one factor for each row, then the row they scale.
    weights: Vec<f32>,
}

impl Direct {
    pub fn new(weights: Weights, unrolling: Unrolling) -> Self {
        let factors = if unrolling.form == Form::Separable {
            factorize(&weights).into()
        } else {
            vec![weights]
        };
        let rounded = factors.into_iter().flat_map(|mut factor| {
            factor.round_to_f32();
            factor.values
        });
        let mut weights: Vec<f32> = rounded.map(|weight| weight as f32).collect();
        weights.resize(weights.len().next_multiple_of(4), 0.0);
        Self { unrolling, weights }
    }

    pub fn launch(&self, sweep: &Sweep) -> Launch {
        let (pass, Unrolling { block, is_narrow, .. }) = (sweep.pass, self.unrolling);
        let mut launch = sweep.in_blocks(Shader::Direct(pass.radius, self.unrolling), block);
        if !is_narrow {
            let interior = plan::interior(pass.shape, pass.radius, block);
            let quads = grid::volume([pass.shape[0], pass.shape[1], plan::pitch(pass.shape) / 4]);
            let frame_groups = (quads - grid::volume(interior.size)).div_ceil(THREADS);
            let (first, end) =
                (xyz(interior.start), xyz(std::array::from_fn(|axis| interior.end(axis))));
            launch.params.extend(bytemuck::cast_slice(
                &[&first[..], &[frame_groups as i32], &end, &[0]].concat(),
            ));
            launch.groups += frame_groups;
        }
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

pub fn source(radius: Dims, Unrolling { form, block, is_narrow }: Unrolling) -> String {
    let sides = Weights::sides_for(radius, form != Form::Any);
    let rows = sides[0] * sides[1];
    let count = if form == Form::Separable { rows + sides[2] } else { rows * sides[2] };
    let constants = [("SLICES", block[0]), ("ROWS", block[1]), ("WEIGHT_QUADS", count.div_ceil(4))];
    let frame = match is_narrow {
        true => files!("grid", "input", "blocks", "direct_narrow"),
        false => files!("grid", "input", "blocks", "direct"),
    };
    let mut writer = Writer { text: wgsl::assemble(&constants, frame), radius, form, block, sides };
    writer.sum_block(is_narrow);
    if !is_narrow {
        writer.sum_row();
    }
    writer.text
}

struct Writer {
    text: String,
    radius: Dims,
    form: Form,
    block: [usize; 2],
    sides: Dims,
}

macro_rules! line {
    ($writer:expr, $($text:tt)+) => {
        writeln!($writer.text, $($text)+).expect("a String takes any text")
    };
}

/// The sum of `terms` times the weights from index `first` on.
fn products(terms: &[String], first: &str) -> String {
    let product =
        |(i, term)| format!("{term} * params.weights[({first} + {i}) / 4][({first} + {i}) % 4]");
    terms.iter().enumerate().map(product).collect::<Vec<_>>().join(" + ")
}

impl Writer {
    fn sum_block(&mut self, is_narrow: bool) {
        let ([rz, ry, _], [slices, rows]) = (self.radius, self.block);
        let outputs = || Block::whole([slices, rows, 1]).rows();
        line!(self, "fn sum_block(at: vec3i) {{");
        if is_narrow {
            self.find_columns();
        } else {
            line!(
                self,
                "let down = params.grid.pitch >> 2u; let deep = down * params.grid.size.y;"
            );
            line!(self, "let here = (row_start(at.z, at.y) + at.x) >> 2u;");
        }
        for (z, y) in outputs() {
            line!(self, "var sum{z}_{y} = vec4f();");
        }
        for (z, y) in Block::whole([slices + 2 * rz, rows + 2 * ry, 1]).rows() {
            let (dz, dy) = (z as isize - rz as isize, y as isize - ry as isize);
            line!(self, "{{");
            if is_narrow {
                line!(self, "let row = source_row(at.z + {dz}, at.y + {dy});");
                self.read_values();
            } else {
                self.read_quads(dz, dy);
            }
            let terms = self.terms();
            // The outputs that this row is a mirror image for share one product.
            let mut takers: BTreeMap<usize, Vec<String>> = BTreeMap::new();
            for (out_z, out_y) in outputs() {
                if let Some((z, y)) = self.place(z, out_z, rz).zip(self.place(y, out_y, ry)) {
                    takers
                        .entry((z * self.sides[1] + y) * terms.len())
                        .or_default()
                        .push(format!("sum{out_z}_{out_y}"));
                }
            }
            for (first, sums) in takers {
                let mut product = products(&terms, &first.to_string());
                if sums.len() > 1 && terms.len() > 2 {
                    line!(self, "let product{first} = {product};");
                    product = format!("product{first}");
                }
                sums.iter().for_each(|sum| line!(self, "{sum} = {sum} + {product};"));
            }
            line!(self, "}}");
        }
        for (z, y) in outputs() {
            match is_narrow {
                true => line!(self, "finish(at + vec3(0, {y}, {z}), sum{z}_{y});"),
                false => line!(self, "output4[here + {z} * deep + {y} * down] = sum{z}_{y};"),
            }
        }
        line!(self, "}}");
    }

    /// One input row's share of one quad, by the stored line of weights with this number.
    fn sum_row(&mut self) {
        line!(self, "fn sum_row(at: vec3i, row: i32, number: u32) -> vec4f {{");
        self.find_columns();
        self.read_values();
        let terms = self.terms();
        line!(self, "return {};\n}}", products(&terms, &format!("number * {}", terms.len())));
    }

    /// Where the weight of an input for an output is stored along an axis, if it has one. The
    /// input is counted from the first that the block reads.
    fn place(&self, input: usize, output: usize, radius: usize) -> Option<usize> {
        let offset = input.checked_sub(output).filter(|&offset| offset <= 2 * radius)?;
        Some(if self.form == Form::Any { offset } else { offset.abs_diff(radius) })
    }

    fn find_columns(&mut self) {
        let rx = self.radius[2];
        if rx == 1 {
            line!(self, "let left = source(X, at.x - 1);");
            line!(self, "let right = source(X, min(at.x + 4, params.grid.size.x));");
            return line!(
                self,
                "let is_past = at.x + vec4(0, 1, 2, 3) >= vec4(params.grid.size.x);"
            );
        }
        for i in 0..4 + 2 * rx {
            line!(self, "let column{i} = source(X, at.x + {i} - {rx});");
        }
    }

    /// Defines `value0` and on, the cells of `row` that a quad's windows hold.
    fn read_values(&mut self) {
        // At radius 1 the only cell needed past a row's end is `right`, so the quad is one read.
        if self.radius[2] == 1 {
            line!(self, "let value0 = tap(row, left); let value5 = tap(row, right);");
            line!(self, "let own = select(aligned_taps(row, at.x), vec4(value5), is_past);");
            return (0..4).for_each(|i| line!(self, "let value{} = own[{i}];", i + 1));
        }
        for i in 0..4 + 2 * self.radius[2] {
            line!(self, "let value{i} = tap(row, column{i});");
        }
    }

    /// The same, for a row of the interior.
    fn read_quads(&mut self, dz: isize, dy: isize) {
        let rx = self.radius[2];
        let reach = rx.next_multiple_of(4);
        for quad in 0..=reach / 2 {
            let offset = quad as isize - reach as isize / 4;
            line!(self, "let quad{quad} = input4[here + {dz} * deep + {dy} * down + {offset}];");
        }
        for (i, place) in (reach - rx..reach + rx + 4).enumerate() {
            line!(self, "let value{i} = quad{}[{}];", place / 4, place % 4);
        }
    }

    /// Defines what each stored weight of a line multiplies, and returns the names.
    fn terms(&mut self) -> Vec<String> {
        let rx = self.radius[2];
        let tap =
            |i: usize| format!("vec4(value{i}, value{}, value{}, value{})", i + 1, i + 2, i + 3);
        for i in 0..self.sides[2] {
            match self.form {
                Form::Any => line!(self, "let term{i} = {};", tap(i)),
                _ if i == 0 => line!(self, "let term0 = {};", tap(rx)),
                _ => line!(self, "let term{i} = {} + {};", tap(rx - i), tap(rx + i)),
            }
        }
        let terms: Vec<String> = (0..self.sides[2]).map(|i| format!("term{i}")).collect();
        if self.form != Form::Separable {
            return terms;
        }
        let row_factors = self.sides[0] * self.sides[1];
        line!(self, "let across = {};", products(&terms, &row_factors.to_string()));
        vec!["across".into()]
    }
}
