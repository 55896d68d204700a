//! What a move can cost.

/// A number that can be summed along a path.
///
/// It is implemented for every integer type, for `f32` and `f64`, and for pairs, which compare by
/// their first part and break ties with the second. A type of your own needs only `ZERO` and
/// `checked_add`, though [`radix_key`](Self::radix_key) makes searches faster and
/// [`overflow_floor`](Self::overflow_floor) lets more of them survive an overflow:
///
/// ```
/// use state_space_search::Cost;
///
/// #[derive(Clone, Copy, PartialEq, PartialOrd)]
/// struct Cents(u64);
///
/// impl Cost for Cents {
///     const ZERO: Self = Cents(0);
///     fn checked_add(self, other: Self) -> Option<Self> {
///         self.0.checked_add(other.0).map(Cents)
///     }
/// }
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the cost of a move",
    note = "use an integer, a float or a pair of them, or implement `Cost` (`ZERO` and `checked_add`)"
)]
pub trait Cost: Copy + PartialOrd {
    /// The cost of a path with no moves.
    const ZERO: Self;

    /// The sum, or `None` if it does not fit.
    fn checked_add(self, other: Self) -> Option<Self>;

    /// Whether this is finite and not negative. A search that meets an invalid cost or estimate
    /// ends in [`InvalidCost`](crate::ErrorKind::InvalidCost).
    #[inline]
    fn is_valid(self) -> bool {
        self >= Self::ZERO
    }

    /// A key that orders valid costs exactly as they order themselves, which lets best-first
    /// engines use a radix queue instead of a binary heap.
    ///
    /// Return `None` for all costs, as the default does, or for all above some value.
    #[inline]
    fn radix_key(self) -> Option<u64> {
        None
    }

    /// For a sum that does not fit: a cost below the true sum, as close to it as can be. An engine
    /// reports [`CostOverflow`](crate::ErrorKind::CostOverflow) rather than a dearer answer.
    ///
    /// The default, the greater of the two, is safe for any type, even one with several parts where
    /// a lesser part overflows in a cheap sum. A single number can give its maximum, and so avoid
    /// errors for overflows that do not matter.
    #[inline]
    fn overflow_floor(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// Whether this is above `other` by more than rounding can explain. Only the
    /// [`check`](crate::check) module asks.
    fn clearly_exceeds(self, other: Self) -> bool {
        self > other
    }
}

macro_rules! integer_costs {
    ($($int:ty)*) => {$(
        impl Cost for $int {
            const ZERO: Self = 0;

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                <$int>::checked_add(self, other)
            }

            #[inline]
            fn radix_key(self) -> Option<u64> {
                u64::try_from(self).ok()
            }

            #[inline]
            fn overflow_floor(self, _other: Self) -> Self {
                <$int>::MAX
            }
        }
    )*};
}
integer_costs!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! float_costs {
    ($($float:ty)*) => {$(
        impl Cost for $float {
            const ZERO: Self = 0.0;

            #[inline]
            fn checked_add(self, other: Self) -> Option<Self> {
                Some(self + other).filter(|sum| sum.is_finite())
            }

            #[inline]
            fn is_valid(self) -> bool {
                (0.0..=<$float>::MAX).contains(&self)
            }

            /// Floats that are not negative order as their bits do, once -0 is made +0.
            #[inline]
            fn radix_key(self) -> Option<u64> {
                Some(self.abs().to_bits().into())
            }

            #[inline]
            fn overflow_floor(self, _other: Self) -> Self {
                <$float>::MAX
            }

            fn clearly_exceeds(self, other: Self) -> bool {
                self - other > self * 1024.0 * <$float>::EPSILON
            }
        }
    )*};
}
float_costs!(f32 f64);

impl<A: Cost, B: Cost> Cost for (A, B) {
    const ZERO: Self = (A::ZERO, B::ZERO);

    #[inline]
    fn checked_add(self, other: Self) -> Option<Self> {
        Some((self.0.checked_add(other.0)?, self.1.checked_add(other.1)?))
    }

    #[inline]
    fn is_valid(self) -> bool {
        self.0.is_valid() && self.1.is_valid()
    }

    fn overflow_floor(self, other: Self) -> Self {
        match self.0.checked_add(other.0) {
            Some(first) => (first, self.1.overflow_floor(other.1)),
            None => (self.0.overflow_floor(other.0), self.1),
        }
    }

    fn clearly_exceeds(self, other: Self) -> bool {
        let tied = || !other.0.clearly_exceeds(self.0);
        self.0.clearly_exceeds(other.0) || (tied() && self.1.clearly_exceeds(other.1))
    }
}
