//! The guard against saving an original in place of a result.

use crate::base::control::Control;
use crate::base::error::{Result, require};
use crate::base::warning::{Warning, WarningCode};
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
        let content = match self.filters.asked {
            0 => self.original(),
            _ => self.result(engine, &control.within(0.0, 0.0)).await?,
        };
        let mut file = file::encode_with(content, saving, control)?;
        let of_result = self.cache.latest.iter().flat_map(|it| it.report.warnings.clone());
        file.warnings.splice(..0, of_result);
        file.warnings.append(&mut self.cache.pending_warnings);
        file.warnings.extend(warning);
        Ok(file)
    }
}
