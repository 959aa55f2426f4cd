//! The pieces of a kernel that can be scheduled alone.
//!
//! A segment starts where the whole block is together, and lasts until the next barrier or the exit. If the block
//! reaches each barrier together, no thread in a segment can be waiting for one outside it.

use cranelift_entity::SecondaryMap;

use super::holds;
use crate::analysis::{Cfg, reverse_postorder};
use crate::ir::{Block, Builder, Function, Op};

#[derive(Default)]
pub struct Segment {
    /// In reverse postorder.
    pub blocks: Vec<Block>,
    /// The blocks outside it that jump into it, and that it jumps to.
    pub before: Vec<Block>,
    pub after: Vec<Block>,
}

/// Gives each barrier a block of its own, between two jumps, and the function an empty first block.
pub fn isolate_barriers(function: &mut Function) {
    let split = |function: &mut Function, block, index| {
        let rest = function.split_block(block, index);
        Builder::new(function, block).jump(rest, &[]);
        rest
    };
    for block in reverse_postorder(function) {
        for index in (0..function.blocks[block].insts.len()).rev() {
            if function.op(function.blocks[block].insts[index]).is_barrier() {
                split(function, block, index + 1);
                split(function, block, index);
            }
        }
    }
    split(function, function.entry, 0);
}

/// All of the kernel, its barriers too.
pub fn whole(function: &Function, cfg: &Cfg) -> Segment {
    Segment { blocks: cfg.order()[1..].to_vec(), before: vec![function.entry], after: Vec::new() }
}

/// The smallest segments that hold these blocks. `together` has the blocks that all threads leave by one edge.
pub fn around(
    function: &mut Function,
    cfg: &Cfg,
    troubles: Vec<Block>,
    together: &SecondaryMap<Block, bool>,
) -> Vec<Segment> {
    let is_boundary: SecondaryMap<Block, bool> = cfg
        .order()
        .iter()
        .map(|&block| (block, block == function.entry || holds(function, block, Op::is_barrier)))
        .collect();
    let (mut inside, mut pending) = (SecondaryMap::<Block, bool>::new(), troubles.clone());
    while let Some(block) = pending.pop() {
        if !is_boundary[block] && !std::mem::replace(&mut inside[block], true) {
            pending.extend(function.successors(block));
            pending.extend(cfg.predecessors(block).iter().filter(|&&from| !together[from]));
        }
    }

    let mut segments = Vec::new();
    let mut unclaimed = inside.clone();
    for first in troubles {
        let (mut segment, mut pending) = (Segment::default(), vec![first]);
        while let Some(block) = pending.pop() {
            if std::mem::take(&mut unclaimed[block]) {
                segment.blocks.push(block);
                segment.after.extend(function.successors(block).filter(|&to| !inside[to]));
                pending.extend(function.successors(block).chain(cfg.predecessors(block).iter().copied()));
            }
        }
        segment.blocks.sort_by_key(|&block| cfg.rank(block));
        segments.extend((!segment.blocks.is_empty()).then_some(segment));
    }
    for segment in &mut segments {
        let ways_in =
            segment.blocks.iter().flat_map(|&to| cfg.predecessors(to).iter().map(move |&from| (from, to)));
        for (from, to) in Vec::from_iter(ways_in.filter(|&(from, _)| !inside[from])) {
            let Some(index) = function.successors(from).position(|other| other == to) else { continue };
            // The first new block passes the edge's arguments, from inside.
            segment.blocks.push(function.split_edge(from, index));
            let before = function.split_edge(from, index);
            segment.before.push(before);
            if cfg.predecessors(to).len() == 1 && function.blocks[to].params.is_empty() {
                // What needs no partner runs outside, so that its values needn't go round the scheduler's loop.
                let alone =
                    function.insts(&[to]).take_while(|&inst| !function.op(inst).synchronises()).count();
                function.blocks[before].insts = function.blocks[to].insts.drain(..alone).collect();
            }
        }
    }
    segments
}
