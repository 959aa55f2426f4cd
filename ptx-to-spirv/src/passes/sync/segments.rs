//! The pieces that a kernel falls into when it is cut at its barriers.
//!
//! If the whole block reaches each barrier together, it enters and leaves each segment together, and no thread
//! can wait for one outside its own segment. So a segment can be scheduled alone.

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

/// The segments that hold these blocks.
pub fn around(function: &Function, cfg: &Cfg, blocks: impl IntoIterator<Item = Block>) -> Vec<Segment> {
    let is_boundary = |block| block == function.entry || holds(function, block, Op::is_barrier);
    let mut seen = SecondaryMap::<Block, bool>::new();
    let mut segments = Vec::new();
    for first in blocks {
        let (mut segment, mut pending) = (Segment::default(), vec![first]);
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut seen[block], true) {
                continue;
            }
            segment.blocks.push(block);
            for &from in cfg.predecessors(block) {
                if is_boundary(from) { &mut segment.before } else { &mut pending }.push(from);
            }
            for to in function.successors(block) {
                if is_boundary(to) { &mut segment.after } else { &mut pending }.push(to);
            }
        }
        segment.blocks.sort_by_key(|&block| cfg.rank(block));
        segments.extend((!segment.blocks.is_empty()).then_some(segment));
    }
    segments
}
