//! Bounds the memory of a batch by the decoded size of the files that are open at once.

use std::cell::Cell;
use std::sync::{Condvar, Mutex};

/// Decoded bytes for each core, which is a photograph of 16 megapixels, and the least for all together.
/// With its result and its output, a file takes about three times its share.
const BYTES_PER_CORE: u64 = 48 << 20;
const LEAST_BYTES: u64 = 128 << 20;

pub struct Budget {
    most_bytes: u64,
    /// So many files may be open whatever their size, so that no engine stands idle.
    least_files: usize,
    /// The number of open files, and their bytes.
    held: Mutex<(usize, u64)>,
    freed: Condvar,
}

/// One file's part of a [`Budget`], which is given back when this is dropped.
pub struct Share<'a> {
    budget: &'a Budget,
    bytes: Cell<Option<u64>>,
}

impl Budget {
    pub fn new(cores: usize, engines: usize) -> Self {
        let most_bytes = LEAST_BYTES.max(cores as u64 * BYTES_PER_CORE);
        Self { most_bytes, least_files: engines, held: Mutex::default(), freed: Condvar::new() }
    }

    pub fn share(&self) -> Share<'_> {
        Share { budget: self, bytes: Cell::new(None) }
    }
}

impl Share<'_> {
    /// Waits until the file may take this many bytes. It holds none meanwhile, so no two wait for each other.
    pub fn wait_for(&self, bytes: u64) {
        self.release();
        let Budget { most_bytes, least_files, held, freed } = self.budget;
        let is_full =
            |held: &mut (usize, u64)| held.0 >= *least_files && held.1 + bytes > *most_bytes;
        let mut held = freed.wait_while(held.lock().expect(SOUND), is_full).expect(SOUND);
        *held = (held.0 + 1, held.1 + bytes);
        self.bytes.set(Some(bytes));
    }

    fn release(&self) {
        if let Some(bytes) = self.bytes.take() {
            let mut held = self.budget.held.lock().expect(SOUND);
            *held = (held.0 - 1, held.1 - bytes);
            self.budget.freed.notify_all();
        }
    }
}

const SOUND: &str = "nothing panics while it holds the lock";

impl Drop for Share<'_> {
    fn drop(&mut self) {
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn large_files_take_turns_and_small_ones_share() {
        let budget = &Budget::new(1, 1);
        let small = [budget.share(), budget.share()];
        small.iter().for_each(|share| share.wait_for(LEAST_BYTES / 2));
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    let large = budget.share();
                    large.wait_for(LEAST_BYTES + 1);
                    std::thread::yield_now();
                    assert_eq!(*budget.held.lock().unwrap(), (1, LEAST_BYTES + 1));
                });
            }
            drop(small);
        });
        assert_eq!(*budget.held.lock().unwrap(), (0, 0));
    }
}
