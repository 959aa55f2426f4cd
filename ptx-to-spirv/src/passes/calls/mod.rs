//! From a kernel and its callees to one function.
//!
//! Vulkan drivers inline every call, and their compile time grows faster than the code. So we inline
//! by cost, and keep one copy of each other callee, which its callers jump to.

mod inline;
mod share;

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

pub use inline::{inline_by_cost, inline_library};
pub use share::share_calls;

use crate::analysis::{reverse_postorder, strongly_connected};
use crate::error::{Position, Result};
use crate::ir::{Block, Callee, Edge, Function, FunctionId, Op, Placement, Slot, Terminator, Type, Values};
use crate::library;
use crate::link::Unit;

/// A kernel with everything that it calls.
pub struct Program {
    pub kernel: Callee,
    pub functions: BTreeMap<Callee, Function>,
    /// Where the frames that have an address end.
    frames_end: u32,
}

struct CallGraph {
    /// Callees before callers. Functions that call one another form one group.
    groups: Vec<Vec<Callee>>,
    /// One entry per call site.
    callees: FxHashMap<Callee, Vec<Callee>>,
    recursive: FxHashSet<Callee>,
}

impl CallGraph {
    /// Stacks frames of these sizes so that none overlaps a caller's. Returns where each starts.
    fn stack(&self, start: u32, size: impl Fn(Callee, u32) -> u32) -> (FxHashMap<Callee, u32>, u32) {
        let (mut starts, mut end) = (FxHashMap::<Callee, u32>::default(), start);
        for group in self.groups.iter().rev() {
            let start = group.iter().filter_map(|member| starts.get(member).copied()).max().unwrap_or(start);
            let top =
                group.iter().map(|&member| start.saturating_add(size(member, start))).max().unwrap_or(start);
            end = end.max(top);
            for callee in group.iter().flat_map(|member| &self.callees[member]) {
                starts.entry(*callee).and_modify(|other| *other = top.max(*other)).or_insert(top);
            }
            starts.extend(group.iter().map(|&member| (member, start)));
        }
        (starts, end)
    }
}

/// Each slot's offset if they are laid out from `start`, and where they end.
fn lay_out(function: &Function, slots: &[Slot], start: u32) -> (Vec<u32>, u32) {
    let mut end = start;
    let place = |&slot: &Slot| {
        let data = function.slots[slot];
        let offset = end.checked_next_multiple_of(data.align).unwrap_or(u32::MAX);
        end = offset.saturating_add(data.size);
        offset
    };
    (slots.iter().map(place).collect(), end)
}

/// The slots in use that have no address yet.
fn open_slots(function: &Function) -> Vec<Slot> {
    let mut slots = function.used_slots(&reverse_postorder(function));
    slots.retain(|&slot| function.slots[slot].placement == Placement::Open);
    slots
}

fn callees(function: &Function) -> Vec<Callee> {
    let callee = |inst| if let Op::Call(callee) = function.op(inst) { Some(callee) } else { None };
    function.insts(&reverse_postorder(function)).filter_map(callee).collect()
}

impl Program {
    pub fn load(
        unit: &Unit,
        kernel: FunctionId,
        prepare: impl Fn(&mut Function) -> Result<()>,
    ) -> Result<Self> {
        let mut functions =
            BTreeMap::from([(Callee::Module(kernel), Function::clone(&*unit.lowered(kernel)?))]);
        functions.values_mut().try_for_each(&prepare)?;
        let mut program = Self { kernel: Callee::Module(kernel), functions, frames_end: 0 };
        program.load_callees(unit, prepare)?;
        Ok(program)
    }

    /// Brings in what is called and isn't here yet, through `prepare`, and gives its frames addresses.
    pub fn load_callees(
        &mut self,
        unit: &Unit,
        mut prepare: impl FnMut(&mut Function) -> Result<()>,
    ) -> Result<()> {
        let mut pending: Vec<Callee> = self.functions.values().flat_map(callees).collect();
        while let Some(callee) = pending.pop() {
            if self.functions.contains_key(&callee) {
                continue;
            }
            let mut function = match callee {
                Callee::Module(id) => Function::clone(&*unit.lowered(id)?),
                Callee::Library(id) => library::lowered(id)?.without_positions(),
            };
            prepare(&mut function)?;
            pending.extend(callees(&function));
            self.functions.insert(callee, function);
        }
        self.place_frames();
        Ok(())
    }

