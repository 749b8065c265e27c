//! Which words are e-mail addresses, phone, card and account numbers, IP addresses, keys and tokens.
//!
//! One secret in ten is misread somewhere, or gains or loses a space. So no rule needs a checksum or an exact
//! length, each is run alone, and any one of them is enough.

use super::line::{Line, Word};

/// Lines of a row that are further apart than this many times their height are separate cells.
const CELL_GAP: f64 = 1.0;
/// A secret's box is longer at each end by this share of its height, since its spaces may be misplaced.
const SPARE: f64 = 0.2;
/// Digits in a row from which a number may be a phone's or an account's.
const LEAST_DIGITS: usize = 7;
/// Whatever follows a label that has one of these is secret.
const KEY_LABELS: &str = "password passwd pwd passphrase passcode secret token key credential pass";
/// A short number after one of these is secret.
const NUMBER_LABELS: &str =
    "account acct card pin cvv cvc code otp ssn iban tel phone mobile fax ext routing";
/// These may stand between a label and its value.
const FILLERS: &str = "is was no nr number ending in";
/// Words of a sentence that often stand beside a secret. Any other may be a part that was split off.
const SHORT_WORDS: &str = "a an as at be by cc do he i id if in is it me my no of ok on or so to up us we \
    and are but for the via was bcc from with user mail email login address contact reach account";
const TOP_DOMAINS: &str = "com org net edu gov int mil biz info dev app io ai co me eu uk us ca au de fr es it \
    nl ch at se no pl br in jp cn ru example local test";
const KEY_PREFIXES: &str =
    "sk- sk_ pk_ rk_ ghp gho_ github_pat glpat xox akia aiza eyj hf_ npm_ whsec";

fn count(text: &str, test: fn(&u8) -> bool) -> usize {
    text.bytes().filter(test).count()
}

fn digits(text: &str) -> usize {
    count(text, u8::is_ascii_digit)
}

/// How often a letter of the first kind is followed by one of the second.
fn changes(text: &str, from: fn(&u8) -> bool, to: fn(&u8) -> bool) -> usize {
    text.as_bytes().windows(2).filter(|pair| from(&pair[0]) && to(&pair[1])).count()
}

fn humps(text: &str) -> usize {
    changes(text, u8::is_ascii_lowercase, u8::is_ascii_uppercase)
}

fn is_made_of(text: &str, test: fn(&u8) -> bool, others: &str) -> bool {
    text.chars().all(|it| it.is_ascii() && test(&(it as u8)) || others.contains(it))
}

/// A word without the punctuation around it.
fn bare(word: &str) -> &str {
    word.trim_matches(|it: char| !it.is_alphanumeric())
}

fn numbers_in(text: &str) -> Vec<&str> {
    text.split(|it: char| !it.is_ascii_digit()).collect()
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it.eq_ignore_ascii_case(word))
}

fn is_time(text: &str) -> bool {
    let clock = text.split(['.', ',', '+', '-']).next().unwrap_or_default();
    let parts = numbers_in(clock.trim_end_matches(['Z', 'a', 'p', 'm', 'A', 'P', 'M']));
    clock.contains(':') && parts.len() <= 3 && parts.iter().all(|it| (1..=2).contains(&it.len()))
}

/// A date, perhaps with its time.
fn is_date(text: &str) -> bool {
    let is_up_to = |part: &str, most: &str| part.len() == 1 || part.len() == 2 && part <= most;
    let is_year = |part: &str| part.len() == 4 && ("1900".."2100").contains(&part);
    let (day, time) = text.split_once('T').unwrap_or((text, "0:0"));
    let is_day = match numbers_in(day)[..] {
        // A lost space joins the hour to the day.
        [year, month, day, ..] if is_year(year) && day.len() == 4 => {
            is_up_to(month, "12") && text.get(10..).is_some_and(is_time)
        }
        [year, month, day] if is_year(year) => is_up_to(month, "12") && is_up_to(day, "31"),
        [a, b, year] => {
            is_up_to(a, "31") && is_up_to(b, "31") && (is_year(year) || year.len() == 2)
        }
        _ => false,
    };
    is_day && is_time(time) && is_made_of(day, u8::is_ascii_digit, "-/.:Z")
}

/// Whether a word can be a group of a long number. Some letters are read for digits, and signs mask them.
fn is_group(word: &str) -> bool {
    let word = word.trim_end_matches([',', ';', ':', '!', '?']);
    is_made_of(word, u8::is_ascii_digit, "OoIlSBxX|+-–—()[]./#*•·\"'")
        && 2 * digits(word) >= count(word, u8::is_ascii_alphanumeric)
        && !is_date(bare(word))
}

