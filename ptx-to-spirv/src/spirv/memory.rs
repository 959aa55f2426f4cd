//! Loads, stores and atomics.

use rspirv::dr::Operand;
use rspirv::spirv::{self as spv, Capability, Decoration, MemoryAccess, MemorySemantics, StorageClass, Word};

use super::declarations::Key;
use super::{Writer, ids, not_lowered};
use crate::error::Result;
use crate::ir::{Access, AtomicOp, Block, Function, Inst, Op, Scope, Sharing, Space, Type};
use crate::layout::SpecConstant;

/// Whether the function accesses shared memory as anything but 32-bit integers.
pub fn aliases_shared(function: &Function, blocks: &[Block]) -> bool {
    function.insts(blocks).any(|inst| match function.op(inst).access() {
        Some(access) if access.space == Space::Shared => access.bytes != 4 || function.ty(inst).is_float(),
        _ => false,
    })
}

/// RADV keeps an array of up to 64 words in registers, with a tree of branches for each access. Past a
/// few words, memory is quicker and much smaller, and it is what NVIDIA's compiler chooses.
fn local_words(bytes: u32) -> u32 {
    match bytes.div_ceil(4) {
        few @ ..=16 => few.max(1),
        words => words.max(65),
    }
}

impl Writer<'_> {
    pub(super) fn access(&mut self, inst: &Inst, args: &[Word], types: &[Type]) -> Result<Word> {
        let access = inst.op.access().ok_or(not_lowered(inst.op))?;
        let ty = types.get(1).copied().unwrap_or(inst.ty);
        let is_narrow = access.bytes < 4;
        let held = if is_narrow { self.module.narrow_int(access.bytes) } else { self.module.ty(ty) };
        let pointer = match access.space {
            Space::Device => self.device_pointer(access, held, args[0]),
            Space::Shared => self.shared_pointer(access, held, args[0]),
            Space::Local => self.local_pointer(args[0]),
            _ => return Err(not_lowered(inst.op)),
        };
        if let Op::Atomic(op, _) = inst.op {
            return Ok(self.atomic(op, access, ty, pointer, &args[1..]));
        }
        let stored = args
            .get(1)
            .map(|&value| if is_narrow { self.emit(spv::Op::UConvert, held, ids(&[value])) } else { value });
        let result = match (self.atomic_operands(access, ty), stored) {
            (Some([scope, semantics]), None) => {
                self.emit(spv::Op::AtomicLoad, held, ids(&[pointer, scope, semantics]))
            }
            (Some([scope, semantics]), Some(value)) => {
                self.effect(spv::Op::AtomicStore, ids(&[pointer, scope, semantics, value]))
            }
            (None, None) => {
                let operands = self.memory_operands(access, MemoryAccess::MAKE_POINTER_VISIBLE);
                self.emit(spv::Op::Load, held, ids(&[pointer]).chain(operands))
            }
            (None, Some(value)) => {
                let operands = self.memory_operands(access, MemoryAccess::MAKE_POINTER_AVAILABLE);
                self.effect(spv::Op::Store, ids(&[pointer, value]).chain(operands))
            }
        };
        Ok(if is_narrow && stored.is_none() {
            self.instruction(spv::Op::UConvert, ty, &[result])
        } else {
            result
        })
    }

    /// Workgroup memory is seen by its block alone, whatever scope PTX names.
    fn sharing_scope(&mut self, access: Access) -> Option<Word> {
        let Sharing::Atomic(scope) = access.sharing else { return None };
        Some(self.scope(if access.space == Space::Shared { Scope::Block } else { scope }))
    }

    /// The scope and semantics for an access that may race, if Vulkan has atomics of its width.
    fn atomic_operands(&mut self, access: Access, ty: Type) -> Option<[Word; 2]> {
        let target = self.interface.target;
        let has_wide = if access.space == Space::Shared {
            target.shared_int64_atomics
        } else {
            target.buffer_int64_atomics
        };
        if !(access.bytes == 4 || (ty == Type::I64 && has_wide)) {
            return None;
        }
        let scope = self.sharing_scope(access)?;
        if ty == Type::I64 {
            self.module.capability(Capability::Int64Atomics);
        }
        Some([scope, self.module.u32(MemorySemantics::VOLATILE.bits())])
    }

    fn memory_operands(&mut self, access: Access, coherence: MemoryAccess) -> Vec<Operand> {
        let mut flags = match access.sharing {
            _ if access.space == Space::Local => return Vec::new(),
            Sharing::ReadOnly if access.space == Space::Device => MemoryAccess::NONE,
            Sharing::ReadOnly | Sharing::Plain => MemoryAccess::NON_PRIVATE_POINTER,
            Sharing::Atomic(_) => MemoryAccess::NON_PRIVATE_POINTER | MemoryAccess::VOLATILE | coherence,
        };
        let alignment = (access.space == Space::Device).then_some(Operand::LiteralBit32(access.bytes.into()));
        flags.set(MemoryAccess::ALIGNED, alignment.is_some());
        [flags.into()]
            .into_iter()
            .chain(alignment)
            .chain(self.sharing_scope(access).map(Operand::IdScope))
            .collect()
    }

    fn atomic(&mut self, op: AtomicOp, access: Access, ty: Type, pointer: Word, operands: &[Word]) -> Word {
        match ty {
            Type::I64 => self.module.capability(Capability::Int64Atomics),
            Type::F32 => self.module.capability(Capability::AtomicFloat32AddEXT),
            Type::F64 => self.module.capability(Capability::AtomicFloat64AddEXT),
            _ => {}
        }
        let scope = self.sharing_scope(access).unwrap_or_else(|| self.scope(Scope::Device));
        let relaxed = self.module.u32(MemorySemantics::RELAXED.bits());
        let opcode = match op {
            AtomicOp::CompareExchange => {
                let args = [pointer, scope, relaxed, relaxed, operands[1], operands[0]];
                return self.instruction(spv::Op::AtomicCompareExchange, ty, &args);
            }
            AtomicOp::Add if ty.is_float() => {
                self.module.extension("SPV_EXT_shader_atomic_float_add");
                spv::Op::AtomicFAddEXT
            }
            AtomicOp::Add => spv::Op::AtomicIAdd,
            AtomicOp::And => spv::Op::AtomicAnd,
            AtomicOp::Or => spv::Op::AtomicOr,
            AtomicOp::Xor => spv::Op::AtomicXor,
            AtomicOp::UMin => spv::Op::AtomicUMin,
            AtomicOp::UMax => spv::Op::AtomicUMax,
            AtomicOp::SMin => spv::Op::AtomicSMin,
            AtomicOp::SMax => spv::Op::AtomicSMax,
            AtomicOp::Exchange => spv::Op::AtomicExchange,
        };
        self.instruction(opcode, ty, &[pointer, scope, relaxed, operands[0]])
    }

    /// Goes through a block of one member, because only a member can be marked read-only.
    fn device_pointer(&mut self, access: Access, held: Word, address: Word) -> Word {
        match access.bytes {
            1 => self.module.capability(Capability::StorageBuffer8BitAccess),
            2 => self.module.capability(Capability::StorageBuffer16BitAccess),
            _ => {}
        }
        let is_read_only = access.sharing == Sharing::ReadOnly;
        let cell = self.module.once(Key::Cell(held, is_read_only), |module| {
            let cell = module.block(&[(held, 0)]);
            if is_read_only {
                module.decorate_member(cell, 0, Decoration::NonWritable, None);
                module.decorate_member(cell, 0, Decoration::Restrict, None);
            }
            cell
        });
        let [to_cell, to_member] =
            [cell, held].map(|ty| self.module.pointer(StorageClass::PhysicalStorageBuffer, ty));
        let (cell, zero) = (self.emit(spv::Op::ConvertUToPtr, to_cell, ids(&[address])), self.module.u32(0));
        self.emit(spv::Op::AccessChain, to_member, ids(&[cell, zero]))
    }

    pub(super) fn shared_pointer(&mut self, access: Access, held: Word, index: Word) -> Word {
        let aliased = self.aliases_shared;
        let variable = self.module.once(Key::SharedMemory(held), |module| {
            let (bytes, size) = (module.spec(SpecConstant::SharedBytes), module.u32(access.bytes.into()));
            let length = module.spec_op(spv::Op::UDiv, [bytes, size]);
            let array = module.declare(spv::Op::TypeArray, None, ids(&[held, length]));
            if !aliased {
                return module.variable(StorageClass::Workgroup, array);
            }
            module.extension("SPV_KHR_workgroup_memory_explicit_layout");
            module.capability(Capability::WorkgroupMemoryExplicitLayoutKHR);
            match access.bytes {
                1 => module.capability(Capability::WorkgroupMemoryExplicitLayout8BitAccessKHR),
                2 => module.capability(Capability::WorkgroupMemoryExplicitLayout16BitAccessKHR),
                _ => {}
            }
            module.decorate(array, Decoration::ArrayStride, Some(Operand::LiteralBit32(access.bytes.into())));
            let block = module.block(&[(array, 0)]);
            let variable = module.variable(StorageClass::Workgroup, block);
            module.decorate(variable, Decoration::Aliased, None);
            variable
        });
        let (pointer, member) =
            (self.module.pointer(StorageClass::Workgroup, held), aliased.then(|| self.module.u32(0)));
        self.emit(
            spv::Op::AccessChain,
            pointer,
            [variable].into_iter().chain(member).chain([index]).map(Operand::IdRef),
        )
    }

    fn local_pointer(&mut self, index: Word) -> Word {
        let (word, words) = (self.module.ty(Type::I32), local_words(self.interface.local_bytes));
        let variable = self.module.once(Key::LocalMemory, |module| {
            let length = module.u32(words);
            let array = module.declare(spv::Op::TypeArray, None, ids(&[word, length]));
            module.local_variable(array)
        });
        let pointer = self.module.pointer(StorageClass::Function, word);
        self.emit(spv::Op::AccessChain, pointer, ids(&[variable, index]))
    }
}
