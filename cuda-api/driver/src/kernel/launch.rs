//! A launch: checking it, and turning it into dispatches.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ptx_to_spirv::{LaunchInput, LaunchValues};
use smallvec::SmallVec;
use vk_backend::{Direction, Frontier, LaneId, Recorder};

use super::grid::Boxes;
use super::{Executable, Kernel};
use crate::check::Permitted;
use crate::context::Core;
use crate::gpu::{self, Gpu, Storage};
use crate::interop::Touches;
use crate::services::Services;
use crate::system_calls::Facilities;
use crate::{Error, ErrorKind, Result};

/// CUDA's limits on each axis of a block. The first also limits their product.
pub const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
/// CUDA's limits on each axis of a grid.
pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
/// The most shared memory that any CUDA device gives a block. What Vulkan lacks of it is emulated.
pub const MAX_SHARED_BYTES: u32 = 227 << 10;
/// CUDA's limit on a kernel's parameters, rounded up.
const MAX_PARAMETER_BYTES: u64 = 32 << 10;
const SCRATCH_BYTES: u64 = 64 << 20;

/// One run of a kernel.
#[derive(Clone)]
pub struct Launch {
    pub kernel: Kernel,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// Laid out as [`Kernel::info`] says.
    pub parameters: SmallVec<[u8; 128]>,
    /// All blocks must run at once.
    pub cooperative: bool,
}

/// A compute lane, and the memory that its launches take turns with. A barrier parts any two that use it.
pub(crate) struct Workspace {
    pub lane: LaneId,
    parameters: OnceLock<Permitted>,
    scratch: OnceLock<Storage>,
}

impl Workspace {
    pub fn new(lane: LaneId) -> Self {
        Self { lane, parameters: OnceLock::new(), scratch: OnceLock::new() }
    }
}

fn allocate_once<T>(cell: &OnceLock<T>, allocate: impl FnOnce() -> Result<T>) -> Result<()> {
    if cell.get().is_none() {
        cell.set(allocate()?).ok();
    }
    Ok(())
}

/// A launch that has been checked and compiled.
pub(crate) struct PreparedLaunch {
    executable: Arc<Executable>,
    services: Option<Arc<Services>>,
    facilities: Facilities,
    images: Touches,
    grid: [u32; 3],
    dynamic_shared_bytes: u32,
    parameters: SmallVec<[u8; 128]>,
    cooperative: bool,
    /// It can write a report, or memory that the program reads in place.
    reaches_host: bool,
}

impl Kernel {
    pub(super) fn check_block(&self, block: [u32; 3], dynamic_shared_bytes: u32) -> Result<()> {
        let info = self.info();
        let threads = |block: [u32; 3]| block.iter().fold(1u64, |all, &axis| all.saturating_mul(axis.into()));
        let problem = if !within(block, MAX_BLOCK) || threads(block) > MAX_BLOCK[0].into() {
            format!("a block can't be {block:?}")
        } else if let Some(most) = info.max_block.map(threads).filter(|&most| threads(block) > most) {
            format!("it allows {most} threads in a block, not {block:?}")
        } else if let Some(required) = info.required_block.filter(|&required| required != block) {
            format!("it requires blocks of {required:?}, not {block:?}")
        } else if info.static_shared_bytes.saturating_add(dynamic_shared_bytes) > MAX_SHARED_BYTES {
            format!("a block can't have more than {MAX_SHARED_BYTES} bytes of shared memory")
        } else if u64::from(info.parameter_bytes) > MAX_PARAMETER_BYTES {
            format!("it has more than {MAX_PARAMETER_BYTES} bytes of parameters")
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("kernel `{}`: {problem}", self.name())))
    }
}

fn within(size: [u32; 3], limits: [u32; 3]) -> bool {
    (0..3).all(|axis| (1..=limits[axis]).contains(&size[axis]))
}

fn count(size: [u32; 3]) -> u64 {
    size.into_iter().map(u64::from).product()
}

