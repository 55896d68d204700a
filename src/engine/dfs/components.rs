//! Tarjan's strongly connected components.

use alloc::vec::Vec;

use super::marks::Marked;
use super::visitor::Visitor;
use super::walk::DfsWalk;
use crate::engine::support::control::Starts;
use crate::engine::support::halt::Halt;
use crate::engine::support::meter::Meter;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, Node};

/// A mark is a position on the stack, or this plus the number of a finished component. That is above
/// every position, so a move into a finished component lowers no low link.
const FINISHED: u32 = 1 << 31;

#[derive(Default)]
struct Tarjan {
    /// The states that have been entered and have no component yet.
    stack: Vec<Node>,
    /// The size of each finished component. A component is finished after all those that it leads to.
    sizes: Vec<u32>,
}

impl<S: StateSpace> Visitor<S> for Tarjan {
    type Mark = u32;
    /// The low link: the lowest position on the stack that the state is known to reach.
    type Tally = u32;
    type Label = ();

    const UNENTERED: u32 = u32::MAX;

    #[inline(always)]
    fn is_unentered(&mark: &u32) -> bool {
        mark == u32::MAX
    }

    fn label(_: S::Action) {}

    #[inline(always)]
    fn enter(
        &mut self,
        node: Node,
        entry: &mut Marked<S::State, u32>,
        meter: &mut Meter,
    ) -> Result<Option<u32>> {
        entry.mark = self.stack.len() as u32;
        meter.budget.push(&mut self.stack, node)?;
        Ok(Some(entry.mark))
    }

    #[inline(always)]
    fn gather(low_link: &mut u32, to: &mut u32) -> Result<(), Halt> {
        *low_link = (*low_link).min(*to);
        Ok(())
    }

    #[inline(always)]
    fn leave(
        &mut self,
        node: Node,
        low_link: u32,
        entries: &mut [Marked<S::State, u32>],
        meter: &mut Meter,
    ) -> Result<(), Halt> {
        let mark = &mut entries[node as usize].mark;
        if low_link < *mark {
            *mark = low_link;
            return Ok(());
        }
        // It reaches nothing below itself, so it and all above it are a component.
        let members = &self.stack[low_link as usize..];
        for (n, &member) in members.iter().enumerate() {
            meter.pace(n)?;
            entries[member as usize].mark = FINISHED + self.sizes.len() as u32;
        }
        meter.budget.push(&mut self.sizes, members.len() as u32)?;
        self.stack.truncate(low_link as usize);
        Ok(())
    }
}

pub(super) fn strong_components<S: StateSpace>(
    space: &S,
    starts: &Starts<S::State>,
    meter: &mut Meter,
) -> Result<Vec<Vec<S::State>>> {
    let (mut walk, mut tarjan) = (DfsWalk::new(space, starts, meter)?, Tarjan::default());
    walk.run(space, &mut tarjan, meter)?;
    meter.budget.free(tarjan.stack);
    group(walk.into_entries(meter), &tarjan.sizes, meter)
}

/// Moves each state into its component, with the component that was finished last in front.
fn group<T>(entries: Vec<Marked<T, u32>>, sizes: &[u32], meter: &mut Meter) -> Result<Vec<Vec<T>>> {
    let mut components = Vec::new();
    meter.budget.reserve_exact(&mut components, sizes.len())?;
    for &size in sizes.iter().rev() {
        meter.pace(components.len())?;
        let mut component = Vec::new();
        meter.budget.reserve_exact(&mut component, size as usize)?;
        components.push(component);
    }
    for (n, Marked { state, mark }) in entries.into_iter().enumerate() {
        meter.pace(n)?;
        components[sizes.len() - 1 - (mark - FINISHED) as usize].push(state);
    }
    Ok(components)
}
