//! Breadth-first search one state at a time.

use core::slice;

use super::forget::Forgetter;
use super::front::Bfs;
use super::sweep::{Flow, Halt, Harvest, Layer, NoGoal, Sweep};
use super::workers::OneThread;
use crate::answer::Visit;
use crate::engine::support::visits::{Walk, into_visits};
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::Place;
use crate::visited::{VisitedSet, conclusive};

into_visits!(Bfs[V] -> Visit<S::State> where S: StateSpace, V: VisitedSet<S>);

/// A state is yielded as soon as it is in the harvest, and the next is expanded only when the
/// harvest has nothing more to yield.
#[expect(missing_debug_implementations, reason = "users cannot name it")]
pub struct Cursor<T> {
    layer: Layer<T>,
    to_expand: Place,
    harvest: Harvest<T>,
    to_yield: Place,
    /// The depth of the harvest.
    depth: usize,
    forgetter: Option<Forgetter<T>>,
    /// Held back until the states found before it have been yielded.
    error: Option<Error>,
}

impl<T> Default for Cursor<T> {
    fn default() -> Self {
        Self {
            layer: Layer::new(true),
            to_expand: Place::default(),
            harvest: Harvest::default(),
            to_yield: Place::default(),
            depth: 0,
            forgetter: None,
            error: None,
        }
    }
}

fn failure(flow: Flow) -> Option<Error> {
    match flow {
        Err(Halt::Failed(error)) => Some(error),
        Ok(()) | Err(Halt::Found) => None,
    }
}

impl<S: StateSpace, V: VisitedSet<S>, P: FnMut(&Stats)> Walk for Bfs<'_, S, V, P> {
    type Item = Visit<S::State>;
    type Cursor = Cursor<S::State>;

    fn begin(&mut self, cursor: &mut Self::Cursor) -> Result<()> {
        let (space, set, (starts, meter)) = (self.space, &mut self.set, self.control.parts());
        meter.begin()?;
        cursor.forgetter = Forgetter::new(self.options.forget, set)?;
        let mut sweep =
            Sweep { space, set, meter, goal: &mut NoGoal, harvest: &mut cursor.harvest };
        cursor.error = failure(sweep.seed(starts));
        Ok(())
    }

    #[inline]
    fn advance(&mut self, cursor: &mut Self::Cursor) -> Result<Option<Self::Item>> {
        let (space, set, meter) = (self.space, &mut self.set, self.control.parts().1);
        let mut sweep =
            Sweep { space, set, meter, goal: &mut NoGoal, harvest: &mut cursor.harvest };
        loop {
            if let Some(state) = sweep.harvest.next.read(&mut cursor.to_yield) {
                sweep.meter.stats.depth = cursor.depth;
                return Ok(Some(Visit::unweighted(state.clone(), cursor.depth)));
            }
            if let Some(error) = cursor.error.take() {
                return Err(error);
            }
            if let Some(state) = cursor.layer.states.read(&mut cursor.to_expand) {
                cursor.error = failure(sweep.expand(slice::from_ref(state), 0));
                continue;
            }
            if sweep.harvest.next.is_empty() || cursor.depth == self.options.max_depth {
                return conclusive(sweep.set).map(|()| None);
            }
            if let Some(forgetter) = &mut cursor.forgetter {
                forgetter.after_layer(&mut sweep, &mut OneThread, &cursor.layer)?;
            }
            cursor.layer.advance(&mut sweep);
            (cursor.to_expand, cursor.to_yield) = Default::default();
            cursor.depth += 1;
        }
    }

    fn end(&mut self) -> Result<()> {
        let meter = self.control.parts().1;
        let fits = meter.release_set(&mut self.set);
        meter.end();
        fits
    }

    fn work(&self) -> Stats {
        self.stats()
    }
}
