//! The loop over stored layers, and the way back along them.

use super::manifest::SortedRun;
use super::method::{NarrowState, StretchWork};
use super::search::{FoundGoal, StoredBfs};
use crate::answer::{Census, Path};
use crate::error::{Error, ErrorKind, Result};
use crate::space::Pack;
use crate::store::List;

impl<S: Pack> StoredBfs<'_, S> {
    pub(super) fn census(mut self) -> Result<Census> {
        let layers = self.max_depth.saturating_add(1);
        self.meter.stats.depth = self.max_depth.min(self.archive.counts.len() - 1);
        self.meter.count_states(self.archive.counts.iter().take(layers).sum())?;
        self.extend(|_| false)?;
        let mut truncated = self.archive.counts.len() > layers;
        if !truncated && !self.archive.manifest.finished {
            // This stops at the first new state, and stores none.
            self.meter.refuse_more_states();
            truncated = match self.add_wide_layer(|_| true) {
                Err(error) if error.kind() == ErrorKind::StateLimit => true,
                outcome => outcome?.is_some(),
            };
        }
        self.archive.counts.truncate(layers);
        Ok(Census::new(self.archive.counts, true, truncated))
    }

    pub(super) fn find(
        mut self,
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let found = match self.find_stored(&mut goal)? {
            None => self.extend(goal)?,
            found => found,
        };
        found.map(|goal| self.path_to(goal)).transpose()
    }

    /// Earlier questions may have had another goal, or none.
    fn find_stored(
        &mut self,
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<FoundGoal<S::Key>>> {
        let mut reader = self.archive.read(SortedRun::default())?;
        for depth in 0..=self.max_depth.min(self.archive.counts.len() - 1) {
            self.meter.stats.depth = depth;
            reader.jump_to(self.archive.layer(depth))?;
            while reader.next_frame()? {
                self.meter.poll()?;
                for &key in &reader.keys {
                    self.meter.count_state()?;
                    if goal(key) {
                        return Ok(Some(FoundGoal { key, depth }));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Adds layers until one has a goal, is empty or lies at `max_depth`.
    fn extend(&mut self, goal: impl FnMut(S::Key) -> bool) -> Result<Option<FoundGoal<S::Key>>> {
        let mut narrow = NarrowState::default();
        narrow.known_strays = List::new(&self.meter.budget);
        let found = self.add_layers(&mut narrow, goal);
        let removed = self.drop_index(&mut narrow);
        found.and_then(|found| removed.map(|()| found))
    }

    fn add_layers(
        &mut self,
        narrow: &mut NarrowState<S::Key>,
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<FoundGoal<S::Key>>> {
        while !self.archive.manifest.finished && self.archive.counts.len() <= self.max_depth {
            self.archive.compact(&mut || self.meter.poll())?;
            let (layers, states) = (self.archive.counts.len(), self.meter.stats.states);
            let mut work = StretchWork::default();
            if let Some(found) = self.add_narrow_layers(narrow, &mut work, &mut goal)? {
                return Ok(Some(found));
            }
            let is_wide = self.archive.counts.len() == layers && !self.archive.manifest.finished;
            if is_wide && let Some(found) = self.add_wide_layer(&mut goal)? {
                return Ok(Some(found));
            }
            if !self.archive.manifest.finished {
                work.new_states = self.meter.stats.states - states;
                self.choose_method(narrow, &work, is_wide)?;
            }
        }
        Ok(None)
    }

    /// Looks in each earlier layer for a state with a move to the last one chosen.
    fn path_to(&mut self, goal: FoundGoal<S::Key>) -> Result<Path<S::State, S::Action>> {
        let FoundGoal { mut key, depth } = goal;
        self.meter.stats.depth = depth;
        // The memory limit is for working space, and the answer may well be larger.
        self.meter.stop_counting_memory();
        let (mut keys, mut reader) = (List::default(), self.archive.read(SortedRun::default())?);
        keys.push(key)?;
        let mut buffered_from = u64::MAX;
        for layer in (0..depth).rev().map(|depth| self.archive.layer(depth)) {
            if layer.start < buffered_from {
                buffered_from = reader.buffer_up_to(layer)?;
            }
            reader.jump_to(layer)?;
            key = 'layer: loop {
                if !reader.next_frame()? {
                    return Err(Error::unrepeatable());
                }
                for &parent in &reader.keys {
                    self.meter.tick()?;
                    if self.keyed.has_move(parent, key, self.meter)? {
                        break 'layer parent;
                    }
                }
            };
            keys.push(key)?;
        }
        self.keyed.path_back_through(&keys, self.meter)
    }
}
