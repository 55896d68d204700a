//! The claims that `verify` checks.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;
use core::fmt;
use core::hash::Hash;

use super::fairness::{ByGroup, Fair, Fairness};
use super::on_moves::{MoveProperties, MoveTest, OnMoves};
use crate::error::{Error, Result};

/// Named claims about a space, for `verify`.
///
/// | Claims about | Methods | Checked by |
/// |---|---|---|
/// | the reachable states | `always`, `sometimes`, `no_deadlock` | every engine that has `verify` |
/// | their moves | `always_move`, `sometimes_move`, `no_failure` | [`Bfs`](crate::Bfs::verify), [`Dfs`](crate::Dfs::verify), [`RandomWalks`](crate::RandomWalks::verify) |
/// | what must or can still happen (**liveness**) | `eventually`, `leads_to`, `eventually_always`, `always_can_reach` | `Bfs` |
///
/// An engine that cannot check a property names it in an [`InvalidInput`](crate::ErrorKind::InvalidInput).
///
/// A *run* sets out from a start and goes on for ever, or stops in a state with no move. A move to the same state is a
/// move, and a run cannot stand still in any other way.
///
/// Write out the type of the first closure's argument, which the compiler cannot infer here. The
/// closures are `Sync`, so that the same properties serve `parallel`.
///
/// ```
/// use state_space_search::{Bfs, Properties, from_moves};
///
/// // One process counts to three, while the other only ever looks on.
/// let system = from_moves(0, |&count, emit| {
///     emit("counter", 3.min(count + 1));
///     emit("watcher", count);
/// });
/// let properties = || Properties::new().eventually("three", |&count: &u32| count == 3);
///
/// let report = Bfs::new(&system).verify(properties())?;
/// assert_eq!(report.lasso("three").unwrap().lap().actions(), ["watcher"]);
/// assert!(Bfs::new(&system).verify(properties().weakly_fair(|&process| process))?.holds());
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[must_use]
pub struct Properties<'p, T, F = (), M = ()> {
    pub(super) list: Vec<Property<'p, T>>,
    pub(super) stops_at_first_failure: bool,
    pub(super) fairness: F,
    pub(super) on_moves: M,
    /// Whether the closure of `weakly_fair` seems to say that some actions are no process's.
    has_optional_process: bool,
}

type Test<'p, T> = Box<dyn Fn(&T) -> bool + Send + Sync + 'p>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PropertyKind {
    Always,
    Sometimes,
    NoDeadlock,
    Eventually,
    LeadsTo,
    AlwaysCanReach,
    EventuallyAlways,
    AlwaysMove,
    SometimesMove,
    NoFailure,
}

impl PropertyKind {
    pub(crate) fn is_liveness(self) -> bool {
        matches!(
            self,
            Self::Eventually | Self::LeadsTo | Self::AlwaysCanReach | Self::EventuallyAlways
        )
    }

    pub(crate) fn is_on_moves(self) -> bool {
        matches!(self, Self::AlwaysMove | Self::SometimesMove)
    }

    /// Whether a witness proves it, and does not disprove it.
    pub(super) fn wants_example(self) -> bool {
        matches!(self, Self::Sometimes | Self::SometimesMove)
    }
}

pub(crate) struct Property<'p, T> {
    pub(crate) name: String,
    pub(crate) kind: PropertyKind,
    /// Whether a state settles it: a counter-example, or for `sometimes` an example. For liveness, whether
    /// it is an awaited state. No state passes for a property that is settled by an expansion.
    pub(crate) is_witness: Test<'p, T>,
    /// For `leads_to`, whether the wait begins at a state. For `eventually_always`, whether a run must not stay there.
    pub(super) begins_wait: Option<Test<'p, T>>,
}

impl<T> Property<'_, T> {
    /// Whether its tests say the same of both states.
    pub(super) fn judges_alike(&self, one: &T, other: &T) -> bool {
        self.begins_wait.iter().chain([&self.is_witness]).all(|test| test(one) == test(other))
    }
}

