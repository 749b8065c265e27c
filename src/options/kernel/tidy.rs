//! Clears a kernel's text of comments and invisible marks, and respells what word processors, web
//! pages and Markdown put in.

use super::number::number;

pub fn tidy(text: &str) -> String {
    let respelled = text.chars().filter_map(|c| match c {
        '\u{feff}' | '\u{200b}' | '\u{1a}' => None,
        '−' | '–' => Some('-'),
        '⁄' => Some('/'),
        '×' | '·' => Some('*'),
        '\r' | '\u{2028}' => Some('\n'),
        '\n' | '\t' => Some(c),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    });
    let text = without_block_comments(&respelled.collect::<String>());
    let mut tidied = String::with_capacity(text.len());
    for line in text.split('\n').map(|line| without_comment(line).trim_matches(' ')) {
        // Bars part a table's cells, or else rows that hold several numbers each.
        let inner =
            line.strip_prefix('|').map_or(line, |rest| rest.strip_suffix('|').unwrap_or(rest));
        let is_row = |part: &str| part.split([' ', ',']).filter_map(number).nth(2).is_some();
        let are_rows = inner.contains('|') && inner.split('|').all(is_row);
        tidied.push_str(&inner.replace('|', if are_rows { "\n" } else { "\t" }));
        tidied.push('\n');
    }
    tidied.pop();
    tidied
}

fn without_block_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, (_, after))) =
        text.split_once("/*").and_then(|(before, rest)| Some((before, rest.split_once("*/")?)))
    {
        kept.extend([before, " "]);
        text = after;
    }
    kept + text
}

fn without_comment(line: &str) -> &str {
    // A spreadsheet's #DIV/0! or #N/A is a cell.
    let is_error = |rest: &str| {
        rest.bytes().take(2).filter(|&byte| byte.is_ascii_uppercase() || byte == b'/').count() == 2
    };
    let hash = line.match_indices('#').map(|(at, _)| at).find(|at| !is_error(&line[at + 1..]));
    // Two slashes divide in Julia's `1//16` and Python's `np.array(…) // 4`.
    let slashes = line.find("//").filter(|&at| {
        let (before, after) = (&line[..at], &line[at + 2..hash.unwrap_or(line.len()).max(at + 2)]);
        let is_digit = |c: char| c.is_ascii_digit();
        let is_divisor = number(after.trim_matches([' ', '\t', ';'])).is_some();
        !(before.ends_with(is_digit) && after.starts_with(is_digit)
            || before.trim_end().ends_with(')') && is_divisor)
    });
    // MATLAB's comments start with the sign that ends a percentage.
    let percent = line.find('%').filter(|&at| !line[..at].trim_end().ends_with(char::is_numeric));
    match [hash, slashes, percent, line.find("```")].into_iter().flatten().min() {
        // Tabs that lead up to a comment are no cells.
        Some(start) => line[..start].trim_end(),
        None => line,
    }
}
