//! Problems whose states carry resources, against `rpid`, with the same moves, estimates and dominance.

use std::cmp::Ordering;
use std::hash::Hash;

use rpid::prelude::{Bound, CabsParameters, Dp, Search, SearchParameters};
use rpid::solvers::{create_astar, create_cabs};
use state_space_search::visited::{Dominance, ExactSet, Hashed};
use state_space_search::{AStar, AnytimeBeam, StateSpace, Weighted, from_moves};

use crate::support::{Contest, Options, count_expansions, random};

pub fn run(options: &Options) {
    let tours = |cities, width| Vec::from_iter((1..=5).map(|seed| Tour::new(cities, width, seed)));
    with_and_without(&tours(40, 100), options);
    contests("five tours of 40 cities", &tours(40, 100), options);
    contests("five tours of 50 cities", &tours(50, 80), options);
    contests("five routes on time and fuel", &Vec::from_iter((1..=5).map(Route::new)), options);
}

trait Problem {
    type State: Copy + Eq + Hash;
    type Key: Eq + Hash;

    fn start(&self) -> Self::State;
    /// Each move as its target, its cost and its name.
    fn moves(&self, state: &Self::State) -> impl Iterator<Item = (Self::State, i32, u8)>;
    fn is_goal(&self, state: &Self::State) -> bool;
    fn estimate(&self, state: &Self::State) -> i32;
    fn key(state: &Self::State) -> Self::Key;
    fn is_as_good(a: &Self::State, b: &Self::State) -> bool;
}

fn by_astar<P: Problem, S: Weighted<State = P::State, Cost = i32>>(
    problem: &P,
    space: &S,
    set: impl ExactSet<S>,
) -> Option<i32> {
    let mut astar = AStar::new(space, |it| problem.estimate(it)).visited(set);
    astar.find(|it| problem.is_goal(it)).unwrap().map(|path| path.cost())
}

fn with_and_without(tours: &[Tour], options: &Options) {
    let set = || Dominance::new(Tour::key, Tour::is_as_good);
    Contest::new("Dominance against Hashed: five tours of 40 cities", 0)
        .with("Hashed", || {
            Vec::from_iter(tours.iter().map(|it| by_astar(it, &space(it), Hashed::new())))
        })
        .with("Dominance", || {
            Vec::from_iter(tours.iter().map(|it| by_astar(it, &space(it), set())))
        })
        .run(options);
}

fn contests<P: Problem>(name: &str, problems: &[P], options: &Options) {
    let each = |solve: &dyn Fn(&P) -> Option<i32>| Vec::from_iter(problems.iter().map(solve));
    let quiet = SearchParameters { quiet: true, ..SearchParameters::default() };
    let peer = |mut solver: Box<dyn Search<CostType = i32, Label = u8> + '_>| solver.search().cost;
    let set = || Dominance::new(P::key, P::is_as_good);
    Contest::new(&format!("Dominance, A*: {name}"), 0)
        .with("rpid", || each(&|problem| peer(create_astar(Model(problem), quiet))))
        .with("AStar", || each(&|problem| by_astar(problem, &space(problem), set())))
        .run(options);
    Contest::new(&format!("Dominance, anytime beam: {name}"), 0)
        .with("rpid", || {
            each(&|problem| peer(create_cabs(Model(problem), quiet, CabsParameters::default())))
        })
        .with("AnytimeBeam", || {
            each(&|problem| {
                let space = space(problem);
                let mut beam = AnytimeBeam::new(&space, |it| problem.estimate(it)).visited(set());
                beam.find(|it| problem.is_goal(it)).unwrap().map(|path| path.cost())
            })
        })
        .run(options);
}

fn space<P: Problem>(problem: &P) -> impl Weighted<State = P::State, Cost = i32> {
    let moves = from_moves(problem.start(), |state, emit| {
        count_expansions(1);
        problem.moves(state).for_each(|(next, cost, name)| emit((name, cost), next));
    });
    moves.weighted(|_, &(_, cost), _| cost)
}

/// A problem as `rpid` takes it.
struct Model<'a, P>(&'a P);

impl<P: Problem> Dp for Model<'_, P> {
    type State = P::State;
    type CostType = i32;
    type Label = u8;

    fn get_target(&self) -> P::State {
        self.0.start()
    }

    fn get_successors(&self, state: &P::State) -> impl IntoIterator<Item = (P::State, i32, u8)> {
        count_expansions(1);
        self.0.moves(state)
    }

    fn get_base_cost(&self, state: &P::State) -> Option<i32> {
        self.0.is_goal(state).then_some(0)
    }
}

impl<P: Problem> rpid::Dominance for Model<'_, P> {
    type State = P::State;
    type Key = P::Key;

    fn get_key(&self, state: &P::State) -> P::Key {
        P::key(state)
    }

    fn compare(&self, a: &P::State, b: &P::State) -> Option<Ordering> {
        let (better, worse) = (P::is_as_good(a, b), P::is_as_good(b, a));
        (better || worse).then(|| better.cmp(&worse))
    }
}

impl<P: Problem> Bound for Model<'_, P> {
    type State = P::State;
    type CostType = i32;

    fn get_dual_bound(&self, state: &P::State) -> Option<i32> {
        Some(self.0.estimate(state))
    }
}

