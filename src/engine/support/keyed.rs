//! A space seen through its keys, for the engines that store or send nothing else.

use super::control::Starts;
use super::meter::Meter;
use super::sort::sort_distinct;
use crate::answer::{Path, PathBuilder};
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::space::contract::KeyWidth;
use crate::store::List;

pub(crate) struct KeyedSpace<'s, S: Pack> {
    pub(crate) space: &'s S,
    pub(crate) width: KeyWidth<S::Key>,
}

impl<'s, S: Pack> KeyedSpace<'s, S> {
    pub(crate) fn new(space: &'s S) -> Result<Self> {
        Ok(Self { space, width: KeyWidth::of(space)? })
    }

    /// The keys of the starts, ascending and distinct.
    pub(crate) fn starts(
        &self,
        starts: &Starts<S::State>,
        meter: &mut Meter,
    ) -> Result<List<S::Key>> {
        let mut keys = List::new(&meter.budget);
        starts.each(self.space, |start| {
            meter.tick()?;
            keys.push(self.pack_and_check(&start)?)
        })?;
        sort_distinct(&mut keys, &mut || meter.poll())?;
        Ok(keys)
    }

    /// Calls `visit` with the key of each successor until it fails.
    #[inline(always)]
    pub(crate) fn successors<E: From<Error>>(
        &self,
        key: S::Key,
        meter: &mut Meter,
        mut visit: impl FnMut(S::Key, &mut Meter) -> Result<(), E>,
    ) -> Result<(), E> {
        meter.each_uncounted_move(
            self.space,
            &self.space.unpack(key),
            #[inline(always)]
            |meter, _, next| visit(self.width.pack(self.space, &next)?, meter),
        )
    }

    /// Whether a move leads from one key to the other.
    #[inline]
    pub(crate) fn has_move(&self, from: S::Key, to: S::Key, meter: &mut Meter) -> Result<bool> {
        let mut found = false;
        self.successors(from, meter, |next, _| {
            found |= next == to;
            Ok::<_, Error>(())
        })?;
        Ok(found)
    }

    /// Packs a state, and makes sure that `unpack` gives it back.
    pub(super) fn pack_and_check(&self, state: &S::State) -> Result<S::Key> {
        let key = self.width.pack(self.space, state)?;
        if self.space.unpack(key) != *state {
            return Err(Error::broken(format_args!(
                "`unpack` does not give back the state with the key {key:?}; `check::pack` names it"
            )));
        }
        Ok(key)
    }

    /// The path whose states have these keys, given from its end back to its start.
    pub(crate) fn path_back_through(
        &self,
        keys: &[S::Key],
        meter: &mut Meter,
    ) -> Result<Path<S::State, S::Action>> {
        let mut path = PathBuilder::new(keys.len() - 1, &meter.budget)?;
        for &key in keys.iter().rev() {
            if !path.move_to(self.space, self.space.unpack(key), meter)? {
                return Err(Error::unrepeatable());
            }
        }
        Ok(path.finish())
    }
}
