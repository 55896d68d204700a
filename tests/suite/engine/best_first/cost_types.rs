//! Costs that are not plain numbers.

use std::time::Duration;

use state_space_search::{AStar, Cost, Dijkstra, ErrorKind, IdaStar, Result, from_weighted_fn};

use crate::support::kind;

/// The least cost from 0 to 2, by way of 1 or directly.
fn quickest(legs: [Duration; 2], direct: Option<Duration>) -> Result<Duration> {
    let moves = |&at: &usize| {
        let direct = direct.filter(|_| at == 0).map(|time| (2, time));
        direct.into_iter().chain(legs.get(at).map(|&time| (at + 1, time)))
    };
    Ok(Dijkstra::new(&from_weighted_fn(0, moves)).find(|&at| at == 2)?.unwrap().cost())
}

#[test]
fn durations_are_exact_on_both_sides_of_the_last_radix_key() {
    let (nano, last) = (Duration::from_nanos(1), Duration::from_nanos(u64::MAX));
    assert_eq!((last.radix_key(), (last + nano).radix_key()), (Some(u64::MAX), None));
    for time in [Duration::from_secs(1), last - nano, last, last * 1000] {
        assert_eq!(quickest([time, nano], Some(time + 2 * nano)), Ok(time + nano));
        assert_eq!(quickest([time, 2 * nano], Some(time + nano)), Ok(time + nano));
    }
}

#[test]
fn a_duration_that_overflows_is_an_error_only_if_it_matters() {
    let (second, legs) = (Duration::from_secs(1), [Duration::from_nanos(1), Duration::MAX]);
    assert_eq!(quickest(legs, Some(second)), Ok(second));
    assert_eq!(kind(quickest(legs, None)), Some(ErrorKind::CostOverflow));
}

#[test]
fn a_weighted_duration_is_never_too_long() {
    assert_eq!(Duration::from_secs(3).times(1.5), Duration::from_millis(4500));
    assert_eq!(Duration::from_nanos(1).times(1.9), Duration::from_nanos(1));
    assert_eq!(Duration::MAX.times(1e300), Duration::MAX);
}

#[test]
fn rounding_in_one_part_of_a_cost_does_not_hide_a_path_within_max_cost() {
    #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
    struct Trip(u32, f64);
    impl Cost for Trip {
        const ZERO: Self = Self(0, 0.0);
        fn checked_add(self, other: Self) -> Option<Self> {
            Some(Self(self.0.checked_add(other.0)?, self.1 + other.1))
        }
    }
    let legs = [0.3, 0.2, 0.1];
    let road = from_weighted_fn(0, |&at: &usize| legs.get(at).map(|&km| (at + 1, Trip(1, km))));
    // Summed from the other end, the legs come to a little over 0.6.
    let left = |&at: &usize| Trip(3 - at as u32, legs[at..].iter().rev().sum());
    let (whole, goal) = (Trip(3, 0.6), |&at: &usize| at == 3);
    let paths = [
        AStar::new(&road, left).max_cost(whole).find(goal),
        IdaStar::new(&road, left).max_cost(whole).find(goal),
    ];
    assert_eq!(paths.map(|path| path.unwrap().map(|path| path.cost())), [Some(whole); 2]);
}
