//! Our own long routines. They are written in C, in `library/`, and go through the same compiler as
//! the program's functions: inlined where small, shared where large.

use std::sync::{Arc, LazyLock};

use crate::error::{Error, Result};
use crate::ir::{Builder, Callee, Function, FunctionId, Value, Values};
use crate::link::{CallShape, Symbol, Unit};

/// Made by `library/build`.
const SOURCES: &[&[u8]] = &[
    include_bytes!("../library/float.ptx"),
    include_bytes!("../library/grid.ptx"),
    include_bytes!("../library/heap.ptx"),
    include_bytes!("../library/packed.ptx"),
    include_bytes!("../library/print.ptx"),
    include_bytes!("../library/scheduler.ptx"),
    include_bytes!("../library/surface.ptx"),
    include_bytes!("../library/tensor.ptx"),
    include_bytes!("../library/texture.ptx"),
];

/// The routines that a program may call by name, without defining them.
pub const SYSTEM_CALLS: &[&str] =
    &["vprintf", "malloc", "free", "__assertfail", "cudaCGGetIntrinsicHandle", GRID_BARRIER];
pub const GRID_BARRIER: &str = "cudaCGSynchronize";

static LIBRARY: LazyLock<Result<Unit>> = LazyLock::new(|| Unit::link(SOURCES, true));

/// An error in the library is ours, and its lines are not the program's.
fn ours(error: &Error) -> Error {
    Error::internal(format!("in the library: {error}"))
}

fn unit() -> Result<&'static Unit> {
    LIBRARY.as_ref().map_err(ours)
}

pub fn find(name: &str) -> Result<(Callee, &'static CallShape)> {
    let unit = unit()?;
    match unit.sources.iter().find_map(|source| source.symbols.get(name)) {
        Some(&Symbol::Function(id)) => Ok((Callee::Library(id), &unit.functions[id].shape)),
        _ => Err(Error::unsupported(format!("`{name}` is not supported"))),
    }
}

/// Calls a routine. Floats go in, and come out, as their bits.
pub fn call(b: &Builder, name: &str, args: &[Value]) -> Result<Values> {
    let (callee, shape) = find(name)?;
    Ok(b.call(callee, &args.iter().map(|&arg| b.bits(arg)).collect::<Values>(), &shape.results))
}

pub fn lowered(id: FunctionId) -> Result<Arc<Function>> {
    let unit = unit()?;
    unit.lowered(id).map_err(|error| ours(&unit.locate(error)))
}
