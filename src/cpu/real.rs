//! The two float types that the CPU computes in.

use rustfft::FftNum;

pub trait Real: FftNum + Default {
    /// Whether weights must be rounded with care to keep their sum.
    const IS_SINGLE: bool;

    fn of(value: f64) -> Self;

    fn wide(self) -> f64;
}

impl Real for f32 {
    const IS_SINGLE: bool = true;

    fn of(value: f64) -> Self {
        value as f32
    }

    fn wide(self) -> f64 {
        f64::from(self)
    }
}

impl Real for f64 {
    const IS_SINGLE: bool = false;

    fn of(value: f64) -> Self {
        value
    }

    fn wide(self) -> f64 {
        self
    }
}
