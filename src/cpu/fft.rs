//! Overlap-save convolution on the CPU.
//!
//! Two real tiles ride in one complex transform, as its real and imaginary parts. The rows go
//! forward; a strip of columns at a time goes forward, is multiplied and comes back while it is
//! in the cache; and the rows that hold outputs come back. The inverse is the forward transform
//! between two conjugations.

use std::sync::Arc;

use rustfft::num_complex::Complex;
use rustfft::num_traits::Zero;

use super::passes::Padded;
use super::real::Real;
use crate::grid::Dims;
use crate::plan::Pass;
use crate::plan::fft::{self, Cut};
use crate::weights::Weights;

/// Columns in a strip: enough to use whole cache lines of each row.
const STRIP: usize = 16;

/// A forward transform of one size, for any number of lines.
struct Transform<T> {
    fft: Arc<dyn rustfft::Fft<T>>,
    scratch: Vec<Complex<T>>,
}

impl<T: Real> Transform<T> {
    fn new(planner: &mut rustfft::FftPlanner<T>, size: usize) -> Self {
        let fft = planner.plan_fft_forward(size);
        Self { scratch: vec![Complex::zero(); fft.get_inplace_scratch_len()], fft }
    }

    fn apply(&mut self, lines: &mut [Complex<T>]) {
        self.fft.process_with_scratch(lines, &mut self.scratch);
    }
}

pub struct Fft<T> {
    weights: Weights,
    cuts: [Cut; 2],
    along_rows: Transform<T>,
    along_columns: Transform<T>,
    /// Row-major.
    tile: Vec<Complex<T>>,
    /// Column-major.
    strip: Vec<Complex<T>>,
    /// Column-major. Symmetric weights keep only the columns up to the middle one.
    spectrum: Vec<Complex<T>>,
    /// The centre of the piece that the spectrum belongs to.
    piece: Option<[isize; 3]>,
}

impl<T: Real> Fft<T> {
    pub fn new(weights: Weights, cuts: [Cut; 2]) -> Self {
        let [height, width] = cuts.map(|cut| cut.size);
        let mut planner = rustfft::FftPlanner::new();
        Self {
            weights,
            cuts,
            along_rows: Transform::new(&mut planner, width),
            along_columns: Transform::new(&mut planner, height),
            tile: vec![Complex::zero(); height * width],
            strip: vec![Complex::zero(); height * STRIP],
            spectrum: Vec::new(),
            piece: None,
        }
    }

    pub fn run(&mut self, input: &Padded<T>, pass: &Pass, output: &mut [T]) {
        let ([rows, columns], window) = (self.cuts, pass.window);
        let mut corners = Vec::new();
        for z in window.start[0]..window.end(0) {
            for y in (window.start[1]..window.end(1)).step_by(rows.valid) {
                corners.extend(
                    (window.start[2]..window.end(2)).step_by(columns.valid).map(|x| [z, y, x]),
                );
            }
        }
        for (number, piece) in fft::pieces(pass.radius, self.cuts).enumerate() {
            if self.piece != Some(piece) {
                self.make_spectrum(piece);
            }
            for pair in corners.chunks(2) {
                self.rows_forward(input, pair, piece);
                for first in (0..columns.size).step_by(STRIP) {
                    self.convolve_strip(first);
                }
                self.rows_back(pass, pair, number > 0, output);
            }
        }
    }

    /// Whether the spectrum's right half mirrors its left.
    fn is_mirrored(&self) -> bool {
        self.weights.symmetric && self.cuts[1].pieces == 1
    }

