//! One state for each symmetry class.

use alloc::vec::Vec;

use super::set::VisitedSet;
#[cfg(feature = "parallel")]
use super::shared::{Batch, Share};
use crate::error::Result;
use crate::space::Symmetric;
use crate::store::Budget;

/// Puts the [canonical](Symmetric::canonical) form of each state in another set, so that only one
/// state of each symmetry class is searched.
///
/// The search goes on from the real state, so paths replay. A census counts classes. The goal must
/// hold for all of a class or for none of it.
///
/// **Time:** one `canonical` an insertion more than the inner set. **Space:** that of the inner set
/// for the classes.
///
/// ```
/// use state_space_search::visited::{Canonical, Packed};
/// use state_space_search::{Bfs, puzzles::Hanoi};
///
/// let classes = Bfs::new(&Hanoi::new(6)?).visited(Canonical::new(Packed::new())).census()?;
/// assert_eq!(classes.total(), 715); // of 4096 states
/// # Ok::<(), state_space_search::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Canonical<V> {
    set: V,
}

impl<V> Canonical<V> {
    /// Keeps canonical forms in `set`.
    pub fn new(set: V) -> Self {
        Self { set }
    }
}

/// Replaces the contents of `forms` with the canonical forms of `states`.
fn canonical_forms<S: Symmetric>(
    space: &S,
    states: &[S::State],
    forms: &mut Vec<S::State>,
    budget: &mut Budget,
) -> Result<()> {
    forms.clear();
    budget.reserve(forms, states.len())?;
    forms.extend(states.iter().map(|state| space.canonical(state)));
    Ok(())
}

impl<S: Symmetric, V: VisitedSet<S>> VisitedSet<S> for Canonical<V> {
    fn reset(&mut self, space: &S) -> Result<()> {
        self.set.reset(space)
    }

    #[inline(always)]
    fn insert(&mut self, space: &S, state: &S::State) -> Result<bool> {
        self.set.insert(space, &space.canonical(state))
    }

    fn is_exact(&self) -> bool {
        self.set.is_exact()
    }

    fn memory_bytes(&self) -> usize {
        self.set.memory_bytes()
    }

    fn batch_size(&self) -> usize {
        self.set.batch_size()
    }

    fn insert_batch(&mut self, space: &S, states: &[S::State], is_new: &mut [bool]) -> Result<()> {
        let mut forms = Vec::new();
        canonical_forms(space, states, &mut forms, &mut Budget::default())?;
        self.set.insert_batch(space, &forms, is_new)
    }

    fn set_memory_budget(&mut self, bytes: usize) {
        self.set.set_memory_budget(bytes);
    }

    fn missed_estimate(&self) -> f64 {
        self.set.missed_estimate()
    }

    fn counts_classes(&self) -> bool {
        true
    }
}

#[cfg(feature = "parallel")]
impl<S: Symmetric<State: Send>, V: Share<S>> Share<S> for Canonical<V> {
    type Shared = V::Shared;
    type Buffers = (Vec<S::State>, V::Buffers);

    fn share(&mut self, space: &S, shard_bits: u32, budget: &mut Budget) -> Result<V::Shared> {
        self.set.share(space, shard_bits, budget)
    }

    fn insert_shared(
        &self,
        shared: &V::Shared,
        (forms, buffers): &mut Self::Buffers,
        batch: Batch<S>,
    ) -> Result<()> {
        canonical_forms(batch.space, batch.states, forms, batch.budget)?;
        self.set.insert_shared(shared, buffers, Batch { states: forms, ..batch })
    }

    fn missed_shared(&self, shared: &V::Shared) -> f64 {
        self.set.missed_shared(shared)
    }
}