impl Launch {
    /// A launch with no dynamic shared memory.
    pub fn new(kernel: &Kernel, grid: [u32; 3], block: [u32; 3], parameters: &[u8]) -> Self {
        let (kernel, parameters) = (kernel.clone(), SmallVec::from_slice(parameters));
        Self { kernel, grid, block, dynamic_shared_bytes: 0, parameters, cooperative: false }
    }

    pub(crate) fn is_compiled(&self) -> bool {
        self.kernel.0.by_shape.read().contains_key(&self.kernel.shape(self.block, self.dynamic_shared_bytes))
    }

    pub(crate) fn prepare(&self, core: &Core, workspace: &Workspace) -> Result<PreparedLaunch> {
        let Self { ref kernel, grid, block, dynamic_shared_bytes, cooperative, .. } = *self;
        let refuse =
            |kind, problem: String| Err(Error::new(kind, format!("kernel `{}`: {problem}", kernel.name())));
        let parameter_bytes = kernel.info().parameter_bytes as usize;
        if kernel.context_id() != core.id {
            return refuse(ErrorKind::InvalidHandle, "it belongs to another context than the stream".into());
        }
        if !within(grid, MAX_GRID) {
            return refuse(ErrorKind::InvalidValue, format!("a grid can't be {grid:?}"));
        }
        let Some(parameters) = self.parameters.get(..parameter_bytes) else {
            let given = self.parameters.len();
            return refuse(
                ErrorKind::InvalidValue,
                format!("it takes {parameter_bytes} bytes of parameters, not {given}"),
            );
        };
        if cooperative && count(grid) > kernel.max_cooperative_blocks().into() {
            let most = kernel.max_cooperative_blocks();
            return refuse(
                ErrorKind::CooperativeLaunchTooLarge,
                format!("only {most} blocks are sure to run at once"),
            );
        }

        let executable = kernel.executable(block, dynamic_shared_bytes)?;
        let layout = &executable.layout;
        let mut parameters = SmallVec::from_slice(parameters);
        if layout.needs(LaunchInput::Parameters) {
            allocate_once(&workspace.parameters, || {
                core.gpu.permitted_storage(MAX_PARAMETER_BYTES, "buffer of parameters")
            })?;
            parameters.resize(parameter_bytes.max(1).next_multiple_of(4), 0);
        }
        if layout.needs(LaunchInput::Scratch) {
            allocate_once(&workspace.scratch, || core.gpu.device_storage(SCRATCH_BYTES))?;
        }
        let services = layout.needs(LaunchInput::Services).then(|| core.services().cloned()).transpose()?;
        let facilities = core.system_calls.prepare(&core.gpu, layout)?;
        let reaches_host = services.is_some()
            || layout.needs(LaunchInput::Fifo)
            || core.gpu.exposed_allocations.load(Ordering::Relaxed) > 0;
        Ok(PreparedLaunch {
            reaches_host,
            executable,
            services,
            facilities,
            images: core.gpu.mirrors.of_launch(kernel.info(), &parameters).checked()?,
            grid,
            dynamic_shared_bytes,
            parameters,
            cooperative,
        })
    }
}

impl PreparedLaunch {
    pub fn record(&self, gpu: &Gpu, workspace: &Workspace, frontier: &mut Frontier) -> Result<()> {
        self.images.record(Direction::FromImage, gpu, workspace.lane, frontier)?;
        self.record_grid(gpu, workspace, frontier)?;
        self.images.record(Direction::ToImage, gpu, workspace.lane, frontier)
    }

