//! Reading a value as a row of digits, one for each integer, `bool` or `char` in it, and the ranges
//! that can be given for them.

use core::ops::{Range, RangeFull, RangeInclusive};

/// How many values one field has, and its weight in a rank and in a key.
#[derive(Clone, Copy, Debug, Default)]
pub struct PlaceValue {
    /// Zero for an empty range. It saturates.
    pub(super) len: u128,
    /// The same, or zero if there are no ranks, so that one compare covers both faults.
    pub(super) rank_len: u64,
    pub(super) rank_weight: u64,
    pub(super) key_weight: u128,
    /// Where the digit lies in a key that is made of bit fields.
    pub(super) shift: u32,
    pub(super) mask: u128,
}

/// One field.
pub trait Scalar: Copy + PartialOrd + Send + Sync {
    const MIN: Self;
    const MAX: Self;

    /// The steps up from `min`. A lesser value wraps round, to more steps than any greater one.
    fn steps_from(self, min: Self) -> u128;

    fn after_steps(self, steps: u128) -> Self;
}

macro_rules! integers {
    ($($int:ty: $unsigned:ty),*) => {$(
        impl Scalar for $int {
            const MIN: Self = <$int>::MIN;
            const MAX: Self = <$int>::MAX;

            #[inline(always)]
            fn steps_from(self, min: Self) -> u128 {
                self.wrapping_sub(min) as $unsigned as u128
            }

            #[inline(always)]
            fn after_steps(self, steps: u128) -> Self {
                self.wrapping_add(steps as $int)
            }
        }
    )*};
}
integers!(u8: u8, u16: u16, u32: u32, u64: u64, u128: u128, usize: usize);
integers!(i8: u8, i16: u16, i32: u32, i64: u64, i128: u128, isize: usize);

impl Scalar for bool {
    const MIN: Self = false;
    const MAX: Self = true;

    #[inline(always)]
    fn steps_from(self, min: Self) -> u128 {
        u8::from(self).steps_from(min.into())
    }

    #[inline(always)]
    fn after_steps(self, steps: u128) -> Self {
        self || steps != 0
    }
}

/// The code points that are no `char`, and so take no step.
const SURROGATES: Range<u32> = 0xd800..0xe000;

#[inline(always)]
fn char_index(c: char) -> u32 {
    let code = u32::from(c);
    if code < SURROGATES.start { code } else { code - SURROGATES.len() as u32 }
}

impl Scalar for char {
    const MIN: Self = '\0';
    const MAX: Self = char::MAX;

    #[inline(always)]
    fn steps_from(self, min: Self) -> u128 {
        char_index(self).steps_from(char_index(min))
    }

    #[inline(always)]
    fn after_steps(self, steps: u128) -> Self {
        let index = char_index(self).after_steps(steps);
        let skipped = if index < SURROGATES.start { 0 } else { SURROGATES.len() as u32 };
        char::from_u32(index.wrapping_add(skipped)).unwrap_or(char::MAX)
    }
}

/// What [`within`](crate::StateSpace::within) can number: integers, `bool` and `char`, and tuples and arrays of them.
// Every method goes through the fields from left to right.
#[diagnostic::on_unimplemented(
    message = "`within` cannot number `{Self}`",
    note = "it takes integers, `bool`, `char`, and tuples and arrays of them",
    note = "for a struct or an enum, use `.within_by(ranges, |state| fields, |fields| state)`"
)]
pub trait Fields: Copy {
    /// The least value and the `PlaceValue` of each field, in the shape of `Self`.
    #[doc(hidden)]
    type Layout: Copy + Send + Sync;

    /// The number of fields.
    #[doc(hidden)]
    const COUNT: usize;

    #[doc(hidden)]
    fn each_place(layout: &mut Self::Layout, visit: &mut dyn FnMut(&mut PlaceValue));

    /// Gives `visit` the digit of each field, until it returns `None`.
    #[doc(hidden)]
    fn each_digit(
        &self,
        layout: &Self::Layout,
        visit: &mut impl FnMut(&PlaceValue, u128) -> Option<()>,
    ) -> Option<()>;

    #[doc(hidden)]
    fn from_digits(layout: &Self::Layout, digit: &mut impl FnMut(&PlaceValue) -> u128) -> Self;
}

#[diagnostic::do_not_recommend]
#[doc(hidden)]
impl<T: Scalar> Fields for T {
    type Layout = (T, PlaceValue);
    const COUNT: usize = 1;

    fn each_place((_, place): &mut Self::Layout, visit: &mut dyn FnMut(&mut PlaceValue)) {
        visit(place);
    }

    #[inline(always)]
    fn each_digit(
        &self,
        (min, place): &Self::Layout,
        visit: &mut impl FnMut(&PlaceValue, u128) -> Option<()>,
    ) -> Option<()> {
        visit(place, self.steps_from(*min))
    }

    #[inline(always)]
    fn from_digits(
        (min, place): &Self::Layout,
        digit: &mut impl FnMut(&PlaceValue) -> u128,
    ) -> Self {
        min.after_steps(digit(place))
    }
}

