//! Making sure that a search which went on from copies of states has searched the real space.
//!
//! A copy that is decoded, unpacked or unranked may equal its original and yet have lost a field that `Eq`
//! ignores, such as a shared configuration. If the moves, the costs or a verdict read that field, the search was
//! of another space. The search cannot notice that as it goes, since the successors of a copy have lost the field
//! too. So before it answers, this sets out again from the real starts, follows the moves of *originals* only, and
//! compares each with its copy.
//!
//! It takes the states nearest the starts, and then a sample of the rest on walks. Every other walk keeps to one
//! move while it can, since a configuration mostly holds bounds, and those show at the edges of a space.

use core::hash::{Hash, Hasher};
use core::mem::needs_drop;

use super::control::Starts;
use super::halt::{Halt, found};
use super::meter::Meter;
use crate::error::{ErrorKind, Result};
use crate::space::StateSpace;
use crate::store::{
    Budget, Node, Nodes, Place, Record, ShortHash, fixed_hash, owned_bytes, strong_hash,
};
use crate::visited::Copying;

/// The nearest states are held whole, in at most this much memory and an eighth of a limit.
const MAX_BYTES: usize = 1 << 20;

/// A state with more moves is passed over, since the search may have stopped long before the last.
const MAX_MOVES: usize = 1 << 16;

/// A walk remembers about this many of its states, so as not to go round in circles.
const REMEMBERED: usize = 128;

/// What a search makes of a state.
pub(crate) type CopyOf<'a, T> = dyn FnMut(&T) -> Result<T> + 'a;

/// What an engine knows of the search that it has made.
pub(crate) trait Searched<T> {
    /// Whether the search asked for the moves of a state that lies within its [`Extent`]. It may first replace
    /// the state by one that stands for it.
    fn has_expanded(&mut self, _state: &mut T) -> Result<bool> {
        Ok(true)
    }

    fn copy_of(&mut self, state: &T) -> Result<T>;

    /// Whether the goal, the properties and the estimate say the same of both.
    fn same_verdicts(&mut self, original: &T, copy: &T) -> Result<bool>;

    /// Whether their moves, which lead to the same states, cost the same and get the same verdicts.
    fn same_on_moves(&mut self, _original: &T, _copy: &T, _meter: &mut Meter) -> Result<bool> {
        Ok(true)
    }
}

/// How far a search has gone. The comparison goes no further, so a space is asked about no other states.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    pub(crate) states: u64,
    pub(crate) depth: usize,
    /// Whether the moves of the states at that depth were asked for.
    pub(crate) is_last_expanded: bool,
}

/// A search that went layer by layer, and so expanded every state within its [`Extent`].
pub(crate) struct SearchedLayers<'a, T> {
    pub(crate) copy_of: &'a mut CopyOf<'a, T>,
    pub(crate) same_verdicts: &'a mut dyn FnMut(&T, &T) -> bool,
}

impl<T> Searched<T> for SearchedLayers<'_, T> {
    fn copy_of(&mut self, state: &T) -> Result<T> {
        (self.copy_of)(state)
    }

    fn same_verdicts(&mut self, original: &T, copy: &T) -> Result<bool> {
        Ok((self.same_verdicts)(original, copy))
    }
}

/// The real states of a space, and how a search has copied them.
pub(crate) struct Originals<'a, S: StateSpace> {
    pub(crate) space: &'a S,
    pub(crate) starts: &'a Starts<S::State>,
    pub(crate) copying: Copying,
}

