//! The threads that filter. An engine cannot leave its thread, so open files are sent to it.

use std::ops::ControlFlow;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread::Scope;

use gpublur::file::Document;
use gpublur::{Backend, Control, EditedFile, Engine, Error, Job, Result, Setup, Warning};

use crate::devices;

enum Reply {
    Progress(f64),
    Done(Box<Result<EditedFile>>),
}

type Request = (Document, Sender<Reply>);

/// The threads end when this is dropped.
pub struct Engines(Sender<Request>);

impl Engines {
    /// Starts a thread for each set-up, and waits until all have their devices. Gives their warnings too.
    /// A small file is not worth cutting up, so the CPU's cores take several `files` at once.
    pub fn start<'a>(
        scope: &'a Scope<'a, '_>,
        setups: Vec<Setup>,
        files: usize,
        job: &'a Job,
    ) -> Result<(Self, Vec<Warning>)> {
        let ((requests, queue), (opened, openings)) = (mpsc::channel(), mpsc::channel());
        let (queue, count) = (Arc::new(Mutex::new(queue)), setups.len());
        for (setup, opened) in setups.into_iter().zip(std::iter::repeat_n(opened, count)) {
            let queue = queue.clone();
            scope.spawn(move || {
                let engine = pollster::block_on(Engine::with_setup(&setup));
                _ = opened
                    .send(engine.as_ref().map(|it| it.warnings().to_vec()).map_err(Error::clone));
                drop(opened);
                let Ok(mut engine) = engine else { return };
                if engine.backend() == Backend::Gpu {
                    return serve(&mut engine, &queue, job);
                }
                for share in devices::per_core(&setup, engine.backend(), files) {
                    let queue = queue.clone();
                    scope.spawn(move || {
                        let mut engine =
                            pollster::block_on(Engine::with_setup(&share)).expect("a CPU opens");
                        serve(&mut engine, &queue, job);
                    });
                }
            });
        }
        let warnings: Vec<_> = openings.iter().collect::<Result<_>>()?;
        Ok((Self(requests), warnings.concat()))
    }

    /// Waits for the next free engine to edit a file. `watch` gets the share done.
    pub fn edit(&self, document: Document, watch: &mut dyn FnMut(f64)) -> Result<EditedFile> {
        let (sender, replies) = mpsc::channel();
        _ = self.0.send((document, sender));
        for reply in replies {
            match reply {
                Reply::Progress(done) => watch(done),
                Reply::Done(edited) => return *edited,
            }
        }
        Err(Error::Gpu("the engine's thread has ended.".into()))
    }
}

fn serve(engine: &mut Engine, queue: &Mutex<Receiver<Request>>, job: &Job) {
    let next = || queue.lock().ok()?.recv().ok();
    while let Some((document, replies)) = next() {
        let control = Control::default().on_progress(|done| {
            _ = replies.send(Reply::Progress(done));
            ControlFlow::Continue(())
        });
        let edited = pollster::block_on(job.edit(engine, document, &control));
        _ = replies.send(Reply::Done(Box::new(edited)));
    }
}
