//! A short list in which the layered loop expands small, plain states.
//!
//! For these the cost of a move is mostly ours, so a new successor is only shown to the goal and written to the next
//! slot. The trail and the next layer get a windowful at a time. The little that is left in the space's `successors`
//! also lets the compiler unroll a loop there.
//!
//! If the window was given a whole layer, its successors are the whole next one, and are expanded where they stand. The
//! window is then the textbook's one queue, and a narrow search changes layers only once for a hundred states or so.

use core::hash::Hash;
use core::mem::needs_drop;
use core::ops::Range;

use super::goal::{Flow, Goal, NoGoal};
use super::layer::Layer;
use super::trail::Trail;
use crate::engine::question::{Halt, Meter};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::List;
use crate::visited::VisitedSet;

/// The most states that are expanded before the window is unloaded.
pub(super) const WINDOW_LEN: usize = 128;

/// Whether states of this type are so cheap to clone that they are expanded in a window.
pub(super) const fn fits_window<T>() -> bool {
    !needs_drop::<T>() && matches!(size_of::<T>(), 1..=32)
}

#[derive(Clone)]
struct WindowSlot<T> {
    state: T,
    /// The place of the parent in the window.
    parent: u32,
}

/// The slots hold, in this order, states that have been expanded, the rest of the current layer, and states of the next.
#[derive(Clone, Copy, Default)]
struct Places {
    /// The next state to expand.
    head: usize,
    /// The first state of the next layer.
    end: usize,
    /// The first free slot.
    tail: usize,
    /// The first new state that an iterator has not taken.
    taken: usize,
    /// How many times the next layer has become the current one.
    layers: usize,
}

/// The layer from which states are loaded.
#[derive(Clone, Copy, Default)]
pub(super) struct LoadedLayer {
    pub(super) depth: usize,
    /// The number after that of its last state.
    pub(super) end: u64,
    /// Later layers are expanded in the window if they end within this many slots. It must be 0 unless this one is
    /// loaded whole.
    pub(super) reach: usize,
    /// And if they have no more states than this.
    pub(super) widest: usize,
}

pub(super) struct Window<T> {
    /// Free slots hold stale states. There are no more of them than the meter lets be counted unchecked, so one
    /// compare finds both that there is room for a state and that it is within the limits.
    slots: List<WindowSlot<T>>,
    places: Places,
    /// The number of the state in the first slot.
    first: u64,
    layer: LoadedLayer,
    /// Where each layer ends, the loaded one first, but for the current one.
    ends: [u8; WINDOW_LEN],
}

impl<T> Default for Window<T> {
    fn default() -> Self {
        Self {
            slots: List::default(),
            places: Places::default(),
            first: 0,
            layer: LoadedLayer::default(),
            ends: [0; WINDOW_LEN],
        }
    }
}

impl<T: Clone + Hash> Window<T> {
    #[inline(always)]
    pub(super) fn begin_layer(&mut self, layer: LoadedLayer) {
        (self.layer, self.places) = (layer, Places::default());
    }

    /// Makes `states`, which are numbered from `first`, the ones to expand.
    #[inline(never)]
    pub(super) fn load(&mut self, states: &[T], first: u64, meter: &Meter) -> Result<()> {
        let len = states.len();
        if self.slots.len() < len {
            self.slots.enlist(&meter.budget);
            lengthen(&mut self.slots, 2 * len + 16, states[0].clone())?;
        }
        self.slots.truncate(len + meter.unchecked_states());
        self.slots.iter_mut().zip(states).for_each(|(slot, state)| slot.state = state.clone());
        self.places = Places { head: 0, end: len, tail: len, taken: len, layers: 0 };
        self.first = first;
        Ok(())
    }

    /// Expands all that it can. Its arguments are apart, so that the compiler knows that none changes another.
    #[inline(never)]
    pub(super) fn expand_all<S: StateSpace<State = T>>(
        &mut self,
        space: &S,
        set: &mut impl VisitedSet<S>,
        goal: &mut impl Goal<S>,
        meter: &mut Meter,
    ) -> Flow {
        while self.has_next(meter) {
            self.expand_next(space, set, goal, meter)?;
        }
        Ok(())
    }

    /// Expands states of the current layer until one has a new successor, or all of them if it `runs_ahead`. There must
    /// be [one](Self::has_next).
    #[inline(always)]
    pub(super) fn expand_lazily<S: StateSpace<State = T>>(
        &mut self,
        runs_ahead: bool,
        space: &S,
        set: &mut impl VisitedSet<S>,
        meter: &mut Meter,
    ) -> Result<()> {
        let tail = self.places.tail;
        loop {
            if let Err(Halt::Failed(error)) = self.expand_next(space, set, &mut NoGoal, meter) {
                return Err(error);
            }
            if self.places.head == self.places.end || self.places.tail > tail && !runs_ahead {
                return Ok(());
            }
        }
    }

