//! Cells copied from a spreadsheet, where a tab ends each and a blank one is 0. People also indent
//! and align with tabs, so blanks count as cells only where they cannot be that.

use std::borrow::Cow;

use super::code::OPENING;
use super::number::join_fractions;
use crate::base::error::{Error, require};

/// The text with a 0 in each blank cell.
pub fn fill_blanks(text: &str) -> Result<Cow<'_, str>, Error> {
    if !text.contains('\t') || text.contains(OPENING) {
        return Ok(text.into());
    }
    let lines = text.lines().filter(|line| !line.is_empty());
    let mut rows: Vec<Vec<&str>> =
        lines.map(|line| line.split('\t').map(str::trim).collect()).collect();
    let is_blank = |row: &Vec<&str>| row.iter().all(|cell| cell.is_empty());
    let indent = |row: &Vec<&str>| row.iter().take_while(|cell| cell.is_empty()).count();
    let is_one_number = |cell: &&str| {
        !join_fractions(cell).contains([' ', ';'])
            && cell.matches(',').count() < 2
            && !cell.ends_with(',')
    };
    if !rows.iter().flatten().all(is_one_number) || rows.iter().all(is_blank) {
        return Ok(text.into());
    }
    let width = rows[0].len();
    if rows.iter().any(|row| row.len() != width) {
        // A selection often misses the first line's indent.
        let mut indents = rows.iter().filter(|row| !is_blank(row)).skip(1).map(indent);
        let first = indents.next();
        require!(indents.all(|other| Some(other) == first), "{AMBIGUOUS}");
        return Ok(text.into());
    }

    let is_like_first =
        |row: &Vec<&str>| row.iter().zip(&rows[0]).all(|(a, b)| a.is_empty() == b.is_empty());
    let are_alike = rows.iter().all(is_like_first);
    let is_indented = are_alike && !rows[0][width - 1].is_empty();
    // A selection with an even side may have taken in a margin.
    if is_indented || (width * rows.len()).is_multiple_of(2) {
        let filled = || rows.iter().filter(|row| !is_blank(row));
        let left = filled().map(indent).min().unwrap_or(0);
        let right = filled().filter_map(|row| row.iter().rposition(|cell| !cell.is_empty())).max();
        let bottom = rows.iter().rposition(|row| !is_blank(row)).unwrap_or(0);
        let inner = rows[..=bottom].iter().skip_while(|row| is_blank(row));
        let cells = width * rows.len();
        rows = inner.map(|row| row[left..=right.unwrap_or(left)].to_vec()).collect();
        let kept = rows[0].len() * rows.len();
        require!(is_indented || kept == cells || kept % 2 == 1, "{AMBIGUOUS}");
    }
    let has_gap =
        |row: &[&str]| row.split(|cell| cell.is_empty()).filter(|run| !run.is_empty()).count() > 1;
    require!(!(are_alike && has_gap(&rows[0])), "{AMBIGUOUS}");

    let mut filled = String::new();
    for row in rows {
        filled
            .extend(row.iter().flat_map(|&cell| [if cell.is_empty() { "0" } else { cell }, "\t"]));
        filled.push('\n');
    }
    Ok(filled.into())
}

const AMBIGUOUS: &str = "The kernel is ambiguous: its extra tabs may be blank cells or only spacing. \
                         Type 0 for no weight, and put one tab between numbers.";
