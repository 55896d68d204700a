//! Broken locks and protocols, and their counter-examples: `cargo run --example model_check`

#[path = "models/election.rs"]
mod election;
#[path = "models/lock.rs"]
mod lock;
#[path = "models/ring.rs"]
mod ring;
mod support;
#[path = "models/two_phase.rs"]
mod two_phase;

use std::io::Write;
use std::process::ExitCode;

use election::{Election, Electorate};
use lock::{Lock, Statement, World};
use ring::{Ring, Round};
use state_space_search::visited::Fingerprints;
use state_space_search::{
    Bfs, Dfs, Fairness, Limits, Properties, RandomWalks, StateSpace, Verdict, Verification, from_fn,
};
use support::Flag::{self, Switch, Valued};
use support::place::{self, Place};
use support::{Args, Outcome, bad_input};
use two_phase::{Phase, Transaction, commit_steps};

const HELP: &str = "\
Usage: model_check [MODEL] [OPTIONS]

Tries every interleaving of two threads that run Peterson's lock with its first two
statements swapped, and prints the shortest that lets both into the critical section.

Other models:
  --polite          a lock that backs off and retries: it is safe, but starves a thread
  --fixed           Peterson's lock with its statements in the right order
  --commit N        two-phase commit with N managers; 9 have ten million states
  --election N      an election by majority among N nodes; 5 are too many to finish
  --ring N          an election round a ring of N nodes
  --plant           plant a fault in either election

Other ways to search:
  --walks N         make up to N random walks, which can find a fault but prove nothing
  --seed N          make other walks
  --depth-first     keep only a fingerprint of each state, and one path
  --eager           on the ring, try harmless moves in only one order
  --memory MIB      use at most this much memory (default 8192, and 512 on disk)
  --seconds N       stop after N seconds

Try --election 7 --plant --walks 100000, or --ring 10 with and without --eager.
Starvation is checked only breadth first and in memory.";

const FLAGS: &[Flag] = &[
    Switch("--polite"),
    Switch("--fixed"),
    Valued("--commit"),
    Valued("--election"),
    Valued("--ring"),
    Switch("--plant"),
    Valued("--walks"),
    Valued("--seed"),
    Switch("--depth-first"),
    Switch("--eager"),
];

const EXCLUSION: &str = "mutual exclusion";
const SERVICE: &str = "freedom from starvation";
const MAX_MANAGERS: u8 = 20;
const MAX_VOTERS: u8 = 16;
const MAX_STATIONS: u8 = 100;

/// How to search.
struct Method {
    order: Order,
    place: Place,
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq)]
enum Order {
    BreadthFirst,
    DepthFirst,
    Walks { count: u32, seed: u32 },
}

/// A report, and the states that were searched for it.
type Checked<S> = (Verification<<S as StateSpace>::State, <S as StateSpace>::Action>, u64);

/// Asks an engine to verify.
macro_rules! ask {
    ($engine:expr, $properties:expr, $limits:expr) => {{
        let mut engine = $engine.limits($limits);
        (engine.verify($properties)?, engine.stats().states)
    }};
}

impl Method {
    fn from_args(args: &Args) -> Outcome<Self> {
        let (walks, seed) = (args.number("--walks")?, args.number("--seed")?);
        let order = match (walks, args.flag("--depth-first")) {
            (None, _) if seed.is_some() => return bad_input("--seed needs --walks"),
            (None, false) => Order::BreadthFirst,
            (None, true) => Order::DepthFirst,
            (Some(0), _) => return bad_input("--walks takes 1 or more"),
            (Some(count), false) => Order::Walks { count, seed: seed.unwrap_or(0) },
            (Some(_), true) => return bad_input("give --walks or --depth-first, not both"),
        };
        let place = Place::from_args(args)?;
        if order != Order::BreadthFirst && !matches!(place, Place::Memory) {
            return bad_input("a search on disk or on a cluster is breadth first");
        }
        Ok(Self { order, limits: place.limits(args)?, place })
    }

    fn in_memory<S: StateSpace<Action: PartialEq>>(
        self,
        space: &S,
        properties: Properties<S::State, impl Fairness<S::Action>>,
    ) -> Outcome<Checked<S>> {
        if !matches!(self.place, Place::Memory) {
            return bad_input("the elections are checked only in memory");
        }
        Ok(match self.order {
            Order::BreadthFirst => ask!(Bfs::new(space), properties, self.limits),
            Order::DepthFirst => {
                ask!(Dfs::new(space).visited(Fingerprints::new()), properties, self.limits)
            }
            Order::Walks { count, seed } => {
                let walks = RandomWalks::new(space).walks(count.into()).seed(seed.into());
                ask!(walks, properties, self.limits)
            }
        })
    }
}

fn write_steps(out: &mut dyn Write, steps: &[(usize, &str)]) -> Outcome {
    steps.iter().try_for_each(|(thread, deed)| Ok(writeln!(out, "  thread {thread} {deed}")?))
}

/// Verifies by any method. This is a macro only because the bounds on a state differ with the features.
macro_rules! verify {
    ($space:expr, $properties:expr, $method:expr) => {{
        #[allow(unreachable_patterns, reason = "only a build without serde needs the last arm")]
        match $method.place {
            Place::Memory => $method.in_memory(&$space, $properties)?,
            #[cfg(all(feature = "serde", feature = "disk"))]
            Place::Disk { dir, resume } => {
                use state_space_search::DiskBfs;
                let space = $space.serialized();
                let engine =
                    if resume { DiskBfs::resume(&space, dir) } else { DiskBfs::new(&space, dir) };
                ask!(engine, $properties, $method.limits)
            }
            #[cfg(all(feature = "serde", feature = "cluster"))]
            Place::Cluster(cluster) => {
                let space = $space.serialized();
                let engine = state_space_search::ClusterBfs::new(&space, cluster);
                ask!(engine, $properties, $method.limits)
            }
            _ => return bad_input(place::NOT_BUILT),
        }
    }};
}

