//! Writes the sums of a direct convolution for one radius. `direct.snapshot.wgsl` shows the result.
//!
//! The sums are written out as text, because as loops they run several times slower: the drivers do
//! not unroll that far, and the block of sums then leaves the registers. The weights are a uniform,
//! so one shader serves every filter of the same radius and form.

use std::fmt::Write;

use super::wgsl::{self, shader_file};
use crate::base::grid::{Block, Dims};
use crate::plan::{Form, Unrolling, Walk};
use crate::weights::Weights;

/// Up to this radius a strip's first rows are written out. Past it they take seconds to compile.
const LARGEST_LEAD_RADIUS: usize = 5;

/// Rows that a strip's thread reads ahead. At a large radius its sums need the registers more.
pub fn ahead([_, ry, rx]: Dims) -> usize {
    if ry.max(rx) <= LARGEST_LEAD_RADIUS { 6 } else { 3 }
}

pub fn source(radius: Dims, Unrolling { form, block, walk }: Unrolling) -> String {
    let sides = Weights::sides_for(radius, form != Form::Any);
    let rows = sides[0] * sides[1];
    let count = if form == Form::Separable { rows + sides[2] } else { rows * sides[2] };
    let constants = [
        ("SLICES", block[0]),
        ("ROWS", block[1]),
        ("WEIGHT_QUADS", count.div_ceil(4)),
        ("OPEN", 2 * radius[1]),
        ("LEAD", if radius[1].max(radius[2]) <= LARGEST_LEAD_RADIUS { 2 * radius[1] } else { 0 }),
        ("AHEAD", ahead(radius)),
        ("REACH", radius[2].div_ceil(4)),
    ];
    let text = match walk {
        Walk::Blocks => shader_file!("direct"),
        Walk::Strips => shader_file!("direct_strips"),
        Walk::Narrow => shader_file!("direct_narrow"),
    };
    let mut writer = Writer { text: wgsl::assemble(&constants, text), radius, form, block, sides };
    match walk {
        Walk::Strips => writer.products_of_row(),
        _ => writer.sum_block(walk == Walk::Narrow),
    }
    if walk != Walk::Narrow {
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

fn weight(index: &str) -> String {
    format!("params.weights[({index}) / 4][({index}) % 4]")
}

/// The sum of `terms` times the weights from index `first` on.
fn products(terms: &[String], first: &str) -> String {
    let product = |(i, term)| format!("{term} * {}", weight(&format!("{first} + {i}")));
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
                let start = format!("here + {dz} * deep + {dy} * down");
                self.read_quads(&start, &format!("input4[{start}]"));
            }
            let terms = self.terms();
            // Outputs that give this row the same weights, by symmetry, share one product.
            let mut takers = vec![Vec::new(); self.sides[0] * self.sides[1]];
            for (out_z, out_y) in outputs() {
                if let Some((z, y)) = self.place(z, out_z, rz).zip(self.place(y, out_y, ry)) {
                    takers[z * self.sides[1] + y].push(format!("sum{out_z}_{out_y}"));
                }
            }
            for (line, sums) in takers.iter().enumerate().filter(|(_, sums)| !sums.is_empty()) {
                let first = line * terms.len();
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

    /// The row whose quad at index `here` is `own`, times each stored line of weights.
    fn products_of_row(&mut self) {
        let lines = self.sides[1];
        line!(self, "fn products_of_row(here: i32, own: vec4f) -> array<vec4f, {lines}> {{");
        self.read_quads("here", "own");
        let terms = self.terms();
        // With plain sums, NVIDIA's compiler makes code that hides less of the wait for memory.
        let product = |line: usize| {
            let weight = |i: usize| weight(&(line * terms.len() + i).to_string());
            let add = |sum, i: usize| format!("fma({}, vec4({}), {sum})", terms[i], weight(i));
            (1..terms.len()).fold(format!("{} * {}", terms[0], weight(0)), add)
        };
        let products: Vec<String> = (0..lines).map(product).collect();
        line!(self, "return array({});\n}}", products.join(", "));
    }

    /// Writes `sum_row`: an input row's share of one quad, by the stored line of weights with this
    /// number.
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

    /// Like [`Writer::read_values`], for a row of the interior whose quad at `index` is `own`.
    fn read_quads(&mut self, index: &str, own: &str) {
        let rx = self.radius[2];
        let reach = rx.next_multiple_of(4);
        for quad in 0..=reach / 2 {
            match quad as isize - reach as isize / 4 {
                0 => line!(self, "let quad{quad} = {own};"),
                offset => line!(self, "let quad{quad} = input4[{index} + {offset}];"),
            }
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

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    /// Run with `UPDATE_SNAPSHOTS=1` to accept a change.
    #[test]
    fn the_snapshot_is_the_shader_for_radius_1() {
        let unrolling = Unrolling { form: Form::Symmetric, block: [1, 4], walk: Walk::Blocks };
        let shader = source([0, 1, 1], unrolling);
        let sums = &shader[shader.find("fn sum_block").unwrap()..];
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/src/gpu/shader/direct.snapshot.wgsl");
        if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
            std::fs::write(path, sums).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), sums);
    }
}
