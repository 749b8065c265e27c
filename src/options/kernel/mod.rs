//! Reads a custom kernel as people type or paste it.
//!
//! Text is cut into rows, rows into cells, and cells are read as numbers. Commas, semicolons and
//! slashes each have two uses. Most kernels have odd sides, which settles most cases:
//! `0,25;0,5;0,25` is not taken for three rows of two. What can still be read two ways is refused.

mod code;
mod number;
mod spreadsheet;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;
mod tidy;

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
    let rows = match shape {
        Some(shape) => in_shape(body, shape)?,
        None => table(&spreadsheet::fill_blanks(body)?)?,
    };
    let kernel = read_numbers(&rows, scale)?;
    require!(
        !may_be_decimal_column(body, &kernel),
        "The kernel is ambiguous: its commas may be decimal commas or separators. \
         Use decimal points, and spaces between the numbers."
    );
    check_shape(&kernel)?;
    let inner = body.trim_end_matches(|c| CLOSING.contains(&c) || c == ';' || c == ' ');
    let maybe_a_column = body.matches(OPENING).count() == 1 && kernel.len() == 1;
    require!(
        !(maybe_a_column && inner.contains(';') && !inner.contains(',')),
        "Row 1 of the kernel is ambiguous: in brackets, semicolons may part a row or make a column. \
         Use spaces for a row, or new lines for a column."
    );
    let heights = slice_heights(body, kernel.len())?;
    let mut rows = kernel.into_iter();
    Ok(heights.into_iter().map(|height| rows.by_ref().take(height).collect()).collect())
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

/// Whether rows such as `0,25`, which were read as two numbers each, may be one.
fn may_be_decimal_column(body: &str, kernel: &[Vec<f64>]) -> bool {
    let has_one_comma = |word: &str| word.matches(',').count() == 1 && !word.contains('.');
    kernel.iter().map(Vec::len).max() == Some(2)
        && !body.contains(OPENING)
        && body.split_whitespace().count() == kernel.len()
        && body.split_whitespace().any(has_one_comma)
}

/// Refuses, before any work, text that is longer than the largest kernel's could be.
fn check_length(text: &str) -> Result<(), Error> {
    let side = limits::KERNEL_SIDE;
    if text.len() > limits::KERNEL_TEXT {
        let [length, most] = [text.len(), limits::KERNEL_TEXT].map(|it| it.div_ceil(1_000_000));
        return Err(Error::TooLarge(format!(
            "The kernel's text is {length} MB; the limit is {most} MB."
        )));
    }
    // Later steps cut the text at these bytes, or at the non-ASCII characters that start with the
    // last. Their count bounds the pieces, and a real kernel has at most two or so for each cell.
    let is_mark = |byte: u8| matches!(byte, 0..=b' ' | b'#' | b'('..=b'*' | b',' | b'/' | b';' | b'[' | b']' | b'{'..=b'}' | 0xc0..);
    let ends = text
        .as_bytes()
        .windows(2)
        .filter(|pair| is_mark(pair[1]) && !(pair[1] == b' ' && is_mark(pair[0])));
    if ends.count() > 5 * side * side / 2 {
        return Err(Error::TooLarge(format!(
            "The kernel's text has too many cells; the limit is {side} rows of {side}."
        )));
    }
    Ok(())
}

/// The cells of a kernel whose width and height were stated, however its lines are broken.
fn in_shape(body: &str, [width, height]: [usize; 2]) -> Result<Vec<Vec<Cell>>, Error> {
    check_side(width, "Row 1 of the kernel", "numbers")?;
    check_side(height, "The kernel", "rows")?;
    let body = join_fractions(body);
    let words = body.split([' ', '\t', '\n', ',', ';', '{', '}']).filter(|word| !word.is_empty());
    let count = words.clone().count();
    require!(
        count > 0 && count == width * height,
        "The kernel's size is given as {width} wide and {height} high, but it has {count} numbers."
    );
    let mut cells = words.map(|word| Cell { text: word.into(), by_semicolon: false });
    Ok((0..height).map(|_| cells.by_ref().take(width).collect()).collect())
}

/// The cells, less the empty rows and margin that come with a spreadsheet's.
fn table(body: &str) -> Result<Vec<Vec<Cell>>, Error> {
    let lines = split_rows(body)?;
    let is_blank = |line: &str| line.chars().all(|c| c.is_whitespace() || ",;\"".contains(c));
    let filled = || lines.iter().filter(|line| !is_blank(line));
    require!(
        filled().next().is_some(),
        "The kernel is empty. Type rows of numbers, such as 1 2 1."
    );
    if !body.contains(OPENING) {
        check_side(filled().count(), "The kernel", "rows")?;
    }
    // A row of only separators may be a gap, or zeros. It is a gap if only that gives odd sides.
    let end = lines.iter().rposition(|line| !is_blank(line)).unwrap_or(0);
    let inner = lines[..end].iter().skip_while(|line| is_blank(line));
    let gaps = inner.filter(|line| is_blank(line) && line.contains([',', ';'])).count();
    require!(
        gaps == 0 || gaps % 2 == 1 && filled().count() % 2 == 1,
        "The kernel has rows of empty cells. Type 0 for no weight, or take those rows out."
    );

    let mut rows = Vec::new();
    for line in filled() {
        let cells = split_cells(line).map_err(|problem| in_row(rows.len(), &problem))?;
        check_side(cells.len(), &format!("Row {} of the kernel", rows.len() + 1), "numbers")?;
        rows.push(cells);
    }
    while rows.iter().all(|row| row[0].text.is_empty()) {
        rows.iter_mut().for_each(|row| drop(row.remove(0)));
    }
    Ok(rows)
}

