//! Runs a block the obvious way: each thread goes until it must wait, and is freed when its partners
//! have all arrived or exited.

use super::{Die, FUEL, INCREMENT, MULTIPLIER, Members, Step};

#[derive(Clone, Copy, PartialEq)]
enum Wait {
    Nothing,
    Exited,
    Barrier,
    Count,
    Vote(u32),
    Shuffle(u32),
    Broadcast,
    Total(u32),
    Match(u32),
}

#[derive(Clone)]
struct Thread {
    at: usize,
    sum: u32,
    heard: u32,
    draws: [u32; Die::COUNT],
    fuel: [u32; Die::COUNT],
    /// How often it has posted. Its parity picks the half of shared memory to post in.
    phase: usize,
    present: u32,
    wait: Wait,
}

fn stir(sum: u32, value: u32) -> u32 {
    (sum ^ sum >> 15).wrapping_mul(MULTIPLIER).wrapping_add(value)
}

fn mask(members: Members, thread: usize) -> u32 {
    if members == Members::Warp { u32::MAX } else { 0xffff << (thread & 16) }
}

impl Thread {
    /// A number below 16.
    fn draw(&mut self, die: Die) -> u32 {
        let state = &mut self.draws[die.index()];
        *state = state.wrapping_mul(MULTIPLIER).wrapping_add(INCREMENT);
        *state >> 28
    }

    fn advance(&mut self, steps: &[Step], index: usize, posted: &mut [Vec<u32>; 2]) {
        while self.wait == Wait::Nothing {
            let mut next = self.at + 1;
            match steps[self.at] {
                Step::Label | Step::Poll | Step::Spin => {}
                Step::Mix(constant) => self.sum = stir(self.sum, constant),
                Step::Branch { die, chance, to } => {
                    let is_backwards = to < self.at;
                    if self.draw(die) < chance && !(is_backwards && self.fuel[die.index()] == 0) {
                        self.fuel[die.index()] -= u32::from(is_backwards);
                        next = to;
                    }
                }
                Step::Table { die, to } => next = to[self.draw(die) as usize % 4],
                Step::Jump(to) => next = to,
                Step::Steer(die) => {
                    self.draws[die.index()] = self.draws[die.index()].wrapping_add(self.heard)
                }
                Step::Count => self.wait = Wait::Count,
                Step::Exchange(_) | Step::Announce(_) => {
                    (posted[self.phase % 2][index], self.wait) = (self.sum, Wait::Barrier)
                }
                Step::Exit => (posted[self.phase % 2][index], self.wait) = (self.sum, Wait::Exited),
                Step::Ballot(members) | Step::RollCall(members) => {
                    self.wait = Wait::Vote(mask(members, index))
                }
                Step::Shuffle(members, _) => self.wait = Wait::Shuffle(mask(members, index)),
                Step::Broadcast(_) => self.wait = Wait::Broadcast,
                Step::Total(members) => self.wait = Wait::Total(mask(members, index)),
                Step::Match(members) => self.wait = Wait::Match(mask(members, index)),
            }
            self.at = if self.wait == Wait::Nothing { next } else { self.at };
        }
    }
}

/// Each thread's final sum, or `None` if the block deadlocks.
pub(super) fn run(steps: &[Step], block: u32, size: u32) -> Option<Vec<u32>> {
    let start = |index: u32| Thread {
        at: 0,
        sum: index,
        heard: 0,
        draws: std::array::from_fn(|die| {
            let number = [block, index / 32, index][die % 3];
            stir(number.wrapping_mul(INCREMENT).wrapping_add(die as u32 / 3), block)
        }),
        fuel: [FUEL; Die::COUNT],
        phase: 0,
        present: 0,
        wait: Wait::Nothing,
    };
    let mut threads: Vec<Thread> = (0..size).map(start).collect();
    let mut posted = [vec![0; threads.len()], vec![0; threads.len()]];
    loop {
        threads.iter_mut().enumerate().for_each(|(index, thread)| thread.advance(steps, index, &mut posted));
        if threads.iter().all(|thread| thread.wait == Wait::Exited) {
            return Some(threads.iter().map(|thread| thread.sum).collect());
        }
        let waiting = threads.clone();
        let freed = threads
            .iter_mut()
            .enumerate()
            .filter_map(|(index, thread)| free(thread, index, &waiting, steps, &posted));
        if freed.count() == 0 {
            return None;
        }
    }
}

/// Completes the thread's operation, if its partners are all there.
fn free(
    thread: &mut Thread,
    index: usize,
    all: &[Thread],
    steps: &[Step],
    posted: &[Vec<u32>; 2],
) -> Option<()> {
    let lanes = |mask: u32| {
        (index & !31..all.len().min((index | 31) + 1)).filter(|other| mask >> (other % 32) & 1 == 1).collect()
    };
    let mut partners: Vec<usize> = match thread.wait {
        Wait::Barrier | Wait::Count => (0..all.len()).collect(),
        Wait::Vote(mask) | Wait::Shuffle(mask) | Wait::Total(mask) | Wait::Match(mask) => lanes(mask),
        Wait::Broadcast => lanes(u32::MAX),
        Wait::Nothing | Wait::Exited => return None,
    };
    partners.retain(|&other| all[other].wait != Wait::Exited);
    if partners.iter().any(|&other| all[other].wait != thread.wait) {
        return None;
    }
    let which = |test: &dyn Fn(&Thread) -> bool| {
        partners.iter().filter(|&&other| test(&all[other])).fold(0, |lanes, other| lanes | 1 << (other % 32))
    };
    let votes = || which(&|other| matches!(steps[other.at], Step::RollCall(_)) || other.sum & 1 == 1);
    let sums = partners.iter().map(|&other| all[other].sum);
    // A lane that answered the roll call from a ballot of its own may have exited since.
    let sum_of = |source: usize| match thread.present >> (source % 32) & 1 {
        0 => Some(0),
        _ => (all[source].wait == thread.wait).then_some(all[source].sum),
    };
    let (step, posts) = (steps[thread.at], &posted[thread.phase % 2]);
    let heard = match step {
        Step::Exchange(distance) => posts[(index + distance as usize) % all.len()],
        Step::Announce(source) => posts[source as usize],
        Step::Count => sums.map(|sum| sum & 1).sum(),
        Step::Shuffle(_, bits) => sum_of(index ^ bits as usize)?,
        Step::Broadcast(lane) => sum_of(index & !31 | lane as usize)?,
        Step::Total(_) => sums.fold(0, u32::wrapping_add),
        Step::Match(_) => which(&|other| other.sum & 3 == thread.sum & 3),
        _ => votes(),
    };
    match step {
        Step::RollCall(_) => thread.present = heard,
        _ => (thread.heard, thread.sum) = (heard, stir(thread.sum, heard)),
    }
    thread.phase += usize::from(thread.wait == Wait::Barrier);
    (thread.wait, thread.at) = (Wait::Nothing, thread.at + 1);
    Some(())
}
