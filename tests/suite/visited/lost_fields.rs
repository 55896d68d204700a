//! A field that `Eq` ignores is lost in a state's encoding, key or rank, and something reads it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::task::Poll;

use serde::{Deserialize, Serialize};
use state_space_search::visited::{Canonical, Compressed, Packed};
use state_space_search::{
    AStar, AnytimeBeam, Bfs, ClusterBfs, Dfs, Dijkstra, DiskBfs, ErrorKind, Pack, Properties, Rank,
    Result, StateSpace, Symmetric, TwoBitBfs, Unrank, Verdict, Verification, Weighted, check,
};

use crate::support::cluster::together;
use crate::support::disk::scratch_dir;
use crate::support::kind;

type Counts = [u16; 4];

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Counters {
    counts: Counts,
    /// It is 0 in every copy.
    #[serde(skip)]
    top: Arc<u16>,
}

impl PartialEq for Counters {
    fn eq(&self, other: &Self) -> bool {
        self.counts == other.counts
    }
}

impl Eq for Counters {}

impl Hash for Counters {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.counts.hash(hasher);
    }
}

type Test = fn(&Counters) -> bool;

/// Counters that go up and down by one, each from 0 to its bound.
#[derive(Clone, Copy)]
struct Model {
    top: u16,
    bounds: fn(&Counters) -> Counts,
    cost: fn(&Counters) -> u32,
    estimate: fn(&Counters) -> u32,
    is_bad: Test,
}

/// Nothing in it reads the top.
const HARMLESS: Model = Model {
    top: 12,
    bounds: |_| [12, 12, 0, 0],
    cost: |_| 1,
    estimate: |_| 0,
    is_bad: |it| it.counts == [12, 12, 0, 0],
};

impl StateSpace for Model {
    type State = Counters;
    type Action = ();

    fn starts(&self) -> impl IntoIterator<Item = Counters> {
        [Counters { counts: [0; 4], top: self.top.into() }]
    }

    fn successors(&self, state: &Counters, mut emit: impl FnMut((), Counters)) {
        for (index, bound) in (self.bounds)(state).into_iter().enumerate() {
            let count = state.counts[index];
            for count in
                [(count < bound).then_some(count + 1), count.checked_sub(1)].into_iter().flatten()
            {
                let mut next = state.clone();
                next.counts[index] = count;
                emit((), next);
            }
        }
    }
}

impl Weighted for Model {
    type Cost = u32;

    fn cost(&self, from: &Counters, (): &(), _: &Counters) -> u32 {
        (self.cost)(from)
    }
}

impl Symmetric for Model {
    fn canonical(&self, state: &Counters) -> Counters {
        state.clone()
    }
}

/// Keys and ranks have four bits a counter.
impl Pack for Model {
    type Key = u32;

    fn pack(&self, state: &Counters) -> u32 {
        state.counts.iter().fold(0, |key, &count| key << 4 | u32::from(count))
    }

    fn unpack(&self, key: u32) -> Counters {
        Counters { counts: [12, 8, 4, 0].map(|shift| (key >> shift & 15) as u16), top: 0.into() }
    }
}

impl Rank for Model {
    fn rank_count(&self) -> u64 {
        1 << 16
    }

    fn rank(&self, state: &Counters) -> u64 {
        self.pack(state).into()
    }
}

impl Unrank for Model {
    fn unrank(&self, rank: u64) -> Counters {
        self.unpack(rank as u32)
    }
}

