//! The questions that a [walk](super::walk) answers.

use alloc::vec::Vec;
use core::convert::identity;

use super::walk::{DfsWalk, Event};
use crate::answer::{Cycle, Path};
use crate::engine::question::{Halt, Question};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, Charge, FREE_BIT, List};
use crate::visited::WholeKeying;

const FOUND: Result<bool, Halt> = Err(Halt::Found(()));

#[inline(always)]
pub(super) fn find<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
    mut goal: impl FnMut(&S::State) -> bool,
) -> Result<Option<Path<S::State, S::Action>>> {
    let (walk, is_found) = DfsWalk::run(
        question.reborrow(),
        identity,
        #[inline(always)]
        |event, nodes, _| {
            let Event::Enter(node) = event else { return Ok(true) };
            nodes[node].data = true;
            if goal(&nodes[node].item) { FOUND } else { Ok(true) }
        },
    )?;
    is_found.then(|| walk.path(question.space, 0..usize::MAX, None, question.meter)).transpose()
}

/// A move to a state on the current path closes a cycle.
pub(super) fn find_cycle<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
) -> Result<Option<Cycle<S::State, S::Action>>> {
    // The mark of a state that has been entered tells whether it is on the path.
    let (mut walk, _) = DfsWalk::run(
        question.reborrow(),
        identity,
        #[inline(always)]
        |event, nodes, _| {
            match event {
                Event::Enter(node) => nodes[node].data = Some(true),
                Event::Edge { to, .. } if nodes[to].data == Some(true) => return FOUND,
                Event::Edge { .. } => {}
                Event::Leave(node) => nodes[node].data = Some(false),
            }
            Ok(true)
        },
    )?;
    // A state's ancestors are all entered before it is expanded, so a move back is seen at once.
    let Some(back) = walk.last_move.take() else { return Ok(None) };
    let (Question { space, meter, .. }, joint) = (question, walk.position(back.1));
    let stem = walk.path(space, 0..joint + 1, None, meter)?;
    Ok(Some(Cycle::new(stem, walk.path(space, joint..usize::MAX, Some(back), meter)?)))
}

/// Tarjan's algorithm. A state's mark is its low link: the lowest position on the stack, counted from 1,
/// that it is known to reach. Once it has a component, the mark is that component's number above all
/// positions, so that a move into it lowers no low link.
pub(super) fn strong_components<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
) -> Result<Vec<Vec<S::State>>> {
    const FINISHED: u32 = FREE_BIT;
    // The entered states that have no component yet, and the size of each finished component.
    let budget = &question.meter.budget;
    let (mut stack, mut sizes) = (List::new(budget), List::<usize>::new(budget));
    let (walk, _) = DfsWalk::<_, u32, ()>::run(
        question.reborrow(),
        drop,
        #[inline(always)]
        |event, nodes, meter| {
            match event {
                Event::Enter(node) => {
                    stack.push(node)?;
                    nodes[node].data = stack.len() as u32;
                }
                Event::Edge { from, to } => nodes[from].data = nodes[from].data.min(nodes[to].data),
                // It reaches nothing below itself, so it and all above it are a component.
                Event::Leave(node) if stack[nodes[node].data as usize - 1] == node => {
                    let (first, len) = (nodes[node].data as usize - 1, stack.len());
                    for (step, member) in stack.drain(first..).enumerate() {
                        meter.pace(step)?;
                        nodes[member].data = FINISHED + sizes.len() as u32;
                    }
                    sizes.push(len - first)?;
                }
                Event::Leave(_) => {}
            }
            Ok(true)
        },
    )?;
    let (mut records, meter) = (walk.into_records(), question.meter);
    drop(stack);

    // A component is finished after all those that it leads to, so the last comes first.
    let (mut components, mut charge) =
        (List::with_capacity(sizes.len(), &meter.budget)?, Charge::new(&meter.budget));
    for &size in sizes.iter().rev() {
        meter.pace(components.len())?;
        let mut component = Vec::new();
        charge.reserve_exact(&mut component, size)?;
        components.push(component)?;
    }
    for (step, record) in records.drain(..).enumerate() {
        meter.pace(step)?;
        components[sizes.len() - 1 - (record.data - FINISHED) as usize].push(record.item);
    }
    Ok(components.into_vec())
}

/// The paths from a state that have been counted so far.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(Rust, packed(4))]
struct Count {
    paths: u128,
    phase: Phase,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Phase {
    #[default]
    Unentered,
    OnPath,
    OnPathAndCycle,
    Finished,
}

/// The paths from a state are the sum of those from its successors.
///
/// A move back to a state on the path adds nothing, but shows that state to lie on a cycle. If it also
/// reaches a goal, the paths are endless. No such case is missed: in a strong component with a cycle,
/// the state entered first has a move back to it, and gathers the counts of all the others.
pub(super) fn count_paths<S: StateSpace>(
    mut question: Question<S, impl WholeKeying<S>>,
    mut goal: impl FnMut(&S::State) -> bool,
) -> Result<Option<u128>> {
    let (walk, is_uncountable) = DfsWalk::<_, Count, ()>::run(
        question.reborrow(),
        drop,
        #[inline(always)]
        |event, nodes, _| {
            match event {
                Event::Enter(node) if goal(&nodes[node].item) => {
                    nodes[node].data = Count { paths: 1, phase: Phase::Finished };
                    return Ok(false);
                }
                Event::Enter(node) => nodes[node].data.phase = Phase::OnPath,
                Event::Edge { from, to } if nodes[to].data.phase == Phase::Finished => {
                    let Some(sum) = { nodes[from].data.paths }.checked_add(nodes[to].data.paths)
                    else {
                        return FOUND;
                    };
                    nodes[from].data.paths = sum;
                }
                Event::Edge { to, .. } => nodes[to].data.phase = Phase::OnPathAndCycle,
                Event::Leave(node) => match nodes[node].data {
                    Count { paths: 1.., phase: Phase::OnPathAndCycle } => return FOUND,
                    _ => nodes[node].data.phase = Phase::Finished,
                },
            }
            Ok(true)
        },
    )?;
    let mut total = Some(0_u128).filter(|_| !is_uncountable);
    for (step, start) in walk.nodes.records()[..walk.starts].iter().enumerate() {
        question.meter.pace(step)?;
        total = total.and_then(|total| total.checked_add(start.data.paths));
    }
    Ok(total)
}
