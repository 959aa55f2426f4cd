//! A loaded module: its kernels and its data.

use rustc_hash::FxHashMap;

use crate::abi::texture::ImageUses;
use crate::error::Position;
use crate::ir::FunctionId;
use crate::link::Unit;
use crate::report::Place;
use crate::{Error, ErrorKind, KernelLayout, Options, Target, pipeline};

/// Parsed and linked PTX. Kernels are translated one at a time, on demand, from any thread.
pub struct Module {
    pub(crate) unit: Unit,
    pub(crate) identity: u128,
    kernels: Vec<Kernel>,
    /// Each kernel's place in `kernels`, and its function.
    by_name: FxHashMap<String, (usize, FunctionId)>,
}

/// What can be known of a kernel without translating it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// As the module spells it.
    pub name: String,
    /// In order.
    pub parameters: Vec<Parameter>,
    /// Where the last parameter ends.
    pub parameter_bytes: u32,
    /// The `.shared` variables that it can reach.
    pub static_shared_bytes: u32,
    /// Its own `.local` variables, per thread.
    pub local_bytes: u32,
    /// `.maxntid`.
    pub max_block: Option<[u32; 3]>,
    /// `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    /// `.maxnreg`.
    pub max_registers: Option<u32>,
    /// The number in its source's `.target`: 80 for `sm_80`.
    pub architecture: u32,
    /// It can reach [`LaunchInput::GridWorkspace`](crate::LaunchInput::GridWorkspace), as `grid.sync()` does.
    pub synchronizes_grid: bool,
    /// The PTX instructions in it and in every function that it can reach, each counted once.
    pub instructions: usize,
    /// Internal: what it, and all that it can call, does with texels.
    #[doc(hidden)]
    pub image_uses: ImageUses,
}

/// One parameter's place among a kernel's parameter bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameter {
    /// In bytes.
    pub offset: u32,
    /// In bytes.
    pub size: u32,
}

/// A module's `.global` and `.const` variables, laid out in one allocation of global memory.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DataSegment {
    /// In bytes. Zero if the module has no variables.
    pub size: u64,
    /// What the allocation must be aligned to.
    pub alignment: u64,
    /// Initial contents, by offset. The rest starts as zero.
    pub initial_bytes: Vec<(u64, Vec<u8>)>,
    /// Addresses to write over the initial contents.
    pub relocations: Vec<Relocation>,
    /// In order of offset.
    pub variables: Vec<Variable>,
    /// Internal: the `.texref` and `.surfref` variables.
    #[doc(hidden)]
    pub references: Vec<crate::abi::texture::Reference>,
}

/// A `.global` or `.const` variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// As the module spells it.
    pub name: String,
    /// Within the data segment.
    pub offset: u64,
    /// In bytes.
    pub size: u64,
    /// Declared `.const`.
    pub constant: bool,
    /// Declared `.managed`: the host must be able to use its pointer.
    pub managed: bool,
}

/// An initialiser that holds the address of a variable, or some bytes of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Relocation {
    /// Where to write, within the data segment.
    pub offset: u64,
    /// The address is the data segment's plus this.
    pub target: u64,
    /// Which bytes of the little-endian address to write.
    pub bytes: std::ops::Range<usize>,
}

/// One kernel in SPIR-V.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Translation {
    /// A SPIR-V 1.5 module with one compute entry point.
    pub spirv: Vec<u32>,
    /// How to launch it.
    pub layout: KernelLayout,
    /// What the translation did.
    pub statistics: Statistics,
}

/// Sizes along the way. They describe this release's output and promise nothing about the next.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Statistics {
    /// In the kernel and every function that it can reach, each counted once.
    pub ptx_instructions: usize,
    /// After inlining and clean-up, before lowering for the target.
    pub ir_operations: usize,
    /// In the function that the Vulkan driver compiles.
    pub spirv_instructions: usize,
    /// Per-thread memory that could not be kept in registers.
    pub local_bytes: u32,
    /// The kernel needed the slow lowering that schedules threads in software.
    pub scheduled: bool,
}

impl Module {
    /// Parses and checks one PTX source.
    pub fn parse(source: &[u8]) -> Result<Self, Error> {
        Self::link(&[source])
    }

    /// Parses and checks several PTX sources, and resolves the symbols between them.
    pub fn link(sources: &[&[u8]]) -> Result<Self, Error> {
        let unit = Unit::link(sources, false)?;
        let (mut kernels, mut by_name) = (Vec::new(), FxHashMap::default());
        for (id, definition) in &unit.functions {
            let Some(parameters) = definition.kernel_parameters.clone() else { continue };
            let reachable = unit.reachable(id);
            let image_uses = reachable.iter().map(|&id| unit.functions[id].summary.image_uses);
            let shared = unit.shared_layout(&reachable).map_err(|error| error.in_kernel(&definition.name))?;
            by_name.entry(definition.name.clone()).or_insert((kernels.len(), id));
            kernels.push(Kernel {
                name: definition.name.clone(),
                parameter_bytes: definition.parameter_bytes(),
                parameters,
                static_shared_bytes: shared.static_bytes,
                local_bytes: definition.summary.local_bytes,
                max_block: definition.tuning.max_block,
                required_block: definition.tuning.required_block,
                max_registers: definition.tuning.max_registers,
                architecture: unit.sources[definition.source].architecture,
                synchronizes_grid: reachable.iter().any(|&id| unit.functions[id].summary.synchronizes_grid),
                instructions: unit.instructions(&reachable),
                image_uses: image_uses.fold(ImageUses::default(), ImageUses::with),
            });
        }
        Ok(Self { unit, identity: crate::stored::identify(sources), kernels, by_name })
    }

    /// In order of definition.
    pub fn kernels(&self) -> &[Kernel] {
        &self.kernels
    }

    /// The kernel of this name.
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.by_name.get(name).map(|&(index, _)| &self.kernels[index])
    }

    /// The variables that the caller must allocate and initialise.
    pub fn data(&self) -> &DataSegment {
        &self.unit.data
    }

    /// Internal: what a kernel signs its reports of faults with.
    #[doc(hidden)]
    pub fn tag(&self, kernel: &str) -> Option<u32> {
        self.by_name.get(kernel).map(|&(_, id)| self.unit.tag(id))
    }

    /// Internal: where the line of such a report is.
    #[doc(hidden)]
    pub fn place(&self, line: u32) -> Option<Place> {
        self.unit.place(Position(line))
    }

    /// Translates one kernel. A kernel that can't be translated doesn't affect the others.
    pub fn translate(&self, kernel: &str, target: &Target, options: &Options) -> Result<Translation, Error> {
        let translation = match self.by_name.get(kernel) {
            Some(&(_, id)) => pipeline::translate(&self.unit, id, target, options),
            None => Err(Error::new(ErrorKind::NotFound, "the module has no such kernel")),
        };
        translation.map_err(|error| self.unit.locate(error).in_kernel(kernel))
    }
}
