//! CUB's device-wide reduce, scan and sort.

use crate::cub::Cub;
use crate::{Buffer, Case, Random, Trial, cases};

const COUNT: usize = 50_001;

pub fn cases() -> Vec<Case> {
    cases![reduce => on_request(), scan => on_request(), sort => on_request(), sort_one_tile => on_request()]
}

fn reduce(t: &mut Trial) {
    let input = Random::new(1).words(COUNT);
    let (partial, sum) = Cub::new(t.gpu(), &input).reduce();
    assert_eq!(sum, input.iter().fold(0, |sum, word| word.wrapping_add(sum)));
    t.digest("partial sums", &partial);
}

fn scan(t: &mut Trial) {
    let input = Random::new(1).words(COUNT);
    let sums = Cub::new(t.gpu(), &input).scan().read();
    assert!((1..sums.len()).all(|i| sums[i] == sums[i - 1].wrapping_add(input[i])), "not a prefix sum");
    t.digest("sums", &sums);
}

/// The values are the keys' first places, so they show a stable sort too.
fn check_sort(t: &mut Trial, count: usize, sort: fn(&Cub) -> &[Buffer<u32>; 2]) {
    let input = Random::new(1).words(count);
    let [keys, values] = sort(&Cub::new(t.gpu(), &input)).each_ref().map(Buffer::read);
    let mut expected: Vec<_> = input.into_iter().zip(0..).collect();
    expected.sort();
    assert!(keys.into_iter().zip(values.iter().copied()).eq(expected), "not sorted");
    t.digest("values", &values);
}

fn sort(t: &mut Trial) {
    check_sort(t, COUNT, Cub::sort);
}

fn sort_one_tile(t: &mut Trial) {
    check_sort(t, 1000, Cub::sort_one_tile);
}
