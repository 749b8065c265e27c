//! Checks the layouts and constants that the shaders share with the Rust code.
//!
//! naga reads the WGSL, and syn the Rust, so that neither side has to export anything. A `Pod` struct
//! has no hidden padding, so each field's offset is the sum of the sizes before it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use syn::{Expr, ExprLit, Item, Lit, Type};
use wgpu::naga::{self, Expression, Handle, Literal, Module, TypeInner};

use super::{Shader, Stage};
use crate::plan::wide::Column;
use crate::plan::{Diffusion, Form, Unrolling, Walk};

/// A member's path, such as `params.grid.size`, with its offset and size in bytes.
type Member = (String, u32, u32);

const WIDE_COLUMN: Shader = Shader::WideColumn(
    false,
    Column { is_along_depth: true, is_plain: false, classes: [Some(0); 8] },
);

/// Each shader, with the Rust structs that make up its `Params` after `groups`.
fn shaders() -> Vec<(Shader, &'static [&'static str])> {
    let radius = [0, 1, 1];
    let direct =
        |walk| Shader::Direct(radius, Unrolling { form: Form::Symmetric, block: [1, 4], walk });
    let diffusion = Diffusion { is_star: true, is_cut: true, compensates: true };
    vec![
        (direct(Walk::Blocks), &["SweepParams", "FrameParams"]),
        (direct(Walk::Strips), &["SweepParams", "FrameParams"]),
        (direct(Walk::Narrow), &["SweepParams"]),
        (Shader::General, &["SweepParams"]),
        (Shader::Column, &["SweepParams"]),
        (Shader::Renormalize, &["SweepParams"]),
        (Shader::Diffuse(radius, diffusion), &["SweepParams", "DiffuseParams"]),
        (Shader::Fft(Stage::Rows, 64), &["FftParams"]),
        (Shader::Fft(Stage::Columns, 64), &["FftParams"]),
        (Shader::Fft(Stage::RowsBack, 64), &["FftParams"]),
        (Shader::Fft(Stage::PixelsBack, 64), &["FftParams"]),
        (Shader::LoopedFft, &["LoopedFftParams"]),
        (Shader::Factored, &["FactoredParams"]),
        (Shader::Packed(radius, Form::Symmetric), &["PackedParams"]),
        (Shader::Map, &["MapParams"]),
        (Shader::Repack, &["RepackParams"]),
        (Shader::WideSum(false), &["WideParams"]),
        (Shader::WideSum(true), &["WideParams"]),
        (Shader::WideFft(false), &["WideParams"]),
        (WIDE_COLUMN, &["WideParams"]),
        (Shader::Extreme, &["RankParams"]),
        (Shader::MedianNetwork(radius), &["RankParams"]),
        (Shader::Histogram, &["RankParams"]),
        (Shader::Sorted, &["RankParams"]),
        (Shader::Listed, &["RankParams"]),
        (Shader::Unpack, &["UnpackParams"]),
        (Shader::Fill, &["FillParams"]),
        (Shader::Pixelate, &["PixelateParams"]),
        (Shader::Mix, &["MixParams"]),
        (Shader::View, &["ViewParams"]),
        (Shader::Resample, &["ResampleParams"]),
        (Shader::Neural, &["LayerParams"]),
        (Shader::Network, &["NetworkParams"]),
    ]
}

