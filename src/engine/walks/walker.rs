//! One walk at a time, and the dice that steer it.

use core::mem::needs_drop;

use super::WalkOptions;
use crate::answer::{Path, PathBuilder};
use crate::engine::question::{Meter, Starts};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::store::{
    Budget, List, Nodes, Place, Record, ShortHash, fixed_hash, guessed_bytes, owned_bytes,
};

/// The most moves of one state that are held at once.
const HELD: usize = 64;

pub(super) struct RandomWalker<S: StateSpace> {
    starts: Nodes<S::State, ()>,
    /// The walk so far. Each state but the first has an action.
    states: List<S::State>,
    actions: List<S::Action>,
    choices: MoveSample<S>,
}

impl<S: StateSpace> RandomWalker<S> {
    pub(super) fn new(
        space: &S,
        given: &Starts<S::State>,
        options: WalkOptions,
        meter: &mut Meter,
    ) -> Result<Self> {
        if options.walks == 0 {
            return Err(Error::invalid("there must be one walk or more; raise `walks`"));
        }
        let mut starts = Nodes::new(&meter.budget);
        given.each(space, |item| {
            meter.tick()?;
            meter.check_uncounted_moves(starts.len() as u64)?;
            let place = Place::Hash(ShortHash::new(fixed_hash(&item)));
            if starts.find(place, &item, None)?.is_none() {
                starts.add(place, Record { item, data: () }, owned_bytes, meter)?;
            }
            Ok::<_, Error>(())
        })?;
        let choices =
            MoveSample { slots: List::new(&meter.budget), count: 0, dice: Dice(options.seed) };
        Ok(Self {
            starts,
            states: List::new(&meter.budget),
            actions: List::new(&meter.budget),
            choices,
        })
    }

    /// Begins another walk.
    pub(super) fn begin(&mut self, meter: &mut Meter) -> Result<()> {
        self.states.clear();
        self.actions.clear();
        meter.tick()?;
        meter.count_state()?;
        let start = &self.starts.records()[self.choices.dice.below(self.starts.len())];
        self.states.push_owning(start.item.clone(), owned_bytes)
    }

    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.actions.len()
    }

    #[inline(always)]
    pub(super) fn here(&self) -> &S::State {
        &self.states[self.depth()]
    }

    /// Where it is, and what gathers the moves from there.
    #[inline(always)]
    pub(super) fn parts(&mut self) -> (&S::State, &mut MoveSample<S>) {
        (&self.states[self.actions.len()], &mut self.choices)
    }

    /// Makes a move, and tells whether there was one.
    #[inline(always)]
    pub(super) fn step(&mut self, space: &S, meter: &mut Meter) -> Result<bool> {
        let (here, choices) = self.parts();
        choices.gather(space, here, meter)?;
        self.move_on(meter)
    }

    /// As [`step`](Self::step), once the moves have been gathered.
    #[inline(always)]
    pub(super) fn move_on(&mut self, meter: &mut Meter) -> Result<bool> {
        let Some((action, state)) = self.choices.pick() else { return Ok(false) };
        meter.count_state()?;
        self.states.push_owning(state, owned_bytes)?;
        self.actions.push_owning(action, |_| guessed_bytes::<S::Action>())?;
        meter.stats.depth = meter.stats.depth.max(self.depth());
        Ok(true)
    }

    /// The first moves of the walk. No limit may lose them, so they are on no budget.
    pub(super) fn path(&self, moves: usize) -> Result<Path<S::State, S::Action>> {
        let mut path = PathBuilder::new(moves, Budget::UNCOUNTED)?;
        for (depth, state) in self.states[..=moves].iter().enumerate() {
            path.push(depth.checked_sub(1).map(|it| self.actions[it].clone()), state.clone())?;
        }
        Ok(path.finish())
    }
}

/// All the moves of a state, or an even sample if they are many (Waterman's reservoir). To pick one of a list takes one throw
/// of the dice, where to hold a single move would take one for each.
pub(super) struct MoveSample<S: StateSpace> {
    /// Those beyond the moves are stale, and wait to be overwritten.
    slots: List<(S::Action, S::State)>,
    /// How many moves the state has.
    count: usize,
    dice: Dice,
}

impl<S: StateSpace> MoveSample<S> {
    #[inline(always)]
    pub(super) fn gather(
        &mut self,
        space: &impl StateSpace<State = S::State, Action = S::Action>,
        from: &S::State,
        meter: &mut Meter,
    ) -> Result<()> {
        meter.count_expansion()?;
        let mut count = 0;
        meter.each_uncounted_move(
            space,
            from,
            #[inline(always)]
            |_, action, state| -> Result<()> {
                match self.slots.get_mut(count) {
                    Some(slot) => *slot = (action, state),
                    None => self.add_or_replace(count, action, state)?,
                }
                count += 1;
                Ok(())
            },
        )?;
        self.count = count;
        Ok(())
    }

    /// Deals with a move that has no slot, and so many before it.
    #[cold]
    #[inline(never)]
    fn add_or_replace(&mut self, before: usize, action: S::Action, state: S::State) -> Result<()> {
        if before < HELD {
            return self.slots.push_owning((action, state), |it| owned_bytes(&it.1));
        }
        if let Some(slot) = self.slots.get_mut(self.dice.below(before + 1)) {
            *slot = (action, state);
        }
        Ok(())
    }

    #[inline(always)]
    fn pick(&mut self) -> Option<(S::Action, S::State)> {
        let chosen = (self.count > 0).then(|| self.dice.below(self.count.min(HELD)))?;
        if const { needs_drop::<(S::Action, S::State)>() } {
            Some(self.slots.swap_remove(chosen))
        } else {
            Some(self.slots[chosen].clone())
        }
    }
}

/// SplitMix64 (Steele, Lea and Flood, 2014). It is written out so that no other crate can change what a seed gives.
struct Dice(u64);

impl Dice {
    /// A number below `bound`, which is even to within `bound` parts in 2⁶⁴.
    #[inline(always)]
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let once = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let twice = (once ^ once >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((u128::from(twice ^ twice >> 31) * bound as u128) >> 64) as usize
    }
}
