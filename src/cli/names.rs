//! Gives the outputs in a folder distinct names, before any work. So no two race for a name, and a later
//! run knows which are done.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use gpublur::file::Format;
use gpublur::video::VideoFormat;

use crate::kinds::extension_of;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum OutputFormat {
    Picture(Format),
    Video(VideoFormat),
}

impl OutputFormat {
    /// The format that a path's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = &extension_of(path);
        let picture = Format::from_extension(extension).map(Self::Picture);
        picture.or(VideoFormat::from_extension(extension).map(Self::Video))
    }

    fn extensions(self) -> Vec<&'static str> {
        match self {
            Self::Picture(format) => format.extensions().into(),
            Self::Video(format) => vec![format.extension()],
        }
    }
}

/// The name of an output. Its extension may be known only once its input is decoded.
pub struct Name {
    /// The name for the format that the input's own extension stands for, if the output may have that.
    own: Option<PathBuf>,
    /// What any other extension is added to.
    stem: OsString,
    others: Vec<&'static str>,
    /// Whether another input would have had this name, but for this one.
    pub is_contested: bool,
}

fn joined(stem: &OsString, extension: &str) -> PathBuf {
    OsString::from_iter([stem.as_os_str(), ".".as_ref(), extension.as_ref()]).into()
}

impl Name {
    /// The name of a file with this extension.
    pub fn with(&self, extension: &str) -> PathBuf {
        let other = joined(&self.stem, extension);
        self.own
            .clone()
            .filter(|own| OutputFormat::of(own) == OutputFormat::of(&other))
            .unwrap_or(other)
    }

    /// Every name that the output may get.
    pub fn all(&self) -> impl Iterator<Item = PathBuf> {
        self.own.clone().into_iter().chain(self.others.iter().map(|it| joined(&self.stem, it)))
    }
}

/// Takes each input's name and the formats that its output may have. An input that keeps its format keeps
/// its name, or gets a number if an earlier one has that. Any other gets a new extension, after its old one
/// if the name would else be taken.
pub fn settle(inputs: &[(&Path, Vec<OutputFormat>)]) -> Vec<Name> {
    // Many disks ignore case.
    let folded = |path: &Path| path.to_string_lossy().to_lowercase();
    let kept = |(name, formats): &(&Path, Vec<OutputFormat>)| {
        OutputFormat::of(name).filter(|it| formats.contains(it))
    };
    let mut taken: HashSet<_> =
        inputs.iter().filter(|it| kept(it).is_some()).map(|it| folded(it.0)).collect();
    let (mut given, mut contested, mut numbers) = (HashSet::new(), HashSet::new(), HashMap::new());
    let name_of = |input @ &(name, ref formats): &(&Path, Vec<OutputFormat>)| {
        let (stem, number) =
            (name.with_extension("").into_os_string(), numbers.entry(folded(name)).or_insert(1));
        let mut numbered = std::iter::repeat_with(|| {
            *number += 1;
            OsString::from_iter([stem.as_os_str(), format!("-{number}").as_ref()])
        });
        let mut claim = |stem: &OsString, extensions: &[&str]| {
            let all = Vec::from_iter(extensions.iter().map(|it| folded(&joined(stem, it))));
            let is_free = !all.iter().any(|it| taken.contains(it));
            if is_free {
                taken.extend(all)
            } else {
                contested.extend(all)
            }
            is_free
        };
        let own = kept(input).map(|_| {
            let extension = &name.extension().unwrap_or_default().to_string_lossy();
            if given.insert(name.to_owned()) || claim(&stem, &[extension]) {
                return name.into();
            }
            joined(
                &numbered.find(|it| claim(it, &[extension])).expect("numbers never end"),
                extension,
            )
        });
        let others = Vec::from_iter(
            formats.iter().filter(|&&it| Some(it) != kept(input)).flat_map(|it| it.extensions()),
        );
        let mut stems = [stem.clone(), name.into()].into_iter().chain(numbered);
        Name {
            own,
            stem: stems.find(|it| claim(it, &others)).expect("numbers never end"),
            others,
            is_contested: false,
        }
    };
    let names = Vec::from_iter(inputs.iter().map(name_of));
    let marked = |name: Name| {
        let is_contested = name.all().any(|it| contested.contains(&folded(&it)));
        Name { is_contested, ..name }
    };
    names.into_iter().map(marked).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_outputs_can_get_one_name() {
        let [png, jpeg, gif] = [Format::Png, Format::Jpeg, Format::Gif].map(OutputFormat::Picture);
        let mp4 = OutputFormat::Video(VideoFormat::Mp4);
        let (inputs, expected): (Vec<_>, Vec<_>) = [
            ("scan.bmp", vec![png], "scan.bmp.png"),
            ("scan.PNG", vec![png], "scan.PNG"),
            ("scan.PNG", vec![png], "scan-3.PNG"),
            ("scan-2.png", vec![png], "scan-2.png"),
            ("scan.gif", vec![gif, png], "scan.gif scan.gif.png"),
            ("live.heic", vec![jpeg, png], "live.jpg live.png"),
            ("live.avi", vec![mp4], "live.mp4"),
            ("live.mts", vec![mp4], "live.mts.mp4"),
            ("live.mts", vec![mp4], "live-2.mp4"),
            ("v1.2.bmp", vec![png], "v1.2.png"),
        ]
        .into_iter()
        .map(|(name, formats, expected)| ((Path::new(name), formats), expected))
        .unzip();
        let shown =
            |name: &Name| Vec::from_iter(name.all().map(|it| it.display().to_string())).join(" ");
        assert_eq!(Vec::from_iter(settle(&inputs).iter().map(shown)), expected);
    }
}
