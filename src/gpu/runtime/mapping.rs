//! Waiting for a buffer's bytes.

use futures_channel::oneshot;

#[cfg(target_arch = "wasm32")]
pub use super::browser::until_cancelled;
use crate::base::error::{Error, Result};
#[cfg(not(target_arch = "wasm32"))]
use crate::base::parallel;

/// A request to read a buffer. The request is made at once, so that several can be in flight, and
/// withdrawn when dropped, so that an abandoned call leaves the buffer fit for the next.
pub struct Mapping {
    buffer: wgpu::Buffer,
    bytes: u64,
    answer: oneshot::Receiver<bool>,
}

impl Mapping {
    pub fn new(buffer: &wgpu::Buffer, bytes: usize) -> Self {
        let (bytes, (sender, answer)) = (bytes as u64, oneshot::channel());
        buffer.map_async(wgpu::MapMode::Read, ..bytes, |result| _ = sender.send(result.is_ok()));
        Self { buffer: buffer.clone(), bytes, answer }
    }

    pub async fn read(mut self, device: &wgpu::Device, take: impl FnOnce(Piece)) -> Result<()> {
        // A native poll waits for all that is in flight, so it is skipped if an earlier poll has
        // mapped this buffer.
        let is_mapped = match self.answer.try_recv() {
            Ok(Some(is_mapped)) => is_mapped,
            _ => has_polled(device).await && (&mut self.answer).await == Ok(true),
        };
        if !is_mapped {
            return Err(Error::Gpu("the device was lost.".into()));
        }
        let view = self.buffer.get_mapped_range(..self.bytes);
        view.map(|view| take(Piece(view))).map_err(|error| Error::Gpu(error.to_string()))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        self.buffer.unmap();
    }
}

/// Mapped bytes.
pub struct Piece(pub wgpu::BufferView);

impl Piece {
    /// Copies the bytes out. In a browser, this avoids a second copy inside wasm memory.
    pub fn copy_to(&self, target: &mut [u8]) {
        #[cfg(target_arch = "wasm32")]
        {
            let bytes = self.0.as_uint8array();
            bytes.copy_to(&mut target[..bytes.length() as usize]);
        }
        #[cfg(not(target_arch = "wasm32"))]
        {
            let share = parallel::share_of_copy(self.0.len());
            let parts = target[..self.0.len()].chunks_mut(share).zip(self.0.chunks(share));
            parallel::for_each(parts, |(to, from)| to.copy_from_slice(from));
        }
    }
}

/// A browser polls its devices itself.
#[cfg(target_arch = "wasm32")]
async fn has_polled(_: &wgpu::Device) -> bool {
    true
}

/// Polling a native device blocks, so the jobs of other devices get their turn to submit first.
#[cfg(not(target_arch = "wasm32"))]
async fn has_polled(device: &wgpu::Device) -> bool {
    use std::task::Poll;

    let mut has_yielded = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
    device.poll(wgpu::PollType::wait_indefinitely()).is_ok()
}

/// A native wait blocks, so a cancel is noticed when it ends.
#[cfg(not(target_arch = "wasm32"))]
pub async fn until_cancelled<T>(
    _: &wgpu::Queue,
    work: impl Future<Output = T>,
    progress: crate::base::progress::Progress<'_>,
) -> Result<T> {
    let output = work.await;
    progress.check().await.map(|()| output)
}
