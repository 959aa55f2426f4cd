//! One function's syntax tree to IR.
//!
//! To add an instruction, write a `fn(&Builder, &mut Instruction) -> Result<()>` in the file for its
//! family and name it in [`opcodes`]. Registers become variables; `passes::promote` makes them SSA.

mod asynchronous;
mod atomic;
mod calls;
mod control;
mod instruction;
mod matrices;
mod memory;
mod modifiers;
mod moves;
mod opcodes;
#[cfg(test)]
mod opcodes_page;
mod operands;
mod scope;
mod special;
mod surface;
mod sync;
mod texture;
mod values;

pub use calls::{call_shape, kernel_parameters};
use instruction::Instruction;
use scope::{Binding, Scopes};

use crate::abi::texture::ImageUses;
use crate::error::{Error, ErrorKind, Result};
use crate::ir::{
    Block, Builder, Callee, Function, FunctionId, Op, Placement, SharedId, Slot, SlotData, Space, Stack,
    Terminator, Type, Var,
};
use crate::limits::MAX_LOCAL_BYTES;
use crate::link::{CallShape, Definition, Unit};
use crate::syntax::{self, Declaration, FunctionItem, PtxType, StateSpace, Statement};

/// What a module must know of a function without holding its IR.
#[derive(Clone, Debug, Default)]
pub struct Summary {
    pub instructions: usize,
    pub local_bytes: u32,
    pub callees: Vec<FunctionId>,
    pub indirect_calls: Vec<CallShape>,
    pub addresses_taken: Vec<FunctionId>,
    pub shared: Vec<SharedId>,
    pub synchronizes_grid: bool,
    pub image_uses: ImageUses,
    /// The first valid thing in it that we can't translate.
    pub refusal: Option<Error>,
}

/// The state of lowering one function.
struct Context<'a, 's> {
    unit: &'a Unit,
    definition: &'a Definition,
    scopes: Scopes<'s>,
    summary: Summary,
    /// Where `ret` goes.
    epilogue: Block,
    /// The condition code's carry, once something uses it.
    carry: Option<Var>,
    /// Where matrix products gather their terms, once one needs to.
    matrix_sums: Option<Slot>,
    uses_alloca: bool,
    statics_seen: usize,
}

/// Fails on invalid PTX. What is merely unsupported goes in the summary, and the IR is then useless.
pub fn lower<'s>(
    unit: &Unit,
    id: FunctionId,
    heading: &FunctionItem<'s>,
    statements: &[Statement<'s>],
) -> Result<(Function, Summary)> {
    let mut function = Function::default();
    function.results = unit.functions[id].shape.results.clone();
    let entry = function.entry;
    let b = Builder::new(&mut function, entry);
    b.set_position(heading.extent.position);
    let mut cx = Context {
        unit,
        definition: &unit.functions[id],
        scopes: Scopes::new(&b, statements)?,
        summary: Summary::default(),
        epilogue: b.new_block(),
        carry: None,
        matrix_sums: None,
        uses_alloca: false,
        statics_seen: 0,
    };
    if heading.tuning.needs_cluster {
        cx.refuse(Error::unsupported("thread block clusters are not supported").at(b.position()));
    }
    let alloca_top = b.op(Op::StackPointer(Stack::Alloca), Type::I32, &[]);
    let results = calls::receive_arguments(&b, &mut cx, &heading.signature)?;
    for statement in statements {
        cx.statement(&b, statement).map_err(|error| error.at(b.position()))?;
    }
    b.jump(cx.epilogue, &[]);
    b.switch_to(cx.epilogue);
    if heading.is_kernel {
        b.terminate(Terminator::Exit);
    } else {
        if cx.uses_alloca {
            b.op(Op::SetStackPointer(Stack::Alloca), Type::None, &[alloca_top]);
        }
        calls::return_results(&b, &mut cx, &results)?;
    }
    let mut summary = cx.summary;
    summary.callees.sort();
    summary.callees.dedup();
    summary.shared.dedup();
    Ok((function, summary))
}

impl<'s> Context<'_, 's> {
    fn refuse(&mut self, error: Error) {
        self.summary.refusal.get_or_insert(error);
    }

    fn statement(&mut self, b: &Builder, statement: &Statement<'s>) -> Result<()> {
        match statement {
            Statement::Open => self.scopes.open(),
            Statement::Close => self.scopes.close(),
            Statement::Label(name, position) => {
                b.set_position(*position);
                let block = self.scopes.label(name)?;
                b.jump(block, &[]);
                b.switch_to(block);
            }
            Statement::Declaration(declaration) => {
                b.set_position(declaration.position);
                self.declare(b, declaration)?;
            }
            Statement::BranchTargets(name, labels) => {
                let blocks = labels.iter().map(|label| self.scopes.label(label)).collect::<Result<_>>()?;
                self.scopes.bind(name, Binding::BranchTargets(blocks))?;
            }
            Statement::CallHint => {}
            Statement::Instruction(instruction) => {
                b.set_position(instruction.position);
                self.summary.instructions += 1;
                match self.instruction(b, instruction) {
                    Err(error) if error.kind() == ErrorKind::Unsupported => {
                        self.refuse(error.at(b.position()))
                    }
                    other => other?,
                }
            }
        }
        Ok(())
    }

    fn instruction(&mut self, b: &Builder, syntax: &syntax::Instruction<'s>) -> Result<()> {
        let lower = opcodes::find(syntax.opcode)?;
        self.summary.image_uses = self.summary.image_uses.with(ImageUses::of(syntax.opcode));
        let mut instruction = Instruction::new(b, self, syntax);
        match &syntax.guard {
            Some(guard) => {
                let condition = instruction.read_operand(guard, PtxType::Pred)?;
                b.if_then(condition, || lower(b, &mut instruction))?;
            }
            None => lower(b, &mut instruction)?,
        }
        instruction.finish()
    }

    fn declare(&mut self, b: &Builder, declaration: &Declaration<'s>) -> Result<Binding> {
        let binding = match declaration.space {
            StateSpace::Reg => return self.scopes.declare_registers(declaration),
            StateSpace::Local | StateSpace::Param => {
                let size = u32::try_from(declaration.size).ok().filter(|&size| size <= MAX_LOCAL_BYTES);
                let size = size.ok_or_else(|| Error::limit("a local variable is larger than 512 KiB"))?;
                if declaration.space == StateSpace::Local {
                    self.summary.local_bytes = self.summary.local_bytes.saturating_add(size);
                }
                let slot = SlotData {
                    size: size.next_multiple_of(4),
                    align: declaration.align.max(4),
                    placement: Placement::Open,
                };
                let slot = b.function_mut().slots.push(slot);
                let address = b.floating(Op::Frame(slot), Type::I32);
                let (align, element_bytes) = (declaration.align, declaration.ty.bytes());
                Binding::Memory { space: Space::Local, address, size, align, element_bytes }
            }
            StateSpace::Global | StateSpace::Const | StateSpace::Shared => {
                self.statics_seen += 1;
                Binding::Symbol(self.definition.statics[self.statics_seen - 1])
            }
        };
        self.scopes.bind(declaration.name, binding.clone())?;
        Ok(binding)
    }

    fn callee(&self, id: FunctionId) -> Callee {
        if self.unit.is_library { Callee::Library(id) } else { Callee::Module(id) }
    }

    /// What a name stands for here.
    fn resolve(&self, name: &str) -> Option<Binding> {
        let at_top_level =
            || self.unit.sources[self.definition.source].symbols.get(name).copied().map(Binding::Symbol);
        self.scopes.find(name).or_else(at_top_level)
    }
}