/// A shader, a file under `src/`, and the constants that both define. `A=B` is the shader's `A` and
/// the file's constant or enum variant `B`.
const CONSTANTS: &[(Shader, &str, &str)] = &[
    (Shader::General, "gpu/ops/blocks.rs", "THREADS"),
    (Shader::General, "gpu/runtime/encoder.rs", "GROUPS_PER_ROW"),
    (Shader::LoopedFft, "gpu/shader/fft.rs", "ROWS=Rows COLUMNS=Columns ROWS_BACK=RowsBack"),
    (Shader::LoopedFft, "plan/fft.rs", "POINTS=LOOPED_POINTS"),
    (Shader::Factored, "gpu/ops/factored.rs", "LANES"),
    (Shader::Factored, "gpu/ops/raster.rs", "PACKED=Packed PLANES=Planes VECTORS=Vectors"),
    (Shader::Map, "gpu/ops/map.rs", "ADD_OUTSIDE COPY SHARPEN"),
    (Shader::Repack, "gpu/ops/repack.rs", "WORDS"),
    (
        Shader::WideSum(false),
        "gpu/ops/wide.rs",
        "POINT ROWS=BLOCK_ROWS WIDEN=Widen NARROW=Narrow PAD=Pad SUM=Sum",
    ),
    (
        Shader::WideFft(false),
        "gpu/ops/wide.rs",
        "ROWS=Rows COLUMNS=Columns ROWS_BACK=RowsBack SPECTRUM_ROWS=SpectrumRows SPECTRUM_COLUMNS=SpectrumColumns",
    ),
    (Shader::WideFft(false), "plan/wide.rs", "POINTS=FFT_POINTS"),
    (Shader::Extreme, "gpu/ops/rank.rs", "THREADS"),
    (Shader::Listed, "gpu/ops/rank.rs", "THREADS"),
    (Shader::MedianNetwork([0, 1, 1]), "gpu/ops/rank.rs", "THREADS"),
    (Shader::Histogram, "plan/rank.rs", "COLUMNS=HISTOGRAM_COLUMNS"),
    (Shader::Sorted, "plan/rank.rs", "WORDS=WORKGROUP_WORDS"),
    (Shader::Mix, "gpu/ops/mix.rs", "COLOUR PLANES BLOCKS"),
    (Shader::Mix, "gpu/ops/pixels.rs", "PIXEL_THREADS"),
    (Shader::Mix, "gpu/ops/mask.rs", "UNCOVERED COVERED RECTANGLE ELLIPSE BITMAP"),
    (Shader::Mix, "mask/patches.rs", "SQUARE=PATCH_SIDE"),
    (Shader::Resample, "gpu/resample.rs", "SQUARE PICTURE"),
    (Shader::Resample, "detect/tile.rs", "FRACTION_BITS"),
    (Shader::Neural, "gpu/neural.rs", "INNER=SQUARE PIXELS POOLED SUM"),
    (Shader::Network, "gpu/network.rs", "THREADS POINTWISE"),
];

fn parse_wgsl(shader: Shader) -> Module {
    let source = shader.source();
    naga::front::wgsl::parse_str(&source)
        .unwrap_or_else(|error| panic!("{shader:?}: {}", error.emit_to_string(&source)))
}

/// The items of a Rust file, or of all such files under a folder.
fn parse_rust(path: &Path) -> Vec<Item> {
    if path.is_dir() {
        return fs::read_dir(path)
            .unwrap()
            .flat_map(|it| parse_rust(&it.unwrap().path()))
            .collect();
    }
    if path.extension().is_none_or(|extension| extension != "rs") {
        return Vec::new();
    }
    syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap().items
}

fn integer(expression: &Expr) -> Option<u32> {
    let Expr::Lit(ExprLit { lit: Lit::Int(number), .. }) = expression else { return None };
    number.base10_parse().ok()
}

fn wgsl_members(module: &Module, ty: Handle<naga::Type>, path: &str, offset: u32) -> Vec<Member> {
    match &module.types[ty].inner {
        TypeInner::Struct { members, .. } => (members.iter())
            .flat_map(|member| {
                let path = format!("{path}.{}", member.name.as_ref().unwrap());
                wgsl_members(module, member.ty, &path, offset + member.offset)
            })
            .collect(),
        other => vec![(path.into(), offset, other.size(module.to_ctx()))],
    }
}