/// For each question, whether it reached a bad state.
type Answers = Vec<(&'static str, Result<bool>)>;

macro_rules! answers {
    ($($answer:expr),* $(,)?) => {
        vec![$((stringify!($answer), $answer)),*]
    };
}

fn has_path<T>(answer: Result<Option<T>>) -> Result<bool> {
    answer.map(|path| path.is_some())
}

fn fails(report: Result<Verification<Counters, ()>>) -> Result<bool> {
    report.map(|report| report.verdict("good") == Some(Verdict::Fails))
}

impl Model {
    fn safety(self) -> Properties<'static, Counters> {
        Properties::new().always("good", move |state| !(self.is_bad)(state))
    }

    fn liveness(self) -> Properties<'static, Counters> {
        self.safety().always_can_reach("home", |state| state.counts == [0; 4])
    }

    fn best_first(&self) -> Answers {
        let (bad, set) = (self.is_bad, Compressed::new);
        let astar = || AStar::new(self, self.estimate).visited(set());
        let mut sliced = astar();
        sliced.begin().unwrap();
        let mut slices = std::iter::repeat_with(|| sliced.advance(bad, 100));
        let last_slice = slices.find(|slice| !matches!(slice, Ok(Poll::Pending))).unwrap();
        answers![
            has_path(astar().find(bad)),
            has_path(astar().parallel().find(bad)),
            has_path(astar().visited(Canonical::new(set())).find(bad)),
            has_path(astar().improving(bad).last().transpose()),
            last_slice.map(|it| matches!(it, Poll::Ready(Some(_)))),
        ]
    }

    /// The questions with a goal or properties, on engines that decode states.
    fn decoding(&self) -> Answers {
        let (bad, set, serialized) = (self.is_bad, Compressed::new, &self.serialized());
        let mut all = answers![
            has_path(Bfs::new(self).visited(set()).find(bad)),
            has_path(Bfs::new(self).visited(set()).parallel().find(bad)),
            fails(Bfs::new(self).visited(set()).verify(self.safety())),
            fails(Bfs::new(self).visited(set()).verify(self.liveness())),
            has_path(Dijkstra::new(self).visited(set()).find(bad)),
            has_path(DiskBfs::new(serialized, scratch_dir()).find(bad)),
            fails(DiskBfs::new(serialized, scratch_dir()).verify(self.safety())),
        ];
        let verify = |_, cluster| fails(ClusterBfs::new(serialized, cluster).verify(self.safety()));
        all.extend(together(2, verify).into_iter().map(|answer| ("cluster", answer)));
        all.extend(self.best_first());
        all
    }

    /// Those that unpack them.
    fn unpacking(&self) -> Answers {
        let mut all = answers![
            has_path(Dijkstra::new(self).visited(Packed::new()).find(self.is_bad)),
            fails(Bfs::new(self).visited(Packed::new()).verify(self.liveness())),
            fails(DiskBfs::new(self, scratch_dir()).verify(self.safety())),
        ];
        let find = |_, cluster| has_path(ClusterBfs::new(self, cluster).find(self.is_bad));
        all.extend(together(1, find).into_iter().map(|answer| ("cluster", answer)));
        all
    }

    /// The questions that count the states.
    fn counting(&self) -> Vec<(&'static str, Result<u64>)> {
        let (bfs, serialized) = (|| Bfs::new(self).visited(Compressed::new()), &self.serialized());
        let dijkstra = Dijkstra::new(self).visited(Compressed::new());
        let on_cluster =
            together(1, |_, cluster| ClusterBfs::new(serialized, cluster).census()).remove(0);
        answers![
            bfs().census().map(|census| census.total()),
            bfs().reachable().map(|states| states.len() as u64),
            bfs().into_iter().try_fold(0, |count, visit| visit.map(|_| count + 1)),
            dijkstra.into_iter().try_fold(0, |count, visit| visit.map(|_| count + 1)),
            DiskBfs::new(serialized, scratch_dir()).census().map(|census| census.total()),
            on_cluster.map(|census| census.total()),
            TwoBitBfs::new(self).census().map(|census| census.total()),
        ]
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(answers: Vec<(&str, Result<T>)>) {
    for (question, answer) in answers {
        let error = answer.expect_err(question);
        // `advance` builds its path first, and may notice there.
        let names_cause =
            error.to_string().contains("a state and its copy") || question.contains("slice");
        assert!(error.kind() == ErrorKind::BrokenContract && names_cause, "{question}: {error}");
    }
}

#[test]
fn a_lost_field_that_nothing_reads_is_harmless() {
    for (model, is_found) in [(HARMLESS, true), (Model { is_bad: |_| false, ..HARMLESS }, false)] {
        for (question, answer) in model.decoding().into_iter().chain(model.unpacking()) {
            assert_eq!(answer, Ok(is_found), "{question}");
        }
    }
    for (question, count) in HARMLESS.counting() {
        assert_eq!(count, Ok(169), "{question}");
    }
    assert_eq!(check::compressed(&HARMLESS, 500), Ok(169));
    assert_eq!(check::compressed_goal(&HARMLESS, HARMLESS.is_bad, 500), Ok(169));
}

#[test]
fn moves_that_read_a_lost_field_are_refused() {
    let model = Model { bounds: |it| [*it.top; 4], ..HARMLESS };
    assert_refused(model.decoding());
    assert_refused(model.unpacking());
    assert_refused(model.counting());
    for check in [check::compressed, check::pack, check::unrank] {
        assert!(
            check(&model, 10).unwrap_err().to_string().contains("only one of the two leads to")
        );
    }
}

#[test]
fn engines_that_keep_the_real_states_are_right() {
    let model = Model { bounds: |it| [*it.top, *it.top, 0, 0], ..HARMLESS };
    assert_eq!(has_path(Dfs::new(&model).visited(Compressed::new()).find(model.is_bad)), Ok(true));
    let mut beam = AnytimeBeam::new(&model, model.estimate).visited(Compressed::new());
    assert_eq!(has_path(beam.find(model.is_bad)), Ok(true));
    assert_eq!(has_path(Bfs::new(&model).visited(Packed::new()).find(model.is_bad)), Ok(true));
}

/// The copies stop at 47, which none of the thousand nearest states has reached.
#[test]
fn a_difference_at_the_edge_of_a_space_is_found() {
    let bounds = |it: &Counters| [47 + *it.top, 47 + *it.top, 0, 0];
    let model = Model { top: 1, bounds, is_bad: |it| it.counts == [48, 48, 0, 0], ..HARMLESS };
    assert_refused(model.decoding());
    assert_eq!(check::compressed(&model, 1024), Ok(1024));
    assert_eq!(kind(check::compressed(&model, 3000)), Some(ErrorKind::BrokenContract));
}

#[test]
fn a_difference_at_the_end_of_a_long_chain_is_found() {
    let bounds = |it: &Counters| [2500 + *it.top, 0, 0, 0];
    assert_refused(Model { bounds, is_bad: |it| it.counts[0] == 2505, ..HARMLESS }.decoding());
}

#[test]
fn verdicts_that_read_a_lost_field_are_refused() {
    // The copies hide a failure, or make one up.
    let tests: [Test; 2] = [|it| it.counts[0] > 5 && *it.top > 0, |it| it.counts[0] > *it.top];
    for is_bad in tests {
        let model = Model { is_bad, ..HARMLESS };
        assert_refused(model.decoding());
        let error = check::compressed_goal(&model, is_bad, 500).unwrap_err();
        assert!(error.to_string().contains("the verdict on"), "{error}");
    }
}

#[test]
fn costs_and_estimates_that_read_a_lost_field_are_refused() {
    assert_refused(Model { cost: |it| 1 + u32::from(*it.top), ..HARMLESS }.best_first());
    assert_refused(Model { estimate: |it| 12 - u32::from(*it.top), ..HARMLESS }.best_first());
    // These costs have no radix key.
    let pairs = HARMLESS.weighted(|from, _, _| (u64::MAX / 1000, u64::from(*from.top)));
    let path = Dijkstra::new(&pairs).visited(Compressed::new()).find(|_| false);
    assert_eq!(kind(path), Some(ErrorKind::BrokenContract));
}

#[test]
fn an_estimate_that_varies_is_not_blamed_on_the_copies() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut astar = AStar::new(&HARMLESS, |_| random.u32(0..2)).visited(Compressed::new());
    assert_eq!(has_path(astar.find(|_| false)), Ok(false));
}

