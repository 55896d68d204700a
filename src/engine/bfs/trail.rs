//! The record from which a path is rebuilt: two bytes a state, whatever the visited set.
//!
//! States are numbered in the order of their discovery, so the numbers of their parents never
//! decrease. An entry holds how far the parent has advanced, in 3 bits, and a 13-bit tag from the
//! state's hash. A longer advance takes extra entries. Reading backwards gives the tags along a
//! path, and replaying from the start picks the successor with each tag.

use alloc::vec::Vec;
use core::hash::{Hash, Hasher};

use super::goal::{Flow, Origin, Witness};
use crate::answer::{Path, PathBuilder};
use crate::engine::question::{Halt, Meter, Starts, found};
use crate::error::{Error, ErrorKind, Result};
use crate::space::StateSpace;
use crate::store::{Account, Blocks, Budget, List, fixed_hash, guessed_bytes, owned_bytes};
use crate::visited::VisitedSet;

const TAG_BITS: u32 = 13;
const TAG_MASK: u16 = (1 << TAG_BITS) - 1;

/// In place of an advance: this entry is no state, and its tag bits hold the advance.
const SKIP: u16 = 7;

#[inline(always)]
fn tag<T: Hash>(state: &T) -> u16 {
    let mut hasher = TagHasher(0);
    state.hash(&mut hasher);
    (hasher.0 >> (64 - TAG_BITS)) as u16
}

/// A tag need only tell the successors of one state apart, which the top bits of a product do.
struct TagHasher(u64);

macro_rules! write_as_words {
    ($($write:ident: $int:ty),*) => {$(
        #[inline(always)]
        fn $write(&mut self, value: $int) {
            self.write_u64(value as u64);
        }
    )*};
}

impl Hasher for TagHasher {
    write_as_words!(write_u8: u8, write_u16: u16, write_u32: u32, write_usize: usize);