impl<S: StateSpace> Originals<'_, S> {
    /// Gives `BrokenContract` if it finds a state whose copy behaves otherwise.
    #[cold]
    #[inline(never)]
    pub(crate) fn compare(
        self,
        extent: Extent,
        searched: &mut dyn Searched<S::State>,
        meter: &mut Meter,
    ) -> Result<()> {
        let first = found(self.starts.each(self.space, |start| Err(Halt::Found(start))))?;
        if first.is_none_or(|start| is_hashed_whole(&start)) {
            return Ok(());
        }
        // One attribute makes serde lose a field, and a decoding is slow anyway. Keys and ranks are quick, and
        // lose only what a user's own code leaves out, so they get a smaller sample.
        let (nearest, steps) = match self.copying {
            Copying::Serde => (1024, 1024 + extent.depth as u64 + extent.states / 64),
            Copying::Pack | Copying::Unrank => {
                (64.min(1 + extent.states / 16), 1 + extent.states / 256)
            }
        };
        // A few huge states must not be copied a thousand times.
        let steps = steps.min(4 * extent.states);
        let mut trial = Trial { originals: self, extent, searched, meter };
        if trial.compare_nearest(nearest as usize)? {
            Ok(())
        } else {
            trial.compare_on_walks(steps)
        }
    }
}

/// One comparison under way.
struct Trial<'a, 'm, S: StateSpace> {
    originals: Originals<'a, S>,
    extent: Extent,
    searched: &'a mut dyn Searched<S::State>,
    meter: &'a mut Meter<'m>,
}

/// The moves out of a state, whatever their order.
#[derive(Clone, Copy, Default, PartialEq)]
struct MoveTally {
    count: usize,
    hashes: u64,
}

impl<S: StateSpace> Trial<'_, '_, S> {
    /// Compares up to `most` states in breadth-first order, and tells whether that was all of them.
    fn compare_nearest(&mut self, most: usize) -> Result<bool> {
        let limit = self.meter.limits.memory_bytes.unwrap_or(usize::MAX);
        let mut budget = Budget::new(MAX_BYTES.min(limit / 8));
        // Each state with its depth. They are their own queue.
        let (mut nodes, mut is_all) = (Nodes::<S::State, usize>::new(&budget), true);
        let mut keep = |nodes: &mut Nodes<_, _>, item: S::State, depth| {
            let place = Place::Hash(ShortHash::new(fixed_hash(&item)));
            if is_all && nodes.find(place, &item, None)?.is_none() {
                let record = Record { item, data: depth };
                is_all = nodes.len() < most
                    && nodes.add(place, record, owned_bytes, &mut budget).is_ok();
            }
            Ok(is_all)
        };
        let Originals { space, starts, .. } = self.originals;
        found(starts.each(space, |start| {
            self.meter.tick()?;
            if keep(&mut nodes, start, 0)? { Ok(()) } else { Err(Halt::Found(())) }
        }))?;
        let mut node: Node = 0;
        while (node as usize) < nodes.len() {
            let (state, depth) = (nodes[node].item.clone(), nodes[node].data);
            self.compare(state, depth, &mut |next, _| keep(&mut nodes, next, depth + 1).map(drop))?;
            node += 1;
        }
        Ok(is_all)
    }

    /// Compares this many states, on walks from each start in turn.
    fn compare_on_walks(&mut self, mut steps: u64) -> Result<()> {
        let Originals { space, starts, .. } = self.originals;
        let mut number = 0;
        while steps > 0 {
            found(starts.each(space, |start| {
                self.walk(start, number, &mut steps)?;
                number += 1;
                if steps > 0 { Ok(()) } else { Err(Halt::Found(())) }
            }))?;
        }
        Ok(())
    }

    /// Makes the walk with this number, and takes its length from `steps`.
    fn walk(&mut self, start: S::State, number: u64, steps: &mut u64) -> Result<()> {
        let (mut visited, mut chosen, mut depth) = ([0; REMEMBERED], Some(start), 0);
        while *steps > 0
            && let Some(state) = chosen.take()
        {
            *steps -= 1;
            let hash = fixed_hash(&state);
            visited[hash as usize % REMEMBERED] = hash;
            // It takes the first move to a fresh state, going round the list from its favourite.
            let favourite =
                if number.is_multiple_of(2) { number / 2 } else { strong_hash(&depth, number) };
            let (mut index, mut is_settled) = (0, false);
            self.compare(state, depth, &mut |next, moves| {
                let (hash, is_past_favourite) =
                    (fixed_hash(&next), index >= favourite % moves.max(1) as u64);
                let is_wanted = !is_settled && (is_past_favourite || chosen.is_none());
                if is_wanted && visited[hash as usize % REMEMBERED] != hash {
                    (chosen, is_settled) = (Some(next), is_past_favourite);
                }
                index += 1;
                Ok(())
            })?;
            depth += 1;
        }
        Ok(())
    }