impl<'p, T> Properties<'p, T> {
    /// No properties yet.
    pub fn new() -> Self {
        Self {
            list: Vec::new(),
            stops_at_first_failure: false,
            fairness: (),
            on_moves: (),
            has_optional_process: false,
        }
    }
}

impl<'p, T, M> Properties<'p, T, (), M> {
    /// Leaves out the runs that neglect a process for ever, where `process` tells whose move an action is.
    /// A lap then counts only if each process that has a move in every state of it also moves in it.
    ///
    /// It means [`fair`](Self::fair) with `Fair::Weak(process(action))`, so *every* action is some process's,
    /// and a process that is blocked now and then can still starve. For an action that need never happen, use
    /// `fair`. A closure that returns an `Option` or a [`Fair`] makes `verify` give
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn weakly_fair<A, K: Eq + Hash, F: Fn(&A) -> K>(
        self,
        process: F,
    ) -> Properties<'p, T, F, M> {
        // No bound can rule these types out.
        let has_optional_process =
            [family::<Option<()>>(), family::<Fair<()>>()].contains(&family::<K>());
        Properties { has_optional_process, ..self.with_fairness(process) }
    }

    /// Leaves out the runs that are unfair to a group of actions, where `group` tells how fair a run must be
    /// to an action. This bears on `eventually`, `leads_to` and `eventually_always`.
    ///
    /// Fairness only chooses among moves. A run does not stop in a state that has one, even if it is
    /// [`Fair::No`], so give a state that may idle a move to itself. Such a move counts as a move of its group,
    /// which in TLA+ it does not; [`filter_moves(|a, _, b| a != b)`](crate::StateSpace::filter_moves) takes them
    /// all away.
    ///
    /// **Time:** about linear in the moves and the lap. Strong groups can take more passes over the moves: at
    /// worst one for each group, or about the square root of the number of moves if that is less.
    ///
    /// ```
    /// use state_space_search::{Bfs, Fair, Properties, from_moves};
    ///
    /// let channel = from_moves("ready", |&now, emit| match now {
    ///     "ready" => emit("send", "sent"),
    ///     "sent" => {
    ///         emit("lose", "ready");
    ///         emit("deliver", "delivered");
    ///     }
    ///     _ => {}
    /// });
    /// let arrives = |delivery| {
    ///     let properties = Properties::new()
    ///         .eventually("arrives", |&now| now == "delivered")
    ///         .fair(|&action| if action == "deliver" { delivery } else { Fair::No });
    ///     Bfs::new(&channel).verify(properties)
    /// };
    ///
    /// // Delivery is possible again and again, but not all the time.
    /// assert!(!arrives(Fair::Weak("delivery"))?.holds());
    /// assert!(arrives(Fair::Strong("delivery"))?.holds());
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn fair<A, K: Eq + Hash, F: Fn(&A) -> Fair<K>>(
        self,
        group: F,
    ) -> Properties<'p, T, impl Fairness<A> + use<T, M, A, K, F>, M> {
        self.with_fairness(ByGroup(group))
    }

    fn with_fairness<F>(self, fairness: F) -> Properties<'p, T, F, M> {
        let Self { list, stops_at_first_failure, on_moves, has_optional_process, fairness: () } =
            self;
        Properties { list, stops_at_first_failure, fairness, on_moves, has_optional_process }
    }
}

/// The name of a type, without its parameters or a reference to it.
fn family<K>() -> Option<&'static str> {
    type_name::<K>().trim_start_matches('&').split('<').next()
}

impl<'p, T, F, M> Properties<'p, T, F, M> {
    /// Claims that every reachable state passes `test`. A trace leads to one that does not.
    pub fn always(
        self,
        name: impl Into<String>,
        test: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        self.with(name.into(), PropertyKind::Always, Box::new(move |state| !test(state)), None)
    }

    /// Claims that some reachable state passes `test`. A trace leads to one that does.
    pub fn sometimes(
        self,
        name: impl Into<String>,
        test: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        self.with(name.into(), PropertyKind::Sometimes, Box::new(test), None)
    }

