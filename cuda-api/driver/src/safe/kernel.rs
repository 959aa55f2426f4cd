//! Modules, kernels and launches.

use std::fmt;

use bytemuck::Pod;

use super::{Buffer, Context, DevicePointer, Stream};
use crate::kernel::Launch;
use crate::stream::Operation;
use crate::transfer::Transfer;
use crate::{Error, ErrorKind, Result, kernel, module};

/// Kernels and their variables, loaded into a context.
#[derive(Clone)]
pub struct Module {
    loaded: module::Module,
    context: Context,
}

impl Module {
    /// Loads PTX. Each kernel is compiled when it is first launched.
    pub fn load(context: &Context, image: impl AsRef<[u8]>) -> Result<Self> {
        Ok(Self { loaded: module::Module::load(&context.0, image.as_ref())?, context: context.clone() })
    }

    /// The kernel of this name, as the PTX spells it.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        Ok(Kernel { loaded: self.loaded.kernel(name)?, context: self.context.clone() })
    }

    /// Where a `__device__` or `__constant__` variable is, for as long as the module or a kernel of it lives.
    pub fn variable<T: Pod>(&self, name: &str) -> Result<DevicePointer<T>> {
        Ok(bytemuck::cast(self.loaded.variable(name)?.start))
    }

    /// Sets a `__device__` or `__constant__` variable of the same size as `value`, and waits for that.
    pub fn set_variable<T: Pod>(&self, stream: &Stream, name: &str, value: &T) -> Result<()> {
        let (pointers, bytes) = (self.loaded.variable(name)?, bytemuck::bytes_of(value));
        let size = pointers.end - pointers.start;
        if size != bytes.len() as u64 {
            let message = format!("variable `{}` has {size} bytes, not {}", name.escape_debug(), bytes.len());
            return Err(Error::invalid(message));
        }
        if *stream.0.context() != self.context.0 {
            return Err(Error::new(
                ErrorKind::InvalidHandle,
                "the module and the stream are of different contexts",
            ));
        }
        // SAFETY: the value and the module both outlive the wait.
        unsafe { stream.0.copy(&Transfer::linear(bytes.as_ptr() as u64, pointers.start, size)) }?;
        stream.synchronize()
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module").finish_non_exhaustive()
    }
}

/// The shape of a launch: CUDA's `<<<grid, block, shared>>>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LaunchConfig {
    /// Blocks on each axis.
    pub grid: [u32; 3],
    /// Threads of a block on each axis.
    pub block: [u32; 3],
    /// Dynamic shared memory for each block, in bytes.
    pub shared_bytes: u32,
}

impl LaunchConfig {
    /// With no dynamic shared memory.
    pub fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0 }
    }

    /// Enough blocks of `block` threads, along X, for `threads` threads.
    pub fn covering(threads: u32, block: u32) -> Self {
        Self::new([threads.div_ceil(block.max(1)), 1, 1], [block, 1, 1])
    }

    /// The same, with this much dynamic shared memory.
    pub fn with_shared_bytes(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }
}

/// What can be passed to a kernel: any [`Pod`] value as itself, and a [`Buffer`] as its pointer.
pub trait Argument: sealed::Bytes {}

pub(super) mod sealed {
    pub trait Bytes {
        /// Fills `parameter`, or gives its own size if that is another.
        fn write(&self, parameter: &mut [u8]) -> Result<(), usize>;
    }
}

impl<T: Pod> Argument for T {}
impl<T: Pod> Argument for Buffer<T> {}

impl<T: Pod> sealed::Bytes for T {
    fn write(&self, parameter: &mut [u8]) -> std::result::Result<(), usize> {
        let bytes = bytemuck::bytes_of(self);
        (bytes.len() == parameter.len()).then(|| parameter.copy_from_slice(bytes)).ok_or(bytes.len())
    }
}

impl<T: Pod> sealed::Bytes for Buffer<T> {
    fn write(&self, parameter: &mut [u8]) -> std::result::Result<(), usize> {
        self.pointer().write(parameter)
    }
}

/// A `__global__` function. It keeps its module's variables alive.
#[derive(Clone)]
pub struct Kernel {
    loaded: kernel::Kernel,
    pub(super) context: Context,
}

impl Kernel {
    /// As the PTX spells it.
    pub fn name(&self) -> &str {
        &self.loaded.info().name
    }

    /// Compiles it for blocks of this shape now, so that the first launch needn't.
    pub fn prepare(&self, config: LaunchConfig) -> Result<()> {
        self.loaded.warm_up(config.block, config.shared_bytes)
    }

    /// Adds a run of the kernel to a stream of its context.
    ///
    /// # Errors
    /// If the arguments' number or sizes are not the kernel's, the shape is past CUDA's limits, or the
    /// kernel can't be compiled. What goes wrong while it runs is reported by a later wait.
    ///
    /// # Safety
    /// With these arguments, the kernel touches only memory of this context that is alive at the call.
    /// A buffer may be dropped straight afterwards.
    pub unsafe fn launch(
        &self,
        stream: &Stream,
        config: LaunchConfig,
        arguments: &[&dyn Argument],
    ) -> Result<()> {
        // SAFETY: the caller vouches for what the kernel touches, and dropped buffers outlive the work.
        unsafe { stream.0.enqueue(&Operation::Launch(self.with_arguments(config, arguments)?)) }
    }

    pub(super) fn with_arguments(&self, config: LaunchConfig, arguments: &[&dyn Argument]) -> Result<Launch> {
        let info = self.loaded.info();
        let mismatch =
            |what: String| Error::invalid(format!("kernel `{}` takes {what}", info.name.escape_debug()));
        if arguments.len() != info.parameters.len() {
            return Err(mismatch(format!("{} arguments, not {}", info.parameters.len(), arguments.len())));
        }
        let mut launch = Launch::new(&self.loaded, config.grid, config.block, &[]);
        launch.dynamic_shared_bytes = config.shared_bytes;
        launch.parameters.resize(info.parameter_bytes as usize, 0);
        for (index, (argument, parameter)) in arguments.iter().zip(&info.parameters).enumerate() {
            let bytes = &mut launch.parameters[parameter.offset as usize..][..parameter.size as usize];
            let wrong_size =
                |given| mismatch(format!("{} bytes as argument {index}, not {given}", parameter.size));
            argument.write(bytes).map_err(wrong_size)?;
        }
        Ok(launch)
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernel").field(&self.name()).finish()
    }
}
