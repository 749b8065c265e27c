//! Reads a custom kernel as people type or paste it.
//!
//! `tidy` clears the text of comments, `code` finds the numbers among code, and `cells` cuts them apart.
//! What can be read in two ways is refused.

mod cells;
mod code;
mod number;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tidy;

use self::cells::{Rows, holds_several};
use self::code::{CLOSING, OPENING, Weights};
use self::number::{join_fractions, number};
use self::tidy::tidy;
use crate::base::error::{Error, require};
use crate::base::limits;
use crate::spec::kernel::{Kernel, Slices};
use crate::spec::stencil::Stencil;

impl Stencil {
    /// Like [`Stencil::kernel`], from text as people type or paste it, one row a line.
    pub fn parse_custom(text: &str) -> Result<Self, Error> {
        Self::of_kernel(Kernel::from_slices(&parse(text)?)?)
    }
}

/// The kernel's slices: all of one size, and finite. Only brackets within brackets make several.
pub(crate) fn parse(text: &str) -> Result<Slices, Error> {
    check_length(text)?;
    let text = tidy(text);
    let Weights { body, scale, shape } = code::unwrap(&text)?;
    let (rows, separator) = match shape {
        Some(shape) => (in_shape(body, shape)?, b' '),
        None => table(body)?,
    };
    let kernel = read_numbers(&rows, separator, scale)?;
    let inner = body.trim_end_matches(|c| CLOSING.contains(&c) || c == ';' || c == ' ');
    let maybe_a_column = body.matches(OPENING).count() == 1 && kernel.len() == 1;
    require!(
        !(maybe_a_column && inner.contains(';') && !inner.contains(',')),
        "Row 1 of the kernel is ambiguous: in brackets, semicolons may part a row or make a column. \
         Use spaces for a row, or new lines for a column."
    );
    let (heights, mut rows) = (slice_heights(body, kernel.len())?, kernel.into_iter());
    let slices: Slices = heights.into_iter().map(|it| rows.by_ref().take(it).collect()).collect();
    Kernel::from_slices(&slices).map(|_| slices)
}

/// How many of the `rows` each slice has. A slice ends where two brackets close together.
fn slice_heights(body: &str, rows: usize) -> Result<Vec<usize>, Error> {
    let brackets = body.chars().filter(|c| OPENING.contains(c) || CLOSING.contains(c));
    let (mut heights, mut closings) = (vec![0], 0);
    for bracket in brackets {
        if OPENING.contains(&bracket) {
            require!(closings < 3, "The kernel has four axes or more, and only three can be read.");
            heights.extend((closings == 2).then_some(0));
            closings = 0;
        } else {
            *heights.last_mut().expect("it starts with one") += usize::from(closings == 0);
            closings += 1;
        }
    }
    Ok(if heights.len() == 1 { vec![rows] } else { heights })
}

/// Refuses, before any work, text that is longer than the largest kernel's could be.
fn check_length(text: &str) -> Result<(), Error> {
    if text.len() > limits::KERNEL_TEXT {
        let [length, most] = [text.len(), limits::KERNEL_TEXT].map(|it| it.div_ceil(1_000_000));
        return Err(Error::TooLarge(format!(
            "The kernel's text is {length} MB; the limit is {most} MB."
        )));
    }
    // Each piece that the text is cut into takes memory. A real kernel has at most two or so for a cell.
    let is_in_number = |byte: u8| byte.is_ascii_alphanumeric() || b".+-".contains(&byte);
    let is_cut = |it: &&[u8]| !is_in_number(it[1]) && !matches!(it, [b' ' | b',', b' ']);
    let (cuts, side) = (text.as_bytes().windows(2).filter(is_cut).count(), limits::KERNEL_SIDE);
    if cuts > 5 * side * side / 2 {
        let limit = format!("the limit is {side} rows of {side}");
        return Err(Error::TooLarge(format!("The kernel's text has too many cells; {limit}.")));
    }
    Ok(())
}

/// The cells of a kernel whose width and height were stated, however its lines are broken.
fn in_shape(body: &str, [width, height]: [usize; 2]) -> Result<Rows, Error> {
    let body = join_fractions(body);
    let words = body.split([' ', '\t', '\n', ',', ';', '{', '}']).filter(|word| !word.is_empty());
    let count = words.clone().count();
    require!(
        count > 0 && Some(count) == width.checked_mul(height),
        "The kernel's size is given as {width} wide and {height} high, but it has {count} numbers."
    );
    let mut cells = words.map(String::from);
    Ok((0..height).map(|_| cells.by_ref().take(width).collect()).collect())
}