    /// A function that doesn't recurse is active once at most, so its frame can stand still.
    fn place_frames(&mut self) {
        let graph = self.call_graph();
        let fixed = self.functions.iter().filter(|(callee, _)| !graph.recursive.contains(callee));
        let slots: FxHashMap<Callee, Vec<Slot>> =
            fixed.map(|(&callee, function)| (callee, open_slots(function))).collect();
        let size = |callee, start| {
            slots.get(&callee).map_or(0, |slots| lay_out(&self.functions[&callee], slots, start).1 - start)
        };
        let (starts, end) = graph.stack(self.frames_end, size);
        self.frames_end = end;
        for (callee, function) in &mut self.functions {
            let (Some(slots), Some(&start)) = (slots.get(callee), starts.get(callee)) else { continue };
            for (&slot, offset) in slots.iter().zip(lay_out(function, slots, start).0) {
                function.slots[slot].placement = Placement::Fixed(offset);
            }
        }
    }

    fn call_graph(&self) -> CallGraph {
        let callees: FxHashMap<_, _> =
            self.functions.iter().map(|(&name, function)| (name, callees(function))).collect();
        let groups = strongly_connected([self.kernel], |caller| callees[&caller].iter().copied());
        let cycles = groups.iter().filter(|group| group.len() > 1 || callees[&group[0]].contains(&group[0]));
        CallGraph { recursive: cycles.flatten().copied().collect(), groups, callees }
    }

    /// Whether any instruction of any function is such an operation.
    pub fn contains(&self, test: impl Fn(Op) -> bool) -> bool {
        self.functions.values().any(|function| function.contains(&test))
    }

    pub fn size(&self) -> usize {
        self.functions.values().map(Function::size).sum()
    }
}

/// A call that has been taken out: `block` now jumps straight to `resume`.
struct CallSite {
    block: Block,
    callee: Callee,
    args: Values,
    /// Its parameters are the call's results.
    resume: Block,
    position: Position,
}

/// Takes out the calls for which `results` gives the callee's result types.
fn cut_calls<'a>(function: &mut Function, results: impl Fn(Callee) -> Option<&'a [Type]>) -> Vec<CallSite> {
    let mut sites = Vec::new();
    for block in reverse_postorder(function) {
        // The later calls of the block, whose sites move to `resume` when the block is cut above them.
        let first_site = sites.len();
        for index in (0..function.blocks[block].insts.len()).rev() {
            let call = function.blocks[block].insts[index];
            let Op::Call(callee) = function.op(call) else { continue };
            let Some(types) = results(callee) else { continue };
            let resume = function.split_block(block, index + 1);
            function.blocks[block].insts.pop();
            let insts = std::mem::take(&mut function.blocks[resume].insts);
            let (extracts, others): (Vec<_>, _) =
                insts.into_iter().partition(|&inst| function.args(inst) == [call]);
            function.blocks[resume].insts = others;
            for (lane, &ty) in (0..).zip(types) {
                match extracts.iter().find(|&&extract| function.op(extract) == Op::Extract(lane)) {
                    Some(&extract) => function.turn_into_param(extract, resume),
                    None => drop(function.add_param(resume, ty)),
                }
            }
            function.blocks[block].terminator = Terminator::Jump(function.undefined_edge(resume));
            if let Some(CallSite { block: later, .. }) = sites[first_site..].last_mut() {
                *later = resume;
            }
            let (args, position) = (function.args(call).into(), function.position(call));
            sites.push(CallSite { block, callee, args, resume, position });
        }
    }
    sites
}

/// Copies a function's body into another. Returns the copies of its blocks, the entry first.
fn splice(into: &mut Function, callee: &Function) -> Vec<Block> {
    let blocks = reverse_postorder(callee);
    into.copy_blocks(callee, &blocks, |into, floating| {
        let op = match callee.op(floating) {
            Op::Frame(slot) => Op::Frame(into.slots.push(callee.slots[slot])),
            op => op,
        };
        into.floating(op, callee.ty(floating))
    })
}

/// Makes each return among these blocks a jump.
fn return_to(function: &mut Function, blocks: &[Block], to: Block) {
    for &block in blocks {
        let terminator = &mut function.blocks[block].terminator;
        if let Terminator::Return(args) = terminator {
            *terminator = Terminator::Jump(Edge { to, args: std::mem::take(args) });
        }
    }
}
