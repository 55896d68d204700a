//! What only `Compressed` can get wrong. It also takes the common cases and the oracles.

use std::collections::HashSet;
use std::fmt::Debug;
use std::hash::{Hash, Hasher};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize, Serializer};
use state_space_search::visited::{Canonical, Compressed};
use state_space_search::{
    AStar, Bfs, Dfs, Dijkstra, ErrorKind, Result, StateSpace, Symmetric, VisitedSet, Weighted,
    check,
};

use crate::support::{assert_replays, kind};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Machine {
    #[serde(with = "serde_bytes")]
    cells: Vec<u8>,
    log: String,
    #[serde(skip)]
    unwritten: u8,
    uncompared: u8,
}

impl PartialEq for Machine {
    fn eq(&self, other: &Self) -> bool {
        (&self.cells, &self.log, self.unwritten) == (&other.cells, &other.log, other.unwritten)
    }
}

impl Eq for Machine {}

impl Hash for Machine {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.cells, &self.log).hash(hasher);
    }
}

/// Machines of 240 cells, with this many moves, each made by a function.
struct Machines(usize, fn(&mut Machine, usize));

impl StateSpace for Machines {
    type State = Machine;
    type Action = usize;

    fn starts(&self) -> impl IntoIterator<Item = Machine> {
        [Machine { cells: (0..240).collect(), ..Machine::default() }]
    }

    fn successors(&self, machine: &Machine, mut emit: impl FnMut(usize, Machine)) {
        for action in 0..self.0 {
            let mut next = machine.clone();
            self.1(&mut next, action);
            emit(action, next);
        }
    }
}

#[test]
fn large_states_take_few_bytes_wherever_they_differ() {
    let layouts: [fn(&mut Machine, usize); 3] = [
        |machine, n| machine.cells[15 * n] ^= 1,
        |machine, n| machine.cells[100 + n] ^= 1,
        |machine, n| machine.cells[[0, 224][n / 12] + n] ^= 1,
    ];
    for flip in layouts {
        let machines = Machines(16, flip);
        let mut bfs = Bfs::new(&machines).visited(Compressed::new());
        assert_eq!(bfs.census().unwrap().total(), 1 << 16);
        assert!(bfs.stats().memory_bytes < 32 << 16, "{}", bfs.stats());
    }
}

#[test]
fn states_may_change_their_length() {
    let machines = Machines(4, |machine, action| match action {
        0 => machine.cells.truncate(machine.cells.len().max(231) - 1),
        1 => drop(machine.log.pop()),
        _ if machine.log.len() < 9 => machine.log.push(['\0', 'é'][action - 2]),
        _ => {}
    });
    let (mut plain, mut lean) =
        (Bfs::new(&machines), Bfs::new(&machines).visited(Compressed::new()));
    assert_eq!(lean.reachable(), plain.reachable());
    assert!(check::compressed(&machines, 100).is_ok());

    let goal = |machine: &Machine| machine.cells.len() == 230 && machine.log == "é\0\0é";
    let priced = (&machines).weighted(|_, &action, _| action + 1);
    let cheapest = Dijkstra::new(&priced).visited(Compressed::new()).find(goal).unwrap().unwrap();
    assert_replays(&machines, &cheapest);
    assert_eq!((cheapest.cost(), lean.find(goal).unwrap().unwrap().len()), (24, 14));
}

#[test]
fn the_check_names_a_state_that_does_not_come_back() {
    let broken = Some(ErrorKind::BrokenContract);
    let skipped = Machines(1, |machine, _| machine.unwritten = 1);
    assert_eq!(kind(Bfs::new(&skipped).visited(Compressed::new()).census()), broken);
    assert!(check::compressed(&skipped, 9).unwrap_err().to_string().contains("comes back"));
    let ignored = Machines(1, |machine, _| machine.uncompared = 1);
    assert_eq!(check::compressed(&ignored, 9), Ok(1));
}

trait State: Clone + Debug + Eq + Hash + Serialize + DeserializeOwned + Send + Sync {}

impl<T: Clone + Debug + Eq + Hash + Serialize + DeserializeOwned + Send + Sync> State for T {}

/// Enough copies of a space for a search to use threads and batches, and to compress its layers.
const WIDE: u32 = 1500;

/// Numbered copies of one space, side by side.
struct Copies<T> {
    copies: u32,
    start: T,
    next: fn(&T) -> Vec<T>,
    canonical: fn(&T) -> T,
}

fn copies<T: State>(copies: u32, start: T, next: fn(&T) -> Vec<T>) -> Copies<T> {
    Copies { copies, start, next, canonical: T::clone }
}

