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
    let is_several = |line: &str| words(line).len() > 1 || line.matches([',', ';']).count() > 1;
    // In `0,5 1 0,5` the commas are decimal.
    let is_spaced = |line: &str| {
        words(line).len() > 1 && words(line).iter().all(|it| it.trim_matches(',') == it)
    };
    if any(&|line| line.rsplit('\t').skip(1).any(ends_a_cell))
        || lines.iter().any(|line| line.contains('\t')) && !any(&is_several)
    {
        b'\t'
    } else if any(&|line| line.contains(';')) {
        b';'
    } else if any(&|line| line.contains(',') && !is_spaced(line)) {
        b','
    } else {
        b' '
    }
}

pub fn words(line: &str) -> Vec<String> {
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
        match outcome {
            ReadFieldResult::Field { .. } => {
                let text = String::from_utf8_lossy(&cell[..std::mem::take(&mut length)]);
                cells.push(join_fractions(text.trim().trim_matches('"')));
            }
            ReadFieldResult::InputEmpty => {}
            _ => return cells,
        }
    }
}

/// Takes out of a table what is no cell: empty lines, and the separators that only end a row.
pub fn without_padding(mut rows: Rows, separator: u8) -> Result<Rows, Error> {
    let used =
        |row: &Vec<String>| row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1);
    let width = rows.iter().filter(|row| used(row) > 0).map(Vec::len).min().unwrap_or(0);
    let is_column = rows.iter().all(|row| row.len() <= 1);
    rows.retain(|row| is_column || used(row) > 0 || row.len() >= width);
    rows.iter_mut().for_each(|row| row.resize(used(row).max(width), String::new()));
    if separator == b'\t' || width == 0 {
        return Ok(rows);
    }

    // Blanks at the end of a file or its rows would move the centre. They are no cells if the kernel
    // has odd sides, or is a square, only without them.
    let bottom = rows.iter().rposition(|row| used(row) > 0).unwrap_or(0) + 1;
    let (all, inner) = ([rows.len(), width], [bottom, rows.iter().map(used).max().unwrap_or(0)]);
    let is_square = |[height, width]: [usize; 2]| height == width && height % 2 == 1 && height > 1;
    let is_padded =
        [0, 1].map(|axis| inner[axis] % 2 > all[axis] % 2 || is_square(inner) && !is_square(all));
    let is_unclear = is_column && bottom > 2 && all[0] > bottom + 1
        || is_padded == [true; 2] && all[0] == all[1];
    require!(
        !is_unclear,
        "The kernel is ambiguous: the blanks at its end may be cells. Type 0 in them, or take them out."
    );
    let [height, width] = [0, 1].map(|axis| if is_padded[axis] { inner[axis] } else { all[axis] });
    rows.truncate(height);
    rows.iter_mut().for_each(|row| row.truncate(used(row).max(width)));
    Ok(rows)
}

/// Refuses typed lines that could also be other cells.
pub fn check_one_reading(lines: &[&str], rows: &Rows, separator: u8) -> Result<(), Error> {
    let is_whole = |word: &str| {
        !word.is_empty() && word.trim_start_matches('-').bytes().all(|it| it.is_ascii_digit())
    };
    let is_one_number = |row: &Vec<String>, pair: &[String]| {
        let is_thousands =
            pair[1].starts_with('0') && pair[1].bytes().take_while(u8::is_ascii_digit).count() == 3;
        let is_mixed = row.len() == 2
            && pair[1].contains('/')
            && number(&pair[1]).is_some_and(|it| it > 0.0 && it < 1.0);
        is_whole(&pair[0]) && !pair[0].starts_with('0') && (is_thousands || is_mixed)
    };
    for (index, row) in rows.iter().enumerate().filter(|_| separator == b' ') {
        if let Some(pair) = row.windows(2).find(|pair| is_one_number(row, pair)) {
            let problem = format!(
                "is ambiguous: “{:.24}” may be one number or two. Type it as a decimal.",
                pair.join(" ")
            );
            return Err(in_row(index, &problem));
        }
    }

    let is_decimal =
        |text: &str| !text.starts_with(',') && !text.ends_with(',') && number(text).is_some();
    let is_column = lines.iter().all(|line| line.is_empty() || is_decimal(line))
        && (rows.len() > 1 || lines.concat().starts_with("0,"));
    let is_list = |line: &&str| {
        line.contains(", ")
            && line.split(", ").any(|it| it.contains(','))
            && line.split(", ").all(is_decimal)
    };
    require!(
        separator != b','
            || lines.concat().contains('.')
            || !(is_column || lines.iter().any(is_list)),
        "The kernel is ambiguous: its commas may be decimal commas or separators. \
         Use decimal points, and spaces between the numbers."
    );

    let counts = |cells: Vec<&String>| {
        [0, 1].iter().any(|&first| cells.iter().zip(first..).all(|(it, n)| **it == n.to_string()))
    };
    let has_labels = rows.len() > 2 && rows[0].len() > 2 && rows[0][0].is_empty();
    require!(
        !(has_labels
            && counts(rows[0][1..].iter().collect())
            && counts(rows[1..].iter().filter_map(|it| it.first()).collect())),
        "The kernel is ambiguous: its first row and column may only number the others. Take them out, or type 0 in the corner."
    );
    Ok(())
}

/// `problem` completes "Row 2 of the kernel".
pub fn in_row(index: usize, problem: &str) -> Error {
    Error::Invalid(format!("Row {} of the kernel {problem}", index + 1))
}
