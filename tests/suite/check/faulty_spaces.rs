//! Each check on a space that is broken on purpose.

use std::cell::Cell;

use state_space_search::{
    ErrorKind, Pack, Rank, Result, StateSpace, Symmetric, Unrank, check, from_fn, from_weighted_fn,
};

use crate::support::kind;

#[track_caller]
fn assert_blames(result: Result<usize>, message: &str) {
    let error = result.unwrap_err();
    assert!(
        error.kind() == ErrorKind::BrokenContract && error.to_string().contains(message),
        "{error:?}"
    );
}

/// A ring of ten states. Each field may be replaced by a wrong one.
struct Ring {
    code: fn(u32) -> u32,
    decode: fn(u32) -> u32,
    bits: u32,
    canonical: fn(u32) -> u32,
}

const RING: Ring = Ring { code: |n| n, decode: |n| n, bits: 4, canonical: |n| n.min(10 - n) };

impl StateSpace for Ring {
    type State = u32;
    type Action = ();
    fn starts(&self) -> impl IntoIterator<Item = u32> {
        [0]
    }
    fn successors(&self, &n: &u32, mut emit: impl FnMut((), u32)) {
        [1, 9].into_iter().for_each(|step| emit((), (n + step) % 10));
    }
}

impl Rank for Ring {
    fn rank_count(&self) -> u64 {
        10
    }
    fn rank(&self, &n: &u32) -> u64 {
        (self.code)(n).into()
    }
}

impl Unrank for Ring {
    fn unrank(&self, rank: u64) -> u32 {
        (self.decode)(rank as u32)
    }
}

impl Pack for Ring {
    type Key = u32;
    fn pack(&self, &n: &u32) -> u32 {
        (self.code)(n)
    }
    fn unpack(&self, key: u32) -> u32 {
        (self.decode)(key)
    }
    fn key_bits(&self) -> u32 {
        self.bits
    }
}

impl Symmetric for Ring {
    fn canonical(&self, &n: &u32) -> u32 {
        (self.canonical)(n)
    }
}

#[test]
fn a_sound_space_passes_and_says_how_much_was_seen() {
    let all = [check::successors, check::rank, check::unrank, check::pack, check::symmetric];
    for check in all as [fn(&Ring, usize) -> Result<usize>; 5] {
        assert_eq!((check(&RING, 100), check(&RING, 4)), (Ok(10), Ok(4)));
        assert_eq!(kind(check(&RING, 0)), Some(ErrorKind::InvalidInput));
    }
    assert_eq!(check::symmetric_goal(&RING, |&n| n == 5, 100), Ok(10));
    assert_eq!(check::by_key(&RING, |n| n % 2, |n| n % 2 == 1, 100), Ok(10));
    assert_eq!(check::reversed(&RING, &RING, 100), Ok(10));
}

#[test]
fn unrepeatable_successors() {
    let calls = Cell::new(0);
    let fickle = from_fn(0, |&n| (n < 5 && calls.replace(calls.get() + 1) < 10).then_some(n + 1));
    assert_blames(check::successors(&fickle, 100), "5 follows 4 at one call");
}

#[test]
fn bad_ranks_and_keys() {
    assert_blames(check::rank(&Ring { code: |n| n + 1, ..RING }, 100), "9 has rank 10, but");
    assert_blames(check::rank(&Ring { code: |n| n % 8, ..RING }, 100), "1 and 9 both have rank 1");
    assert_blames(
        check::unrank(&Ring { decode: |n| n % 9, ..RING }, 100),
        "9 has rank 9, but `unrank` makes that 0",
    );
    assert_blames(
        check::pack(&Ring { code: |n| n % 8, ..RING }, 100),
        "1 and 9 both have the key 1",
    );
    assert_blames(check::pack(&Ring { decode: |n| n % 9, ..RING }, 100), "`unpack` makes that 0");
    assert_blames(check::pack(&Ring { bits: 3, ..RING }, 100), "9 has a key of 4 bits");
    assert_blames(check::pack(&Ring { bits: 33, ..RING }, 100), "only 32");
}

