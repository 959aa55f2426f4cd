//! Gives every cycle a single way in.
//!
//! A cycle with several entries gets a new header, which dispatches on a parameter to the entry that
//! was meant. No block is copied.

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::repair::repair;
use crate::analysis::{Cfg, strongly_connected};
use crate::ir::{Block, Builder, Edge, Function, Type, Value, Values};

pub fn make_reducible(function: &mut Function) {
    let cfg = Cfg::new(function);
    if cfg.is_reducible() {
        return;
    }
    let mut predecessors: SecondaryMap<Block, Vec<Block>> =
        cfg.order().iter().map(|&block| (block, cfg.predecessors(block).to_vec())).collect();
    // A region is a cycle's blocks without its header, so the cycles in it are the next ones in.
    let mut regions = vec![cfg.order().to_vec()];
    while let Some(region) = regions.pop() {
        let members: FxHashSet<Block> = region.iter().copied().collect();
        let inside = |block| function.successors(block).filter(|to| members.contains(to));
        for mut cycle in strongly_connected(region, inside).into_iter().filter(|cycle| cycle.len() > 1) {
            let members: FxHashSet<Block> = cycle.iter().copied().collect();
            let is_entry = |&block: &Block| predecessors[block].iter().any(|from| !members.contains(from));
            let mut entries: Vec<Block> = cycle.iter().copied().filter(is_entry).collect();
            entries.sort_by_key(|&block| cfg.rank(block));
            if entries.len() > 1 {
                add_header(function, &cfg, &entries, &mut predecessors);
            }
            // Each entry now heads whatever cycles it is still in.
            cycle.retain(|block| {
                entries.binary_search_by_key(&cfg.rank(*block), |&entry| cfg.rank(entry)).is_err()
            });
            regions.push(cycle);
        }
    }
    repair(function, |_| None);
}

/// The entries take their arguments from one pool of parameters, since only one is meant at a time.
fn add_header(
    function: &mut Function,
    cfg: &Cfg,
    entries: &[Block],
    predecessors: &mut SecondaryMap<Block, Vec<Block>>,
) {
    let header = function.new_block();
    let selector = function.add_param(header, Type::I32);
    let mut pool: FxHashMap<(Type, usize), usize> = FxHashMap::default();
    let mut routes: FxHashMap<Block, (u64, Vec<usize>)> = FxHashMap::default();
    let mut onward = Vec::new();
    for (number, &entry) in (0..).zip(entries) {
        let mut taken = FxHashMap::<Type, usize>::default();
        let mut place = |param: Value| {
            let ty = function.ty(param);
            let nth = *taken.entry(ty).and_modify(|count| *count += 1).or_default();
            let next = pool.len() + 1;
            *pool.entry((ty, nth)).or_insert(next)
        };
        let places: Vec<usize> = function.blocks[entry].params.iter().map(|&param| place(param)).collect();
        for (index, &place) in places.iter().enumerate() {
            if place == function.blocks[header].params.len() {
                function.add_param(header, function.ty(function.blocks[entry].params[index]));
            }
        }
        let args: Values = places.iter().map(|&place| function.blocks[header].params[place]).collect();
        onward.push(Edge { to: entry, args });
        routes.insert(entry, (number, places));
    }

    let blank = function.undefined_edge(header);
    for from in entries.iter().flat_map(|&entry| std::mem::take(&mut predecessors[entry])) {
        let mut terminator = std::mem::take(&mut function.blocks[from].terminator);
        for edge in terminator.edges_mut() {
            let Some((number, places)) = routes.get(&edge.to) else { continue };
            // A loop that the entry heads stays a loop, so that its lanes still leave it together.
            if cfg.dominates(edge.to, from) {
                continue;
            }
            let old = std::mem::replace(edge, blank.clone());
            edge.args[0] = function.constant(Type::I32, *number);
            places.iter().zip(old.args).for_each(|(&place, arg)| edge.args[place] = arg);
        }
        function.blocks[from].terminator = terminator;
    }
    Builder::new(function, header).dispatch(selector, &onward);
}
