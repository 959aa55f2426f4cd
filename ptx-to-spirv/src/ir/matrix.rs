//! Operations on the device's own matrices, which a whole warp holds and runs together.
//!
//! The IR has no type for them. An operation takes and gives a matrix as each lane's *registers*, in whatever
//! layout the device has: pairs of `f16` in an `I32` for the factors, and `F32` for the sums.

use super::{Space, Type};

/// A product is 16 by 16 by this many columns, unless it is narrow.
pub const MATRIX_SIDE: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    A,
    B,
    Sum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Matrix {
    pub role: Role,
    pub columns: u8,
}

/// How a matrix lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Storage {
    /// Global or shared. Addresses are lowered as for a word's load.
    pub space: Space,
    pub is_row_major: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MatrixOp {
    /// (address, stride in words) to a `Tuple`.
    Load(Role, Storage),
    /// (address, stride in words, sums)
    Store(Storage),
    /// (A, B, sums) to a `Tuple`.
    MultiplyAdd { columns: u8 },
}

impl Matrix {
    pub fn square(role: Role) -> Self {
        Self { role, columns: MATRIX_SIDE }
    }

    pub fn register_type(self) -> Type {
        if self.role == Role::Sum { Type::F32 } else { Type::I32 }
    }

    pub fn registers(self) -> usize {
        usize::from(self.columns) / if self.role == Role::Sum { 2 } else { 4 }
    }
}

impl MatrixOp {
    pub fn result(self) -> Option<Matrix> {
        match self {
            Self::Load(role, _) => Some(Matrix::square(role)),
            Self::Store(_) => None,
            Self::MultiplyAdd { columns } => Some(Matrix { role: Role::Sum, columns }),
        }
    }

    pub fn storage(self) -> Option<Storage> {
        match self {
            Self::Load(_, storage) | Self::Store(storage) => Some(storage),
            Self::MultiplyAdd { .. } => None,
        }
    }

    /// The matrices that it takes, each with its share of the arguments.
    pub fn operands<T>(self, args: &[T]) -> Vec<(Matrix, &[T])> {
        let (matrices, mut rest) = match self {
            Self::Load(..) => (Vec::new(), &args[2..]),
            Self::Store(_) => (vec![Matrix::square(Role::Sum)], &args[2..]),
            Self::MultiplyAdd { columns } => {
                let [b, sums] = [Role::B, Role::Sum].map(|role| Matrix { role, columns });
                (vec![Matrix::square(Role::A), b, sums], args)
            }
        };
        let mut take = |matrix: Matrix| (matrix, rest.split_off(..matrix.registers()).unwrap_or_default());
        matrices.into_iter().map(&mut take).collect()
    }
}
