//! The loop over stored layers, and the way back along them.

use alloc::vec::Vec;

use super::manifest::Run;
use super::narrow::Habits;
use super::search::{Found, Search};
use crate::answer::{Census, Path};
use crate::error::{Error, Result};
use crate::space::Pack;
use crate::store::Budget;

impl<S: Pack> Search<'_, S> {
    pub(super) fn census(mut self) -> Result<Census> {
        self.meter.stats.depth = self.archive.counts.len() - 1;
        self.meter.count_states(self.archive.total())?;
        self.extend(|_| false)?;
        Ok(Census::new(self.archive.counts, true, false))
    }

    pub(super) fn find(
        mut self,
        mut goal: impl FnMut(S::Key) -> bool,
    ) -> Result<Option<Path<S::State, S::Action>>> {
        let found = match self.find_stored(&mut goal)? {
            None => self.extend(goal)?,
            found => found,
        };
        found.map(|(key, depth)| self.path_to(key, depth)).transpose()
    }

    /// Earlier questions may have had another goal, or none.
    fn find_stored(&mut self, mut goal: impl FnMut(S::Key) -> bool) -> Result<Found<S::Key>> {
        let mut reader = self.archive.read(Run::default())?;
        for depth in 0..self.archive.counts.len() {
            self.meter.stats.depth = depth;
            reader.jump_to(self.archive.layer(depth))?;
            while reader.next_frame()? {
                self.meter.poll()?;
                for &key in &reader.keys {
                    self.meter.count_state()?;
                    if goal(key) {
                        return Ok(Some((key, depth)));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Adds layers until one has a goal or is empty.
    fn extend(&mut self, mut goal: impl FnMut(S::Key) -> bool) -> Result<Found<S::Key>> {
        let mut habits = Habits::default();
        while !self.archive.manifest.finished {
            self.archive.compact(&mut || self.meter.poll())?;
            let stored = self.archive.counts.len();
            let mut found = self.add_narrow_layers(&mut habits, &mut goal)?;
            if found.is_none()
                && self.archive.counts.len() == stored
                && !self.archive.manifest.finished
            {
                found = self.add_wide_layer(&mut goal)?;
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// Looks in each earlier layer for a state with a move to the last one chosen.
    fn path_to(&mut self, mut key: S::Key, depth: usize) -> Result<Path<S::State, S::Action>> {
        self.meter.stats.depth = depth;
        let (mut keys, mut reader) = (Vec::new(), self.archive.read(Run::default())?);
        Budget::default().reserve_exact(&mut keys, depth + 1)?;
        keys.push(key);
        for depth in (0..depth).rev() {
            reader.jump_to(self.archive.layer(depth))?;
            key = 'layer: loop {
                if !reader.next_frame()? {
                    return Err(Error::unrepeatable());
                }
                for (n, &parent) in reader.keys.iter().enumerate() {
                    if n % 16 == 0 {
                        self.meter.poll()?;
                    }
                    if self.keyed.leads(parent, key)? {
                        break 'layer parent;
                    }
                }
            };
            keys.push(key);
        }
        self.keyed.path_back_through(&keys)
    }
}
