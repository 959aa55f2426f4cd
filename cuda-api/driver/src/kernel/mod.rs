//! Kernels: translated at their first launch, and compiled once for each shape that matters.

mod cooperative;
mod dump;
mod grid;
mod launch;
mod pace;
mod probe;
mod probe_matrices;
mod program;
mod variables;
mod waiting;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use ptx_to_spirv::{
    Addressing, KernelLayout, LaunchInput, LaunchShape, Options, Specialization, Target, Translation, stored,
};
use rustc_hash::FxHashMap;
use vk_backend::{CacheKey, Pipeline, PipelineDescription, Statistic};

pub(crate) use self::cooperative::Cooperation;
pub use self::dump::DumpedLaunch;
pub use self::launch::{Launch, MAX_BLOCK, MAX_GRID, MAX_SHARED_BYTES};
pub(crate) use self::launch::{PreparedLaunch, Workspace};
use self::pace::Pace;
pub(crate) use self::probe::probe;
pub(crate) use self::program::Program;
pub use self::variables::SharedVariables;
pub use self::waiting::COMPILER_STACK_BYTES;
use self::waiting::Waiting;
pub(crate) use self::waiting::finish_compiling_ahead;
use crate::check::{Permit, Signature};
use crate::gpu::{Gpu, Storage};
use crate::{Error, ErrorKind, Result};

/// A handle to a kernel of a loaded module.
#[derive(Clone)]
pub struct Kernel(Arc<Shared>);

struct Shared {
    program: Arc<Program>,
    index: usize,
    /// Set only for the probes that the device's own target comes from.
    target: Option<Target>,
    /// All that a launch looks at, once its shape has been seen.
    by_shape: RwLock<FxHashMap<Shape, Arc<Executable>>>,
    /// Locked while compiling, so that nothing is compiled twice.
    compiler: Mutex<Compiler>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shape {
    block: [u32; 3],
    dynamic_shared_bytes: u32,
    addressing: Addressing,
    stack_bytes: Option<u32>,
    packed_textures: bool,
}

#[derive(Default)]
struct Compiler {
    translations: FxHashMap<Options, Result<Arc<Translation>>>,
    executables: FxHashMap<(Options, Specialization), Arc<Executable>>,
}

/// A pipeline, and what a launch must know of it. Batches hold it while they run.
struct Executable {
    pipeline: Arc<Pipeline>,
    layout: KernelLayout,
    scratch_bytes_per_block: u32,
    pace: Pace,
    data_pointer: u64,
    managed_pointer: u64,
    _data: Vec<Storage>,
    _permits: Vec<Arc<Permit>>,
    _signature: Option<Arc<Signature>>,
}

/// What compiling a kernel took, and gave.
#[derive(Clone, Debug)]
pub struct Compilation {
    pub translation: Arc<Translation>,
    pub translating: Duration,
    /// In the Vulkan driver.
    pub compiling: Duration,
    /// Registers, spills, code size and the like, if the driver tells.
    pub driver_statistics: Vec<Statistic>,
}

impl Kernel {
    pub(crate) fn new(program: &Arc<Program>, index: usize) -> Self {
        let kernel = Self::with_target(program, index, None);
        program.upcoming.push(&kernel);
        kernel
    }

    fn with_target(program: &Arc<Program>, index: usize, target: Option<Target>) -> Self {
        let (by_shape, compiler) = Default::default();
        Self(Arc::new(Shared { program: program.clone(), index, target, by_shape, compiler }))
    }

    /// What is known of it without translating it.
    pub fn info(&self) -> &ptx_to_spirv::Kernel {
        &self.0.program.source.kernels()[self.0.index]
    }

    /// The [`Context::id`](crate::internal::Context::id) of its module's context.
    pub fn context_id(&self) -> u64 {
        self.0.program.core.id
    }

    /// Translates and compiles it as a launch of this shape would, without running it.
    pub fn compile(&self, block: [u32; 3], dynamic_shared_bytes: u32) -> Result<Compilation> {
        self.check_block(block, dynamic_shared_bytes)?;
        let (_waiting, start) = (Waiting::begin(self, None), Instant::now());
        let (_, translation, specialization) =
            self.translate_to_fit(&mut self.0.compiler.lock(), self.shape(block, dynamic_shared_bytes))?;
        let translating = start.elapsed();
        let driver_statistics = self.build_pipeline(&translation, &specialization)?.statistics()?;
        Ok(Compilation {
            translation,
            translating,
            compiling: start.elapsed() - translating,
            driver_statistics,
        })
    }

    /// Does now what the first launch of this shape would have to.
    pub fn warm_up(&self, block: [u32; 3], dynamic_shared_bytes: u32) -> Result<()> {
        self.executable(block, dynamic_shared_bytes).map(drop)
    }

    fn gpu(&self) -> &Gpu {
        &self.0.program.core.gpu
    }

    fn name(&self) -> impl std::fmt::Display {
        self.info().name.escape_debug()
    }

    fn shape(&self, block: [u32; 3], dynamic_shared_bytes: u32) -> Shape {
        let core = &self.0.program.core;
        let uses = self.info().image_uses;
        Shape {
            block,
            dynamic_shared_bytes,
            addressing: core.gpu.addressing(),
            stack_bytes: core.stack_bytes(),
            packed_textures: (uses.textures || uses.surface_stores) && core.gpu.has_packed_textures(),
        }
    }

