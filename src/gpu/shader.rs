//! Every shader there is, by the settings that it is compiled for.

use super::wgsl::{self, files};
use super::{direct, fft};
use crate::grid::Dims;
use crate::plan::{Algorithm, Form, Pass};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shader {
    Direct {
        radius: Dims,
        form: Form,
        block: [usize; 2],
    },
    General,
    Column,
    /// A stage, for transforms of this many points.
    Fft(fft::Stage, usize),
    Renormalize,
    Unpack,
    Pack,
    View,
}

impl Shader {
    /// The shaders that a pass may launch.
    pub fn of(pass: &Pass) -> Vec<Self> {
        match pass.algorithm {
            Algorithm::Direct { form, block } => {
                vec![Self::Direct { radius: pass.radius, form, block }]
            }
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

    pub fn source(self, workgroup_bytes: usize) -> String {
        let plain = |text| wgsl::assemble(&[], text);
        match self {
            Self::Direct { radius, form, block } => direct::source(radius, form, block),
            Self::General => plain(files!("grid", "input", "blocks", "band", "general")),
            Self::Column => plain(files!("grid", "input", "blocks", "band", "column")),
            Self::Fft(stage, size) => fft::source(stage, size, workgroup_bytes),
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
