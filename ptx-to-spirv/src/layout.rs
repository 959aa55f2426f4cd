//! How to launch a translated kernel: its specialization constants and push constants.

/// What a pipeline is specialised on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct LaunchShape {
    /// `%ntid`.
    pub block: [u32; 3],
    /// The launch's dynamic shared memory.
    pub dynamic_shared_bytes: u32,
    /// Device address minus pointer, for [`Addressing::Offset`](crate::Addressing::Offset).
    /// A multiple of 2³².
    pub address_offset: u64,
}

impl LaunchShape {
    /// Blocks of this size, with no dynamic shared memory and no address offset.
    pub fn new(block: [u32; 3]) -> Self {
        Self { block, dynamic_shared_bytes: 0, address_offset: 0 }
    }
}

/// A value that a kernel needs beside its parameters. It is passed only if the kernel uses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum LaunchInput {
    /// Device address of the parameters, 16-byte aligned, when they are not in push constants.
    Parameters,
    /// Global pointer to the module's [`DataSegment`](crate::DataSegment).
    ModuleData,
    /// Device address of the vkcuda driver's services. Kernels that can fault need it.
    Services,
    /// Device address of [`Specialization::scratch_bytes_per_block`] for each workgroup of the
    /// dispatch, 16-byte aligned, that nothing else uses meanwhile.
    Scratch,
    /// Device address of the vkcuda driver's buffer for `printf` and `assert`.
    Fifo,
    /// Device address of the vkcuda driver's heap for `malloc` and `free`.
    Heap,
    /// `%ctaid` of the dispatch's first workgroup, on this axis. Lets one grid take several dispatches.
    GridBase(u8),
    /// `%nctaid` on this axis.
    GridSize(u8),
    /// `%dynamic_smem_size`.
    DynamicSharedBytes,
    /// `%envreg1` and `%envreg2`. In a cooperative launch, a global pointer to eight zeroed bytes that
    /// `grid.sync()` counts in. In any other, zero.
    GridWorkspace,
    /// What the offsets of `.managed` variables count from: `ModuleData`, unless they are kept apart.
    ManagedData,
}

impl LaunchInput {
    /// Its size in the push constants.
    pub fn bytes(self) -> u32 {
        match self {
            Self::Parameters
            | Self::ModuleData
            | Self::Services
            | Self::Scratch
            | Self::Fifo
            | Self::GridWorkspace
            | Self::ManagedData
            | Self::Heap => 8,
            Self::GridBase(_) | Self::GridSize(_) | Self::DynamicSharedBytes => 4,
        }
    }
}

/// A value for each [`LaunchInput`]. Those that the kernel doesn't use are ignored.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each field is documented at its `LaunchInput`")]
pub struct LaunchValues {
    pub parameters: u64,
    pub module_data: u64,
    pub services: u64,
    pub scratch: u64,
    pub fifo: u64,
    pub heap: u64,
    pub grid_base: [u32; 3],
    pub grid_size: [u32; 3],
    pub dynamic_shared_bytes: u32,
    pub grid_workspace: u64,
    pub managed_data: Option<u64>,
}

impl LaunchValues {
    fn get(&self, input: LaunchInput) -> u64 {
        match input {
            LaunchInput::Parameters => self.parameters,
            LaunchInput::ModuleData => self.module_data,
            LaunchInput::Services => self.services,
            LaunchInput::Scratch => self.scratch,
            LaunchInput::Fifo => self.fifo,
            LaunchInput::Heap => self.heap,
            LaunchInput::GridBase(axis) => self.grid_base[usize::from(axis)].into(),
            LaunchInput::GridSize(axis) => self.grid_size[usize::from(axis)].into(),
            LaunchInput::DynamicSharedBytes => self.dynamic_shared_bytes.into(),
            LaunchInput::GridWorkspace => self.grid_workspace,
            LaunchInput::ManagedData => self.managed_data.unwrap_or(self.module_data),
        }
    }
}

/// The specialization constants of a translated kernel. Each is 32 bits, and its number is its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum SpecConstant {
    BlockX,
    BlockY,
    BlockZ,
    /// The block's threads, padded to whole subgroups where warps matter.
    WorkgroupSize,
    /// Static and dynamic shared memory and the translator's own, a multiple of 16.
    SharedBytes,
    AddressOffsetHigh,
}

/// Everything that depends on the [`LaunchShape`]. Equal specializations can share a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Specialization {
    constants: [u32; 6],
    shared_in_scratch: bool,
}

