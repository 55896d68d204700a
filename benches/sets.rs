//! Each visited set on a census of each puzzle: `cargo bench --bench sets`

use std::time::Duration;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use state_space_search::puzzles::{Hanoi, Pancakes, SlidingTiles, StoneGroups, ThreeJugs, TwoJugs};
use state_space_search::visited::{BitSet, Bloom, Fingerprints, Hashed, Packed};
use state_space_search::{Bfs, Pack, Rank, StateSpace, VisitedSet};

fn count<S: StateSpace>(space: &S, set: impl VisitedSet<S>) -> u64 {
    Bfs::new(space).visited(set).census().unwrap().total()
}

fn each_set<S: Pack + Rank>(criterion: &mut Criterion, name: &str, space: &S) {
    let states = count(space, BitSet::new());
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(states)).sample_size(10);
    group.warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    group.bench_function("Hashed", |b| b.iter(|| count(space, Hashed::new())));
    group.bench_function("Packed", |b| b.iter(|| count(space, Packed::new())));
    group.bench_function("BitSet", |b| b.iter(|| count(space, BitSet::new())));
    group.bench_function("Fingerprints", |b| b.iter(|| count(space, Fingerprints::new())));
    // In a narrow space, one state that is missed can cut off most of the rest.
    let bloom = || count(space, Bloom::new(2 * states as usize));
    group.throughput(Throughput::Elements(bloom())).bench_function("Bloom", |b| b.iter(bloom));
}

fn puzzles(criterion: &mut Criterion) {
    each_set(criterion, "two jugs", &TwoJugs::new(99_991, 100_000).unwrap());
    each_set(criterion, "three jugs", &ThreeJugs::new(29_999, 70_001, 100_000).unwrap());
    each_set(criterion, "stone groups", &StoneGroups::new(499, 500, 498).unwrap());
    each_set(criterion, "3x3 tiles", &SlidingTiles::new(3, 3).unwrap());
    each_set(criterion, "9 pancakes", &Pancakes::new(9).unwrap());
    each_set(criterion, "Hanoi, 10 discs", &Hanoi::new(10).unwrap());
}

criterion_group!(benches, puzzles);
criterion_main!(benches);
