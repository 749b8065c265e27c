//! Reads a custom kernel as people type or paste it.
//!
//! Text is cut into rows, rows into cells, and cells are read as numbers. Commas, semicolons and
//! slashes each have two uses. A kernel's sides are odd, which settles most cases: `0,25;0,5;0,25`
//! cannot be three rows of two. What can still be read two ways is refused.

use crate::base::error::{Error, require};
use crate::base::limits;

const OPENING: [char; 3] = ['[', '{', '('];
const CLOSING: [char; 3] = [']', '}', ')'];

/// The kernel's rows: all of one odd length, odd in number, and finite.
pub(crate) fn parse(text: &str) -> Result<Vec<Vec<f64>>, Error> {
    let text = tidy(text);
    let (body, scale) = unwrap(&text)?;
    let rows = table(body)?;
    let kernel = read_numbers(&rows, scale)?;
    check_shape(&kernel)?;
    let inner = body.trim_end_matches(|c| CLOSING.contains(&c) || c == ';' || c == ' ');
    let maybe_a_column = body.matches(OPENING).count() == 1 && kernel.len() == 1;
    require!(
        !(maybe_a_column && inner.contains(';') && !inner.contains(',')),
        "Row 1 of the kernel is ambiguous: in brackets, semicolons may part a row or make a column. \
         Use spaces for a row, or new lines for a column."
    );
    Ok(kernel)
}

/// The cells, less the empty rows and margin that come with a spreadsheet's.
fn table(body: &str) -> Result<Vec<Vec<Cell>>, Error> {
    let mut rows = Vec::new();
    for row in split_rows(body)? {
        let cells = split_cells(&row).map_err(|problem| in_row(rows.len(), &problem))?;
        if cells.iter().any(|cell| !cell.text.is_empty()) {
            check_side(cells.len(), &format!("Row {} of the kernel", rows.len() + 1), "numbers")?;
            rows.push(cells);
        }
    }
    require!(!rows.is_empty(), "The kernel is empty. Type rows of numbers, such as 1 2 1.");
    check_side(rows.len(), "The kernel", "rows")?;
    while rows.iter().all(|row| row[0].text.is_empty()) {
        rows.iter_mut().for_each(|row| drop(row.remove(0)));
    }
    Ok(rows)
}

fn in_row(index: usize, problem: &str) -> Error {
    Error::Invalid(format!("Row {} of the kernel {problem}", index + 1))
}

/// Drops comments and invisible marks, and respells what word processors and web pages put in.
fn tidy(text: &str) -> String {
    let lines = text.split(['\n', '\r', '\u{2028}']).map(|line| {
        // A spreadsheet's #DIV/0! or #N/A is a cell, not a comment.
        let mut hashes = line.match_indices('#').map(|(at, _)| at);
        let is_error = |rest: &str| {
            rest.bytes().take(2).filter(|&byte| byte.is_ascii_uppercase() || byte == b'/').count()
                == 2
        };
        let comment = hashes.find(|at| !is_error(&line[at + 1..]));
        let end = [comment, line.find("//"), line.find("```")].into_iter().flatten().min();
        line[..end.unwrap_or(line.len())].trim_matches(' ')
    });
    let text = lines.collect::<Vec<_>>().join("\n");
    let respelled = text.chars().filter_map(|c| match c {
        '\u{feff}' | '\u{200b}' | '\u{1a}' => None,
        '−' | '–' => Some('-'),
        '⁄' => Some('/'),
        '×' | '·' => Some('*'),
        '\n' | '\t' => Some(c),
        '|' => Some(' '),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    });
    respelled.collect()
}

