//! The medians of 3×3 and 5×5 cells, by networks that are small enough to stay in registers.
//!
//! Once a square's columns and then its rows are sorted, its median lies on one of the three middle
//! diagonals that run up to the right. The compiler drops every comparison that cannot matter to those.

use super::key::Key;
use super::patch::Patch;
use crate::base::grid::Block;
use crate::base::simd;

/// Puts each median in `medians`, at the index of its window's first cell.
pub fn select<K: Key>(patch: &Patch<K>, medians: &mut [K]) {
    let mut columns = vec![K::zeroed(); if patch.radius[2] == 1 { 0 } else { 5 * patch.padded[2] }];
    for (z, y) in Block::whole(patch.size).rows() {
        let (first, stride) = (patch.index([z, y, 0]), patch.padded[2]);
        let (keys, line) = (&patch.keys[first..], &mut medians[first..][..patch.size[2]]);
        simd::vectorized(
            #[inline(always)]
            || match patch.radius[2] {
                1 => of_nine(keys, stride, line),
                _ => of_twenty_five(keys, stride, &mut columns, line),
            },
        );
    }
}

/// Sorts the variables, by a network of compare-and-swaps.
macro_rules! sort {
    ($a:ident $b:ident) => {
        ($a, $b) = ($a.min($b), $a.max($b));
    };
    ($a:ident $b:ident $c:ident) => {
        sort!($a $b); sort!($b $c); sort!($a $b);
    };
    ($a:ident $b:ident $c:ident $d:ident $e:ident) => {
        sort!($a $d); sort!($b $e); sort!($a $c); sort!($b $d); sort!($a $b);
        sort!($c $e); sort!($b $c); sort!($d $e); sort!($c $d);
    };
}

#[inline(always)]
fn three<K: Key>([mut a, mut b, mut c]: [K; 3]) -> [K; 3] {
    sort!(a b c);
    [a, b, c]
}

#[inline(always)]
fn five<K: Key>([mut a, mut b, mut c, mut d, mut e]: [K; 5]) -> [K; 5] {
    sort!(a b c d e);
    [a, b, c, d, e]
}

#[inline(always)]
fn of_nine<K: Key>(keys: &[K], stride: usize, line: &mut [K]) {
    let count = line.len();
    let row = |y: usize| [0, 1, 2].map(|x| &keys[y * stride + x..][..count]);
    let [top, middle, bottom] = [0, 1, 2].map(row);
    macro_rules! sorted {
        ($row:ident, $x:ident) => {
            three([$row[0][$x], $row[1][$x], $row[2][$x]])
        };
    }
    for x in 0..count {
        let (a, b, c) = (sorted!(top, x), sorted!(middle, x), sorted!(bottom, x));
        let between = three([a[1], b[1], c[1]])[1];
        line[x] = three([a[0].max(b[0]).max(c[0]), between, a[2].min(b[2]).min(c[2])])[1];
    }
}

/// Five windows share each column, so all are sorted first, into `columns`.
#[inline(always)]
fn of_twenty_five<K: Key>(keys: &[K], stride: usize, columns: &mut [K], line: &mut [K]) {
    let count = line.len();
    let [a, b, c, d, e] = [0, 1, 2, 3, 4].map(|y| &keys[y * stride..][..count + 4]);
    let mut rows = columns.chunks_mut(stride);
    let [p, q, r, s, t] = [(); 5].map(|()| &mut rows.next().expect("there are five")[..count + 4]);
    for x in 0..count + 4 {
        [p[x], q[x], r[x], s[x], t[x]] = five([a[x], b[x], c[x], d[x], e[x]]);
    }
    for x in 0..count {
        macro_rules! sorted {
            ($($row:ident)+) => {
                ($(five([$row[x], $row[x + 1], $row[x + 2], $row[x + 3], $row[x + 4]])),+)
            };
        }
        let (p, q, r, s, t) = sorted!(p q r s t);
        let below = p[3].max(q[2]).max(r[1]).max(s[0]);
        let above = q[4].min(r[3]).min(s[2]).min(t[1]);
        line[x] = three([below, five([p[4], q[3], r[2], s[1], t[0]])[2], above])[1];
    }
}
