//! PTX text to a syntax tree.
//!
//! A source is parsed in two steps, so that a large module is never in memory as a tree:
//! [`parse_items`] steps over function bodies, and [`parse_body`] reads one when it is wanted.

mod body;
mod declaration;
mod expression;
mod items;
mod lexer;
mod parser;
mod source_lines;
mod types;

use std::ops::Range;

use smallvec::SmallVec;

pub use body::parse_body;
pub use items::parse_items;
pub use source_lines::{SourceLine, source_lines};
pub use types::PtxType;

use crate::error::Position;

/// One source's top level.
#[derive(Debug, Default)]
pub struct Items<'s> {
    pub architecture: u32,
    pub variables: Vec<Declaration<'s>>,
    pub functions: Vec<FunctionItem<'s>>,
    /// `.alias name, function`.
    pub aliases: Vec<(&'s str, &'s str, Position)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    Private,
    Extern,
    Visible,
    /// `.weak` and `.common`: any one definition serves.
    Weak,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateSpace {
    Reg,
    Global,
    Const,
    Param,
    Shared,
    Local,
}

/// A variable, a parameter, or a run of registers.
#[derive(Clone, Debug)]
pub struct Declaration<'s> {
    pub position: Position,
    pub linkage: Linkage,
    pub space: StateSpace,
    pub name: &'s str,
    pub ty: PtxType,
    /// 1, or the number in `.v2` and `.v4`.
    pub lanes: u32,
    /// The length of each array dimension. Zero stands for `[]`.
    pub dimensions: SmallVec<[u64; 2]>,
    /// `%r<count>`.
    pub count: Option<u32>,
    /// In bytes.
    pub size: u64,
    pub align: u32,
    pub managed: bool,
    /// Each initialised element, with its index in the flattened array.
    pub initializer: Vec<(u64, Initializer<'s>)>,
}

#[derive(Clone, Debug)]
pub enum Initializer<'s> {
    Number(Number),
    Address {
        symbol: &'s str,
        offset: i64,
        generic: bool,
        /// `0xFF00(...)` takes one byte of the address.
        byte: Option<u32>,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Signature<'s> {
    pub results: Vec<Declaration<'s>>,
    pub parameters: Vec<Declaration<'s>>,
}

#[derive(Clone, Debug)]
pub struct FunctionItem<'s> {
    pub linkage: Linkage,
    pub name: &'s str,
    pub is_kernel: bool,
    pub signature: Signature<'s>,
    pub tuning: Tuning,
    /// From `.entry` or `.func` to the closing brace.
    pub extent: Extent,
    pub has_body: bool,
}

/// A stretch of one source.
#[derive(Clone, Debug)]
pub struct Extent {
    pub bytes: Range<usize>,
    pub position: Position,
}

/// The directives between a function's parameters and its body.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    pub max_block: Option<[u32; 3]>,
    pub required_block: Option<[u32; 3]>,
    pub max_registers: Option<u32>,
    pub needs_cluster: bool,
}

/// Nested scopes are flattened to `Open` and `Close`, so that nothing recurses on them.
#[derive(Debug)]
pub enum Statement<'s> {
    Open,
    Close,
    Label(&'s str, Position),
    Declaration(Box<Declaration<'s>>),
    Instruction(Instruction<'s>),
    /// `name: .branchtargets a, b;`
    BranchTargets(&'s str, Vec<&'s str>),
    /// `name: .callprototype ...;` or `name: .calltargets ...;`. A call's own arguments say as much.
    CallHint,
}

#[derive(Debug)]
pub struct Instruction<'s> {
    pub position: Position,
    /// `@p` or `@!p`.
    pub guard: Option<Operand<'s>>,
    pub opcode: &'s str,
    /// Without their dots.
    pub modifiers: SmallVec<[&'s str; 5]>,
    pub operands: Vec<Operand<'s>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Signed(i64),
    Unsigned(u64),
    /// `0f...`, which keeps its exact bits.
    Single(u32),
    Double(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'s> {
    /// A register, variable, function or label.
    Name(&'s str),
    /// `%tid.x`, `v.y` or `%r1.b0`.
    Part(&'s str, &'s str),
    /// `name+4`.
    Offset(&'s str, i64),
    /// `name[index]`.
    Element(&'s str, Box<Operand<'s>>),
    Number(Number),
    /// `_`.
    Sink,
    /// `!p`.
    Not(Box<Operand<'s>>),
    /// `-r`, in video instructions.
    Negated(Box<Operand<'s>>),
    /// `d|p`.
    Pair(Box<[Operand<'s>; 2]>),
    /// `{a, b}`.
    Vector(Vec<Operand<'s>>),
    /// `[address]` or `[texture, coordinates]`.
    Brackets(Vec<Operand<'s>>),
    /// `(a, b)`, in calls.
    List(Vec<Operand<'s>>),
}