    fn make_spectrum(&mut self, piece: [isize; 3]) {
        let [height, width] = self.cuts.map(|cut| cut.size);
        let [ry, rx] = self.cuts.map(|cut| cut.radius as isize);
        let scale = 1.0 / (height * width) as f64;
        // Correlation puts the weight of offset `d` at point `-d`.
        let point = |offset: isize, size: usize| (-offset).rem_euclid(size as isize) as usize;
        self.tile.fill(Complex::zero());
        for dy in -ry..=ry {
            let row = &mut self.tile[point(dy, height) * width..][..width];
            for dx in -rx..=rx {
                let weight = self.weights.at([piece[0], piece[1] + dy, piece[2] + dx]);
                row[point(dx, width)].re = T::of(weight * scale);
            }
            self.along_rows.apply(row);
        }
        let kept = if self.is_mirrored() { width / 2 + 1 } else { width };
        self.spectrum.clear();
        self.spectrum.reserve_exact(kept.next_multiple_of(STRIP) * height);
        for first in (0..kept).step_by(STRIP) {
            let count = self.columns_forward(first, height);
            self.spectrum.extend_from_slice(&self.strip[..count * height]);
        }
        self.piece = Some(piece);
    }

    #[inline(never)]
    fn rows_forward(&mut self, input: &Padded<T>, pair: &[Dims], piece: [isize; 3]) {
        let [rows, columns] = self.cuts;
        let mut lines = [(); 2].map(|()| vec![T::zero(); columns.size]);
        for (y, row) in self.tile.chunks_mut(columns.size).take(rows.used()).enumerate() {
            let from_corner = [0, y as isize - rows.radius as isize, -(columns.radius as isize)];
            for (corner, line) in pair.iter().zip(&mut lines) {
                let start = std::array::from_fn(|axis| {
                    corner[axis] as isize + piece[axis] + from_corner[axis]
                });
                input.read(start, &mut line[..columns.used()]);
            }
            for (point, (&re, &im)) in row.iter_mut().zip(lines[0].iter().zip(&lines[1])) {
                *point = Complex { re, im };
            }
            self.along_rows.apply(row);
        }
    }

    /// Transforms the strip that starts at column `first`, of which the rows past `used` count as
    /// zeros. Returns its number of columns.
    fn columns_forward(&mut self, first: usize, used: usize) -> usize {
        let [height, width] = self.cuts.map(|cut| cut.size);
        let count = STRIP.min(width - first);
        let strip = &mut self.strip[..count * height];
        for (y, row) in self.tile.chunks_exact(width).take(used).enumerate() {
            for (column, &point) in row[first..first + count].iter().enumerate() {
                strip[column * height + y] = point;
            }
        }
        strip.chunks_exact_mut(height).for_each(|column| column[used..].fill(Complex::zero()));
        self.along_columns.apply(strip);
        count
    }

    #[inline(never)]
    fn convolve_strip(&mut self, first: usize) {
        let [rows, columns] = self.cuts;
        let (height, width, is_mirrored) = (rows.size, columns.size, self.is_mirrored());
        let count = self.columns_forward(first, rows.used());
        let strip = &mut self.strip[..count * height];
        for (x, column) in (first..).zip(strip.chunks_exact_mut(height)) {
            let x = if is_mirrored { x.min(width - x) } else { x };
            for (point, factor) in column.iter_mut().zip(&self.spectrum[x * height..]) {
                *point = (*point * factor).conj();
            }
        }
        self.along_columns.apply(strip);
        for (y, row) in
            self.tile.chunks_exact_mut(width).enumerate().skip(rows.radius).take(rows.valid)
        {
            for (column, point) in row[first..first + count].iter_mut().enumerate() {
                *point = strip[column * height + y];
            }
        }
    }

    #[inline(never)]
    fn rows_back(&mut self, pass: &Pass, pair: &[Dims], adds: bool, output: &mut [T]) {
        let [rows, columns] = self.cuts;
        let [_, height, width] = pass.shape;
        let valid_rows = self.tile.chunks_mut(columns.size).skip(rows.radius).take(rows.valid);
        for (dy, row) in valid_rows.enumerate() {
            self.along_rows.apply(row);
            for (part, &[z, y, x]) in pair.iter().enumerate() {
                if y + dy >= pass.window.end(1) {
                    continue;
                }
                let count = columns.valid.min(pass.window.end(2) - x);
                let line = &mut output[(z * height + y + dy) * width + x..][..count];
                for (cell, point) in line.iter_mut().zip(&row[columns.radius..]) {
                    let value = if part == 0 { point.re } else { -point.im };
                    *cell = if adds { *cell + value } else { value };
                }
            }
        }
    }
}
