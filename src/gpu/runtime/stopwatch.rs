//! Timing warmed replays of a recording.

use web_time::Instant;

use super::device::Device;
use super::recording::{Command, Recording};
use super::transfer;
use crate::base::error::Result;
use crate::base::progress::Progress;
use crate::base::timings::{Clock, SAMPLES, Samples, since};

#[derive(Clone, Copy)]
pub struct Effort {
    /// Milliseconds that one sample should last with timestamps, which Chrome rounds to 0.1 ms, and
    /// without them, when a sample includes a round trip to the GPU and back.
    timestamp_ms: f64,
    wall_ms: f64,
    samples: usize,
}

impl Effort {
    /// For a figure that is shown.
    pub const FULL: Self = Self { timestamp_ms: 8.0, wall_ms: 150.0, samples: SAMPLES };
    /// Enough to tell slow from quick.
    pub const QUICK: Self = Self { timestamp_ms: 1.5, wall_ms: 25.0, samples: 1 };
}

/// The most dispatches in one sample, which bounds the time to record them.
const MOST_DISPATCHES: usize = 2000;

/// The times of a recording that holds only dispatches.
pub async fn measure(
    device: &Device,
    recording: &Recording,
    effort: Effort,
    progress: Progress<'_>,
) -> Result<Samples> {
    let queue = &device.queue;
    queue.finish(progress).await?;
    let once = async || {
        let started = Instant::now();
        queue.enqueue(recording.clone(), progress.silent()).await?;
        queue.wait(progress).await.map(|()| since(started))
    };
    let first = once().await?;
    if first > effort.wall_ms {
        // Too long to repeat within one submission, and long enough for the wall clock.
        return Samples::collect(Clock::Wall, effort.samples, 1, progress, once).await;
    }
    if device.raw.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
        let stamped = async |commands: &[Command]| timestamped(device, commands, progress).await;
        let samples = repeated(recording, Clock::Timestamp, effort, progress, stamped).await?;
        // Some drivers give zero or negative intervals.
        if samples.milliseconds[0] > 0.0 {
            return Ok(samples);
        }
    }
    let waited = async |commands: &[Command]| {
        let started = Instant::now();
        queue.raw.submit([queue.encoder.encode(commands, None).finish()]);
        queue.wait(progress).await.map(|()| since(started))
    };
    repeated(recording, Clock::Wall, effort, progress, waited).await
}

/// Milliseconds that commands take in one compute pass, by the GPU's clock.
async fn timestamped(device: &Device, commands: &[Command], progress: Progress<'_>) -> Result<f64> {
    let descriptor = wgpu::QuerySetDescriptor {
        label: Some("timestamps"),
        ty: wgpu::QueryType::Timestamp,
        count: 2,
    };
    let queries = device.raw.create_query_set(&descriptor);
    let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
    let resolved = device.buffers.working("timestamps", 16, usage);
    let writes = wgpu::ComputePassTimestampWrites {
        query_set: &queries,
        beginning_of_pass_write_index: Some(0),
        end_of_pass_write_index: Some(1),
    };
    let mut encoder = device.queue.encoder.encode(commands, Some(writes));
    encoder.resolve_query_set(&queries, 0..2, &resolved, 0);
    device.queue.raw.submit([encoder.finish()]);
    let mut ticks = [0_u64; 2];
    let read =
        transfer::read_into(device, &resolved, bytemuck::cast_slice_mut(&mut ticks), progress)
            .await;
    queries.destroy();
    let nanoseconds_per_tick = f64::from(device.queue.raw.get_timestamp_period());
    read.map(|()| ticks[1].saturating_sub(ticks[0]) as f64 * nanoseconds_per_tick / 1e6)
}

/// Doubles the repeats until a sample is long enough, then takes samples.
async fn repeated(
    recording: &Recording,
    clock: Clock,
    effort: Effort,
    progress: Progress<'_>,
    time: impl AsyncFn(&[Command]) -> Result<f64>,
) -> Result<Samples> {
    let sample_ms = if clock == Clock::Wall { effort.wall_ms } else { effort.timestamp_ms };
    let (mut commands, mut repeats) = (recording.0.clone(), 1);
    while 2 * commands.len() <= MOST_DISPATCHES {
        let started = Instant::now();
        if time(&commands).await? >= sample_ms || since(started) >= effort.wall_ms {
            break;
        }
        commands.extend_from_within(..);
        repeats *= 2;
        progress.check().await?;
    }
    Samples::collect(clock, effort.samples, repeats, progress, async || time(&commands).await).await
}
