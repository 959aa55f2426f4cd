//! Gives each block its place: the dominator tree, with what follows a loop lifted out of it.

use cranelift_entity::SecondaryMap;

use crate::analysis::{Cfg, Loops, Tree};
use crate::ir::{Block, Function, Terminator};

/// Arms nested deeper than this become followers further up. It costs a flag, and keeps a long chain
/// of early exits within what SPIR-V and drivers can nest.
const MAX_ARM_DEPTH: u32 = 64;

/// A block, or the whole loop that it heads. A loop's body is the next node.
pub struct Node {
    pub block: Block,
    pub is_loop: bool,
    /// Whether it is an arm of its parent's branch, rather than a follower.
    pub is_arm: bool,
    /// In the order in which they run.
    pub followers: Vec<u32>,
    /// The arms above it, within its loop.
    arm_depth: u32,
}

pub struct Placement {
    /// Parents come first.
    pub nodes: Vec<Node>,
    /// The node that a forward edge to each block leads to. A bare exit has none.
    pub targets: SecondaryMap<Block, Option<u32>>,
}

/// Each edge to such a block ends the thread on the spot, so that it joins nothing.
pub fn is_bare_exit(function: &Function, block: Block) -> bool {
    let data = &function.blocks[block];
    block != function.entry && data.insts.is_empty() && matches!(data.terminator, Terminator::Exit)
}

pub fn place(function: &Function, cfg: &Cfg, loops: &Loops) -> Placement {
    let node =
        |block, is_loop, is_arm, arm_depth| Node { block, is_loop, is_arm, followers: Vec::new(), arm_depth };
    let mut tree = Tree::with_root();
    let mut nodes = vec![node(function.entry, false, false, 0)];
    let mut targets = SecondaryMap::<Block, Option<u32>>::new();
    targets[function.entry] = Some(0);
    for &block in loops.order()[1..].iter().filter(|&&block| !is_bare_exit(function, block)) {
        // An edge that leaves loops comes from the outermost of them as a whole.
        let source = |from: Block| match loops.left(from, block).last() {
            Some(header) => targets[header],
            None => targets[from].map(|node| node + u32::from(loops.is_header(from))),
        };
        let forward = cfg.predecessors(block).iter().filter(|&&from| !loops.is_back_edge(from, block));
        let sources: Vec<u32> = forward.filter_map(|&from| source(from)).collect();
        let mut parent = sources.iter().copied().reduce(|a, b| tree.common_ancestor(a, b)).unwrap_or(0);

        let above = &nodes[parent as usize];
        let mut is_arm = sources.len() == 1 && !above.is_loop;
        let nests = is_arm && function.successors(above.block).len() == 2;
        if nests && above.arm_depth == MAX_ARM_DEPTH {
            is_arm = false;
            // It goes beside the blocks that were lifted before it, or each would nest in the last one's guard.
            while let Node { arm_depth, is_arm, .. } = nodes[parent as usize]
                && arm_depth + u32::from(!is_arm) > MAX_ARM_DEPTH / 2
            {
                parent = tree.parent(parent);
            }
        }
        let index = tree.push(parent);
        let arm_depth = nodes[parent as usize].arm_depth + u32::from(is_arm && nests);
        nodes[parent as usize].followers.extend((!is_arm).then_some(index));
        nodes.push(node(block, loops.is_header(block), is_arm, arm_depth));
        targets[block] = Some(index);
        if loops.is_header(block) {
            tree.push(index);
            nodes.push(node(block, false, false, 0));
        }
    }
    Placement { nodes, targets }
}
