//! System values, barriers and subgroup operations.

use rspirv::spirv::{self as spv, BuiltIn, Capability, Decoration, MemorySemantics, StorageClass, Word};

use super::declarations::Key;
use super::{Writer, ids, not_lowered};
use crate::error::{Error, Result};
use crate::ir::{Inst, Op, Ordering, Scope, SubgroupOp, System, Type};

impl Writer<'_> {
    pub(super) fn system(&mut self, system: System) -> Result<Word> {
        let layout = self.interface.layout;
        Ok(match system {
            // Vulkan doesn't say which invocations share a subgroup, so number the threads by those that do.
            System::ThreadIndex if layout.full_subgroups => {
                self.module.capability(Capability::GroupNonUniform);
                let [subgroup, lane] = [BuiltIn::SubgroupId, BuiltIn::SubgroupLocalInvocationId]
                    .map(|name| self.built_in(name, None));
                let size = self.module.u32(self.interface.target.subgroup_size);
                let first = self.instruction(spv::Op::IMul, Type::I32, &[subgroup, size]);
                self.instruction(spv::Op::IAdd, Type::I32, &[first, lane])
            }
            System::ThreadIndex => self.built_in(BuiltIn::LocalInvocationId, Some(0)),
            System::WorkgroupId(axis) => self.built_in(BuiltIn::WorkgroupId, Some(axis)),
            System::WorkgroupCount(axis) => self.built_in(BuiltIn::NumWorkgroups, Some(axis)),
            System::Spec(constant) => self.module.spec(constant),
            System::ParameterWord(index) => self.pushed_word(index),
            System::Input(input) => {
                let &(_, offset) = layout
                    .inputs
                    .iter()
                    .find(|&&(used, _)| used == input)
                    .ok_or(not_lowered(Op::System(system)))?;
                let words: Vec<Word> =
                    (offset / 4..(offset + input.bytes()) / 4).map(|index| self.pushed_word(index)).collect();
                if let [only] = words[..] { only } else { self.pack(&words) }
            }
            System::Multiprocessors
            | System::StaticSharedBytes
            | System::DynamicSharedStart
            | System::LocalBytes
            | System::KernelTag
            | System::StrictFloats
            | System::NativeWmma
            | System::NativeMma
            | System::HasClock
            | System::PackedTextures
            | System::Reserved(_)
            | System::SaveArea => {
                return Err(not_lowered(Op::System(system)));
            }
        })
    }

    fn built_in(&mut self, name: BuiltIn, axis: Option<u8>) -> Word {
        let ty = if axis.is_some() { self.module.vector(Type::I32, 3) } else { self.module.ty(Type::I32) };
        let variable = self.module.once(Key::BuiltIn(name), |module| {
            let variable = module.variable(StorageClass::Input, ty);
            module.decorate(variable, Decoration::BuiltIn, Some(name.into()));
            variable
        });
        let value = self.emit(spv::Op::Load, ty, ids(&[variable]));
        axis.map_or(value, |axis| self.extract(Type::I32, value, axis.into()))
    }

    fn pushed_word(&mut self, index: u32) -> Word {
        let (word, bytes) = (self.module.ty(Type::I32), self.interface.layout.push_constant_bytes());
        let variable = self.module.once(Key::PushConstants, |module| {
            let block = module.block(&(0..bytes).step_by(4).map(|offset| (word, offset)).collect::<Vec<_>>());
            module.variable(StorageClass::PushConstant, block)
        });
        let (pointer, index) =
            (self.module.pointer(StorageClass::PushConstant, word), self.module.u32(index));
        let pointer = self.emit(spv::Op::AccessChain, pointer, ids(&[variable, index]));
        self.instruction(spv::Op::Load, Type::I32, &[pointer])
    }

    pub(super) fn scope(&mut self, scope: Scope) -> Word {
        self.module.u32(if scope == Scope::Block { spv::Scope::Workgroup } else { spv::Scope::Device } as u32)
    }

    fn semantics(&mut self, ordering: Ordering) -> Word {
        let order = match ordering {
            Ordering::Acquire => MemorySemantics::ACQUIRE | MemorySemantics::MAKE_VISIBLE,
            Ordering::Release => MemorySemantics::RELEASE | MemorySemantics::MAKE_AVAILABLE,
            Ordering::AcquireRelease => {
                MemorySemantics::ACQUIRE_RELEASE
                    | MemorySemantics::MAKE_VISIBLE
                    | MemorySemantics::MAKE_AVAILABLE
            }
        };
        self.module.u32((order | MemorySemantics::UNIFORM_MEMORY | MemorySemantics::WORKGROUP_MEMORY).bits())
    }

    pub(super) fn synchronise(&mut self, inst: &Inst, args: &[Word]) -> Result<Word> {
        let is_whole_block =
            inst.args.get(1).is_some_and(|&count| self.function.as_constant(count) == Some(0));
        let mut barrier = |scope: spv::Scope| {
            let (scope, semantics) =
                (self.module.u32(scope as u32), self.semantics(Ordering::AcquireRelease));
            Ok(self.effect(spv::Op::ControlBarrier, ids(&[scope, scope, semantics])))
        };
        let (capability, opcode) = match inst.op {
            Op::Barrier { wait: true } if is_whole_block => return barrier(spv::Scope::Workgroup),
            Op::Subgroup(SubgroupOp::Barrier) => return barrier(spv::Scope::Subgroup),
            Op::Fence(scope, ordering) => {
                let operands = [self.scope(scope), self.semantics(ordering)];
                return Ok(self.effect(spv::Op::MemoryBarrier, ids(&operands)));
            }
            Op::Clock(scope) => return self.clock(scope),
            Op::Subgroup(SubgroupOp::Shuffle) => {
                (Capability::GroupNonUniformShuffle, spv::Op::GroupNonUniformShuffle)
            }
            Op::Subgroup(SubgroupOp::Ballot) => {
                (Capability::GroupNonUniformBallot, spv::Op::GroupNonUniformBallot)
            }
            op => return Err(not_lowered(op)),
        };
        self.module.capability(capability);
        let subgroup = self.module.u32(spv::Scope::Subgroup as u32);
        Ok(self.instruction(opcode, inst.ty, &[&[subgroup], args].concat()))
    }

    /// Either of Vulkan's clocks stands in for the other: neither has a stated rate.
    fn clock(&mut self, scope: Scope) -> Result<Word> {
        let target = self.interface.target;
        let scope = match (target.subgroup_clock, target.device_clock) {
            (false, false) => {
                return Err(Error::unsupported("this device has no clock that a kernel can read"));
            }
            (true, has_device) if scope == Scope::Block || !has_device => spv::Scope::Subgroup,
            _ => spv::Scope::Device,
        };
        self.module.capability(Capability::ShaderClockKHR);
        self.module.extension("SPV_KHR_shader_clock");
        let scope = self.module.u32(scope as u32);
        Ok(self.instruction(spv::Op::ReadClockKHR, Type::I64, &[scope]))
    }

    pub(super) fn execution_modes(&mut self, main: Word) {
        self.float_modes(main);
        // Without threads that synchronise, the driver may arrange divergence as it likes.
        if self.interface.target.maximal_reconvergence && self.interface.layout.full_subgroups {
            self.module.extension("SPV_KHR_maximal_reconvergence");
            self.module.execution_mode(main, spv::ExecutionMode::MaximallyReconvergesKHR, &[]);
        }
    }
}