#[test]
fn one_way_moves() {
    let one_way = from_fn(0_u32, |&n| [(n + 1) % 10]).undirected();
    assert_blames(check::undirected(&one_way, 100), "from 0 to 1, but none leads back");
    assert_blames(check::reversed(&one_way, &one_way, 100), "none of the reversed space");
    assert_blames(check::reversed(&one_way, &RING, 100), "from 0 to 1, but only in the reversed");
}

#[test]
fn false_symmetries() {
    assert_blames(
        check::symmetric(&Ring { canonical: |n| n.min(7), ..RING }, 100),
        "9 and 7 are taken for one",
    );
    assert_blames(
        check::symmetric(&Ring { canonical: |n| (n + 1) % 10, ..RING }, 100),
        "whose own is 2",
    );
    assert_blames(
        check::symmetric_goal(&RING, |&n| n == 3, 100),
        "7 and 3 are taken for one state, but only one is a goal",
    );
    assert_blames(check::by_key(&RING, |n| n % 3, |_| false, 100), "0 and 9 are taken for one");
    assert_blames(check::by_key(&RING, |n| n % 2, |&n| n == 4, 100), "only one is a goal");
}

#[test]
fn bad_heuristics_and_costs() {
    let (line, goal) =
        (from_weighted_fn(0, |&n: &i32| (n < 9).then_some((n + 1, 2))), |&n: &i32| n == 9);
    let jumpy = |&n: &i32| if n == 3 { 12 } else { 0 };
    assert_eq!(check::admissible(&line, jumpy, goal, 100), Ok(10));
    assert_blames(check::consistent(&line, jumpy, goal, 100), "falls from 12 at 3 to 0 at 4");
    assert_blames(
        check::admissible(&line, |n| jumpy(n) * 13 / 12, goal, 100),
        "for 3 is 13, but a goal is only 12 away",
    );
    assert_blames(check::consistent(&line, |_| 1, goal, 100), "9 is a goal, but its estimate is 1");
    assert_blames(check::admissible(&line, |_| -1, goal, 100), "the estimate for 0 is -1");
    assert_eq!(kind(check::admissible(&line, jumpy, goal, 5)), Some(ErrorKind::Inconclusive));
    assert_blames(
        check::costs(&from_weighted_fn(0, |&n| [(n + 1, 2 - n)]), 100),
        "from 3 to 4 costs -1",
    );
}

#[test]
fn rounding_is_not_blamed_on_a_heuristic() {
    let line = from_weighted_fn(0, |&n: &i32| (n < 500).then_some((n + 1, 0.1)));
    let exact = |&n: &i32| f64::from(500 - n) * 0.1;
    assert_eq!(check::admissible(&line, exact, |&n| n == 500, 1000), Ok(501));
    assert_eq!(check::consistent(&line, exact, |&n| n == 500, 1000), Ok(501));
    assert_blames(check::admissible(&line, |n| exact(n) * 1.000_001, |&n| n == 500, 1000), "499");
}

#[test]
fn a_hash_that_runs_two_lists_together_is_found() {
    #[derive(Clone, Debug, PartialEq, Eq)]
    struct Queues([Vec<u8>; 2]);

    impl std::hash::Hash for Queues {
        fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
            self.0.iter().for_each(|queue| hasher.write(queue));
        }
    }

    let queues = from_fn(Queues([vec![7], vec![]]), |_| [Queues([vec![], vec![7]])]);
    let message = check::hash(&queues, 10).unwrap_err().to_string();
    assert!(
        message.starts_with("Queues([[7], []]) and Queues([[], [7]]) are not equal"),
        "{message}"
    );
    assert_eq!(check::hash(&from_fn([vec![7], vec![]], |_| [[vec![], vec![7]]]), 10), Ok(2));
}
