//! A caller's arrays as they lie in memory, and the copying of tiles out of one and into another.

use std::cmp::Reverse;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use super::numbers::{Number, NumberType, Overflow, with_type};
use crate::base::boxes::Ranges;
use crate::base::parallel::locked;
use crate::base::simd;
use crate::cpu::Real;
use crate::spec::edge::Edge;
use crate::weights::cell_at;

/// The bytes of a target that one lock guards.
const PIECE_BYTES: usize = 256 << 10;
/// Along a shorter axis, starting each row would take longer than its cells do.
const LEAST_ROW: usize = 24;

#[derive(Clone)]
pub struct Layout {
    pub kind: NumberType,
    pub shape: Vec<usize>,
    /// The numbers from one cell to the next along each axis.
    pub strides: Vec<usize>,
}

impl Layout {
    /// The layout with no gaps in which the axes lie in this order, slowest first.
    pub fn in_order(kind: NumberType, shape: &[usize], order: &[usize]) -> Self {
        Self { kind, shape: shape.into(), strides: strides(shape, order) }
    }

    pub fn cells(&self) -> usize {
        self.shape.iter().product()
    }

    /// The order in which to go through a box of this size. Its last axis is that of the rows.
    pub fn order(&self, size: &[usize]) -> Vec<usize> {
        let mut order = Vec::from_iter(0..size.len());
        order.sort_by_key(|&axis| Reverse(self.strides[axis]));
        let row = order.iter().enumerate().max_by_key(|(_, axis)| size[**axis].min(LEAST_ROW));
        let row = row.map_or(0, |it| it.0);
        order[row..].rotate_left(1);
        order
    }
}

/// The strides of a box whose axes lie in this order.
pub fn strides(size: &[usize], order: &[usize]) -> Vec<usize> {
    let (mut strides, mut stride) = (vec![0; size.len()], 1);
    for &axis in order.iter().rev() {
        (strides[axis], stride) = (stride, stride * size[axis]);
    }
    strides
}

/// Calls `each` with every index of a box that is 0 but along `axes`. The last of those runs fastest.
#[inline]
pub fn for_each_row(size: &[usize], axes: &[usize], mut each: impl FnMut(&[usize])) {
    let mut index = vec![0; size.len()];
    loop {
        each(&index);
        let advance = |&axis: &usize| {
            index[axis] = if index[axis] + 1 < size[axis] { index[axis] + 1 } else { 0 };
            index[axis] > 0
        };
        if !axes.iter().rev().any(advance) {
            return;
        }
    }
}

#[inline]
pub fn offset(index: &[usize], strides: &[usize]) -> usize {
    index.iter().zip(strides).map(|(place, stride)| place * stride).sum()
}

/// The positions that a tile holds along one axis. They may lie past the array's sides.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: isize,
    pub count: usize,
    pub edge: Edge,
}

pub struct Source<'a> {
    pub layout: Layout,
    pub bytes: &'a [u8],
}

/// Fills a line from the numbers at a first index and at a stride from there.
type Read<'a, T> = &'a mut dyn FnMut(usize, usize, &mut [T]);

impl Source<'_> {
    #[inline]
    pub fn read<N: Number, T>(
        &self,
        first: usize,
        stride: usize,
        line: &mut [T],
        of: impl Fn(N) -> T,
    ) {
        let numbers: &[N] = &bytemuck::cast_slice(self.bytes)[first..];
        if stride == 1 {
            simd::convert(numbers, line, of);
        } else {
            line.iter_mut().zip(numbers.chunks(stride)).for_each(|(to, from)| *to = of(from[0]));
        }
    }

    pub fn read_reals<T: Real>(&self, first: usize, stride: usize, line: &mut [T]) {
        with_type!(self.layout.kind, N => self.read(first, stride, line, N::to_real));
    }

    /// Like [`Source::read_reals`], and tells whether a finite float32 is larger than `most` in size.
    pub fn read_and_look<T: Real>(
        &self,
        first: usize,
        stride: usize,
        line: &mut [T],
        most: f32,
    ) -> bool {
        let is_large = move |value: f32| (value.abs() > most) & (value.abs() < f32::INFINITY);
        if self.layout.kind != NumberType::F4 || stride > 1 {
            self.read_reals(first, stride, line);
            return self.layout.kind == NumberType::F4
                && simd::fold(line, false, |any, it| any | is_large(it.wide() as f32));
        }
        let numbers: &[f32] = &bytemuck::cast_slice(self.bytes)[first..];
        simd::vectorized(
            #[inline(always)]
            || {
                let mut any = false;
                for (to, &from) in line.iter_mut().zip(numbers) {
                    (*to, any) = (from.to_real(), any | is_large(from));
                }
                any
            },
        )
    }

    /// Copies a box to the start of a buffer with these strides. `outside` stands where no cell is seen.
    pub fn gather<T: Copy>(
        &self,
        spans: &[Span],
        outside: T,
        (buffer, strides): (&mut [T], &[usize]),
        read: Read<T>,
    ) {
        let (layout, size) = (&self.layout, Vec::from_iter(spans.iter().map(|it| it.count)));
        let cell = |axis: usize, place: usize| {
            cell_at(spans[axis].edge, layout.shape[axis], spans[axis].start + place as isize)
        };
        let mut order = layout.order(&size);
        let across = order.pop().expect("an array has an axis");
        let offsets = Vec::from_iter(order.iter().map(|&axis| {
            let places = (0..size[axis]).map(|it| Some(cell(axis, it)? * layout.strides[axis]));
            (axis, Vec::from_iter(places))
        }));
        let (Span { start, count, .. }, stride) = (spans[across], layout.strides[across]);
        let [first, end] = [0, layout.shape[across] as isize]
            .map(|side| (side - start).clamp(0, count as isize) as usize);
        let others = Vec::from_iter((0..first).chain(end..count).map(|it| (it, cell(across, it))));
        let mut apart = vec![outside; if strides[across] == 1 { 0 } else { count }];
        for_each_row(&size, &order, |index| {
            let row = offsets.iter().try_fold(0, |sum, (axis, all)| Some(sum + all[index[*axis]]?));
            let place = offset(index, strides);
            let line = if apart.is_empty() { &mut buffer[place..][..count] } else { &mut apart };
            if let Some(row) = row {
                let first_cell = first.wrapping_add_signed(start);
                read(row + first_cell * stride, stride, &mut line[first..end]);
                for &(place, cell) in &others {
                    match cell.map(|cell| (cell, cell.wrapping_add_signed(-start))) {
                        None => line[place] = outside,
                        Some((_, held)) if (first..end).contains(&held) => line[place] = line[held],
                        Some((cell, _)) => {
                            read(row + cell * stride, stride, &mut line[place..=place])
                        }
                    }
                }
            } else {
                line.fill(outside);
            }
            if !apart.is_empty() {
                buffer[place..]
                    .chunks_mut(strides[across])
                    .zip(&apart)
                    .for_each(|(to, &it)| to[0] = it);
            }
        });
    }
}

