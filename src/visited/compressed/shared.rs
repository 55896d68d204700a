//! The set on many threads. They encode states and look up roots side by side, and take turns at the
//! table of parts.

use alloc::vec::Vec;
use core::mem::take;
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::encoding::Encoder;
use super::parts::Parts;
use super::roots::RootKey;
use super::set::Compressed;
use crate::error::Result;
use crate::space::StateSpace;
use crate::store::{Account, Budget, Poll};
use crate::visited::shared::{Groups, Share, Shared, SharedBatch, SharedKeys};

/// The states encoded between two turns at the parts.
const TURN: usize = 64;

#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct SharedCompressed {
    parts: Mutex<(Parts, Budget)>,
    roots: SharedKeys<u64>,
}

impl SharedCompressed {
    /// Poison means that another thread has panicked, and its panic is on its way to the caller.
    fn parts(&self) -> MutexGuard<'_, (Parts, Budget)> {
        self.parts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Shared for SharedCompressed {
    fn bytes(&self) -> usize {
        self.parts().0.bytes() + self.roots.bytes()
    }
}

impl<S: StateSpace<State: Serialize + DeserializeOwned>> Share<S> for Compressed {
    type Shared = SharedCompressed;
    type Buffers = (Encoder, Vec<u64>, Groups<u64>);

    fn share(&mut self, _: &S, shard_bits: u32, account: &mut dyn Account) -> Result<Self::Shared> {
        let roots = self.roots.share(shard_bits, account)?;
        let (parts, mut budget) = (take(&mut self.parts), account.budget().share());
        budget.claim(parts.bytes())?;
        *self = Self::new();
        Ok(SharedCompressed { parts: Mutex::new((parts, budget)), roots })
    }

    fn insert_shared(
        &self,
        shared: &Self::Shared,
        (encoder, roots, groups): &mut Self::Buffers,
        batch: SharedBatch<S>,
    ) -> Result<()> {
        roots.clear();
        batch.budget.reserve(roots, batch.states.len())?;
        for states in batch.states.chunks(TURN) {
            let mut ends = [0; TURN + 1];
            encoder.encodings.clear();
            for (state, end) in states.iter().zip(&mut ends[1..]) {
                encoder.push(state)?;
                *end = encoder.encodings.bytes().len();
            }
            let (parts, budget) = &mut *shared.parts();
            parts.begin_batch();
            for ends in ends[..=states.len()].windows(2) {
                parts.add(&encoder.encodings.bytes()[ends[0]..ends[1]], budget)?;
            }
            roots.extend(parts.roots(budget)?);
        }
        shared.roots.insert(groups, batch, |n| Ok(RootKey::new(roots[n]).wide()))
    }

    fn grow_shared(&self, shared: &Self::Shared, poll: Poll) -> Result<()> {
        shared.roots.grow_ahead(poll)?;
        let (parts, budget) = &mut *shared.parts();
        parts.grow_ahead(&mut (budget, poll as Poll))
    }
}