    /// Compares a state with its copy. It shows `follow` each successor within reach, and how many there are.
    fn compare(
        &mut self,
        mut original: S::State,
        depth: usize,
        follow: &mut dyn FnMut(S::State, usize) -> Result<()>,
    ) -> Result<()> {
        self.meter.tick()?;
        let is_last = depth >= self.extent.depth;
        let is_expanded = self.searched.has_expanded(&mut original)?;
        let (copy, copying) = (self.searched.copy_of(&original)?, self.originals.copying);
        if copy != original
            || !self.searched.same_verdicts(&original, &copy)? && self.is_steady(&original)?
        {
            return Err(copying.unlike());
        }
        if !is_expanded || is_last && !self.extent.is_last_expanded {
            return Ok(());
        }
        let of_copy = self.tally(&copy, &mut |_| Ok(()));
        let count = of_copy.as_ref().map_or(0, |tally| tally.count);
        let of_original =
            self.tally(&original, &mut |next| if is_last { Ok(()) } else { follow(next, count) });
        let is_alike = match (of_original, of_copy) {
            // The search may have ended before it came to this state.
            (Err(one), Err(other)) if [one.kind(), other.kind()] == [ErrorKind::Space; 2] => true,
            (Err(error), _) | (_, Err(error)) => return Err(error),
            (Ok(one), Ok(other)) if one.count.min(other.count) >= MAX_MOVES => true,
            (Ok(one), Ok(other)) => {
                one == other && self.searched.same_on_moves(&original, &copy, self.meter)?
            }
        };
        if is_alike { Ok(()) } else { Err(copying.unlike()) }
    }

    /// Whether the verdicts on a state stay the same. Those of a closure that draws lots say nothing of a copy.
    fn is_steady(&mut self, state: &S::State) -> Result<bool> {
        (0..64).try_fold(true, |so_far, _| Ok(so_far && self.searched.same_verdicts(state, state)?))
    }

    /// Tallies up to [`MAX_MOVES`] moves, and shows `visit` where they lead.
    fn tally(
        &mut self,
        state: &S::State,
        visit: &mut dyn FnMut(S::State) -> Result<()>,
    ) -> Result<MoveTally> {
        let mut tally = MoveTally::default();
        found(self.meter.each_move(self.originals.space, state, |_, _, next| {
            tally.count += 1;
            // One round of the quick hash is too nearly linear for a sum.
            tally.hashes = tally.hashes.wrapping_add(fixed_hash(&fixed_hash(&next)));
            visit(next)?;
            if tally.count < MAX_MOVES { Ok(()) } else { Err(Halt::Found(())) }
        }))?;
        Ok(tally)
    }
}

/// Whether `Hash` reads every byte of `state`, as it does of integers and of arrays and most tuples of them.
/// There is then no room for a field that `Eq` ignores, and a small search is spared the comparison.
fn is_hashed_whole<T: Hash>(state: &T) -> bool {
    struct FieldBytes(usize);

    impl Hasher for FieldBytes {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        /// This may be an array's length or an enum's tag, which are not held in so many bytes.
        fn write_usize(&mut self, _: usize) {}

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }

    let mut bytes = FieldBytes(0);
    !needs_drop::<T>() && {
        state.hash(&mut bytes);
        bytes.0 == size_of::<T>()
    }
}
