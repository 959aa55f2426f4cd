//! Branches, loops, jumps and calls, and who is still together inside them.

use super::function::Function;
use super::{CLOSE, OPEN};

const MAX_DEPTH: usize = 5;

/// The threads that are sure to reach a statement together, unless they have exited.
#[derive(Clone, PartialEq)]
pub enum Company {
    Block,
    /// The lanes of the mask in this register.
    Lanes(String),
    Alone,
}

impl Company {
    fn mask(&self) -> Option<&str> {
        match self {
            Self::Block => Some("%warp"),
            Self::Lanes(mask) => Some(mask),
            Self::Alone => None,
        }
    }
}

/// A label ahead of the statement being written.
#[derive(Clone)]
pub struct Target {
    label: String,
    /// The code that a jump there skips counts on these threads, so all or none of them must jump.
    company: Company,
}

impl Function<'_> {
    /// A few statements, and a label after them to jump to.
    pub fn region(&mut self, company: &Company) {
        let label = self.new_label();
        self.targets.push(Target { label: label.clone(), company: company.clone() });
        for _ in 0..1 + self.random.below(4) {
            self.emit(OPEN);
            self.statement(company);
            self.emit(CLOSE);
        }
        self.targets.pop();
        self.emit(&format!("{label}:"));
    }

    fn statement(&mut self, company: &Company) {
        self.budget = self.budget.saturating_sub(1);
        let may_nest = self.budget > 0 && self.targets.len() < MAX_DEPTH;
        match (self.random.below(24), company.mask()) {
            (0..3, _) if may_nest => self.branch(company),
            (3..5, _) if may_nest => self.repeat(company),
            (5..7, _) => self.jump(company),
            (7, _) if self.may_exit => {
                self.emit(
                    "and.b32 %t0, $r, <3|15>; setp.eq.u32 %q, %t0, 1; @%q st.u32 [%output+28], $r; @%q exit;",
                );
            }
            (8..10, _) if !self.callees.is_empty() => {
                let callee = &self.callees[self.random.below(self.callees.len() as u32) as usize];
                if !callee.synchronises || *company == Company::Block {
                    self.call(callee);
                }
            }
            (10..12, _) if *company == Company::Block => self.block_operation(),
            (12..15, Some(mask)) => self.warp_operation(mask),
            (15..19, _) => self.memory(),
            _ => (0..2).for_each(|_| self.arithmetic()),
        }
    }

    /// Sets `%q` alike in all of `company`.
    fn condition(&mut self, company: &Company) {
        match company {
            Company::Block => self.emit("mad.lo.u32 %u, %u, 0x2c9277b5, 0xac564b05; setp.lt.s32 %q, %u, 0;"),
            Company::Lanes(mask) => self.emit(&format!(
                "vote.sync.ballot.b32 %t0, $p, {mask}; and.b32 %t0, %t0, {mask}; popc.b32 %t0, %t0; \
                 and.b32 %t0, %t0, 1; setp.eq.u32 %q, %t0, 0;"
            )),
            Company::Alone => self.emit_one_of(&[
                "mov.pred %q, $p;",
                "setp.<lt|ge>.<u32|s32> %q, $r, $r;",
                "and.b32 %t0, $r, <1|4|24|0x10100>; setp.<eq|ne>.u32 %q, %t0, 0;",
                "setp.lt.u32 %q, <%lane|%thread>, <1|16|20|32>;",
            ]),
        }
    }

    /// The same company or a smaller one.
    fn part_of(&mut self, company: &Company) -> Company {
        match (self.random.below(3), company.mask()) {
            (0, _) => company.clone(),
            (1, Some(mask)) => Company::Lanes(mask.to_owned()),
            _ => Company::Alone,
        }
    }

    fn branch(&mut self, company: &Company) {
        let inside = self.part_of(company);
        self.condition(&inside);
        let mut sides = [inside.clone(), inside];
        if let (Company::Alone, Some(mask), true) = (&sides[0], company.mask(), self.random.one_in(2)) {
            // Each side of a divergent branch can learn who else took it.
            for (side, negation) in sides.iter_mut().zip(["", "!"]) {
                let lanes = self.new_register();
                self.emit(&format!(
                    "vote.sync.ballot.b32 %t0, {negation}%q, {mask}; and.b32 {lanes}, %t0, {mask};"
                ));
                *side = Company::Lanes(lanes);
            }
        }
        let (otherwise, end) = (self.new_label(), self.new_label());
        self.emit(&format!("@!%q bra {otherwise};"));
        self.region(&sides[0]);
        self.emit(&format!("bra {end};\n{otherwise}:"));
        if self.random.one_in(2) {
            self.region(&sides[1]);
        }
        self.emit(&format!("{end}:"));
    }

    /// A loop of up to four rounds, sometimes with a second way in.
    fn repeat(&mut self, company: &Company) {
        let inside = self.part_of(company);
        let (counter, [top, middle, end]) = (self.new_register(), [(); 3].map(|()| self.new_label()));
        if inside == Company::Alone {
            self.emit(&format!("and.b32 {counter}, $r, 3;"));
        } else {
            self.condition(&inside);
            self.emit(&format!("selp.b32 {counter}, <0|1>, <2|3>, %q;"));
        }
        let two_entries = self.random.one_in(4);
        if two_entries {
            self.condition(&inside);
            self.emit(&format!("@%q bra {middle};"));
        }
        self.targets.push(Target { label: end.clone(), company: inside.clone() });
        self.emit(&format!("{top}:"));
        self.region(&inside);
        if two_entries {
            self.emit(&format!("{middle}:"));
            self.region(&inside);
        }
        self.targets.pop();
        self.emit(&format!(
            "sub.s32 {counter}, {counter}, 1; setp.ge.s32 %q, {counter}, 0; @%q bra {top};\n{end}:"
        ));
    }

    /// A break, a continue or a forward goto, out of any number of statements that allow it.
    fn jump(&mut self, company: &Company) {
        let reachable = self.targets.iter().rev().take_while(|target| target.company == *company).count();
        let target =
            self.targets[self.targets.len() - 1 - self.random.below(reachable as u32) as usize].clone();
        self.condition(company);
        self.emit(&format!("@<|!>%q bra {};", target.label));
    }
}
