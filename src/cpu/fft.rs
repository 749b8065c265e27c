//! Overlap-save convolution on the CPU.
//!
//! Two real tiles share one complex transform, as its real and imaginary parts. The rows go forward
//! four at a time, and are stored as strips of four columns. Each strip goes forward, is multiplied
//! and comes back while it is in the cache. Then the rows that hold outputs come back.

use std::ops::Range;

use super::padded::Padded;
use super::real::{LANES, Real};
use super::transform::{Point, Transform};
use crate::base::error::Result;
use crate::base::grid::Dims;
use crate::base::progress::Meter;
use crate::plan::Pass;
use crate::plan::fft::{self, Cut};
use crate::weights::Weights;

/// The approximate cost of transforming one point of [`LANES`] lines, in the planner's unit.
const POINT_COST: f64 = 16.0;

/// A pair of tiles, on their way from rows to strips and back.
struct Tile<T: Real> {
    height: usize,
    width: usize,
    along_rows: Transform<T>,
    along_columns: Transform<T>,
    /// The strips in order, each from the top.
    strips: Vec<Point<T>>,
    /// Four rows as they are transformed.
    line: Vec<Point<T>>,
    /// The same rows untransformed: four of the real tile, then four of the imaginary one.
    rows: Vec<[T; LANES]>,
}

impl<T: Real> Tile<T> {
    fn new([height, width]: [usize; 2]) -> Self {
        Self {
            height,
            width,
            along_rows: Transform::new(width),
            along_columns: Transform::new(height),
            strips: Vec::with_capacity(height * width / LANES),
            line: vec![Point::zero(); width],
            rows: bytemuck::zeroed_vec(2 * width),
        }
    }

    /// Transforms the first `used` rows, and makes the rest zeros. `read` takes a side of the pair
    /// and a row, and fills in that row's values unless they are all zero.
    async fn rows_forward(
        &mut self,
        used: usize,
        meter: &Meter<'_>,
        read: &dyn Fn(usize, usize, &mut [T]) -> bool,
    ) -> Result<()> {
        let (height, quads) = (self.height, self.width / LANES);
        // Fresh memory is slow to touch, so the strips are made between checks for a cancel.
        while self.strips.len() < height * quads {
            self.strips.resize(self.strips.len() + height, Point::zero());
            meter.spend(POINT_COST * height as f64).await?;
        }
        for top in (0..height).step_by(LANES) {
            let mut is_blank = true;
            for (number, row) in self.rows.chunks_exact_mut(quads).enumerate() {
                let (row, y) = (row.as_flattened_mut(), top + number % LANES);
                row.fill(T::zeroed());
                is_blank &= !(y < used && read(number / LANES, y, row));
            }
            if is_blank {
                self.strips
                    .chunks_exact_mut(height)
                    .for_each(|strip| strip[top..top + LANES].fill(Point::zero()));
            } else {
                self.four_rows_forward(top);
            }
            meter.spend(POINT_COST * self.width as f64).await?;
        }
        Ok(())
    }

    #[inline(never)]
    fn four_rows_forward(&mut self, top: usize) {
        let quads = self.width / LANES;
        for (quad, points) in self.line.as_chunks_mut().0.iter_mut().enumerate() {
            let values = |row: usize| self.rows[row * quads + quad].into();
            *points = Point::transpose(std::array::from_fn(|row| Point {
                re: values(row),
                im: values(LANES + row),
            }));
        }
        self.along_rows.forward(&mut self.line);
        for (strip, &points) in
            self.strips.chunks_exact_mut(self.height).zip(self.line.as_chunks().0)
        {
            strip[top..top + LANES].copy_from_slice(&Point::transpose(points));
        }
    }

    /// Transforms rows back. `write` takes a side of the pair, a row and its values.
    async fn rows_back(
        &mut self,
        wanted: Range<usize>,
        meter: &Meter<'_>,
        mut write: impl FnMut(usize, usize, &[T]),
    ) -> Result<()> {
        for top in (wanted.start / LANES * LANES..wanted.end).step_by(LANES) {
            self.four_rows_back(top);
            for (number, row) in self.rows.chunks_exact(self.width / LANES).enumerate() {
                if wanted.contains(&(top + number % LANES)) {
                    write(number / LANES, top + number % LANES, row.as_flattened());
                }
            }
            meter.spend(POINT_COST * self.width as f64).await?;
        }
        Ok(())
    }

    #[inline(never)]
    fn four_rows_back(&mut self, top: usize) {
        let quads = self.width / LANES;
        for (strip, points) in
            self.strips.chunks_exact(self.height).zip(self.line.as_chunks_mut().0)
        {
            *points = Point::transpose(std::array::from_fn(|row| strip[top + row]));
        }
        self.along_rows.backward(&mut self.line);
        for (quad, &points) in self.line.as_chunks().0.iter().enumerate() {
            for (row, point) in Point::transpose(points).into_iter().enumerate() {
                // The parts were swapped for the inverse transform.
                self.rows[row * quads + quad] = point.im.into();
                self.rows[(LANES + row) * quads + quad] = point.re.into();
            }
        }
    }
}

