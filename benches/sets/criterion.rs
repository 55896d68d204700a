//! `Bfs` and `Dfs` with each visited set, beside plain loops, one after another.
//!
//! `cargo bench --bench sets -- [REGEX]`, such as `"two jugs/Dfs::find"`

mod cases;
mod plain;

use std::time::Duration;

use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};

fn sets(criterion: &mut Criterion) {
    for case in cases::all() {
        let mut group = criterion.benchmark_group(format!("{}/{}", case.space, case.question));
        group.throughput(Throughput::Elements(case.states)).sampling_mode(SamplingMode::Flat);
        for (name, mut search) in case.contenders {
            group.bench_function(name, |bencher| {
                bencher.iter(|| assert_eq!(search(), case.states));
            });
        }
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(10_000)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1));
    targets = sets
}
criterion_main!(benches);
