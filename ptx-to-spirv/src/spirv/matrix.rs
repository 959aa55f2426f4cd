//! Cooperative matrices.

use rspirv::dr::Operand;
use rspirv::spirv::{
    self as spv, Capability, CooperativeMatrixLayout, CooperativeMatrixUse, Decoration, MemoryAccess,
    StorageClass, Word,
};

use super::declarations::Key;
use super::{Writer, ids};
use crate::ir::{Access, Inst, MATRIX_SIDE, Matrix, MatrixOp, Role, Space, Storage, Type, Value};

/// What both `wmma` and Vulkan ask of a matrix's address.
const ALIGNMENT: u32 = 16;

/// PTX goes down a matrix's four quarters first, and Vulkan's drivers across. The exchange is its own inverse.
fn place(matrix: Matrix, register: u32) -> u32 {
    let quarter = match matrix.role {
        Role::A => 1,
        Role::Sum if matrix.columns == MATRIX_SIDE => 2,
        _ => return register,
    };
    [0, 2, 1, 3][(register / quarter) as usize] * quarter + register % quarter
}

impl Writer<'_> {
    pub(super) fn matrix(&mut self, op: MatrixOp, inst: &Inst, args: &[Word]) -> Word {
        let operands = op.operands(&inst.args).into_iter().zip(op.operands(args));
        let operands: Vec<Word> =
            operands.map(|((of, values), (_, words))| self.assemble(of, values, words)).collect();
        let result = op.result().map(|matrix| self.matrix_type(matrix));
        let Some(Storage { space, is_row_major }) = op.storage() else {
            return self.emit(
                spv::Op::CooperativeMatrixMulAddKHR,
                result.unwrap_or_default(),
                ids(&operands),
            );
        };
        let layout = if is_row_major {
            CooperativeMatrixLayout::RowMajorKHR
        } else {
            CooperativeMatrixLayout::ColumnMajorKHR
        };
        let (pointer, layout) = (self.matrix_pointer(space, args[0]), self.module.u32(layout as u32));
        let mut all: Vec<Operand> = ids(&[&[pointer], &operands[..], &[layout, args[1]]].concat()).collect();
        all.extend(match space {
            Space::Device => vec![
                (MemoryAccess::NON_PRIVATE_POINTER | MemoryAccess::ALIGNED).into(),
                Operand::LiteralBit32(ALIGNMENT),
            ],
            _ => vec![MemoryAccess::NON_PRIVATE_POINTER.into()],
        });
        match result {
            Some(ty) => self.emit(spv::Op::CooperativeMatrixLoadKHR, ty, all),
            None => self.effect(spv::Op::CooperativeMatrixStoreKHR, all),
        }
    }

    pub(super) fn matrix_register(&mut self, of: Matrix, matrix: Word, register: u32) -> Word {
        let (ty, index) = (of.register_type(), place(of, register));
        if ty == Type::F32 {
            return self.extract(ty, matrix, index);
        }
        let (half, pair) = self.half_types();
        let halves = [0, 1].map(|side| self.extract_as(half, matrix, 2 * index + side));
        let pair = self.emit(spv::Op::CompositeConstruct, pair, ids(&halves));
        self.instruction(spv::Op::Bitcast, ty, &[pair])
    }

    fn assemble(&mut self, matrix: Matrix, registers: &[Value], words: &[Word]) -> Word {
        if let Some(source) = self.function.matrix_source(matrix, registers) {
            return self.ids[source];
        }
        let mut elements = Vec::new();
        for index in 0..words.len() as u32 {
            let word = words[place(matrix, index) as usize];
            if matrix.role == Role::Sum {
                elements.push(word);
            } else {
                let ((half, _), pair) = (self.half_types(), self.half_pair(word));
                elements.extend([0, 1].map(|side| self.extract_as(half, pair, side)));
            }
        }
        let ty = self.matrix_type(matrix);
        let filled = self.emit(spv::Op::CompositeConstruct, ty, ids(&elements[..1]));
        (0..).zip(elements).skip(1).fold(filled, |whole, (index, element)| {
            self.emit(
                spv::Op::CompositeInsert,
                ty,
                ids(&[element, whole]).chain([Operand::LiteralBit32(index)]),
            )
        })
    }

    fn matrix_type(&mut self, matrix: Matrix) -> Word {
        let (element, usage) = match matrix.role {
            Role::A => (self.half_types().0, CooperativeMatrixUse::MatrixAKHR),
            Role::B => (self.half_types().0, CooperativeMatrixUse::MatrixBKHR),
            Role::Sum => (self.module.ty(Type::F32), CooperativeMatrixUse::MatrixAccumulatorKHR),
        };
        self.module.once(Key::Matrix(matrix), |module| {
            module.extension("SPV_KHR_cooperative_matrix");
            module.capability(Capability::CooperativeMatrixKHR);
            let numbers =
                [spv::Scope::Subgroup as u32, MATRIX_SIDE.into(), matrix.columns.into(), usage as u32];
            let [scope, rest @ ..] = numbers.map(|number| module.u32(number));
            let operands = [Operand::IdRef(element), Operand::IdScope(scope)].into_iter().chain(ids(&rest));
            module.declare(spv::Op::TypeCooperativeMatrixKHR, None, operands)
        })
    }

    /// It must point into an array.
    fn matrix_pointer(&mut self, space: Space, address: Word) -> Word {
        let word = self.module.ty(Type::I32);
        if space == Space::Shared {
            return self.shared_pointer(Access::plain(space, Type::I32), word, address);
        }
        let block = self.module.once(Key::DeviceWords, |module| {
            let array = module.declare(spv::Op::TypeRuntimeArray, None, ids(&[word]));
            module.decorate(array, Decoration::ArrayStride, Some(Operand::LiteralBit32(4)));
            module.block(&[(array, 0)])
        });
        let [to_block, to_word] =
            [block, word].map(|ty| self.module.pointer(StorageClass::PhysicalStorageBuffer, ty));
        let (block, zero) =
            (self.emit(spv::Op::ConvertUToPtr, to_block, ids(&[address])), self.module.u32(0));
        self.emit(spv::Op::AccessChain, to_word, ids(&[block, zero, zero]))
    }
}
