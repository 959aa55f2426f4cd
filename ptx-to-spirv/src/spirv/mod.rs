//! Writes a structured, fully lowered function as SPIR-V.

mod arithmetic;
mod declarations;
mod float;
mod matrix;
mod memory;
mod system;

use cranelift_entity::SecondaryMap;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Operand};
use rspirv::spirv::{self as spv, Word};

use crate::analysis::Cfg;
use crate::error::{Error, Result};
use crate::ir::{Block, Construct, Function, Inst, Op, Terminator, Type, Value, Verified};
use crate::{KernelLayout, Options, Target};
use declarations::Declarations;

/// A driver may unroll the loops of a kernel up to this size.
const MOST_OPERATIONS_TO_UNROLL: usize = 8000;

/// What the writer must know beside the function.
pub struct Interface<'a> {
    pub target: &'a Target,
    pub options: &'a Options,
    pub layout: &'a KernelLayout,
    pub local_bytes: u32,
}

struct Writer<'a> {
    function: &'a Function,
    interface: &'a Interface<'a>,
    module: Declarations,
    /// The finished blocks, and last the one being written.
    blocks: Vec<dr::Block>,
    ids: SecondaryMap<Value, Word>,
    labels: SecondaryMap<Block, Word>,
    /// The block in which each system value was last read.
    read_in: SecondaryMap<Value, Word>,
    /// Whether workgroup memory is viewed at more than one type.
    aliases_shared: bool,
    loop_control: spv::LoopControl,
}

/// Returns the module, and how many instructions its function has.
pub fn write(function: Verified, interface: &Interface) -> Result<(Vec<u32>, usize)> {
    let function = function.function();
    let cfg = Cfg::new(function);
    let mut writer = Writer {
        function,
        interface,
        module: Declarations::new(),
        blocks: Vec::new(),
        ids: SecondaryMap::new(),
        labels: SecondaryMap::new(),
        read_in: SecondaryMap::new(),
        aliases_shared: memory::aliases_shared(function, cfg.order()),
        loop_control: loop_control(function),
    };
    writer.body(&cfg)?;
    let count = writer.blocks.iter().map(|block| block.instructions.len()).sum();
    Ok((writer.finish().assemble(), count))
}

/// The PTX's compiler has unrolled what it found worth it. In a large kernel, more costs minutes of compiling.
fn loop_control(function: &Function) -> spv::LoopControl {
    match function.size() {
        ..=MOST_OPERATIONS_TO_UNROLL => spv::LoopControl::NONE,
        _ => spv::LoopControl::DONT_UNROLL,
    }
}

/// Each construct's blocks together, then its latch, then its merge, as drivers expect. The flag
/// says whether the block can be reached: a merge that can't must be there all the same.
fn structured_order(function: &Function, cfg: &Cfg) -> Vec<(Block, bool)> {
    let mut claimed = SecondaryMap::<Block, bool>::new();
    let (mut order, mut pending) = (Vec::new(), vec![function.entry]);
    while let Some(block) = pending.pop() {
        let is_reachable = block == function.entry || !cfg.predecessors(block).is_empty();
        order.push((block, is_reachable));
        if !is_reachable {
            continue;
        }
        let ends = match function.blocks[block].construct {
            Some(Construct::Selection { merge }) => vec![merge],
            Some(Construct::Loop { merge, latch }) => vec![merge, latch],
            None => Vec::new(),
        };
        let next = ends.into_iter().chain(function.successors(block).rev());
        pending.extend(next.filter(|&next| !std::mem::replace(&mut claimed[next], true)));
    }
    order
}

