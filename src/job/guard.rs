//! The guard against saving an original in place of a result.

use std::borrow::Cow;

use super::floats;
use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::base::warning::{Warning, WarningCode};
use crate::data::content::Content;
use crate::engine::{Engine, FilterCount, Picture};
use crate::file::{self, Encoded, Saving};

/// What to warn of in a save. It is refused if filters were asked for and none succeeded: whoever
/// overlooks that would otherwise publish what they meant to hide.
pub fn check_saved(FilterCount { asked, last_succeeded }: FilterCount) -> Result<Option<Warning>> {
    if asked == 0 {
        let sentence = "No filter has been applied, so the file holds the original picture.";
        return Ok(Some(WarningCode::OriginalSaved.with(sentence)));
    }
    require!(
        last_succeeded > 0,
        "Nothing was saved: no filter has succeeded, so the file would hold the original."
    );
    let sentence = "The last filter did not succeed, so the file holds the result before it.";
    Ok((last_succeeded < asked).then(|| WarningCode::EarlierResultSaved.with(sentence)))
}

impl Picture {
    /// Encodes the result. That is refused if every [`filter`](Picture::filter) so far has failed, and
    /// a warning says if the file holds the original or an earlier result. The result's own warnings are
    /// repeated.
    pub async fn save(
        &mut self,
        engine: &mut Engine,
        saving: &Saving,
        control: &Control<'_>,
    ) -> Result<Encoded> {
        let warning = check_saved(self.filters)?;
        let content = self.output(engine, saving, &control.within(0.0, 0.0)).await?;
        let mut file = file::encode_with(&content, saving, control)?;
        drop(content);
        let of_result = self.cache.latest.iter().flat_map(|it| it.report.warnings.clone());
        file.warnings.splice(..0, of_result);
        file.warnings.append(&mut self.cache.pending_warnings);
        file.warnings.extend(warning);
        Ok(file)
    }

    /// What the file is to hold: the result, or before any filter the original.
    async fn output(
        &mut self,
        engine: &mut Engine,
        saving: &Saving,
        control: &Control<'_>,
    ) -> Result<Cow<'_, Content>> {
        Ok(match self.result_in_floats(engine, saving, control).await? {
            Some(floats) => Cow::Owned(floats),
            None if self.filters.asked == 0 => Cow::Borrowed(self.original()),
            None => Cow::Borrowed(self.result(engine, control).await?),
        })
    }

    /// The latest filter done again in floats, if the file can hold what the picture's levels cannot.
    pub(crate) async fn result_in_floats(
        &self,
        engine: &mut Engine,
        saving: &Saving,
        control: &Control<'_>,
    ) -> Result<Option<Content>> {
        let Some(options) = self.cache.latest.as_ref().map(|it| &it.options) else {
            return Ok(None);
        };
        let Some(array) = floats::widened(&self.original, options, saving)? else {
            return Ok(None);
        };
        Ok(Some(Box::pin(engine.filter_with(&array, options, control)).await?.content))
    }
}
