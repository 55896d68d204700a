//! Estimates that mark dead ends, and what the checks of a heuristic make of them.

use state_space_search::{AStar, AnytimeBeam, ErrorKind, IdaStar, Result, check, from_weighted_fn};

const DEAD: f64 = f64::INFINITY;

/// Both checks, from `s` to `g`, with `estimate` at `d` and zero elsewhere.
fn checks(edges: &[(char, char, f64)], estimate: f64) -> [Result<usize>; 2] {
    let space = from_weighted_fn('s', |&at| {
        edges.iter().filter(move |edge| edge.0 == at).map(|edge| (edge.1, edge.2))
    });
    let (heuristic, goal) =
        (|&at: &char| if at == 'd' { estimate } else { 0.0 }, |&at: &_| at == 'g');
    [check::admissible(&space, heuristic, goal, 99), check::consistent(&space, heuristic, goal, 99)]
}

#[test]
fn a_true_dead_end_passes_whatever_is_estimated_beyond_it() {
    assert_eq!(checks(&[('s', 'g', 1.0), ('s', 'd', 1.0), ('d', 'e', 1.0)], DEAD), [Ok(4), Ok(4)]);
}

#[test]
fn a_dead_end_that_leads_to_a_goal_is_named_even_if_the_cost_overflows() {
    for cost in [1.0, f64::MAX] {
        for outcome in checks(&[('s', 'd', 1.0), ('d', 'e', cost), ('e', 'g', cost)], DEAD) {
            let error = outcome.unwrap_err();
            assert_eq!(error.kind(), ErrorKind::BrokenContract);
            assert_eq!(
                error.to_string(),
                "the estimate for 'd' is infinite, but it leads to the goal 'g'"
            );
        }
    }
}

#[test]
fn the_greatest_integer_marks_a_dead_end_under_a_bound_just_below_it() {
    let growing = from_weighted_fn(1_u32, |&n| {
        assert!(n <= 100, "a dead end is expanded");
        [(2 * n, 2_u32), (3 * n, 3)]
    });
    let (estimate, bound) = (|&n: &u32| if n > 100 { u32::MAX } else { 0 }, u32::MAX - 1);
    for (target, least) in [(96, Some(13)), (100, None)] {
        let goal = |&n: &u32| n == target;
        for found in [
            AStar::new(&growing, estimate).max_cost(bound).find(goal),
            AStar::new(&growing, estimate).max_cost(bound).weight(2.0).find(goal),
            IdaStar::new(&growing, estimate).max_cost(bound).find(goal),
            AnytimeBeam::new(&growing, estimate).max_cost(bound).find(goal),
        ] {
            assert_eq!(found.unwrap().map(|path| path.cost()), least);
        }
    }
}

#[test]
fn a_goal_is_no_dead_end() {
    let point = from_weighted_fn(0, |_| None);
    let (heuristic, goal) = (|_: &u8| DEAD, |_: &u8| true);
    for outcome in [
        check::admissible(&point, heuristic, goal, 9),
        check::consistent(&point, heuristic, goal, 9),
    ] {
        assert!(outcome.unwrap_err().to_string().contains("infinite"));
    }
}

#[test]
fn other_estimates_that_are_not_finite_are_still_refused() {
    for estimate in [f64::NAN, f64::NEG_INFINITY] {
        for outcome in checks(&[('s', 'g', 1.0), ('s', 'd', 1.0)], estimate) {
            assert_eq!(
                outcome.unwrap_err().to_string(),
                format!("the estimate for 'd' is {estimate}")
            );
        }
    }
}