fn is_e_mail(word: &str) -> bool {
    let Some((name, host)) = word.split_once(['@', '©', '®']) else { return false };
    !bare(name).is_empty() || bare(host).contains('.')
}

/// An IP or a MAC address.
fn is_network_address(word: &str) -> bool {
    let (dots, colons) = (count(word, |it| b".,".contains(it)), count(word, |&it| it == b':'));
    let is_mostly =
        |test: fn(&u8) -> bool, signs: usize| 5 * (count(word, test) + signs) >= 4 * word.len();
    dots >= 3
        && word.contains('.')
        && word.matches(',').count() < 2
        && is_mostly(u8::is_ascii_digit, dots + colons + 1)
        || colons >= 2
            && digits(word) > 0
            && is_mostly(u8::is_ascii_hexdigit, colons)
            && !is_time(word)
}

/// Whether a word looks drawn by lot, or holds a long number.
fn is_token(word: &str) -> bool {
    let (length, letters) = (word.len(), count(word, u8::is_ascii_alphabetic));
    let mixing = changes(word, u8::is_ascii_digit, u8::is_ascii_alphabetic)
        + changes(word, u8::is_ascii_alphabetic, u8::is_ascii_digit);
    let longest = word.split(|it: char| !it.is_alphanumeric()).map(str::len).max().unwrap_or(0);
    let lower = word.to_ascii_lowercase();
    length >= 7 && mixing >= 3
        || longest >= 10 && mixing >= 2
        || longest >= 16 && (mixing > 0 || count(word, u8::is_ascii_lowercase) == 0)
        || longest >= 28
        || length >= 12
            && humps(word) >= 3
            && 8 * humps(word) >= length
            && 4 * count(word, u8::is_ascii_uppercase) >= length
        || letters > 0 && digits(word) >= LEAST_DIGITS - 1
        || length >= 12 && KEY_PREFIXES.split(' ').any(|it| lower.starts_with(it))
}

fn is_secret_alone(word: &str) -> bool {
    let own = bare(word);
    is_e_mail(word) || !is_date(own) && !is_time(own) && (is_network_address(own) || is_token(own))
}

/// Whether a word is neither of a language nor a date, so that beside a secret it may be a part of that.
fn is_odd(word: &str) -> bool {
    let own = bare(word);
    let is_shouted = count(own, u8::is_ascii_lowercase) > 0
        && changes(own, u8::is_ascii_uppercase, u8::is_ascii_uppercase) > 0;
    (digits(own) > 0 || humps(own) > 0 || is_shouted)
        && !is_date(own)
        && !is_time(own)
        && !word.ends_with(':')
}

/// Whether `word` goes on from the secret before it, or leads up to the one after it, across a false space.
fn is_piece(word: &str, secret: &str, is_after: bool) -> bool {
    let [first, second] = if is_after { [secret, word] } else { [word, secret] };
    let own = bare(word);
    let is_open = first.ends_with(['@', '_', '-', '+', '/']) && first.len() > 1
        || second.starts_with(['@', '_', '.'])
        || is_after && (word.starts_with('+') || word.len() <= 3 && word.ends_with('='))
        || first.ends_with('.')
            && second.starts_with(|it: char| it.is_lowercase() || it.is_numeric());
    let is_in_brackets = if is_after { second.ends_with('>') } else { first.starts_with('<') };
    // An underscore or a dot is easily read as a space, and so is the gap between two letters.
    let is_unlisted = !own.is_empty() && !is_listed(SHORT_WORDS, own);
    let is_split_off = match (is_e_mail(secret), is_after) {
        (true, true) => {
            !is_listed(TOP_DOMAINS, bare(secret).rsplit('.').next().unwrap_or_default())
        }
        (true, false) => {
            is_unlisted && !secret.starts_with('<') && is_made_of(word, u8::is_ascii_lowercase, "")
        }
        (false, true) if is_token(bare(secret)) => {
            is_unlisted && (own.len() <= 2 || is_made_of(own, u8::is_ascii_uppercase, ""))
        }
        // A bank's sort code looks like a date.
        (false, _) => is_group(secret) && own.len() == 8 && is_date(own),
    };
    let goes_on = !first.ends_with([',', ';', ':', '=', '.']);
    is_open
        || is_in_brackets
        || goes_on
            && (is_split_off
                || is_odd(word)
                || own.contains(['_', '.']) && !is_time(own) && !is_date(own))
}

