//! Merges the remaining functions into the kernel, one copy each.
//!
//! A call becomes a jump whose last argument numbers its site, and a return dispatches on that number.
//! No SSA value stays live across a call: a shared body would hold the values of all its sites at
//! once. They wait in save slots, which the sites share.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{CallSite, Program, cut_calls, lay_out, open_slots, return_to, splice};
use crate::analysis::reverse_postorder;
use crate::error::Position;
use crate::ir::*;
use crate::passes::save_values::{place_save_area, save_values};

/// Up to this many bytes of saved values stay in registers. More go to local memory, where they
/// don't crowd the callees.
const REGISTER_SAVE_BYTES: u32 = 96;

pub fn share_calls(mut program: Program) -> Function {
    let graph = program.call_graph();
    let results: FxHashMap<Callee, Vec<Type>> =
        program.functions.iter().map(|(&name, function)| (name, function.results.clone())).collect();
    let mut sites = BTreeMap::new();
    let mut saved_bytes = FxHashMap::default();
    for (&name, function) in &mut program.functions {
        if name != program.kernel {
            pass_site_through(function);
        }
        let cut = cut_calls(function, |callee| Some(&results[&callee]));
        let mut bytes = save_across(function, &cut);
        if graph.recursive.contains(&name) {
            push_frame(function, std::mem::take(&mut bytes));
        }
        saved_bytes.insert(name, bytes);
        sites.insert(name, cut);
    }
    let (save_starts, save_bytes) = graph.stack(0, |name, _| saved_bytes[&name]);

    let mut merged = Function::default();
    let mut entries = FxHashMap::default();
    let mut returns = BTreeMap::new();
    let mut calls = Vec::new();
    for (&name, function) in &mut program.functions {
        substitute(function, |b, op| {
            (op == Op::System(System::SaveArea))
                .then(|| b.add(b.system(System::SaveArea), save_starts[&name]))
        });
        let blocks = splice(&mut merged, function);
        let copies: FxHashMap<Block, Block> =
            reverse_postorder(function).into_iter().zip(blocks.iter().copied()).collect();
        calls
            .extend(sites[&name].iter().map(|site| (site.callee, copies[&site.block], copies[&site.resume])));
        let exit = merged.new_block();
        function.results.iter().for_each(|&ty| _ = merged.add_param(exit, ty));
        return_to(&mut merged, &blocks, exit);
        entries.insert(name, blocks[0]);
        returns.insert(name, (exit, Vec::new()));
    }
    for (callee, block, resume) in calls {
        let Some((_, resumes)) = returns.get_mut(&callee) else { continue };
        let Some(call) = merged.blocks[block].insts.pop() else { continue };
        let mut args = Values::from_slice(merged.args(call));
        args.push(merged.constant(Type::I32, resumes.len() as u64));
        merged.blocks[block].terminator = Terminator::Jump(Edge { to: entries[&callee], args });
        resumes.push(resume);
    }
    for (exit, resumes) in returns.into_values() {
        let Some((&site, results)) = merged.blocks[exit].params.split_last() else { continue };
        let edges: Vec<Edge> = resumes.into_iter().map(|to| Edge { to, args: results.into() }).collect();
        Builder::new(&mut merged, exit).dispatch(site, &edges);
    }
    merged.entry = entries[&program.kernel];
    place_save_area(&mut merged, save_bytes, save_bytes > REGISTER_SAVE_BYTES);
    merged
}

/// Gives the function one more parameter, which it returns as one more result.
fn pass_site_through(function: &mut Function) {
    let site = function.add_param(function.entry, Type::I32);
    function.results.push(Type::I32);
    for block in function.blocks.values_mut() {
        if let Terminator::Return(values) = &mut block.terminator {
            values.push(site);
        }
    }
}

/// Each call goes back as its block's last instruction, so that its arguments count as used there.
fn save_across(function: &mut Function, sites: &[CallSite]) -> u32 {
    for site in sites {
        let call = function.new_value(Op::Call(site.callee), Type::Tuple, &site.args, site.position);
        function.blocks[site.block].insts.push(call);
    }
    save_values(function, &sites.iter().map(|site| site.resume).collect::<Vec<_>>())
}

/// Puts a recursive function's saved values and slots on the stack.
fn push_frame(function: &mut Function, saved_bytes: u32) {
    let slots = open_slots(function);
    let (offsets, end) = lay_out(function, &slots, saved_bytes);
    // Frames stay 16-byte aligned. A slot that needs more gets room to be rounded up within.
    let slack = slots.iter().map(|&slot| function.slots[slot].align.max(16) - 16).max().unwrap_or(0);
    let size = end.saturating_add(slack).min(1 << 30).next_multiple_of(16);
    let pointer = |b: &Builder| b.op(Op::StackPointer(Stack::Frames), Type::I32, &[]);
    substitute(function, |b, op| {
        let offset = match op {
            Op::System(System::SaveArea) => 0,
            Op::Frame(slot) => offsets[slots.iter().position(|&open| open == slot)?],
            _ => return None,
        };
        let aligned = if slack == 0 { pointer(b) } else { b.and(b.add(pointer(b), slack), !(slack + 15)) };
        Some(b.add(aligned, offset))
    });
    let adjust = |b: &Builder, bytes: u32| {
        b.op(Op::SetStackPointer(Stack::Frames), Type::None, &[b.add(pointer(b), bytes)])
    };
    for block in reverse_postorder(function) {
        if let Terminator::Return(_) = function.blocks[block].terminator {
            adjust(&Builder::new(function, block), size);
        }
    }
    let entry = function.entry;
    // An overflow is reported at the function's first line that is known.
    let order = reverse_postorder(function);
    let lines = function.insts(&order).map(|inst| function.position(inst));
    let start = lines.filter(|&line| line != Position::default()).min().unwrap_or_default();
    function.prepend(entry, |b| {
        b.set_position(start);
        adjust(b, size.wrapping_neg())
    });
}
