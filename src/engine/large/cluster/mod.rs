//! Breadth-first search across processes, on timely dataflow.
//!
//! From the bottom up: [`handshake`] makes an encrypted [`channel`] to each peer, [`link`] notices when
//! one is gone, and [`socket`] hides that from timely, which would panic. [`all_to_all`] is the
//! dataflow, an exchange of parcels between all workers, on which [`worker`] runs the search for a
//! [`question`]. [`process`] starts and ends the threads.

mod all_to_all;
mod channel;
mod config;
mod handshake;
mod link;
mod process;
mod question;
mod socket;
mod worker;

use alloc::string::String;

use crate::answer::{Census, Path};
use crate::engine::large::keys::{KeyedSpace, Portable, Watch};
use crate::engine::question::{Control, NoProgress, common_options};
use crate::engine::verify::{MoveProperties, Properties, Tracker, Verification};
use crate::error::{ErrorKind, Result};
use crate::stats::Stats;
use handshake::NO_SIGNATURE;
use question::{ClusterAnswer, ClusterQuestion, Purpose};

pub use config::Cluster;

/// Breadth-first search shared among processes, on one machine or many. Each runs the same program
/// with its own index, asks the same question, and gets the same answer.
///
/// A state belongs to one thread of one process, chosen by a hash of its key. The space may be
/// directed. It needs [`Pack`](crate::Pack), or else states that `serde` can write and a call of
/// `serialized`. Then the hash is the state's own `Hash`, which must be the same in every process.
///
/// If a process never starts, dies, freezes or panics, or has another problem, or if traffic
/// is altered or cut, all get [`ErrorKind::Cluster`](crate::ErrorKind::Cluster) within the
/// [time-out](Cluster::timeout).
///
/// A limit, a cancel or a failure of the space in one process stops all with that kind of error. State
/// and expansion counts are those of the whole cluster, and may pass their limits by two rounds before
/// that is noticed. Memory is that of this process, less timely's network buffers, which are a mebibyte
/// for each thread and peer.
///
/// **Time:** each state is expanded once, and each successor is sent to its owner. A layer takes at
/// least one round trip, so deep and narrow spaces are slow. A path takes one more pass of expansions.
/// **Space:** each process has its share of a [`Packed`](crate::visited::Packed) set, or for serialized
/// states of a `Compressed` one, and of two layers; [`find`](Self::find) and [`verify`](Self::verify) keep all
/// layers.
///
/// Needs the `cluster` feature, which is for Unix. See [`Cluster`] on security.
///
/// ```
/// use state_space_search::{Cluster, ClusterBfs, puzzles::Hanoi};
///
/// // With more addresses, run this once for each, with its index in place of the 0.
/// let addresses: Vec<std::net::SocketAddr> = vec!["127.0.0.1:0".parse()?];
/// # let secret = "read from a file or the environment";
/// let cluster = Cluster::new(0, addresses).secret(secret).threads(2);
/// assert_eq!(ClusterBfs::new(&Hanoi::new(6)?, cluster).census()?.total(), 4096);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "an engine does nothing until it is asked a question"]
pub struct ClusterBfs<'s, S: Portable, P = NoProgress> {
    space: &'s S,
    cluster: Cluster,
    label: String,
    max_depth: usize,
    control: Control<S::State, P>,
}

common_options!(ClusterBfs<'s, S: Portable> { space, cluster, label, max_depth });

impl<'s, S: Portable> ClusterBfs<'s, S> {
    /// This process's part in a search of `space`.
    pub fn new(space: &'s S, cluster: Cluster) -> Self {
        Self {
            space,
            cluster,
            label: String::new(),
            max_depth: usize::MAX,
            control: Control::new(),
        }
    }
}

impl<S: Portable, P> ClusterBfs<'_, S, P> {
    /// Names the problem. Processes compare their starts, and their moves and goals on a sample of
    /// states throughout the search, which cannot notice every difference. Put a version or your
    /// parameters here to be sure.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    /// Looks no further than this many moves from a start. All processes must give the same.
    pub fn max_depth(mut self, moves: usize) -> Self {
        self.max_depth = moves;
        self
    }
}

impl<S: Portable + Sync, P: FnMut(&Stats)> ClusterBfs<'_, S, P> {
    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn find(
        &mut self,
        goal: impl Fn(&S::State) -> bool + Sync,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let goal = Properties::new().sometimes("goal", &goal);
        self.ask(Purpose::Find, Some(&goal)).map(|answer| answer.report.into_first_trace())
    }

    /// The number of states at each depth up to `max_depth`.
    pub fn census(&mut self) -> Result<Census> {
        self.ask(Purpose::Census, None::<&Properties<_>>).map(|answer| answer.census)
    }

    /// Checks `always`, `sometimes` and `no_deadlock` properties, as [`Bfs::verify`](crate::Bfs::verify)
    /// does. Every process must give the same ones in the same order. Traces are shortest. Other properties
    /// give [`InvalidInput`](ErrorKind::InvalidInput).
    ///
    /// Once a property has failed, a limit in any process ends the search with a report in all and not an
    /// error, however long its traces take. So a limit or a cancel acts only when every worker has ended its
    /// round. A lost peer is still an error. `no_deadlock` asks each state that is not final for its moves one
    /// more time.
    pub fn verify<'p, F>(
        &mut self,
        properties: Properties<'p, S::State, F, impl MoveProperties<'p, S::State, S::Action>>,
    ) -> Result<Verification<S::State, S::Action>> {
        self.ask(Purpose::Verify, Some(&properties)).map(|answer| answer.report)
    }

    fn ask<'p, F>(
        &mut self,
        purpose: Purpose,
        properties: Option<
            &Properties<'p, S::State, F, impl MoveProperties<'p, S::State, S::Action>>,
        >,
    ) -> Result<ClusterAnswer<S>> {
        self.control.ask(|starts, meter| {
            let cluster = &self.cluster;
            cluster.validate()?;
            let watch = properties.map(|properties| Watch::new(self.space, properties));
            let tracker = watch.transpose()?.map_or_else(Tracker::idle, |watch| watch.tracker);
            let keyed = KeyedSpace::new(self.space)?;
            let (start_keys, max_depth) = (keyed.starts(starts, meter)?, self.max_depth);
            let question =
                ClusterQuestion { cluster, keyed, starts: start_keys, purpose, tracker, max_depth };
            let (signature, question) = match question.signature(&self.label, meter) {
                Ok(signature) => (signature, Ok(question)),
                // The space may have failed here alone, so the peers are told, as they would be later.
                Err(error)
                    if matches!(error.kind(), ErrorKind::Space | ErrorKind::BrokenContract) =>
                {
                    (NO_SIGNATURE, Err(error))
                }
                Err(error) => return Err(error),
            };
            let channels = match handshake::connect(cluster, signature, &mut || meter.poll()) {
                Ok(channels) => channels,
                Err(error) => return question.and(Err(error)),
            };
            process::run(cluster, channels, question, starts, meter)
        })
    }
}
