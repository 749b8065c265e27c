//! Lines and their words, as a search gives them.

use super::text_box::TextBox;

/// A line of text, a number plate or a sign.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// A box that covers all of it.
    pub region: TextBox,
    /// Empty if it was not read, or could not be. The words' boxes together cover the line's.
    pub words: Vec<Word>,
}

/// A part of a line between spaces. A label such as `KEY=` is a word of its own.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Word {
    /// Its part of the line's box.
    pub region: TextBox,
    /// What was read, often with a wrong letter or two.
    pub text: String,
    /// Whether it looks like a part of an address, a number or a key.
    pub is_secret: bool,
    pub(super) follows_space: bool,
}

impl Line {
    /// What was read.
    pub fn text(&self) -> String {
        let parts =
            self.words.iter().flat_map(|it| [if it.follows_space { " " } else { "" }, &it.text]);
        parts.collect()
    }

    /// A box for each run of secret words.
    pub fn secrets(&self) -> impl Iterator<Item = TextBox> {
        let runs = self.words.split(|word| !word.is_secret);
        runs.filter_map(|run| Some(run.first()?.region.around(&run.last()?.region)))
    }
}
