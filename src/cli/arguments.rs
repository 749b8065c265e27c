//! The command's flags. The flags that are options of the library go to it as JSON, under the same names.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Parser};
use serde::Serialize;
use serde_json::{Map, Value};

const EXAMPLES: &str = "\
Examples:
  gpublur input.pgm -o output.pgm --radius 5 --verify
  gpublur photos/ -o hidden/ --faces --max-side 1600
  gpublur ticket.png -o hidden.png --secrets
  gpublur clip.mov -o hidden.mov --faces --text
  gpublur dashcam/ --faces --find work.json
  gpublur dashcam/ -o hidden/ --regions work.json --resume --json
  gpublur stack.tif -o clean.tif --filter median --radius 0,2,2
  gpublur - --sigma 3 < in.png > out.png

The exit status is 0 if every picture, video and array was written, 1 if any was not, and 2 if nothing
was started. Video needs ffmpeg on PATH.";

/// Blurs pictures and videos, hides faces and text, and runs exact stencils over arrays, on the GPU or the CPU.
#[derive(Parser)]
#[command(name = "gpublur", version, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(allow_negative_numbers = true)]
#[command(group(ArgGroup::new("search").args(["faces", "text", "secrets"]).multiple(true)))]
pub struct Arguments {
    /// Pictures, videos, TIFF stacks, .npy arrays or folders of them; - reads a pipe
    #[arg(required_unless_present_any = ["devices", "face_licence"])]
    pub inputs: Vec<PathBuf>,
    /// A file, or a folder for several inputs; - writes a pipe
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Replaces outputs that exist. An input is never replaced
    #[arg(long)]
    pub force: bool,
    /// Passes over inputs whose output exists, or with --find those that the work file has
    #[arg(long, conflicts_with = "force")]
    pub resume: bool,
    /// Only searches, and writes a work file of what it finds. The page opens that, and --regions applies it
    #[arg(long, value_name = "FILE", requires = "search", conflicts_with_all = ["output", "regions", "verify"])]
    pub find: Option<PathBuf>,
    /// Checks each result against the serial reference, and writes none that fails
    #[arg(long)]
    pub verify: bool,
    /// Prints the milliseconds of each stage
    #[arg(long)]
    pub timings: bool,
    /// Prints a line of JSON for every file, with the options and both files' SHA-256
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub stencil: StencilFlags,
    #[command(flatten)]
    pub picture: PictureFlags,
    #[command(flatten)]
    pub files: FileFlags,
    #[command(flatten)]
    pub engine: EngineFlags,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Filter")]
pub struct StencilFlags {
    /// manhattan, gaussian, box, disc, motion, unsharp, median, minimum, maximum, rank or custom
    /// [default: custom with --kernel, gaussian with --sigma, rank with --rank or --percentile, else manhattan]
    #[arg(long)]
    filter: Option<String>,
    /// Whole pixels: one number, or one for each axis, slowest first, as in 0,2,2 [default: 5]
    #[arg(long, value_parser = as_json)]
    radius: Option<Value>,
    /// For box and the rank filters, in place of --radius: the cells along each axis, which may be even
    #[arg(long, value_parser = as_json)]
    size: Option<Value>,
    /// For box and the rank filters, in place of --radius: a kernel whose cells count if they are not 0
    #[arg(long)]
    footprint: Option<String>,
    /// For box, custom and the rank filters: moves the window back by this many cells, as in SciPy
    #[arg(long, value_parser = as_json, allow_hyphen_values = true)]
    origin: Option<Value>,
    /// How many of the window's values lie below the one taken. -1 is the greatest
    #[arg(long, value_parser = as_json)]
    rank: Option<Value>,
    /// The rank as a share of the window, from 0 to 100
    #[arg(long, value_parser = as_json)]
    percentile: Option<Value>,
    /// For gaussian: the order of the derivative along each axis, as in 0,1
    #[arg(long, value_parser = as_json)]
    order: Option<Value>,
    /// For gaussian and unsharp: one number, or one for each axis
    #[arg(long, value_parser = as_json)]
    sigma: Option<Value>,
    /// For unsharp [default: 1]
    #[arg(long, value_parser = as_json)]
    amount: Option<Value>,
    /// For motion: the line's length in pixels
    #[arg(long, value_parser = as_json)]
    length: Option<Value>,
    /// For motion: degrees clockwise from the horizontal [default: 0]
    #[arg(long, value_parser = as_json)]
    angle: Option<Value>,
    /// Weights as text, such as "1 2 1 / 2 4 2 / 1 2 1", or a text or .npy file of them
    #[arg(long, allow_hyphen_values = true)]
    kernel: Option<String>,
    /// Whether the kernel is divided by its sum [default: true, unless its weights nearly cancel]
    #[arg(long, value_name = "true|false", hide_possible_values = true)]
    normalize: Option<bool>,
    /// renormalize, nearest, reflect, mirror, wrap or constant, or one for each axis [default: renormalize
    /// where the filter allows it. SciPy's is reflect]
    #[arg(long, value_parser = as_words)]
    edge: Option<Value>,
    /// The value outside, for --edge constant [default: 0]
    #[arg(long, value_parser = as_json, allow_hyphen_values = true)]
    cval: Option<Value>,
    /// ignore leaves NaN out of each window [default: propagate]
    #[arg(long)]
    nan: Option<String>,
    /// Names an array's axes, slowest first, from T, Z, C, Y, X and S. One size applies to Z, Y and X only
    /// [default: the file's own names]
    #[arg(long)]
    axes: Option<String>,
    /// How often the filter is applied [default: 1]
    #[arg(long, value_parser = as_json)]
    steps: Option<Value>,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Pictures")]
#[serde(rename_all = "camelCase")]
pub struct PictureFlags {
    /// Finds the faces, follows them through a clip, and hides each by a blur that suits its size,
    /// or else by the filter's flags.
    /// Some can be missed, so look at the results. EFFECT is blur, pixelate, fill, or a region's keys as JSON
    #[arg(long, value_name = "EFFECT", value_parser = as_json, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    pub faces: Option<Value>,
    /// The score above which a face is hidden, from 0 to 1. A higher one covers less that is no face,
    /// and misses more that are [default: 0.3]
    #[arg(long, value_name = "SCORE", value_parser = as_json, requires = "faces")]
    #[serde(skip)]
    pub min_score: Option<Value>,
    /// Covers every line of text, number plates and signs too, by default with a fill. EFFECT is as for --faces
    #[arg(long, value_name = "EFFECT", value_parser = as_json, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    text: Option<Value>,
    /// Like --text, for only e-mail addresses, phone, card and account numbers, IP addresses, keys and tokens.
    /// Names are not looked for
    #[arg(long, value_name = "EFFECT", value_parser = as_json, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    secrets: Option<Value>,
    /// Keeps the person in front sharp, and blurs all else. This is for looks, and hides nobody
    #[arg(long, value_name = "EFFECT", value_parser = as_json, num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true")]
    background: Option<Value>,
    /// A folder that scripts/models has written, in place of the command's own models
    #[arg(long, value_name = "FOLDER")]
    #[serde(skip)]
    pub models: Option<PathBuf>,
    /// The face detector's faces.bin, in place of the command's own
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub face_weights: Option<PathBuf>,
    /// Prints the licences of the face detector and the other models
    #[arg(long)]
    #[serde(skip)]
    pub face_licence: bool,
    /// A work file, or a JSON file with a list of regions, which are then all that changes
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    pub regions: Option<String>,
    /// Which effect shows where regions overlap: strongest or later [default: strongest]
    #[arg(long)]
    overlap: Option<String>,
    /// Erases the colour under alpha 0 [default: true whenever anything is hidden]
    #[arg(long, value_name = "false", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", hide_possible_values = true)]
    clear_invisible: Option<bool>,
    /// Takes luma first
    #[arg(long)]
    grey: bool,
    /// stored or linear [default: stored]
    #[arg(long)]
    light: Option<String>,
}

#[derive(Args, Serialize)]
#[command(next_help_heading = "Files")]
#[serde(rename_all = "camelCase")]
pub struct FileFlags {
    /// With all, an animation stays one, and a TIFF stack is an array. With pages, each of a stack's pages
    /// is a picture, and with stack, equal pages are a stack. With first, only the first frame or page is taken [default: all]
    #[arg(long)]
    frames: Option<String>,
    /// Takes a picture's levels as an array, so that no result is rounded or cut off
    #[arg(long, conflicts_with = "frames")]
    #[serde(skip)]
    pub array: bool,
    /// For pictures png, jpeg, webp, gif, tiff, pnm or npy, or for videos mp4, mov, webm or mkv
    /// [default: the output's extension, else the input's format]
    #[arg(long)]
    pub format: Option<String>,
    /// Whether a video keeps its sound [default: true]
    #[arg(long, value_name = "false", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", hide_possible_values = true)]
    #[serde(skip)]
    pub sound: Option<bool>,
    /// For pictures: 1 to 100, or keep to save a file as it was saved before [default: keep]
    #[arg(long, value_parser = as_json)]
    quality: Option<Value>,
    /// Whether WebP is lossy [default: true for a lossy WebP]
    #[arg(long, value_name = "false", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "true", hide_possible_values = true)]
    lossy: Option<bool>,
    /// Scales a larger picture or video down, so that its longer side has this many pixels
    #[arg(long, value_name = "PIXELS", value_parser = as_json)]
    max_side: Option<Value>,
}

#[derive(Args)]
#[command(next_help_heading = "Devices")]
pub struct EngineFlags {
    /// Lists the devices, with their numbers
    #[arg(long)]
    pub devices: bool,
    /// The GPUs to use: numbers from --devices, or a part of a name, which takes all that have it
    #[arg(long, visible_alias = "adapters", value_name = "NUMBER|NAME", value_delimiter = ',')]
    pub device: Vec<String>,
    /// auto, gpu, cpu or serial [default: auto]
    #[arg(long)]
    pub backend: Option<String>,
    /// The most threads for the CPU backend [default: one for each core]
    #[arg(long)]
    pub workers: Option<usize>,
    /// About the memory for the tiles of a large array, which stays on disk [default: 350]
    #[arg(long, value_name = "MB")]
    pub memory: Option<f64>,
}

/// A number, a list with or without its brackets, or else the text, for the library to refuse by name.
fn as_json(text: &str) -> Result<Value, std::convert::Infallible> {
    let number = |word: &str| word.trim().parse().ok().and_then(serde_json::Number::from_f64);
    let numbers = || text.split(',').map(number).collect::<Option<Vec<_>>>();
    Ok(serde_json::from_str(text).unwrap_or_else(|_| match numbers().as_deref() {
        Some([only]) => only.clone().into(),
        Some(several) => several.into(),
        None => text.into(),
    }))
}

/// A word, or a list of those between commas.
fn as_words(text: &str) -> Result<Value, std::convert::Infallible> {
    Ok(if text.contains(',') { text.split(',').map(str::trim).collect() } else { text.into() })
}

/// The flags that were given, as an object.
pub fn given(flags: &impl Serialize) -> Map<String, Value> {
    let Ok(Value::Object(mut object)) = serde_json::to_value(flags) else {
        unreachable!("flags are plain data with names")
    };
    object.retain(|_, value| !value.is_null());
    object
}
