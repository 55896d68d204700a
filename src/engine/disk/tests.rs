//! A search that fails at each of its changes to the disk in turn.

use std::string::ToString;

use super::DiskBfs;
use super::faults::CHANGES_LEFT;
use crate::puzzles::SlidingTiles;
use crate::{Bfs, ErrorKind, Limits};

#[test]
fn a_search_survives_a_failure_of_any_change() {
    let tiles = SlidingTiles::new(2, 4).unwrap();
    let (census, limits) = (Bfs::new(&tiles).census(), Limits::new().memory_bytes(64 << 10));
    // Each attempt gets a little further than the last, so the failures fall on every kind of step.
    for stride in [1, 2, 5] {
        let dir = tempfile::tempdir().unwrap();
        let mut engine = DiskBfs::new(&tiles, &dir).limits(limits.clone());
        let failures = (0..).step_by(stride).take_while(|&changes| {
            CHANGES_LEFT.set(changes);
            let Err(error) = engine.census() else { return false };
            assert!(
                error.kind() == ErrorKind::Io && error.to_string().contains("resume"),
                "{error:?}"
            );
            true
        });
        assert!(failures.count() > 30);
        CHANGES_LEFT.set(u64::MAX);
        assert_eq!(DiskBfs::resume(&tiles, &dir).census(), census);
    }
}