pub struct Fft<T: Real> {
    weights: Weights,
    cuts: [Cut; 2],
    tile: Tile<T>,
    /// The weights' spectrum, in strips like the tile. Symmetric weights have no imaginary parts.
    spectrum: [Vec<T::Vector>; 2],
    /// The centre of the piece that the spectrum belongs to.
    piece: Option<[isize; 3]>,
}

impl<T: Real> Fft<T> {
    pub fn new(weights: Weights, cuts: [Cut; 2]) -> Self {
        Self {
            weights,
            cuts,
            tile: Tile::new(cuts.map(|cut| cut.size)),
            spectrum: Default::default(),
            piece: None,
        }
    }

    pub async fn run(
        &mut self,
        input: &Padded<'_, T>,
        pass: &Pass,
        output: &mut [T],
        meter: &Meter<'_>,
    ) -> Result<()> {
        let ([rows, columns], window) = (self.cuts, pass.window);
        let mut corners: Vec<Dims> = Vec::new();
        for z in window.start[0]..window.end(0) {
            for y in (window.start[1]..window.end(1)).step_by(rows.valid) {
                corners.extend(
                    (window.start[2]..window.end(2)).step_by(columns.valid).map(|x| [z, y, x]),
                );
            }
        }
        for (number, piece) in fft::pieces(pass.radius, self.cuts).enumerate() {
            if self.piece != Some(piece) {
                self.make_spectrum(piece, meter).await?;
            }
            let shift =
                [piece[0], piece[1] - rows.radius as isize, piece[2] - columns.radius as isize];
            for pair in corners.chunks(2) {
                let read = |side: usize, row: usize, values: &mut [T]| {
                    let Some(&[z, y, x]) = pair.get(side) else { return false };
                    let start =
                        std::array::from_fn(|axis| [z, y + row, x][axis] as isize + shift[axis]);
                    input.read(start, &mut values[..columns.used()])
                };
                self.tile.rows_forward(rows.used(), meter, &read).await?;
                for strip in 0..columns.size / LANES {
                    self.convolve_strip(strip);
                    meter.spend(2.0 * POINT_COST * rows.size as f64).await?;
                }
                let write = |side: usize, row: usize, values: &[T]| {
                    let Some(&[z, top, x]) = pair.get(side) else { return };
                    let (y, count) =
                        (top + row - rows.radius, columns.valid.min(window.end(2) - x));
                    if y < window.end(1) {
                        let line =
                            &mut output[(z * pass.shape[1] + y) * pass.shape[2] + x..][..count];
                        for (cell, &value) in line.iter_mut().zip(&values[columns.radius..]) {
                            *cell = if number > 0 { *cell + value } else { value };
                        }
                    }
                };
                self.tile.rows_back(rows.radius..rows.radius + rows.valid, meter, write).await?;
            }
        }
        Ok(())
    }

    async fn make_spectrum(&mut self, piece: [isize; 3], meter: &Meter<'_>) -> Result<()> {
        let (height, width) = (self.tile.height, self.tile.width);
        let [ry, rx] = self.cuts.map(|cut| cut.radius as isize);
        let scale = 1.0 / (height * width) as f64;
        // Correlation puts the weight of offset `d` at point `-d`, counted round the tile.
        let read = |side: usize, y: usize, values: &mut [T]| {
            let dy = if y as isize <= ry { -(y as isize) } else { (height - y) as isize };
            let is_used = side == 0 && dy <= ry;
            if is_used {
                let weight = self.weights.line(piece[0], piece[1] + dy);
                for dx in -rx..=rx {
                    values[if dx > 0 { width - dx as usize } else { -dx as usize }] =
                        T::of(weight(piece[2] + dx) * scale);
                }
            }
            is_used
        };
        self.tile.rows_forward(height, meter, &read).await?;
        let is_real = self.weights.symmetric && self.cuts.iter().all(|cut| cut.pieces == 1);
        let Tile { strips, along_columns, .. } = &mut self.tile;
        let [real, imaginary] = &mut self.spectrum;
        real.clear();
        real.reserve_exact(strips.len());
        imaginary.clear();
        imaginary.reserve_exact(if is_real { 0 } else { strips.len() });
        for strip in strips.chunks_exact_mut(height) {
            along_columns.forward(strip);
            real.extend(strip.iter().map(|point| point.re));
            if !is_real {
                imaginary.extend(strip.iter().map(|point| point.im));
            }
            meter.spend(2.0 * POINT_COST * height as f64).await?;
        }
        self.piece = Some(piece);
        Ok(())
    }

    /// Leaves each point's real and imaginary parts swapped.
    #[inline(never)]
    fn convolve_strip(&mut self, number: usize) {
        let (points, [real, imaginary]) =
            (number * self.tile.height..(number + 1) * self.tile.height, &self.spectrum);
        let strip = &mut self.tile.strips[points.clone()];
        self.tile.along_columns.forward(strip);
        match imaginary.get(points.clone()) {
            None => {
                for (point, &factor) in strip.iter_mut().zip(&real[points]) {
                    *point = Point { re: point.im * factor, im: point.re * factor };
                }
            }
            Some(imaginary) => {
                for (point, (&re, &im)) in strip.iter_mut().zip(real[points].iter().zip(imaginary))
                {
                    let product = point.times(Point { re, im });
                    *point = Point { re: product.im, im: product.re };
                }
            }
        }
        self.tile.along_columns.backward(strip);
    }
}