    #[inline(always)]
    fn write_u64(&mut self, value: u64) {
        self.0 = (self.0.rotate_left(26) ^ value).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.write_u64(fixed_hash(&bytes));
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

pub(super) struct Trail {
    /// Each thread writes a segment of its own for each layer.
    earlier: Vec<Segment>,
    last: Segment,
}

struct Segment {
    entries: Blocks<u16>,
    skips: usize,
    /// The parent of the last entry.
    parent: u64,
}

impl Trail {
    /// A trail whose parents are numbered `parent` and up.
    #[inline]
    pub(super) fn new(parent: u64, budget: &Budget) -> Self {
        Self {
            earlier: Vec::new(),
            last: Segment { entries: Blocks::new(budget), skips: 0, parent },
        }
    }

    #[inline(always)]
    pub(super) fn push<T: Hash>(&mut self, parent: u64, state: &T) -> Result<()> {
        if parent - self.last.parent >= u64::from(SKIP) {
            self.skip_towards(parent)?;
        }
        self.last.entries.push(((parent - self.last.parent) as u16) << TAG_BITS | tag(state))?;
        self.last.parent = parent;
        Ok(())
    }

    /// Pushes the parent and the state that `read` finds in each item.
    #[inline(always)]
    pub(super) fn extend<I, T: Hash>(
        &mut self,
        mut items: &[I],
        read: impl Fn(&I) -> (u64, &T),
    ) -> Result<()> {
        while let Some((first, rest)) = items.split_first() {
            let (parent, state) = read(first);
            self.push(parent, state)?;
            // Those that need neither a skip nor a new block go in a loop that has nothing else to check.
            let most = rest.len().min(self.last.entries.room());
            let block = self.last.entries.last_block();
            let (start, mut latest, mut written) = (block.len(), parent, 0);
            block.resize(start + most, 0);
            for (entry, item) in block[start..].iter_mut().zip(rest) {
                let (parent, state) = read(item);
                if parent - latest >= u64::from(SKIP) {
                    break;
                }
                *entry = ((parent - latest) as u16) << TAG_BITS | tag(state);
                (latest, written) = (parent, written + 1);
            }
            block.truncate(start + written);
            (self.last.parent, items) = (latest, &rest[written..]);
        }
        Ok(())
    }

    /// A number of states that can surely be pushed without allocating, if their parents are among as many from
    /// `parent` on.
    #[inline]
    pub(super) fn room(&self, parent: u64) -> usize {
        let skips = (parent - self.last.parent) / u64::from(TAG_MASK) + 1;
        self.last.entries.room().saturating_sub(skips as usize) / 2
    }

    fn skip_towards(&mut self, parent: u64) -> Result<()> {
        let last = &mut self.last;
        while parent - last.parent >= u64::from(SKIP) {
            let advance = (parent - last.parent).min(TAG_MASK.into());
            last.entries.push(SKIP << TAG_BITS | advance as u16)?;
            last.skips += 1;
            last.parent += advance;
        }
        Ok(())
    }

    /// Continues with the trail of another thread.
    #[cfg(feature = "parallel")]
    pub(super) fn append(&mut self, other: Self) -> Result<()> {
        self.earlier.try_reserve(1).map_err(|_| Error::out_of_memory())?;
        self.earlier.push(core::mem::replace(&mut self.last, other.last));
        Ok(())
    }

    /// The tags of state number `wanted` and its ancestors, the start last.
    fn tags_back_from(&self, mut wanted: u64, meter: &mut Meter) -> Result<List<u16>> {
        let states_in = |segment: &Segment| (segment.entries.len() - segment.skips) as u64;
        let mut number = states_in(&self.last) + self.earlier.iter().map(states_in).sum::<u64>();
        let mut tags = List::default();
        for segment in [&self.last].into_iter().chain(self.earlier.iter().rev()) {
            let mut parent = segment.parent;
            for block in (0..segment.entries.block_count()).rev() {
                meter.poll()?;
                for &entry in segment.entries.block(block).iter().rev() {
                    let (advance, tag) = (entry >> TAG_BITS, entry & TAG_MASK);
                    if advance == SKIP {
                        parent -= u64::from(tag);
                        continue;
                    }
                    if number == wanted {
                        tags.push(tag)?;
                        wanted = parent;
                    }
                    parent -= u64::from(advance);
                    number -= 1;
                }
            }
        }
        Ok(tags)
    }
}

/// Turns the tags of a trail back into moves.
pub(super) struct Replay<'a, S: StateSpace> {
    space: &'a S,
    starts: &'a Starts<S::State>,
    end: S::State,
    /// The tags of its ancestors, the start last.
    tags: List<u16>,
    /// Whether the space may fail, as it may have in the search just after the move to `end`.
    pub(super) expects_failure: bool,
}

type IsAsGood<'a, T> = dyn FnMut(&T, &mut Meter) -> Result<bool> + 'a;

/// A state at some depth, and the move to it unless it is a start.
struct ReplayStep<S: StateSpace> {
    depth: usize,
    action: Option<S::Action>,
    state: S::State,
}

impl<S: StateSpace> ReplayStep<S> {
    fn owned_bytes(&self) -> usize {
        owned_bytes(&self.state) + guessed_bytes::<S::Action>()
    }
}

impl<'a, S: StateSpace> Replay<'a, S> {
    pub(super) fn new(
        space: &'a S,
        starts: &'a Starts<S::State>,
        trail: &Trail,
        Witness { state, origin }: Witness<S::State>,
        meter: &mut Meter,
    ) -> Result<Self> {
        let (Origin::ChildOf(number) | Origin::Numbered(number)) = origin;
        let mut tags = trail.tags_back_from(number, meter)?;
        if let Origin::Numbered(_) = origin {
            tags.remove(0);
        }
        Ok(Self { space, starts, end: state, tags, expects_failure: false })
    }

    /// Calls `visit` with each step out of `from` to this depth, or given none with each start, until it
    /// has found what it wants.
    fn each_step(
        &self,
        from: Option<&S::State>,
        depth: usize,
        meter: &mut Meter,
        visit: &mut dyn FnMut(&mut Meter, ReplayStep<S>) -> Flow,
    ) -> Result<Option<()>> {
        meter.tick()?;
        let mut is_found = false;
        let mut visit = |meter: &mut Meter, step| {
            visit(meter, step).inspect_err(|halt| is_found = matches!(halt, Halt::Found(())))
        };
        let outcome = match from {
            None => self
                .starts
                .each(self.space, |state| visit(meter, ReplayStep { depth, action: None, state })),
            Some(from) => meter.each_move(self.space, from, |meter, action, state| {
                visit(meter, ReplayStep { depth, action: Some(action), state })
            }),
        };
        match found(outcome) {
            Err(error) if self.expects_failure && error.kind() == ErrorKind::Space => {
                Ok(is_found.then_some(()))
            }
            outcome => outcome,
        }
    }