/// A salesman's cities on a square, with windows round the times of a tour that is quick but not the best.
struct Tour {
    travel: Vec<Vec<i32>>,
    windows: Vec<[i32; 2]>,
    /// The shortest trip into or out of each city.
    nearest: Vec<i32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Salesman {
    /// A bit for each city that he has still to arrive at. City 0 is the last of them.
    left: u64,
    at: u8,
    time: i32,
}

fn cities(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let city = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(city)
    })
}

impl Tour {
    fn new(count: usize, width: u64, seed: u64) -> Self {
        let mut random = random(seed);
        let places = Vec::from_iter((0..count).map(|_| (random(50) as f64, random(50) as f64)));
        // Rounding up keeps the triangle inequality.
        let time = |a: &(f64, f64), b: &(f64, f64)| (a.0 - b.0).hypot(a.1 - b.1).ceil() as i32;
        let travel: Vec<Vec<i32>> =
            places.iter().map(|a| places.iter().map(|b| time(a, b)).collect()).collect();
        let (mut windows, mut left, mut at, mut now) =
            (vec![[0, 1 << 20]; count], Vec::from_iter(1..count), 0, 0);
        while !left.is_empty() {
            left.sort_by_key(|&city| travel[at][city]);
            let next = left.remove(1.min(left.len() - 1));
            (at, now) = (next, now + travel[at][next]);
            windows[at] = [now - random(width) as i32, now + random(width) as i32];
        }
        let nearest =
            |city: usize| (0..count).filter(|&it| it != city).map(|it| travel[city][it]).min();
        let nearest = (0..count).filter_map(nearest).collect();
        Self { travel, windows, nearest }
    }
}

impl Problem for Tour {
    type State = Salesman;
    type Key = (u64, u8);

    fn start(&self) -> Salesman {
        Salesman { left: (1 << self.windows.len()) - 1, at: 0, time: 0 }
    }

    fn moves(&self, now: &Salesman) -> impl Iterator<Item = (Salesman, i32, u8)> {
        cities(if now.left == 1 { 1 } else { now.left & !1 }).filter_map(|at| {
            let (trip, left) = (self.travel[usize::from(now.at)][at], now.left ^ 1 << at);
            let time = (now.time + trip).max(self.windows[at][0]);
            let can_reach = |city: usize| time + self.travel[at][city] <= self.windows[city][1];
            cities(now.left).all(can_reach).then_some((
                Salesman { left, at: at as u8, time },
                trip,
                at as u8,
            ))
        })
    }

    fn is_goal(&self, salesman: &Salesman) -> bool {
        salesman.left == 0
    }

    fn estimate(&self, salesman: &Salesman) -> i32 {
        cities(salesman.left).map(|city| self.nearest[city]).sum()
    }

    fn key(salesman: &Salesman) -> (u64, u8) {
        (salesman.left, salesman.at)
    }

    fn is_as_good(a: &Salesman, b: &Salesman) -> bool {
        a.time <= b.time
    }
}

const SIDE: usize = 24;

/// The cheapest way east and south across a square, on little time and fuel. Cheap roads take more of both.
struct Route {
    /// For each cell and heading: the toll, the time and the fuel.
    roads: Vec<[[i32; 3]; 2]>,
    /// The least of each from each cell to the last.
    least: Vec<[i32; 3]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Driver {
    at: u32,
    time: i32,
    fuel: i32,
}

fn onwards(cell: usize) -> impl Iterator<Item = (usize, usize)> {
    let east = (cell % SIDE + 1 < SIDE).then_some((0, cell + 1));
    east.into_iter().chain((cell / SIDE + 1 < SIDE).then_some((1, cell + SIDE)))
}

impl Route {
    fn new(seed: u64) -> Self {
        let mut random = random(seed);
        let mut road = |()| {
            let [time, fuel, extra] = [(); 3].map(|()| 1 + random(30) as i32);
            [60 - time - fuel + extra, time, fuel]
        };
        let roads = Vec::from_iter((0..SIDE * SIDE).map(|_| [(); 2].map(&mut road)));
        let mut least = vec![[0; 3]; SIDE * SIDE];
        for cell in (0..SIDE * SIDE - 1).rev() {
            least[cell] = std::array::from_fn(|n| {
                onwards(cell).map(|(way, next)| roads[cell][way][n] + least[next][n]).min().unwrap()
            });
        }
        Self { roads, least }
    }
}

impl Problem for Route {
    type State = Driver;
    type Key = u32;

    fn start(&self) -> Driver {
        Driver { at: 0, time: self.least[0][1] * 3 / 2, fuel: self.least[0][2] * 3 / 2 }
    }

    fn moves(&self, now: &Driver) -> impl Iterator<Item = (Driver, i32, u8)> {
        onwards(now.at as usize).filter_map(|(way, at)| {
            let ([toll, time, fuel], least) = (self.roads[now.at as usize][way], self.least[at]);
            let next = Driver { at: at as u32, time: now.time - time, fuel: now.fuel - fuel };
            (next.time >= least[1] && next.fuel >= least[2]).then_some((next, toll, way as u8))
        })
    }

    fn is_goal(&self, driver: &Driver) -> bool {
        driver.at as usize == SIDE * SIDE - 1
    }

    fn estimate(&self, driver: &Driver) -> i32 {
        self.least[driver.at as usize][0]
    }

    fn key(driver: &Driver) -> u32 {
        driver.at
    }

    fn is_as_good(a: &Driver, b: &Driver) -> bool {
        a.time >= b.time && a.fuel >= b.fuel
    }
}
