//! The threads that filter. An engine cannot leave its thread, so frames are sent to it.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use web_time::Instant;

use super::devices::Choice;
use super::recipe::Recipe;
use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::timings::since;
use crate::data::content::Content;
use crate::engine::{Backend, Engine, Filtered, FoundFaces};
use crate::spec::options::Options;

/// A frame, and what the recipe made of it.
pub struct Edited {
    pub original: Content,
    pub options: Options,
    pub filtered: Filtered,
    /// With the milliseconds that the search took.
    pub found: Option<(FoundFaces, f64)>,
}

enum Reply {
    Progress(f64),
    Done(Box<Result<Edited>>),
}

type Request = (Content, Sender<Reply>);

/// The threads end when this is dropped.
pub struct Engines(Sender<Request>);

impl Engines {
    /// Starts a thread for each choice, and waits until all have their devices. Gives their warnings too.
    /// A small file is not worth cutting up, so the CPU's cores take several `files` at once.
    pub fn start<'a>(
        scope: &'a Scope<'a, '_>,
        choices: Vec<Choice>,
        files: usize,
        recipe: &'a Recipe,
    ) -> Result<(Self, Vec<String>)> {
        let ((requests, queue), (opened, openings)) = (mpsc::channel(), mpsc::channel());
        let (queue, count) = (Arc::new(Mutex::new(queue)), choices.len());
        for (choice, opened) in choices.into_iter().zip(std::iter::repeat_n(opened, count)) {
            let queue = queue.clone();
            scope.spawn(move || {
                let engine = pollster::block_on(choice.open());
                _ = opened
                    .send(engine.as_ref().map(|it| it.warnings().to_vec()).map_err(Error::clone));
                drop(opened);
                let Ok(mut engine) = engine else { return };
                if engine.backend() == Backend::Gpu {
                    return serve(&mut engine, &queue, recipe);
                }
                for share in choice.shares(engine.backend(), files) {
                    let queue = queue.clone();
                    scope.spawn(move || {
                        let mut engine = pollster::block_on(share.open()).expect("a CPU opens");
                        serve(&mut engine, &queue, recipe);
                    });
                }
            });
        }
        let warnings: Vec<_> = openings.iter().collect::<Result<_>>()?;
        Ok((Self(requests), warnings.concat()))
    }

    /// Waits for the next free engine to edit a frame. `watch` gets the share done.
    pub fn edit(&self, frame: Content, watch: &mut dyn FnMut(f64)) -> Result<Edited> {
        let (sender, replies) = mpsc::channel();
        _ = self.0.send((frame, sender));
        for reply in replies {
            match reply {
                Reply::Progress(done) => watch(done),
                Reply::Done(edited) => return *edited,
            }
        }
        Err(Error::Gpu("the engine's thread has ended.".into()))
    }
}

fn serve(engine: &mut Engine, queue: &Mutex<Receiver<Request>>, recipe: &Recipe) {
    let next = || queue.lock().ok()?.recv().ok();
    while let Some((frame, replies)) = next() {
        let control = Control::default().on_progress(|done| {
            _ = replies.send(Reply::Progress(done));
            ControlFlow::Continue(())
        });
        let edited = pollster::block_on(edit(engine, frame, recipe, &control));
        _ = replies.send(Reply::Done(Box::new(edited)));
    }
}

async fn edit(
    engine: &mut Engine,
    original: Content,
    recipe: &Recipe,
    control: &Control<'_>,
) -> Result<Edited> {
    let (started, mut found) = (Instant::now(), None);
    if let Some((weights, _)) = &recipe.faces {
        let no_image = || {
            Error::Invalid("Faces are found in pictures, and this is an array. For a TIFF's first page, pass --frames first.".into())
        };
        let image = original.as_image().ok_or_else(no_image)?;
        found = Some((engine.find_faces(image, weights, control).await?, since(started)));
    }
    let options = recipe.options(found.as_ref().map_or(&[], |(found, _)| &found.faces));
    let filtered = engine.filter_with(&original, &options, control).await?;
    Ok(Edited { original, options, filtered, found })
}
