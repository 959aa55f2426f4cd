//! The names that a function declares, in nested scopes.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::error::{Error, Result};
use crate::ir::{Block, Builder, Space, Value, Var};
use crate::limits::MAX_REGISTERS;
use crate::link::Symbol;
use crate::syntax::{Declaration, PtxType, Statement};

/// A scalar or vector register.
#[derive(Clone, Copy, Debug)]
pub struct Register {
    pub ty: PtxType,
    pub lanes: u32,
    /// Which declaration, and which of its `<count>` registers.
    id: (u32, u32),
}

#[derive(Clone, Debug)]
pub enum Binding {
    Register(Register),
    /// A frame slot, or a kernel's parameter.
    Memory {
        space: Space,
        address: Value,
        size: u32,
        align: u32,
        element_bytes: u32,
    },
    Symbol(Symbol),
    Label(Block),
    BranchTargets(Rc<[Block]>),
}

/// A run of registers is filed under its prefix, apart from any plain name that is spelled alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key<'s> {
    name: &'s str,
    is_run: bool,
}

struct Entry {
    depth: usize,
    binding: Binding,
    /// For a run, how many registers it has.
    count: u32,
}

pub struct Scopes<'s> {
    /// The innermost declaration is last.
    entries: FxHashMap<Key<'s>, SmallVec<[Entry; 1]>>,
    /// What each open scope has declared.
    open: Vec<Vec<Key<'s>>>,
    /// The labels of each scope that is yet to open, since a branch may come before its label.
    labels: std::vec::IntoIter<Vec<(&'s str, Block)>>,
    declarations: u32,
    registers: u64,
    /// Made at first use: compilers declare far more registers than they keep.
    vars: FxHashMap<((u32, u32), u32), Var>,
}

impl<'s> Scopes<'s> {
    pub fn new(b: &Builder, statements: &[Statement<'s>]) -> Result<Self> {
        let (mut labels, mut path) = (Vec::new(), Vec::new());
        let mut seen = rustc_hash::FxHashSet::default();
        for statement in statements {
            match (statement, path.last()) {
                (Statement::Open, _) => {
                    path.push(labels.len());
                    labels.push(Vec::new());
                }
                (Statement::Close, _) => drop(path.pop()),
                (&Statement::Label(name, position), Some(&scope)) => {
                    if !seen.insert((scope, name)) {
                        return Err(
                            Error::invalid(format!("the label `{name}` is defined twice")).at(position)
                        );
                    }
                    labels[scope].push((name, b.new_block()));
                }
                _ => {}
            }
        }
        let (entries, vars) = Default::default();
        Ok(Self {
            entries,
            open: vec![Vec::new()],
            labels: labels.into_iter(),
            declarations: 0,
            registers: 0,
            vars,
        })
    }

    pub fn open(&mut self) {
        self.open.push(Vec::new());
        for (name, block) in self.labels.next().unwrap_or_default() {
            self.insert(Key { name, is_run: false }, Binding::Label(block), 1);
        }
    }

    pub fn close(&mut self) {
        for key in self.open.pop().unwrap_or_default() {
            self.entries.get_mut(&key).and_then(SmallVec::pop);
        }
    }

    /// Returns whether the name is new to this scope.
    fn insert(&mut self, key: Key<'s>, binding: Binding, count: u32) -> bool {
        let depth = self.open.len();
        let entries = self.entries.entry(key).or_default();
        let is_new = entries.last().is_none_or(|entry| entry.depth != depth);
        entries.push(Entry { depth, binding, count });
        self.open[depth - 1].push(key);
        is_new
    }

    fn insert_new(&mut self, key: Key<'s>, binding: Binding, count: u32) -> Result<()> {
        if self.insert(key, binding, count) || key.name == "_" {
            return Ok(());
        }
        Err(Error::invalid(format!("`{}` is declared twice", key.name)))
    }

    pub fn bind(&mut self, name: &'s str, binding: Binding) -> Result<()> {
        self.insert_new(Key { name, is_run: false }, binding, 1)
    }

    pub fn declare_registers(&mut self, declaration: &Declaration<'s>) -> Result<Binding> {
        self.declarations += 1;
        self.registers += u64::from(declaration.count.unwrap_or(1));
        if self.registers > MAX_REGISTERS {
            return Err(Error::limit(format!("a function declares more than {MAX_REGISTERS} registers")));
        }
        let register = Register { ty: declaration.ty, lanes: declaration.lanes, id: (self.declarations, 0) };
        let key = Key { name: declaration.name, is_run: declaration.count.is_some() };
        self.insert_new(key, Binding::Register(register), declaration.count.unwrap_or(1))?;
        Ok(Binding::Register(register))
    }

    pub fn find(&self, name: &str) -> Option<Binding> {
        let entries = |name, is_run| self.entries.get(&Key { name, is_run }).into_iter().flatten().rev();
        let mut best = entries(name, false).next().map(|entry| (entry, 0));
        // A run's prefix may itself end in digits.
        for split in name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..name.len() {
            let Ok(index) = name[split..].parse::<u32>() else { continue };
            let Some(entry) = entries(&name[..split], true).find(|entry| index < entry.count) else {
                continue;
            };
            if best.is_none_or(|(other, _)| other.depth < entry.depth) {
                best = Some((entry, index));
            }
            break;
        }
        best.map(|(entry, index)| match entry.binding {
            Binding::Register(register) => {
                Binding::Register(Register { id: (register.id.0, index), ..register })
            }
            ref other => other.clone(),
        })
    }

    pub fn label(&self, name: &str) -> Result<Block> {
        match self.find(name) {
            Some(Binding::Label(block)) => Ok(block),
            _ => Err(Error::invalid(format!("there is no label `{name}`"))),
        }
    }

    /// The variable that holds one lane of a register. Narrow registers are kept zero-extended.
    pub fn var(&mut self, b: &Builder, register: Register, lane: u32) -> Var {
        *self.vars.entry((register.id, lane)).or_insert_with(|| b.new_var(register.ty.ir()))
    }
}
