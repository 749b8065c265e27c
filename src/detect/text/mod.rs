//! The text detector: PP-OCRv6 tiny, which is two networks.
//!
//! The `sweep` runs the first over the picture at several sizes. That marks the cores of lines, around which
//! `cores` fits a `TextBox` each. The second `reads` those lines as words, and `secrets` judges the words.

mod cores;
mod reading;
mod secrets;
mod sweep;
mod text_box;

#[cfg(all(test, not(target_arch = "wasm32")))]
pub use sweep::finest_chances;
pub use text_box::TextBox;

use super::network::{Network, Runner};
use crate::base::error::Result;
use crate::base::progress::Progress;

pub struct TextModel {
    pub detector: Network,
    pub recogniser: Network,
    /// The letter of each of the recogniser's outputs but the first, which stands for none.
    pub alphabet: Vec<char>,
}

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
    follows_space: bool,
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

/// The lines in a picture, in rows from the top. With `reads`, they have their words.
pub async fn find_lines(
    runner: &dyn Runner,
    model: &TextModel,
    reads: bool,
    progress: Progress<'_>,
) -> Result<Vec<Line>> {
    let share = if reads { 0.5 } else { 1.0 };
    let places = sweep::sweep(runner, &model.detector, progress.within(0.0, share)).await?;
    let lines = match reads {
        true => reading::read(runner, model, &places, progress.within(share, 1.0)).await?,
        false => places.iter().map(|it| Line { region: it.cover, words: Vec::new() }).collect(),
    };
    let mut rows = text_box::in_rows(lines, |line| line.region);
    secrets::mark(&mut rows);
    Ok(rows.into_iter().flatten().collect())
}
