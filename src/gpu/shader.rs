//! Every shader there is, by the settings that it is compiled for.

use super::wgsl::{self, files};
use super::{direct, fft};
use crate::base::grid::Dims;
use crate::plan::{Algorithm, Pass, Unrolling};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shader {
    /// For this radius.
    Direct(Dims, Unrolling),
    General,
    Column,
    /// A stage, for transforms of this many points.
    Fft(fft::Stage, usize),
    Renormalize,
    Unpack,
    Pack,
    View,
}

/// Between them, these serve an image at any radius at a fair price. The quickest compile first.
pub const STANDBY: [Shader; 9] = [
    Shader::Unpack,
    Shader::Pack,
    Shader::View,
    Shader::General,
    Shader::Column,
    Shader::Renormalize,
    Shader::Fft(fft::Stage::Rows, 2048),
    Shader::Fft(fft::Stage::Columns, 2048),
    Shader::Fft(fft::Stage::RowsBack, 2048),
];

impl Shader {
    /// The shaders that a pass may launch.
    pub fn of(pass: &Pass) -> Vec<Self> {
        match pass.algorithm {
            Algorithm::Direct(unrolling) => vec![Self::Direct(pass.radius, unrolling)],
            Algorithm::General => vec![Self::General],
            Algorithm::Column => vec![Self::Column],
            Algorithm::Fft([rows, columns]) => vec![
                Self::Fft(fft::Stage::Rows, columns.size),
                Self::Fft(fft::Stage::Columns, rows.size),
                Self::Fft(fft::Stage::RowsBack, columns.size),
                Self::Renormalize,
            ],
        }
    }

    pub fn source(self) -> String {
        let plain = |text| wgsl::assemble(&[], text);
        match self {
            Self::Direct(radius, unrolling) => direct::source(radius, unrolling),
            Self::General => plain(files!("grid", "input", "blocks", "band", "general")),
            Self::Column => plain(files!("grid", "input", "blocks", "band", "column")),
            Self::Fft(stage, size) => fft::source(stage, size),
            Self::Renormalize => wgsl::assemble(
                &[("ROWS", fft::RENORMALIZE_ROWS)],
                files!("grid", "input", "blocks", "renormalize"),
            ),
            Self::Unpack => plain(files!("pixels", "planes", "unpack")),
            Self::Pack => plain(files!("pixels", "planes", "pack")),
            Self::View => plain(files!("pixels", "view")),
        }
    }
}
