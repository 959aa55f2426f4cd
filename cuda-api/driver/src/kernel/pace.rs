//! Keeps submissions short. Operating systems reset a GPU whose submission runs for about two seconds.
//!
//! Launches are timed now and then, and long grids are cut into slices by that measure.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use vk_backend::{DeviceKind, Features, Timestamp};

use crate::device::Device;
use crate::gpu::Gpu;

/// What one slice should take. It leaves room for a launch to be twenty times slower than the last.
const SLICE_TIME: Duration = Duration::from_millis(100);
/// A grid of unknown speed is cut into at most this many slices.
const CAUTIOUS_SLICES: u64 = 32;
/// Launches this long are all timed, since two timestamps no longer show. Others are timed ever more rarely.
const ALWAYS_TIMED: Duration = Duration::from_millis(2);
const RAREST_TIMING: u64 = 256;

/// How fast one pipeline runs.
pub(super) struct Pace {
    /// The most blocks that could be running at once. Programs count on a grid of this size running
    /// together, so no slice is smaller.
    wave: u64,
    /// `None` on a device with no watchdog.
    state: Option<Mutex<State>>,
}

#[derive(Default)]
struct State {
    wave_time: Option<Duration>,
    launches: u64,
    /// Around a launch of so many waves.
    pending: Option<([Arc<Timestamp>; 2], u64)>,
}

/// How to submit one launch.
pub(super) struct Plan {
    pub slice_blocks: u64,
    /// What to charge a batch for a whole slice.
    slice_time: Duration,
    /// To write before and after the launch.
    pub timestamps: Option<[Arc<Timestamp>; 2]>,
}

impl Pace {
    pub fn new(device: &Device, threads_per_block: u32) -> Self {
        // A profile stands for a GPU. But lavapipe gives a time only once its queue is idle, which an engine can prevent.
        let pretends = device.config.profile.is_some() && !device.is_adopted();
        let watched = device.identity().kind != DeviceKind::Cpu || pretends;
        let blocks_per_multiprocessor = (2048 / threads_per_block).clamp(1, 32);
        Self {
            wave: (device.multiprocessors() * blocks_per_multiprocessor).into(),
            state: watched.then(Mutex::default),
        }
    }

    /// How long so many blocks should take, once a launch has been timed.
    pub fn estimate(&self, blocks: u64) -> Option<Duration> {
        let Some(state) = &self.state else { return Some(Duration::ZERO) };
        let mut state = state.lock();
        state.take_in();
        Some(state.wave_time?.saturating_mul(blocks.div_ceil(self.wave).try_into().unwrap_or(u32::MAX)))
    }

    pub fn plan(&self, gpu: &Gpu, blocks: u64) -> Plan {
        let Some(state) = &self.state else {
            return Plan { slice_blocks: blocks, slice_time: Duration::ZERO, timestamps: None };
        };
        let mut state = state.lock();
        let waves = blocks.div_ceil(self.wave);
        state.launches += 1;
        let due = state.launches.is_power_of_two()
            || state.launches.is_multiple_of(RAREST_TIMING)
            || slice(state.wave_time, waves).1 >= ALWAYS_TIMED;
        let timestamps =
            if due && gpu.vulkan.has(Features::TIMESTAMPS) { state.measure(gpu, waves) } else { None };
        let (slice_waves, slice_time) = slice(state.wave_time, waves);
        Plan { slice_blocks: slice_waves.saturating_mul(self.wave).min(blocks), slice_time, timestamps }
    }
}

impl Plan {
    pub fn time_of(&self, blocks: u64) -> Duration {
        match blocks < self.slice_blocks {
            true => self.slice_time.mul_f64(blocks as f64 / self.slice_blocks as f64),
            false => self.slice_time,
        }
    }
}

impl State {
    /// Takes in the last timing. Gives nothing while that is not ready.
    fn take_in(&mut self) -> Option<()> {
        if let Some(([start, end], timed_waves)) = &self.pending {
            let measured = Duration::from_nanos((end.since(start).ok()?? / *timed_waves as f64) as u64);
            // A kernel that was slow once may be again, so good news is believed slowly.
            self.wave_time = Some(measured.max(self.wave_time.unwrap_or_default() / 2));
            self.pending = None;
        }
        Some(())
    }

    /// Starts a timing once the last is in. It is only advice, so failures pass.
    fn measure(&mut self, gpu: &Gpu, waves: u64) -> Option<[Arc<Timestamp>; 2]> {
        self.take_in()?;
        let timestamps = [gpu.timestamps.take().ok()?, gpu.timestamps.take().ok()?];
        self.pending = Some((timestamps.clone(), waves));
        Some(timestamps)
    }
}

/// How many of `waves` go in a slice, and how long that is taken to run.
fn slice(wave_time: Option<Duration>, waves: u64) -> (u64, Duration) {
    let Some(wave_time) = wave_time else { return (waves.div_ceil(CAUTIOUS_SLICES), SLICE_TIME) };
    let nanoseconds = (wave_time.as_nanos() as u64).max(1);
    let slice_waves = (SLICE_TIME.as_nanos() as u64 / nanoseconds).clamp(1, waves);
    (slice_waves, Duration::from_nanos(slice_waves * nanoseconds))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_follow_the_measured_time() {
        let milliseconds = Duration::from_millis;
        assert_eq!(slice(None, 3200), (100, SLICE_TIME));
        assert_eq!(slice(Some(milliseconds(1)), 30), (30, milliseconds(30)));
        assert_eq!(slice(Some(milliseconds(10)), 3200), (10, SLICE_TIME));
        assert_eq!(slice(Some(milliseconds(900)), 3200), (1, milliseconds(900)));
    }
}
