//! Clears a kernel's text of comments and invisible marks, and respells what word processors, web
//! pages and Markdown put in.

use super::number::number;

pub fn tidy(text: &str) -> String {
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n");
    let parts_thousands = |at: usize, rest: &str| {
        text[..at].ends_with(|c: char| c.is_ascii_digit())
            && rest.bytes().take_while(u8::is_ascii_digit).count() == 3
    };
    let respelled = text.char_indices().filter_map(|(at, c)| match c {
        '\u{feff}' | '\u{200b}' | '\u{1a}' => None,
        '−' | '–' => Some('-'),
        '⁄' => Some('/'),
        '×' | '·' => Some('*'),
        '\r' | '\u{2028}' => Some('\n'),
        '\n' | '\t' => Some(c),
        // A spreadsheet's own space between thousands must not part two numbers.
        '\u{a0}' | '\u{202f}' if parts_thousands(at, &text[at + c.len_utf8()..]) => Some(c),
        _ if c.is_whitespace() => Some(' '),
        _ => Some(c),
    });
    let text = without_block_comments(&respelled.collect::<String>());
    let mut tidied = String::with_capacity(text.len());
    // Excel's first line may name the separator.
    for whole in text.lines().filter(|line| !(line.starts_with("sep=") && line.len() == 5)) {
        let line = without_comment(whole).trim_matches(' ');
        if line.is_empty() && !whole.trim().is_empty() {
            continue;
        }
        // Bars part a table's cells, or else rows that hold several numbers each.
        let inner =
            line.strip_prefix('|').map_or(line, |rest| rest.strip_suffix('|').unwrap_or(rest));
        let is_row = |part: &str| part.split([' ', ',']).filter_map(number).nth(2).is_some();
        let are_rows = inner.contains('|') && inner.split('|').all(is_row);
        tidied.push_str(&inner.replace('|', if are_rows { "\n" } else { "\t" }));
        tidied.push('\n');
    }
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
    // A spreadsheet's #DIV/0!, #N/A or ### is a cell.
    let is_cell = |rest: &str| {
        let is_error = rest
            .trim_start_matches('¡')
            .chars()
            .take(2)
            .filter(|&c| c.is_uppercase() || c == '/')
            .count()
            == 2;
        is_error || rest.starts_with(['#', '\t', ',', ';']) && !rest.contains(char::is_alphabetic)
    };
    let hash = line.find('#').filter(|at| !is_cell(&line[at + 1..]));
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
