//! Branch and bound.

use std::cell::Cell;
use std::cmp::Reverse;

use state_space_search::visited::{BitSet, Bloom};
use state_space_search::{BranchAndBound, ErrorKind, Limits, from_fn};

use super::{Rating, assert_valid, cases, chain, label, maximize, reached};
use crate::support::graph_space::Net;
use crate::support::kind;
use crate::support::random::for_all;
use crate::support::sets::SETS;

#[test]
fn branch_and_bound_finds_the_greatest_score() {
    for_all(1000, cases(), &|mut case| {
        for is_acyclic in [false, true] {
            case.edges.retain(|&(a, b, _)| !is_acyclic || a < b);
            let greatest = |starts: &[u32]| {
                let scores = reached(&case, starts).into_iter().map(|it| label(&case, it.0));
                scores.fold(f64::MIN, f64::max)
            };
            let slack = |state: u32| f64::from(case.labels[state as usize] % 3);
            let bounds: Vec<_> = (0..case.size).map(|n| greatest(&[n]) + slack(n)).collect();
            let (bound, score): (Rating, Rating) =
                (&|&n| bounds[n as usize], &|&n| label(&case, n));

            let net = case.net();
            let (answer, best, _) = maximize(&net, bound, score, Limits::new());
            let path = answer.unwrap();
            assert_valid(&case, &path);
            assert_eq!((score(path.end()), best.as_ref()), (greatest(&case.starts), Some(&path)));
            let search = || BranchAndBound::new(&net, bound);
            assert_eq!(search().visited(BitSet::new()).maximize(score).as_ref(), Ok(&path));
            if is_acyclic {
                assert_eq!(search().as_tree().maximize(score), Ok(path));
            }
        }
    });
}

#[test]
fn branch_and_bound_expands_only_what_may_be_better() {
    let net = Net::parse("s>a s>b a>z b>c c>d");
    let bound = |&n: &u32| f64::from(if n == 'b'.into() { b'd' } else { b'z' });
    let (answer, _, stats) = maximize(&net, &bound, &|&n| n.into(), Limits::new());
    assert_eq!((answer.unwrap().len(), stats.states, stats.expansions, stats.depth), (2, 4, 2, 2));

    let mut least = BranchAndBound::new(&net, |_| Reverse(0));
    assert_eq!(*least.maximize(|&n| Reverse(n)).unwrap().end(), 'a'.into());
}

#[test]
fn a_lossy_set_proves_no_score_the_greatest() {
    let net = chain(10);
    let mut search = BranchAndBound::new(&net, |_| 99).visited(Bloom::new(1 << 16));
    assert_eq!(kind(search.maximize(|&n| n)), Some(ErrorKind::Inconclusive));
    assert_eq!(search.best().unwrap().len(), 9);
}

#[test]
fn rising_scores_copy_no_path() {
    thread_local!(static CLONES: Cell<u32> = const { Cell::new(0) });

    #[derive(PartialEq, Eq, Hash)]
    struct Counted(u32);

    impl Clone for Counted {
        fn clone(&self) -> Self {
            CLONES.set(CLONES.get() + 1);
            Self(self.0)
        }
    }

    // Each even state has a better leaf, and then leads on.
    let comb = from_fn(Counted(0), |&Counted(n)| {
        [n + 1, n + 2].into_iter().filter(move |_| n % 2 == 0 && n < 4000).map(Counted)
    });
    let path = BranchAndBound::new(&comb, |_| u32::MAX).as_tree().maximize(|it| it.0).unwrap();
    assert_eq!(path.len(), 2000);
    assert!(CLONES.get() < 2 * 4000);
}

#[test]
fn a_bound_below_the_score_of_its_own_state_breaks_the_contract() {
    // A state is eight times the number of items decided, plus a bit for each one that was taken.
    let sum = |of: [u32; 3], items: u32| (0..3).map(|n| of[n] * (items >> n & 1)).sum::<u32>();
    let (weights, values) = ([10, 20, 30], [60, 100, 120]);
    let knapsack = Net::new(32, move |n| {
        let choices = [(n + 8) | 1 << (n / 8), n + 8];
        choices.into_iter().filter(move |&next| n < 24 && sum(weights, next) <= 50)
    });
    let (total, rest) =
        (|&n: &u32| f64::from(sum(values, n)), |&n: &u32| f64::from(sum(values, 7 << (n / 8))));
    let (score, too_low, bound): (Rating, Rating, Rating) =
        (&total, &rest, &|n| total(n) + rest(n));

    let broken = Some(ErrorKind::BrokenContract);
    assert_eq!(score(maximize(&knapsack, bound, score, Limits::new()).0.unwrap().end()), 220.0);
    assert_eq!(kind(maximize(&knapsack, too_low, score, Limits::new()).0), broken);
    assert_eq!(kind(BranchAndBound::new(&knapsack, too_low).as_tree().maximize(score)), broken);
    for (facts, set) in SETS {
        let mut search = BranchAndBound::new(&knapsack, too_low).visited(set(&knapsack));
        assert_eq!(kind(search.maximize(score)), broken, "{}", facts.name);
    }
}
