//! Counting paths: those from a state are the sum of those from its successors.
//!
//! A move back to a state on the path adds nothing, but shows that state to lie on a cycle. If it also
//! reaches a goal, the paths are endless. No such case is missed: in a strong component with a cycle,
//! the state entered first has a move back to it, and gathers the counts of all the others.

use super::marks::Marked;
use super::visitor::Visitor;
use super::walk::DfsWalk;
use crate::engine::support::control::Starts;
use crate::engine::support::halt::Halt;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, Node};

#[derive(Clone, Copy)]
enum CountMark {
    Unentered,
    OnPath,
    OnPathAndCycle,
    /// The bytes of a `u128`, whose alignment would pad every entry.
    Counted([u8; 16]),
}

/// Holds the goal. It ends the walk when the paths prove endless or too many.
struct PathCounter<G>(G);

/// Adds the paths from `to` to `count`.
#[inline(always)]
fn add_paths(count: &mut u128, to: &mut CountMark) -> Result<(), Halt> {
    match *to {
        CountMark::Counted(paths) => {
            *count = count.checked_add(u128::from_ne_bytes(paths)).ok_or(Halt::Found(()))?;
        }
        _ => *to = CountMark::OnPathAndCycle,
    }
    Ok(())
}

impl<S: StateSpace, G: FnMut(&S::State) -> bool> Visitor<S> for PathCounter<G> {
    type Mark = CountMark;
    type Tally = u128;
    type Label = ();

    const UNENTERED: CountMark = CountMark::Unentered;

    #[inline(always)]
    fn is_unentered(mark: &CountMark) -> bool {
        matches!(mark, CountMark::Unentered)
    }

    fn label(_: S::Action) {}

    #[inline(always)]
    fn enter(
        &mut self,
        _: Node,
        entry: &mut Marked<S::State, CountMark>,
        meter: &mut Meter,
    ) -> Result<Option<u128>> {
        if self.0(&entry.state) {
            meter.tick()?;
            entry.mark = CountMark::Counted(1_u128.to_ne_bytes());
            return Ok(None);
        }
        entry.mark = CountMark::OnPath;
        Ok(Some(0))
    }

    #[inline(always)]
    fn gather(count: &mut u128, to: &mut CountMark) -> Result<(), Halt> {
        add_paths(count, to)
    }

    #[inline(always)]
    fn leave(
        &mut self,
        node: Node,
        count: u128,
        entries: &mut [Marked<S::State, CountMark>],
        _: &mut Meter,
    ) -> Result<(), Halt> {
        let mark = &mut entries[node as usize].mark;
        if matches!(mark, CountMark::OnPathAndCycle) && count > 0 {
            return Err(Halt::Found(()));
        }
        *mark = CountMark::Counted(count.to_ne_bytes());
        Ok(())
    }
}

pub(super) fn count_paths<S: StateSpace>(
    space: &S,
    starts: &Starts<S::State>,
    goal: impl FnMut(&S::State) -> bool,
    meter: &mut Meter,
) -> Result<Option<u128>> {
    let mut walk = DfsWalk::new(space, starts, meter)?;
    if walk.run(space, &mut PathCounter(goal), meter)? {
        return Ok(None);
    }
    let mut total = 0;
    for (n, start) in walk.nodes.entries_mut()[..walk.starts].iter_mut().enumerate() {
        meter.pace(n)?;
        if add_paths(&mut total, &mut start.mark).is_err() {
            return Ok(None);
        }
    }
    Ok(Some(total))
}
