//! What surrounds a kernel's numbers in code or in a program's output. Only what is known to leave
//! the weights as they are is passed over, and a factor is applied. Anything else is refused by name.

use super::number::number;
use crate::base::error::{Error, require};

pub const OPENING: [char; 3] = ['[', '{', '('];
pub const CLOSING: [char; 3] = [']', '}', ')'];

/// The calls that only wrap a list, in lower case and without their module.
const WRAPPERS: &str = "array asarray ascontiguousarray asmatrix matrix mat tensor as_tensor \
    floattensor doubletensor tensor2d constant convert_to_tensor from from_numpy array2 arr2 \
    float32array float64array int32array c vec vector";
/// What the names of number types start with.
const TYPES: [&str; 6] = ["float", "double", "single", "int", "uint", "long"];

pub struct Weights<'a> {
    /// The numbers, with their brackets.
    pub body: &'a str,
    /// What to multiply them by.
    pub scale: f64,
    /// The width and the height, if a heading gives them.
    pub shape: Option<[usize; 2]>,
}

/// Finds the numbers in text such as `k = np.array([…]) / 16` or `3x3: 1,2,1 …`.
pub fn unwrap(text: &str) -> Result<Weights<'_>, Error> {
    let (text, shape) = without_heading(text);
    let text = without_assignment(text)?;
    if !text.contains(OPENING) {
        // MATLAB prints a common factor on a line of its own.
        let factor =
            text.split_once("*\n").and_then(|(factor, rows)| Some((number(factor.trim())?, rows)));
        let (scale, body) = factor.unwrap_or((1.0, text));
        return Ok(Weights { body, scale, shape });
    }
    let ends = |opening: &[char], closing: &[char]| {
        text.find(opening).zip(text.rfind(closing)).filter(|(start, end)| start < end)
    };
    let (start, end) = ends(&OPENING[..2], &CLOSING[..2])
        .or_else(|| ends(&OPENING, &CLOSING))
        .ok_or_else(|| Error::Invalid("The kernel has a bracket that is never closed.".into()))?;
    let scale = factor_before(&text[..start])? * factor_after(&text[end + 1..])?;
    Ok(Weights { body: &text[start..=end], scale, shape })
}

/// Takes off a notebook's `Out[3]:`, ImageMagick's `3x3:` (width first) or Julia's
/// `3×3 Matrix{Int64}:` (height first), whose × has become a star.
fn without_heading(text: &str) -> (&str, Option<[usize; 2]>) {
    let Some((heading, rest)) = text.split_once(':') else { return (text, None) };
    let sides = |size: &str, mark| {
        let (first, second) = size.split_once(mark)?;
        Some([first.parse().ok()?, second.parse().ok()?])
    };
    let heading = heading.trim();
    let julia = heading.split_once(" Matrix{").and_then(|(size, _)| sides(size, '*'));
    match sides(heading, 'x').or(julia.map(|[height, width]| [width, height])) {
        None if heading.starts_with("Out[") && heading.ends_with(']') => (rest, None),
        None => (text, None),
        shape => (rest, shape),
    }
}

/// Takes off `h =` or `float k[3][3] =`, and any imports before it.
fn without_assignment(text: &str) -> Result<&str, Error> {
    let Some((target, value)) = text.split_once('=') else { return Ok(text) };
    // The sign belongs to a keyword after the numbers, such as `dtype=`.
    if target.contains(OPENING) && !value.contains(OPENING)
        || target.contains("([")
        || target.contains("((")
    {
        return Ok(text);
    }
    let (earlier, name) = target.trim().rsplit_once('\n').unwrap_or(("", target.trim()));
    let is_import =
        |line: &str| line.is_empty() || line.starts_with("import ") || line.starts_with("from ");
    if let Some(line) = earlier.lines().find(|line| !is_import(line)) {
        return Err(not_understood(line));
    }
    let name = name.trim_start_matches(['>', ' ']);
    if name.starts_with(|c: char| !c.is_alphabetic() && c != '_')
        || name.ends_with(['+', '-', '*', '/', '^', '@'])
    {
        return Err(not_understood(&format!("{name}=")));
    }
    Ok(value)
}

/// Reads `1/16 * np.array(`: perhaps a factor, and then only wrappers and labels.
fn factor_before(code: &str) -> Result<f64, Error> {
    let bare = |code: &str| code.replace(['(', ')', ' ', '\t', '\n'], "");
    let (factor, names) = match code.rsplit_once('*') {
        Some((factor, names)) => {
            (number(&bare(factor)).ok_or_else(|| not_understood(code))?, names)
        }
        None => match number(&bare(code)) {
            // A space may stand for the sign, but `1 2 1` is a row.
            Some(factor) if code.contains('/') || code.split_whitespace().count() == 1 => {
                (factor, "")
            }
            _ => (1.0, code),
        },
    };
    let mut words = names.split_inclusive(|c: char| c.is_whitespace() || c == '(').peekable();
    while let Some(word) = words.next() {
        let name = word.trim_end_matches(|c: char| c.is_whitespace() || "(!:".contains(c));
        if name.trim_matches('>').is_empty() {
            continue;
        }
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || "_.:".contains(c));
        if !is_name {
            return Err(not_understood(code));
        }
        let is_label = word.ends_with(':')
            || word.ends_with(char::is_whitespace) && words.peek() != Some(&"(");
        let last = name.rsplit(['.', ':']).next().unwrap_or(name);
        let is_wrapper = WRAPPERS.split(' ').any(|known| known.eq_ignore_ascii_case(last));
        require!(
            is_label || is_wrapper || is_type(last),
            "The kernel calls “{last:.24}”, and code is not run here. Paste the numbers that it gives."
        );
    }
    Ok(factor)
}

/// Reads `, dtype=np.float32) / 16;`: perhaps types and a device, and then perhaps a factor.
fn factor_after(code: &str) -> Result<f64, Error> {
    let (arguments, operation) = code.split_at(code.find(['*', '/']).unwrap_or(code.len()));
    for argument in arguments.replace(".astype(", ",").split([',', ')', ';']).map(str::trim) {
        let (key, value) = argument.split_once('=').unwrap_or(("dtype", argument));
        let type_name =
            value.trim().trim_matches(['\'', '"']).rsplit('.').next().unwrap_or_default();
        let is_harmless = match key.trim() {
            "dtype" => argument.is_empty() || !value.starts_with('.') && is_type(type_name),
            key => ["device", "requires_grad"].contains(&key),
        };
        if !is_harmless {
            return Err(not_understood(argument));
        }
    }
    let operand = operation.get(1..).unwrap_or("1");
    let operand = operand.trim_matches(|c: char| c.is_whitespace() || "();,".contains(c));
    // In `/ 4/2` the second slash divides too.
    let is_division = operation.starts_with('/');
    match number(operand).filter(|_| !(is_division && operand.contains('/'))) {
        Some(factor) => Ok(if is_division { factor.recip() } else { factor }),
        None => Err(not_understood(operation)),
    }
}

/// Such as `float`, `float32` or `int64`.
fn is_type(name: &str) -> bool {
    TYPES.contains(
        &name.trim_end_matches(|c: char| c.is_ascii_digit()).to_ascii_lowercase().as_str(),
    )
}

fn not_understood(code: &str) -> Error {
    let code = code.trim();
    Error::Invalid(format!(
        "The kernel has “{code:.24}” outside its brackets or rows, and code is not run here. \
         Only a factor, such as 1/16, may stand there."
    ))
}
