//! The searches for text and for the person in front.

use super::api::Engine;
use super::estimate::Estimate;
use super::search::{Held, Searched, Subject};
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::data::image::Image;
use crate::detect::models::Models;
use crate::detect::person::{Detail, find_person};
use crate::detect::pyramid;
use crate::detect::text::{Line, find_lines};
use crate::spec::shape::Shape;

impl Engine {
    /// Finds and reads the lines of text in an image, number plates and signs too. It needs the model `text`.
    pub async fn find_text(
        &mut self,
        image: &Image,
        models: &Models,
        control: &Control<'_>,
    ) -> Result<Searched<Vec<Line>>> {
        self.search_text(image.into(), models, true, control.progress()).await
    }

    pub(crate) async fn search_text(
        &mut self,
        mut subject: Subject<'_>,
        models: &Models,
        reads: bool,
        progress: Progress<'_>,
    ) -> Result<Searched<Vec<Line>>> {
        let (model, seen) = (models.text()?, pyramid::clearest(subject.image)?);
        let detector = async |held: Held<'_>| find_lines(&held, model, reads, progress).await;
        self.detect(
            subject.as_seen(&seen),
            Estimate::of_search(seen.width * seen.height),
            detector,
            progress,
        )
        .await
    }

    /// Gives a mask of the person.
    pub(crate) async fn search_person(
        &mut self,
        mut subject: Subject<'_>,
        models: &Models,
        detail: Detail,
        progress: Progress<'_>,
    ) -> Result<Searched<Shape>> {
        let (network, seen) = (models.person()?, pyramid::clearest(subject.image)?);
        let detector = async |held: Held<'_>| find_person(&held, network, detail, progress).await;
        self.detect(subject.as_seen(&seen), Estimate::of_person(), detector, progress).await
    }
}
