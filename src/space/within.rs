//! Ranks and keys made from the ranges of a state's fields.
//!
//! Both are sums of digits times weights, with the first field the most significant.
//!
//! A rank is a mixed-radix number. A key is a row of bit fields, which come apart without division,
//! unless only the mixed-radix number fits.

use super::contract::Fault;
use super::fields::{Fields, PlaceValue};
use super::{Pack, Rank, StateSpace, Unrank};

/// The top bit of a key is left for faults.
const MAX_KEY_BITS: u32 = 127;

/// The way between a state `T` and its fields `F`.
pub trait Conversion<T, F> {
    /// Whether a state is sure to come back from its fields, so that this need not be tested.
    #[doc(hidden)]
    const IS_LOSSLESS: bool = false;

    #[doc(hidden)]
    fn fields(&self, state: &T) -> F;
    #[doc(hidden)]
    fn state(&self, fields: F) -> T;
}

/// The conversion for a state that is its own fields.
#[derive(Clone, Copy, Debug)]
pub struct Itself;

impl<T: Copy> Conversion<T, T> for Itself {
    const IS_LOSSLESS: bool = true;

    #[inline(always)]
    fn fields(&self, state: &T) -> T {
        *state
    }

    #[inline(always)]
    fn state(&self, fields: T) -> T {
        fields
    }
}

impl<T, F, To: Fn(&T) -> F, From: Fn(F) -> T> Conversion<T, F> for (To, From) {
    #[inline(always)]
    fn fields(&self, state: &T) -> F {
        self.0(state)
    }

    #[inline(always)]
    fn state(&self, fields: F) -> T {
        self.1(fields)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum KeyForm {
    /// Bit fields in under 64 bits, for which 64-bit arithmetic will do.
    Narrow,
    Wide,
    MixedRadix,
}

/// What the ranges come to, all together.
#[derive(Clone, Copy)]
struct Totals {
    ranks: Result<u64, Fault>,
    key_bits: Result<u32, Fault>,
    key_form: KeyForm,
}

/// Calls its argument with each place, from left to right.
type EachPlace<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&mut PlaceValue));

/// The bits that hold any number below `len`.
fn bits_for(len: u128) -> u32 {
    u128::BITS - len.saturating_sub(1).leading_zeros()
}

/// Fills in the weight of each place, given its length.
fn weigh(each_place: EachPlace) -> Totals {
    let (mut product, mut field_bits, mut field, mut empty) = (1_u128, 0_u32, 0, None);
    each_place(&mut |place| {
        product = product.saturating_mul(place.len);
        field_bits = field_bits.saturating_add(bits_for(place.len));
        empty = empty.or((place.len == 0).then_some(Fault::EmptyRange(field)));
        field += 1;
    });
    if empty.is_some() || bits_for(product) > MAX_KEY_BITS {
        // No digit passes its test now, so no state gets a number.
        each_place(&mut |place| *place = PlaceValue::default());
        return Totals {
            ranks: Err(empty.unwrap_or(Fault::TooManyRanks)),
            key_bits: Err(empty.unwrap_or(Fault::TooManyKeys)),
            key_form: KeyForm::Narrow,
        };
    }
    let ranks = u64::try_from(product).ok().filter(|&ranks| ranks < Fault::FIRST_RANK);
    let (key_form, key_bits) = match field_bits {
        0..64 => (KeyForm::Narrow, field_bits),
        64..=MAX_KEY_BITS => (KeyForm::Wide, field_bits),
        _ => (KeyForm::MixedRadix, bits_for(product)),
    };
    // The combinations and the bits of the fields to the right.
    let (mut weight, mut shift) = (product, field_bits);
    each_place(&mut |place| {
        weight /= place.len;
        shift -= bits_for(place.len);
        if ranks.is_some() {
            (place.rank_len, place.rank_weight) = (place.len as u64, weight as u64);
        }
        place.key_weight = if key_form == KeyForm::MixedRadix { weight } else { 1 << shift };
        (place.shift, place.mask) = (shift, (1 << bits_for(place.len)) - 1);
    });
    Totals { ranks: ranks.ok_or(Fault::TooManyRanks), key_bits: Ok(key_bits), key_form }
}

/// The space that [`within`](crate::StateSpace::within) and
/// [`within_by`](crate::StateSpace::within_by) make.
///
/// `F` is the type of the fields, so `within` gives a type such as `Within<Maze, (u16, u16)>`. The
/// last parameter is not part of the API.
#[derive(Clone, Copy)]
#[must_use]
pub struct Within<S, F: Fields, C = Itself> {
    pub(super) space: S,
    layout: F::Layout,
    totals: Totals,
    conversion: C,
}

