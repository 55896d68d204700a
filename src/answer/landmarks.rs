//! Estimates from the distances to a few chosen states.

use alloc::vec::Vec;
use core::ops::Range;
use core::{array, fmt};

use smallvec::SmallVec;

use super::scalar_cost::ScalarCost;
use crate::space::Rank;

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

/// A row holds the distance from each landmark, then that to each unless they are the same, then padding.
#[derive(Clone, Copy)]
pub(crate) struct LandmarkColumns {
    pub(crate) count: usize,
    pub(crate) is_symmetric: bool,
}

impl LandmarkColumns {
    #[inline]
    fn used(self) -> usize {
        if self.is_symmetric { self.count } else { 2 * self.count }
    }

    #[inline]
    pub(crate) fn width(self) -> usize {
        self.used().next_multiple_of(LANES)
    }
}

/// A state is at least as far from the goal as a column of its row is below `low` or above `high`. Both
/// are the goal's own distance, or else a value that nothing passes.
#[derive(Clone, Copy)]
struct GoalLanes<C> {
    low: [C; LANES],
    high: [C; LANES],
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
    pub fn towards<'a, S: Rank>(
        &'a self,
        space: &'a S,
        goal: &S::State,
    ) -> impl Fn(&S::State) -> C + Clone + use<'a, S, C> {
        let (table, width, factor) = (&self.table[..], self.columns.width(), self.rounding_factor);
        let goal = self.goal_lanes(row(table, width, space.rank(goal)));
        #[inline(always)]
        move |state: &S::State| {
            let mut best = [C::ZERO; LANES];
            let (row, _) = row(table, width, space.rank(state)).as_chunks::<LANES>();
            for (distances, GoalLanes { low, high }) in row.iter().zip(goal.as_slice()) {
                for lane in 0..LANES {
                    let distance = distances[lane];
                    let bound = greater(low[lane].minus(distance), distance.minus(high[lane]));
                    best[lane] = greater(best[lane], bound);
                }
            }
            greater(greater(best[0], best[2]), greater(best[1], best[3])).shrink(factor)
        }
    }

    fn goal_lanes(&self, row: &[C]) -> SmallVec<[GoalLanes<C>; 8]> {
        let LandmarkColumns { count, is_symmetric } = self.columns;
        let from_landmarks = 0..count;
        let to_landmarks = if is_symmetric { 0..count } else { count..2 * count };
        let lanes = |first: usize, columns: &Range<usize>, otherwise: C| {
            array::from_fn(|lane| match first + lane {
                column if columns.contains(&column) => row[column],
                _ => otherwise,
            })
        };
        let both = |first| GoalLanes {
            low: lanes(first, &from_landmarks, C::ZERO),
            high: lanes(first, &to_landmarks, C::UNKNOWN),
        };
        (0..row.len()).step_by(LANES).map(both).collect()
    }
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

impl<C> fmt::Debug for Landmarks<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Landmarks").field("count", &self.columns.count).finish_non_exhaustive()
    }
}