fn check_lock(out: &mut dyn Write, lock: Lock, method: Method) -> Outcome {
    let program = lock.program;
    let is_inside =
        |world: &World, thread: usize| matches!(program[world.next[thread]], Statement::Leave);
    let mut properties = Properties::new()
        .always(EXCLUSION, |world| !(is_inside(world, 0) && is_inside(world, 1)))
        .weakly_fair(|&(thread, _): &(usize, &str)| thread);
    if matches!(method.place, Place::Memory) && method.order == Order::BreadthFirst {
        // The threads are alike, so what holds for the first holds for both.
        properties =
            properties.leads_to(SERVICE, |world| world.flags[0], |world| is_inside(world, 0));
    }

    let (report, states) = verify!(lock, properties, method);
    if let Some(path) = report.trace(EXCLUSION) {
        writeln!(out, "{EXCLUSION} fails after {} steps:", path.len())?;
        return write_steps(out, path.actions());
    }
    if report.verdict(EXCLUSION) == Some(Verdict::Unknown) {
        return Ok(writeln!(
            out,
            "{EXCLUSION} did not fail in {states} states, which is no proof"
        )?);
    }
    writeln!(out, "{EXCLUSION} holds in all {states} states")?;
    if let Some(run) = report.lasso(SERVICE) {
        writeln!(out, "{SERVICE} fails, since thread 0 never enters in this fair run:")?;
        write_steps(out, run.stem().actions())?;
        writeln!(out, "and then for ever:")?;
        write_steps(out, run.lap().actions())?;
    } else if report.verdict(SERVICE) == Some(Verdict::Holds) {
        writeln!(out, "{SERVICE} holds in every fair run")?;
    }
    Ok(())
}

fn check_commit(out: &mut dyn Write, managers: u8, method: Method) -> Outcome {
    let protocol = from_fn(Transaction::new(managers.into()), commit_steps);
    let any_is = |now: &Transaction, phase| now.managers.contains(&phase);
    let properties = Properties::new()
        .always("agreement", |now| !(any_is(now, Phase::Committed) && any_is(now, Phase::Aborted)))
        .sometimes("a commit", |now| now.coordinator == Phase::Committed);
    let (report, _) = verify!(protocol, properties, method);
    Ok(writeln!(out, "{report}")?)
}

fn check_election(out: &mut dyn Write, election: Election, method: Method) -> Outcome {
    let properties = Properties::new()
        .always("one leader a term", Electorate::has_one_leader_a_term)
        .sometimes("a leader", Electorate::has_leader)
        .stop_at_first_failure();
    let (report, _) = method.in_memory(&election, properties)?;
    Ok(writeln!(out, "{report}")?)
}

fn check_ring(out: &mut dyn Write, ring: Ring, is_eager: bool, method: Method) -> Outcome {
    let properties = Properties::new()
        .always("one leader", |now: &Round| now.leaders() <= 1)
        .no_deadlock(|now| now.leaders() > 0)
        .stop_at_first_failure();
    let ring = ring.eager(|from, turn, to| is_eager && ring::is_harmless(from, turn, to));
    let (report, _) = method.in_memory(&ring, properties)?;
    Ok(writeln!(out, "{report}")?)
}

/// The size that follows a model's flag, if that was given.
fn size(args: &Args, flag: &str, most: u8, noun: &str) -> Outcome<Option<u8>> {
    let Some(size) = args.number(flag)? else { return Ok(None) };
    match u8::try_from(size) {
        Ok(size) if (1..=most).contains(&size) => Ok(Some(size)),
        _ => bad_input(format_args!("{flag} takes 1 to {most} {noun}")),
    }
}

fn main() -> ExitCode {
    support::run(&[HELP, place::HELP].join("\n\n"), &[FLAGS, place::FLAGS].concat(), |args, out| {
        use Statement::{Enter, EnterOrBackOff, Leave, RaiseFlag, YieldTurn};
        if args.rest().is_some() {
            return bad_input("this program takes no input; see --help");
        }
        let models = ["--polite", "--fixed", "--commit", "--election", "--ring"];
        if let [one, other, ..] = Vec::from_iter(models.iter().filter(|it| args.flag(it)))[..] {
            return bad_input(format_args!("{one} and {other} are different models; give one"));
        }
        let (method, plant, is_eager) =
            (Method::from_args(&args)?, args.flag("--plant"), args.flag("--eager"));
        if let Some(nodes) = size(&args, "--ring", MAX_STATIONS, "nodes")? {
            return check_ring(out, Ring { nodes, confuses_numbers: plant }, is_eager, method);
        }
        if is_eager {
            return bad_input("--eager needs --ring, the one model with harmless moves");
        }
        if let Some(nodes) = size(&args, "--election", MAX_VOTERS, "nodes")? {
            return check_election(
                out,
                Election { nodes, last_term: 2, forgets_votes: plant },
                method,
            );
        }
        if plant {
            return bad_input("--plant needs --election or --ring");
        }
        if let Some(managers) = size(&args, "--commit", MAX_MANAGERS, "managers")? {
            return check_commit(out, managers, method);
        }
        let program: &[_] = match (args.flag("--polite"), args.flag("--fixed")) {
            (true, _) => &[RaiseFlag, EnterOrBackOff, Leave],
            (_, true) => &[RaiseFlag, YieldTurn, Enter, Leave],
            _ => &[YieldTurn, RaiseFlag, Enter, Leave],
        };
        check_lock(out, Lock { program }, method)
    })
}
