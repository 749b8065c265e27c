//! What all calls of a process share: the engines, the cores, and the way to Python's signals and errors.

use std::cell::{Cell, RefCell};
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyMemoryError, PyOSError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::base::control::Control;
use crate::base::error::{Error, Result};
use crate::base::parallel::{self, locked};
use crate::base::warning::{Warning, WarningCode};
use crate::engine::{Backend, Setup};
use crate::gpu::{AdapterId, numbered_adapters};
use crate::job::Engines;
use crate::options::fields;

/// Looking for a signal takes the GIL, so it is done only this often.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);
const AFTER_FORK: &str = "this process was forked while another thread was using the GPU, and no driver survives that. \
                          Start processes by spawn or forkserver.";

/// It is locked only under the GIL, and so never at a fork.
static SESSION: Mutex<Session> = Mutex::new(Session {
    process: 0,
    engines: Vec::new(),
    has_lost_gpu: false,
    owes_warning: false,
});

struct Session {
    process: u32,
    /// Those of each `GPUBLUR_DEVICE` so far. Each call that runs holds one more count of its own.
    engines: Vec<(String, Arc<Engines>)>,
    has_lost_gpu: bool,
    owes_warning: bool,
}

/// A call's share of the session.
pub struct Call<'a> {
    pub engines: &'a Engines,
    pub threads: usize,
    pub control: &'a Control<'a>,
}

/// Each warning's code and message.
pub type Warnings = Vec<(String, String)>;

pub fn described(warnings: Vec<Warning>) -> Warnings {
    let code = |it: &Warning| serde_json::json!(it.code).as_str().unwrap_or_default().into();
    warnings.into_iter().map(|it| (code(&it), it.message)).collect()
}

/// Does `work` without the GIL, on the engines of `device`, and ends it at Ctrl+C.
pub fn call<T: Send>(
    py: Python,
    device: Option<&str>,
    work: impl FnOnce(Call) -> Result<(T, Vec<Warning>)> + Send,
) -> PyResult<(T, Warnings)> {
    let variable = std::env::var("GPUBLUR_DEVICE").ok().filter(|it| !it.is_empty());
    let (engines, of_session) = engines_for(device, variable.as_deref().map(str::trim))?;
    let most = std::env::var("GPUBLUR_THREADS").ok().filter(|it| !it.is_empty());
    let most = most.map_or(Ok(usize::MAX), |it| fields::parse("variable GPUBLUR_THREADS", &it))?;
    // Calls from several threads share the cores.
    let threads = most.clamp(1, parallel::cores()).div_ceil(Arc::strong_count(&engines) - 1);
    let (done, mut warnings) = py.detach(move || {
        let (last_look, raised) = (Cell::new(Instant::now()), RefCell::new(None));
        let control = &Control::default().on_progress(|_| {
            if last_look.get().elapsed() > SIGNAL_INTERVAL && raised.borrow().is_none() {
                raised.replace(Python::attach(|py| py.check_signals()).err());
                last_look.set(Instant::now());
            }
            if raised.borrow().is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        let outcome = work(Call { engines: &engines, threads, control });
        raised.take().map_or(outcome.map_err(PyErr::from), Err)
    })?;
    warnings.extend(of_session);
    Ok((done, described(warnings)))
}

/// The caller's `backend` goes before the variable, which still says which GPU `gpu` is.
fn engines_for(
    backend: Option<&str>,
    variable: Option<&str>,
) -> Result<(Arc<Engines>, Option<Warning>)> {
    let names_a_gpu = |device: &str| device == "gpu" || device.parse::<usize>().is_ok();
    let device = backend
        .filter(|&it| !(it == "gpu" && variable.is_some_and(names_a_gpu)))
        .or(variable)
        .unwrap_or("auto");
    let mut session = locked(&SESSION);
    if session.process != std::process::id() {
        // The threads of inherited engines are gone, so those engines can be neither used nor closed.
        let inherited = std::mem::take(&mut session.engines);
        session.has_lost_gpu |= inherited.iter().any(|it| it.1.may_have_gpu());
        (session.process, session.owes_warning) = (std::process::id(), session.has_lost_gpu);
        std::mem::forget(inherited);
    }
    let warning = (device == "auto" && std::mem::take(&mut session.owes_warning))
        .then(|| WarningCode::CpuUsed.with(format!("The CPU is used, since {AFTER_FORK}")));
    if let Some((_, engines)) = session.engines.iter().find(|it| it.0 == device) {
        return Ok((engines.clone(), warning));
    }
    let setup = match device {
        "auto" if session.has_lost_gpu => setup_of("cpu")?,
        _ if session.has_lost_gpu && names_a_gpu(device) => {
            return Err(Error::NoGpu(AFTER_FORK.into()));
        }
        _ => setup_of(device)?,
    };
    let engines = Arc::new(Engines::lasting(&setup)?);
    session.engines.push((device.into(), engines.clone()));
    Ok((engines, warning))
}

fn setup_of(device: &str) -> Result<Setup> {
    let (backend, adapters) = match (device, device.parse()) {
        ("auto", _) => (None, Vec::new()),
        (_, Ok(number)) => {
            let count = pollster::block_on(numbered_adapters()).len();
            if number >= count {
                return Err(Error::NoGpu(format!(
                    "there is no GPU {number}. gpublur.devices() has {count}, from 0 up."
                )));
            }
            (Some(Backend::Gpu), vec![AdapterId::Numbered(number)])
        }
        _ => {
            let unknown = |_| {
                Error::Invalid(format!(
                    "The backend, or GPUBLUR_DEVICE, must be auto, gpu, cpu, serial or a GPU's number, not {device:?}."
                ))
            };
            (Some(serde_json::from_value(device.into()).map_err(unknown)?), Vec::new())
        }
    };
    Ok(Setup { backend, adapters, threads: None })
}

/// Each GPU's name, and whether it is a software one.
#[pyfunction]
pub fn devices(py: Python) -> Vec<(String, bool)> {
    let adapters = py.detach(|| pollster::block_on(numbered_adapters()));
    adapters.into_iter().map(|it| (it.name, it.software)).collect()
}

/// Closes the GPUs that no call is using, before a fork and at the end. A driver may crash if a process
/// ends while one is open, and a child's end would take the parent's device with it.
#[pyfunction]
pub fn close() {
    let mut session = locked(&SESSION);
    if session.process == std::process::id() {
        session.engines.retain(|(_, it)| Arc::strong_count(it) > 1 || !it.may_have_gpu());
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::Invalid(_) if message.starts_with("Unknown key") => {
                PyTypeError::new_err(message)
            }
            Error::Invalid(_) | Error::TooLarge(_) => PyValueError::new_err(message),
            Error::OutOfMemory(bytes) => {
                PyMemoryError::new_err(format!("This needs another {} MB.", bytes / 1_000_000))
            }
            Error::File(_) | Error::ForeignFormat(_) | Error::Program(_) => {
                PyOSError::new_err(message)
            }
            Error::NoGpu(_) | Error::Gpu(_) | Error::Cancelled => PyRuntimeError::new_err(message),
        }
    }
}