/// The cells, and the mark that parts them.
fn table(body: &str) -> Result<(Rows, u8), Error> {
    let is_code = body.contains(OPENING);
    let text =
        if body.matches(OPENING).count() > 1 { body.replace('\n', " ") } else { body.into() };
    let text = if is_code { text.replace('\t', " ") } else { text };
    let lines = split_rows(&text)?;
    // In code, a comma may follow a list's last item.
    let listed = lines.iter().map(|it| it.trim().trim_end_matches(',')).filter(|it| !it.is_empty());
    let lines: Vec<&str> = if is_code { listed.collect() } else { lines };
    let separator = cells::separator_of(&lines);
    let rows = lines.iter().map(|line| cells::split(line, separator)).collect();
    let rows = cells::without_padding(rows, separator)?;
    match cells::ambiguity(&lines, &rows, separator).filter(|_| !is_code) {
        Some(cause) => Err(Error::Invalid(format!("The kernel is ambiguous: {cause}."))),
        None => Ok((rows, separator)),
    }
}

/// `problem` completes "Row 2 of the kernel".
fn in_row(index: usize, problem: &str) -> Error {
    Error::Invalid(format!("Row {} of the kernel {problem}", index + 1))
}

fn split_rows(body: &str) -> Result<Vec<&str>, Error> {
    if body.matches(OPENING).count() > 1 {
        return bracketed_rows(body);
    }
    let bare = body.trim_matches(|c| OPENING.contains(&c) || CLOSING.contains(&c));
    let (is_code, is_one_line) = (bare.len() < body.len(), !bare.trim().contains('\n'));
    // A semicolon ends a row if several numbers stand between two of them.
    let only_ends_lines = !bare.lines().any(|line| line.trim_end_matches(';').contains(';'));
    let may_end_rows = bare.contains(';') && (is_code || is_one_line || only_ends_lines);
    Ok(if may_end_rows && bare.split([';', '\n']).any(holds_several) {
        bare.split([';', '\n']).collect()
    } else if is_one_line && !is_code && !bare.contains([';', '\t']) && bare.contains(" / ") {
        bare.trim().split(" / ").collect()
    } else {
        bare.lines().collect()
    })
}

/// The innermost brackets are the rows, even where they run over several lines.
fn bracketed_rows(body: &str) -> Result<Vec<&str>, Error> {
    let mut rows = Vec::new();
    let mut opened = false;
    for piece in body.split_inclusive(|c| OPENING.contains(&c) || CLOSING.contains(&c)) {
        let inside = piece.trim_end_matches(OPENING).trim_end_matches(CLOSING);
        if opened && piece.ends_with(CLOSING) {
            let is_one_number = piece.ends_with(')') && number(inside.trim()).is_some();
            require!(
                !is_one_number || body.starts_with('('),
                "The kernel is ambiguous: “({inside:.24})” may be a row or only a number. \
                 Take the round brackets out."
            );
            rows.push(inside);
        } else if inside.contains(|c: char| !c.is_whitespace() && c != ',' && c != ';') {
            let stray = inside.trim_matches(|c: char| c.is_whitespace() || c == ',');
            let problem = format!("lacks a bracket, or “{stray:.24}” is code, which is not run.");
            return Err(in_row(rows.len(), &problem));
        }
        opened = piece.ends_with(OPENING);
    }
    Ok(rows)
}

/// Whether `text` is like 1,234 with `mark` for the comma, which may group thousands.
fn looks_grouped(text: &str, mark: char) -> bool {
    text.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(whole, part)| {
        let digits = part.bytes().all(|byte| byte.is_ascii_digit());
        digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') && part.len() == 3
    })
}

/// A comma in a cell is decimal. Where semicolons part the cells, that is certain.
fn read_numbers(rows: &Rows, separator: u8, scale: f64) -> Result<Vec<Vec<f64>>, Error> {
    let any = |test: &dyn Fn(&str) -> bool| rows.iter().flatten().any(|cell| test(cell));
    let [commas, points] = [',', '.'].map(|mark| any(&|cell| cell.contains(mark)));
    let are_decimal =
        separator == b';' || any(&|cell| cell.contains(',') && !looks_grouped(cell, ','));
    let read = |row: usize, column: usize, text: &str| {
        let value = if text.is_empty() { Some(0.0) } else { number(text).map(|it| it * scale) };
        let may_group = text.contains(',') && (points || !are_decimal);
        let fault = match value.filter(|value| value.is_finite()) {
            None => "is not a finite number",
            Some(value) if !(may_group || commas && looks_grouped(text, '.')) => return Ok(value),
            Some(_) => "is ambiguous. Use decimal points, and no marks between thousands",
        };
        Err(in_row(row, &format!("has “{text:.24}” in column {}, which {fault}.", column + 1)))
    };
    let read_row = |(row, cells): (usize, &Vec<String>)| {
        cells.iter().enumerate().map(|(column, cell)| read(row, column, cell)).collect()
    };
    rows.iter().enumerate().map(read_row).collect()
}
