//! Special registers.

use super::Instruction;
use super::operands::undeclared;
use crate::error::{Error, Result};
use crate::ir::{Builder, Op, Reserved, Scope, System, Type, Value};
use crate::layout::{LaunchInput, SpecConstant};
use crate::limits::TOOLKIT_SHARED_BYTES;
use crate::syntax::Operand;

/// Lanes in a warp, on every device.
const WARP_SIZE: u32 = 32;

/// The special registers that have four elements, the last of them zero.
pub const VECTORS: [&str; 8] =
    ["%tid", "%ntid", "%ctaid", "%nctaid", "%clusterid", "%nclusterid", "%cluster_ctaid", "%cluster_nctaid"];

impl Builder<'_> {
    pub fn input(&self, input: LaunchInput) -> Value {
        self.system(System::Input(input))
    }

    pub fn spec(&self, constant: SpecConstant) -> Value {
        self.system(System::Spec(constant))
    }

    pub fn thread_index(&self) -> Value {
        self.system(System::ThreadIndex)
    }

    pub fn lane(&self) -> Value {
        self.urem(self.thread_index(), WARP_SIZE)
    }

    pub fn block_size(&self, axis: u8) -> Value {
        self.spec([SpecConstant::BlockX, SpecConstant::BlockY, SpecConstant::BlockZ][usize::from(axis)])
    }

    /// The block's threads, without the workgroup's padding.
    pub fn block_threads(&self) -> Value {
        self.mul(self.mul(self.block_size(0), self.block_size(1)), self.block_size(2))
    }

    /// `%tid`. The block's shape is constant by the time a driver sees this, and little of it stays.
    pub fn thread_id(&self, axis: u8) -> Value {
        let index =
            (0..axis).fold(self.thread_index(), |index, below| self.udiv(index, self.block_size(below)));
        let Some(above) = (axis + 1..3).map(|above| self.block_size(above)).reduce(|y, z| self.mul(y, z))
        else {
            return self.select(self.eq(self.block_size(axis), 1), self.u32(0), index);
        };
        let is_last = self.and(self.eq(above, 1), self.ne(self.block_size(axis), 1));
        self.select(is_last, index, self.urem(index, self.block_size(axis)))
    }

    /// `%ctaid`.
    pub fn block_id(&self, axis: u8) -> Value {
        self.add(self.system(System::WorkgroupId(axis)), self.input(LaunchInput::GridBase(axis)))
    }
}

pub fn read(b: &Builder, i: &mut Instruction, operand: &Operand) -> Result<Value> {
    let (name, value) = match *operand {
        Operand::Part(name, "w") => (name, VECTORS.contains(&name).then(|| b.u32(0))),
        Operand::Part(name, part) => {
            let axis = ["x", "y", "z"].iter().position(|axis| *axis == part);
            (name, axis.and_then(|axis| on_axis(b, name, axis as u8)))
        }
        Operand::Name(name @ ("%envreg1" | "%envreg2")) => {
            i.cx.summary.synchronizes_grid = true;
            let pointer = b.input(LaunchInput::GridWorkspace);
            (
                name,
                Some(if name == "%envreg1" { b.high(pointer) } else { b.resize(pointer, Type::I32, false) }),
            )
        }
        Operand::Name(name) => {
            (name, scalar(b, name).or_else(|| i.in_library().then(|| for_library(b, name))?))
        }
        _ => return Err(i.invalid("has an operand that is no register")),
    };
    value.ok_or_else(|| {
        let refused = ["%pm", "%current_graph_exec", "%aggr_smem_size"];
        if VECTORS.contains(&name) || refused.iter().any(|prefix| name.starts_with(prefix)) {
            return Error::unsupported(format!("this use of `{name}` is not supported"));
        }
        undeclared(name)
    })
}

/// Each block is a cluster of its own.
fn on_axis(b: &Builder, name: &str, axis: u8) -> Option<Value> {
    Some(match name {
        "%tid" => b.thread_id(axis),
        "%ntid" => b.block_size(axis),
        "%ctaid" | "%clusterid" => b.block_id(axis),
        "%nctaid" | "%nclusterid" => b.input(LaunchInput::GridSize(axis)),
        "%cluster_ctaid" => b.u32(0),
        "%cluster_nctaid" => b.u32(1),
        _ => return None,
    })
}

fn scalar(b: &Builder, name: &str) -> Option<Value> {
    let from_lane = |bits: u32| b.shl(b.u32(bits), b.lane());
    let toolkit_shared = |offset: u32| b.add(b.system(System::Reserved(Reserved::Toolkit)), offset);
    let clock = |scope| b.op(Op::Clock(scope), Type::I64, &[]);
    Some(match name {
        "%laneid" => b.lane(),
        "%warpid" => b.udiv(b.thread_index(), WARP_SIZE),
        "%nwarpid" => b.u32(64),
        "%lanemask_eq" => from_lane(1),
        "%lanemask_ge" => from_lane(!0),
        "%lanemask_gt" => from_lane(!1),
        "%lanemask_lt" => b.not(from_lane(!0)),
        "%lanemask_le" => b.not(from_lane(!1)),
        // Vulkan doesn't say where a workgroup runs, and PTX promises only the range.
        "%smid" => b.urem(b.block_id(0), b.system(System::Multiprocessors)),
        "%nsmid" => b.system(System::Multiprocessors),
        "%reserved_smem_offset_begin" | "%reserved_smem_offset_0" => toolkit_shared(0),
        "%reserved_smem_offset_1" => toolkit_shared(TOOLKIT_SHARED_BYTES / 4),
        "%reserved_smem_offset_end" | "%reserved_smem_offset_cap" => toolkit_shared(TOOLKIT_SHARED_BYTES),
        "%dynamic_smem_size" => b.input(LaunchInput::DynamicSharedBytes),
        // In whole units of allocation, which are 128 bytes.
        "%total_smem_size" => {
            let bytes = b.add(b.system(System::StaticSharedBytes), b.input(LaunchInput::DynamicSharedBytes));
            b.and(b.add(bytes, 127), !127)
        }
        "%clock" | "%clock64" => clock(Scope::Block),
        "%clock_hi" => b.high(clock(Scope::Block)),
        "%globaltimer" | "%globaltimer_lo" => clock(Scope::Device),
        "%globaltimer_hi" => b.high(clock(Scope::Device)),
        "%gridid" | "%cluster_ctarank" => b.u32(0),
        "%cluster_nctarank" => b.u32(1),
        "%is_explicit_cluster" => b.bool(false),
        _ if name
            .strip_prefix("%envreg")
            .is_some_and(|index| index.parse::<u8>().is_ok_and(|index| index < 32)) =>
        {
            b.u32(0)
        }
        _ => return None,
    })
}

/// What only our own routines may read.
fn for_library(b: &Builder, name: &str) -> Option<Value> {
    Some(match name {
        "%thread_index" => b.thread_index(),
        "%workgroup_size" => b.spec(SpecConstant::WorkgroupSize),
        "%packed_textures" => b.select(b.system(System::PackedTextures), b.u32(1), b.u32(0)),
        "%fifo" => b.input(LaunchInput::Fifo),
        "%heap" => b.input(LaunchInput::Heap),
        "%services" => b.input(LaunchInput::Services),
        _ => return None,
    })
}
