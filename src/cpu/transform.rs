//! A Fourier transform of four lines at once, one in each SIMD lane.
//!
//! The transform works in place and leaves the frequencies in a scrambled order, which a
//! convolution need not undo: [`Transform::backward`] runs the same stages in reverse. A general
//! FFT library sorts them, wants columns copied out, and is 220 kB gzipped.

use std::f64::consts::TAU;
use std::ops::{Add, Sub};

use bytemuck::Zeroable;

use super::real::{LANES, Real};

/// A complex point of each of four lines.
#[derive(Clone, Copy)]
pub struct Point<T: Real> {
    pub re: T::Vector,
    pub im: T::Vector,
}

impl<T: Real> Add for Point<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl<T: Real> Sub for Point<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl<T: Real> Point<T> {
    pub fn zero() -> Self {
        Self { re: Zeroable::zeroed(), im: Zeroable::zeroed() }
    }

    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.re * other.im + self.im * other.re,
        }
    }

    #[inline(always)]
    fn scaled(self, factor: f64) -> Self {
        let factor = T::of(factor).into();
        Self { re: self.re * factor, im: self.im * factor }
    }

    /// `self - i * other` and `self + i * other`.
    #[inline(always)]
    fn turned(self, other: Self) -> (Self, Self) {
        (
            Self { re: self.re + other.im, im: self.im - other.re },
            Self { re: self.re - other.im, im: self.im + other.re },
        )
    }

    /// Transposes four points of four lines into four lines of four points.
    #[inline(always)]
    pub fn transpose([a, b, c, d]: [Self; LANES]) -> [Self; LANES] {
        let (re, im) =
            (T::transpose([a.re, b.re, c.re, d.re]), T::transpose([a.im, b.im, c.im, d.im]));
        std::array::from_fn(|lane| Self { re: re[lane], im: im[lane] })
    }
}

/// Butterflies whose points are `span` apart.
struct Stage<T> {
    radix: usize,
    span: usize,
    /// `radix` twiddles for each butterfly of a block.
    twiddles: Vec<[T; 2]>,
}

pub struct Transform<T> {
    stages: Vec<Stage<T>>,
}

impl<T: Real> Transform<T> {
    /// A transform for a size that has no prime factor above 5.
    pub fn new(mut size: usize) -> Self {
        let mut stages = Vec::new();
        for radix in [5, 3, 4, 2] {
            while size.is_multiple_of(radix) {
                let twiddle = |i: usize| {
                    let (sin, cos) =
                        (-TAU * (i / radix * (i % radix)) as f64 / size as f64).sin_cos();
                    [T::of(cos), T::of(sin)]
                };
                stages.push(Stage {
                    radix,
                    span: size / radix,
                    twiddles: (0..size).map(twiddle).collect(),
                });
                size /= radix;
            }
        }
        assert_eq!(size, 1, "the planner offers only sizes with small factors");
        Self { stages }
    }

    pub fn forward(&self, line: &mut [Point<T>]) {
        self.stages.iter().for_each(|stage| stage.run::<true>(line));
    }

    /// The forward transform again, from scrambled points to sorted ones. Swapping real and
    /// imaginary parts before and after makes it the inverse.
    pub fn backward(&self, line: &mut [Point<T>]) {
        self.stages.iter().rev().for_each(|stage| stage.run::<false>(line));
    }
}

impl<T: Real> Stage<T> {
    fn run<const IS_FORWARD: bool>(&self, line: &mut [Point<T>]) {
        match self.radix {
            2 => self.butterflies::<2, IS_FORWARD>(line, |[a, b]| [a + b, a - b]),
            3 => self.butterflies::<3, IS_FORWARD>(line, dft3),
            4 => self.butterflies::<4, IS_FORWARD>(line, dft4),
            _ => self.butterflies::<5, IS_FORWARD>(line, dft5),
        }
    }

    #[inline(never)]
    fn butterflies<const RADIX: usize, const IS_FORWARD: bool>(
        &self,
        line: &mut [Point<T>],
        dft: impl Fn([Point<T>; RADIX]) -> [Point<T>; RADIX],
    ) {
        let span = self.span;
        if span == 1 {
            return line.as_chunks_mut().0.iter_mut().for_each(|points| *points = dft(*points));
        }
        let twiddles = &self.twiddles.as_chunks::<RADIX>().0[..span];
        for mut block in line.chunks_exact_mut(RADIX * span) {
            let legs: [&mut [Point<T>]; RADIX] = std::array::from_fn(|_| {
                block.split_off_mut(..span).expect("a block has RADIX legs")
            });
            for (index, twiddles) in twiddles.iter().enumerate() {
                let mut points = std::array::from_fn(|leg| legs[leg][index]);
                if IS_FORWARD {
                    points = dft(points);
                }
                for (point, &[re, im]) in points.iter_mut().zip(twiddles).skip(1) {
                    *point = point.times(Point { re: re.into(), im: im.into() });
                }
                if !IS_FORWARD {
                    points = dft(points);
                }
                for leg in 0..RADIX {
                    legs[leg][index] = points[leg];
                }
            }
        }
    }
}

#[inline(always)]
fn dft3<T: Real>([a, b, c]: [Point<T>; 3]) -> [Point<T>; 3] {
    const SIN_120: f64 = 0.866_025_403_784_438_6;
    let (second, third) = (a - (b + c).scaled(0.5)).turned((b - c).scaled(SIN_120));
    [a + (b + c), second, third]
}

#[inline(always)]
fn dft4<T: Real>([a, b, c, d]: [Point<T>; 4]) -> [Point<T>; 4] {
    let (second, fourth) = (a - c).turned(b - d);
    [(a + c) + (b + d), second, (a + c) - (b + d), fourth]
}

#[inline(always)]
fn dft5<T: Real>([a, b, c, d, e]: [Point<T>; 5]) -> [Point<T>; 5] {
    const COS_72: f64 = 0.309_016_994_374_947_45;
    const COS_144: f64 = -0.809_016_994_374_947_5;
    const SIN_72: f64 = 0.951_056_516_295_153_5;
    const SIN_144: f64 = 0.587_785_252_292_473_1;
    let (outer, inner) = (b + e, c + d);
    let (second, fifth) = (a + outer.scaled(COS_72) + inner.scaled(COS_144))
        .turned((b - e).scaled(SIN_72) + (c - d).scaled(SIN_144));
    let (third, fourth) = (a + outer.scaled(COS_144) + inner.scaled(COS_72))
        .turned((b - e).scaled(SIN_144) - (c - d).scaled(SIN_72));
    [a + outer + inner, second, third, fourth, fifth]
}
