//! Chromium's software adapter takes up to ten seconds to compile a shader. So in a browser the
//! tests pass one GPU engine on, with its compiled shaders.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use gpublur::testing::{self, Forced};
use gpublur::{Backend, Engine};

use crate::support;

thread_local! {
    static IDLE: Cell<Option<Engine>> = const { Cell::new(None) };
}

pub struct Lent {
    engine: Option<Engine>,
    is_passed_on: bool,
}

/// Like [`support::engine`], for a test that leaves the engine sound and needs no unused device.
pub async fn lent_engine(backend: Backend, forced: Forced) -> Lent {
    let is_passed_on =
        cfg!(target_arch = "wasm32") && backend == Backend::Gpu && forced.default_limits;
    let mut engine = match is_passed_on.then(|| IDLE.take()).flatten() {
        Some(engine) => engine,
        None => support::engine(backend, forced).await,
    };
    testing::force(&mut engine, forced);
    testing::plant(&mut engine, None);
    Lent { engine: Some(engine), is_passed_on }
}

impl Drop for Lent {
    fn drop(&mut self) {
        if self.is_passed_on {
            IDLE.set(self.engine.take());
        }
    }
}

impl Deref for Lent {
    type Target = Engine;

    fn deref(&self) -> &Engine {
        self.engine.as_ref().unwrap()
    }
}

impl DerefMut for Lent {
    fn deref_mut(&mut self) -> &mut Engine {
        self.engine.as_mut().unwrap()
    }
}
