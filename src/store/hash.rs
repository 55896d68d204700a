//! The hash functions, wrapped so that their crate stays out of the public API.

use core::hash::{BuildHasher, Hash, Hasher};

use foldhash::{SharedSeed, fast};
use siphasher::sip::SipHasher13;

use super::brief_debug;

/// The hasher of [`Hashed::new`](crate::visited::Hashed::new): very fast, with one seed for the whole process.
///
/// The seed comes from addresses, and with `std` from the clock. Where neither varies, as on
/// `wasm32-unknown-unknown` and bare metal, it is the same in every run.
///
/// It does not resist states crafted to collide. For those, pass the standard library's
/// `RandomState` to [`Hashed::with_hasher`](crate::visited::Hashed::with_hasher).
#[derive(Clone, Debug)]
pub struct DefaultHashBuilder(pub(super) &'static SharedSeed);

/// All have one seed, so that an engine can take up a search that another began.
impl Default for DefaultHashBuilder {
    #[inline]
    fn default() -> Self {
        Self(SharedSeed::global_random())
    }
}

impl BuildHasher for DefaultHashBuilder {
    type Hasher = DefaultHasher;

    #[inline(always)]
    fn build_hasher(&self) -> DefaultHasher {
        DefaultHasher {
            inner: fast::FoldHasher::with_seed(0x243f_6a88_85a3_08d3, self.0),
            first: None,
            word: 0,
            bits: 0,
        }
    }
}

/// What a [`DefaultHashBuilder`] builds. Its hashes may change between runs and releases.
#[derive(Clone)]
pub struct DefaultHasher {
    inner: fast::FoldHasher<'static>,
    /// Integers are gathered in two words, which are then mixed in at once. foldhash gathers them too, but with
    /// shifts by a variable amount, which are most of the time of hashing a list of small fields.
    first: Option<u64>,
    word: u64,
    /// The bits in `word`.
    bits: u32,
}

impl DefaultHasher {
    #[inline(always)]
    fn gather(&mut self, value: u64, bits: u32) {
        if self.bits + bits > u64::BITS {
            match self.first.take() {
                Some(first) => {
                    self.inner.write_u128(u128::from(first) << 64 | u128::from(self.word))
                }
                None => self.first = Some(self.word),
            }
            (self.word, self.bits) = (0, 0);
        }
        self.word = self.word.unbounded_shl(bits) | value;
        self.bits += bits;
    }
}

macro_rules! gather_writes {
    ($($write:ident: $int:ty),*) => {$(
        #[inline(always)]
        fn $write(&mut self, value: $int) {
            self.gather(value as u64, <$int>::BITS);
        }
    )*};
}

impl Hasher for DefaultHasher {
    gather_writes!(write_u8: u8, write_u16: u16, write_u32: u32, write_u64: u64, write_usize: usize);

    #[inline(always)]
    fn write_u128(&mut self, value: u128) {
        self.write_u64((value >> 64) as u64);
        self.write_u64(value as u64);
    }

    #[inline(always)]
    fn write(&mut self, bytes: &[u8]) {
        self.inner.write(bytes);
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        let (mut last, first) = (self.inner.clone(), self.first.unwrap_or(0));
        last.write_u128(
            u128::from(first) << 64 | u128::from(self.word ^ u64::from(self.bits) << 56),
        );
        last.finish()
    }
}

brief_debug!([] DefaultHasher);

const FIXED_HASHER: fast::FixedState = fast::FixedState::with_seed(0);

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

/// The 32 bits of a hash that a table of nodes keeps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ShortHash(pub(crate) u32);

impl ShortHash {
    /// This mixes the hash once more. A user's hasher may mix only some bits well, and under some seeds
    /// ours puts the cells of a grid in long runs of buckets.
    #[inline(always)]
    pub(crate) fn new(hash: u64) -> Self {
        Self((hash.wrapping_mul(0xd6e8_feb8_6659_fd93) >> 32) as u32)
    }

    #[inline(always)]
    pub(crate) fn of(item: &(impl Hash + ?Sized), hasher: &impl BuildHasher) -> Self {
        Self::new(hasher.hash_one(item))
    }
}
