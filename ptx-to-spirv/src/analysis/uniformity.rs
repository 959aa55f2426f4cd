//! Which threads agree on a value, and which reach a block together.
//!
//! The function must be reducible. As `passes::structure` lays it out, the paths from a branch meet at
//! the first block that they all pass. Paths into blocks that don't *matter* to the caller are left
//! out: those threads are as good as gone, and the others stay together.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::Loops;
use crate::ir::*;

/// How widely something is the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// For all of a block's threads.
    #[default]
    Block,
    /// For the lanes of each warp.
    Warp,
    /// It may differ from thread to thread.
    Thread,
}

pub struct Uniformity<'a> {
    function: &'a Function,
    loops: &'a Loops,
    matters: &'a SecondaryMap<Block, bool>,
    homes: SecondaryMap<Value, Option<Block>>,
    values: SecondaryMap<Value, Level>,
    control: SecondaryMap<Block, Level>,
    /// For each loop, who leaves it in the same iteration.
    exits: SecondaryMap<Block, Level>,
    /// For each branch that parts threads: how finely, and the blocks that they may run apart.
    splits: SecondaryMap<Block, (Level, Vec<Block>)>,
    changed: bool,
}

/// Where some of the threads that a branch has parted are: at a block, or about to repeat a loop.
/// Ordered as they run, so a loop's repeat comes after its last block, and inner loops' first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Stop {
    place: u32,
    repeats: Option<Reverse<u32>>,
    block: Block,
}

fn raise(level: &mut Level, to: Level, changed: &mut bool) {
    *changed |= to > *level;
    *level = to.max(*level);
}

impl<'a> Uniformity<'a> {
    /// Every block from which one that `matters` can be reached must matter too. The values in `doubts` may
    /// differ from thread to thread, whatever their operands.
    pub fn new(
        function: &'a Function,
        loops: &'a Loops,
        matters: &'a SecondaryMap<Block, bool>,
        doubts: &FxHashSet<Value>,
    ) -> Self {
        let order: Vec<Block> = loops.order().iter().copied().filter(|&block| matters[block]).collect();
        let homes = order
            .iter()
            .flat_map(|&block| function.defs(block).map(move |value| (value, Some(block))))
            .collect();
        let values = doubts.iter().map(|&value| (value, Level::Thread)).collect();
        let (control, exits, splits) = Default::default();
        let mut this =
            Self { function, loops, matters, homes, values, control, exits, splits, changed: true };
        while std::mem::take(&mut this.changed) {
            order.iter().for_each(|&block| this.visit(block));
        }
        this
    }

    /// Who agrees on a value where `user` sees it. Threads that left a loop at different times may not.
    pub fn value(&self, value: Value, user: Block) -> Level {
        match self.homes[value] {
            Some(home) => self
                .loops
                .left(home, user)
                .map(|header| self.exits[header])
                .fold(self.values[value], Level::max),
            None if self.function.op(value) == Op::System(System::ThreadIndex) => Level::Thread,
            None => Level::Block,
        }
    }

    /// Who runs the block together.
    pub fn control(&self, block: Block) -> Level {
        self.control[block]
    }

    /// Who takes the same edge out of the block, among those that run it together.
    pub fn condition(&self, block: Block) -> Level {
        self.function.blocks[block]
            .terminator
            .operands()
            .first()
            .map_or(Level::Block, |&condition| self.value(condition, block))
    }

    /// Who leaves this loop together.
    pub fn exit(&self, header: Block) -> Level {
        self.exits[header]
    }

    /// The blocks that a warp's lanes may run apart because of this block's branch.
    pub fn apart(&self, block: Block) -> &[Block] {
        match &self.splits[block] {
            (Level::Thread, blocks) => blocks,
            _ => &[],
        }
    }

    fn edges(&self, block: Block) -> impl Iterator<Item = &'a Edge> + use<'a> {
        let matters = self.matters;
        self.function.blocks[block].terminator.edges().iter().filter(move |edge| matters[edge.to])
    }

    fn visit(&mut self, block: Block) {
        for &inst in &self.function.blocks[block].insts {
            let level = self.transfer(inst, block);
            raise(&mut self.values[inst], level, &mut self.changed);
        }
        for edge in self.edges(block) {
            for (&param, &arg) in self.function.blocks[edge.to].params.iter().zip(&edge.args) {
                let level = self.value(arg, edge.to);
                raise(&mut self.values[param], level, &mut self.changed);
            }
        }
        let level = self.condition(block);
        if self.edges(block).count() == 2 && level > self.splits[block].0 {
            self.splits[block] = (level, self.part(block, level));
            self.changed = true;
        }
    }