impl<S: StateSpace, F: Fields, C: Conversion<S::State, F>> Within<S, F, C> {
    pub(super) fn new(space: S, mut layout: F::Layout, conversion: C) -> Self {
        let totals = weigh(&mut |visit| F::each_place(&mut layout, visit));
        Self { space, layout, totals, conversion }
    }

    /// Small fields need no more bits than they have, so only one form is compiled for them.
    #[inline(always)]
    fn key_form(&self) -> KeyForm {
        if size_of::<F>() < 8 { KeyForm::Narrow } else { self.totals.key_form }
    }

    /// Gives `add` each digit of `state`, which must be below the `len` of its place.
    #[inline(always)]
    fn each_digit(
        &self,
        state: &S::State,
        len: impl Fn(&PlaceValue) -> u128,
        mut add: impl FnMut(&PlaceValue, u128),
    ) -> Result<(), Fault> {
        let (fields, mut field) = (self.conversion.fields(state), 0);
        let in_range = fields.each_digit(&self.layout, &mut |place, digit| {
            (digit < len(place)).then(|| {
                add(place, digit);
                field += 1;
            })
        });
        match in_range {
            None => Err(Fault::OutOfRange(field)),
            Some(()) if C::IS_LOSSLESS || self.conversion.state(fields) == *state => Ok(()),
            Some(()) => Err(Fault::NotGivenBack),
        }
    }
}

impl<S: StateSpace, F: Fields, C: Conversion<S::State, F>> Rank for Within<S, F, C> {
    fn rank_count(&self) -> u64 {
        self.totals.ranks.unwrap_or_else(Fault::as_rank)
    }

    // A fault of the ranges themselves shows here as a field out of range, which keeps the hot path
    // short. Every search asks `rank_count` first, and so reports the real one.
    #[inline(always)]
    fn rank(&self, state: &S::State) -> u64 {
        let mut rank = 0;
        let outcome = self.each_digit(
            state,
            |place| place.rank_len.into(),
            |place, digit| rank = rank * place.rank_len + digit as u64,
        );
        match outcome {
            Ok(()) => rank,
            Err(fault) => fault.as_rank(),
        }
    }
}

impl<S: StateSpace, F: Fields, C: Conversion<S::State, F>> Unrank for Within<S, F, C> {
    #[inline(always)]
    fn unrank(&self, mut rank: u64) -> S::State {
        let mut fields_left = F::COUNT;
        self.conversion.state(F::from_digits(&self.layout, &mut |place| {
            fields_left -= 1;
            // The last weight is 1, which the compiler cannot know.
            let weight = if fields_left == 0 { 1 } else { place.rank_weight.max(1) };
            let digit = rank / weight;
            rank %= weight;
            digit.into()
        }))
    }
}

impl<S: StateSpace, F: Fields, C: Conversion<S::State, F>> Pack for Within<S, F, C> {
    type Key = u128;

    #[inline(always)]
    fn pack(&self, state: &S::State) -> u128 {
        let key = if self.key_form() == KeyForm::Narrow {
            let mut key = 0;
            let add = |place: &PlaceValue, digit| key += digit as u64 * place.key_weight as u64;
            self.each_digit(state, |place| (place.len as u64).into(), add).map(|()| key.into())
        } else {
            let mut key = 0;
            let add = |place: &PlaceValue, digit| key += digit * place.key_weight;
            self.each_digit(state, |place| place.len, add).map(|()| key)
        };
        match key {
            Ok(key) => key,
            Err(fault) => self.totals.key_bits.err().unwrap_or(fault).as_key(),
        }
    }

    #[inline(always)]
    fn unpack(&self, mut key: u128) -> S::State {
        self.conversion.state(match self.key_form() {
            KeyForm::Narrow => F::from_digits(&self.layout, &mut |place| {
                (key as u64 >> place.shift & place.mask as u64).into()
            }),
            KeyForm::Wide => {
                F::from_digits(&self.layout, &mut |place| key >> place.shift & place.mask)
            }
            KeyForm::MixedRadix => F::from_digits(&self.layout, &mut |place| {
                let digit = key / place.key_weight;
                key -= digit * place.key_weight;
                digit
            }),
        })
    }

    fn key_bits(&self) -> u32 {
        self.totals.key_bits.unwrap_or_else(Fault::as_bits)
    }
}
