//! Takes one file from its input to its output. Several of these run at once, so that reading and
//! writing go on while an engine filters.

use web_time::Instant;

use super::document::Document;
use super::engines::{Edited, Engines};
use super::inputs::Input;
use super::outcome::Outcome;
use super::outputs::Outputs;
use super::recipe::Recipe;
use crate::base::error::{Result, require};
use crate::base::timings::since;
use crate::data::content::Content;

pub struct Job<'a> {
    pub recipe: &'a Recipe,
    pub engines: &'a Engines,
    pub outputs: &'a Outputs,
}

impl Job<'_> {
    /// `watch` gets the share done.
    pub fn run(&self, input: &Input, watch: &mut dyn FnMut(f64)) -> Outcome {
        let (started, mut outcome) = (Instant::now(), Outcome::new(&input.path));
        outcome.error =
            self.convert(input, &mut outcome, watch).err().map(|error| error.to_string());
        outcome.timings.total = since(started);
        outcome
    }

    fn convert(
        &self,
        input: &Input,
        outcome: &mut Outcome,
        watch: &mut dyn FnMut(f64),
    ) -> Result<()> {
        let started = Instant::now();
        let mut document = Document::decode(&input.read()?, self.recipe, outcome)?;
        outcome.timings.decode = since(started);
        let format = self.outputs.format.unwrap_or(document.format);
        if let Some(path) = self.outputs.path(input, format, None) {
            self.outputs.check(&path)?;
        }

        let (count, mut faceless) = (document.frames.len(), 0);
        for (number, frame) in std::mem::take(&mut document.frames).into_iter().enumerate() {
            let watch = &mut |done| watch((number as f64 + done) / count as f64);
            let edited = self.engines.edit(frame, watch)?;
            faceless += usize::from(edited.found.as_ref().is_some_and(|it| it.0.faces.is_empty()));
            document.frames.push(self.accept(edited, outcome)?);
        }
        outcome.warn(match faceless {
            0 => None,
            _ if faceless == count => Some("No face was found, so none is hidden.".into()),
            _ => Some(format!(
                "No face was found in {faceless} of the {count} frames, so any there is left showing. \
                 Unlike this command, the page follows a face from frame to frame."
            )),
        });

        let started = Instant::now();
        let file = document.encode(&self.recipe.saving(format)?)?;
        outcome.warn(file.warnings);
        let path =
            self.outputs.path(input, format, Some(file.extension)).expect("the ending is known");
        self.outputs.write(&path, &file.bytes)?;
        (outcome.output, outcome.timings.encode) = (Some(path), since(started));
        Ok(())
    }

    /// Takes note of a frame's edit, verifies it if asked to, and gives its result.
    fn accept(&self, edited: Edited, outcome: &mut Outcome) -> Result<Content> {
        let Edited { original, options, filtered, found } = edited;
        outcome.note(&filtered.report);
        if self.recipe.has_raw_kernel && original.as_image().is_some() {
            outcome.warn(Some(
                "A picture's result is cut off at black and white. With --array, a grey one keeps every value.".into(),
            ));
        }
        if let (Some((found, milliseconds)), Some(image)) = (found, original.as_image()) {
            if self.recipe.is_too_weak(&found.faces, image)? {
                outcome.warn(Some(
                    "The effect is too weak for a face here, which may stay recognisable. With --faces \
                     alone, each face gets a blur that suits its size."
                        .into(),
                ));
            }
            outcome.faces.get_or_insert_default().extend(found.faces);
            outcome.timings.faces += milliseconds;
            outcome.warn(found.warnings);
        }
        if self.recipe.verifies {
            let started = Instant::now();
            let verdict = pollster::block_on(filtered.verify(&original, &options))?;
            outcome.timings.verify += since(started);
            let (passed, error, tolerance) = (verdict.passed, verdict.max_error, verdict.tolerance);
            if !passed || outcome.verdict.as_ref().is_none_or(|worst| worst.max_error < error) {
                outcome.verdict = Some(verdict);
            }
            require!(
                passed,
                "The result is {error} off the serial reference, where {tolerance} is allowed, so it was not written."
            );
        }
        Ok(filtered.content)
    }
}
