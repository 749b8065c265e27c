//! Arrays of floats with one to six axes.

use crate::base::error::{Error, Result, require};
use crate::base::grid::{self, Dims};
use crate::base::{limits, memory, simd};
use crate::data::axes;
use crate::data::origin::Origin;

/// An array's values, in row-major order.
#[derive(Debug, Clone, PartialEq)]
pub enum Values {
    /// Single precision.
    F32(Vec<f32>),
    /// Double precision.
    F64(Vec<f64>),
}

impl From<Vec<f32>> for Values {
    fn from(values: Vec<f32>) -> Self {
        Self::F32(values)
    }
}

impl From<Vec<f64>> for Values {
    fn from(values: Vec<f64>) -> Self {
        Self::F64(values)
    }
}

impl Values {
    pub(crate) fn len(&self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F64(values) => values.len(),
        }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        match self {
            Self::F32(values) => bytemuck::cast_slice(values),
            Self::F64(values) => bytemuck::cast_slice(values),
        }
    }

    pub(crate) fn get(&self, index: usize) -> f64 {
        match self {
            Self::F32(values) => f64::from(values[index]),
            Self::F64(values) => values[index],
        }
    }
}

/// An array of floats with 1 to 6 axes, none of them empty.
///
/// An array from a TIFF also holds that file's axes and units, and hands them on to its filtered copies.
/// Two arrays are equal if their shapes and values are.
#[derive(Debug, Clone)]
pub struct Array {
    pub(crate) shape: Vec<usize>,
    /// With `None`, the axes have their default names.
    pub(crate) axes: Option<String>,
    pub(crate) values: Values,
    pub(crate) origin: Origin,
}

impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        (&self.shape, &self.values) == (&other.shape, &other.values)
    }
}

impl Array {
    /// Joins a shape, slowest axis first, and as many values as it holds.
    pub fn new(shape: &[usize], values: impl Into<Values>) -> Result<Self> {
        let values = values.into();
        let value_bytes = if matches!(values, Values::F32(_)) { 4 } else { 8 };
        let wide: Vec<u64> = shape.iter().map(|&side| side as u64).collect();
        let count = Self::check_shape(&wide, value_bytes)?;
        require!(
            count == values.len(),
            "The shape {shape:?} holds {count} values, but the data has {}.",
            values.len()
        );
        Ok(Self { shape: shape.to_vec(), axes: None, values, origin: Origin::default() })
    }

    /// Names the axes, slowest first, by letters from `TZCYXS`: time, depth, channel, row, column and a
    /// pixel's sample. One size then applies to `Z`, `Y` and `X` only.
    ///
    /// ```
    /// let two_channels = gpublur::Array::new(&[2, 1, 3], vec![0.0_f32; 6])?.with_axes("CYX")?;
    /// assert_eq!(two_channels.axes(), "CYX");
    /// # Ok::<(), gpublur::Error>(())
    /// ```
    pub fn with_axes(self, names: &str) -> Result<Self> {
        Ok(Self { axes: Some(axes::parse_for(names, &self.shape)?), ..self })
    }

    /// A letter for each axis. Up to three axes without names are the last of `ZYX`. `Q` is an axis that
    /// may or may not be space, and a file may have other letters for axes that are not.
    pub fn axes(&self) -> String {
        self.axes.clone().unwrap_or_else(|| axes::default_names(self.shape.len()))
    }

    pub(crate) fn value_bytes(&self) -> usize {
        if matches!(self.values, Values::F32(_)) { 4 } else { 8 }
    }

    /// The array as three axes, the first of which runs through all but the last two.
    pub(crate) fn dims(&self) -> Dims {
        let (leading, plane) = self.shape.split_at(self.shape.len().saturating_sub(2));
        let [_, height, width] = grid::pad_axes(plane, 1);
        [leading.iter().product(), height, width]
    }

    /// The number of values in `shape`, if an array of that shape is accepted in memory.
    pub(crate) fn check_shape(shape: &[u64], value_bytes: u64) -> Result<usize> {
        Self::check_shape_within(shape, limits::DATA_BYTES / value_bytes)
    }

    /// The same for an array of up to `most` values.
    pub(crate) fn check_shape_within(shape: &[u64], most: u64) -> Result<usize> {
        require!(
            (1..=limits::AXES).contains(&shape.len()),
            "An array's shape needs 1 to {} axes, but {shape:?} has {}.",
            limits::AXES,
            shape.len()
        );
        require!(!shape.contains(&0), "The shape {shape:?} has an empty axis.");
        let count = shape.iter().fold(1_u64, |count, &side| count.saturating_mul(side));
        if count > most {
            return Err(Error::TooLarge(format!(
                "The shape {shape:?} holds {count} values; the limit is {most}."
            )));
        }
        Ok(count as usize)
    }