fn in_row(index: usize, problem: &str) -> Error {
    Error::Invalid(format!("Row {} of the kernel {problem}", index + 1))
}

fn split_rows(body: &str) -> Result<Vec<String>, Error> {
    if body.matches(OPENING).count() > 1 {
        return bracketed_rows(body);
    }
    let bare = body.trim_matches(|c| OPENING.contains(&c) || CLOSING.contains(&c));
    let (bracketed, one_line) = (bare.len() < body.len(), !bare.trim().contains('\n'));
    // A semicolon ends a row if several numbers stand between two of them.
    let several = |part: &str| {
        let part = join_fractions(part);
        part.split_whitespace().count() > 1 || part.matches(',').count() > 1
    };
    let rows: Vec<&str> =
        if (bracketed || one_line) && bare.contains(';') && bare.split([';', '\n']).any(several) {
            bare.split([';', '\n']).collect()
        } else if one_line && !bracketed && !bare.contains(';') {
            bare.split(" / ").collect()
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

/// One number's text. A comma in it is a decimal comma.
struct Cell {
    text: String,
    /// Whether semicolons part its row, as they do where commas are decimal.
    by_semicolon: bool,
}

/// Cuts a row at its separators. The error completes "Row 2 of the kernel".
fn split_cells(row: &str) -> Result<Vec<Cell>, String> {
    let row = join_fractions(row);
    let row =
        row.trim_start().trim_end_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
    let words: Vec<&str> = row.split_whitespace().collect();
    let by_semicolon = row.contains(';');
    let cells: Vec<&str> = if by_semicolon {
        row.split(';').collect()
    } else if row.starts_with('"') && row.contains("\",") || row.contains(",\"") {
        let mut quoted = false;
        row.split(|c| {
            quoted ^= c == '"';
            c == ',' && !quoted
        })
        .collect()
    } else if !row.contains(',')
        || words.len() > 1 && words.iter().all(|word| word.trim_matches(',') == *word)
    {
        words
    } else {
        let trimmed = || words.iter().map(|word| word.trim_matches(','));
        let parts = row.split(',').map(str::trim);
        let cells: Vec<&str> = parts
            .flat_map(|part| part.split_whitespace().chain(part.is_empty().then_some("")))
            .collect();
        if words.len() > 1
            && (words.len() % 2 == 1 || cells.len().is_multiple_of(2))
            && trimmed().any(|word| word.contains(','))
            && trimmed().all(|word| number(word).is_some())
        {
            return Err("is ambiguous: its commas may be decimal commas or separators. \
                        Use decimal points, or semicolons between the numbers."
                .into());
        }
        cells
    };
    let texts = cells.iter().map(|cell| cell.trim_matches(|c: char| c.is_whitespace() || c == '"'));
    Ok(texts.map(|text| Cell { text: text.into(), by_semicolon }).collect())
}

/// Whether `text` is like 1,234 with `mark` for the comma, which may group thousands.
fn looks_grouped(text: &str, mark: char) -> bool {
    text.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(whole, part)| {
        let digits = part.bytes().all(|byte| byte.is_ascii_digit());
        digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') && part.len() == 3
    })
}

fn read_numbers(rows: &[Vec<Cell>], scale: f64) -> Result<Vec<Vec<f64>>, Error> {
    let any = |test: &dyn Fn(&Cell) -> bool| rows.iter().flatten().any(test);
    let commas = any(&|cell| cell.text.contains(','));
    let points = any(&|cell| cell.text.contains('.'));
    let commas_are_decimal = any(&|cell| {
        cell.text.contains(',') && (cell.by_semicolon || !looks_grouped(&cell.text, ','))
    });
    let read = |Cell { text, .. }: &Cell| {
        let shown = format!("“{text:.24}”");
        let value = number(text).map(|value| value * scale).filter(|value| value.is_finite());
        if text.is_empty() {
            Err("has an empty cell. Type 0 for no weight.".into())
        } else if value.is_some() && text.contains(',') && (points || !commas_are_decimal)
            || commas && looks_grouped(text, '.')
        {
            Err(format!(
                "is ambiguous: {shown} can be read in two ways. \
                 Use decimal points throughout, and no marks between thousands."
            ))
        } else {
            value.ok_or_else(|| format!("has {shown}, which is not a finite number."))
        }
    };
    let read_row = |(index, row): (usize, &Vec<Cell>)| {
        row.iter().map(|cell| read(cell).map_err(|problem| in_row(index, &problem))).collect()
    };
    rows.iter().enumerate().map(read_row).collect()
}

fn check_side(count: usize, subject: &str, unit: &str) -> Result<(), Error> {
    let most = limits::KERNEL_SIDE;
    if count > most {
        return Err(Error::TooLarge(format!("{subject} has {count} {unit}; the limit is {most}.")));
    }
    Ok(())
}

fn check_shape(kernel: &[Vec<f64>]) -> Result<(), Error> {
    let width = kernel[0].len();
    if let Some(index) = kernel.iter().position(|row| row.len() != width) {
        let count = kernel[index].len();
        let unit = if count == 1 { "number" } else { "numbers" };
        return Err(in_row(index, &format!("has {count} {unit}, but row 1 has {width}.")));
    }
    Ok(())
}
