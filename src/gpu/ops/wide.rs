//! An array's steps in wide numbers, by the shaders that import `shaders/shared/wide.wgsl`.

use std::f64::consts::TAU;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::grid::{Grid, xyz};
use super::pixels::PIXEL_THREADS;
use crate::base::error::Result;
use crate::base::grid::{self, Block, Dims};
use crate::base::order::sort_by_number;
use crate::base::progress::Meter;
use crate::gpu::runtime::{Buffer, Device, Launch, Recording, Scratch, Slot};
use crate::gpu::shader::Shader;
use crate::plan::fft::Cut;
use crate::plan::wide::{Column, FFT_POINTS, TAPS_PER_TERM, padded};
use crate::plan::{Algorithm, Pass, Plan};
use crate::spec::edge::Edge;
use crate::spec::filter::Stencil3;
use crate::weights::Weights;

/// The bits after the point in fixed point.
const POINT: i32 = 57;
/// The cells of a column that a thread of the sums takes.
const BLOCK_ROWS: usize = 4;
/// The most points of an FFT's tiles that are transformed together.
const BATCH_POINTS: usize = 1 << 21;

#[derive(Clone, Copy)]
enum SumKind {
    Widen,
    Narrow,
    Pad,
    Sum,
}

#[derive(Clone, Copy)]
enum FftKind {
    Rows,
    Columns,
    RowsBack,
    SpectrumRows,
    SpectrumColumns,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct WideParams {
    grid: Grid,
    corner: [i32; 3],
    kind: u32,
    extent: [i32; 3],
    exponent: i32,
    is_double: u32,
    count: u32,
    edge_table: u32,
    sharpens: u32,
}

type Bindings<'a> = &'a [(Slot, &'a Rc<Buffer>)];

/// The steps of a stencil on one array.
pub struct Wide<'a> {
    pub device: &'a Device,
    pub stencil: &'a Stencil3,
    /// It must come from [`Split`](crate::plan::wide::Split).
    pub plan: &'a Plan,
    /// Whether the floats that come in and go out have 64 bits.
    pub is_double: bool,
    /// No input is larger in size.
    pub largest: f64,
}

impl Wide<'_> {
    /// The shaders of a plan. Each one's trial needs only those before it.
    pub async fn shaders(
        device: &Device,
        stencil: &Stencil3,
        plan: &Plan,
        meter: &Meter<'_>,
    ) -> Result<Vec<Shader>> {
        let (has_float64, last) = (device.has_float64(), &plan.passes[plan.passes.len() - 1]);
        let mut shaders = vec![Shader::WideSum(has_float64)];
        if last.algorithm == Algorithm::Column {
            let (weights, _) = last.weights(stencil, last.shape, meter).await?;
            shaders.push(Shader::WideColumn(has_float64, Column::of(&weights, stencil).0));
        } else if plan.passes.iter().any(|pass| pass.algorithm.cuts().is_some()) {
            shaders.push(Shader::WideFft(has_float64));
        }
        Ok(shaders)
    }

    /// A buffer that can hold the input.
    pub fn buffer(device: &Device, plan: &Plan) -> Rc<Buffer> {
        let cells = plan.passes.iter().map(|pass| grid::volume(padded(pass))).max();
        device.buffers.scratch(Scratch::Wide(0), 8 * cells.unwrap_or(1))
    }

    /// Records all steps on the floats in `input`, and gives the buffer that then holds their `window`.
    /// Rows of float32 come in with a GPU's pitch, and no rows go out with any.
    pub async fn record(
        &self,
        recording: &mut Recording,
        input: &Rc<Buffer>,
        window: Block,
        meter: &Meter<'_>,
    ) -> Result<Rc<Buffer>> {
        let (first, copy) = (&self.plan.passes[0], &Self::buffer(self.device, self.plan));
        let (shape, steps) = (first.shape, self.stencil.steps);
        let buffer =
            |slot| self.device.buffers.scratch(Scratch::Wide(slot), 8 * grid::volume(shape));
        let (values, sharpens) = (&buffer(1), self.stencil.amount.is_some());
        let params = WideParams {
            grid: Grid::new(first, self.stencil, None),
            exponent: self.exponent(),
            is_double: self.is_double.into(),
            ..Zeroable::zeroed()
        };
        let ends = [(Slot::Input, input), (Slot::SecondTable, input), (Slot::Output, values)];
        recording.add([self.of_cells(SumKind::Widen, params, shape, &ends)]);

        // A step leaves its output where its input was, but for a column's, which goes back and forth.
        let mut turns = vec![Recording::default()];
        if first.algorithm == Algorithm::Column {
            turns.clear();
            for [from, to] in [[values, copy], [copy, values]] {
                let ends = [(Slot::Input, from), (Slot::SecondInput, from), (Slot::Output, to)];
                let params = WideParams { sharpens: sharpens.into(), ..params };
                turns.push(Recording::from_iter(
                    self.convolve(first, params, &ends, recording, meter).await?,
                ));
            }
        } else {
            let pad = |halo: Dims, extent: Dims, to: &Rc<Buffer>| {
                let params = WideParams { corner: xyz(halo).map(|it| -it), ..params };
                self.of_cells(
                    SumKind::Pad,
                    params,
                    extent,
                    &[(Slot::Input, values), (Slot::Output, to)],
                )
            };
            let before = sharpens.then(|| buffer(2));
            turns[0].add(before.iter().map(|to| pad([0; 3], shape, to)));
            for (number, pass) in self.plan.passes.iter().enumerate() {
                let halo = if pass.algorithm.cuts().is_some() { [0; 3] } else { pass.radius };
                turns[0].add([pad(halo, padded(pass), copy)]);
                let before = before.as_ref().filter(|_| number + 1 == self.plan.passes.len());
                let mut ends = vec![(Slot::Input, copy), (Slot::Output, values)];
                ends.extend(before.map(|it| (Slot::SecondInput, it)));
                let params = WideParams { sharpens: before.is_some().into(), ..params };
                turns[0].add(self.convolve(pass, params, &ends, recording, meter).await?);
            }
        }
        turns.iter().cycle().take(steps).for_each(|step| recording.0.extend_from_slice(&step.0));

        let [last, output] =
            if steps.is_multiple_of(turns.len()) { [values, copy] } else { [copy, values] };
        let ends = [
            (Slot::Input, last),
            (if self.is_double { Slot::Output } else { Slot::SecondOutput }, output),
        ];
        let params = WideParams { corner: xyz(window.start), ..params };
        recording.add([self.of_cells(SumKind::Narrow, params, window.size, &ends)]);
        Ok(output.clone())
    }

    /// The power of 2 that every value stays below.
    fn exponent(&self) -> i32 {
        let growth = self.stencil.gain().max(1.0).powi(self.stencil.steps as i32);
        let most = self.largest.max(self.stencil.cval.abs()) * growth * 1.001;
        if self.device.has_float64() { 0 } else { most.log2().ceil().clamp(-900.0, 900.0) as i32 }
    }

    /// A pass's launches. Those that are needed only once are added to `recording`.
    async fn convolve(
        &self,
        pass: &Pass,
        params: WideParams,
        ends: Bindings<'_>,
        recording: &mut Recording,
        meter: &Meter<'_>,
    ) -> Result<Vec<Launch>> {
        let (stencil, buffers, cuts) = (self.stencil, &self.device.buffers, pass.algorithm.cuts());
        let (weights, edges) = pass.weights(stencil, pass.shape, meter).await?;
        let mut factors = vec![stencil.amount.unwrap_or(0.0), 16.0, 1.0 / 16.0];
        let (mut words, column) = (
            Vec::new(),
            (pass.algorithm == Algorithm::Column).then(|| Column::of(&weights, stencil)),
        );
        if let Some((_, distinct)) = &column {
            factors.extend(distinct);
        } else if cuts.is_some() {
            let twiddle = |step: usize| (TAU * step as f64 / FFT_POINTS as f64).sin_cos();
            factors.extend((0..FFT_POINTS / 2).map(twiddle).flat_map(|(sin, cos)| [cos, sin]));
        } else {
            for term in taps(&weights, padded(pass))
                .chunk_by(|a, b| a.0 == b.0)
                .flat_map(|it| it.chunks(TAPS_PER_TERM))
            {
                factors.push(term[0].0);
                words.extend([term.len() as u32].into_iter().chain(term.iter().map(|tap| tap.1)));
            }
        }
        let params = WideParams {
            grid: Grid::new(pass, stencil, edges.as_ref().map(|it| it.sides)),
            count: factors.len() as u32 - 3,
            edge_table: if edges.is_some() { factors.len() as u32 } else { 0 },
            ..params
        };
        let scale = if stencil.edge == Edge::Renormalize {
            1.0
        } else {
            stencil.cval / 2_f64.powi(params.exponent)
        };
        factors.extend(edges.iter().flat_map(|it| &it.values).map(|value| value * scale));
        let factors = &buffers
            .table_of("factors", &Vec::from_iter(factors.into_iter().map(|it| self.factor(it))));
        let ends = [ends, &[(Slot::Table, factors)]].concat();
        if let Some(cuts) = cuts {
            return Ok(self.fft(pass, (&weights, cuts), params, (&ends, factors), recording));
        }
        if let Some((column, _)) = column {
            let [along, beside] =
                if column.is_along_depth { [0, 1] } else { [1, 0] }.map(|it| pass.shape[it]);
            let [lines, length] = column.block();
            let threads = along.div_ceil(length) * beside.div_ceil(lines) * pass.shape[2];
            let params = WideParams { count: length as u32, ..params };
            let shader = Shader::WideColumn(self.device.has_float64(), column);
            return Ok(vec![Launch {
                groups: threads.div_ceil(PIXEL_THREADS),
                cost: pass.cost,
                ..launch_of(shader, params, &ends)
            }]);
        }
        words.push(0);
        let words = &buffers.table_of("taps", &words);
        let sum = self.of_cells(
            SumKind::Sum,
            params,
            pass.shape,
            &[&ends[..], &[(Slot::SecondTable, words)]].concat(),
        );
        Ok(vec![Launch { cost: pass.cost, ..sum }])
    }

    fn fft(
        &self,
        pass: &Pass,
        (weights, [rows, columns]): (&Weights, [Cut; 2]),
        params: WideParams,
        (ends, factors): (Bindings, &Rc<Buffer>),
        recording: &mut Recording,
    ) -> Vec<Launch> {
        let (area, taps) = (rows.size * columns.size, taps(weights, [1, rows.size, columns.size]));
        let power =
            (1.001 * taps.iter().map(|tap| tap.0.abs()).sum::<f64>()).log2().ceil().max(0.0);
        let params = WideParams {
            corner: xyz([1, rows.valid, columns.valid]),
            extent: xyz([1, rows.size, columns.size]),
            exponent: power as i32,
            ..params
        };
        // A correlation is a convolution with the weights turned round their centre.
        let mut tile = vec![[0_u64; 2]; area];
        for (weight, offset) in taps {
            let turned = |place: usize, cut: Cut| (cut.size + cut.radius - place) % cut.size;
            let [y, x] = [offset as usize / columns.size, offset as usize % columns.size];
            tile[turned(y, rows) * columns.size + turned(x, columns)][0] =
                self.number(16.0 * weight / power.exp2());
        }
        let spectrum = &self.device.buffers.table_of("wide spectrum", &tile);
        let tiles = pass.shape[0] * rows.tiles * columns.tiles;
        let launch = |kind: FftKind, first: usize, pairs: usize, bindings: Bindings| Launch {
            groups: pairs * area / FFT_POINTS,
            cost: pass.cost / 3.0 * pairs as f64 / tiles.div_ceil(2) as f64,
            ..launch_of(
                Shader::WideFft(self.device.has_float64()),
                WideParams { kind: kind as u32, count: first as u32, ..params },
                bindings,
            )
        };
        let of_spectrum = [(Slot::Table, factors), (Slot::SecondOutput, spectrum)];
        recording.add(
            [FftKind::SpectrumRows, FftKind::SpectrumColumns]
                .map(|kind| launch(kind, 0, 1, &of_spectrum)),
        );

        let batch = (BATCH_POINTS / area).min(tiles.div_ceil(2));
        let work = &self.device.buffers.scratch(Scratch::Wide(3), 16 * batch * area);
        let bindings =
            &[ends, &[(Slot::SecondTable, spectrum), (Slot::SecondOutput, work)]].concat();
        let stages = |first: usize| {
            let pairs = batch.min((tiles - first).div_ceil(2));
            [FftKind::Rows, FftKind::Columns, FftKind::RowsBack]
                .map(|kind| launch(kind, first, pairs, bindings))
        };
        (0..tiles).step_by(2 * batch).flat_map(stages).collect()
    }

    fn of_cells(
        &self,
        kind: SumKind,
        params: WideParams,
        extent: Dims,
        bindings: Bindings,
    ) -> Launch {
        let threads = extent[0] * extent[1].div_ceil(BLOCK_ROWS) * extent[2];
        let params = WideParams { kind: kind as u32, extent: xyz(extent), ..params };
        Launch {
            groups: threads.div_ceil(PIXEL_THREADS),
            cost: 2.5 * grid::wide_volume(extent),
            ..launch_of(Shader::WideSum(self.device.has_float64()), params, bindings)
        }
    }

    /// The bits of a `Wide` in the shaders.
    fn number(&self, value: f64) -> u64 {
        match self.device.has_float64() {
            true => value.to_bits(),
            false => ((value * 2_f64.powi(POINT)).round() as i64).cast_unsigned(),
        }
    }

    /// The bits of a `Factor` in the shaders.
    fn factor(&self, value: f64) -> [u64; 2] {
        if self.device.has_float64() {
            return [value.to_bits(), 0];
        }
        let shift = u64::BITS - (value.abs() as u64).leading_zeros();
        let fraction = (value.abs() * 2_f64.powi(64 - shift as i32)).round() as u64;
        [fraction, u64::from(shift) | u64::from(value < 0.0) << 32]
    }
}

fn launch_of(shader: Shader, params: WideParams, bindings: Bindings) -> Launch {
    let buffers = bindings.iter().map(|&(slot, buffer)| (slot, buffer.clone())).collect();
    Launch { shader, params: bytemuck::bytes_of(&params).into(), buffers, groups: 0, cost: 0.0 }
}

/// Each weight but 0, with its offset from the window's corner in a grid of this shape. Equal
/// weights are neighbours, and the faintest come first.
fn taps(weights: &Weights, [_, height, width]: Dims) -> Vec<(f64, u32)> {
    let [rz, ry, rx] = weights.radius.map(|radius| radius as isize);
    let mut taps = Vec::new();
    for (z, y) in Block::whole(weights.radius.map(|radius| 2 * radius + 1)).rows() {
        let (line, first) =
            (weights.line(z as isize - rz, y as isize - ry), (z * height + y) * width);
        taps.extend((-rx..=rx).map(line).zip(first as u32..).filter(|tap| tap.0 != 0.0));
    }
    sort_by_number(&mut taps, |tap| -tap.0.signum());
    sort_by_number(&mut taps, |tap| tap.0.abs());
    taps
}
