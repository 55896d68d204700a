//! What all workers are asked, and the digests by which processes make sure that it is the same.

use super::config::Cluster;
use crate::answer::Census;
use crate::engine::large::keys::{
    KeyAtDepth, KeyCodec, KeyList, KeyedSpace, OwnedKeys, Portable, StoredKey, absorb,
};
use crate::engine::question::Meter;
use crate::engine::verify::{Tracker, Verification};
use crate::error::Result;
use crate::space::StateSpace;

pub(super) type OwnedBy<S> = <<S as KeyCodec>::Stored as StoredKey>::Owned;

pub(super) type KeyTracker<'a, S> = Tracker<
    'a,
    <S as StateSpace>::State,
    <S as StateSpace>::Action,
    KeyAtDepth<<S as KeyCodec>::Stored>,
>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Census,
    /// The goal is a `sometimes` property.
    Find,
    Verify,
}

pub(super) struct ClusterQuestion<'a, S: Portable> {
    pub(super) cluster: &'a Cluster,
    pub(super) keyed: KeyedSpace<'a, S>,
    pub(super) starts: KeyList<S::Stored>,
    pub(super) purpose: Purpose,
    /// It has no witness yet.
    pub(super) tracker: KeyTracker<'a, S>,
    pub(super) max_depth: usize,
}

pub(super) struct ClusterAnswer<S: Portable> {
    /// The layers that were finished.
    pub(super) census: Census,
    pub(super) report: Verification<S::State, S::Action>,
}

impl<S: Portable> ClusterQuestion<'_, S> {
    /// A digest of the problem and of all else on which processes must agree.
    pub(super) fn signature(&self, label: &str, meter: &mut Meter) -> Result<u64> {
        let Self { keyed, starts, tracker, .. } = self;
        let problem = keyed.signature(label, starts, self.max_depth, meter)?;
        // No bound is the same whatever the width of `usize`.
        let form = [
            self.max_depth.wrapping_add(1) as u64,
            size_of::<S::Stored>() as u64,
            self.purpose as u64,
            tracker.stops_at_first_failure().into(),
            OwnedBy::<S>::hash(&starts[0], &keyed.space.decode(&starts[0])?),
        ];
        let properties = tracker.properties().iter().flat_map(|property| {
            let name = property.name.bytes().map(u64::from);
            [property.kind as u64, property.name.len() as u64].into_iter().chain(name)
        });
        Ok(form.into_iter().chain(properties).fold(problem, |sum, it| absorb(sum, it.into())))
    }

    /// A digest of a state's moves, its owner and the properties' tests of it.
    pub(super) fn digest(&self, key: &S::Stored, meter: &mut Meter) -> Result<u64> {
        let (moves, state) =
            (self.keyed.moves_digest(key, meter, drop)?, self.keyed.space.decode(key)?);
        let tests = self.tracker.properties().iter().map(|it| (it.is_witness)(&state).into());
        Ok(tests.chain([OwnedBy::<S>::hash(key, &state).into()]).fold(moves, absorb))
    }
}