    /// Claims that every reachable state has a move or passes `is_final`. A trace leads to one that
    /// is stuck. The property is named `"no deadlock"`.
    pub fn no_deadlock(self, is_final: impl Fn(&T) -> bool + Send + Sync + 'p) -> Self {
        let is_witness = Box::new(move |state: &T| !is_final(state));
        self.with("no deadlock".into(), PropertyKind::NoDeadlock, is_witness, None)
    }

    /// Claims that every move out of a reachable state passes `test(from, action, to)`. A trace ends with one that
    /// does not. This and `sometimes_move` change the type of the properties; see [`OnMoves`].
    ///
    /// ```
    /// use state_space_search::{Bfs, Properties, from_moves};
    ///
    /// let clock = from_moves(0_u8, |&time, emit| emit("tick", (time + 1) % 3));
    /// let properties = Properties::new()
    ///     .always_move("time goes on", |from: &u8, _, to| to > from)
    ///     .sometimes_move("it ticks", |_, &action, _| action == "tick");
    /// let report = Bfs::new(&clock).verify(properties)?;
    /// assert_eq!(report.trace("time goes on").unwrap().states(), [0, 1, 2, 0]);
    /// assert_eq!(report.trace("it ticks").unwrap().len(), 1);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn always_move<A>(
        self,
        name: impl Into<String>,
        test: impl Fn(&T, &A, &T) -> bool + Send + Sync + 'p,
    ) -> Properties<'p, T, F, OnMoves<'p, T, A>>
    where
        M: MoveProperties<'p, T, A>,
    {
        let is_witness = move |from: &T, action: &A, to: &T| !test(from, action, to);
        self.with_move_test(name.into(), PropertyKind::AlwaysMove, is_witness)
    }

    /// Claims that some move out of a reachable state passes `test(from, action, to)`, which shows that a rule is ever
    /// used. A trace ends with one that does.
    pub fn sometimes_move<A>(
        self,
        name: impl Into<String>,
        test: impl Fn(&T, &A, &T) -> bool + Send + Sync + 'p,
    ) -> Properties<'p, T, F, OnMoves<'p, T, A>>
    where
        M: MoveProperties<'p, T, A>,
    {
        self.with_move_test(name.into(), PropertyKind::SometimesMove, test)
    }

    /// Claims that the space neither gives an `Err` nor panics when it is asked for the moves of a reachable state. A
    /// trace leads to a state for which it does. The property is named `"no failure"`.
    ///
    /// A failure ends the search, and [`stopped_by`](crate::Verification::stopped_by) has its message. A panic is caught only
    /// with the `std` feature and where panics unwind. It is printed as usual, and again whenever a trace is replayed to it.
    /// A panic in a property's own test is not caught.
    ///
    /// ```
    /// use state_space_search::{Bfs, Properties, from_fn};
    ///
    /// let queue = from_fn(0_usize, |&len| {
    ///     assert!(len < 3, "the queue has overflowed");
    ///     [len + 1]
    /// });
    /// let report = Bfs::new(&queue).verify(Properties::new().no_failure())?;
    /// assert_eq!(report.trace("no failure").unwrap().states(), [0, 1, 2, 3]);
    /// assert!(report.to_string().contains("the queue has overflowed"));
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    pub fn no_failure(self) -> Self {
        self.with("no failure".into(), PropertyKind::NoFailure, Box::new(|_| false), None)
    }

    /// Claims that every run meets a state that passes `awaited`. A [lasso](crate::Verification::lasso) is a
    /// run that does not.
    pub fn eventually(
        self,
        name: impl Into<String>,
        awaited: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        self.with(name.into(), PropertyKind::Eventually, Box::new(awaited), None)
    }

    /// Claims that whenever a state of a run passes `cause`, that state or a later one passes `awaited`. A
    /// [lasso](crate::Verification::lasso) is a run that is left waiting.
    pub fn leads_to(
        self,
        name: impl Into<String>,
        cause: impl Fn(&T) -> bool + Send + Sync + 'p,
        awaited: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        self.with(name.into(), PropertyKind::LeadsTo, Box::new(awaited), Some(Box::new(cause)))
    }

    /// Claims that every run comes to stay among states that pass `test`. A [lasso](crate::Verification::lasso) is a run
    /// whose lap has a state that does not, or that stops in one.
    pub fn eventually_always(
        self,
        name: impl Into<String>,
        test: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        let fails = Box::new(move |state: &T| !test(state));
        self.with(name.into(), PropertyKind::EventuallyAlways, Box::new(|_| false), Some(fails))
    }

    /// Claims that from every reachable state there is a path to one that passes `awaited`. A trace leads to
    /// a state that is cut off.
    pub fn always_can_reach(
        self,
        name: impl Into<String>,
        awaited: impl Fn(&T) -> bool + Send + Sync + 'p,
    ) -> Self {
        self.with(name.into(), PropertyKind::AlwaysCanReach, Box::new(awaited), None)
    }

    /// Ends the search at the first counter-example. Properties that are not settled by then are
    /// [`Unknown`](crate::Verdict::Unknown). Liveness is judged last, when all the states are known.
    pub fn stop_at_first_failure(mut self) -> Self {
        self.stops_at_first_failure = true;
        self
    }

    fn with(
        mut self,
        name: String,
        kind: PropertyKind,
        is_witness: Test<'p, T>,
        begins_wait: Option<Test<'p, T>>,
    ) -> Self {
        self.list.push(Property { name, kind, is_witness, begins_wait });
        self
    }

    fn with_move_test<A>(
        self,
        name: String,
        kind: PropertyKind,
        is_witness: impl Fn(&T, &A, &T) -> bool + Send + Sync + 'p,
    ) -> Properties<'p, T, F, OnMoves<'p, T, A>>
    where
        M: MoveProperties<'p, T, A>,
    {
        let test = MoveTest { property: self.list.len(), is_witness: Box::new(is_witness) };
        let Self { list, stops_at_first_failure, fairness, on_moves, has_optional_process } =
            self.with(name, kind, Box::new(|_| false), None);
        let on_moves = on_moves.and(test);
        Properties { list, stops_at_first_failure, fairness, on_moves, has_optional_process }
    }

    /// Fails with the name of the first property whose kind `is_refused`, and with the `reason`.
    pub(crate) fn refuse(&self, is_refused: fn(PropertyKind) -> bool, reason: &str) -> Result<()> {
        match self.list.iter().find(|property| is_refused(property.kind)) {
            Some(Property { name, .. }) => {
                Err(Error::invalid(format_args!("{name:?} cannot be checked, since {reason}")))
            }
            None => Ok(()),
        }
    }

    /// For an engine that keeps no moves.
    pub(crate) fn refuse_liveness(&self) -> Result<()> {
        let reason = "liveness needs every move, and this engine keeps none; use `Bfs::verify`";
        self.refuse(PropertyKind::is_liveness, reason)
    }

    pub(crate) fn has_liveness(&self) -> bool {
        self.list.iter().any(|property| property.kind.is_liveness())
    }

    pub(super) fn validate(&self) -> Result<()> {
        if self.has_optional_process {
            return Err(Error::invalid(
                "the closure of `weakly_fair` returns an `Option` or a `Fair`, so an action of no process \
                 would be forced to happen; use `fair`, with `Fair::No` for an action that need not, \
                 and `Fair::Weak(process)` for the others",
            ));
        }
        let mut names = alloc::collections::BTreeSet::new();
        match self.list.iter().find(|property| !names.insert(&property.name)) {
            Some(Property { name, .. }) => Err(Error::invalid(format_args!(
                "two properties are named {name:?}; give each its own name"
            ))),
            None if names.is_empty() => Err(Error::invalid("there is no property to verify")),
            None => Ok(()),
        }
    }
}

impl<'p, T, F, A> From<Properties<'p, T, F>> for Properties<'p, T, F, OnMoves<'p, T, A>> {
    fn from(properties: Properties<'p, T, F>) -> Self {
        let Properties { list, stops_at_first_failure, fairness, has_optional_process, .. } =
            properties;
        Self {
            list,
            stops_at_first_failure,
            fairness,
            on_moves: OnMoves(Vec::new()),
            has_optional_process,
        }
    }
}

impl<T> Default for Properties<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, F, M> fmt::Debug for Properties<'_, T, F, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list.iter().map(|property| &property.name)).finish()
    }
}