/// An array that many threads write.
pub struct Target<'a> {
    pub layout: Layout,
    pieces: Vec<Mutex<&'a mut [u8]>>,
    overflow: Overflow,
    has_wrapped: AtomicBool,
}

impl<'a> Target<'a> {
    pub fn new(layout: Layout, bytes: &'a mut [u8], overflow: Overflow) -> Self {
        let pieces = bytes.chunks_mut(PIECE_BYTES).map(Mutex::new).collect();
        Self { layout, pieces, overflow, has_wrapped: false.into() }
    }

    pub fn has_wrapped(&self) -> bool {
        self.has_wrapped.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn write<N: Number, T: Copy>(
        &self,
        mut first: usize,
        stride: usize,
        mut line: &[T],
        of: impl Fn(T) -> N + Copy,
    ) {
        let per_piece = PIECE_BYTES / size_of::<N>();
        while !line.is_empty() {
            let mut piece = locked(&self.pieces[first / per_piece]);
            let numbers: &mut [N] = &mut bytemuck::cast_slice_mut(&mut piece)[first % per_piece..];
            let count = line.len().min(numbers.len().div_ceil(stride));
            if stride == 1 {
                simd::convert(line, numbers, of);
            } else {
                numbers.chunks_mut(stride).zip(line).for_each(|(to, &from)| to[0] = of(from));
            }
            (first, line) = (first + count * stride, &line[count..]);
        }
    }

    fn write_reals<N: Number, T: Real>(&self, first: usize, stride: usize, line: &mut [T]) {
        if !self.layout.kind.is_float() && !simd::fold(line, true, |all, it| all & N::holds(it)) {
            let [least, greatest] = N::RANGE;
            match self.overflow {
                Overflow::Wrap => self.has_wrapped.store(true, Ordering::Relaxed),
                Overflow::Clamp => {
                    line.iter_mut().for_each(|it| *it = T::of(it.wide().clamp(least, greatest)))
                }
            }
        }
        self.write(first, stride, line, N::of_real);
    }

    /// Copies the start of a buffer with these strides to a box. `write` is as [`Target::write`].
    pub fn scatter<T: Copy>(
        &self,
        ranges: &Ranges,
        (buffer, strides): (&mut [T], &[usize]),
        write: &dyn Fn(usize, usize, &mut [T]),
    ) {
        let (layout, size) = (&self.layout, crate::base::boxes::sizes(ranges));
        let corner = offset(&Vec::from_iter(ranges.iter().map(|it| it.start)), &layout.strides);
        let (mut order, mut apart) = (layout.order(&size), Vec::new());
        let across = order.pop().expect("an array has an axis");
        for_each_row(&size, &order, |index| {
            let mut line = &mut buffer[offset(index, strides)..];
            if strides[across] > 1 {
                apart.clear();
                apart.extend(line.chunks(strides[across]).take(size[across]).map(|it| it[0]));
                line = &mut apart;
            }
            let first = corner + offset(index, &layout.strides);
            write(first, layout.strides[across], &mut line[..size[across]]);
        });
    }

    pub fn scatter_reals<T: Real>(&self, ranges: &Ranges, buffer: (&mut [T], &[usize])) {
        self.scatter(ranges, buffer, &|first, stride, line| {
            with_type!(self.layout.kind, N => self.write_reals::<N, T>(first, stride, line))
        });
    }
}
