//! The choices in reading a file.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::format::Format;
use crate::base::error::Result;
use crate::base::warning::{Warning, WarningCode};
use crate::data::array::Array;
use crate::data::axes;

/// How [`open`](super::open) reads a file. By default it reads all of it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Opening {
    /// Takes only an animation's first frame, or a stack's first page, with a warning.
    pub first_frame_only: bool,
    /// Takes the numbers in a picture's file as an array, so that no result is rounded or cut off.
    pub as_array: bool,
    /// Takes each page of a TIFF as a picture where it can be one, so that it can have regions.
    pub as_pictures: bool,
    /// Says that something is to be hidden. A TIFF's pages are then pictures too. Unless `as_pictures` is
    /// set as well, the file is refused if a page seems to be a smaller copy of another.
    pub is_for_hiding: bool,
    /// Takes equal pages as the slices of one stack, although the TIFF describes none.
    pub as_stack: bool,
    /// Names for an array's axes in place of its file's. With these, a TIFF is always an array.
    pub axes: Option<String>,
    /// The format that the file will be saved in, if that is chosen. Where it cannot hold all frames
    /// or pages, only the first is read.
    pub output_format: Option<Format>,
}

impl Opening {
    /// The refusal to hide anything in a file that was read in this way and gave these warnings, if one is due.
    pub(crate) fn refusal_to_hide(&self, warnings: &[Warning]) -> Option<String> {
        let finding = warnings.iter().find(|it| it.code == WarningCode::SmallerCopy)?;
        let advice = "Set the option frames to first to save only the first page, or to pages to save them all.";
        (!self.as_pictures).then(|| format!("{finding} {advice}"))
    }

    /// Gives an array the names that were asked for, if any were.
    pub(super) fn name_axes(&self, array: &mut Array) -> Result<()> {
        if let Some(names) = &self.axes {
            array.axes = Some(axes::parse_for(names, &array.shape)?);
            if let Some(calibration) = &mut array.origin.tiff.calibration {
                Arc::make_mut(calibration).is_named = true;
            }
        }
        Ok(())
    }

    pub(super) fn wants_pictures(&self) -> bool {
        self.as_pictures || self.is_for_hiding
    }
}
