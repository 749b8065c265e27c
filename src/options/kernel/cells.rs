//! Cuts a kernel's lines into cells. One mark parts the cells throughout, and a blank cell is 0.

use csv_core::{ReadFieldResult, ReaderBuilder};

use super::number::{join_fractions, number};
use crate::base::error::{Error, require};

pub type Rows = Vec<Vec<String>>;

/// The first that these lines have of a tab, a semicolon, a comma and a space.
pub fn separator_of(lines: &[&str]) -> u8 {
    let any = |test: &dyn Fn(&str) -> bool| lines.iter().any(|line| test(line.trim()));
    // People also indent with tabs, and align with them what another mark has parted.
    let ends_a_cell = |text: &str| !text.is_empty() && !text.ends_with([',', ';']);
    let has_tabs = any(&|line| line.rsplit('\t').skip(1).any(ends_a_cell))
        || lines.iter().any(|line| line.contains('\t')) && !any(&holds_several);
    // In `0,5 1 0,5` the commas are decimal.
    let is_spaced = |it: &str| words(it).len() > 1 && !it.contains(", ") && !it.contains(" ,");
    let has_commas = any(&|it| it.contains(',') && (it.contains(",\t") || !is_spaced(it)));
    let marks = [(has_tabs, b'\t'), (any(&|it| it.contains(';')), b';'), (has_commas, b',')];
    marks.into_iter().find(|mark| mark.0).map_or(b' ', |mark| mark.1)
}

pub fn holds_several(text: &str) -> bool {
    words(text).len() > 1 || text.matches([',', ';']).count() > 1
}

fn words(line: &str) -> Vec<String> {
    join_fractions(line).split_ascii_whitespace().map(String::from).collect()
}

/// A line's cells, without their quotes.
pub fn split(line: &str, separator: u8) -> Vec<String> {
    if separator == b' ' || line.is_empty() {
        return words(&line.replace('"', ""));
    }
    let (mut reader, mut cells) = (ReaderBuilder::new().delimiter(separator).build(), Vec::new());
    let (mut rest, mut cell, mut length) = (line.as_bytes(), vec![0; line.len() + 1], 0);
    loop {
        let (outcome, read, written) = reader.read_field(rest, &mut cell[length..]);
        (rest, length) = (&rest[read..], length + written);
        if outcome == ReadFieldResult::End {
            return cells;
        } else if outcome != ReadFieldResult::InputEmpty {
            let text = String::from_utf8_lossy(&cell[..std::mem::take(&mut length)]);
            cells.push(join_fractions(text.trim().trim_matches('"')));
        }
    }
}

/// Takes out of a table what is no cell: empty lines, and blanks at its end that would move the centre.
/// Those go if only that makes it an odd square or, outside a pasted selection, makes a side odd.
pub fn without_padding(mut rows: Rows, separator: u8) -> Result<Rows, Error> {
    let used = |row: &Vec<String>| row.iter().rposition(|it| !it.is_empty()).map_or(0, |it| it + 1);
    let width = rows.iter().filter(|row| used(row) > 0).map(Vec::len).min().unwrap_or(0);
    require!(width > 0, "The kernel is empty. Type rows of numbers, such as 1 2 1.");
    let is_column = rows.iter().all(|row| row.len() <= 1);
    rows.retain(|row| is_column || used(row) > 0 || row.len() >= width);

    let bottom = rows.iter().rposition(|row| used(row) > 0).unwrap_or(0) + 1;
    let right = rows.iter().map(used).max().unwrap_or(0).min(width);
    let (all, inner) = ([rows.len(), width], [bottom, right]);
    let is_square = |[height, width]: [usize; 2]| height == width && height % 2 == 1 && height > 1;
    let turns_odd = |axis: usize| separator != b'\t' && inner[axis] % 2 > all[axis] % 2;
    let is_padded = [0, 1].map(|axis| turns_odd(axis) || is_square(inner) && !is_square(all));
    let top = rows.iter().take_while(|row| used(row) == 0).count();
    let is_unclear = is_column && bottom > top + 2 && top.max(all[0] - bottom) > 1;
    require!(
        !(is_unclear || is_padded == [true; 2] && all[0] == all[1]),
        "The kernel is ambiguous: the blanks at an end may be cells. Type 0 in them, or take them out."
    );
    let [height, width] = [0, 1].map(|axis| if is_padded[axis] { inner[axis] } else { all[axis] });
    rows.truncate(height);
    rows.iter_mut().for_each(|row| row.resize(used(row).max(width), String::new()));
    Ok(rows)
}

/// Why lines outside code could also be other cells, if they could.
pub fn ambiguity(lines: &[&str], rows: &Rows, separator: u8) -> Option<String> {
    let pieces = Vec::from_iter(lines.iter().flat_map(|it| it.split_terminator(", ")));
    let is_decimal = |it: &&str| it.trim_matches(',') == *it && number(it).is_some();
    let has = |mark| pieces.iter().any(|it| it.contains(mark));
    let may_be_decimal = pieces.iter().all(is_decimal) && has(',') && !has('.');
    if separator == b',' && may_be_decimal && (pieces.len() > 1 || pieces[0].starts_with("0,")) {
        return Some("its commas may be decimal commas or separators. Use decimal points".into());
    }
    let header = |first: usize| (first..).map(|it| it.to_string());
    let counts = |first| rows[0][1..].iter().cloned().eq(header(first).take(rows[0].len() - 1));
    let is_labelled =
        |first| counts(first) && rows[1..].iter().zip(header(first)).all(|it| it.0[0] == it.1);
    if rows.len().min(rows[0].len()) > 2 && rows[0][0].is_empty() && (0..2).any(is_labelled) {
        return Some("its first row and column may only number the others. Take them out".into());
    }
    // A spreadsheet shows 1000 as `1 000`, and 1.5 as `1 1/2`.
    let is_one_number = |row: &[String], [whole, rest]: [&str; 2]| {
        let is_group =
            rest.starts_with('0') && rest.bytes().take_while(u8::is_ascii_digit).count() == 3;
        let is_share = rest.contains('/') && number(rest).is_some_and(|it| it > 0.0 && it < 1.0);
        whole.parse::<i32>().is_ok()
            && !whole.starts_with('0')
            && (is_group || is_share && row.len() == 2)
    };
    let mut pairs = rows.iter().flat_map(|row| row.windows(2).map(move |pair| (row, pair)));
    let (_, pair) =
        pairs.find(|(row, it)| separator == b' ' && is_one_number(row, [&it[0], &it[1]]))?;
    Some(format!("“{:.24}” may be one number or two. Type it as a decimal", pair.join(" ")))
}
