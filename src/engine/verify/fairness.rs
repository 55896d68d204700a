//! How fair a run must be to each action.

use core::hash::Hash;

/// How fair a run must be to an action, for [`Properties::fair`](crate::Properties::fair).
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

/// The third type of [`Properties`](crate::Properties) for a space with actions `A`: `()`, the closure that was given to
/// [`weakly_fair`](crate::Properties::weakly_fair), or what [`fair`](crate::Properties::fair) makes of its own. The trait is
/// sealed.
#[diagnostic::on_unimplemented(
    message = "the closure of `fair` or `weakly_fair` must take a `&{A}`, which is an action of this space"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "Grouping")]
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
pub(super) struct ByGroup<F>(pub(super) F);

impl<A, K: Eq + Hash, F: Fn(&A) -> Fair<K>> Grouping<A> for ByGroup<F> {
    type Key = K;

    fn group(&self, action: &A) -> Option<Fair<K>> {
        Some(self.0(action))
    }
}
