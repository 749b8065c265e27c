//! The searches of one picture, each made at most once.

use super::definition::Job;
use super::frame::Finds;
use super::search::image_to_search;
use crate::base::control::Control;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::warning::add_new;
use crate::data::content::Content;
use crate::detect::faces::search::Brief;
use crate::detect::models::Models;
use crate::detect::person::Detail;
use crate::detect::text::Line;
use crate::engine::{Backend, Engine, FoundFaces, Resident, Searched, Subject};
use crate::spec::shape::Shape;

/// What the searches of a picture have found so far.
#[derive(Default)]
pub struct Findings {
    faces: Option<FoundFaces>,
    /// The lines, and whether they were read.
    lines: Option<(Searched<Vec<Line>>, bool)>,
    person: Option<Searched<Shape>>,
}

pub struct StillSearch<'a> {
    pub engine: &'a mut Engine,
    pub content: &'a Content,
    /// Where the picture stays on a GPU, if it is kept.
    pub resident: Option<&'a mut Option<Resident>>,
    pub findings: &'a mut Findings,
    pub models: &'a Models,
}

impl StillSearch<'_> {
    pub async fn faces(&mut self, progress: Progress<'_>) -> Result<&FoundFaces> {
        let subject = Subject {
            image: image_to_search(self.content)?,
            resident: self.resident.as_deref_mut(),
        };
        let found = match self.findings.faces.take() {
            Some(found) => found,
            None => {
                Box::pin(self.engine.search(subject, self.models.faces()?, &Brief::STILL, progress))
                    .await?
                    .into_faces()?
            }
        };
        Ok(self.findings.faces.insert(found))
    }

    pub async fn lines(
        &mut self,
        reads: bool,
        progress: Progress<'_>,
    ) -> Result<&Searched<Vec<Line>>> {
        let subject = Subject {
            image: image_to_search(self.content)?,
            resident: self.resident.as_deref_mut(),
        };
        let found = match self.findings.lines.take().filter(|(_, was_read)| *was_read || !reads) {
            Some(found) => found,
            None => (
                Box::pin(self.engine.search_text(subject, self.models, reads, progress)).await?,
                reads,
            ),
        };
        Ok(&self.findings.lines.insert(found).0)
    }

    pub async fn person(
        &mut self,
        detail: Detail,
        progress: Progress<'_>,
    ) -> Result<&Searched<Shape>> {
        let subject = Subject {
            image: image_to_search(self.content)?,
            resident: self.resident.as_deref_mut(),
        };
        let found = match self.findings.person.take() {
            Some(found) => found,
            None => {
                Box::pin(self.engine.search_person(subject, self.models, detail, progress)).await?
            }
        };
        Ok(self.findings.person.insert(found))
    }

    /// The faces and the text that a job looks for, and what searched last.
    pub async fn for_job(&mut self, job: &Job, control: &Control<'_>) -> Result<(Finds, Backend)> {
        let (mut finds, mut backend, progress) =
            (Finds::default(), Backend::Cpu, control.progress());
        let (for_faces, for_text) = (job.searches_for_faces(), job.searches_for_text());
        let parts = usize::from(for_faces) + usize::from(for_text);
        if for_faces {
            let found = self
                .faces(progress.part(0, parts))
                .await?
                .clone()
                .with_min_score(job.min_score())?;
            (finds.faces, finds.warnings, backend) =
                (Some(found.faces), found.warnings, found.backend);
        }
        if for_text {
            let lines = self.lines(job.reads_text(), progress.part(parts - 1, parts)).await?;
            finds.add_lines(&lines.found);
            add_new(&mut finds.warnings, lines.warnings.iter().cloned());
            backend = lines.backend;
        }
        Ok((finds, backend))
    }

    /// Adds the person, if the job looks for one.
    pub async fn add_person(
        &mut self,
        job: &Job,
        detail: Detail,
        finds: &mut Finds,
        control: &Control<'_>,
    ) -> Result<()> {
        if job.searches_for_person() {
            let person = self.person(detail, control.progress().silent()).await?;
            finds.person = Some(person.found.clone());
            add_new(&mut finds.warnings, person.warnings.iter().cloned());
        }
        Ok(())
    }

    /// The edit of a picture that stands alone.
    #[cfg(bindings)]
    pub async fn edit(
        mut self,
        job: &Job,
        detail: Detail,
        control: &Control<'_>,
    ) -> Result<super::frame::FrameEdit> {
        let (mut finds, _) = self.for_job(job, &job.searching(control)).await?;
        self.add_person(job, detail, &mut finds, &job.filtering(control)).await?;
        job.edit_with(finds, self.content.plane_size())
    }
}
