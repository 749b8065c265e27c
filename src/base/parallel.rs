//! Sharing a large copy among threads, since one core cannot keep the memory busy.

/// A smaller copy is over before a thread has started.
const LEAST_SHARE: usize = 2 << 20;

/// The threads that can run at once. Wasm has one.
pub fn cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}

#[cfg(not(target_arch = "wasm32"))]
pub fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds the lock")
}

/// The bytes that each thread should take of a copy: a whole number of any pixel or float.
pub fn share_of_copy(bytes: usize) -> usize {
    bytes.div_ceil(cores()).next_multiple_of(LEAST_SHARE)
}

/// Gives each item a thread. The first stays on the caller's.
#[cfg(not(target_arch = "wasm32"))]
pub fn for_each<T: Send>(mut items: impl Iterator<Item = T>, work: impl Fn(T) + Sync) {
    std::thread::scope(|scope| {
        let (first, work) = (items.next(), &work);
        items.for_each(|item| drop(scope.spawn(move || work(item))));
        first.map(work);
    });
}

#[cfg(target_arch = "wasm32")]
pub fn for_each<T>(items: impl Iterator<Item = T>, work: impl Fn(T)) {
    items.for_each(work);
}
