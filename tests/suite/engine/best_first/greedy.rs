//! Greedy search, whose estimates may be anything.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::task::Poll;

use state_space_search::visited::{Dominance, Packed};
use state_space_search::{AStar, ErrorKind, StateSpace};

use crate::support::graph_space::Net;
use crate::support::random::{CHEAP, Shape, for_all, graphs};
use crate::support::{assert_replays, kind};

#[test]
fn a_path_replays_with_its_true_cost_and_no_state_is_expanded_twice() {
    for_all(500, graphs(1..=12, 40, &[Shape::Any], &[CHEAP]), &|case| {
        let (net, expanded) = (case.net(), RefCell::new(BTreeSet::new()));
        let greedy = || AStar::new(&net, |&at: &u32| case.labels[at as usize]).greedy();
        let is_goal = |at: &u32| {
            assert!(expanded.borrow_mut().insert(*at));
            case.goals.contains(at)
        };
        let richer = Dominance::new(|&at: &u32| at / 4, u32::eq);
        let mut sliced = greedy();
        sliced.begin().unwrap();
        let mut slices =
            std::iter::repeat_with(|| sliced.advance(|at| case.goals.contains(at), 2).unwrap());
        let Some(Poll::Ready(in_slices)) = slices.find(Poll::is_ready) else { unreachable!() };
        let paths = [
            (greedy().find(is_goal).unwrap(), expanded.take()).0,
            (greedy().visited(richer).find(is_goal).unwrap(), expanded.take()).0,
            greedy().visited(Packed::new()).find(|at| case.goals.contains(at)).unwrap(),
            in_slices,
        ];
        for path in paths {
            assert_eq!(path.is_some(), case.best().is_some());
            let Some(path) = path else { continue };
            assert_replays(&net, &path);
            assert!(case.starts.contains(path.start()) && case.goals.contains(path.end()));
            assert_eq!(path.cost(), path.actions().iter().map(|edge| edge.cost).sum());
        }
    });
}

#[test]
fn it_goes_by_the_estimate_alone() {
    let net = Net::parse("s>b:1 b>g:1 s>f:100 f>g:100");
    let estimate = |&at: &u32| at.abs_diff('g'.into());
    let mut greedy = AStar::new(&net, estimate).greedy();
    assert_eq!(greedy.find(|&at| at == u32::from('g')).unwrap().unwrap().cost(), 200);
    assert_eq!(greedy.stats().expansions, 2);
    assert_eq!(greedy.find(|_| false), Ok(None));
    assert_eq!(greedy.closest().unwrap().cost(), 200);
    #[cfg(feature = "parallel")]
    assert_eq!(greedy.parallel().find(|&at| at == u32::from('g')).unwrap().unwrap().cost(), 200);
}

#[test]
fn only_the_cost_of_the_answer_can_overflow() {
    let net = Net::parse("s>a a>g").weighted(|_, _, _| 200_u8);
    let mut greedy = AStar::new(&net, |_| 0).greedy();
    assert_eq!(greedy.find(|_| false), Ok(None));
    assert_eq!(kind(greedy.find(|&at| at == u32::from('g'))), Some(ErrorKind::CostOverflow));
}

#[test]
fn options_about_costs_are_refused() {
    let net = Net::grid(3);
    let greedy = || AStar::new(&net, |_: &u32| 0).greedy();
    let errors = [
        ("weight", greedy().weight(2.0).find(|_| true).unwrap_err()),
        ("max_cost", greedy().max_cost(9).begin().unwrap_err()),
        ("all_paths", greedy().all_paths(|_| true).unwrap_err()),
        ("improving", greedy().improving(|_| true).next().unwrap().unwrap_err()),
    ];
    for (option, error) in errors {
        assert_eq!(error.kind(), ErrorKind::InvalidInput);
        assert!(error.to_string().contains(&format!("`{option}` makes no sense")), "{error}");
    }
}
