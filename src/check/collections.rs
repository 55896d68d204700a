//! Lists, sets and maps that grow only through the functions here, so that no check aborts.

use alloc::vec::Vec;
use core::hash::Hash;
use core::mem::needs_drop;

use crate::store::headroom;
use crate::visited::DefaultHashBuilder;
use crate::{Error, Result};

pub(super) type Set<T> = hashbrown::HashSet<T, DefaultHashBuilder>;
pub(super) type Map<K, V> = hashbrown::HashMap<K, V, DefaultHashBuilder>;

/// Fails unless a collection, which has tried to reserve a place, can take another `T`.
fn room_for<T>(is_reserved: bool) -> Result<()> {
    if !is_reserved {
        return Err(Error::out_of_memory());
    }
    if needs_drop::<T>() { headroom::keep(1, 0) } else { headroom::suspect(size_of::<T>()) }
}

pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    room_for::<T>(list.try_reserve(1).is_ok())?;
    list.push(item);
    Ok(())
}

pub(super) fn add<T: Eq + Hash>(set: &mut Set<T>, item: T) -> Result<()> {
    room_for::<T>(set.try_reserve(1).is_ok())?;
    set.insert(item);
    Ok(())
}

/// The value that `key` was first given, which is `value` if it is new.
pub(super) fn first<K: Eq + Hash, V>(map: &mut Map<K, V>, key: K, value: V) -> Result<&mut V> {
    room_for::<(K, V)>(map.try_reserve(1).is_ok())?;
    Ok(map.entry(key).or_insert(value))
}

pub(super) fn set_of<T: Eq + Hash>(items: impl IntoIterator<Item = T>) -> Result<Set<T>> {
    let mut set = Set::default();
    items.into_iter().try_for_each(|item| add(&mut set, item))?;
    Ok(set)
}
