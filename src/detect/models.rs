//! The weights of all detectors, each read from its file.

use std::fmt;
use std::sync::Arc;

use super::faces::model::Model as FaceModel;
use super::model_file::{body_of, sections_of};
use super::network::Network;
use super::text::TextModel;
use crate::base::error::{Error, Result};

/// The detectors' weights. They are not a part of the crate: `python3 scripts/models` gets them.
#[derive(Clone, Default)]
pub struct Models {
    pub(crate) faces: Option<Arc<FaceModel>>,
    text: Option<Arc<TextModel>>,
    person: Option<Arc<Network>>,
}

impl fmt::Debug for Models {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Models").finish_non_exhaustive()
    }
}

impl Models {
    /// Adds a model from the bytes of its file. The `name` is `faces`, `text` or `person`, as the file's is.
    pub fn with(mut self, name: &str, file: &[u8]) -> Result<Self> {
        match (name, &sections_of(body_of(name, file))[..]) {
            ("faces", _) => self.faces = Some(FaceModel::from_file(file)?.into()),
            ("person", [ops, weights]) => {
                self.person = Some(Network::from_sections(ops, weights).into());
            }
            ("text", [detector_ops, detector_weights, ops, weights, alphabet]) => {
                self.text = Some(Arc::new(TextModel {
                    detector: Network::from_sections(detector_ops, detector_weights),
                    recogniser: Network::from_sections(ops, weights),
                    alphabet: String::from_utf8_lossy(alphabet).chars().collect(),
                }));
            }
            _ => {
                return Err(Error::Invalid(format!(
                    "This is not the model {name}.bin, or it is damaged. gpublur's scripts/models makes that file."
                )));
            }
        }
        Ok(self)
    }

    pub(crate) fn faces(&self) -> Result<&FaceModel> {
        needed("faces", &self.faces)
    }

    pub(crate) fn text(&self) -> Result<&TextModel> {
        needed("text", &self.text)
    }

    pub(crate) fn person(&self) -> Result<&Network> {
        needed("person", &self.person)
    }
}

fn needed<'a, T>(name: &str, model: &'a Option<Arc<T>>) -> Result<&'a T> {
    model.as_deref().ok_or_else(|| {
        Error::Invalid(format!(
            "This search needs the detector's weights, {name}.bin. gpublur's scripts/models makes that file."
        ))
    })
}
