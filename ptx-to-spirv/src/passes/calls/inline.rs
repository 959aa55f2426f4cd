//! Decides which calls to inline, and inlines them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CallGraph, Program, callees, cut_calls, return_to, splice};
use crate::analysis::reverse_postorder;
use crate::error::Result;
use crate::ir::{Callee, Edge, Function, Op, Terminator};
use crate::library;
use crate::passes::clean_up;

/// A kernel that stays under this many operations with every call inlined has them all inlined.
const WHOLE_BUDGET: usize = 12_000;
/// The same, for a kernel that synchronises: shared copies mix up lanes and may force the scheduler.
const SYNCHRONISING_BUDGET: usize = 150_000;
/// In a larger kernel, a function is inlined if that adds no more than this.
const GROWTH_BUDGET: usize = 400;
/// Roughly the operations that one call to a shared copy takes, apart from its arguments.
const CALL_COST: usize = 24;
/// Each level of inlining copies all that is below it, so a chain of calls is cut after so many.
const MOST_LEVELS: u32 = 64;

/// Callees go first, so that each is judged at its size after its own inlining and clean-up.
pub fn inline_by_cost(program: &mut Program) {
    let graph = program.call_graph();
    let budget = if program.contains(Op::synchronises) { SYNCHRONISING_BUDGET } else { WHOLE_BUDGET };
    let inline_all = inlined_size(program, &graph) <= budget;
    let mut sites = FxHashMap::<Callee, usize>::default();
    let callers = graph.groups.iter().flatten();
    callers
        .flat_map(|caller| &graph.callees[caller])
        .for_each(|&callee| *sites.entry(callee).or_default() += 1);

    // With how many levels of calls have been inlined into each.
    let mut chosen = FxHashMap::<Callee, u32>::default();
    for &name in graph.groups.iter().flatten() {
        let Some(mut function) = program.functions.remove(&name) else { continue };
        if inline_calls(&mut function, |callee| {
            chosen.contains_key(&callee).then(|| &program.functions[&callee])
        }) {
            clean_up(&mut function);
        }
        let (size, sites) = (function.size(), sites.get(&name).copied().unwrap_or(1));
        let growth = (size * (sites - 1)).saturating_sub(CALL_COST * sites);
        let levels = graph.callees[&name]
            .iter()
            .filter_map(|callee| chosen.get(callee))
            .max()
            .map_or(0, |most| most + 1);
        if !graph.recursive.contains(&name)
            && levels < MOST_LEVELS
            && ((inline_all && !is_dead_end(name, &function)) || growth <= GROWTH_BUDGET)
        {
            chosen.insert(name, levels);
        }
        program.functions.insert(name, function);
    }
    let called: FxHashSet<Callee> = program.call_graph().groups.into_iter().flatten().collect();
    program.functions.retain(|name, _| called.contains(name));
}

/// A routine that ends the thread, as a failed `assert` does. Its callers can share it at no cost.
fn is_dead_end(name: Callee, function: &Function) -> bool {
    let returns = |block| matches!(function.blocks[block].terminator, Terminator::Return(_));
    matches!(name, Callee::Library(_)) && !reverse_postorder(function).into_iter().any(returns)
}

/// The kernel's size with all inlined that can be.
fn inlined_size(program: &Program, graph: &CallGraph) -> usize {
    let mut sizes = FxHashMap::<Callee, usize>::default();
    let mut shared_total = 0usize;
    for &name in graph.groups.iter().flatten() {
        let inlined = graph.callees[&name].iter().filter_map(|callee| sizes.get(callee));
        let size = inlined.fold(program.functions[&name].size(), |size, &callee| size.saturating_add(callee));
        if graph.recursive.contains(&name) || is_dead_end(name, &program.functions[&name]) {
            shared_total = shared_total.saturating_add(size);
        } else {
            sizes.insert(name, size);
        }
    }
    sizes[&program.kernel].saturating_add(shared_total)
}

/// Inlines the library calls that a late pass has made. Those routines call nothing and have no frame.
pub fn inline_library(function: &mut Function) -> Result<()> {
    let mut routines = FxHashMap::default();
    for callee in callees(function) {
        if let Callee::Library(id) = callee {
            routines.insert(callee, library::lowered(id)?);
        }
    }
    inline_calls(function, |callee| routines.get(&callee).map(|routine| &**routine));
    Ok(())
}

/// Returns whether there was any call for which `body` gives the callee.
fn inline_calls<'a>(function: &mut Function, body: impl Fn(Callee) -> Option<&'a Function>) -> bool {
    let sites = cut_calls(function, |callee| Some(&body(callee)?.results));
    for (site, callee) in sites.iter().filter_map(|site| Some((site, body(site.callee)?))) {
        let blocks = splice(function, callee);
        if let Callee::Library(_) = site.callee {
            function.set_positions(&blocks, site.position);
        }
        return_to(function, &blocks, site.resume);
        function.blocks[site.block].terminator =
            Terminator::Jump(Edge { to: blocks[0], args: site.args.clone() });
    }
    !sites.is_empty()
}
