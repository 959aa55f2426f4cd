//! A module in a context: its variables in memory, and its kernels.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use crate::context::Context;
use crate::kernel::{Kernel, MAX_BLOCK, Program, SharedVariables};
use crate::reported::Reported;
use crate::{Error, ErrorKind, Result, image};

/// A handle to a loaded module. Its kernels keep what they need of it.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    program: Arc<Program>,
    /// One for each of the source's kernels, made when it is first asked for.
    kernels: Vec<OnceLock<Kernel>>,
}

impl Module {
    /// Parses PTX, a fatbin or our linker's output, and loads it.
    pub fn load(context: &Context, image: &[u8]) -> Result<Self> {
        Self::new(context, Arc::new(image::parse(image, Reported::get()?.architecture)?))
    }

    /// Allocates and initialises the variables. Nothing is translated yet.
    pub fn new(context: &Context, source: Arc<ptx_to_spirv::Module>) -> Result<Self> {
        Self::sharing(context, source, None)
    }

    /// As [`new`](Self::new), with the managed variables that this source's other modules have.
    pub fn sharing(
        context: &Context,
        source: Arc<ptx_to_spirv::Module>,
        shared: Option<&SharedVariables>,
    ) -> Result<Self> {
        let kernels = source.kernels().iter().map(|_| OnceLock::new()).collect();
        Ok(Self(Arc::new(Loaded { program: Program::sharing(context, source, shared)?, kernels })))
    }

    pub fn source(&self) -> &Arc<ptx_to_spirv::Module> {
        &self.0.program.source
    }

    pub(crate) fn data_pointer(&self) -> u64 {
        self.0.program.variables.base(false)
    }

    /// The same name always gives the same kernel.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let index = self.source().kernels().iter().position(|kernel| kernel.name == name);
        let index = index.ok_or_else(|| not_found("kernel", name))?;
        Ok(self.0.kernels[index].get_or_init(|| Kernel::new(&self.0.program, index)).clone())
    }

    /// The pointers of a `.global` or `.const` variable.
    pub fn variable(&self, name: &str) -> Result<Range<u64>> {
        let variable = self.source().data().variables.iter().find(|variable| variable.name == name);
        let variable = variable.ok_or_else(|| not_found("variable", name))?;
        let pointer = self.0.program.variables.base(variable.managed) + variable.offset;
        Ok(pointer..pointer + variable.size)
    }
}

/// The block to compile a kernel for, ahead of any launch.
pub fn likely_block(kernel: &ptx_to_spirv::Kernel) -> [u32; 3] {
    let most = kernel.max_block.map_or(256, |block| block.into_iter().fold(1, u32::saturating_mul));
    kernel.required_block.unwrap_or([most.min(MAX_BLOCK[0]), 1, 1])
}

fn not_found(what: &str, name: &str) -> Error {
    Error::new(ErrorKind::NotFound, format!("the module has no {what} `{}`", name.escape_debug()))
}
