//! Warnings: a stable code for programs, and a sentence for people.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

/// What a [`Warning`] is about. A code keeps its meaning in every release, and is written in kebab
/// case, as in `no-face`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum WarningCode {
    /// Faces were looked for, and none was found.
    NoFace,
    /// Text was looked for, and none was found.
    NoText,
    /// Secrets were looked for, and none was found.
    NoSecret,
    /// The person in front was looked for, and nobody was found.
    NoPerson,
    /// Regions were to be hidden, and there is none.
    NothingHidden,
    /// An effect is too weak for the size of its region.
    WeakEffect,
    /// A region covers no pixel of the picture.
    MisplacedRegion,
    /// With `overlap: later`, a weak region uncovers what a stronger one hid.
    Uncovered,
    /// A page seems to be a smaller copy of another, where a region would miss its subject.
    SmallerCopy,
    /// Pixels of alpha 0 still hold a picture.
    InvisiblePicture,
    /// An option was given that has no effect here.
    UnusedOption,
    /// No filter was applied, so the saved file holds the original.
    OriginalSaved,
    /// The last filter failed, so the saved file holds an earlier result.
    EarlierResultSaved,

    /// Results may lie outside a picture's levels, and are cut off there.
    ValuesClipped,
    /// Cells without data were taken as a picture's pixels.
    NoDataFiltered,
    /// The GPU's float32 is less precise than the data or the stencil needs.
    LowPrecision,

    /// Of several frames, pages or pictures, only the first is used.
    FirstFrameOnly,
    /// A TIFF's description does not fit its pages, so each page is taken alone.
    AxesLost,
    /// Samples were rounded to fewer bits.
    DepthReduced,
    /// Transparency was removed or simplified.
    TransparencyLost,
    /// Channels were dropped or added.
    ChannelsChanged,
    /// Colours were converted, or their profile was dropped or cannot be shown.
    ColorsChanged,
    /// The resolution was dropped.
    ResolutionLost,
    /// An animation may play more slowly.
    TimingChanged,
    /// A lossy original was saved as lossless, and may be much larger.
    LargerFile,
    /// The browser decoded the picture, to 8-bit sRGB.
    BrowserDecoded,
    /// Metadata was removed from a video.
    MetadataRemoved,
    /// Some of a video's frames are missing or could not be decoded.
    FramesLost,
    /// A video's sound was left out.
    SoundLost,
    /// A video was written with a codec that fewer players open, or its sound was encoded again.
    CodecChanged,

    /// The CPU did work that was meant for a GPU.
    CpuUsed,
    /// A GPU or a worker failed, and the work was done in another way. The result is right.
    Recovered,
}

impl WarningCode {
    /// Whether it says that there is nothing of some kind.
    pub(crate) fn is_of_absence(self) -> bool {
        matches!(
            self,
            Self::NoFace | Self::NoText | Self::NoSecret | Self::NoPerson | Self::NothingHidden
        )
    }

    /// A warning with this code.
    pub(crate) fn with(self, message: impl Into<String>) -> Warning {
        Warning { code: self, message: message.into() }
    }
}

/// Writes the code in kebab case.
impl fmt::Display for WarningCode {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Something that did not go as the caller may expect. It dereferences to its sentence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    /// What it is about, for a program to act on.
    pub code: WarningCode,
    /// The sentence for people. Its wording may change in any release.
    pub message: String,
}

impl Deref for Warning {
    type Target = str;

    fn deref(&self) -> &str {
        &self.message
    }
}

/// This lets a list of warnings be joined like a list of strings.
impl Borrow<str> for Warning {
    fn borrow(&self) -> &str {
        &self.message
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

/// Appends the warnings that the list does not hold yet.
pub fn add_new(list: &mut Vec<Warning>, warnings: impl IntoIterator<Item = Warning>) {
    for warning in warnings {
        if !list.contains(&warning) {
            list.push(warning);
        }
    }
}

/// For serde's `flatten` and `serialize_with`. Writes warnings as every report in JSON holds them: the
/// sentences in `warnings`, and at the same places their codes in `warningCodes`.
pub fn serialize_warnings<S: Serializer>(
    warnings: &[Warning],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(2))?;
    map.serialize_entry("warnings", &Vec::from_iter(warnings.iter().map(|it| &it.message)))?;
    map.serialize_entry("warningCodes", &Vec::from_iter(warnings.iter().map(|it| it.code)))?;
    map.end()
}
