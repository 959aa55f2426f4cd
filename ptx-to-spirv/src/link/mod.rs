//! Several sources as one unit: their symbols resolved, their data laid out, their functions checked.

mod data;
mod symbols;

use std::sync::{Arc, OnceLock};

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::{Error, ErrorKind, Location, Position, Result};
use crate::frontend::{self, Summary};
use crate::ir::{Function, FunctionId, SharedId, Type};
use crate::limits::{MAX_SHARED_BYTES, MAX_SOURCE_BYTES};
use crate::syntax::{self, Extent, Tuning};
use crate::{DataSegment, Parameter, passes};

/// What a name at a source's top level stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Function(FunctionId),
    /// A `.global` or `.const` variable.
    Data {
        offset: u64,
        constant: bool,
        managed: bool,
        element_bytes: u32,
    },
    Shared(SharedId),
    /// A function that no source defines: one of the driver's own, or an error if it is called.
    Undefined,
}

pub struct Source {
    pub text: String,
    pub first_line: Position,
    pub architecture: u32,
    pub symbols: FxHashMap<String, Symbol>,
}

/// A function's arguments and results as the IR passes them: see `frontend::calls`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CallShape {
    pub arguments: Vec<Type>,
    pub results: Vec<Type>,
}

pub struct Definition {
    pub name: String,
    pub source: usize,
    pub extent: Extent,
    pub tuning: Tuning,
    /// Only kernels have these.
    pub kernel_parameters: Option<Vec<Parameter>>,
    pub shape: CallShape,
    pub summary: Summary,
    /// The variables that its body declares outside its frame, in order.
    pub statics: Vec<Symbol>,
    lowered: OnceLock<Result<Arc<Function>>>,
}

