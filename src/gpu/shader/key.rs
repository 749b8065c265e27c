//! Every shader there is, by the settings that it is compiled for.

use super::wgsl::{self, shader_file};
use super::{diffuse, direct, fft, packed, rank};
use crate::base::grid::{self, Dims};
use crate::plan::rank::Selection;
use crate::plan::wide::Column;
use crate::plan::{Algorithm, Diffusion, Form, Pass, Plan, Unrolling};

/// Rows that a thread of `shaders/renormalize.wgsl` handles.
pub const RENORMALIZE_ROWS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shader {
    /// Compiled for this radius.
    Direct(Dims, Unrolling),
    General,
    Column,
    /// Compiled for this radius.
    Diffuse(Dims, Diffusion),
    /// A stage, for transforms of this many points.
    Fft(fft::Stage, usize),
    Renormalize,
    LoopedFft,
    Factored,
    /// Compiled for this radius.
    Packed(Dims, Form),
    Map,
    Repack,
    /// These three are compiled for real float64, or else for fixed point.
    WideColumn(bool, Column),
    WideSum(bool),
    WideFft(bool),
    Extreme,
    /// Compiled for this radius.
    MedianNetwork(Dims),
    Histogram,
    Sorted,
    Listed,
    Unpack,
    Fill,
    Pixelate,
    Mix,
    View,
    Resample,
    Neural,
    Network,
}

/// The standby shaders, which compile in a moment, and between them blur any picture or array at
/// any radius.
pub const STANDBY: [Shader; 6] = [
    Shader::Repack,
    Shader::Mix,
    Shader::Unpack,
    Shader::General,
    Shader::LoopedFft,
    Shader::Factored,
];
/// The shaders that regions and drawing need beside [`STANDBY`].
pub const EXTRAS: [Shader; 3] = [Shader::View, Shader::Fill, Shader::Pixelate];

impl Shader {
    /// The shaders that a pass may launch.
    pub fn of(pass: &Pass) -> impl Iterator<Item = Self> + use<> {
        let only = |shader| [Some(shader), None, None, None];
        let shaders = match pass.algorithm {
            Algorithm::Direct(unrolling) => only(Self::Direct(pass.radius, unrolling)),
            Algorithm::General => only(Self::General),
            Algorithm::Column => only(Self::Column),
            Algorithm::Diffuse(diffusion) => only(Self::Diffuse(pass.radius, diffusion)),
            Algorithm::LoopedFft(_) => only(Self::LoopedFft),
            Algorithm::Factored(_) => only(Self::Factored),
            Algorithm::Packed(form) => only(Self::Packed(pass.radius, form)),
            Algorithm::Rank(selection, _) => only(Self::rank(selection, pass.radius)),
            Algorithm::PackedFft([rows, columns]) => [
                Some(Self::Fft(fft::Stage::Pixels, columns.size)),
                Some(Self::Fft(fft::Stage::Columns, rows.size)),
                Some(Self::Fft(fft::Stage::PixelsBack, columns.size)),
                None,
            ],
            Algorithm::Fft([rows, columns]) => [
                Self::Fft(fft::Stage::Rows, columns.size),
                Self::Fft(fft::Stage::Columns, rows.size),
                Self::Fft(fft::Stage::RowsBack, columns.size),
                Self::Renormalize,
            ]
            .map(Some),
        };
        shaders.into_iter().flatten().chain(pass.maps.then_some(Self::Map))
    }

    pub fn rank(selection: Selection, radius: Dims) -> Self {
        match selection {
            Selection::Extreme => Self::Extreme,
            Selection::Network => Self::MedianNetwork(radius),
            Selection::Histogram => Self::Histogram,
            Selection::Sorted => Self::Sorted,
            Selection::Listed => Self::Listed,
        }
    }

    /// Whether a job should wait for the shader to compile, rather than do without it.
    pub fn is_quick_to_compile(self) -> bool {
        STANDBY.contains(&self) || matches!(self, Self::Map | Self::Extreme | Self::Listed)
    }

