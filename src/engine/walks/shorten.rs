//! Shortening a path that a random walk has found, much as by delta debugging (Zeller and Hildebrandt, 2002).
//!
//! An *attempt* leaves out some moves, and replays those of the rest that are still possible. If it comes to a goal, it is the
//! new path. Attempts leave out half of the path at first, then quarters and so on, and at last single moves until none can go.

use core::ops::Range;

use crate::answer::{Path, PathBuilder};
use crate::engine::question::Meter;
use crate::engine::verify::unless_failed;
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{List, Node, Nodes, Place, Record, ShortHash, fixed_hash};

/// The most moves that are replayed. A path of n moves, of which none can go, takes about n² to show that.
const PATIENCE: u64 = 1 << 22;

type IsGoal<'a, T> = dyn FnMut(&T, &mut Meter) -> Result<bool> + 'a;

/// A path to a goal that is no longer than `path`, on which only the last state may be one.
pub(super) fn shorten<S: StateSpace<Action: PartialEq>>(
    space: &S,
    path: Path<S::State, S::Action>,
    is_goal: &mut IsGoal<S::State>,
    meter: &mut Meter,
) -> Path<S::State, S::Action> {
    let mut shortener = Shortener { space, path, is_goal, replayed: 0 };
    // Whatever stops it, the path is a good answer as it stands. If the search goes on, it meets the same limit.
    let _ = shortener.run(meter);
    shortener.path
}

struct Shortener<'a, 'g, S: StateSpace> {
    space: &'a S,
    path: Path<S::State, S::Action>,
    is_goal: &'a mut IsGoal<'g, S::State>,
    replayed: u64,
}

/// What an attempt does where an action has several moves, none of which leads where it led before.
#[derive(Clone, Copy, PartialEq)]
enum InDoubt {
    /// This finds a shortcut to a later state, even if all actions are alike.
    Skip,
    TakeFirst,
}

impl<S: StateSpace<Action: PartialEq>> Shortener<'_, '_, S> {
    fn run(&mut self, meter: &mut Meter) -> Result<()> {
        self.cut_loops(meter)?;
        let mut stride = self.path.len().div_ceil(2);
        while stride > 0 {
            let (before, mut first) = (self.path.len(), 0);
            while first < self.path.len() && self.replayed < PATIENCE {
                if !self.can_leave_out(first..first + stride, meter)? {
                    first += stride;
                }
            }
            self.cut_loops(meter)?;
            if stride > 1 || self.path.len() == before {
                stride /= 2;
            }
        }
        Ok(())
    }

    /// Goes on from each state as the path does on its last visit there.
    fn cut_loops(&mut self, meter: &mut Meter) -> Result<()> {
        let states = self.path.states();
        // Each distinct state with its last place, and the node of each place.
        let (mut visits, mut nodes) = (Nodes::new(&meter.budget), List::<Node>::new(&meter.budget));
        for (data, item) in states.iter().enumerate() {
            meter.tick()?;
            let place = Place::Hash(ShortHash::new(fixed_hash(item)));
            let node = match visits.find(place, &item, None)? {
                Some(node) => node,
                None => visits.add(place, Record { item, data }, |_| 0, meter)?,
            };
            visits[node].data = data;
            nodes.push(node)?;
        }
        if visits.len() == states.len() {
            return Ok(());
        }
        let (mut path, mut action, mut at) = (PathBuilder::new(0, &meter.budget)?, None, 0);
        while at < states.len() {
            meter.tick()?;
            at = visits[nodes[at]].data;
            path.push(action, states[at].clone())?;
            (action, at) = (self.path.actions().get(at).cloned(), at + 1);
        }
        drop(visits);
        self.path = path.finish();
        Ok(())
    }

    /// Whether a goal is reached without these moves. If so, that is the path from now on.
    fn can_leave_out(&mut self, moves: Range<usize>, meter: &mut Meter) -> Result<bool> {
        let mut has_doubted = false;
        Ok(self.attempt(moves.clone(), InDoubt::Skip, &mut has_doubted, meter)?
            || has_doubted && self.attempt(moves, InDoubt::TakeFirst, &mut has_doubted, meter)?)
    }

    fn attempt(
        &mut self,
        left_out: Range<usize>,
        in_doubt: InDoubt,
        has_doubted: &mut bool,
        meter: &mut Meter,
    ) -> Result<bool> {
        let mut detour = PathBuilder::new(0, &meter.budget)?;
        detour.push(None, self.path.states()[left_out.start].clone())?;
        for step in left_out.end..self.path.len() {
            self.replayed += 1;
            let from = detour.last().expect("it has a start");
            let Some(targets) = unless_failed(self.targets(from, step, meter))? else {
                return Ok(false);
            };
            *has_doubted |= targets.is_doubtful;
            let Some(next) =
                targets.best.filter(|_| !targets.is_doubtful || in_doubt == InDoubt::TakeFirst)
            else {
                continue;
            };
            let is_goal = (self.is_goal)(&next, meter)?;
            detour.push(Some(self.path.actions()[step].clone()), next)?;
            if is_goal {
                self.path.replace_after(left_out.start, detour.finish());
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Where the action of a step of the path leads from another state.
    fn targets(
        &self,
        from: &S::State,
        step: usize,
        meter: &mut Meter,
    ) -> Result<Targets<S::State>> {
        meter.tick()?;
        let (wanted, before) = (&self.path.actions()[step], &self.path.states()[step + 1]);
        let mut targets = Targets { best: None, is_doubtful: false };
        meter.each_move(self.space, from, |_, action, next| {
            if action == *wanted {
                match &targets.best {
                    Some(best) if best == before => {}
                    Some(best) if next != *before => targets.is_doubtful |= next != *best,
                    _ => targets = Targets { best: Some(next), is_doubtful: false },
                }
            }
            Ok::<_, Error>(())
        })?;
        Ok(targets)
    }
}

struct Targets<T> {
    /// The state that the action led to before, or else the first.
    best: Option<T>,
    /// Whether there are several, and the earlier one is not among them.
    is_doubtful: bool,
}
