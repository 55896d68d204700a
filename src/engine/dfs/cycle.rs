//! Finding a cycle: a move to a state on the current path closes one.

use super::marks::Marked;
use super::visitor::Visitor;
use super::walk::DfsWalk;
use crate::answer::{Cycle, Path};
use crate::engine::support::control::Starts;
use crate::engine::support::halt::Halt;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::Node;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Colour {
    Unentered,
    OnPath,
    Finished,
}

struct CycleFinder;

impl<S: StateSpace> Visitor<S> for CycleFinder {
    type Mark = Colour;
    type Tally = ();
    type Label = S::Action;

    const UNENTERED: Colour = Colour::Unentered;

    #[inline(always)]
    fn is_unentered(&colour: &Colour) -> bool {
        colour == Colour::Unentered
    }

    #[inline(always)]
    fn label(action: S::Action) -> S::Action {
        action
    }

    #[inline(always)]
    fn enter(
        &mut self,
        _: Node,
        entry: &mut Marked<S::State, Colour>,
        _: &mut Meter,
    ) -> Result<Option<()>> {
        entry.mark = Colour::OnPath;
        Ok(Some(()))
    }

    #[inline(always)]
    fn gather((): &mut (), to: &mut Colour) -> Result<(), Halt> {
        if *to == Colour::OnPath { Err(Halt::Found(())) } else { Ok(()) }
    }

    #[inline(always)]
    fn leave(
        &mut self,
        node: Node,
        (): (),
        entries: &mut [Marked<S::State, Colour>],
        _: &mut Meter,
    ) -> Result<(), Halt> {
        entries[node as usize].mark = Colour::Finished;
        Ok(())
    }
}

pub(super) fn find_cycle<S: StateSpace>(
    space: &S,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Option<Cycle<S::State, S::Action>>> {
    let mut walk = DfsWalk::new(space, starts, meter)?;
    walk.run(space, &mut CycleFinder, meter)?;
    // A state's ancestors are all entered before it is expanded, so a move back is seen at once.
    let Some((back, joint)) = walk.last_move else { return Ok(None) };
    let state = |node: Node| walk.nodes.entries()[node as usize].state.clone();
    let stem_len = walk.path.iter().take_while(|open| open.node != joint).count() + 1;
    let mut steps = walk.path.into_iter().map(|open| (open.label, state(open.node)));
    let stem = Path::collect(steps.by_ref().take(stem_len), meter)?;
    let lap = [(None, state(joint))].into_iter().chain(steps).chain([(Some(back), state(joint))]);
    Ok(Some(Cycle::new(stem, Path::collect(lap, meter)?)))
}