impl<T: State> StateSpace for Copies<T> {
    type State = (u32, T);
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = (u32, T)> {
        (0..self.copies).map(|copy| (copy, self.start.clone()))
    }

    fn successors(&self, (copy, state): &(u32, T), mut emit: impl FnMut((), (u32, T))) {
        (self.next)(state).into_iter().for_each(|next| emit((), (*copy, next)));
    }
}

impl<T: State> Weighted for Copies<T> {
    type Cost = u32;

    fn cost(&self, _: &(u32, T), (): &(), _: &(u32, T)) -> u32 {
        1
    }
}

impl<T: State> Symmetric for Copies<T> {
    fn canonical(&self, (copy, state): &(u32, T)) -> (u32, T) {
        (*copy, (self.canonical)(state))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Outcome {
    /// A goal was reached.
    Found,
    /// There is none among this many states.
    Exhausted(u64),
}

/// What each engine makes of a space, with `Compressed` alone and inside `Canonical`.
fn outcomes<T: State>(space: &Copies<T>, goal: fn(&T) -> bool) -> Vec<(&str, Result<Outcome>)> {
    let goal = |(_, state): &(u32, T)| goal(state);
    let mut all = vec![("insert", by_hand(space, goal))];
    macro_rules! run {
        ($($engine:expr),*) => {$(
            let mut engine = $engine;
            let outcome = engine.find(goal).map(|path| match path {
                Some(path) => {
                    assert_replays(space, &path);
                    assert!(path.states().last().is_some_and(goal));
                    Outcome::Found
                }
                None => Outcome::Exhausted(engine.stats().states),
            });
            all.push((stringify!($engine), outcome));
        )*};
    }
    let classes = || Canonical::new(Compressed::new());
    run!(
        Bfs::new(space).visited(Compressed::new()),
        Bfs::new(space).visited(classes()),
        Dfs::new(space).visited(Compressed::new()),
        Dfs::new(space).visited(classes()),
        Dijkstra::new(space).visited(Compressed::new()),
        Dijkstra::new(space).visited(classes()),
        AStar::new(space, |_: &(u32, T)| 0).visited(Compressed::new())
    );
    #[cfg(feature = "parallel")]
    run!(
        Bfs::new(space).visited(Compressed::new()).parallel(),
        Bfs::new(space).visited(classes()).parallel()
    );
    all
}

/// A loop of the user's own, which never reads a state back.
fn by_hand<T: State>(space: &Copies<T>, goal: impl Fn(&(u32, T)) -> bool) -> Result<Outcome> {
    let (mut set, mut waiting, mut count) = (Compressed::new(), Vec::from_iter(space.starts()), 0);
    while let Some(state) = waiting.pop() {
        if set.insert(space, &state)? {
            if goal(&state) {
                return Ok(Outcome::Found);
            }
            count += 1;
            space.successors(&state, |(), next| waiting.push(next));
        }
    }
    Ok(Outcome::Exhausted(count))
}

#[track_caller]
fn assert_all<T: State>(space: &Copies<T>, goal: fn(&T) -> bool, expected: Outcome) {
    for (engine, outcome) in outcomes(space, goal) {
        assert_eq!(outcome, Ok(expected), "{engine}");
    }
}

#[track_caller]
fn assert_all_refuse<T: State>(space: &Copies<T>, cause: &str) {
    for (engine, outcome) in outcomes(space, |_| false) {
        let error = outcome.expect_err(engine);
        assert_eq!(error.kind(), ErrorKind::BrokenContract, "{engine}");
        assert!(error.to_string().contains(cause), "{engine}: {error}");
    }
}

/// A value whose hash says nothing of it, which `Hash` allows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Unhashed<T>(T);

impl<T: PartialEq> Eq for Unhashed<T> {}

impl<T> Hash for Unhashed<T> {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[test]
fn a_hash_set_counts_once_in_whatever_order_it_is_written() {
    type Bag = (u8, Unhashed<HashSet<u8>>);
    fn insert_below<const END: u8>((bits, bag): &Bag) -> Vec<Bag> {
        let with = |n: u8| (bits | 1 << n, Unhashed(bag.0.iter().copied().chain([n]).collect()));
        (0..END).map(with).collect()
    }
    let empty = (0, Unhashed(HashSet::new()));
    let space = copies(1, empty.clone(), insert_below::<8>);
    assert_all(&space, |_| false, Outcome::Exhausted(256));
    assert_all(&space, |(_, bag)| bag.0.len() == 8, Outcome::Found);
    let space = copies(WIDE, empty, insert_below::<3>);
    assert_all(&space, |_| false, Outcome::Exhausted(8 * u64::from(WIDE)));
}

#[test]
fn the_two_zeros_of_a_float_are_one_state() {
    for count in [1, WIDE] {
        let space = copies(count, (0_u8, Unhashed(0.0_f64)), |&(n, Unhashed(zero))| {
            vec![(n, Unhashed(-zero)), ((n + 1) % 10, Unhashed(zero))]
        });
        assert_all(&space, |_| false, Outcome::Exhausted(10 * u64::from(count)));
    }
}

#[test]
fn states_with_one_hash_are_told_apart() {
    let space = copies(WIDE, Unhashed(0_u8), |it| (0..4).map(|n| Unhashed(it.0 ^ n)).collect());
    assert_all(&space, |_| false, Outcome::Exhausted(4 * u64::from(WIDE)));
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Skipped {
    #[serde(skip)]
    flag: bool,
}

const FLAGGED: Skipped = Skipped { flag: true };

/// A chain, whose end leads to a state that differs from it only in having `$last` for `$first`.
macro_rules! chain {
    ($copies:expr, $len:expr, $first:expr, $last:expr) => {
        copies($copies, (0_u32, $first), |(n, value)| {
            vec![if *n < $len { (n + 1, value.clone()) } else { (*n, $last) }]
        })
    };
}

#[test]
fn a_late_state_that_differs_only_in_what_is_not_written_is_refused() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    enum Door {
        Shut,
        #[serde(skip)]
        Open,
    }
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Note(#[serde(skip_serializing_if = "Option::is_none")] Option<u8>, u8);

    let unset = Skipped::default;
    assert_all_refuse(&chain!(1, 6000, unset(), FLAGGED), "#[serde(skip)]");
    assert_all_refuse(&chain!(WIDE, 4, unset(), FLAGGED), "#[serde(skip)]");
    // Neither the bytes nor the hash shows the difference.
    assert_all_refuse(&chain!(1, 6000, Unhashed(unset()), Unhashed(FLAGGED)), "skip");
    assert_all_refuse(&chain!(WIDE, 4, Unhashed(unset()), Unhashed(FLAGGED)), "skip");
    assert_all_refuse(&chain!(WIDE, 4, Door::Shut, Door::Open), "variant marked `#[serde(skip)]`");
    assert_all_refuse(&chain!(WIDE, 4, Note(Some(0), 1), Note(None, 1)), "skip_serializing_if");
}

#[test]
fn a_layer_does_not_lose_what_the_canonical_form_leaves_out() {
    let mut space = chain!(WIDE, 4, FLAGGED, FLAGGED);
    space.canonical = |&(n, _)| (n, Skipped::default());
    let mut bfs = Bfs::new(&space).visited(Canonical::new(Compressed::new()));
    assert_eq!(kind(bfs.reachable()), Some(ErrorKind::BrokenContract));
    #[cfg(feature = "parallel")]
    assert_eq!(kind(bfs.parallel().reachable()), Some(ErrorKind::BrokenContract));
}

#[test]
fn what_postcard_cannot_read_is_refused_by_name() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(tag = "type")]
    enum Tagged {
        Count { n: u8 },
    }
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Count(u8),
    }
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        inner: Tagged,
    }
    assert_all_refuse(&chain!(WIDE, 4, None, Some(Tagged::Count { n: 1 })), "#[serde(tag = ");
    assert_all_refuse(&chain!(1, 6000, None, Some(Untagged::Count(1))), "#[serde(untagged)]");
    let space = chain!(1, 6000, None, Some(Flat { inner: Tagged::Count { n: 1 } }));
    assert_all_refuse(&space, "#[serde(flatten)]");
}

#[test]
fn values_written_as_text_may_outgrow_any_buffer() {
    fn as_text<S: Serializer>(date: &str, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(date)
    }
    #[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
    struct Date(#[serde(serialize_with = "as_text")] String);

    for (count, dates) in [(1, 120), (WIDE, 2)] {
        let start = vec![Date("2001-02-03".into()); dates];
        let space = copies(count, start, |dates| vec![[&dates[..], &dates[..1]].concat()]);
        assert_all(&space, |dates| [5, 300].contains(&dates.len()), Outcome::Found);
    }
}

#[test]
fn one_huge_state_may_come_first_or_among_many_short_ones() {
    fn state<const HUGE: u32>(n: u32) -> (u32, String) {
        (n, "x".repeat(if n == HUGE { 1 << 20 } else { 3 }))
    }
    fn next<const HUGE: u32>((n, _): &(u32, String)) -> Vec<(u32, String)> {
        (2 * n + 1..=2 * n + 2).filter(|&n| n <= 20_000).map(state::<HUGE>).collect()
    }
    for space in [copies(1, state::<0>(0), next::<0>), copies(1, state::<9>(0), next::<9>)] {
        assert_all(&space, |_| false, Outcome::Exhausted(20_001));
    }
}
