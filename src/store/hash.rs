//! The hash functions, wrapped so that their crate stays out of the public API.

use core::fmt;
use core::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast;
use siphasher::sip::SipHasher13;

/// The hasher of [`Hashed::new`](crate::visited::Hashed::new): very fast, and seeded afresh for each set.
///
/// It does not resist states crafted to collide. For those, pass the standard library's
/// `RandomState` to [`Hashed::with_hasher`](crate::visited::Hashed::with_hasher).
#[derive(Clone, Debug, Default)]
pub struct DefaultHashBuilder(fast::RandomState);

impl BuildHasher for DefaultHashBuilder {
    type Hasher = DefaultHasher;

    #[inline(always)]
    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher(self.0.build_hasher())
    }
}

/// What a [`DefaultHashBuilder`] builds. Its hashes may change between runs and releases.
#[derive(Clone)]
pub struct DefaultHasher(fast::FoldHasher<'static>);

macro_rules! forward_writes {
    ($($write:ident: $value:ty),*) => {$(
        #[inline(always)]
        fn $write(&mut self, value: $value) {
            self.0.$write(value);
        }
    )*};
}

impl Hasher for DefaultHasher {
    forward_writes!(write: &[u8], write_u8: u8, write_u16: u16, write_u32: u32);
    forward_writes!(write_u64: u64, write_u128: u128, write_usize: usize);

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0.finish()
    }
}

impl fmt::Debug for DefaultHasher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DefaultHasher").finish_non_exhaustive()
    }
}

pub(super) const FIXED_HASHER: fast::FixedState = fast::FixedState::with_seed(0);

/// A quick hash that is the same throughout a process.
#[inline(always)]
pub(crate) fn fixed_hash<T: Hash>(value: &T) -> u64 {
    FIXED_HASHER.hash_one(value)
}

/// A hash that behaves as a random function of what `Hash` writes, for the sets that keep nothing
/// else and must know their odds. It is SipHash-1-3: the quick hashes that chain multiplications
/// collide more often than 64 random bits would.
#[inline(always)]
pub(crate) fn strong_hash<T: Hash>(value: &T, seed: u64) -> u64 {
    let mut hasher = SipHasher13::new_with_keys(seed, 0);
    value.hash(&mut hasher);
    hasher.finish()
}
