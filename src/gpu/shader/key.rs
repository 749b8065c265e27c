//! Every shader there is, by the settings that it is compiled for.

use super::wgsl::{self, shader_file};
use super::{direct, fft};
use crate::base::grid::Dims;
use crate::plan::{Algorithm, Pass, Unrolling};

/// Rows that a thread of `shaders/renormalize.wgsl` sees to.
pub const RENORMALIZE_ROWS: usize = 8;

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
    Fill,
    Pixelate,
    Mix,
    View,
}

/// Between them, these serve any edit of an image at a fair price. The quickest compile first.
pub const STANDBY: [Shader; 11] = [
    Shader::Unpack,
    Shader::Mix,
    Shader::View,
    Shader::General,
    Shader::Column,
    Shader::Fill,
    Shader::Pixelate,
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
            Self::General => plain(shader_file!("general")),
            Self::Column => plain(shader_file!("column")),
            Self::Fft(stage, size) => fft::source(stage, size),
            Self::Renormalize => {
                wgsl::assemble(&[("ROWS", RENORMALIZE_ROWS)], shader_file!("renormalize"))
            }
            Self::Unpack => plain(shader_file!("unpack")),
            Self::Fill => plain(shader_file!("fill")),
            Self::Pixelate => plain(shader_file!("pixelate")),
            Self::Mix => plain(shader_file!("mix")),
            Self::View => plain(shader_file!("view")),
        }
    }
}
