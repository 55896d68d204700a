//! Estimates from the distances to a few chosen states.

use alloc::vec::Vec;

use crate::cost::Cost;
use crate::space::Rank;
use crate::store::brief_debug;

/// Columns are handled this many at a time, so that the compiler can use vectors.
const LANES: usize = 4;

/// The distances between every state and a few landmarks, from
/// [`Dijkstra::landmarks`](crate::Dijkstra::landmarks).
///
/// If a landmark is 10 from a state and 50 from the goal, the goal is at least 40 from that state.
/// [`towards`](Self::towards) gives the best such bound.
#[derive(Clone)]
pub struct Landmarks<C> {
    /// A row for each rank. That of a state which was not reached is all `UNKNOWN`.
    table: Vec<C>,
    columns: LandmarkColumns,
    rounding_factor: C,
}

/// A row holds the distance from each landmark, and then that to each unless they are the same. Each part
/// is padded to whole lanes with `UNKNOWN`, which bounds nothing since it is in every row.
#[derive(Clone, Copy)]
pub(crate) struct LandmarkColumns {
    pub(crate) count: usize,
    pub(crate) is_symmetric: bool,
}

impl LandmarkColumns {
    /// The width of one part.
    #[inline]
    pub(crate) fn part(self) -> usize {
        self.count.next_multiple_of(LANES)
    }

    #[inline]
    pub(crate) fn width(self) -> usize {
        if self.is_symmetric { self.part() } else { 2 * self.part() }
    }
}

impl<C: ScalarCost> Landmarks<C> {
    pub(crate) fn new(table: Vec<C>, columns: LandmarkColumns, states: usize) -> Self {
        Self { table, columns, rounding_factor: C::rounding_factor(states) }
    }

    /// A heuristic for [`AStar`](crate::AStar) or [`IdaStar`](crate::IdaStar) that never overestimates
    /// the cost to `goal`. It is zero for a state or a goal that the landmarks do not cover.
    ///
    /// `space` must rank states as the measured one did. It may have lost moves since, or made them
    /// dearer, so closing a door needs no new landmarks. A new or cheaper move does.
    ///
    /// ```
    /// use state_space_search::{Dijkstra, StateSpace, from_weighted_fn};
    ///
    /// // A hill of ten steps, which cost 3 going up and 1 going down.
    /// let hill = from_weighted_fn(0_u8, |&n| [(9.min(n + 1), 3), (n.saturating_sub(1), 1)]);
    /// let hill = hill.within(0..10);
    /// let landmarks = Dijkstra::new(&hill).landmarks(2)?;
    /// let estimate = landmarks.towards(&hill, &5);
    /// assert_eq!([1, 5, 9].map(|n| estimate(&n)), [12, 0, 4]);
    /// # Ok::<(), state_space_search::Error>(())
    /// ```
    #[must_use = "this makes a heuristic, and does not change the landmarks"]
    pub fn towards<'a, S: Rank>(
        &'a self,
        space: &'a S,
        goal: &S::State,
    ) -> impl Fn(&S::State) -> C + Clone + use<'a, S, C> {
        let (table, width, factor) = (&self.table[..], self.columns.width(), self.rounding_factor);
        let (goal, is_symmetric) = (row(table, width, space.rank(goal)), self.columns.is_symmetric);
        #[inline(always)]
        move |state: &S::State| {
            let here = row(table, width, space.rank(state));
            if is_symmetric {
                return greatest(goal, here, C::gap).shrink(factor);
            }
            let (out_here, back_here) = here.split_at(here.len() / 2);
            let (out_goal, back_goal) = goal.split_at(goal.len() / 2);
            let behind = greatest(out_goal, out_here, C::minus);
            greater(behind, greatest(back_here, back_goal, C::minus)).shrink(factor)
        }
    }
}

/// The greatest `difference` between two rows in any column, or zero.
#[inline(always)]
fn greatest<C: ScalarCost>(a: &[C], b: &[C], difference: impl Fn(C, C) -> C) -> C {
    let mut best = [C::ZERO; LANES];
    for (a, b) in a.as_chunks::<LANES>().0.iter().zip(b.as_chunks::<LANES>().0) {
        for lane in 0..LANES {
            best[lane] = greater(best[lane], difference(a[lane], b[lane]));
        }
    }
    greater(greater(best[0], best[2]), greater(best[1], best[3]))
}

/// The row of a rank, which is empty if its state was not reached.
#[inline(always)]
fn row<C: ScalarCost>(table: &[C], width: usize, rank: u64) -> &[C] {
    let start = usize::try_from(rank).ok().and_then(|rank| rank.checked_mul(width));
    let row = start.and_then(|start| table.get(start..)?.get(..width));
    row.filter(|row| row.first().is_some_and(|&first| first < C::UNKNOWN)).unwrap_or_default()
}

#[inline(always)]
fn greater<C: PartialOrd>(a: C, b: C) -> C {
    if b > a { b } else { a }
}

brief_debug!([C] Landmarks<C>, "count": columns.count);

/// A [`Cost`] that is one number: any integer type, `f32` or `f64`. [`Landmarks`]
/// need one, since they subtract costs. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "landmarks cannot subtract costs of type `{Self}`",
    note = "use an integer or a float"
)]
#[expect(private_bounds, reason = "the private trait is the seal")]
#[doc(alias = "Arithmetic")]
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