impl<T: Fields, const N: usize> Fields for [T; N] {
    type Layout = [T::Layout; N];
    const COUNT: usize = N * T::COUNT;

    fn each_place(layout: &mut Self::Layout, visit: &mut dyn FnMut(&mut PlaceValue)) {
        layout.iter_mut().for_each(|layout| T::each_place(layout, visit));
    }

    #[inline(always)]
    fn each_digit(
        &self,
        layout: &Self::Layout,
        visit: &mut impl FnMut(&PlaceValue, u128) -> Option<()>,
    ) -> Option<()> {
        for n in 0..N {
            self[n].each_digit(&layout[n], visit)?;
        }
        Some(())
    }

    #[inline(always)]
    fn from_digits(layout: &Self::Layout, digit: &mut impl FnMut(&PlaceValue) -> u128) -> Self {
        core::array::from_fn(|n| T::from_digits(&layout[n], digit))
    }
}

/// A range for each field of `F`: `a..b`, `a..=b` or `..`, in tuples and arrays of the same shape.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give a range for each field of `{F}`",
    note = "write `a..b`, `a..=b` or `..` for each field, with the field's own type, in tuples and arrays of the same shape"
)]
pub trait Ranges<F: Fields> {
    /// The least value and the length of each range.
    #[doc(hidden)]
    fn layout(&self) -> F::Layout;
}

fn place(len: u128) -> PlaceValue {
    PlaceValue { len, ..PlaceValue::default() }
}

#[doc(hidden)]
impl<T: Scalar> Ranges<T> for Range<T> {
    fn layout(&self) -> (T, PlaceValue) {
        (self.start, place(if self.is_empty() { 0 } else { self.end.steps_from(self.start) }))
    }
}

#[doc(hidden)]
impl<T: Scalar> Ranges<T> for RangeInclusive<T> {
    fn layout(&self) -> (T, PlaceValue) {
        let len = self.end().steps_from(*self.start()).saturating_add(1);
        (*self.start(), place(if self.is_empty() { 0 } else { len }))
    }
}

#[doc(hidden)]
impl<T: Scalar> Ranges<T> for RangeFull {
    fn layout(&self) -> (T, PlaceValue) {
        <RangeInclusive<T> as Ranges<T>>::layout(&(T::MIN..=T::MAX))
    }
}

/// A range is not `Copy`, so `[0..4; 9]` does not compile. One range stands for them all instead.
macro_rules! whole_arrays {
    ($($range:ty $(where $scalar:ident)?),*) => {$(
        #[doc(hidden)]
        impl<T: Fields, $($scalar,)? const N: usize> Ranges<[T; N]> for $range
        where
            Self: Ranges<T>,
        {
            fn layout(&self) -> [T::Layout; N] {
                [<Self as Ranges<T>>::layout(self); N]
            }
        }
    )*};
}
whole_arrays!(Range<X> where X, RangeInclusive<X> where X, RangeFull);

#[doc(hidden)]
impl<T: Fields, R: Ranges<T>, const N: usize> Ranges<[T; N]> for [R; N] {
    fn layout(&self) -> [T::Layout; N] {
        self.each_ref().map(R::layout)
    }
}

/// Implements both traits for each length of tuple that has `Hash`, given an index and two type names for
/// each element. The brackets hold the elements of the tuple before.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        tuples!(@impl $($done)* $next);
        tuples!([$($done)* $next] $($rest)*);
    };
    (@impl $(($n:tt $field:ident $range:ident))*) => {
        impl<$($field: Fields),*> Fields for ($($field,)*) {
            type Layout = ($($field::Layout,)*);
            const COUNT: usize = 0 $(+ $field::COUNT)*;

            fn each_place(layout: &mut Self::Layout, visit: &mut dyn FnMut(&mut PlaceValue)) {
                $($field::each_place(&mut layout.$n, visit);)*
            }

            #[inline(always)]
            fn each_digit(
                &self,
                layout: &Self::Layout,
                visit: &mut impl FnMut(&PlaceValue, u128) -> Option<()>,
            ) -> Option<()> {
                $(self.$n.each_digit(&layout.$n, visit)?;)*
                Some(())
            }

            #[inline(always)]
            fn from_digits(layout: &Self::Layout, digit: &mut impl FnMut(&PlaceValue) -> u128) -> Self {
                ($($field::from_digits(&layout.$n, digit),)*)
            }
        }

        #[doc(hidden)]
        impl<$($field: Fields, $range: Ranges<$field>),*> Ranges<($($field,)*)> for ($($range,)*) {
            fn layout(&self) -> ($($field::Layout,)*) {
                ($(self.$n.layout(),)*)
            }
        }
    };
}
tuples!([] (0 T0 R0) (1 T1 R1) (2 T2 R2) (3 T3 R3) (4 T4 R4) (5 T5 R5)
    (6 T6 R6) (7 T7 R7) (8 T8 R8) (9 T9 R9) (10 T10 R10) (11 T11 R11));