    fn record_grid(&self, gpu: &Gpu, workspace: &Workspace, frontier: &mut Frontier) -> Result<()> {
        let plan = self.executable.pace.plan(gpu, count(self.grid));
        if self.cooperative {
            return gpu.cooperation.record(gpu, workspace.lane, frontier, |recorder, pointer| {
                plan.timestamps.iter().for_each(|[before, _]| recorder.timestamp(before));
                self.dispatch(workspace, recorder, [0; 3], self.grid, pointer);
                recorder.charge(plan.time_of(count(self.grid)));
                plan.timestamps.iter().for_each(|[_, after]| recorder.timestamp(after));
            });
        }
        let budget = self.most_blocks(plan.slice_blocks);
        let mut boxes = Boxes::new(self.grid, gpu.device.capabilities().max_workgroup_count);
        // The boxes of one grid need no order among themselves.
        let start = frontier.clone();
        while !boxes.is_finished() {
            let (base, size) = boxes.take(budget);
            let mut end = start.clone();
            gpu.scheduler.record(workspace.lane, &mut end, |recorder| {
                if let Some([before, _]) = plan.timestamps.as_ref().filter(|_| base == [0; 3]) {
                    recorder.timestamp(before);
                }
                self.dispatch(workspace, recorder, base, size, 0);
                recorder.charge(plan.time_of(count(size)));
                if let Some([_, after]) = plan.timestamps.as_ref().filter(|_| boxes.is_finished()) {
                    recorder.timestamp(after);
                }
            })?;
            *frontier = end;
        }
        Ok(())
    }

    /// Records all of a short launch in one place, untimed.
    pub fn record_whole(&self, gpu: &Gpu, workspace: &Workspace, recorder: &mut Recorder) {
        let mut boxes = Boxes::new(self.grid, gpu.device.capabilities().max_workgroup_count);
        self.images.copy(Direction::FromImage, recorder);
        while !boxes.is_finished() {
            let (base, size) = boxes.take(self.most_blocks(u64::MAX));
            self.dispatch(workspace, recorder, base, size, 0);
        }
        self.images.copy(Direction::ToImage, recorder);
    }

    /// Nothing until the kernel has been timed.
    pub fn expected_time(&self) -> Option<Duration> {
        self.executable.pace.estimate(count(self.grid))
    }

    pub fn is_cooperative(&self) -> bool {
        self.cooperative
    }

    /// Whether its parameters travel by a transfer command.
    pub fn writes_parameters(&self) -> bool {
        self.executable.layout.needs(LaunchInput::Parameters)
    }

    /// As many of `wanted` blocks as the scratch memory has room for.
    fn most_blocks(&self, wanted: u64) -> u64 {
        match self.executable.layout.needs(LaunchInput::Scratch) {
            true => wanted.min(SCRATCH_BYTES / u64::from(self.executable.scratch_bytes_per_block.max(1))),
            false => wanted,
        }
    }

    /// Records one box of the grid.
    fn dispatch(
        &self,
        workspace: &Workspace,
        recorder: &mut Recorder,
        base: [u32; 3],
        size: [u32; 3],
        grid_workspace: u64,
    ) {
        let executable = &self.executable;
        let layout = &executable.layout;
        let parameters =
            workspace.parameters.get().map(|all| &all.storage).filter(|_| self.writes_parameters());
        let scratch = workspace.scratch.get().filter(|_| layout.needs(LaunchInput::Scratch));
        let mut values = LaunchValues::default();
        values.parameters = parameters.map_or(0, gpu::device_address);
        values.scratch = scratch.map_or(0, gpu::device_address);
        values.services = self.services.as_ref().map_or(0, |services| services.device_address());
        self.facilities.describe(&mut values);
        (values.module_data, values.managed_data) =
            (executable.data_pointer, Some(executable.managed_pointer));
        values.grid_workspace = grid_workspace;
        (values.grid_size, values.dynamic_shared_bytes) = (self.grid, self.dynamic_shared_bytes);
        values.grid_base = base;
        let mut push_constants = [0; 256];
        let push_constants = &mut push_constants[..layout.push_constant_bytes() as usize];
        layout.write_push_constants(&self.parameters, &values, push_constants);

        if self.reaches_host {
            recorder.reach_host();
        }
        recorder.hold(executable);
        self.services.iter().for_each(|services| recorder.hold(services));
        self.facilities.hold(recorder);
        if parameters.or(scratch).is_some() {
            recorder.barrier();
        }
        if let Some(storage) = parameters {
            recorder.write(storage.block(), storage.offset(), &self.parameters);
            recorder.barrier();
        }
        // SAFETY: the lane computes, and whoever enqueued the launch vouches for its memory.
        unsafe { recorder.dispatch(&executable.pipeline, push_constants, size) };
    }
}
