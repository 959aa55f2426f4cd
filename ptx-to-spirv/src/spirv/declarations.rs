//! Everything outside the function: capabilities, types, constants and variables, each declared once.

use rspirv::dr::{self, Operand};
use rspirv::spirv::{self as spv, BuiltIn, Capability, Decoration, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::ids;
use crate::ir::{Matrix, Type};
use crate::layout::SpecConstant;

/// What a declaration is remembered by.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Type(Type),
    /// An unsigned integer of this many bytes, which only memory holds.
    NarrowInt(u8),
    /// `f16`, which no IR value has.
    Half,
    HalfZero,
    /// Of this many of a type.
    Vector(Word, u32),
    /// Two of a type.
    Pair(Word),
    Pointer(StorageClass, Word),
    /// A block around one value of this type, read-only or not.
    Cell(Word, bool),
    /// A block around any number of words.
    DeviceWords,
    Matrix(Matrix),
    Constant(Type, u64),
    Undef(Type),
    Spec(SpecConstant),
    BuiltIn(BuiltIn),
    PushConstants,
    LocalMemory,
    /// Workgroup memory, as an array of this type.
    SharedMemory(Word),
    GlslInstructions,
}

pub struct Declarations {
    module: dr::Module,
    next_id: Word,
    known: FxHashMap<Key, Word>,
    /// The variables that the entry point must list.
    interface: Vec<Word>,
    /// The function's own variables, which its first block must start with.
    locals: Vec<dr::Instruction>,
}

fn instruction(opcode: spv::Op, operands: impl IntoIterator<Item = Operand>) -> dr::Instruction {
    dr::Instruction::new(opcode, None, None, operands.into_iter().collect())
}

impl Declarations {
    pub fn new() -> Self {
        let mut this = Self {
            module: dr::Module::new(),
            next_id: 1,
            known: FxHashMap::default(),
            interface: Vec::new(),
            locals: Vec::new(),
        };
        this.capability(Capability::Shader);
        this.capability(Capability::Int64);
        this.capability(Capability::PhysicalStorageBufferAddresses);
        this.capability(Capability::VulkanMemoryModel);
        this.capability(Capability::VulkanMemoryModelDeviceScope);
        this
    }

    pub fn id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    pub fn once(&mut self, key: Key, declare: impl FnOnce(&mut Self) -> Word) -> Word {
        if let Some(&id) = self.known.get(&key) {
            return id;
        }
        let id = declare(self);
        self.known.insert(key, id);
        id
    }

    pub fn capability(&mut self, capability: Capability) {
        let declaration = instruction(spv::Op::Capability, [capability.into()]);
        if !self.module.capabilities.contains(&declaration) {
            self.module.capabilities.push(declaration);
        }
    }

    pub fn extension(&mut self, name: &str) {
        let declaration = instruction(spv::Op::Extension, [name.into()]);
        if !self.module.extensions.contains(&declaration) {
            self.module.extensions.push(declaration);
        }
    }

    pub fn execution_mode(&mut self, main: Word, mode: spv::ExecutionMode, literals: &[u32]) {
        let operands = [Operand::IdRef(main), mode.into()]
            .into_iter()
            .chain(literals.iter().copied().map(Operand::LiteralBit32));
        self.module.execution_modes.push(instruction(spv::Op::ExecutionMode, operands));
    }

    pub fn decorate(&mut self, id: Word, decoration: Decoration, operand: Option<Operand>) {
        let operands = [Operand::IdRef(id), decoration.into()].into_iter().chain(operand);
        self.module.annotations.push(instruction(spv::Op::Decorate, operands));
    }

    pub fn decorate_member(&mut self, id: Word, member: u32, decoration: Decoration, literal: Option<u32>) {
        let operands = [Operand::IdRef(id), Operand::LiteralBit32(member), decoration.into()];
        let operands = operands.into_iter().chain(literal.map(Operand::LiteralBit32));
        self.module.annotations.push(instruction(spv::Op::MemberDecorate, operands));
    }