impl Writer<'_> {
    fn body(&mut self, cfg: &Cfg) -> Result<()> {
        let function = self.function;
        let order = structured_order(function, cfg);
        order.iter().for_each(|&(block, _)| self.labels[block] = self.module.id());
        let mut phis = SecondaryMap::<Block, Vec<Vec<Operand>>>::new();
        for &(block, is_reachable) in &order {
            let label = dr::Instruction::new(spv::Op::Label, None, Some(self.labels[block]), Vec::new());
            self.blocks.push(dr::Block { label: Some(label), instructions: Vec::new() });
            if !is_reachable {
                self.effect(spv::Op::Unreachable, []);
                continue;
            }
            let data = &function.blocks[block];
            for &param in &data.params {
                self.ids[param] = self.instruction(spv::Op::Phi, function.ty(param), &[]);
            }
            for &inst in &data.insts {
                self.ids[inst] =
                    self.inst(&function.values[inst]).map_err(|error| error.at(function.position(inst)))?;
            }
            for edge in data.terminator.edges() {
                phis[edge.to].resize(edge.args.len(), Vec::new());
                for (phi, &arg) in phis[edge.to].iter_mut().zip(&edge.args) {
                    phi.extend([Operand::IdRef(self.value(arg)?), Operand::IdRef(self.labels[block])]);
                }
            }
            self.terminator(block)?;
        }
        for (written, &(block, _)) in self.blocks.iter_mut().zip(&order) {
            written
                .instructions
                .iter_mut()
                .zip(phis[block].drain(..))
                .for_each(|(phi, operands)| phi.operands = operands);
        }
        Ok(())
    }

    fn terminator(&mut self, block: Block) -> Result<()> {
        let data = &self.function.blocks[block];
        let condition =
            data.terminator.operands().first().map(|&condition| self.value(condition)).transpose()?;
        let label = |block: Block| Operand::IdRef(self.labels[block]);
        let targets: Vec<Operand> = condition
            .map(Operand::IdRef)
            .into_iter()
            .chain(self.function.successors(block).map(label))
            .collect();
        match data.construct {
            Some(Construct::Selection { merge }) => {
                self.effect(spv::Op::SelectionMerge, [label(merge), spv::SelectionControl::NONE.into()]);
            }
            Some(Construct::Loop { merge, latch }) => {
                self.effect(spv::Op::LoopMerge, [label(merge), label(latch), self.loop_control.into()]);
            }
            None => {}
        }
        let opcode = match data.terminator {
            Terminator::Jump(_) => spv::Op::Branch,
            Terminator::Branch(..) => spv::Op::BranchConditional,
            // Undefined behaviour in a driver's hands is worse than a thread that ends.
            Terminator::Exit | Terminator::Unreachable => spv::Op::Return,
            Terminator::Return(_) => return Err(Error::internal("a return was not lowered")),
        };
        self.effect(opcode, targets);
        Ok(())
    }

    /// System values are read again in each block, so that they hold no register in between.
    fn value(&mut self, value: Value) -> Result<Word> {
        let Inst { op, ty, .. } = self.function.values[value];
        let here = self.blocks.last().and_then(dr::Block::label_id).unwrap_or_default();
        match op {
            Op::Const(bits) => return Ok(self.module.constant(ty, bits)),
            Op::Undef => return Ok(self.module.undef(ty)),
            Op::System(system) if self.read_in[value] != here => {
                (self.ids[value], self.read_in[value]) = (self.system(system)?, here)
            }
            Op::Frame(_) | Op::SharedVariable(_) => return Err(not_lowered(op)),
            _ => {}
        }
        Ok(self.ids[value])
    }

    fn inst(&mut self, inst: &Inst) -> Result<Word> {
        let args = inst.args.iter().map(|&arg| self.value(arg)).collect::<Result<Vec<Word>>>()?;
        let types: Vec<Type> = inst.args.iter().map(|&arg| self.function.ty(arg)).collect();
        match inst.op {
            Op::Load(_) | Op::Store(_) | Op::Atomic(..) => self.access(inst, &args, &types),
            Op::Fence(..) | Op::Barrier { .. } | Op::Subgroup(_) | Op::Clock(_) => {
                self.synchronise(inst, &args)
            }
            Op::Matrix(op) => Ok(self.matrix(op, inst, &args)),
            Op::Extract(index) if let Op::Matrix(source) = self.function.op(inst.args[0]) => {
                Ok(self.matrix_register(source.result().ok_or(not_lowered(inst.op))?, args[0], index))
            }
            op if op.is_pure() => self.arithmetic(op, inst.ty, &args, &types),
            op => Err(not_lowered(op)),
        }
    }

    fn push(&mut self, instruction: dr::Instruction) {
        if let Some(block) = self.blocks.last_mut() {
            block.instructions.push(instruction);
        }
    }

    /// An instruction without a result.
    fn effect(&mut self, opcode: spv::Op, operands: impl IntoIterator<Item = Operand>) -> Word {
        self.push(dr::Instruction::new(opcode, None, None, operands.into_iter().collect()));
        0
    }

    /// An instruction whose result has the SPIR-V type `ty`.
    fn emit(&mut self, opcode: spv::Op, ty: Word, operands: impl IntoIterator<Item = Operand>) -> Word {
        let id = self.module.id();
        self.push(dr::Instruction::new(opcode, Some(ty), Some(id), operands.into_iter().collect()));
        id
    }

    /// An instruction whose operands are all values.
    fn instruction(&mut self, opcode: spv::Op, ty: Type, args: &[Word]) -> Word {
        let ty = self.module.ty(ty);
        self.emit(opcode, ty, ids(args))
    }

    fn extract(&mut self, ty: Type, composite: Word, index: u32) -> Word {
        let ty = self.module.ty(ty);
        self.extract_as(ty, composite, index)
    }

    fn extract_as(&mut self, ty: Word, composite: Word, index: u32) -> Word {
        self.emit(spv::Op::CompositeExtract, ty, [Operand::IdRef(composite), Operand::LiteralBit32(index)])
    }

    fn finish(mut self) -> dr::Module {
        let main = self.module.id();
        self.execution_modes(main);
        self.module.finish(main, self.blocks)
    }
}

fn ids(words: &[Word]) -> impl Iterator<Item = Operand> {
    words.iter().copied().map(Operand::IdRef)
}

fn not_lowered(op: Op) -> Error {
    Error::internal(format!("`{op}` was not lowered"))
}
