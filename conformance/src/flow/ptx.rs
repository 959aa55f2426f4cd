//! A program's PTX.

use std::collections::BTreeSet;

use super::{Die, FUEL, Flow, INCREMENT, MULTIPLIER, Members, Step};

fn stir(sum: &str, value: impl std::fmt::Display) -> String {
    format!("shr.u32 %a, {sum}, 15; xor.b32 %a, %a, {sum}; mad.lo.u32 {sum}, %a, {MULTIPLIER}, {value};")
}

/// Leaves a number below 16 in `%a`.
fn draw(die: Die) -> String {
    let state = format!("%draw{}", die.index());
    format!("mad.lo.u32 {state}, {state}, {MULTIPLIER}, {INCREMENT}; shr.u32 %a, {state}, 28;")
}

fn mask(members: Members) -> &'static str {
    if members == Members::Warp { "-1" } else { "%half" }
}

const POST: &str = "add.u32 %a, %mine, %phase; st.shared.u32 [%a], %sum;";
const IS_ODD: &str = "and.b32 %a, %sum, 1; setp.ne.u32 %p, %a, 0;";
/// `%b` is heard only if lane `%a` answered the roll call.
const IF_PRESENT: &str = "bfe.u32 %a, %present, %a, 1; mul.lo.u32 %heard, %b, %a;";

fn hear(listening: String) -> String {
    listening + " " + &stir("%sum", "%heard")
}

/// `choice` leaves a thread's number in `%a`.
fn exchange(choice: &str) -> String {
    hear(format!(
        "{POST} barrier.sync 0; {choice} mad.lo.u32 %a, %a, 8, %base; add.u32 %a, %a, %phase; \
         ld.shared.u32 %heard, [%a]; xor.b32 %phase, %phase, 4;"
    ))
}

/// Repeats until `%a` is zero.
fn spin(index: usize, body: &str) -> String {
    format!("S{index}: {body} setp.ne.u32 %p, %a, 0; @%p bra S{index};")
}

fn step(index: usize, step: &Step) -> String {
    match *step {
        Step::Label => format!("L{index}:"),
        Step::Mix(constant) => stir("%sum", constant),
        Step::Branch { die, chance, to } => {
            let fuel = format!("%fuel{}", die.index());
            let burn = format!(
                "setp.ne.and.u32 %p, {fuel}, 0, %p; selp.u32 %a, 1, 0, %p; sub.u32 {fuel}, {fuel}, %a;"
            );
            format!(
                "{} setp.lt.u32 %p, %a, {chance}; {} @%p bra L{to};",
                draw(die),
                if to < index { &burn } else { "" }
            )
        }
        Step::Table { die, to: [a, b, c, d] } => {
            format!(
                "{} and.b32 %a, %a, 3; T{index}: .branchtargets L{a}, L{b}, L{c}, L{d}; brx.idx %a, T{index};",
                draw(die)
            )
        }
        Step::Jump(to) => format!("bra L{to};"),
        Step::Steer(die) => format!("add.u32 %draw{0}, %draw{0}, %heard;", die.index()),
        Step::Exchange(distance) => {
            exchange(&format!("add.u32 %a, %index, {distance}; rem.u32 %a, %a, %size;"))
        }
        Step::Announce(thread) => exchange(&format!("mov.u32 %a, {thread};")),
        Step::Count => hear(format!("{IS_ODD} barrier.red.popc.u32 %heard, 1, %p;")),
        Step::Ballot(members) => {
            hear(format!("{IS_ODD} vote.sync.ballot.b32 %heard, %p, {};", mask(members)))
        }
        Step::RollCall(members) => {
            format!("setp.eq.u32 %p, 0, 0; vote.sync.ballot.b32 %present, %p, {};", mask(members))
        }
        Step::Shuffle(members, bits) => hear(format!(
            "shfl.sync.bfly.b32 %b, %sum, {bits}, 31, {}; xor.b32 %a, %lane, {bits}; {IF_PRESENT}",
            mask(members)
        )),
        Step::Broadcast(lane) => {
            hear(format!("shfl.sync.idx.b32 %b, %sum, {lane}, 31, -1; mov.u32 %a, {lane}; {IF_PRESENT}"))
        }
        Step::Total(members) => hear(format!("redux.sync.add.u32 %heard, %sum, {};", mask(members))),
        Step::Match(members) => {
            hear(format!("and.b32 %a, %sum, 3; match.any.sync.b32 %heard, %a, {};", mask(members)))
        }
        Step::Poll => spin(index, "ld.volatile.global.u32 %a, [%lock];"),
        Step::Spin => {
            spin(index, "rem.u32 %b, %lane, 3; atom.global.inc.u32 %a, [%lock], %b; sub.u32 %a, %a, %b;")
        }
        Step::Exit => format!("{POST} st.global.u32 [%out], %sum; exit;"),
    }
}

impl Flow {
    pub fn ptx(&self) -> String {
        let seed = |index: usize| {
            let (die, number) = (format!("%draw{index}"), ["%block", "%warp", "%index"][index % 3]);
            let (set, stirred) = (index / 3, stir(&die, "%block"));
            format!(
                "mad.lo.u32 {die}, {number}, {INCREMENT}, {set}; {stirred} mov.u32 %fuel{index}, {FUEL};\n"
            )
        };
        let dice = self.steps.iter().filter_map(|step| match step {
            Step::Branch { die, .. } | Step::Table { die, .. } | Step::Steer(die) => Some(die.index()),
            _ => None,
        });
        let seeds: String = BTreeSet::from_iter(dice).into_iter().map(seed).collect();
        let body: Vec<String> =
            self.steps.iter().enumerate().map(|(index, each)| step(index, each)).collect();
        let (body, [x, y, z]) = (body.join("\n"), self.block);
        let (size, dice) = (x * y * z, Die::COUNT);
        format!(
            ".version 7.0
.target sm_80
.address_size 64
.visible .entry flow(.param .u64 out, .param .u64 locks) {{
.shared .align 8 .b64 posted[{size}];
.reg .b32 %a, %b, %sum, %index, %size, %lane, %warp, %block, %half, %base, %mine, %phase, %present, %heard;
.reg .b32 %draw<{dice}>, %fuel<{dice}>;
.reg .b64 %out, %lock;
.reg .pred %p;
mov.u32 %a, %tid.z; mov.u32 %b, %tid.y; mad.lo.u32 %a, %a, {y}, %b; mov.u32 %b, %tid.x; mad.lo.u32 %index, %a, {x}, %b;
mov.u32 %size, {size}; mov.u32 %lane, %laneid; shr.u32 %warp, %index, 5; mov.u32 %block, %ctaid.x; mov.u32 %sum, %index;
and.b32 %a, %lane, 16; shl.b32 %half, 0xffff, %a;
mov.u32 %base, posted; mad.lo.u32 %mine, %index, 8, %base; mov.u32 %phase, 0; mov.u32 %heard, 0;
st.shared.u32 [%mine], 0; st.shared.u32 [%mine+4], 0;
ld.param.u64 %out, [out]; cvta.to.global.u64 %out, %out; mad.lo.u32 %a, %block, %size, %index; mad.wide.u32 %out, %a, 4, %out;
ld.param.u64 %lock, [locks]; cvta.to.global.u64 %lock, %lock; mad.wide.u32 %lock, %a, 4, %lock;
{seeds}{body}
}}
"
        )
    }
}
