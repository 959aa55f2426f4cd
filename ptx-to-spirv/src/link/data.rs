//! Lays out and initialises the module's data segment.

use super::{Symbol, Unit, function_pointer, link_error};
use crate::abi::texture::{Descriptor, REFERENCE_BYTES, Reference};
use crate::error::{Error, Result};
use crate::limits::MAX_VARIABLE_BYTES;
use crate::syntax::{Declaration, Initializer, PtxType, StateSpace};
use crate::{DataSegment, Relocation, Variable};

pub fn allocate(data: &mut DataSegment, variable: &Declaration) -> Result<Symbol> {
    if matches!(variable.ty, PtxType::TexRef | PtxType::SurfRef) {
        return Ok(allocate_reference(data, variable));
    }
    let constant = variable.space == StateSpace::Const;
    let offset = data.size.next_multiple_of(variable.align.into());
    data.size = offset + variable.size.max(1);
    data.alignment = data.alignment.max(variable.align.into());
    if data.size > if constant { u32::MAX.into() } else { MAX_VARIABLE_BYTES } {
        return Err(Error::limit("the module's variables are too large").at(variable.position));
    }
    let (name, size, managed) = (variable.name.to_owned(), variable.size, variable.managed);
    data.variables.push(Variable { name, offset, size, constant, managed });
    Ok(Symbol::Data { offset, constant, managed, element_bytes: variable.ty.bytes() })
}

/// A reference is a descriptor in place, so its address is a handle like any other.
fn allocate_reference(data: &mut DataSegment, variable: &Declaration) -> Symbol {
    let align = align_of::<Descriptor>() as u64;
    let offset = data.size.next_multiple_of(align);
    (data.size, data.alignment) = (offset + REFERENCE_BYTES as u64, data.alignment.max(align));
    let is_surface = variable.ty == PtxType::SurfRef;
    let reference = Reference { name: variable.name.to_owned(), offset, is_surface };
    data.initial_bytes.push((offset, reference.unbound()));
    data.references.push(reference);
    Symbol::Data { offset, constant: false, managed: false, element_bytes: REFERENCE_BYTES as u32 }
}

pub fn initialise(unit: &mut Unit, source: usize, variable: &Declaration, start: u64) -> Result<()> {
    let width = variable.ty.bytes().min(8) as usize;
    for (index, initializer) in &variable.initializer {
        let offset = start + index * u64::from(variable.ty.bytes());
        let (value, bytes) = match *initializer {
            Initializer::Number(number) => (variable.ty.encode(number), 0..width),
            Initializer::Address { symbol, offset: addend, generic, byte } => {
                let bytes = byte.map_or(0..width, |byte| byte as usize..byte as usize + 1);
                let value = match unit.sources[source].symbols.get(symbol) {
                    Some(&Symbol::Function(function)) => {
                        unit.address_taken.push(function);
                        function_pointer(function)
                    }
                    Some(&Symbol::Data { offset: target, constant: true, .. }) if !generic => target,
                    Some(&Symbol::Data { offset: target, .. }) => {
                        unit.data.relocations.push(Relocation {
                            offset,
                            target: target.wrapping_add_signed(addend),
                            bytes,
                        });
                        continue;
                    }
                    Some(Symbol::Undefined) => {
                        return Err(link_error(
                            format!("`{symbol}` is declared but not defined"),
                            variable.position,
                        ));
                    }
                    _ => {
                        return Err(
                            Error::invalid(format!("`{symbol}` has no global address")).at(variable.position)
                        );
                    }
                };
                (value.wrapping_add_signed(addend), bytes)
            }
        };
        let bytes = &value.to_le_bytes()[bytes];
        match unit.data.initial_bytes.last_mut() {
            Some((run_start, run)) if *run_start + run.len() as u64 == offset => run.extend(bytes),
            _ => unit.data.initial_bytes.push((offset, bytes.to_vec())),
        }
    }
    Ok(())
}