/// The path and size of each field, in order.
fn rust_members(items: &[Item], ty: &Type, path: &str) -> Vec<(String, u32)> {
    let name = match ty {
        Type::Array(array) => {
            let size = rust_members(items, &array.elem, path)[0].1;
            return vec![(path.into(), size * integer(&array.len).unwrap())];
        }
        Type::Path(name) => name.path.get_ident().unwrap().to_string(),
        _ => panic!("{path} is neither a number, an array nor a struct"),
    };
    if ["u32", "i32", "f32"].contains(&&name[..]) {
        return vec![(path.into(), 4)];
    }
    let fields = items.iter().find_map(|item| match item {
        Item::Struct(it) if it.ident == name => Some(&it.fields),
        _ => None,
    });
    (fields.unwrap_or_else(|| panic!("src/gpu has no struct {name}")).iter())
        .flat_map(|it| {
            rust_members(items, &it.ty, &format!("{path}.{}", it.ident.as_ref().unwrap()))
        })
        .collect()
}

#[test]
fn every_shader_file_is_checked() {
    let sources: Vec<String> = shaders().iter().map(|(shader, _)| shader.source()).collect();
    for path in fs::read_dir("shaders").unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(text) = fs::read_to_string(&path) else { continue };
        // The body of a loop may be unrolled no times.
        let is_copied = |line: &&str| ["//", "#", "     "].iter().all(|it| !line.contains(it));
        let code = Vec::from_iter(text.lines().filter(is_copied).map(str::trim));
        let holds_it = |source: &String| code.iter().all(|line| source.contains(line));
        assert!(sources.iter().any(holds_it), "add {path:?} to `shaders`");
    }
}

#[test]
fn params_are_laid_out_as_their_rust_structs() {
    let items = parse_rust(Path::new("src/gpu"));
    for (shader, structs) in shaders() {
        let module = parse_wgsl(shader);
        let mut in_wgsl = Vec::new();
        for (_, global) in module.global_variables.iter().filter(|(_, it)| it.binding.is_some()) {
            let ty = match module.types[global.ty].inner {
                TypeInner::Array { base, .. } => base,
                _ => global.ty,
            };
            let is_numbers = module.types[ty].name.as_deref() == Some("Complex");
            if matches!(module.types[ty].inner, TypeInner::Struct { .. }) && !is_numbers {
                in_wgsl.extend(wgsl_members(&module, ty, global.name.as_ref().unwrap(), 0));
            }
        }
        let (mut in_rust, mut end) = (Vec::new(), 0);
        let parts = structs.iter().map(|&name| (name, "params"));
        for (name, path) in [("Groups", "params.groups")].into_iter().chain(parts) {
            for (path, size) in rust_members(&items, &syn::parse_str(name).unwrap(), path) {
                in_rust.push((path, end, size));
                end += size;
            }
        }
        // An unrolled shader's weights follow the structs, and their number depends on the radius.
        in_wgsl.pop_if(|(path, offset, _)| path == "params.weights" && *offset == end);
        for members in [&mut in_wgsl, &mut in_rust] {
            members.retain(|(path, ..)| !path.ends_with("._padding"));
        }
        assert_eq!(in_wgsl, in_rust, "{shader:?}");
    }
}

#[test]
fn shared_constants_are_equal() {
    for &(shader, file, names) in CONSTANTS {
        let mut in_rust = BTreeMap::new();
        for item in parse_rust(&Path::new("src").join(file)) {
            match item {
                Item::Const(it) => {
                    in_rust.extend(integer(&it.expr).map(|value| (it.ident.to_string(), value)))
                }
                Item::Enum(it) => {
                    in_rust.extend(it.variants.iter().map(|it| it.ident.to_string()).zip(0..))
                }
                _ => {}
            }
        }
        let module = parse_wgsl(shader);
        for pair in names.split(' ') {
            let (name, rust_name) = pair.split_once('=').unwrap_or((pair, pair));
            let constant = module.constants.iter().find(|(_, it)| it.name.as_deref() == Some(name));
            let in_wgsl = constant.map(|(_, it)| &module.global_expressions[it.init]);
            let expected = Expression::Literal(Literal::U32(in_rust[rust_name]));
            assert_eq!(in_wgsl, Some(&expected), "{pair} in {shader:?} and {file}");
        }
    }
}
