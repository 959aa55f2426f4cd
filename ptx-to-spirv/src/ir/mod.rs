//! The intermediate representation: typed SSA with block parameters.
//!
//! Internal to the translator. Registers and routing flags start life as mutable [`Var`]s, which
//! `passes::promote` turns into SSA values, so that no pass has to place block parameters itself.

mod builder;
mod control_builder;
mod evaluate;
mod float;
mod fold;
mod matrix;
mod op;
mod print;
mod rewrite;
mod verify;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub use builder::Builder;
#[cfg(test)]
pub use evaluate::evaluate;
pub use float::FloatFormat;
pub use matrix::{MATRIX_SIDE, Matrix, MatrixOp, Role, Storage};
pub use op::*;
pub use rewrite::{rewrite, substitute};
pub use verify::{Verified, verify};

use crate::analysis::reverse_postorder;
use crate::error::Position;

macro_rules! entity {
    ($(#[$doc:meta])* $name:ident, $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    };
}

entity!(
    /// An instruction, and the value that it yields.
    Value, "v"
);
entity!(
    /// A basic block.
    Block, "block"
);
entity!(
    /// A mutable per-thread variable that has no address.
    Var, "var"
);
entity!(
    /// A piece of a function's frame in local memory.
    Slot, "slot"
);
entity!(
    /// A function or kernel of a linked module.
    FunctionId, "function"
);
entity!(
    /// A `.shared` variable of a linked module.
    SharedId, "shared"
);

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub args: Values,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub to: Block,
    pub args: Values,
}

impl From<Block> for Edge {
    fn from(to: Block) -> Self {
        Self { to, args: Values::new() }
    }
}

#[derive(Clone, Debug, Default)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the condition holds.
    Branch(Value, [Edge; 2]),
    Return(Values),
    /// Ends the thread.
    Exit,
    #[default]
    Unreachable,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            _ => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            _ => &mut [],
        }
    }

    /// The values that it reads itself, without those that its edges pass on.
    pub fn operands(&self) -> &[Value] {
        match self {
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(values) => values,
            _ => &[],
        }
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Self::Branch(condition, _) => *condition = map(*condition),
            Self::Return(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            _ => {}
        }
        self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(|value| *value = map(*value));
    }
}

/// The construct that a block heads, once control flow is structured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    Selection { merge: Block },
    Loop { merge: Block, latch: Block },
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
    pub construct: Option<Construct>,
}

#[derive(Clone, Copy, Debug)]
pub struct SlotData {
    pub size: u32,
    pub align: u32,
    pub placement: Placement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    /// Not decided yet, or on the stack if the function is recursive.
    Open,
    /// At this local address. Slots that are never live together overlap, inlined copies among them.
    Fixed(u32),
    /// As `Fixed`, and never split into registers.
    Pinned(u32),
}

/// Blocks that the entry doesn't reach, and values that no block lists, are ignored.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its parameters are the function's. No edge leads to it.
    pub entry: Block,
    pub results: Vec<Type>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub values: PrimaryMap<Value, Inst>,
    pub vars: PrimaryMap<Var, Type>,
    pub slots: PrimaryMap<Slot, SlotData>,
    positions: PrimaryMap<Value, Position>,
    floating: FxHashMap<(Op, Type), Value>,
}

impl Default for Function {
    fn default() -> Self {
        let mut blocks = PrimaryMap::new();
        Self {
            entry: blocks.push(BlockData::default()),
            results: Vec::new(),
            blocks,
            values: PrimaryMap::new(),
            vars: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            positions: PrimaryMap::new(),
            floating: FxHashMap::default(),
        }
    }
}

impl Function {
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// A value that the caller must put in a block.
    pub fn new_value(&mut self, op: Op, ty: Type, args: &[Value], position: Position) -> Value {
        self.positions.push(position);
        self.values.push(Inst { op, ty, args: Values::from_slice(args) })
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.new_value(Op::Param, ty, &[], Position::default());
        self.blocks[block].params.push(param);
        param
    }

    /// The one value for an operation that [floats](Op::floats).
    pub fn floating(&mut self, op: Op, ty: Type) -> Value {
        if let Some(&value) = self.floating.get(&(op, ty)) {
            return value;
        }
        let value = self.new_value(op, ty, &[], Position::default());
        self.floating.insert((op, ty), value);
        value
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.floating(Op::Const(bits & ty.mask()), ty)
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.floating(Op::Undef, ty)
    }

