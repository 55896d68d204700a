//! The ranges that can be given for a value's fields.

use core::ops::{Range, RangeFull, RangeInclusive};

use super::fields::{Fields, Place, Scalar, each_tuple};

/// A range for each field of `F`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not give a range for each field of `{F}`",
    note = "write `a..b`, `a..=b` or `..` for each field, with the field's own type, in tuples and arrays of the same shape"
)]
pub trait Ranges<F: Fields> {
    /// The least value and the length of each range.
    fn layout(&self) -> F::Layout;
}

fn place(len: u128) -> Place {
    Place { len, ..Place::default() }
}

impl<T: Scalar> Ranges<T> for Range<T> {
    fn layout(&self) -> (T, Place) {
        (self.start, place(if self.is_empty() { 0 } else { self.end.steps_from(self.start) }))
    }
}

impl<T: Scalar> Ranges<T> for RangeInclusive<T> {
    fn layout(&self) -> (T, Place) {
        let len = self.end().steps_from(*self.start()).saturating_add(1);
        (*self.start(), place(if self.is_empty() { 0 } else { len }))
    }
}

impl<T: Scalar> Ranges<T> for RangeFull {
    fn layout(&self) -> (T, Place) {
        <RangeInclusive<T> as Ranges<T>>::layout(&(T::MIN..=T::MAX))
    }
}

/// A range is not `Copy`, so `[0..4; 9]` does not compile. One range stands for them all instead.
macro_rules! whole_arrays {
    ($($range:ty $(where $scalar:ident)?),*) => {$(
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

impl<T: Fields, R: Ranges<T>, const N: usize> Ranges<[T; N]> for [R; N] {
    fn layout(&self) -> [T::Layout; N] {
        self.each_ref().map(R::layout)
    }
}

macro_rules! tuple_ranges {
    ($(($n:tt $field:ident $range:ident))*) => {
        impl<$($field: Fields, $range: Ranges<$field>),*> Ranges<($($field,)*)> for ($($range,)*) {
            fn layout(&self) -> ($($field::Layout,)*) {
                ($(self.$n.layout(),)*)
            }
        }
    };
}
each_tuple!(tuple_ranges);
