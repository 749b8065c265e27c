//! Timing warmed repeats of a sequence.

use web_time::Instant;

use super::device::Gpu;
use super::launch::{self, Sequence};
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::{Clock, Samples, since};

/// Milliseconds that one sample should last with timestamps, which Chrome rounds to 0.1 ms, and
/// without them, when a sample includes a trip to the GPU and back.
const TIMESTAMP_SAMPLE_MS: f64 = 8.0;
const WALL_SAMPLE_MS: f64 = 150.0;
/// The most dispatches in one sample, which bounds the time to record them.
const MOST_DISPATCHES: usize = 2000;

impl Gpu {
    pub(super) async fn measure(
        &self,
        sequence: &Sequence,
        progress: Progress<'_>,
    ) -> Result<Samples> {
        let once = async || {
            let started = Instant::now();
            self.run(sequence, progress.standing()).await?;
            self.wait().await.map(|()| since(started))
        };
        let first = once().await?;
        if first > WALL_SAMPLE_MS {
            // Too long to repeat within one submission, and long enough for the wall clock.
            return Samples::collect(Clock::Wall, 1, progress, once).await;
        }
        if self.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            let stamped = async |repeats| self.timestamped(sequence, repeats).await;
            let samples =
                repeated(sequence, Clock::Timestamp, TIMESTAMP_SAMPLE_MS, progress, stamped)
                    .await?;
            // Some drivers give zero or negative intervals.
            if samples.milliseconds[0] > 0.0 {
                return Ok(samples);
            }
        }
        let waited = async |repeats| {
            let started = Instant::now();
            self.submit(std::iter::repeat_n(sequence, repeats).flat_map(Sequence::iter));
            self.wait().await.map(|()| since(started))
        };
        repeated(sequence, Clock::Wall, WALL_SAMPLE_MS, progress, waited).await
    }

    /// Milliseconds that `repeats` runs take in one compute pass, by the GPU's clock.
    async fn timestamped(&self, sequence: &Sequence, repeats: usize) -> Result<f64> {
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("timestamps"),
            ty: wgpu::QueryType::Timestamp,
            count: 2,
        };
        let queries = self.device.create_query_set(&descriptor);
        let resolved = self.buffer(
            "timestamps",
            16,
            wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
        );
        let writes = wgpu::ComputePassTimestampWrites {
            query_set: &queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: Some(1),
        };
        let mut encoder = self.encoder();
        launch::encode(
            &mut encoder,
            std::iter::repeat_n(sequence, repeats).flat_map(Sequence::iter),
            Some(writes),
        );
        encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
        self.queue.submit([encoder.finish()]);
        let mut ticks = [0_u64; 2];
        self.read_into(&resolved, bytemuck::cast_slice_mut(&mut ticks)).await?;
        queries.destroy();
        Ok(ticks[1].saturating_sub(ticks[0]) as f64 * f64::from(self.queue.get_timestamp_period())
            / 1e6)
    }
}

/// Doubles the repeats until `time` gives `sample_ms`, then takes samples.
async fn repeated(
    sequence: &Sequence,
    clock: Clock,
    sample_ms: f64,
    progress: Progress<'_>,
    time: impl AsyncFn(usize) -> Result<f64>,
) -> Result<Samples> {
    let most = MOST_DISPATCHES / sequence.iter().count();
    let mut repeats = 1;
    while 2 * repeats <= most {
        let started = Instant::now();
        if time(repeats).await? >= sample_ms || since(started) >= WALL_SAMPLE_MS {
            break;
        }
        repeats *= 2;
        progress.report(0.0).await?;
    }
    Samples::collect(clock, repeats, progress, async || time(repeats).await).await
}