#[test]
fn the_comparison_asks_only_about_states_that_the_search_expanded() {
    let bounds = |it: &Counters| {
        assert!(it.counts[0] < 100);
        [200, 0, 0, 0]
    };
    let model = Model { bounds, is_bad: |it| it.counts[0] == 100, ..HARMLESS };
    let (bfs, serialized) = (|| Bfs::new(&model).visited(Compressed::new()), model.serialized());
    let answers = answers![
        has_path(bfs().find(model.is_bad)),
        has_path(bfs().max_depth(100).find(|_| false)).map(|is_found| !is_found),
        fails(bfs().verify(model.safety())),
        fails(bfs().verify(model.liveness().stop_at_first_failure())),
        has_path(Dijkstra::new(&model).visited(Compressed::new()).find(model.is_bad)),
        has_path(DiskBfs::new(&serialized, scratch_dir()).find(model.is_bad)),
        fails(DiskBfs::new(&serialized, scratch_dir()).verify(model.safety())),
    ];
    for (question, answer) in answers {
        assert_eq!(answer, Ok(true), "{question}");
    }
}

#[test]
fn the_comparison_takes_a_sample() {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let bounds = |_: &Counters| {
        CALLS.fetch_add(1, Relaxed);
        [11; 4]
    };
    let census = Bfs::new(&Model { bounds, ..HARMLESS }).visited(Compressed::new()).census();
    assert_eq!(census.unwrap().total(), 20_736);
    assert!(CALLS.load(Relaxed) < 20_736 + 5000);
}

#[test]
fn a_property_of_moves_that_reads_the_field_is_not_proved() {
    for properties in [HARMLESS.safety(), HARMLESS.liveness()] {
        let below_top =
            properties.always_move("it", |_, _, to| *to.top == 0 || to.counts[0] < *to.top);
        let outcome = Bfs::new(&HARMLESS).visited(Compressed::new()).verify(below_top);
        match outcome {
            Ok(report) => assert_eq!(report.verdict("it"), Some(Verdict::Fails)),
            Err(error) => assert_eq!(error.kind(), ErrorKind::BrokenContract),
        }
    }
}
