//! One number in a kernel's text.

/// A decimal, a fraction or a percentage, with a point or a comma, and perhaps C's `f` suffix.
pub fn number(text: &str) -> Option<f64> {
    let decimal = |text: &str| float(&text.strip_suffix('f').unwrap_or(text).replace(',', "."));
    match (text.split_once('/'), text.strip_suffix('%')) {
        (Some((top, bottom)), _) => Some(decimal(top)? / decimal(bottom)?),
        (_, Some(percent)) => Some(decimal(percent.trim_end())? / 100.0),
        _ => decimal(text),
    }
}

/// A finite number as `str::parse` reads it. That function's tables are 13 kB of the page's download,
/// and JSON's exact parser is there already, so the number is respelt for it.
fn float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let sign = if digits.starts_with('-') { "-" } else { "" };
    let digits = digits.strip_prefix(['+', '-']).unwrap_or(digits);
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let json = format!("{sign}{:0>1}.{fraction}0e{exponent}", whole.trim_start_matches('0'));
    let is_bare = !whole.contains('-') && !text.contains(char::is_whitespace);
    serde_json::from_str(&json).ok().filter(|_| is_bare && whole.len() + fraction.len() > 0)
}

/// Closes up `1 / 16`.
pub fn join_fractions(row: &str) -> String {
    row.split('/').map(|part| part.trim_matches(' ')).collect::<Vec<_>>().join("/")
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;

    #[test]
    fn floats_are_read_as_the_standard_library_reads_them() {
        const LETTERS: &[u8] = b"019.-+eE n";
        let short = (0..=5).flat_map(|length| {
            (0..10_usize.pow(length)).map(move |number| {
                let letter = |place| char::from(LETTERS[number / 10_usize.pow(place) % 10]);
                (0..length).map(letter).collect::<String>()
            })
        });
        let long = ["0.1234567890123456789012", "9007199254740993", "4.9e-324", "1e999", "inf"];
        for text in short.chain(long.map(String::from)) {
            let expected = text.parse::<f64>().ok().filter(|value| value.is_finite());
            assert_eq!(float(&text).map(f64::to_bits), expected.map(f64::to_bits), "{text:?}");
        }
    }
}
