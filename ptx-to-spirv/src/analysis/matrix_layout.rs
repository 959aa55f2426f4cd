//! Whether a kernel could tell which elements of a matrix each lane holds.
//!
//! It can't if factors go straight from their loads to their products, and if whatever it does to one register of
//! the sums it does to all of them, in every lane.

use rustc_hash::FxHashSet;

use super::{Cfg, Level, Loops, Uniformity};
use crate::ir::*;

pub fn ignores_matrix_layout(function: &Function) -> bool {
    let cfg = &Cfg::new(function);
    cfg.is_reducible()
        && find_registers(function, cfg).is_some_and(|registers| stay_inside(function, cfg, &registers))
}

/// Follows each operand back to the operations that gave it, and returns all the registers on the way.
fn find_registers(function: &Function, cfg: &Cfg) -> Option<FxHashSet<Value>> {
    let is_matrix = |&inst: &Value| matches!(function.op(inst), Op::Matrix(_));
    let matters = cfg.reaching(|block| function.blocks[block].insts.iter().any(is_matrix));
    let (loops, homes) = (Loops::new(cfg), cfg.homes(function));
    let uniformity = Uniformity::new(function, &loops, &matters, &Default::default());
    let mut pending: Vec<(Matrix, Vec<Value>, Block)> = Vec::new();
    for inst in function.insts(cfg.order()) {
        if let (Op::Matrix(op), Some(block)) = (function.op(inst), homes[inst]) {
            pending.extend(
                op.operands(function.args(inst)).into_iter().map(|(of, all)| (of, all.to_vec(), block)),
            );
        }
    }
    let mut seen = FxHashSet::default();
    while let Some((matrix, registers, user)) = pending.pop() {
        let (first, is_sum) = (registers[0], matrix.role == Role::Sum);
        if is_sum
            && registers.iter().all(|&other| other == first)
            && uniformity.value(first, user) <= Level::Warp
        {
            continue;
        }
        if !seen.insert((matrix, registers.clone())) || function.matrix_source(matrix, &registers).is_some() {
            continue;
        }
        let (op, home) = (function.op(first), homes[first]?);
        if !is_sum || registers.iter().any(|&other| function.op(other) != op) {
            return None;
        }
        if op == Op::Param {
            let params = &function.blocks[home].params;
            let place = |register| params.iter().position(|param| param == register);
            let places: Vec<usize> = registers.iter().map(place).collect::<Option<_>>()?;
            for &from in cfg.predecessors(home) {
                if uniformity.control(from).max(uniformity.condition(from)) > Level::Warp {
                    return None;
                }
                let edges = function.blocks[from].terminator.edges().iter().filter(|edge| edge.to == home);
                pending.extend(
                    edges.map(|edge| (matrix, places.iter().map(|&at| edge.args[at]).collect(), home)),
                );
            }
        } else if op.is_pure() && !matches!(op, Op::Extract(_) | Op::Vector) {
            let column = |index| registers.iter().map(|&register| function.args(register)[index]).collect();
            pending.extend((0..function.args(first).len()).map(|index| (matrix, column(index), user)));
        } else {
            return None;
        }
    }
    Some(seen.into_iter().flat_map(|(_, registers)| registers).collect())
}

/// Whether these are all the registers that the operations give, and nothing else reads them.
fn stay_inside(function: &Function, cfg: &Cfg, registers: &FxHashSet<Value>) -> bool {
    let is_inside = |value: &Value| registers.contains(value) || matches!(function.op(*value), Op::Matrix(_));
    let leaks = |inst: Value| match function.op(inst) {
        Op::Matrix(op) => op.storage().is_some() && function.args(inst)[..2].iter().any(is_inside),
        _ => !is_inside(&inst) && function.args(inst).iter().any(is_inside),
    };
    let passes_on = |edge: &Edge| {
        function.blocks[edge.to]
            .params
            .iter()
            .zip(&edge.args)
            .any(|(param, arg)| is_inside(arg) && !is_inside(param))
    };
    let mut terminators = cfg.order().iter().map(|&block| &function.blocks[block].terminator);
    !function.insts(cfg.order()).any(leaks)
        && !terminators.any(|end| end.operands().iter().any(is_inside) || end.edges().iter().any(passes_on))
}
