//! What surrounds a kernel's numbers in code or in a program's output. Only what is known to leave
//! the weights as they are is passed over, and a factor is applied. Anything else is refused by name.

use super::number::{join_fractions, number};
use crate::base::error::{Error, require};

pub const OPENING: [char; 3] = ['[', '{', '('];
pub const CLOSING: [char; 3] = [']', '}', ')'];

/// The calls that only wrap a list, in lower case and without their module.
const WRAPPERS: &str = "asmatrix matrix mat tensor2d constant from from_numpy array2 arr2 c r_ \
    vec vec2 vec3 vec4";
/// The ends of the names of many more, such as `Uint8Array`.
const WRAPPER_ENDS: [&str; 4] = ["array", "arrayof", "tensor", "vector"];
/// The names of number types, less their count of bits.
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
    let (target, text) = split_assignment(text)?;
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
    let (before, body, after) = (&text[..start], &text[start..=end], &text[end + 1..]);
    let scale = factor_before(before, body.starts_with('{'))? * factor_after(after)?;

    let is_flat = body.matches(OPENING).count() == 1;
    let (name, is_single) = (before.trim(), !body.contains([',', ' ', '\t', '\n']));
    // R's `matrix(1/9, 3, 3)` and JavaScript's `Array(9)`.
    let holds_sizes = name.ends_with("matrix") || is_single && name.ends_with(char::is_alphabetic);
    if is_flat && body.starts_with('(') && holds_sizes {
        return Err(not_run(name));
    }
    let is_list = body.starts_with('[') && !text.contains('(') && (is_single || body.contains(','));
    require!(
        !(is_list && !after.contains('/') && scale > 1.0 && scale.fract() == 0.0),
        "The kernel is ambiguous: in Python, a list times {scale} is repeated. Type every number."
    );
    Ok(Weights { body, scale, shape: shape.or(declared_shape(target).filter(|_| is_flat)) })
}

/// The width and height in C's `float k[3][5]`, whose numbers need no inner braces.
fn declared_shape(target: &str) -> Option<[usize; 2]> {
    let (height, width) = target.split_once('[')?.1.strip_suffix(']')?.split_once("][")?;
    Some([width.parse().ok()?, height.parse().ok()?])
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

/// Parts `h =` or `float k[3][3] =` from the value, and passes over imports and titles before it.
fn split_assignment(text: &str) -> Result<(&str, &str), Error> {
    // After a round bracket, the sign belongs to a keyword such as `dtype=`.
    let assignment = text.split_once('=').filter(|(target, value)| {
        !target.contains('(') && (value.contains(OPENING) || !target.contains(OPENING))
    });
    let Some((target, value)) = assignment else { return Ok(("", text)) };
    let (earlier, name) = target.trim().rsplit_once('\n').unwrap_or(("", target.trim()));
    let is_words = |line: &str| line.starts_with(char::is_alphabetic) && !line.contains(OPENING);
    if let Some(line) = earlier.lines().find(|line| !line.is_empty() && !is_words(line)) {
        return Err(not_understood(line));
    }
    let name = name.trim_start_matches(['>', ' ']);
    if name.starts_with(|c: char| !c.is_alphabetic() && c != '_')
        || name.ends_with(['+', '-', '*', '/', '^', '@'])
    {
        return Err(not_understood(&format!("{name}=")));
    }
    Ok((name, value.trim_matches('\n')))
}

/// Reads `1/16 * np.array(`: perhaps a factor, and then only wrappers and labels.
fn factor_before(code: &str, is_before_brace: bool) -> Result<f64, Error> {
    let factor = |code: &str| number(join_fractions(&code.replace(['(', ')'], " ")).trim());
    let (factor, names) = match code.rsplit_once('*') {
        Some((before, names)) => (factor(before).ok_or_else(|| not_understood(code))?, names),
        // A space may stand for the sign, but a console's `(3)` is a list's length.
        None if code.contains('(') && !code.contains('/') => (1.0, code),
        None => factor(code).map_or((1.0, code), |factor| (factor, "")),
    };
    let mut words = names.split_inclusive(|c: char| c.is_whitespace() || c == '(').peekable();
    while let Some(word) = words.next() {
        let name = word.trim_end_matches(|c: char| c.is_whitespace() || "(!:".contains(c));
        if name.trim_matches('>').is_empty() {
            continue;
        }
        let is_name = name.starts_with(char::is_alphabetic)
            && name.chars().all(|c| c.is_alphanumeric() || "_.:<>".contains(c));
        if !is_name {
            return Err(not_understood(code));
        }
        // C++ puts a variable's name right before its brace.
        let is_variable = words.peek().is_none()
            && names.trim_start() != word
            && !names.contains('(')
            && is_before_brace;
        let is_label = word.ends_with(':')
            || is_variable
            || word.ends_with(char::is_whitespace) && words.peek() != Some(&"(");
        let last = name.rsplit(['.', ':']).next().unwrap_or(name);
        let lowercase = last.to_ascii_lowercase();
        let is_wrapper = WRAPPERS.split(' ').any(|known| known == lowercase)
            || WRAPPER_ENDS.iter().any(|end| lowercase.ends_with(end));
        if !(is_label || is_wrapper || is_type(last)) {
            return Err(not_run(last));
        }
    }
    Ok(factor)
}

/// Reads `, dtype=np.float32) / 16;`: perhaps types and a device, and then perhaps a factor.
fn factor_after(code: &str) -> Result<f64, Error> {
    let (arguments, operation) = code.split_at(code.find(['*', '/']).unwrap_or(code.len()));
    for argument in arguments.replace(".astype(", ",").split([',', ')', ';']).map(str::trim) {
        let is_harmless = match argument.split_once('=') {
            Some((key, _)) => ["dtype", "order", "device", "requires_grad"].contains(&key.trim()),
            None if argument.starts_with('.') => false,
            None => {
                let name =
                    argument.trim_matches(['\'', '"']).rsplit('.').next().unwrap_or_default();
                argument.is_empty() || argument == "as const" || is_type(name)
            }
        };
        if !is_harmless || argument.contains('\n') {
            return Err(not_understood(argument));
        }
    }
    let operand = operation.get(1..).unwrap_or("1");
    let operand = operand.trim_matches(|c: char| c.is_whitespace() || "();,".contains(c));
    // In `/ 4/2` the second slash divides too.
    let is_chain = operand.contains('/') && !operation.contains('(');
    let is_division = operation.starts_with('/');
    match number(operand).filter(|_| !(is_division && is_chain)) {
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

fn not_run(name: &str) -> Error {
    Error::Invalid(format!(
        "The kernel calls “{name:.24}”, and code is not run here. Paste the numbers that it gives."
    ))
}

fn not_understood(code: &str) -> Error {
    let code = code.trim();
    Error::Invalid(format!(
        "The kernel has “{code:.24}” outside its brackets or rows, and code is not run here. \
         Only a factor, such as 1/16, may stand there."
    ))
}
