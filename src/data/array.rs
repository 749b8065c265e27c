//! Arrays of floats with one to three axes.

use crate::base::error::{Error, Result, require};
use crate::base::grid::Dims;
use crate::base::{limits, memory};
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

    pub(crate) fn get(&self, index: usize) -> f64 {
        match self {
            Self::F32(values) => f64::from(values[index]),
            Self::F64(values) => values[index],
        }
    }
}

/// An array of floats with 1, 2 or 3 axes, none of them empty.
///
/// An array from a TIFF also holds that file's pixel size, and hands it on to its filtered copies.
/// Two arrays are equal if their shapes and values are.
#[derive(Debug, Clone)]
pub struct Array {
    pub(crate) shape: Vec<usize>,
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
        Ok(Self { shape: shape.to_vec(), values, origin: Origin::default() })
    }

    /// The number of values in `shape`, if an array of that shape is accepted.
    pub(crate) fn check_shape(shape: &[u64], value_bytes: u64) -> Result<usize> {
        require!(
            (1..=3).contains(&shape.len()),
            "An array's shape needs 1, 2 or 3 axes, but {shape:?} has {}.",
            shape.len()
        );
        require!(!shape.contains(&0), "The shape {shape:?} has an empty axis.");
        let count = shape.iter().fold(1_u64, |count, &side| count.saturating_mul(side));
        let most = limits::DATA_BYTES / value_bytes;
        if count > most {
            return Err(Error::TooLarge(format!(
                "The shape {shape:?} holds {count} values; the limit is {most}."
            )));
        }
        Ok(count as usize)
    }

    /// An array with this one's number of axes and origin, in another size.
    pub(crate) fn like(&self, size: Dims, values: impl Into<Values>) -> Self {
        let shape = size[3 - self.shape.len()..].to_vec();
        Self { shape, values: values.into(), origin: self.origin.clone() }
    }

    /// A copy in f32 if this array is in f64, and the reverse.
    pub(crate) fn in_other_precision(&self) -> Result<Self> {
        let count = self.values.len();
        let values = match &self.values {
            Values::F32(all) => memory::collect(count, all.iter().map(|&x| f64::from(x)))?.into(),
            Values::F64(all) => memory::collect(count, all.iter().map(|&x| x as f32))?.into(),
        };
        Ok(Self { shape: self.shape.clone(), values, origin: self.origin.clone() })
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

    /// Whether any value passes a test. The loop does not stop early, and so is vectorised.
    pub(crate) fn any(&self, test: impl Fn(f64) -> bool) -> bool {
        match &self.values {
            Values::F32(all) => all.iter().fold(false, |any, &value| any | test(value.into())),
            Values::F64(all) => all.iter().fold(false, |any, &value| any | test(value)),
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