    fn executable(&self, block: [u32; 3], dynamic_shared_bytes: u32) -> Result<Arc<Executable>> {
        let shape = self.shape(block, dynamic_shared_bytes);
        if let Some(executable) = self.0.by_shape.read().get(&shape) {
            return Ok(executable.clone());
        }
        self.check_block(block, dynamic_shared_bytes)?;
        log::debug!("the program needs `{}` for blocks of {block:?}", self.name());
        let _waiting = Waiting::begin(self, Some(shape));
        let executable = self.executable_for(&mut self.0.compiler.lock(), shape)?;
        self.0.by_shape.write().insert(shape, executable.clone());
        Ok(executable)
    }

    fn executable_for(&self, compiler: &mut Compiler, shape: Shape) -> Result<Arc<Executable>> {
        let (options, translation, specialization) = self.translate_to_fit(compiler, shape)?;
        let key = (options, specialization);
        let executable = match compiler.executables.get(&key) {
            Some(executable) => executable.clone(),
            None => Arc::new(Executable {
                pipeline: Arc::new(self.build_pipeline(&translation, &specialization)?),
                layout: translation.layout.clone(),
                scratch_bytes_per_block: specialization.scratch_bytes_per_block(),
                pace: Pace::new(self.gpu().device, shape.block.iter().product()),
                data_pointer: self.0.program.variables.base(false),
                managed_pointer: self.0.program.variables.base(true),
                _data: self.0.program.variables.storage(),
                _permits: self.0.program.variables.permits(),
                _signature: (translation.layout.needs(LaunchInput::Services))
                    .then(|| self.0.program.core.signatures.add(&self.0.program.source, &self.info().name)),
            }),
        };
        compiler.executables.insert(key, executable.clone());
        Ok(executable)
    }

    /// Keeps shared memory in workgroup memory if the device has enough, and in scratch memory if not.
    fn translate_to_fit(
        &self,
        compiler: &mut Compiler,
        shape: Shape,
    ) -> Result<(Options, Arc<Translation>, Specialization)> {
        let gpu = self.gpu();
        let capabilities = gpu.device.capabilities();
        let mut launch_shape = LaunchShape::new(shape.block);
        launch_shape.dynamic_shared_bytes = shape.dynamic_shared_bytes;
        launch_shape.address_offset = gpu.addresses.offset();
        for shared_in_scratch in [false, true] {
            let mut options = Options::default();
            options.stack_bytes = shape.stack_bytes;
            options.packed_textures = shape.packed_textures;
            (options.addressing, options.shared_in_scratch) = (shape.addressing, shared_in_scratch);
            options.checked = self.0.target.is_none() && gpu.device.is_checked();
            let target;
            (target, options.float_mode) = match &self.0.target {
                // A probe claims every capability, which in this mode gets it the device's own arithmetic.
                Some(target) => (target, ptx_to_spirv::FloatMode::Default),
                None => (gpu.device.target()?, gpu.device.config.float_mode),
            };
            options.whole_warps = shape.block[0].is_multiple_of(32)
                && shape.block.iter().product::<u32>().is_multiple_of(target.subgroup_size);
            let translate = || self.translate(target, &options);
            let translation =
                compiler.translations.entry(options.clone()).or_insert_with(translate).clone()?;
            let specialization = translation.layout.specialize(&launch_shape);
            if specialization.workgroup_size() <= capabilities.max_workgroup_size
                && specialization.workgroup_memory_bytes() <= capabilities.max_workgroup_memory_bytes
            {
                self.dump(shape, &translation.spirv);
                return Ok((options, translation, specialization));
            }
        }
        let message = format!("kernel `{}`: the device can't run blocks of {:?}", self.name(), shape.block);
        Err(Error::new(ErrorKind::LaunchOutOfResources, message))
    }

    fn translate(&self, target: &Target, options: &Options) -> Result<Arc<Translation>> {
        let source = &self.0.program.source;
        let cache = self.gpu().device.config.cache.as_ref();
        let key = CacheKey::of(("translation", stored::identity(source), &self.info().name, target, options));
        let translation = match cache.and_then(|cache| stored::decode(&cache.get(key)?)) {
            Some(translation) => translation,
            None => {
                let start = Instant::now();
                let translation = source.translate(&self.info().name, target, options)?;
                log::debug!(
                    "translated `{}` in {:.1?}: {:?}",
                    self.name(),
                    start.elapsed(),
                    translation.statistics
                );
                cache.inspect(|cache| cache.put(key, &stored::encode(&translation)));
                translation
            }
        };
        Ok(Arc::new(translation))
    }

    fn build_pipeline(&self, translation: &Translation, specialization: &Specialization) -> Result<Pipeline> {
        let description = PipelineDescription {
            label: &self.info().name,
            spirv: &translation.spirv,
            constants: specialization.constants(),
            full_subgroups: translation.layout.requires_full_subgroups(),
            cache: self.gpu().device.config.cache.as_ref(),
        };
        let start = Instant::now();
        // SAFETY: the translator made the code for this device's target, and the specialization fits it.
        let built = unsafe { Pipeline::new(&self.gpu().vulkan, &description) };
        let pipeline = built.map_err(|error| match error {
            vk_backend::Error::Call { .. } => {
                Error::new(ErrorKind::CompilationFailed, format!("kernel `{}`: {error}", self.name()))
            }
            _ => error.into(),
        })?;
        log::debug!("the Vulkan driver compiled `{}` in {:.1?}", self.name(), start.elapsed());
        Ok(pipeline)
    }
}

impl PartialEq for Kernel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Kernel {}
