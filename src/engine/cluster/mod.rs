//! Breadth-first search across processes, on timely dataflow.
//!
//! From the bottom up: [`handshake`] makes an encrypted [`channel`] to each peer, [`link`] notices when
//! one is gone, and [`socket`] hides that from timely, which would panic. [`all_to_all`] is the
//! dataflow, an exchange of parcels between all workers, on which [`worker`] runs the search.
//! [`process`] starts and ends the threads.

mod all_to_all;
mod channel;
mod config;
mod handshake;
mod link;
mod process;
mod socket;
mod worker;

use alloc::string::String;

use crate::answer::{Census, Path};
use crate::engine::support::{Control, KeyedSpace, NoProgress, absorb, common_options};
use crate::error::{ErrorKind, Result};
use crate::space::Pack;
use crate::stats::Stats;
use handshake::NO_SIGNATURE;
use worker::{ClusterAnswer, ClusterQuestion, GoalTest};

pub use config::Cluster;

/// Breadth-first search shared among processes, on one machine or many. Each runs the same program
/// with its own index, asks the same question, and gets the same answer.
///
/// A state belongs to one thread of one process, chosen by a hash of its key. The space may be
/// directed. If a process never starts, dies, freezes or panics, or has another problem, or if traffic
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
/// **Space:** each process has its share of a [`Packed`](crate::visited::Packed) set and of two
/// layers; [`find`](Self::find) keeps all layers.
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
pub struct ClusterBfs<'s, S: Pack, P = NoProgress> {
    space: &'s S,
    cluster: Cluster,
    label: String,
    max_depth: usize,
    control: Control<S::State, P>,
}

common_options!(ClusterBfs<'s, S: Pack> { space, cluster, label, max_depth });

impl<'s, S: Pack> ClusterBfs<'s, S> {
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

impl<S: Pack, P> ClusterBfs<'_, S, P> {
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

impl<S: Pack + Sync, P: FnMut(&Stats)> ClusterBfs<'_, S, P> {
    /// A path with the fewest moves to a state that satisfies `goal`, or `None` if there is none
    /// within `max_depth`.
    pub fn find(
        &mut self,
        goal: impl Fn(&S::State) -> bool + Sync,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        self.ask(Some(&goal)).map(|(_, path)| path)
    }

    /// The number of states at each depth up to `max_depth`.
    pub fn census(&mut self) -> Result<Census> {
        self.ask(None).map(|(census, _)| census)
    }

    fn ask(&mut self, goal: Option<GoalTest<S::State>>) -> Result<ClusterAnswer<S>> {
        self.control.ask(|starts, meter| {
            self.cluster.validate()?;
            let keyed = KeyedSpace::new(self.space)?;
            let starts = keyed.starts(starts, meter)?;
            // Processes must also agree on the depth, the size of a key, and whether there is a goal.
            // No bound is the same whatever the width of `usize`.
            let (cluster, max_depth) = (&self.cluster, self.max_depth);
            let form = [max_depth.wrapping_add(1), size_of::<S::Key>(), goal.is_some().into()];
            let (signature, question) =
                match keyed.signature(&self.label, &starts, max_depth, meter) {
                    Ok(digest) => (
                        form.into_iter()
                            .fold(digest, |digest, number| absorb(digest, number as u128)),
                        Ok(ClusterQuestion { cluster, keyed, starts, goal, max_depth }),
                    ),
                    // The space may have failed here alone, so the peers are told, as they would be later.
                    Err(error) if error.kind() == ErrorKind::Space => (NO_SIGNATURE, Err(error)),
                    Err(error) => return Err(error),
                };
            match handshake::connect(cluster, signature, &mut || meter.poll()) {
                Ok(channels) => process::run(cluster, channels, question, meter),
                Err(error) => question.and(Err(error)),
            }
        })
    }
}
