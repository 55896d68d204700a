//! The set on many threads. They look states up, decode and encode side by side, and take turns only
//! to add the new ones.

use core::hash::Hash;
use core::ops::Range;
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Compressed;
use super::encoding::{Encodable, Encodings, decode};
use super::table::{TURN, TreeTable, sift};
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::Checkpoint;
use crate::visited::shared::{Share, Shared, SharedBatch, Sharing};

/// Poison is ignored. It means that another thread's panic is on its way to the caller.
pub(crate) struct SharedCompressed(RwLock<TreeTable>);

impl SharedCompressed {
    fn read(&self) -> RwLockReadGuard<'_, TreeTable> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, TreeTable> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Inserts up to a [`TURN`] of states.
    fn insert<T: Encodable + Hash>(
        &self,
        buffer: &mut Encodings,
        states: &[T],
        is_new: &mut [bool],
    ) -> Result<()> {
        let hashes = &sift(states, is_new)[..states.len()];
        // Where the buffer has each state's likeliest match, and later its own encoding.
        let mut places: [Option<Range<usize>>; TURN] = [const { None }; TURN];
        let last = |buffer: &Encodings, len| buffer.bytes().len() - len..buffer.bytes().len();
        buffer.clear();
        {
            let TreeTable { forest, roots } = &*self.read();
            hashes.iter().for_each(|&hash| roots.prefetch(hash));
            for n in (0..states.len()).filter(|&n| is_new[n]) {
                if let Some(root) = roots.candidates(hashes[n]).next() {
                    let len = forest.parts.restore(root, buffer)?.len();
                    places[n] = Some(last(buffer, len));
                }
            }
        }
        for ((state, place), is_new) in states.iter().zip(&mut places).zip(&mut *is_new) {
            if let Some(place) = place.take() {
                *is_new = decode::<T>(&mut &buffer.bytes()[place])? != *state;
            }
            if *is_new {
                let len = buffer.push_checked(core::slice::from_ref(state))?.len();
                *place = Some(last(buffer, len));
            }
        }
        if !is_new.contains(&true) {
            return Ok(());
        }
        let table = &mut *self.write();
        for (n, place) in places.into_iter().enumerate() {
            let Some(place) = place else { continue };
            // Another candidate may match, or another thread may have added the state meanwhile.
            is_new[n] = !table.contains(hashes[n], &states[n])?;
            if is_new[n] {
                let root = table.forest.parts.add(&buffer.bytes()[place])?;
                table.roots.add(hashes[n], root)?;
            }
        }
        Ok(())
    }
}

impl Shared for SharedCompressed {
    fn bytes(&self) -> usize {
        self.read().bytes()
    }
}

impl<S: StateSpace<State: Serialize + DeserializeOwned>> Share<S> for Compressed {
    type Shared = SharedCompressed;
    type Buffers = Encodings;

    fn share(&mut self, _: &S, _: Sharing) -> Result<Self::Shared> {
        Ok(SharedCompressed(RwLock::new(self.table.take())))
    }

    fn insert_shared(
        &self,
        shared: &Self::Shared,
        buffer: &mut Encodings,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        let mut turns = batch.states.chunks(TURN).zip(batch.is_new.chunks_mut(TURN));
        turns.try_for_each(|(states, is_new)| shared.insert(buffer, states, is_new))
    }

    fn grow_shared(&self, shared: &Self::Shared, poll: Checkpoint) -> Result<()> {
        shared.write().forest.parts.grow_ahead(poll)
    }
}
