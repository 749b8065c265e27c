//! Overlap-save convolution, by three of `shaders/fft_*.wgsl`, or by `shaders/looped_fft.wgsl`.

use std::cell::Cell;
use std::rc::Rc;

use bytemuck::{Pod, Zeroable};

use super::blocks::Sweep;
use super::grid::{Grid, xyz};
use super::raster::Raster;
use crate::base::error::Result;
use crate::base::grid::Block;
use crate::base::progress::Meter;
use crate::gpu::runtime::{Buffer, Device, Launch, Recording, Scratch, Slot};
use crate::gpu::shader::{RENORMALIZE_ROWS, Shader, Stage, teams_per_group, twiddle};
use crate::plan::fft::{self, Cut, LOOPED_POINTS};
use crate::plan::{Algorithm, Pass};
use crate::weights::Weights;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tiles {
    origin: [i32; 3],
    count: u32,
    shift: [i32; 3],
    first_pair: u32,
    points: [u32; 2],
    across: [u32; 2],
    valid: [u32; 2],
    margin: [u32; 2],
    end: [u32; 2],
    used: [u32; 2],
    teams: u32,
    adds: u32,
    is_complex: u32,
    makes_spectrum: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FftParams {
    grid: Grid,
    tiles: Tiles,
    first: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct LoopedFftParams {
    grid: Grid,
    tiles: Tiles,
    stage: u32,
}

/// A piece of the weights: its centre, and its values as `Fft::spectrum_launches` reads them.
type WeightPiece = ([isize; 3], Rc<Buffer>);

/// The buffer that a stage reads or writes, beside the work buffer.
#[derive(Clone, Copy)]
struct End<'a> {
    buffer: &'a Rc<Buffer>,
    grid: Grid,
    /// Where the grid starts, if it is of packed pixels.
    first: u32,
}

enum Twiddles {
    /// The tables for the rows and the columns.
    Unrolled([Rc<Buffer>; 2]),
    Looped(Rc<Buffer>),
}

pub struct Fft {
    /// Only the sizes and pieces of these cuts count; each launch brings its own tiles.
    cuts: [Cut; 2],
    /// The first stage and the last.
    ends: [Stage; 2],
    /// Whether the pieces are symmetric, so that they are stored as one quadrant and have real
    /// spectra.
    is_real: bool,
    pieces: Vec<WeightPiece>,
    twiddles: Twiddles,
    spectrum: Rc<Buffer>,
    /// Whether a lone piece's spectrum has been made.
    has_spectrum: Cell<bool>,
}

impl Fft {
    pub async fn new(
        device: &Device,
        pass: &Pass,
        weights: &Weights,
        cuts: [Cut; 2],
        meter: &Meter<'_>,
    ) -> Result<Self> {
        let [rows, columns] = cuts;
        let area = rows.size * columns.size;
        let is_real = weights.symmetric && rows.pieces * columns.pieces == 1;
        // Correlation needs the weights flipped. The inverse transform's division is put in too.
        let scale = 1.0 / area as f64;
        let offsets = |cut: Cut| {
            (-(cut.radius as isize)..1 + if is_real { 0 } else { cut.radius as isize }).rev()
        };
        let (buffers, mut pieces) = (&device.buffers, Vec::new());
        for centre in fft::pieces(pass.radius, cuts) {
            let mut values = Vec::with_capacity(offsets(rows).len() * offsets(columns).len());
            for dy in offsets(rows) {
                let weight = weights.line(centre[0], centre[1] + dy);
                values.extend(offsets(columns).map(|dx| (weight(centre[2] + dx) * scale) as f32));
                meter.spend(8.0 * offsets(columns).len() as f64).await?;
            }
            pieces.push((centre, buffers.table_of("weights", &values)));
        }
        let twiddles = if matches!(pass.algorithm, Algorithm::LoopedFft(_)) {
            let roots = (0..LOOPED_POINTS).flat_map(|turns| twiddle(turns, LOOPED_POINTS));
            Twiddles::Looped(buffers.table("twiddles", roots))
        } else {
            Twiddles::Unrolled(
                [columns, rows].map(|it| buffers.table("twiddles", twiddles(it.size))),
            )
        };
        Ok(Self {
            cuts,
            ends: match pass.algorithm.takes_pixels() {
                true => [Stage::Pixels, Stage::PixelsBack],
                false => [Stage::Rows, Stage::RowsBack],
            },
            is_real,
            pieces,
            twiddles,
            spectrum: buffers
                .exclusive_scratch(Scratch::Spectrum, area * if is_real { 4 } else { 8 }),
            has_spectrum: Cell::new(false),
        })
    }

    pub fn launches(&self, device: &Device, sweep: &Sweep, cuts: [Cut; 2]) -> Vec<Launch> {
        let end = |buffer| End { buffer, grid: sweep.grid, first: 0 };
        let ends = [end(sweep.input), end(sweep.output)];
        let mut launches = self.stages(device, sweep.pass.window, cuts, ends, sweep.reciprocals);
        if sweep.reciprocals.is_some() && matches!(self.twiddles, Twiddles::Unrolled(_)) {
            let launch = sweep.in_blocks(Shader::Renormalize, [1, RENORMALIZE_ROWS]);
            launches
                .push(Launch { cost: crate::base::grid::wide_volume(sweep.pass.shape), ..launch });
        }
        launches
    }

    /// The launches from packed pixels into the window's place in another packed image.
    pub fn launches_on_pixels(
        &self,
        device: &Device,
        pass: &Pass,
        (grid, reciprocals): (Grid, Option<&Rc<Buffer>>),
        [from, to]: [Raster; 2],
    ) -> Vec<Launch> {
        let ([_, top, left], [_, height, width]) = (pass.window.start, pass.window.size);
        let ends = [(&from, 0), (&to, top * to.pitch + left)].map(|(raster, before)| {
            let mut grid = grid;
            grid.pitch = raster.pitch as i32;
            // The index may wrap below 0, and the shader's sums then wrap back.
            let first = (raster.first as u32).wrapping_sub(before as u32);
            End { buffer: &raster.buffer, grid, first }
        });
        let cuts = pass.algorithm.cuts().expect("the pass is an FFT");
        self.stages(
            device,
            Block::of(top..top + height, left..left + width),
            cuts,
            ends,
            reciprocals,
        )
    }

    /// The three stages, for each piece of the weights and each batch of tiles.
    fn stages(
        &self,
        device: &Device,
        window: Block,
        [rows, columns]: [Cut; 2],
        [input, output]: [End; 2],
        reciprocals: Option<&Rc<Buffer>>,
    ) -> Vec<Launch> {
        let (count, colours) = (window.size[0] * rows.tiles * columns.tiles, self.colours());
        let (pairs, pair_bytes) = (count.div_ceil(2), 8 * colours * rows.size * columns.size);
        let most_pairs = (device.buffers.tile_bytes()[0] / pair_bytes).max(1);
        let batch = pairs.div_ceil(pairs.div_ceil(most_pairs));
        let work = &device.buffers.scratch(Scratch::FftWork, batch * pair_bytes);
        if let [(_, only)] = &self.pieces[..]
            && !self.has_spectrum.replace(true)
        {
            // The spectrum is made once, so it is not a part of the recording that may be replayed
            // or dropped.
            device.queue.push(Recording::from_iter(self.spectrum_launches(only, work)));
        }
        let each = |side: fn(&Cut) -> usize| [side(&columns) as u32, side(&rows) as u32];

        let mut launches = Vec::new();
        for (number, (centre, weights)) in self.pieces.iter().enumerate() {
            if self.pieces.len() > 1 {
                launches.extend(self.spectrum_launches(weights, work));
            }
            let shift =
                [centre[2] - columns.radius as isize, centre[1] - rows.radius as isize, centre[0]];
            for first_pair in (0..pairs).step_by(batch) {
                let tiles = Tiles {
                    origin: xyz(window.start),
                    count: count as u32,
                    shift: shift.map(|offset| offset as i32),
                    first_pair: first_pair as u32,
                    across: each(|cut| cut.tiles),
                    valid: each(|cut| cut.valid),
                    margin: each(|cut| cut.radius),
                    end: [window.end(2) as u32, window.end(1) as u32],
                    used: each(Cut::used),
                    adds: (number > 0).into(),
                    ..self.one_tile()
                };
                let batch = batch.min(pairs - first_pair);
                let stages = [
                    (self.ends[0], input, colours * batch),
                    (Stage::Columns, End { buffer: &self.spectrum, ..input }, colours * batch),
                    (self.ends[1], output, batch),
                ];
                launches.extend(stages.map(|(stage, end, pairs)| {
                    self.launch(stage, end, tiles, pairs, work, reciprocals)
                }));
            }
        }
        launches
    }

    /// The pairs in the work buffer for each pair of tiles.
    fn colours(&self) -> usize {
        if self.ends[0] == Stage::Pixels { 3 } else { 1 }
    }

    fn one_tile(&self) -> Tiles {
        let points = [self.cuts[1].size as u32, self.cuts[0].size as u32];
        Tiles {
            count: 1,
            points,
            across: [1, 1],
            used: points,
            is_complex: (!self.is_real).into(),
            ..Tiles::zeroed()
        }
    }

    /// Transforms a piece as if it were a tile, with an edge rule that lays its centre on point 0
    /// and its other half on the tile's far end.
    fn spectrum_launches(&self, weights: &Rc<Buffer>, work: &Rc<Buffer>) -> [Launch; 2] {
        let [ry, rx] = self.cuts.map(|cut| cut.radius as i32);
        let [height, width] = self.cuts.map(|cut| cut.size as i32);
        let (mut grid, mut tiles) =
            (Grid::zeroed(), Tiles { makes_spectrum: 1, ..self.one_tile() });
        if self.is_real {
            (grid.size, grid.slope, grid.above) = ([rx + 1, ry + 1, 1], -1, [width, height, 0]);
        } else {
            (grid.size, grid.slope, grid.above) =
                ([2 * rx + 1, 2 * ry + 1, 1], 1, [-width, -height, 0]);
            tiles.shift = [rx, ry, 0];
        }
        grid.pitch = grid.size[0];
        [(self.ends[0], weights), (Stage::Columns, &self.spectrum)].map(|(stage, buffer)| {
            self.launch(stage, End { buffer, grid, first: 0 }, tiles, 1, work, None)
        })
    }

    /// The launch of a stage over `pairs` pairs of tiles, between the work buffer and `buffer`.
    fn launch(
        &self,
        stage: Stage,
        End { buffer, grid, first }: End,
        tiles: Tiles,
        pairs: usize,
        work: &Rc<Buffer>,
        reciprocals: Option<&Rc<Buffer>>,
    ) -> Launch {
        let ([height, width], is_columns) = (self.cuts.map(|it| it.size), stage == Stage::Columns);
        let (size, lines) = match stage {
            Stage::Rows | Stage::Pixels => (width, tiles.used[1] as usize),
            Stage::Columns => (height, width),
            Stage::RowsBack | Stage::PixelsBack => (width, tiles.valid[1] as usize),
        };
        let launch = |shader, teams: usize, slots: &[(Slot, &Rc<Buffer>)], groups, cost| {
            let tiles = Tiles { teams: teams as u32, ..tiles };
            // An unrolled shader knows its stage, and the looped one takes no packed pixels.
            let params = if shader == Shader::LoopedFft {
                bytemuck::bytes_of(&LoopedFftParams { grid, tiles, stage: stage as u32 }).into()
            } else {
                bytemuck::bytes_of(&FftParams { grid, tiles, first }).into()
            };
            let buffers = slots.iter().map(|&(slot, buffer)| (slot, buffer.clone())).collect();
            Launch { shader, params, buffers, groups, cost }
        };
        match &self.twiddles {
            Twiddles::Unrolled(tables) => {
                let [for_buffer, for_work] = match stage {
                    Stage::Rows | Stage::Pixels => [Slot::Input, Slot::Output],
                    Stage::Columns => [Slot::SecondOutput, Slot::Output],
                    Stage::RowsBack | Stage::PixelsBack => [Slot::Output, Slot::SecondInput],
                };
                let twiddles = &tables[usize::from(is_columns)];
                let mut slots =
                    vec![(for_buffer, buffer), (for_work, work), (Slot::Table, twiddles)];
                slots.extend(reciprocals.map(|table| (Slot::SecondTable, table)));
                let teams = pairs * lines.div_ceil(2);
                let turns = if stage == Stage::PixelsBack { 3 } else { 1 };
                let cost = fft::stage_cost(2 * turns * teams, size, is_columns);
                let groups = teams.div_ceil(teams_per_group(size));
                launch(Shader::Fft(stage, size), teams, &slots, groups, cost)
            }
            Twiddles::Looped(twiddles) => {
                let slot = if stage == Stage::Rows { Slot::Input } else { Slot::SecondOutput };
                let mut slots =
                    vec![(slot, buffer), (Slot::Output, work), (Slot::SecondTable, twiddles)];
                slots.extend(reciprocals.map(|table| (Slot::Table, table)));
                let teams = pairs * lines;
                let cost = fft::looped_stage_cost(teams, size, is_columns);
                launch(Shader::LoopedFft, teams, &slots, teams.div_ceil(LOOPED_POINTS / size), cost)
            }
        }
    }
}

/// The table that `shaders/shared/fft.wgsl` describes.
fn twiddles(size: usize) -> impl Iterator<Item = f64> {
    let stage = |size: usize, span: usize| {
        (0..size).flat_map(move |i| twiddle(i / span * (i % span), size))
    };
    stage(size, size / fft::first_radix(size)).chain(stage(256, 16))
}