    pub fn op(&self, value: Value) -> Op {
        self.values[value].op
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn args(&self, value: Value) -> &[Value] {
        &self.values[value].args
    }

    pub fn position(&self, value: Value) -> Position {
        self.positions[value]
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.op(value) {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// The operation whose result is exactly these registers of such a matrix, in order.
    pub fn matrix_source(&self, matrix: Matrix, registers: &[Value]) -> Option<Value> {
        let source = *self.args(registers[0]).first()?;
        let in_place =
            |(index, &register)| self.op(register) == Op::Extract(index) && self.args(register) == [source];
        let fits = matches!(self.op(source), Op::Matrix(op) if op.result() == Some(matrix));
        (fits && (0..).zip(registers).all(in_place)).then_some(source)
    }

    pub fn successors(&self, block: Block) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator {
        self.blocks[block].terminator.edges().iter().map(|edge| edge.to)
    }

    /// The instructions of these blocks, in order.
    pub fn insts<'a>(&'a self, blocks: &'a [Block]) -> impl Iterator<Item = Value> + 'a {
        blocks.iter().flat_map(|&block| &self.blocks[block].insts).copied()
    }

    /// Instructions and terminators.
    pub fn size(&self) -> usize {
        reverse_postorder(self).into_iter().map(|block| self.blocks[block].insts.len() + 1).sum()
    }

    /// Whether any instruction is such an operation.
    pub fn contains(&self, test: impl Fn(Op) -> bool) -> bool {
        self.insts(&reverse_postorder(self)).any(|inst| test(self.op(inst)))
    }

    /// The floating values that these blocks use, each once, in a fixed order.
    pub fn used_floating(&self, blocks: &[Block]) -> impl Iterator<Item = Op> {
        let uses = blocks.iter().flat_map(|&block| self.uses(block));
        let values: std::collections::BTreeSet<Value> =
            uses.filter(|&value| self.op(value).floats() && self.as_constant(value).is_none()).collect();
        values.into_iter().map(|value| self.op(value))
    }

    pub fn used_slots(&self, blocks: &[Block]) -> Vec<Slot> {
        self.used_floating(blocks)
            .filter_map(|op| if let Op::Frame(slot) = op { Some(slot) } else { None })
            .collect()
    }

    pub fn set_positions(&mut self, blocks: &[Block], position: Position) {
        blocks
            .iter()
            .flat_map(|&block| &self.blocks[block].insts)
            .for_each(|&inst| self.positions[inst] = position);
    }

    /// A copy for another module, whose lines are not this one's.
    pub fn without_positions(&self) -> Self {
        Self { positions: self.positions.values().map(|_| Position::default()).collect(), ..self.clone() }
    }

    /// The block's parameters, then its instructions.
    pub fn defs(&self, block: Block) -> impl Iterator<Item = Value> {
        self.blocks[block].params.iter().chain(&self.blocks[block].insts).copied()
    }

    /// Every value that the block's instructions and terminator read.
    pub fn uses(&self, block: Block) -> impl Iterator<Item = Value> {
        let data = &self.blocks[block];
        data.insts.iter().flat_map(|&inst| self.args(inst)).copied().chain(data.terminator.uses())
    }

    pub fn map_uses(&mut self, block: Block, mut map: impl FnMut(Value) -> Value) {
        let data = &mut self.blocks[block];
        for &inst in &data.insts {
            self.values[inst].args.iter_mut().for_each(|arg| *arg = map(*arg));
        }
        data.terminator.map_uses(map);
    }

    /// Copies blocks from `source`, each after those that dominate it, and returns the copies.
    /// `outside` translates the values that those blocks use but don't define. No edge may leave them.
    pub fn copy_blocks(
        &mut self,
        source: &Function,
        blocks: &[Block],
        mut outside: impl FnMut(&mut Function, Value) -> Value,
    ) -> Vec<Block> {
        let copies: FxHashMap<Block, Block> = blocks.iter().map(|&block| (block, self.new_block())).collect();
        let mut values: FxHashMap<Value, Value> = FxHashMap::default();
        for &block in blocks {
            let mut data = source.blocks[block].clone();
            for value in data.params.iter_mut().chain(&mut data.insts) {
                let Inst { op, ty, args } = &source.values[*value];
                let args: Values = args
                    .iter()
                    .map(|&arg| *values.entry(arg).or_insert_with(|| outside(self, arg)))
                    .collect();
                let copy = self.new_value(*op, *ty, &args, source.position(*value));
                values.insert(std::mem::replace(value, copy), copy);
            }
            data.terminator.map_uses(|value| *values.entry(value).or_insert_with(|| outside(self, value)));
            data.terminator.edges_mut().iter_mut().for_each(|edge| edge.to = copies[&edge.to]);
            self.blocks[copies[&block]] = data;
        }
        blocks.iter().map(|block| copies[block]).collect()
    }

    /// Makes an instruction that the caller has taken out of its block a parameter of `block`.
    pub fn turn_into_param(&mut self, inst: Value, block: Block) {
        (self.values[inst].op, self.values[inst].args) = (Op::Param, Values::new());
        self.blocks[block].params.push(inst);
    }

    /// An edge that gives the block's parameters no values.
    pub fn undefined_edge(&mut self, to: Block) -> Edge {
        let params = self.blocks[to].params.clone();
        Edge { to, args: params.into_iter().map(|param| self.undef(self.ty(param))).collect() }
    }

    /// Drops the other parameters of these blocks, and their arguments on edges from these blocks.
    pub fn retain_params(&mut self, blocks: &[Block], keep: impl Fn(Value) -> bool) {
        for &block in blocks {
            let mut terminator = std::mem::take(&mut self.blocks[block].terminator);
            for edge in terminator.edges_mut() {
                let mut params = self.blocks[edge.to].params.iter();
                edge.args.retain(|_| params.next().is_some_and(|&param| keep(param)));
            }
            self.blocks[block].terminator = terminator;
        }
        blocks.iter().for_each(|&block| self.blocks[block].params.retain(|&param| keep(param)));
    }

    /// Moves the instructions from `index` on, and the terminator, to a new block.
    pub fn split_block(&mut self, block: Block, index: usize) -> Block {
        let data = &mut self.blocks[block];
        let (insts, terminator) = (data.insts.split_off(index), std::mem::take(&mut data.terminator));
        self.blocks.push(BlockData { insts, terminator, ..BlockData::default() })
    }

    /// Puts a new, empty block on one of the block's edges.
    pub fn split_edge(&mut self, block: Block, index: usize) -> Block {
        let middle = self.new_block();
        let edge = std::mem::replace(&mut self.blocks[block].terminator.edges_mut()[index], middle.into());
        self.blocks[middle].terminator = Terminator::Jump(edge);
        middle
    }
}
