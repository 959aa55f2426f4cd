//! Branches, and the ways in which a thread ends.

use super::Instruction;
use super::scope::Binding;
use crate::abi::FaultKind;
use crate::error::Result;
use crate::ir::{Builder, Edge, Terminator};
use crate::syntax::{Operand, PtxType};

pub fn bra(b: &Builder, i: &mut Instruction) -> Result<()> {
    i.flag("uni");
    let Operand::Name(label) = i.operand(0)? else { return Err(i.invalid("needs a label")) };
    b.leave(Terminator::Jump(i.cx.scopes.label(label)?.into()));
    Ok(())
}

pub fn brx(b: &Builder, i: &mut Instruction) -> Result<()> {
    i.flag("uni");
    i.required(&[("idx", ())])?;
    let index = i.read(0, PtxType::U32)?;
    let targets = match i.operand(1)? {
        Operand::Name(name) => i.cx.resolve(name),
        _ => None,
    };
    let edges: Vec<Edge> = match targets {
        Some(Binding::BranchTargets(blocks)) if !blocks.is_empty() => {
            blocks.iter().map(|&block| block.into()).collect()
        }
        _ => return Err(i.invalid("needs a `.branchtargets` list")),
    };
    b.dispatch(index, &edges);
    b.switch_to(b.new_block());
    Ok(())
}

pub fn ret(b: &Builder, i: &mut Instruction) -> Result<()> {
    i.flag("uni");
    b.leave(Terminator::Jump(i.cx.epilogue.into()));
    Ok(())
}

pub fn exit(b: &Builder, _: &mut Instruction) -> Result<()> {
    b.leave(Terminator::Exit);
    Ok(())
}

/// `trap` and `brkpt`.
pub fn trap(b: &Builder, i: &mut Instruction) -> Result<()> {
    b.fault(if i.in_library() && i.flag("assert") { FaultKind::Assert } else { FaultKind::Trap }, b.u64(0));
    Ok(())
}
