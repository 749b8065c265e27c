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

use self::cells::{Rows, in_row};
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
    if heights.len() == 1 {
        return Ok(vec![rows]);
    }
    require!(
        heights.iter().all(|&height| height * heights.len() == rows),
        "The kernel's slices do not all have the same number of rows."
    );
    Ok(heights)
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
    let is_cut = |pair: &&[u8]| {
        !(pair[1].is_ascii_alphanumeric()
            || b".+-".contains(&pair[1])
            || pair[1] == b' ' && b" ,".contains(&pair[0]))
    };
    let (cuts, side) = (text.as_bytes().windows(2).filter(is_cut).count(), limits::KERNEL_SIDE);
    if cuts > 5 * side * side / 2 {
        let sentence =
            format!("The kernel's text has too many cells; the limit is {side} rows of {side}.");
        return Err(Error::TooLarge(sentence));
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
    let (lines, is_code) = (split_rows(body)?, body.contains(OPENING));
    // In code, a comma may follow a list's last item.
    let tidied =
        lines.iter().map(|line| if is_code { line.trim().trim_end_matches(',') } else { line });
    let lines = Vec::from_iter(tidied.filter(|line| !(is_code && line.is_empty())));
    let separator = cells::separator_of(&lines);
    let rows: Rows = lines.iter().map(|line| cells::split(line, separator)).collect();
    require!(
        rows.iter().flatten().any(|cell| !cell.is_empty()),
        "The kernel is empty. Type rows of numbers, such as 1 2 1."
    );
    let rows = cells::without_padding(rows, separator)?;
    if !is_code {
        cells::check_one_reading(&lines, &rows, separator)?;
    }
    Ok((rows, separator))
}

fn split_rows(body: &str) -> Result<Vec<String>, Error> {
    if body.matches(OPENING).count() > 1 {
        return bracketed_rows(&body.replace('\t', " "));
    }
    let bare = body.trim_matches(|c| OPENING.contains(&c) || CLOSING.contains(&c));
    let (is_code, one_line) = (bare.len() < body.len(), !bare.trim().contains('\n'));
    let bare = &if is_code { bare.replace('\t', " ") } else { bare.into() };
    // A semicolon ends a row if several numbers stand between two of them.
    let is_several = |part: &str| cells::words(part).len() > 1 || part.matches(',').count() > 1;
    let only_ends_lines = !bare.lines().any(|line| line.trim_end_matches(';').contains(';'));
    let rows: Vec<&str> = if (is_code || one_line || only_ends_lines)
        && bare.contains(';')
        && bare.split([';', '\n']).any(is_several)
    {
        bare.split([';', '\n']).collect()
    } else if one_line && !is_code && !bare.contains([';', '\t']) && bare.contains(" / ") {
        bare.trim().split(" / ").collect()
    } else {
        bare.lines().collect()
    };
    Ok(rows.into_iter().map(String::from).collect())
}

/// The innermost brackets are the rows, even where they run over several lines.
fn bracketed_rows(body: &str) -> Result<Vec<String>, Error> {
    let mut rows = Vec::new();
    let mut opened = false;
    for piece in body.split_inclusive(|c| OPENING.contains(&c) || CLOSING.contains(&c)) {
        let inside = piece.trim_end_matches(OPENING).trim_end_matches(CLOSING);
        if opened && piece.ends_with(CLOSING) {
            require!(
                !(piece.ends_with(')')
                    && !body.starts_with('(')
                    && number(inside.trim()).is_some()),
                "The kernel is ambiguous: “({inside:.24})” may be a row or only a number. \
                 Take the round brackets out."
            );
            rows.push(inside.replace('\n', " "));
        } else if inside.contains(|c: char| !c.is_whitespace() && c != ',' && c != ';') {
            let stray = inside.trim_matches(|c: char| c.is_whitespace() || c == ',');
            let problem =
                format!("lacks one of its brackets, or “{stray:.24}” is code, which is not run.");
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
    let read = |column: usize, text: &str| {
        let shown = || format!("“{text:.24}” in column {}", column + 1);
        let value = if text.is_empty() { Some(0.0) } else { number(text) };
        match value.map(|value| value * scale).filter(|value| value.is_finite()) {
            Some(_)
                if text.contains(',') && (points || !are_decimal)
                    || commas && looks_grouped(text, '.') =>
            {
                Err(format!(
                    "is ambiguous: {} can be read in two ways. \
                 Use decimal points throughout, and no marks between thousands.",
                    shown()
                ))
            }
            value => value.ok_or_else(|| format!("has {}, which is not a finite number.", shown())),
        }
    };
    let read_row = |(index, row): (usize, &Vec<String>)| {
        let cells = row.iter().enumerate();
        cells.map(|(column, cell)| read(column, cell).map_err(|it| in_row(index, &it))).collect()
    };
    rows.iter().enumerate().map(read_row).collect()
}
