//! The table against std's set, by batches and key by key.

use std::collections::HashSet;
use std::vec::Vec;

use super::*;
use crate::error::ErrorKind;
use crate::store::{Mixer, strong_hash};

/// Evenly spread keys with repeats, then the awkward ones: extremes, keys whose low lanes are zero,
/// keys that differ only in one lane, and runs that overflow a window and wrap round a page.
fn keys<K: Word>(bits: u32, count: u64) -> Vec<K> {
    let random = |n: u64| u128::from(strong_hash(&n, 1)) << 64 | u128::from(strong_hash(&n, 2));
    let spread = (0..count).map(|n| random(n % (count * 2 / 3)));
    let lanes = (0..600).flat_map(|n| [n, !n, n << 32, n << 64, n << 96, n << 32 | 7, n << 96 | 7]);
    let mut keys: Vec<u128> = spread.chain(lanes.clone()).chain(lanes).collect();
    keys.sort_by_key(|key| strong_hash(key, 3) % 16);
    keys.into_iter().map(|key| K::narrow(key) & K::ones(bits)).collect()
}

fn agrees_with_std<K: Word>(
    bits: u32,
    mut insert: impl FnMut(&mut KeyTable<K>, &[K]) -> Vec<bool>,
) {
    let mut table = KeyTable::new(bits, &Budget::new(usize::MAX));
    for count in [30_000, 3, 3] {
        let mut oracle = HashSet::new();
        for chunk in keys::<K>(bits, count).chunks(RUN + 100) {
            let expected: Vec<bool> = chunk.iter().map(|&key| oracle.insert(key)).collect();
            assert_eq!(insert(&mut table, chunk), expected, "{bits} bits");
            assert_eq!(table.len(), oracle.len());
            assert_eq!(table.bytes(), table.charge.budget().held());
        }
        let take = |key| {
            assert!(oracle.remove(&key), "{key:?} was never inserted");
            Ok(())
        };
        table.for_each(take).unwrap();
        assert!(oracle.is_empty());
        table.reset(bits);
    }
}

fn batched<K: Word>(table: &mut KeyTable<K>, keys: &[K]) -> Vec<bool> {
    let mut fresh = std::vec![false; keys.len()];
    table.insert_batch(keys.len(), |n| Ok(keys[n]), |n| fresh[n] = true).unwrap();
    fresh
}

fn both_ways<K: Word>(widths: &[u32]) {
    for &bits in widths {
        agrees_with_std::<K>(bits, batched);
        agrees_with_std::<K>(bits, |table, keys| {
            keys.iter().map(|&key| table.insert(key).unwrap()).collect()
        });
    }
}

#[test]
fn keys_of_32_bits() {
    both_ways::<u32>(&[2, 8, 16, 31, 32]);
}

#[test]
fn keys_of_64_bits() {
    both_ways::<u64>(&[16, 32, 33, 36, 38, 39, 63, 64]);
}

#[test]
fn keys_of_128_bits() {
    both_ways::<u128>(&[20, 37, 64, 65, 70, 97, 128]);
}

#[test]
fn slots_shorten_as_the_table_grows() {
    let bytes = |bits| {
        let (mut table, mixer) =
            (KeyTable::new(bits, &Budget::new(usize::MAX)), Mixer::<u64>::new(bits));
        (0..28_000).for_each(|key| assert!(table.insert(mixer.mix(key)).unwrap()));
        assert!(table.stash.len() < 10);
        (table.bytes() - table.stash.bytes(), table.charge.budget().peak() - table.bytes())
    };
    let ((short, overlap), (long, _)) = (bytes(38), bytes(64));
    assert_eq!((short, long), (32_768 * 4, 32_768 * 8));
    assert!(overlap < 2 * (64 << PAGE_LINE_BITS));
}

#[test]
fn a_table_doubles_when_seven_eighths_full() {
    let (mut table, mixer) = (KeyTable::<u32>::new(32, &Budget::new(usize::MAX)), Mixer::new(32));
    let slots = |table: &KeyTable<u32>| (table.bytes() - table.stash.bytes()) / 4;
    table.reserve(896).unwrap();
    (0..896).for_each(|key| assert!(table.insert(mixer.mix(key)).unwrap()));
    assert_eq!(slots(&table), 1024);
    table.reserve(10).unwrap();
    assert_eq!(slots(&table), 2048);
}

#[test]
fn a_table_that_lost_keys_refuses_more_until_reset() {
    let mut table = KeyTable::<u32>::new(32, &Budget::new(1000));
    let error = (1..).find_map(|key| table.insert(Mixer::new(32).mix(key)).err()).unwrap();
    assert_eq!(error.kind(), ErrorKind::MemoryLimit);
    assert_eq!(table.insert(1).unwrap_err().kind(), ErrorKind::MemoryLimit);
    table.reset(32);
    assert_eq!(table.insert(1), Ok(true));
}
