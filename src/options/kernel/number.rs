//! One number in a kernel's text.

/// A decimal, a fraction or a percentage, with a point or a comma, and perhaps C's `f` suffix.
pub fn number(text: &str) -> Option<f64> {
    let decimal = |text: &str| float(&text.strip_suffix('f').unwrap_or(text).replace(',', "."));
    match (text.split_once('/'), text.strip_suffix('%')) {
        (Some(_), _) if text.contains(',') => None,
        (Some((top, bottom)), _) => Some(decimal(top)? / decimal(bottom)?),
        (_, Some(percent)) => Some(decimal(percent.trim_end())? / 100.0),
        _ => decimal(text),
    }
}

fn float(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Closes up `1 / 16`.
pub fn join_fractions(row: &str) -> String {
    row.split('/').map(|part| part.trim_matches(' ')).collect::<Vec<_>>().join("/")
}
