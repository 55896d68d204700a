//! Finding faults: this crate, `stateright` and a walk by hand on the same models.
//!
//! `cargo bench -p state-space-search-checkers -- [WORD]... [--rounds N]`

#[path = "../../examples/models/election.rs"]
mod election;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
#[path = "../support/mod.rs"]
mod support;
#[path = "../../examples/models/two_phase.rs"]
mod two_phase;

use std::time::Instant;

use election::{Election, Electorate, Event};
use state_space_search::visited::Fingerprints;
use state_space_search::{Bfs, Dfs, Properties, RandomWalks, StateSpace, from_fn};
use stateright::{Checker, Model, Property};
use support::{Contest, Options};
use two_phase::{Phase, Transaction, commit_steps};

/// Both checkers call the same code for the moves.
impl Model for Election {
    type State = Electorate;
    type Action = Event;

    fn init_states(&self) -> Vec<Electorate> {
        vec![self.start()]
    }

    fn actions(&self, now: &Electorate, actions: &mut Vec<Event>) {
        actions.extend(self.events(now));
    }

    fn next_state(&self, now: &Electorate, event: Event) -> Option<Electorate> {
        Some(self.after(now, event))
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always("safe", |_, now: &Electorate| now.has_one_leader_a_term()),
            Property::sometimes("a leader", |_, now: &Electorate| now.has_leader()),
        ]
    }
}

fn properties() -> Properties<'static, Electorate> {
    Properties::new()
        .always("safe", Electorate::has_one_leader_a_term)
        .sometimes("a leader", Electorate::has_leader)
}

/// Two-phase commit with this many managers. An action is the state that it leads to, which spares `stateright` a second
/// pass over the rules.
struct Commit(usize);

fn agrees(now: &Transaction) -> bool {
    !(now.managers.contains(&Phase::Committed) && now.managers.contains(&Phase::Aborted))
}

impl Model for Commit {
    type State = Transaction;
    type Action = Transaction;

    fn init_states(&self) -> Vec<Transaction> {
        vec![Transaction::new(self.0)]
    }

    fn actions(&self, now: &Transaction, actions: &mut Vec<Transaction>) {
        *actions = commit_steps(now);
    }

    fn next_state(&self, _: &Transaction, next: Transaction) -> Option<Transaction> {
        Some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("agreement", |_, now| agrees(now))]
    }
}

fn whole_model<S: StateSpace<State: Send + Sync + 'static>, M>(
    options: &Options,
    name: &str,
    space: &S,
    properties: impl Fn() -> Properties<'static, S::State>,
    model: impl Fn() -> M,
) where
    M: Model<State = S::State, Action: Clone + PartialEq> + Send + Sync + 'static,
{
    if !options.wants(name) {
        return;
    }
    let depth_first = || {
        let mut dfs = Dfs::new(space).visited(Fingerprints::new());
        assert!(!dfs.verify(properties()).unwrap().has_failed());
        dfs.stats().states
    };
    Contest::new(name, depth_first())
        .with("stateright, DFS", || {
            model().checker().spawn_dfs().join().unique_state_count() as u64
        })
        .with("Dfs, Fingerprints", depth_first)
        .with("stateright, BFS", || {
            model().checker().spawn_bfs().join().unique_state_count() as u64
        })
        .with("Bfs, Fingerprints", || {
            let mut bfs = Bfs::new(space).visited(Fingerprints::new());
            assert!(!bfs.verify(properties()).unwrap().has_failed());
            bfs.stats().states
        })
        .run(options);
}

/// It keeps only the actions, which is the least from which a trace can be made.
fn walk_by_hand<S: StateSpace>(space: &S, walks: u64, is_bad: impl Fn(&S::State) -> bool) -> u64 {
    let (mut dice, mut steps) = (fastrand::Rng::with_seed(0), 0);
    let (mut moves, mut trace) = (Vec::new(), Vec::new());
    for _ in 0..walks {
        let mut at = space.starts().into_iter().next().unwrap();
        trace.clear();
        while !is_bad(&at) && trace.len() < DEPTH {
            moves.clear();
            space.successors(&at, |action, next| moves.push((action, next)));
            let (action, next) = moves.swap_remove(dice.usize(..moves.len()));
            trace.push(action);
            (at, steps) = (next, steps + 1);
        }
    }
    steps
}

/// No walk of these models ends sooner, so all contenders take as many steps.
const DEPTH: usize = 20;

fn steps<S: StateSpace<Action: PartialEq>>(
    options: &Options,
    name: &str,
    space: &S,
    count: u64,
    is_bad: impl Fn(&S::State) -> bool + Send + Sync + Copy,
) {
    let walks = || RandomWalks::new(space).walks(count).max_depth(DEPTH);
    Contest::new(name, 0)
        .with("by hand", || walk_by_hand(space, count, is_bad))
        .with("RandomWalks::find", || {
            let mut walks = walks();
            assert!(walks.find(is_bad).is_err());
            walks.stats().expansions
        })
        .with("RandomWalks::verify", || {
            let (mut walks, safe) = (walks(), Properties::new().always("safe", |it| !is_bad(it)));
            assert!(!walks.verify(safe).unwrap().has_failed());
            walks.stats().expansions
        })
        .run(options);
}

fn planted_fault(options: &Options) {
    let name = "a planted fault among 7 nodes";
    if !options.wants(name) {
        return;
    }
    println!("\n## {name}\n\n| Seed | Seconds | Steps | Moves in the trace |\n|---|--:|--:|--:|");
    let election = Election { nodes: 7, last_term: 2, forgets_votes: true };
    for seed in 0..10 {
        let (mut walks, began) = (RandomWalks::new(&election).seed(seed), Instant::now());
        let report = walks.verify(properties()).unwrap();
        let (seconds, moves) = (began.elapsed().as_secs_f64(), report.trace("safe").unwrap().len());
        println!("| {seed} | {seconds:.3} | {} | {moves} |", walks.stats().expansions);
    }
}

fn main() {
    let options = Options::from_args();
    planted_fault(&options);
    let election = Election { nodes: 7, last_term: 2, forgets_votes: false };
    steps(&options, "walks in an election", &election, 2000, |it| !it.has_one_leader_a_term());
    let counters = from_fn([0_u8; 12], |now| {
        std::array::from_fn::<_, 12, _>(|which| {
            let mut next = *now;
            next[which] += 1;
            next
        })
    });
    steps(&options, "walks of twelve counters", &counters, 50_000, |it| it[0] > 100);
    let grid = from_fn((0, 0), |&(x, y)| [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)]);
    steps(&options, "walks on a grid", &grid, 200_000, |&(x, y): &(i32, i32)| x * y > 1000);
    let election = || Election { nodes: 3, last_term: 2, forgets_votes: false };
    whole_model(&options, "the whole of an election", &election(), properties, election);
    let commit = from_fn(Transaction::new(7), commit_steps);
    let agreement = || Properties::new().always("agreement", agrees);
    whole_model(&options, "the whole of a two-phase commit", &commit, agreement, || Commit(7));
}