/// Takes the bracketed part out of code such as `k = np.array([…]) / 16`, with its factor.
fn unwrap(text: &str) -> Result<(&str, f64), Error> {
    let Some(last_opening) = text.rfind(OPENING) else { return Ok((text, 1.0)) };
    let text = text[..last_opening].find('=').map_or(text, |equals| &text[equals + 1..]);
    let ends = |opening: &[char], closing: &[char]| {
        text.find(opening).zip(text.rfind(closing)).filter(|(start, end)| start < end)
    };
    let (start, end) = ends(&OPENING[..2], &CLOSING[..2])
        .or_else(|| ends(&OPENING, &CLOSING))
        .ok_or_else(|| Error::Invalid("The kernel has a bracket that is never closed.".into()))?;
    check_call(&text[..start])?;
    let without_names = |code: &str| -> String {
        let spaced = code.replace('*', " * ").replace('/', " / ");
        let words = spaced.split(|c: char| c.is_whitespace() || "(),;=".contains(c));
        let is_name = |word: &str| word.starts_with(|c: char| c.is_alphabetic() || c == '\'');
        let kept: Vec<_> = words.filter(|word| !word.is_empty() && !is_name(word)).collect();
        join_fractions(&kept.join(" "))
    };
    let (before, after) = (without_names(&text[..start]), without_names(&text[end + 1..]));
    let factor = |code: &str| if code.is_empty() { Some(1.0) } else { number(code) };
    let trailing = match after.split_at_checked(1) {
        Some(("/", divisor)) => number(divisor).map(f64::recip),
        Some(("*", factor)) => number(factor.trim()),
        _ => after.is_empty().then_some(1.0),
    };
    match (factor(before.trim_end_matches(['*', ' '])), trailing) {
        (Some(leading), Some(trailing)) => Ok((&text[start..=end], leading * trailing)),
        _ => Err(Error::Invalid(
            "The kernel has numbers outside its brackets. Only a factor, such as 1/16, may stand there."
                .into(),
        )),
    }
}

/// Refuses a call such as `np.ones((3, 3))`, whose arguments are not the weights.
fn check_call(before_bracket: &str) -> Result<(), Error> {
    let code = before_bracket.trim_end_matches(['(', ' ', '\n']);
    let is_call = before_bracket.contains('(') || code.len() == before_bracket.len();
    let name = code.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    let lowercase = name.to_ascii_lowercase();
    let takes_numbers = ["array", "mat", "tensor", "float", "double", "const", "vec", "from"]
        .iter()
        .any(|word| lowercase.contains(word));
    require!(
        !is_call || name.len() < 3 || !name.starts_with(char::is_alphabetic) || takes_numbers,
        "The kernel calls “{name:.24}”, and code is not run here. Paste the numbers that it gives."
    );
    Ok(())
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
            rows.push(inside.replace('\n', " "));
        } else if inside.contains(|c: char| !c.is_whitespace() && c != ',' && c != ';') {
            return Err(in_row(rows.len(), "lacks one of its brackets."));
        }
        opened = piece.ends_with(OPENING);
    }
    Ok(rows)
}

/// Closes up `1 / 16`.
fn join_fractions(row: &str) -> String {
    row.split('/').map(|part| part.trim_matches(' ')).collect::<Vec<_>>().join("/")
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
        if words.len() > 1
            && words.len() % 2 == 1
            && trimmed().any(|word| word.contains(','))
            && trimmed().all(|word| number(word).is_some())
        {
            return Err("is ambiguous: its commas may be decimal commas or separators. \
                        Use decimal points, or semicolons between the numbers."
                .into());
        }
        let parts = row.split(',').map(str::trim);
        parts
            .flat_map(|part| part.split_whitespace().chain(part.is_empty().then_some("")))
            .collect()
    };
    let texts = cells.iter().map(|cell| cell.trim_matches(|c: char| c.is_whitespace() || c == '"'));
    Ok(texts.map(|text| Cell { text: text.into(), by_semicolon }).collect())
}

/// A decimal or a fraction, with a point or a comma, and perhaps C's `f` suffix.
fn number(text: &str) -> Option<f64> {
    let decimal = |text: &str| {
        let value: f64 = text.strip_suffix('f').unwrap_or(text).replace(',', ".").parse().ok()?;
        value.is_finite().then_some(value)
    };
    match text.split_once('/') {
        Some((top, bottom)) => Some(decimal(top)? / decimal(bottom)?),
        None => decimal(text),
    }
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
    let (height, width) = (kernel.len(), kernel[0].len());
    if let Some(index) = kernel.iter().position(|row| row.len() != width) {
        let count = kernel[index].len();
        let unit = if count == 1 { "number" } else { "numbers" };
        return Err(in_row(index, &format!("has {count} {unit}, but row 1 has {width}.")));
    }
    require!(
        width % 2 == 1,
        "Row 1 of the kernel has {width} numbers. A row needs an odd count, so that it has a centre."
    );
    require!(
        height % 2 == 1,
        "The kernel ends at row {height}. It needs an odd number of rows, so that it has a centre."
    );
    Ok(())
}
