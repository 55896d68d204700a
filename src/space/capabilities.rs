//! Extra facts about a space, each of which unlocks a set or an engine.

use core::fmt::Debug;
use core::hash::Hash;

use super::StateSpace;
use crate::cost::Cost;
use crate::store::Word;

/// States can be numbered. Unlocks [`BitSet`](crate::visited::BitSet) and `dense`.
///
/// Different states must have different ranks. If two share one, a search that keeps whole states ends in
/// [`BrokenContract`](crate::ErrorKind::BrokenContract), and one that keeps a bit for each takes them for
/// one state; [`check::rank`](crate::check::rank) finds such a pair.
/// [`within`](StateSpace::within) writes this trait for you, from the ranges of a state's fields.
#[diagnostic::on_unimplemented(
    message = "the states of `{Self}` have no ranks",
    note = "give the range of each field with `.within((0..width, 0..height))`, or `.within_by(..)` for a struct",
    note = "or implement `Rank` (`rank_count` and `rank`), or call `.ranked(count, |state| ..)`"
)]
pub trait Rank: StateSpace {
    /// A number above every rank. Gaps are fine, but each costs memory.
    fn rank_count(&self) -> u64;

    /// The number of `state`. One that is not below [`rank_count`](Self::rank_count) gives
    /// [`BrokenContract`](crate::ErrorKind::BrokenContract).
    fn rank(&self, state: &Self::State) -> u64;
}

/// A rank gives its state back. Unlocks [`TwoBitBfs`](crate::TwoBitBfs).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot turn a rank back into a state",
    note = "give the range of each field with `.within((0..width, 0..height))`, or `.within_by(..)` for a struct",
    note = "or implement `Unrank` (`unrank`, the inverse of `Rank::rank`)",
    note = "`ranked` drops `Unrank`, since it replaces the ranks"
)]
pub trait Unrank: Rank {
    /// The state with this rank. Engines pass the ranks of states that they have reached. Only
    /// [`look_backwards`](crate::TwoBitBfs::look_backwards) tries others, and for a rank that no state has, any
    /// state will then do.
    fn unrank(&self, rank: u64) -> Self::State;
}

/// A state fits in an integer. Unlocks [`Packed`](crate::visited::Packed) and the disk and cluster
/// engines.
///
/// Different states must have different keys; [`check::pack`](crate::check::pack) tests that.
/// Every value is allowed as a key, zero and the maximum too.
/// [`within`](StateSpace::within) writes this trait for you, from the ranges of a state's fields.
#[diagnostic::on_unimplemented(
    message = "the states of `{Self}` have no integer keys",
    note = "give the range of each field with `.within((0..width, 0..height))`, or `.within_by(..)` for a struct",
    note = "or implement `Pack` (`Key`, `pack` and `unpack`) on a type of your own, or use a set that needs nothing, such as `Hashed`"
)]
pub trait Pack: StateSpace {
    /// `u32`, `u64` or `u128`.
    type Key: Key;

    /// The key of `state`.
    fn pack(&self, state: &Self::State) -> Self::Key;

    /// The state with this key. Searches go on from it, so it must have every field that moves or goals read,
    /// even one that `Eq` ignores.
    fn unpack(&self, key: Self::Key) -> Self::State;

    /// How many low bits of a key are used; all of them by default. A tight figure can halve the
    /// memory of [`Packed`](crate::visited::Packed). A wider key gives
    /// [`BrokenContract`](crate::ErrorKind::BrokenContract).
    fn key_bits(&self) -> u32 {
        <Self::Key as Word>::WIDTH
    }
}

/// The integers that can be a [`Pack::Key`]: `u32`, `u64` and `u128`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key",
    note = "a key is a `u32`, a `u64` or a `u128`"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "Word")]
pub trait Key: Word + Copy + Ord + Hash + Debug + Into<u128> + Send + Sync + 'static {}

impl Key for u32 {}
impl Key for u64 {}
impl Key for u128 {}

/// Some states are alike for every purpose. Unlocks [`Canonical`](crate::visited::Canonical).
///
/// States with the same canonical form must agree on the canonical forms of their successors, on what
/// those moves cost, and on being a goal. [`check::symmetric`](crate::check::symmetric) tests the
/// successors, and [`check::symmetric_goal`](crate::check::symmetric_goal) the goal.
#[diagnostic::on_unimplemented(
    message = "`{Self}` declares no symmetry",
    note = "call `.symmetric(|state| ..)` with a closure that picks one state of each class, or implement `Symmetric` (`canonical`)",
    note = "`weighted` and `filter_moves` drop `Symmetric`, since their closures may tell alike states apart; call `.symmetric(..)` after them",
    note = "`eager` drops it too; see its docs for when it may be declared again"
)]
pub trait Symmetric: StateSpace {
    /// The one state that stands for all those like `state`.
    fn canonical(&self, state: &Self::State) -> Self::State;
}

/// Every move can be undone by one move. Unlocks [`BidirectionalBfs`](crate::BidirectionalBfs),
/// [`Bfs::forget_old_layers`](crate::Bfs::forget_old_layers),
/// [`TwoBitBfs::table`](crate::TwoBitBfs::table) and [`look_backwards`](crate::TwoBitBfs::look_backwards).
///
/// A false claim can give wrong answers; [`check::undirected`](crate::check::undirected) tests it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not known to be undirected",
    note = "if every move can be undone by one move, call `.undirected()`, or write `impl Undirected for .. {{}}`",
    note = "`filter_moves` and `eager` drop `Undirected`, since they may close a move in one direction only",
    note = "if not, `BidirectionalBfs::directed` takes a second space with the moves turned round"
)]
pub trait Undirected: StateSpace {}

/// Moves have costs. Unlocks [`Dijkstra`](crate::Dijkstra), [`AStar`](crate::AStar) and
/// [`IdaStar`](crate::IdaStar).
#[diagnostic::on_unimplemented(
    message = "the moves of `{Self}` have no costs",
    note = "call `.weighted(|from, action, to| cost)`, implement `Weighted` (`Cost` and `cost`), or make the space with `from_weighted_fn`"
)]
pub trait Weighted: StateSpace {
    /// An integer, a float, a `Duration`, a pair or a [`Cost`] of your own.
    type Cost: Cost;

    /// The cost of the move `action` from `from` to `to`. It must be finite, and except for
    /// [`BellmanFord`](crate::BellmanFord) not negative.
    ///
    /// A search gives [`InvalidCost`](crate::ErrorKind::InvalidCost) for a bad cost that it meets. It
    /// cannot know of one beyond the states that it needs, where a negative cost could hide a cheaper path.
    fn cost(&self, from: &Self::State, action: &Self::Action, to: &Self::State) -> Self::Cost;
}