    fn transfer(&self, inst: Value, block: Block) -> Level {
        let args = self.function.args(inst);
        let arg = |index: usize| self.value(args[index], block);
        let widest = || (0..args.len()).map(arg).max().unwrap_or_default();
        match self.function.op(inst) {
            _ if self.drops_lane(inst, block) => widest().min(Level::Warp),
            op if op.is_pure() => widest(),
            // Without a race, threads that load from one address load one value.
            Op::Load(Access { space, sharing: Sharing::Plain | Sharing::ReadOnly, .. })
                if space != Space::Local =>
            {
                widest()
            }
            Op::Warp(WarpOp::ActiveMask) => Level::Warp,
            Op::Warp(WarpOp::Ballot) => arg(0).max(Level::Warp),
            Op::Warp(WarpOp::Shuffle) => arg(1).min(arg(2)).max(arg(0)).max(Level::Warp),
            _ => Level::Thread,
        }
    }

    /// Whether it takes a value that differs only by the lane's number, and looks at the rest.
    fn drops_lane(&self, inst: Value, block: Block) -> bool {
        use Comparison::*;
        let &[x, y] = self.function.args(inst) else { return false };
        let counts = |value| self.counts_lanes(value, block, 4);
        let starts_warp = |value| self.starts_warp(value, block);
        let ends_warp = |value| self.function.as_constant(value).is_some_and(|bits| bits % 32 == 31);
        match self.function.op(inst) {
            Op::Int(IntOp::UShr | IntOp::SShr) => self.function.as_constant(y) >= Some(5) && counts(x),
            Op::Int(IntOp::UDiv | IntOp::And) => counts(x) && starts_warp(y),
            Op::Compare(ULess | SLess) => (counts(x) && starts_warp(y)) || (ends_warp(x) && counts(y)),
            Op::Compare(ULessEqual | SLessEqual) => {
                (starts_warp(x) && counts(y)) || (ends_warp(y) && counts(x))
            }
            _ => false,
        }
    }

    /// A multiple of 32 that the lanes agree on.
    fn starts_warp(&self, value: Value, user: Block) -> bool {
        self.value(value, user) <= Level::Warp && self.function.possible_bits(value) & 31 == 0
    }

    /// Whether a value is such a multiple plus the lane's number.
    fn counts_lanes(&self, value: Value, user: Block, depth: u32) -> bool {
        let counts = |&value: &Value| depth > 0 && self.counts_lanes(value, user, depth - 1);
        match (self.function.op(value), self.function.args(value)) {
            (Op::System(System::ThreadIndex), _) => true,
            (Op::Int(IntOp::URem), [x, y]) => counts(x) && self.starts_warp(*y, user),
            (Op::Int(IntOp::Add), [x, y]) => {
                [(x, y), (y, x)].into_iter().any(|(x, y)| counts(x) && self.starts_warp(*y, user))
            }
            (Op::Select, [condition, arms @ ..]) => {
                self.value(*condition, user) <= Level::Warp && arms.iter().all(counts)
            }
            _ => false,
        }
    }

    /// Follows the paths from a branch until they meet, and returns the blocks on the way.
    fn part(&mut self, branch: Block, level: Level) -> Vec<Block> {
        let mut apart = Vec::new();
        // Each stop with the first edge that led there.
        let mut stops: BTreeMap<Stop, &Edge> = BTreeMap::new();
        self.follow(branch, branch, level, &mut stops, |_| true);
        while stops.len() > 1 {
            let Some((Stop { block, repeats, .. }, _)) = stops.pop_first() else { break };
            if repeats.is_none() {
                apart.push(block);
                self.follow(branch, block, level, &mut stops, |_| true);
                continue;
            }
            // Some repeat the loop and others have left, so later iterations and every exit are affected.
            let loops = self.loops;
            self.exits[block] = self.exits[block].max(level);
            for &member in loops.blocks(block) {
                apart.push(member);
                self.follow(branch, member, level, &mut stops, |to| !loops.contains(block, to));
            }
        }
        apart.sort();
        apart.dedup();
        apart.iter().for_each(|&block| self.control[block] = self.control[block].max(level));
        apart
    }

    fn follow(
        &mut self,
        branch: Block,
        from: Block,
        level: Level,
        stops: &mut BTreeMap<Stop, &'a Edge>,
        wanted: impl Fn(Block) -> bool,
    ) {
        let loops = self.loops;
        for edge in self.edges(from).filter(|edge| wanted(edge.to)) {
            let mut stop = Stop { place: loops.place(edge.to), repeats: None, block: edge.to };
            if loops.is_back_edge(from, edge.to) {
                if !loops.contains(edge.to, branch) {
                    continue;
                }
                stop.repeats = Some(Reverse(stop.place));
                stop.place += loops.blocks(edge.to).len() as u32 - 1;
            }
            let first = *stops.entry(stop).or_insert(edge);
            for (&param, (a, b)) in
                self.function.blocks[edge.to].params.iter().zip(first.args.iter().zip(&edge.args))
            {
                if a != b {
                    self.values[param] = self.values[param].max(level);
                }
            }
        }
    }
}
