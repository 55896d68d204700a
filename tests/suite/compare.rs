//! The `compare` module.
#![cfg(feature = "std")]

use std::cell::RefCell;

use state_space_search::compare::Comparison;
use state_space_search::puzzles::Hanoi;
use state_space_search::visited::{BitSet, Bloom, Canonical, Hashed};
use state_space_search::{Error, ErrorKind, Limits, Result, StateSpace, VisitedSet, from_fn};

#[test]
fn a_bad_rank_shows_as_a_disagreement() {
    let line = from_fn(0_u64, |&n| (n < 99).then_some(n + 1)).ranked(100, |&n| n % 50);
    for limits in [Limits::new(), Limits::new().states(70)] {
        let report = Comparison::new(&line)
            .limits(limits)
            .set("hashed", Hashed::new())
            .set("bits", BitSet::new())
            .run();
        assert!(!report.exact_sets_agree());
        assert_eq!(report.to_string().matches("DISAGREES").count(), 2);
    }
}

#[test]
fn limits_losses_and_symmetry_are_no_disagreement() {
    let (hanoi, mut names) = (Hanoi::new(8).unwrap(), Vec::new());
    let report = Comparison::new(&hanoi)
        .limits(Limits::new().memory_bytes(200_000))
        .set("hashed", Hashed::new())
        .set("bits", BitSet::new())
        .set("classes", Canonical::new(BitSet::new()))
        .set("bloom", Bloom::new(30_000))
        .run_with_progress(|name, _| names.push(name.to_owned()));
    names.dedup();
    assert_eq!(names, ["hashed", "bits", "classes", "bloom"]);
    let [hashed, bits, _, bloom] = report.rows() else { panic!() };
    assert_eq!(hashed.census().unwrap_err().kind(), ErrorKind::MemoryLimit);
    assert_eq!(bits.census().unwrap().total(), 65_536);
    assert_eq!(bits.bytes_per_state() * 65_536.0, bits.stats().memory_bytes as f64);
    assert!(!bloom.is_exact() && report.exact_sets_agree());
    let table = report.to_string();
    assert!(
        ["stopped: MemoryLimit", "symmetry classes", "missed"]
            .iter()
            .all(|note| table.contains(note))
    );
}

#[test]
fn names_stay_text_in_csv() {
    let point = from_fn(0, |_| None);
    let names = ["a,\"b\"\nc", "=1+1"];
    let report =
        names.iter().fold(Comparison::new(&point), |all, &name| all.set(name, Hashed::new())).run();
    let csv = report.to_csv();
    assert!(
        csv.starts_with(
            "set,states,seconds,states/s,bytes/state,exact,note\n\"a,\"\"b\"\"\nc\",1,"
        )
    );
    assert!(csv.contains("\n'=1+1,1,"));
    assert_eq!(report.to_string().lines().count(), 3);
}

#[test]
fn short_censuses_are_repeated_in_turn() {
    struct Noting<'a>(char, &'a RefCell<String>);

    impl<S: StateSpace> VisitedSet<S> for Noting<'_> {
        fn reset(&mut self, _: &S) -> Result<()> {
            self.1.borrow_mut().push(self.0);
            if self.0 == 'x' { Err(Error::new(ErrorKind::InvalidInput, "no")) } else { Ok(()) }
        }
        fn insert(&mut self, _: &S, _: &S::State) -> Result<bool> {
            Ok(true)
        }
        fn is_exact(&self) -> bool {
            true
        }
        fn memory_bytes(&self) -> usize {
            0
        }
    }

    let (point, turns) = (from_fn(0, |_| None), RefCell::new(String::new()));
    let names = "axb".chars();
    let report =
        names.fold(Comparison::new(&point), |all, name| all.set(name, Noting(name, &turns))).run();
    assert!(turns.borrow().starts_with("axbababab"), "{}", turns.borrow());
    assert_eq!(report.rows()[0].stats().states, 1);
}