    /// A type, or with `ty` a constant or variable.
    pub fn declare(
        &mut self,
        opcode: spv::Op,
        ty: Option<Word>,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Word {
        let id = self.id();
        self.module.types_global_values.push(dr::Instruction::new(
            opcode,
            ty,
            Some(id),
            operands.into_iter().collect(),
        ));
        id
    }

    pub fn ty(&mut self, ty: Type) -> Word {
        self.once(Key::Type(ty), |this| {
            let width = Operand::LiteralBit32(ty.bits());
            if ty == Type::F64 {
                this.capability(Capability::Float64);
            }
            match (ty, ty.lanes()) {
                (_, Some((element, count))) => this.vector(element, count),
                (Type::None | Type::Tuple, _) => this.declare(spv::Op::TypeVoid, None, []),
                (Type::Bool, _) => this.declare(spv::Op::TypeBool, None, []),
                (Type::F32 | Type::F64, _) => this.declare(spv::Op::TypeFloat, None, [width]),
                _ => this.declare(spv::Op::TypeInt, None, [width, Operand::LiteralBit32(0)]),
            }
        })
    }

    pub fn narrow_int(&mut self, bytes: u8) -> Word {
        let operands = [u32::from(bytes) * 8, 0].map(Operand::LiteralBit32);
        self.once(Key::NarrowInt(bytes), |this| this.declare(spv::Op::TypeInt, None, operands))
    }

    pub fn vector(&mut self, element: Type, count: u32) -> Word {
        let element = self.ty(element);
        let operands = [Operand::IdRef(element), Operand::LiteralBit32(count)];
        self.once(Key::Vector(element, count), |this| this.declare(spv::Op::TypeVector, None, operands))
    }

    pub fn pair(&mut self, ty: Type) -> Word {
        let ty = self.ty(ty);
        self.once(Key::Pair(ty), |this| this.declare(spv::Op::TypeStruct, None, ids(&[ty, ty])))
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Word) -> Word {
        let operands = [class.into(), Operand::IdRef(pointee)];
        self.once(Key::Pointer(class, pointee), |this| this.declare(spv::Op::TypePointer, None, operands))
    }

    /// A new structure with an explicit layout, from its members' types and offsets.
    pub fn block(&mut self, members: &[(Word, u32)]) -> Word {
        let block =
            self.declare(spv::Op::TypeStruct, None, members.iter().map(|&(ty, _)| Operand::IdRef(ty)));
        self.decorate(block, Decoration::Block, None);
        for (member, &(_, offset)) in (0..).zip(members) {
            self.decorate_member(block, member, Decoration::Offset, Some(offset));
        }
        block
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Word {
        self.once(Key::Constant(ty, bits), |this| {
            let id = Some(this.ty(ty));
            match ty.bits() {
                1 => this.declare(
                    if bits == 0 { spv::Op::ConstantFalse } else { spv::Op::ConstantTrue },
                    id,
                    [],
                ),
                32 => this.declare(spv::Op::Constant, id, [Operand::LiteralBit32(bits as u32)]),
                _ => this.declare(spv::Op::Constant, id, [Operand::LiteralBit64(bits)]),
            }
        })
    }

    pub fn u32(&mut self, value: u32) -> Word {
        self.constant(Type::I32, value.into())
    }

    pub fn undef(&mut self, ty: Type) -> Word {
        let id = self.ty(ty);
        self.once(Key::Undef(ty), |this| this.declare(spv::Op::Undef, Some(id), []))
    }

    /// The defaults describe a valid launch, for tools that look at the module unspecialised.
    pub fn spec(&mut self, constant: SpecConstant) -> Word {
        let default = match constant {
            SpecConstant::BlockY | SpecConstant::BlockZ => 1,
            SpecConstant::AddressOffsetHigh => 0,
            SpecConstant::BlockX | SpecConstant::WorkgroupSize | SpecConstant::SharedBytes => 64,
        };
        self.once(Key::Spec(constant), |this| {
            let ty = this.ty(Type::I32);
            let id = this.declare(spv::Op::SpecConstant, Some(ty), [Operand::LiteralBit32(default)]);
            this.decorate(id, Decoration::SpecId, Some(Operand::LiteralBit32(constant as u32)));
            id
        })
    }

    /// An operation on two 32-bit constants, which specialization carries out.
    pub fn spec_op(&mut self, opcode: spv::Op, args: [Word; 2]) -> Word {
        let ty = self.ty(Type::I32);
        self.declare(
            spv::Op::SpecConstantOp,
            Some(ty),
            [Operand::LiteralSpecConstantOpInteger(opcode)].into_iter().chain(ids(&args)),
        )
    }

    pub fn variable(&mut self, class: StorageClass, ty: Word) -> Word {
        let pointer = self.pointer(class, ty);
        let variable = self.declare(spv::Op::Variable, Some(pointer), [class.into()]);
        self.interface.push(variable);
        variable
    }

    pub fn local_variable(&mut self, ty: Word) -> Word {
        let (pointer, variable) = (self.pointer(StorageClass::Function, ty), self.id());
        let class = vec![StorageClass::Function.into()];
        self.locals.push(dr::Instruction::new(spv::Op::Variable, Some(pointer), Some(variable), class));
        variable
    }

    pub fn glsl_instructions(&mut self) -> Word {
        self.once(Key::GlslInstructions, |this| {
            let id = this.id();
            let import =
                dr::Instruction::new(spv::Op::ExtInstImport, None, Some(id), vec!["GLSL.std.450".into()]);
            this.module.ext_inst_imports.push(import);
            id
        })
    }

    pub fn finish(mut self, main: Word, mut blocks: Vec<dr::Block>) -> dr::Module {
        blocks[0].instructions.splice(0..0, self.locals.drain(..));
        let (size, one, vector) =
            (self.spec(SpecConstant::WorkgroupSize), self.u32(1), self.vector(Type::I32, 3));
        let size = self.declare(spv::Op::SpecConstantComposite, Some(vector), ids(&[size, one, one]));
        self.decorate(size, Decoration::BuiltIn, Some(BuiltIn::WorkgroupSize.into()));

        let void = self.ty(Type::None);
        let signature = Operand::IdRef(self.declare(spv::Op::TypeFunction, None, ids(&[void])));
        let heading = dr::Instruction::new(
            spv::Op::Function,
            Some(void),
            Some(main),
            vec![spv::FunctionControl::NONE.into(), signature],
        );
        let end = instruction(spv::Op::FunctionEnd, []);
        self.module.functions.push(dr::Function {
            def: Some(heading),
            end: Some(end),
            parameters: Vec::new(),
            blocks,
        });

        let entry = [spv::ExecutionModel::GLCompute.into(), Operand::IdRef(main), "main".into()];
        self.module
            .entry_points
            .push(instruction(spv::Op::EntryPoint, entry.into_iter().chain(ids(&self.interface))));
        let model = [spv::AddressingModel::PhysicalStorageBuffer64.into(), spv::MemoryModel::Vulkan.into()];
        self.module.memory_model = Some(instruction(spv::Op::MemoryModel, model));
        let mut header = dr::ModuleHeader::new(self.next_id);
        header.set_version(1, 5);
        self.module.header = Some(header);
        self.module
    }
}