/// Whether the words before one make it the value of a label.
fn is_labelled(before: &[&str], word: &str) -> bool {
    let is_filler = |it: &&&str| bare(it).is_empty() || is_listed(FILLERS, bare(it));
    let fillers = before.iter().rev().take(3).take_while(is_filler).count();
    let Some(label) = before.len().checked_sub(fillers + 1).map(|at| bare(before[at])) else {
        return false;
    };
    let is_assigned = before[before.len() - 1].ends_with([':', '=']);
    let lower = label.to_ascii_lowercase();
    let names_key = KEY_LABELS.split(' ').any(|it| lower.ends_with(it));
    !bare(word).is_empty()
        && (lower == "bearer" && word.len() > 6
            || names_key && (is_assigned || is_odd(word))
            || is_listed(NUMBER_LABELS, label) && digits(word) >= 3 && is_odd(word))
}

/// Whether a word is a group of an IBAN or a licence key that begins with the word `first`.
fn is_in_blocks(first: &str, word: &str) -> bool {
    let is_block = |it: &str| {
        (1..=6).contains(&bare(it).len())
            && is_made_of(bare(it), u8::is_ascii_uppercase, "0123456789")
    };
    is_block(first)
        && bare(first).len() >= 4
        && is_odd(first)
        && !is_group(first)
        && (is_block(word) || is_group(word))
}

/// Marks each run of words that are secret together. `fits` takes a run's first word, and one that may be in it.
fn mark_runs(
    words: &[&str],
    marks: &mut [bool],
    fits: &dyn Fn(&str, &str) -> bool,
    is_secret: &dyn Fn(&str) -> bool,
) {
    let mut first = 0;
    while first < words.len() {
        let goes_on = |&at: &usize| {
            fits(words[first], words[at]) && (at == first || !words[at - 1].ends_with([',', ';']))
        };
        let end = first + (first..words.len()).take_while(goes_on).count();
        if is_secret(&words[first..end].concat()) {
            marks[first..end].fill(true);
        }
        first = end.max(first + 1);
    }
}

/// Judges the words of one cell. `before` ends the cell to its left, and `above` is a secret that ends the row above.
fn judge(words: &[&str], before: &[&str], above: Option<&str>) -> Vec<bool> {
    let all = [before, words].concat();
    let alone = |(at, word): (usize, &&str)| {
        is_secret_alone(word) || is_labelled(&all[..before.len() + at], word)
    };
    let mut marks = Vec::from_iter(words.iter().enumerate().map(alone));

    let is_long_number = |run: &str| {
        digits(run) > 0
            && digits(run) + run.matches(['*', '•', 'x', 'X']).count() >= LEAST_DIGITS
            && !is_date(bare(run))
    };
    mark_runs(words, &mut marks, &|_, word| is_group(word), &is_long_number);
    mark_runs(words, &mut marks, &is_in_blocks, &is_long_number);
    let is_in_address = |_: &str, word: &str| {
        is_made_of(word, u8::is_ascii_hexdigit, ":.,lO")
            && (digits(word) > 0 || word.contains(':'))
            && !is_time(bare(word))
    };
    mark_runs(words, &mut marks, &is_in_address, &|run| is_network_address(bare(run)));

    for at in 1..words.len() {
        let pair = &words[at - 1..=at];
        if pair.iter().all(|it| is_odd(it) && !is_group(it)) && is_token(&pair.concat())
            || pair[1] == "@"
            || pair[0].starts_with('@')
                && pair[0].ends_with('.')
                && pair[1].starts_with(char::is_lowercase)
        {
            marks[at - 1..=at].fill(true);
        }
    }
    if let Some((secret, word)) = above.zip(words.first()) {
        marks[0] |= is_piece(word, secret, true);
    }
    for at in 1..words.len() {
        marks[at] |= marks[at - 1] && is_piece(words[at], words[at - 1], true);
    }
    for at in (1..words.len()).rev() {
        marks[at - 1] |= marks[at] && is_piece(words[at - 1], words[at], false);
    }
    marks
}