    /// Walks from a start, taking the successor that has each tag.
    ///
    /// Nearly always there is one. When there are several, the others wait their turn in case the
    /// first leads nowhere. A poor `Hash` or thousands of moves could make that take for ever, so it
    /// gives `None` once guessing has cost a few times what the search did.
    pub(super) fn follow_tags(
        &self,
        meter: &mut Meter,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let (tags, mut patience) = (&self.tags[..], 4 * meter.stats.states + 256);
        let (mut path, mut waiting) =
            (PathBuilder::new(tags.len(), &meter.budget)?, List::new(&meter.budget));
        while let Some(left) = tags.len().checked_sub(path.len()) {
            let (mut chosen, mut generated) = (None::<ReplayStep<S>>, 0);
            self.each_step(path.last(), path.len(), meter, &mut |_, step| {
                generated += 1;
                match &chosen {
                    None if left == 0 && step.state == self.end => {
                        chosen = Some(step);
                        return Err(Halt::Found(()));
                    }
                    _ if left == 0 || tag(&step.state) != tags[left - 1] => {}
                    None => chosen = Some(step),
                    Some(first) if first.state == step.state => {}
                    Some(_) if waiting.len() > tags.len() + 64 => patience = 0,
                    Some(_) => waiting.push_owning(step, ReplayStep::owned_bytes)?,
                }
                Ok(())
            })?;
            if !waiting.is_empty() {
                patience = patience.saturating_sub(generated);
                if patience == 0 {
                    return Ok(None);
                }
            }
            let ReplayStep { depth, action, state } =
                chosen.or_else(|| waiting.pop()).ok_or_else(Error::unrepeatable)?;
            path.truncate(depth);
            path.push(action, state)?;
        }
        Ok(Some(path.finish()))
    }

    /// Repeats the search, keeping each state and its parent.
    ///
    /// If moves come in another order, a set that merges states may keep others this time, so any
    /// state at the right depth that `is_as_good` will do.
    #[cold]
    pub(super) fn search_again<R: StateSpace<State = S::State>>(
        &self,
        space: &R,
        set: &mut impl VisitedSet<R>,
        is_as_good: &mut IsAsGood<S::State>,
        meter: &mut Meter,
    ) -> Result<Path<S::State, S::Action>> {
        meter.reset_set(space, set)?;
        let mut steps = List::<(ReplayStep<S>, Option<usize>)>::new(&meter.budget);
        for parent in [None].into_iter().chain((0..).map(Some)) {
            let from =
                parent.map(|index| steps.get(index).filter(|it| it.0.depth < self.tags.len()));
            let from = from.map(|it| it.ok_or_else(Error::unrepeatable)).transpose()?;
            let (from, depth) =
                from.map_or((None, 0), |(it, _)| (Some(it.state.clone()), it.depth + 1));
            let better = parent.and_then(|index| steps.get(set.beaten_by(index as u64)? as usize));
            if better.is_some_and(|it| it.0.depth < depth) {
                continue;
            }
            let outcome = self.each_step(from.as_ref(), depth, meter, &mut |meter, step| {
                if !set.insert(space, &step.state)? {
                    return Ok(());
                }
                meter.tend_set(set)?;
                let is_end = step.state == self.end
                    || depth == self.tags.len() && is_as_good(&step.state, meter)?;
                steps.push_owning((step, parent), |it| it.0.owned_bytes())?;
                if is_end { Err(Halt::Found(())) } else { Ok(()) }
            })?;
            if outcome.is_some() {
                break;
            }
        }
        let mut path = PathBuilder::new(self.tags.len(), &meter.budget)?;
        for (step, _) in core::iter::successors(steps.last(), |it| steps.get(it.1?)) {
            meter.pace(path.len())?;
            path.push(step.action.clone(), step.state.clone())?;
        }
        path.reverse();
        Ok(path.finish())
    }
}
