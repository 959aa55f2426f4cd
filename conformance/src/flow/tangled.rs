//! A few blocks with edges to anywhere.
//!
//! One hazard sends a whole kernel to the scheduler, which is always right, so large graphs hide most of what
//! the analyses overlook. These are small enough for each shape to decide its kernel's lowering alone.

use super::{Die, Level, Members, Step};
use crate::Random;

const MOST_BLOCKS: u32 = Die::SETS - 1;

pub(super) fn steps(random: &mut Random) -> Vec<Step> {
    let count = 2 + random.below(MOST_BLOCKS - 1);
    // Operations meet only their own kind, so a graph has few kinds.
    let kinds = [operation(random), operation(random), operation(random)];
    let kinds = &kinds[..1 + random.below(3) as usize];
    let mut die_of = |block| Die {
        level: random.pick(&[Level::Block, Level::Block, Level::Warp, Level::Thread, Level::Thread]),
        set: if random.one_in(4) { 0 } else { block + 1 },
    };
    let dice: Vec<Die> = (0..count).map(&mut die_of).collect();

    let (mut steps, mut labels) = (Vec::new(), Vec::new());
    for (block, &die) in (0..).zip(&dice) {
        labels.push(steps.len());
        steps.extend([Step::Label, Step::Mix(random.u32())]);
        if random.one_in(2) {
            steps.extend_from_slice(&kinds[random.below(kinds.len() as u32) as usize]);
            steps.extend(random.one_in(3).then(|| Step::Steer(random.pick(&dice))));
        }
        // Until every label is known, a target is a block's number. The one past the last exits.
        let [anywhere, later] = [random.below(count + 1), block + 1 + random.below(count - block)];
        let branch = Step::Branch { die, chance: random.pick(&[1, 8, 8, 14]), to: anywhere as usize };
        match random.below(8) {
            0 => {}
            1 => steps.extend([branch, Step::Exit]),
            2 | 3 => steps.extend([branch, Step::Jump(later as usize)]),
            _ => steps.push(branch),
        }
    }
    labels.push(steps.len());
    steps.push(Step::Label);
    steps.extend(random.one_in(2).then(|| kinds[0].clone()).into_iter().flatten());
    steps.push(Step::Exit);
    for step in &mut steps {
        if let Step::Branch { to, .. } | Step::Jump(to) = step {
            *to = labels[*to];
        }
    }
    steps
}

fn operation(random: &mut Random) -> Vec<Step> {
    let members = random.pick(&[Members::Warp, Members::Warp, Members::Warp, Members::OwnHalf]);
    match random.below(12) {
        0 => vec![Step::Exchange(1 + random.below(60))],
        1 | 2 => vec![Step::Announce(random.below(12))],
        3 => vec![Step::Count],
        4..=6 => vec![Step::Ballot(members)],
        7 => vec![Step::RollCall(members), Step::Shuffle(members, 1 + random.below(15))],
        8 => vec![Step::RollCall(Members::Warp), Step::Broadcast(random.below(12))],
        9 => vec![random.pick(&[Step::Total(members), Step::Match(members)])],
        _ => vec![random.pick(&[Step::Poll, Step::Spin])],
    }
}
