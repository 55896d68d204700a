//! What a move can cost.

use core::time::Duration;

/// A number that can be summed along a path.
///
/// It is implemented for every integer type, for `f32`, `f64` and [`Duration`], and for pairs, which
/// compare by their first part and break ties with the second. Another crate's wrapper, such as
/// `OrderedFloat`, is not a cost: give the number inside it.
///
/// A type of your own needs only `ZERO` and `checked_add`. [`radix_key`](Self::radix_key) and
/// [`with_rounding_margin`](Self::with_rounding_margin) make searches faster, and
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
    note = "use an integer, a float, a `Duration` or a pair of them, or implement `Cost` (`ZERO` and `checked_add`)",
    note = "a float needs no wrapper such as `OrderedFloat`; give the number inside it"
)]
pub trait Cost: Copy + PartialOrd {
    /// The cost of a path with no moves.
    const ZERO: Self;

    /// The sum, or `None` if it does not fit.
    fn checked_add(self, other: Self) -> Option<Self>;

    /// Whether this is finite and not negative. A search that meets an invalid cost ends in
    /// [`InvalidCost`](crate::ErrorKind::InvalidCost). So does one that meets an invalid estimate, unless
    /// that is infinite, which marks a dead end.
    #[inline]
    fn is_valid(self) -> bool {
        self >= Self::ZERO
    }

    /// Whether this is above every valid cost. As an estimate it marks a dead end, which is not searched.
    #[inline]
    fn is_infinite(self) -> bool {
        false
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

    /// This cost, raised by as much as rounding could add to it.
    ///
    /// Under a `max_cost`, A* leaves out a state whose cost plus estimate is above that bound. Rounding
    /// can push the sum just over it on a path that is within it, so the sum is compared with this
    /// instead. `None` turns the test off, which is slower but always safe.
    ///
    /// The default is `None`, since nothing tells from outside whether some part of a type rounds. A
    /// type that adds exactly should give `Some(self)`.
    fn with_rounding_margin(self) -> Option<Self> {
        None
    }

    /// This cost times a factor of 1 or more, or else something between the two, for
    /// [`AStar::weight`](crate::AStar::weight). The default uses only the whole part of the factor.
    fn times(self, factor: f64) -> Self {
        // Only addition is known, so this multiplies by the whole part, a bit at a time.
        let whole = factor as u32;
        (0..whole.max(1).ilog2()).rev().fold(self, |product, bit| {
            let doubled = product.checked_add(product).unwrap_or(product);
            doubled.checked_add(self).filter(|_| whole >> bit & 1 == 1).unwrap_or(doubled)
        })
    }

    /// Whether this is above `other` by more than rounding can explain. It is asked
    /// only to tell whether a contract is broken, as in the [`check`](crate::check) module.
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

            #[inline]
            fn with_rounding_margin(self) -> Option<Self> {
                Some(self)
            }

            /// The factor is rounded down to sixteen binary places, so the product is never too high.
            #[inline]
            fn times(self, factor: f64) -> Self {
                let product = (self as u128).saturating_mul(((factor * 65_536.0) as u64).into());
                Self::try_from(product >> 16).unwrap_or(Self::MAX).max(self)
            }
        }
    )*};
}
integer_costs!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

macro_rules! float_costs {
    ($($float:ty: $moves:expr),*) => {$(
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

            #[inline]
            fn is_infinite(self) -> bool {
                self == <$float>::INFINITY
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

            /// Each addition is off by at most half an epsilon of the total, both along the path and in
            /// an estimate that is a sum itself. This covers a million moves for `f32`, and two
            /// billion for `f64`.
            #[inline]
            fn with_rounding_margin(self) -> Option<Self> {
                Some(self * (1.0 + $moves * <$float>::EPSILON))
            }

            #[inline]
            fn times(self, factor: f64) -> Self {
                ((f64::from(self) * factor) as $float).min(<$float>::MAX)
            }

            fn clearly_exceeds(self, other: Self) -> bool {
                self - other > self * 1024.0 * <$float>::EPSILON
            }
        }
    )*};
}
float_costs!(f32: 1_000_000.0, f64: 2_147_483_648.0);

impl Cost for Duration {
    const ZERO: Self = Duration::ZERO;

    #[inline]
    fn checked_add(self, other: Self) -> Option<Self> {
        Duration::checked_add(self, other)
    }

    /// Nanoseconds, which fit for 584 years.
    #[inline]
    fn radix_key(self) -> Option<u64> {
        self.as_nanos().radix_key()
    }

    #[inline]
    fn overflow_floor(self, _other: Self) -> Self {
        Self::MAX
    }

    #[inline]
    fn with_rounding_margin(self) -> Option<Self> {
        Some(self)
    }

    /// In whole nanoseconds, since `mul_f64` may round up, and panics on an overflow.
    #[inline]
    fn times(self, factor: f64) -> Self {
        let nanos = self.as_nanos().times(factor).min(Self::MAX.as_nanos());
        Self::new((nanos / 1_000_000_000) as u64, (nanos % 1_000_000_000) as u32)
    }
}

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

    #[inline]
    fn is_infinite(self) -> bool {
        self.0.is_infinite()
    }

    fn overflow_floor(self, other: Self) -> Self {
        match self.0.checked_add(other.0) {
            Some(first) => (first, self.1.overflow_floor(other.1)),
            None => (self.0.overflow_floor(other.0), self.1),
        }
    }

    fn with_rounding_margin(self) -> Option<Self> {
        self.0.with_rounding_margin().zip(self.1.with_rounding_margin())
    }

    #[inline]
    fn times(self, factor: f64) -> Self {
        (self.0.times(factor), self.1.times(factor))
    }

    fn clearly_exceeds(self, other: Self) -> bool {
        let tied = || !other.0.clearly_exceeds(self.0);
        self.0.clearly_exceeds(other.0) || (tied() && self.1.clearly_exceeds(other.1))
    }
}
