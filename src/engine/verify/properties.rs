//! The claims that `verify` checks.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::type_name;
use core::fmt;
use core::hash::Hash;

use crate::error::{Error, Result};

/// Named claims about a space, for [`Bfs::verify`](crate::Bfs::verify).
///
/// `always`, `sometimes` and `no_deadlock` are about the reachable states. `eventually`, `leads_to` and
/// `always_can_reach` are **liveness** properties, about what must or can still happen. A *run* sets out from
/// a start and goes on for ever, or stops in a state with no move. A move to the same state is a move,
/// and a run cannot stand still in any other way.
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
pub struct Properties<'p, T, F = ()> {
    pub(super) list: Vec<Property<'p, T>>,
    pub(super) stops_at_first_failure: bool,
    pub(super) fairness: F,
    /// Whether the closure of `weakly_fair` seems to say that some actions are no process's.
    has_optional_process: bool,
}

/// How fair a run must be to an action, for [`Properties::fair`].
///
/// Actions with equal values form a *group*, such as the moves of one process. So `Weak(1)` and `Strong(1)` are
/// two groups. Any one action of a group is a move of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fair<K> {
    /// A lap counts only if this group moves in it, or has no move in *some* state of it.
    Weak(K),
    /// A lap counts only if this group moves in it, or has no move in *any* state of it.
    Strong(K),
    /// A lap may pass this action over for ever, as it may a crash or the loss of a message.
    No,
}

impl<K> Fair<K> {
    pub(super) fn without_key(&self) -> Fair<()> {
        match self {
            Self::Weak(_) => Fair::Weak(()),
            Self::Strong(_) => Fair::Strong(()),
            Self::No => Fair::No,
        }
    }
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
}

impl PropertyKind {
    pub(crate) fn is_liveness(self) -> bool {
        matches!(self, Self::Eventually | Self::LeadsTo | Self::AlwaysCanReach)
    }
}

pub(crate) struct Property<'p, T> {
    pub(crate) name: String,
    pub(crate) kind: PropertyKind,
    /// Whether a state settles it: a counter-example, or for `sometimes` an example. For liveness, whether
    /// it is an awaited state.
    pub(crate) is_witness: Test<'p, T>,
    /// For `leads_to`, whether the wait begins at a state.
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
            has_optional_process: false,
        }
    }

    /// Leaves out the runs that neglect a process for ever, where `process` tells whose move an action is.
    /// A lap then counts only if each process that has a move in every state of it also moves in it.
    ///
    /// It means [`fair`](Self::fair) with `Fair::Weak(process(action))`, so *every* action is some process's,
    /// and a process that is blocked now and then can still starve. For an action that need never happen, use
    /// `fair`. A closure that returns an `Option` or a [`Fair`] makes `verify` give
    /// [`InvalidInput`](crate::ErrorKind::InvalidInput).
    pub fn weakly_fair<A, K: Eq + Hash, F: Fn(&A) -> K>(self, process: F) -> Properties<'p, T, F> {
        // No bound can rule these types out.
        let has_optional_process =
            [family::<Option<()>>(), family::<Fair<()>>()].contains(&family::<K>());
        Properties { has_optional_process, ..self.with_fairness(process) }
    }

    /// Leaves out the runs that are unfair to a group of actions, where `group` tells how fair a run must be
    /// to an action. This bears on `eventually` and `leads_to`.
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
    ) -> Properties<'p, T, impl Fairness<A> + use<T, A, K, F>> {
        self.with_fairness(ByGroup(group))
    }

    fn with_fairness<F>(self, fairness: F) -> Properties<'p, T, F> {
        let Self { list, stops_at_first_failure, has_optional_process, fairness: () } = self;
        Properties { list, stops_at_first_failure, fairness, has_optional_process }
    }
}

/// The name of a type, without its parameters or a reference to it.
fn family<K>() -> Option<&'static str> {
    type_name::<K>().trim_start_matches('&').split('<').next()
}

impl<'p, T, F> Properties<'p, T, F> {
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

impl<T> Default for Properties<'_, T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, F> fmt::Debug for Properties<'_, T, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.list.iter().map(|property| &property.name)).finish()
    }
}

/// The last type of [`Properties`] for a space with actions `A`: `()`, the closure that was given to
/// [`weakly_fair`](Properties::weakly_fair), or what [`fair`](Properties::fair) makes of its own. The trait is
/// sealed.
#[diagnostic::on_unimplemented(
    message = "the closure of `fair` or `weakly_fair` must take a `&{A}`, which is an action of this space"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
pub trait Fairness<A>: Grouping<A> {}

impl<A, F: Grouping<A>> Fairness<A> for F {}

pub(super) trait Grouping<A> {
    type Key: Eq + Hash;

    /// The group of `action`, if runs must be fair.
    fn group(&self, action: &A) -> Option<Fair<Self::Key>>;
}

impl<A> Grouping<A> for () {
    type Key = ();

    fn group(&self, _: &A) -> Option<Fair<()>> {
        None
    }
}

impl<A, K: Eq + Hash, F: Fn(&A) -> K> Grouping<A> for F {
    type Key = K;

    fn group(&self, action: &A) -> Option<Fair<K>> {
        Some(Fair::Weak(self(action)))
    }
}

/// The closure that was given to `fair`.
struct ByGroup<F>(F);

impl<A, K: Eq + Hash, F: Fn(&A) -> Fair<K>> Grouping<A> for ByGroup<F> {
    type Key = K;

    fn group(&self, action: &A) -> Option<Fair<K>> {
        Some(self.0(action))
    }
}