    /// How many ordinary unrolled shaders could be compiled in the time that this one takes.
    pub fn compile_effort(self) -> f64 {
        match self {
            Self::MedianNetwork(radius) => (grid::taps(radius) / 70.0).powi(2).max(1.0),
            _ => 1.0,
        }
    }

    pub fn of_plan(plan: &Plan) -> Vec<Self> {
        plan.passes.iter().flat_map(Self::of).collect()
    }

    /// The name in warnings and stored rankings. The stages of an FFT share a name, whatever their
    /// size.
    pub fn name(self) -> String {
        let name = match self {
            Self::Direct(radius, Unrolling { form, walk, .. }) => {
                format!("direct {walk:?} {form:?} {radius:?}")
            }
            Self::Packed(radius, form) => format!("packed {form:?} {radius:?}"),
            Self::Fft(fft::Stage::Pixels | fft::Stage::PixelsBack, _) => "packed fft".into(),
            Self::Fft(..) => "fft".into(),
            Self::MedianNetwork(radius) => format!("median network {radius:?}"),
            Self::Diffuse(radius, _) => format!("diffuse {radius:?}"),
            Self::LoopedFft => "looped fft".into(),
            Self::WideColumn(..) => "wide column".into(),
            Self::WideSum(_) => "wide sum".into(),
            Self::WideFft(_) => "wide fft".into(),
            Self::Neural => "face network".into(),
            other => format!("{other:?}"),
        };
        name.to_ascii_lowercase()
    }

    pub fn source(self) -> String {
        let plain = |text| wgsl::assemble(&[], text);
        let wide = |has_float64: bool, constants: &[_], text| {
            let numbers = if has_float64 {
                shader_file!("shared/float64")
            } else {
                shader_file!("shared/fixed")
            };
            plain(numbers) + &wgsl::assemble(constants, text)
        };
        match self {
            Self::Direct(radius, unrolling) => direct::source(radius, unrolling),
            Self::General => plain(shader_file!("general")),
            Self::Column => plain(shader_file!("column")),
            Self::Fft(stage, size) => fft::source(stage, size),
            Self::Renormalize => {
                wgsl::assemble(&[("ROWS", RENORMALIZE_ROWS)], shader_file!("renormalize"))
            }
            Self::LoopedFft => plain(shader_file!("looped_fft")),
            Self::Factored => plain(shader_file!("factored")),
            Self::Packed(radius, form) => packed::source(radius, form),
            Self::Diffuse(radius, diffusion) => diffuse::source(radius, diffusion),
            Self::Map => plain(shader_file!("map")),
            Self::Repack => plain(shader_file!("repack")),
            Self::WideSum(has_float64) => wide(has_float64, &[], shader_file!("wide_sum")),
            Self::WideFft(has_float64) => wide(has_float64, &[], shader_file!("wide_fft")),
            Self::WideColumn(has_float64, column) => {
                let [lines, _] = column.block();
                let classes = column.classes.iter().map(|it| usize::from(it.unwrap_or(8)));
                let constants = [
                    ("ALONG", 1 + usize::from(column.is_along_depth)),
                    ("IS_PLAIN", column.is_plain.into()),
                    ("LINES", lines),
                    ("LINES_READ", lines + 2),
                    ("CLASSES", classes.rfold(0, |bits, number| bits << 4 | number)),
                    ("WEIGHTS", column.weight_count()),
                ];
                wide(has_float64, &constants, shader_file!("wide_column"))
            }
            Self::Extreme => plain(shader_file!("rank_extreme")),
            Self::MedianNetwork(radius) => rank::network_source(radius),
            Self::Histogram => plain(shader_file!("rank_histogram")),
            Self::Sorted => plain(shader_file!("rank_sorted")),
            Self::Listed => plain(shader_file!("rank_listed")),
            Self::Unpack => plain(shader_file!("unpack")),
            Self::Fill => plain(shader_file!("fill")),
            Self::Pixelate => plain(shader_file!("pixelate")),
            Self::Mix => plain(shader_file!("mix")),
            Self::View => plain(shader_file!("view")),
            Self::Resample => plain(shader_file!("resample")),
            Self::Neural => plain(shader_file!("neural")),
            Self::Network => plain(shader_file!("network")),
        }
    }
}
