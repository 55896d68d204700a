//! The everyday programs on this crate alone, to compare a change with a saved baseline.
//!
//! `cargo bench --bench everyday_criterion -- [REGEX] --save-baseline before`, and after the change
//! `cargo bench --bench everyday_criterion -- [REGEX] --baseline before`

mod library;
mod ours;
mod programs;
#[allow(dead_code, reason = "criterion does the measuring")]
#[path = "../support/mod.rs"]
mod support;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};

use ours::Ours;

fn everyday(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("everyday");
    group.sampling_mode(SamplingMode::Flat);
    for program in programs::everyday::<Ours>().into_iter().chain(programs::over_ranks::<Ours>()) {
        group.bench_function(program.name, |bencher| bencher.iter((program.prepare)()));
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(2));
    targets = everyday
}
criterion_main!(benches);