impl Definition {
    /// Where a kernel's last parameter ends.
    pub fn parameter_bytes(&self) -> u32 {
        self.kernel_parameters.iter().flatten().last().map_or(0, |last| last.offset + last.size)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SharedVariable {
    /// `None` for `.extern`, which names the launch's dynamic shared memory.
    pub size: Option<u64>,
    pub align: u32,
    pub element_bytes: u32,
}

/// Where one kernel's shared variables are.
#[derive(Default)]
pub struct SharedLayout {
    /// The others all name the start of dynamic shared memory.
    pub offsets: SecondaryMap<SharedId, Option<u32>>,
    pub static_bytes: u32,
    /// If the kernel names dynamic shared memory.
    pub dynamic_align: Option<u32>,
}

#[derive(Default)]
pub struct Unit {
    pub sources: Vec<Source>,
    pub functions: PrimaryMap<FunctionId, Definition>,
    pub shared: PrimaryMap<SharedId, SharedVariable>,
    pub data: DataSegment,
    /// Where an indirect call can go.
    pub address_taken: Vec<FunctionId>,
    /// Our own routines, which may use what PTX has no name for.
    pub is_library: bool,
}

/// What a pointer to this function holds. It is no address, but it isn't null either.
pub fn function_pointer(function: FunctionId) -> u64 {
    (function.index() as u64 + 1) * 16
}

impl Unit {
    pub fn link(texts: &[&[u8]], is_library: bool) -> Result<Self> {
        if texts.iter().map(|text| text.len()).sum::<usize>() > MAX_SOURCE_BYTES {
            return Err(Error::limit("the module's PTX is larger than 1 GiB"));
        }
        // Comments and strings may hold any bytes. Text that came as a C string may keep its end.
        let texts: Vec<String> = texts
            .iter()
            .map(|text| &text[..text.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)])
            .map(|text| String::from_utf8_lossy(text).into_owned())
            .collect();
        let mut unit = Self { is_library, ..Self::default() };
        let defined = symbols::define(&mut unit, &texts);
        unit.sources.iter_mut().zip(texts).for_each(|(source, text)| source.text = text);
        match defined.and_then(|()| unit.check_functions()) {
            Ok(()) => Ok(unit),
            Err(error) => Err(unit.locate(error)),
        }
    }

    /// Lowers each function once and keeps only a summary, so that bad PTX is refused at loading.
    fn check_functions(&mut self) -> Result<()> {
        let mut address_taken = std::mem::take(&mut self.address_taken);
        for id in self.functions.keys() {
            let definition = &self.functions[id];
            let text = std::mem::take(&mut self.sources[definition.source].text);
            let checked = self.check_function(id, &text);
            self.sources[self.functions[id].source].text = text;
            let summary = checked?;
            address_taken.extend(&summary.addresses_taken);
            self.functions[id].summary = summary;
        }
        address_taken.sort();
        address_taken.dedup();
        self.address_taken = address_taken;
        Ok(())
    }

    fn check_function(&mut self, id: FunctionId, text: &str) -> Result<Summary> {
        let (heading, statements) = syntax::parse_body(text, &self.functions[id].extent)?;
        self.functions[id].statics = symbols::define_statics(self, self.functions[id].source, &statements)?;
        Ok(frontend::lower(self, id, &heading, &statements)?.1)
    }

    /// The function in SSA form, cleaned up, and the same for every target.
    pub fn lowered(&self, id: FunctionId) -> Result<Arc<Function>> {
        let definition = &self.functions[id];
        let lower = || {
            if let Some(error) = &definition.summary.refusal {
                return Err(error.clone());
            }
            let (heading, statements) =
                syntax::parse_body(&self.sources[definition.source].text, &definition.extent)?;
            let (mut function, _) = frontend::lower(self, id, &heading, &statements)?;
            crate::pipeline::checkpoint("frontend", &function)?;
            passes::refuse_deep_loops(&function).map_err(|error| error.at(definition.extent.position))?;
            passes::clean_up(&mut function);
            Ok(Arc::new(function))
        };
        definition.lowered.get_or_init(lower).clone()
    }

    /// The functions that an indirect call of this shape may reach.
    pub fn candidates(&self, shape: &CallShape) -> impl Iterator<Item = FunctionId> {
        self.address_taken.iter().copied().filter(move |&id| {
            self.functions[id].kernel_parameters.is_none() && self.functions[id].shape == *shape
        })
    }

    /// The kernel and every function that it may call.
    pub fn reachable(&self, kernel: FunctionId) -> Vec<FunctionId> {
        let (mut found, mut seen, mut next) = (vec![kernel], FxHashSet::from_iter([kernel]), 0);
        while let Some(&id) = found.get(next) {
            let summary = &self.functions[id].summary;
            let indirect = summary.indirect_calls.iter().flat_map(|shape| self.candidates(shape));
            found.extend(
                summary.callees.iter().copied().chain(indirect).filter(|&callee| seen.insert(callee)),
            );
            next += 1;
        }
        found
    }

    /// The PTX instructions in these functions.
    pub fn instructions(&self, functions: &[FunctionId]) -> usize {
        functions.iter().map(|&id| self.functions[id].summary.instructions).sum()
    }

    /// Lays out the shared variables that these functions name.
    pub fn shared_layout(&self, functions: &[FunctionId]) -> Result<SharedLayout> {
        let mut used: Vec<SharedId> =
            functions.iter().flat_map(|&id| &self.functions[id].summary.shared).copied().collect();
        used.sort();
        used.dedup();
        let mut layout = SharedLayout::default();
        for id in used {
            let SharedVariable { size, align, .. } = self.shared[id];
            let Some(size) = size else {
                layout.dynamic_align = layout.dynamic_align.max(Some(align.max(16)));
                continue;
            };
            let offset = layout.static_bytes.next_multiple_of(align);
            if u64::from(offset) + size > MAX_SHARED_BYTES.into() {
                return Err(Error::limit("the kernel has more than 16 MiB of shared variables"));
            }
            (layout.offsets[id], layout.static_bytes) = (Some(offset), offset + size as u32);
        }
        Ok(layout)
    }

    /// Gives an error its line.
    pub fn locate(&self, error: Error) -> Error {
        error.located(|position| self.location(position))
    }

    pub fn location(&self, position: Position) -> Location {
        let index = self.sources.iter().rposition(|source| source.first_line <= position).unwrap_or(0);
        let source = &self.sources[index];
        let line = position.0.saturating_sub(source.first_line.0);
        let text = source.text.split('\n').nth(line as usize).unwrap_or_default().trim();
        let printable = text.chars().take(160).map(|c| if c == '\t' { ' ' } else { c }).flat_map(|c| {
            let escape = c.is_control().then(|| c.escape_default());
            escape.into_iter().flatten().chain((!c.is_control()).then_some(c))
        });
        Location { source: index, line: line + 1, text: printable.collect() }
    }
}

pub fn link_error(message: String, position: Position) -> Error {
    Error::new(ErrorKind::Link, message).at(position)
}
