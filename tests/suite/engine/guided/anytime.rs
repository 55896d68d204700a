//! The anytime beam, on plain graphs.

use state_space_search::visited::{BitSet, Canonical, Packed};
use state_space_search::{AnytimeBeam, ErrorKind, Limits, from_fn, from_weighted_fn};

use crate::support::graph_space::Net;
use crate::support::random::{CHEAP, Shape, for_all, graphs};
use crate::support::sets::by_heap_key;
use crate::support::{assert_replays, kind};

#[test]
fn it_ends_at_the_least_cost_with_every_set() {
    for_all(1500, graphs(1..=12, 40, &[Shape::Any, Shape::Undirected], &[CHEAP]), &|case| {
        let (net, estimate, max) = (case.net(), case.estimate(0), case.bound.unwrap_or(u32::MAX));
        let goal = |state: &u32| case.goals.contains(state);
        let beam = || AnytimeBeam::new(&net, &estimate).max_cost(max);
        for path in [
            beam().find(goal),
            beam().visited(BitSet::new()).find(goal),
            beam().visited(by_heap_key()).find(goal),
            beam().visited(Canonical::new(Packed::new())).find(goal),
            #[cfg(feature = "serde")]
            beam().visited(state_space_search::visited::Compressed::new()).find(goal),
        ] {
            let cost =
                path.unwrap().inspect(|path| assert_replays(&net, path)).map(|path| path.cost());
            assert_eq!(cost, case.best().filter(|&best| best <= max));
        }
    });
}

#[test]
fn its_paths_are_real_when_a_set_takes_mirror_images_for_one() {
    let line = from_fn(0_i32, |&n| [n - 1, n + 1].into_iter().filter(|n| n.abs() < 9))
        .symmetric(|n| n.abs());
    let set = Canonical::new(state_space_search::visited::Hashed::new());
    let path = AnytimeBeam::new(&line, |_| 0).visited(set).find(|n| n.abs() == 3).unwrap().unwrap();
    assert_eq!(path.states(), [0, -1, -2, -3]);
}

#[test]
fn it_forgets_layers_that_no_move_leads_back_to() {
    // 2000 layers of 100 states. Only the first of each leads on.
    let comb =
        Net::new(u32::MAX, |n| n + 100..if n % 100 == 0 && n < 200_000 { n + 200 } else { 0 });
    let mut beam = AnytimeBeam::new(&comb, |_| 0);
    assert_eq!(beam.find(|_| false), Ok(None));
    assert!(
        beam.stats().expansions > 200_000 && beam.stats().memory_bytes < 1_000_000,
        "{}",
        beam.stats()
    );
}

#[test]
fn a_cycle_that_only_a_wide_run_meets_does_not_go_on_for_ever() {
    // Cheap dead ends fill the narrow runs. Behind them, 3000 dearer states lead round a ring of two layers.
    let space = from_weighted_fn((0, 0), |&(layer, n): &(u32, u32)| match layer {
        0 => (0..2048).map(|n| ((1, n), 0_u32)).chain((0..3000).map(|n| ((2, n), 1))).collect(),
        1 if n == 0 => vec![((4, 0), 0)],
        2 | 3 => vec![((5 - layer, n), 1)],
        4..9 => vec![((layer + 1, 0), 0)],
        _ => vec![],
    });
    let limits = Limits::new().expansions(1_000_000);
    assert_eq!(AnytimeBeam::new(&space, |_| 0).limits(limits).find(|_| false), Ok(None));
}

#[test]
fn after_a_limit_it_has_the_best_path_and_a_bound_that_has_risen() {
    let stages = from_weighted_fn((0, 0), |&(stage, way): &(u32, u64)| {
        [((stage + 1, 2 * way), 2_u32), ((stage + 1, 2 * way + 1), 3)]
    });
    let mut beam = AnytimeBeam::new(&stages, |_| 0).limits(Limits::new().expansions(50_000));
    let mut paths = beam.improving(|&(stage, _)| stage == 40);
    assert_eq!(paths.next().unwrap().unwrap().cost(), 80);
    let first_bound = paths.lower_bound();
    assert_eq!(kind(paths.next().unwrap()), Some(ErrorKind::ExpansionLimit));
    assert!(paths.next().is_none() && paths.best().unwrap().cost() == 80);
    assert!((first_bound + 10..80).contains(&paths.lower_bound()));
}

#[test]
fn an_overflow_is_an_error_only_if_the_answer_may_depend_on_it() {
    let ring = |last| from_weighted_fn(0, move |&n: &u8| [((n + 1) % last, 100_u8)]);
    assert_eq!(AnytimeBeam::new(&ring(3), |_| 0).find(|&n| n == 3), Ok(None));
    assert_eq!(
        kind(AnytimeBeam::new(&ring(4), |_| 0).find(|&n| n == 3)),
        Some(ErrorKind::CostOverflow)
    );
    assert_eq!(AnytimeBeam::new(&ring(4), |_| 0).max_cost(250).find(|&n| n == 3), Ok(None));
}

#[test]
fn it_keeps_the_layers_that_show_an_overflow_not_to_matter() {
    let lanes = from_weighted_fn((0, 0), |&(layer, lane): &(u32, u32)| match layer {
        0 => (0..2000).map(|lane| ((1, lane), 1_u8)).collect(),
        1..5 => vec![((layer + 1, lane), 1), ((layer + 1, (lane + 1) % 2000), 255)],
        _ => vec![],
    });
    assert_eq!(AnytimeBeam::new(&lanes, |_| 0).find(|_| false), Ok(None));
}