    /// An array with this one's origin, in another size. In the same size it has the same axes too.
    pub(crate) fn like(&self, size: Dims, values: impl Into<Values>) -> Self {
        let (shape, axes) = match size == self.dims() {
            true => (self.shape.clone(), self.axes.clone()),
            false => (size[3_usize.saturating_sub(self.shape.len())..].to_vec(), None),
        };
        Self { shape, axes, values: values.into(), origin: self.origin.clone() }
    }

    /// A placeholder for values that are elsewhere, fit only for planning. It may be of any size.
    pub(crate) fn without_values(shape: &[usize], value_bytes: usize) -> Self {
        let values =
            if value_bytes == 4 { Values::F32(Vec::new()) } else { Values::F64(Vec::new()) };
        Self { shape: shape.into(), axes: None, values, origin: Origin::default() }
    }

    /// Like [`Array::like`], with zeros of this array's type.
    pub(crate) fn blank(&self, size: Dims) -> Result<Self> {
        Ok(match self.values {
            Values::F32(_) => self.like(size, memory::zeroed::<f32>(grid::volume(size))?),
            Values::F64(_) => self.like(size, memory::zeroed::<f64>(grid::volume(size))?),
        })
    }

    /// A copy in f32 if this array is in f64, and the reverse.
    pub(crate) fn in_other_precision(&self) -> Result<Self> {
        let count = self.values.len();
        let values: Values = match &self.values {
            Values::F32(all) => memory::collect(count, all.iter().map(|&x| f64::from(x)))?.into(),
            Values::F64(all) => memory::collect(count, all.iter().map(|&x| x as f32))?.into(),
        };
        Ok(self.like(self.dims(), values))
    }

    /// The least and the greatest finite value; zeros if there is none.
    pub(crate) fn range(&self) -> [f64; 2] {
        // The values are compared as integers that sort like the floats, since a minimum of floats
        // is not vectorised.
        macro_rules! range {
            ($values:expr, $float:ty, $key:ty) => {{
                let flip = |bits: $key| if bits < 0 { bits ^ <$key>::MAX } else { bits };
                let (least, greatest) =
                    $values.iter().fold((<$key>::MAX, <$key>::MIN), |(least, greatest), value| {
                        let (key, is_finite) =
                            (flip(value.to_bits().cast_signed()), value.is_finite());
                        (
                            least.min(if is_finite { key } else { <$key>::MAX }),
                            greatest.max(if is_finite { key } else { <$key>::MIN }),
                        )
                    });
                let keys = if least <= greatest { [least, greatest] } else { [0; 2] };
                keys.map(|key| <$float>::from_bits(flip(key).cast_unsigned()).into())
            }};
        }
        match &self.values {
            Values::F32(values) => range!(values, f32, i32),
            Values::F64(values) => range!(values, f64, i64),
        }
    }

    /// The range of each channel, where channels are counted through the axes `C` and `S`.
    #[cfg(bindings)]
    pub(crate) fn channel_ranges(&self, most: usize) -> Vec<[f64; 2]> {
        let names = self.axes();
        let is_of_channels = |axis: &usize| "CS".contains(&names[*axis..=*axis]);
        let axes = Vec::from_iter((0..names.len()).filter(is_of_channels));
        let count: usize = axes.iter().map(|&axis| self.shape[axis]).product();
        if !(2..=most).contains(&count) {
            return Vec::new();
        }
        let stride = |axis: usize| self.shape[axis + 1..].iter().product::<usize>();
        let steps = Vec::from_iter(axes.iter().map(|&axis| (stride(axis), self.shape[axis])));
        let (mut ranges, run) = (vec![[f64::MAX, f64::MIN]; count], steps[steps.len() - 1].0);
        for first in (0..self.values.len()).step_by(run) {
            let channel =
                steps.iter().fold(0, |so_far, (stride, n)| so_far * n + first / stride % n);
            let [least, greatest] = &mut ranges[channel];
            for value in
                (first..first + run).map(|cell| self.values.get(cell)).filter(|it| it.is_finite())
            {
                (*least, *greatest) = (least.min(value), greatest.max(value));
            }
        }
        ranges.into_iter().map(|ends| if ends[0] <= ends[1] { ends } else { [0.0; 2] }).collect()
    }

    /// Whether any value passes a test. The loop does not stop early, and so is vectorised.
    pub(crate) fn any(&self, test: impl Fn(f64) -> bool) -> bool {
        match &self.values {
            Values::F32(all) => simd::fold(all, false, |any, value| any | test(value.into())),
            Values::F64(all) => simd::fold(all, false, |any, value| any | test(value)),
        }
    }

    pub(crate) fn has_nan(&self) -> bool {
        self.any(f64::is_nan)
    }

    /// The largest size of a finite value.
    pub(crate) fn largest(&self) -> f64 {
        let [least, greatest] = self.range();
        least.abs().max(greatest.abs())
    }

    /// The length of each axis, slowest first.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The values.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// Takes the values out.
    pub fn into_values(self) -> Values {
        self.values
    }
}
