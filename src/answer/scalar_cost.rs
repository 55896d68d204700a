//! Costs that can be subtracted.

use crate::cost::Cost;

/// A [`Cost`] that is one number: any integer type, `f32` or `f64`. [`Landmarks`](crate::Landmarks)
/// need one, since they subtract costs. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "landmarks cannot subtract costs of type `{Self}`",
    note = "use an integer or a float"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
pub trait ScalarCost: Cost + Arithmetic {}

/// Arithmetic on costs that are not negative.
pub(crate) trait Arithmetic: Copy {
    /// The greatest value, which stands for a distance that was not measured.
    const UNKNOWN: Self;

    /// The sum, never above the true one, or at least `UNKNOWN` if it does not fit. Distances that are
    /// summed in this way keep the triangle inequality exactly.
    fn sum_rounded_down(self, other: Self) -> Self;

    /// The difference if it is positive, and otherwise zero or less.
    fn minus(self, other: Self) -> Self;

    /// The greater minus the lesser.
    fn gap(self, other: Self) -> Self;

    /// What to [`shrink`](Self::shrink) an estimate by, for paths of up to this many moves.
    fn rounding_factor(moves: usize) -> Self;

    /// Lowers a bound on the true sum of a path's costs to one on their rounded sum.
    fn shrink(self, factor: Self) -> Self;
}

macro_rules! integers {
    ($($int:ty)*) => {$(
        impl ScalarCost for $int {}

        impl Arithmetic for $int {
            const UNKNOWN: Self = Self::MAX;

            #[inline(always)]
            fn sum_rounded_down(self, other: Self) -> Self {
                self.saturating_add(other)
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self.saturating_sub(other)
            }

            #[inline(always)]
            fn gap(self, other: Self) -> Self {
                self.abs_diff(other) as Self
            }

            #[inline]
            fn rounding_factor(_: usize) -> Self {
                1
            }

            #[inline(always)]
            fn shrink(self, _: Self) -> Self {
                self
            }
        }
    )*};
}
integers!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! floats {
    ($($float:ty)*) => {$(
        impl ScalarCost for $float {}

        impl Arithmetic for $float {
            const UNKNOWN: Self = Self::MAX;

            /// Taking the greater term from the sum is exact, as in Dekker's Fast2Sum, and so tells
            /// whether the sum was rounded up. The float before a positive one has the bits before.
            #[inline(always)]
            fn sum_rounded_down(self, other: Self) -> Self {
                let sum = self + other;
                let is_high = (sum - self > other) | (sum - other > self);
                Self::from_bits(sum.to_bits() - if is_high { 1 } else { 0 })
            }

            #[inline(always)]
            fn minus(self, other: Self) -> Self {
                self - other
            }

            #[inline(always)]
            fn gap(self, other: Self) -> Self {
                (self - other).abs()
            }

            /// Each addition along a path loses at most half an epsilon of the final sum. Eight more
            /// cover the rounding of this factor and of the estimate itself.
            #[inline]
            fn rounding_factor(moves: usize) -> Self {
                (1.0 / (1.0 + (moves as f64 + 8.0) * f64::from(Self::EPSILON) / 2.0)) as Self
            }

            #[inline(always)]
            fn shrink(self, factor: Self) -> Self {
                self * factor
            }
        }
    )*};
}
floats!(f32 f64);