/// Sets [`Word::is_secret`] in rows of lines.
pub fn mark(rows: &mut [Vec<Line>]) {
    let is_one_cell = |a: &Line, b: &Line| {
        a.region.spans_of(&b.region)[0][0] - a.region.sides[2] / 2.0 < CELL_GAP * a.region.sides[3]
    };
    // The secrets that end a cell of the row above, each with that cell's box.
    let mut above = Vec::new();
    for row in rows {
        let (mut before, mut ends) = (Vec::new(), Vec::new());
        for cell in row.chunk_by_mut(is_one_cell) {
            let region = cell[0].region.around(&cell[cell.len() - 1].region);
            let lower = region.moved([0.0, -region.sides[3]]);
            let wrapped = above.iter().find(|(other, _): &&(_, String)| lower.overlap(other) > 0.2);
            let mut words = Vec::from_iter(cell.iter_mut().flat_map(|line| &mut line.words));
            let texts = Vec::from_iter(words.iter().map(|it: &&mut Word| it.text.clone()));
            let [own, left] =
                [&texts, &before].map(|it| Vec::from_iter(it.iter().map(String::as_str)));
            let marks = judge(&own, &left, wrapped.map(|it| it.1.as_str()));
            for (word, _) in words.iter_mut().zip(&marks).filter(|it| *it.1) {
                let [x, y, width, height] = word.region.sides;
                let spare = (SPARE * height).ceil();
                (word.is_secret, word.region.sides) =
                    (true, [x - spare, y, width + 2.0 * spare, height]);
            }
            ends.extend(
                texts.last().filter(|_| marks.last() == Some(&true)).map(|it| (region, it.clone())),
            );
            before = texts;
        }
        above = ends;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each word that must be hidden begins with `^`.
    #[test]
    fn secrets_are_hidden_and_their_neighbours_are_not() {
        for line in [
            "Write to ^ana.k@example.org, or ^ana. ^k ^@example. ^org today",
            "Call ^+44 ^20 ^7946 ^0958 or ^(415) ^555-O132 before 17:30",
            "Card ^4111 ^1111 ^1111 ^1111, expires soon. The other is ^**** ^**** ^4242",
            "IBAN: ^GB29 ^NWBK ^6016 ^1331 ^9268 ^19 was charged $1,234,567.00 on 2026-03-14",
            "From ^10.0.0.1:8080 and ^192.168. ^1.5 and ^fe80::1ff:fe23 at 2026-03-14T09:26:53Z",
            "Request from ^2001:db8: ^19ad: ^c3d8: ^69e7 ^:: ^1 timed out on 2026 -03-14",
            "The desk ^<mo@example.org> and Desk ^<ana ^kovac@ ^ail ^example.org> wrote",
            "Reach ^j ^smith@example.com ^on(926) ^987-1460",
            "Account ^01-02-85 ^98485067, opened from ^1.31. ^169.231 on 14.03.2026",
            "Write to ^li.w ^ei@corp.example or ^ana ^kovac@mail.ex ^ample. ^org today",
            "Use ^AKIAX6Y626KKVW4N ^TFIT or ^ghp_Clo ^3WKEL ^N5hys4ArsR7c ^Th and ^QFf3yHmHnkst5xN4 ^+Y ^= in it",
            "I pasted ^LrhyCPHVBuH/tNqIFowd/150yhkytw= into it",
            "MAC ^00:1A:2B:3C:4D:5E since 14/03/2026 09:26:53.120",
            "export API_KEY= ^hunter and ^sk-proj-abcdefgh and ^AKIAIOSFODNNEXAMPLE",
            "The hash ^9f86d081884c is not ^xQpLmZrTbWkYs or ^ghp_Ab3 ^dEf9",
            "My password is ^Tr0ub4dor but the password is wrong. PIN ^4821",
            "Authorization: Bearer ^abcdefghij",
            "Version 2.14.1 of getElementById took 350 ms for 12 of 1,200 internationalization tests",
            "Order #48213 by @ana, see std::vector and utf8 on 3 March 2026",
        ] {
            let words = Vec::from_iter(line.split(' ').map(|it| it.trim_start_matches('^')));
            let marked = words
                .iter()
                .zip(judge(&words, &[], None))
                .map(|(it, is)| format!("{}{it}", if is { "^" } else { "" }));
            assert_eq!(Vec::from_iter(marked).join(" "), line);
        }
    }

    #[test]
    fn a_label_in_another_cell_and_a_key_that_wraps_count() {
        assert_eq!(judge(&["swordfish"], &["Password:"], None), [true]);
        assert_eq!(judge(&["x9Q", "and"], &[], Some("eyJhbGciOiJIUzI1")), [true, false]);
        assert_eq!(judge(&["Thanks"], &[], Some("eyJhbGciOiJIUzI1")), [false]);
    }
}
