//! Ends the command as a signal asks, once the files that are being written are whole and reported.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, RwLock, RwLockReadGuard};
use std::time::Duration;
use std::{process, thread};

use signal_hook::consts::{SIGINT, SIGTERM};

/// After this long, a hold is taken for stuck, as when nobody reads the report.
const PATIENCE: Duration = Duration::from_secs(10);

/// The signal that has come, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);
static UNFINISHED: RwLock<()> = RwLock::new(());

/// While one of these lives, a signal does not end the process. A thread must never ask for a second, or
/// wait for a thread that has none, since no more are given out once a signal has come.
pub type Hold = RwLockReadGuard<'static, ()>;

pub fn hold() -> Hold {
    UNFINISHED.read().expect("nothing panics while it ends the process")
}

pub fn is_interrupted() -> bool {
    SIGNAL.load(Ordering::Relaxed) != 0
}

/// Ends the command quietly, as the system would have when its reader left.
#[cfg(unix)]
pub fn raise_broken_pipe() {
    SIGNAL.store(signal_hook::consts::SIGPIPE as usize, Ordering::Relaxed);
}

/// Whether `nohup` has had hang-ups ignored.
#[cfg(unix)]
#[allow(unsafe_code)]
fn ignores_hang_ups() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills in the present one.
    unsafe {
        let mut present: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &raw mut present);
        present.sa_sigaction == libc::SIG_IGN
    }
}

/// Runs `work`, and then `finish`. After a signal it waits only for the holds, and after `finish` the
/// process dies of that signal, which is how a shell knows to leave its own loop.
pub fn run<T>(work: impl FnOnce() + Send, finish: impl FnOnce() -> T) -> T {
    let signals = [SIGINT, SIGTERM].into_iter();
    #[cfg(unix)]
    let signals =
        signals.chain([libc::SIGQUIT]).chain((!ignores_hang_ups()).then_some(libc::SIGHUP));
    for signal in signals {
        // Without the handler, the worst that can be left is a hidden temporary file.
        _ = signal_hook::flag::register_usize(signal, SIGNAL.clone(), signal as usize);
    }
    thread::scope(|scope| {
        let (alive, ended) = mpsc::channel::<()>();
        scope.spawn(move || (work(), drop(alive)));
        let is_busy =
            || ended.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout);
        while !is_interrupted() && is_busy() {}
        if is_interrupted() {
            let (sender, alone) = mpsc::channel();
            thread::spawn(move || (std::mem::forget(UNFINISHED.write()), sender.send(())));
            _ = alone.recv_timeout(PATIENCE);
        }
        let outcome = finish();
        if let signal @ 1.. = SIGNAL.load(Ordering::Relaxed) as i32 {
            #[cfg(unix)]
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            process::exit(128 + signal);
        }
        outcome
    })
}