impl Specialization {
    /// The value of each specialization constant, by id.
    pub fn constants(&self) -> &[u32] {
        &self.constants
    }

    /// Invocations in the one-dimensional workgroup. One workgroup runs one block.
    pub fn workgroup_size(&self) -> u32 {
        self.constants[SpecConstant::WorkgroupSize as usize]
    }

    /// The workgroup memory that the pipeline takes. If the device has less, translate again with
    /// [`Options::shared_in_scratch`](crate::Options::shared_in_scratch).
    pub fn workgroup_memory_bytes(&self) -> u32 {
        if self.shared_in_scratch { 0 } else { self.constants[SpecConstant::SharedBytes as usize] }
    }

    /// How much of [`LaunchInput::Scratch`] each workgroup takes.
    pub fn scratch_bytes_per_block(&self) -> u32 {
        if self.shared_in_scratch { self.constants[SpecConstant::SharedBytes as usize] } else { 0 }
    }
}

/// How to build a pipeline for a translated kernel and launch it. The entry point is named `main`.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct KernelLayout {
    /// Each input with its offset in the push constants.
    pub(crate) inputs: Vec<(LaunchInput, u32)>,
    /// The parameters that go in push constants, at offset 0.
    pub(crate) pushed_parameter_bytes: u32,
    /// The workgroup is padded to a multiple of this.
    pub(crate) workgroup_multiple: u32,
    pub(crate) full_subgroups: bool,
    /// Where dynamic shared memory starts, if the kernel can reach it.
    pub(crate) dynamic_shared_offset: Option<u32>,
    pub(crate) static_shared_bytes: u32,
    /// The translator's own use of shared memory, which comes last.
    pub(crate) mailbox_bytes_per_thread: u32,
    pub(crate) shared_in_scratch: bool,
}

impl KernelLayout {
    /// The inputs that the kernel uses, each with its offset in the push constants.
    pub fn inputs(&self) -> &[(LaunchInput, u32)] {
        &self.inputs
    }

    /// Whether the kernel uses this input.
    pub fn needs(&self, input: LaunchInput) -> bool {
        self.inputs.iter().any(|&(used, _)| used == input)
    }

    /// Whether the pipeline must be created with `REQUIRE_FULL_SUBGROUPS`.
    pub fn requires_full_subgroups(&self) -> bool {
        self.full_subgroups
    }

    /// The size of the push constants, a multiple of 4.
    pub fn push_constant_bytes(&self) -> u32 {
        let end = self.inputs.iter().map(|&(input, offset)| offset + input.bytes()).max();
        end.unwrap_or(self.pushed_parameter_bytes.next_multiple_of(4))
    }

    /// The specialization for launches of this shape.
    pub fn specialize(&self, shape: &LaunchShape) -> Specialization {
        let [x, y, z] = shape.block;
        let threads = round_up(x.saturating_mul(y).saturating_mul(z), self.workgroup_multiple);
        // Rounding lets launches that differ by a few bytes share a pipeline.
        let program_bytes = self.dynamic_shared_offset.map_or(self.static_shared_bytes, |offset| {
            round_up(offset.saturating_add(shape.dynamic_shared_bytes.max(1)), 256)
        });
        let mailbox_bytes = round_up(threads.saturating_mul(self.mailbox_bytes_per_thread), 16);
        let shared_bytes = round_up(program_bytes, 16).saturating_add(mailbox_bytes);
        Specialization {
            constants: [x, y, z, threads, shared_bytes, (shape.address_offset >> 32) as u32],
            shared_in_scratch: self.shared_in_scratch,
        }
    }

    /// Fills the first [`push_constant_bytes`](Self::push_constant_bytes) of `out` for one dispatch.
    ///
    /// # Panics
    /// If `out` is shorter than that, or `parameters` is shorter than the kernel's.
    pub fn write_push_constants(&self, parameters: &[u8], values: &LaunchValues, out: &mut [u8]) {
        let pushed = self.pushed_parameter_bytes as usize;
        out[..pushed].copy_from_slice(&parameters[..pushed]);
        for &(input, offset) in &self.inputs {
            let (offset, bytes) = (offset as usize, input.bytes() as usize);
            out[offset..offset + bytes].copy_from_slice(&values.get(input).to_le_bytes()[..bytes]);
        }
    }
}

/// Saturates, so that an absurd shape stays too large for every device.
fn round_up(value: u32, multiple: u32) -> u32 {
    value.checked_next_multiple_of(multiple).unwrap_or(u32::MAX)
}
