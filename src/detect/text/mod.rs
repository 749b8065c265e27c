//! The text detector: PP-OCRv6 tiny, which is two networks.
//!
//! The `sweep` runs the first over the picture at several sizes. That marks the cores of lines, around which
//! `cores` fits a `TextBox` each. The second `reads` those lines as words, and `secrets` judges the words.

mod cores;
mod line;
mod reading;
mod secrets;
mod sweep;
mod text_box;

pub use line::{Line, Word};
pub use reading::TextModel;
#[cfg(all(test, not(target_arch = "wasm32")))]
pub use sweep::finest_chances;
pub use text_box::TextBox;

use super::network::Runner;
use crate::base::error::Result;
use crate::base::progress::Progress;

/// The lines in a picture, in rows from the top. With `reads`, they have their words.
pub async fn find_lines(
    runner: &dyn Runner,
    model: &TextModel,
    reads: bool,
    progress: Progress<'_>,
) -> Result<Vec<Line>> {
    let share = if reads { 0.5 } else { 1.0 };
    let places = sweep::sweep(runner, &model.detector, progress.within(0.0, share)).await?;
    let (to_read, rest): (Vec<_>, Vec<_>) =
        places.iter().partition(|it| reads || it.is_doubtful(runner.size()));
    let mut lines = reading::read(runner, model, &to_read, progress.within(share, 1.0)).await?;
    if !reads {
        lines.iter_mut().for_each(|line| line.words.clear());
    }
    lines.extend(rest.iter().map(|it| Line { region: it.cover, words: Vec::new() }));
    let mut rows = text_box::in_rows(lines, |line| line.region);
    secrets::mark(&mut rows);
    Ok(rows.into_iter().flatten().collect())
}
