//! Seeded choices, the same on every machine.

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// SplitMix64.
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Up to `most` of the pieces, joined.
    pub fn text(&mut self, pieces: &[&str], most: usize) -> String {
        (0..self.below(most + 1)).map(|_| self.pick(pieces)).collect()
    }
}

/// How many rounds a seeded test makes: `ROUNDS`, or what is quick enough for every run.
pub fn size(quick: u64) -> u64 {
    std::env::var("ROUNDS").map_or(quick, |rounds| rounds.parse().expect("ROUNDS is a number"))
}

pub fn first_seed() -> u64 {
    std::env::var("SEED").map_or(0, |seed| seed.parse().expect("SEED is a number"))
}

/// Runs a case for each seed from `SEED` on, and fails at the end with the faults that they gave.
#[track_caller]
pub fn for_seeds(quick: u64, mut case: impl FnMut(&mut Random) -> Option<String>) {
    let first = first_seed();
    let mut faults = Vec::new();
    for seed in first..first + size(quick) {
        if let Some(fault) = case(&mut Random::new(seed)) {
            faults.push(format!("SEED={seed} ROUNDS=1: {fault}"));
        }
    }
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n\n"));
}