    /// Whether there is a state to expand. At the end of a layer it moves on to the next, if that is within reach.
    #[inline(always)]
    pub(super) fn has_next(&mut self, meter: &mut Meter) -> bool {
        let places = &mut self.places;
        if places.head < places.end {
            return true;
        }
        // An empty layer wraps round, and so passes for too wide.
        let is_narrow = (places.tail - places.end).wrapping_sub(1) < self.layer.widest;
        if !is_narrow || places.tail > self.layer.reach {
            return false;
        }
        self.ends[places.layers % WINDOW_LEN] = places.end as u8;
        (places.end, places.layers) = (places.tail, places.layers + 1);
        meter.stats.depth = self.layer.depth + places.layers;
        true
    }

    #[inline(always)]
    fn expand_next<S: StateSpace<State = T>, G: Goal<S>>(
        &mut self,
        space: &S,
        set: &mut impl VisitedSet<S>,
        goal: &mut G,
        meter: &mut Meter,
    ) -> Flow {
        let Self { slots, places: Places { head, end, tail, .. }, .. } = self;
        let parent = *head;
        let (state, number) = (slots[parent].state.clone(), self.first + parent as u64);
        *head += 1;
        if is_beaten(set, number, self.layer.end.max(self.first + *end as u64)) {
            return Ok(meter.tick()?);
        }
        meter.count_expansion()?;
        goal.expand(
            space,
            &state,
            number,
            meter,
            #[inline(always)]
            |goal, meter, next| -> Flow {
                if !set.insert(space, &next)? {
                    return Ok(());
                }
                let slot = match slots.get_mut(*tail) {
                    Some(slot) => slot,
                    None => add_slot(slots, set, meter)?,
                };
                meter.stats.states += 1;
                goal.new_state(&next, number)?;
                slot.state = next;
                if const { G::NEEDS_TRAIL } {
                    slot.parent = parent as u32;
                }
                *tail += 1;
                Ok(())
            },
        )?;
        // Returned as it is, the outcome would hold a register through all the moves.
        Ok(())
    }

    /// Records the parent of each state that was found since the window was loaded.
    #[inline(never)]
    pub(super) fn write_trail(&self, trail: &mut Trail) -> Result<()> {
        let found = &self.slots[self.loaded()..self.places.tail];
        trail.extend(found, |slot| (self.first + u64::from(slot.parent), &slot.state))
    }

    /// Copies the states of the next layer to it.
    #[inline(never)]
    pub(super) fn unload(&self, layer: &mut Layer<T>) -> Result<()> {
        layer.extend(&self.slots[self.places.end..self.places.tail], |slot| slot.state.clone())
    }

    /// Has it expand no more.
    pub(super) fn close(&mut self) {
        (self.places.head, self.layer.reach) = (self.places.end, 0);
    }

    /// Empties the window, once it has been unloaded.
    pub(super) fn clear(&mut self) {
        self.places = Places::default();
    }

    fn loaded(&self) -> usize {
        if self.places.layers == 0 { self.places.end } else { self.ends[0].into() }
    }

    /// The places of the states that were found here and belong to layers that were expanded here.
    pub(super) fn inner_places(&self) -> Range<usize> {
        self.loaded()..self.places.end
    }

    /// The sizes of those layers.
    pub(super) fn inner_layers(&self) -> impl ExactSizeIterator<Item = usize> {
        let Places { layers, end, .. } = self.places;
        let ends = &self.ends[..layers];
        (0..layers)
            .map(move |n| ends.get(n + 1).map_or(end, |&it| it.into()) - usize::from(ends[n]))
    }

    pub(super) fn states(&self, places: Range<usize>) -> impl ExactSizeIterator<Item = &T> {
        self.slots[places].iter().map(|slot| &slot.state)
    }

    /// Takes the next of the new states, in the order in which they were found.
    #[inline(always)]
    pub(super) fn take_new(&mut self) -> Option<T> {
        let Places { taken, tail, .. } = &mut self.places;
        if taken == tail {
            return None;
        }
        *taken += 1;
        Some(self.slots[*taken - 1].state.clone())
    }

    /// The depth of the states that are being found.
    #[inline(always)]
    pub(super) fn next_depth(&self) -> usize {
        self.layer.depth + self.places.layers + 1
    }
}

/// Whether a state of its own layer has beaten state `number`. One that only a deeper state beats may still begin a
/// shortest path. The set counts from 0.
#[inline(always)]
pub(super) fn is_beaten<S: StateSpace>(
    set: &impl VisitedSet<S>,
    number: u64,
    first_of_next: u64,
) -> bool {
    set.beaten_by(number - 1).is_some_and(|better| better + 1 < first_of_next)
}

/// Adds free slots and gives the first, or fails as counting another state would.
#[cold]
#[inline(never)]
fn add_slot<'a, S: StateSpace>(
    slots: &'a mut List<WindowSlot<S::State>>,
    set: &mut impl VisitedSet<S>,
    meter: &mut Meter,
) -> Result<&'a mut WindowSlot<S::State>> {
    if meter.unchecked_states() == 0 {
        meter.check_state_in(set)?;
    }
    let len = slots.len();
    lengthen(slots, len + meter.unchecked_states().min(len / 2 + 16), slots[0].state.clone())?;
    Ok(&mut slots[len])
}

#[inline(never)]
fn lengthen<T: Clone>(slots: &mut List<WindowSlot<T>>, len: usize, filler: T) -> Result<()> {
    slots.reserve(len - slots.len())?;
    slots.resize(len, WindowSlot { state: filler, parent: 0 });
    Ok(())
}
