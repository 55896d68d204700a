//! What a question does at each event of a depth-first walk.

use super::marks::Marked;
use crate::engine::support::halt::Halt;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::Node;

/// One question's part in a walk. `Halt::Found` from any method ends the walk.
pub(super) trait Visitor<S: StateSpace> {
    /// What is known of each state.
    type Mark: Copy;
    /// What a state on the path has gathered from its successors so far.
    type Tally: Copy;
    /// What is kept of an action.
    type Label;

    /// The mark of a state that has been found but not entered.
    const UNENTERED: Self::Mark;

    fn is_unentered(mark: &Self::Mark) -> bool;

    fn label(action: S::Action) -> Self::Label;

    /// Marks a state as entered. Without a tally it is finished at once, and not expanded.
    fn enter(
        &mut self,
        node: Node,
        entry: &mut Marked<S::State, Self::Mark>,
        meter: &mut Meter,
    ) -> Result<Option<Self::Tally>>;

    /// Sees a move to a state that is on the path or finished. The move by which a state was entered
    /// comes once that state is finished.
    fn gather(tally: &mut Self::Tally, to: &mut Self::Mark) -> Result<(), Halt>;

    /// Finishes a state whose moves have all been gathered.
    fn leave(
        &mut self,
        node: Node,
        tally: Self::Tally,
        entries: &mut [Marked<S::State, Self::Mark>],
        meter: &mut Meter,
    ) -> Result<(), Halt>;
}
