//! One kind of space, with every capability, in which any case can be written.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use state_space_search::{Pack, Rank, Result, StateSpace, Symmetric, Undirected, Unrank, Weighted};

/// Tells parallel moves apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Edge {
    pub name: u32,
    pub cost: u32,
}

/// It gives moves while they are wanted, and tells whether that was all of them.
type Moves = Box<dyn Fn(u32, &mut dyn FnMut(Edge, u32) -> bool) -> bool + Send + Sync>;

pub struct Net {
    pub starts: Vec<u32>,
    /// Above every state.
    pub size: u32,
    /// Whether the `Undirected` below is true. Engines that need it are skipped otherwise.
    pub undirected: bool,
    moves: Moves,
    /// For the engines that need it.
    pub reversed: Option<Box<Net>>,
}

impl Net {
    pub fn new<I: IntoIterator<Item = u32>>(
        size: u32,
        next: impl Fn(u32) -> I + Send + Sync + 'static,
    ) -> Self {
        // The unoptimised tests compile this, and a loop is then far quicker than `all`.
        let moves = move |state, emit: &mut dyn FnMut(Edge, u32) -> bool| {
            for to in next(state) {
                if !emit(Edge { name: to, cost: 1 }, to) {
                    return false;
                }
            }
            true
        };
        Self { starts: vec![0], size, undirected: false, moves: Box::new(moves), reversed: None }
    }

    pub fn undirected(self) -> Self {
        Self { undirected: true, ..self }
    }

    pub fn from(self, starts: impl IntoIterator<Item = u32>) -> Self {
        Self { starts: starts.into_iter().collect(), ..self }
    }

    /// A net that has the moves of `later` while the switch is on, and that switch.
    pub fn changing_to(self, later: Self) -> (Self, impl Fn(bool)) {
        let is_on = Arc::new(AtomicBool::new(false));
        let (switch, earlier) = (is_on.clone(), self.moves);
        let moves = move |state, emit: &mut dyn FnMut(Edge, u32) -> bool| {
            if is_on.load(Relaxed) { (later.moves)(state, emit) } else { earlier(state, emit) }
        };
        (Self { moves: Box::new(moves), ..self }, move |on| switch.store(on, Relaxed))
    }

    /// Each edge is `(from, to, cost)`.
    pub fn of_edges(size: u32, edges: &[(u32, u32, u32)]) -> Self {
        let one_way = |turned: bool| {
            let mut lists = vec![Vec::new(); size as usize];
            for (name, &(a, b, cost)) in (0..).zip(edges) {
                let (from, to) = if turned { (b, a) } else { (a, b) };
                lists[from as usize].push((Edge { name, cost }, to));
            }
            let moves = move |state: u32, emit: &mut dyn FnMut(Edge, u32) -> bool| {
                lists[state as usize].iter().all(|&(edge, to)| emit(edge, to))
            };
            Self { moves: Box::new(moves), ..Self::new(size, |_| None) }
        };
        let pairs: HashSet<_> = edges.iter().map(|&(a, b, _)| (a, b)).collect();
        let undirected = pairs.iter().all(|&(a, b)| pairs.contains(&(b, a)));
        Self { undirected, reversed: Some(Box::new(one_way(true))), ..one_way(false) }
    }

    /// `a>b:3` is a move of cost 3, `a-b` goes both ways, and the first state is the start.
    pub fn parse(text: &str) -> Self {
        let edges = parse_edges(text);
        let edges: Vec<_> = edges.iter().map(|&(a, b, cost)| (a.into(), b.into(), cost)).collect();
        Self::of_edges(128, &edges).from([edges[0].0])
    }

    /// A square grid with moves to the four neighbours.
    pub fn grid(side: u32) -> Self {
        Self::new(side * side, move |at| grid_neighbours(side, at)).undirected()
    }

    /// The corners of a cube with this many dimensions, whose layers are wide.
    pub fn cube(dimensions: u32) -> Self {
        Self::new(1 << dimensions, move |at| (0..dimensions).map(move |bit| at ^ 1 << bit))
            .undirected()
    }
}

pub fn parse_edges<C: std::str::FromStr<Err: std::fmt::Debug> + Copy>(
    text: &str,
) -> Vec<(char, char, C)> {
    let edges = text.split_whitespace().flat_map(|word| {
        let (ends, cost) = word.split_once(':').unwrap_or((word, "1"));
        let ([a, arrow, b], cost) =
            (<[u8; 3]>::try_from(ends.as_bytes()).unwrap().map(char::from), cost.parse().unwrap());
        [(a, b, cost), (b, a, cost)].into_iter().take(if arrow == '-' { 2 } else { 1 })
    });
    edges.collect()
}

pub fn grid_neighbours(side: u32, at: u32) -> impl Iterator<Item = u32> {
    let (x, y) = (at % side, at / side);
    let all = [(x + 1, y), (x, y + 1), (x.wrapping_sub(1), y), (x, y.wrapping_sub(1))];
    all.into_iter().filter(move |&(x, y)| x < side && y < side).map(move |(x, y)| y * side + x)
}

impl StateSpace for Net {
    type State = u32;
    type Action = Edge;

    fn starts(&self) -> impl IntoIterator<Item = u32> {
        self.starts.clone()
    }

    fn successors(&self, &state: &u32, mut emit: impl FnMut(Edge, u32)) {
        (self.moves)(state, &mut |edge, next| {
            emit(edge, next);
            true
        });
    }

    fn successors_while(
        &self,
        &state: &u32,
        mut emit: impl FnMut(Edge, u32) -> bool,
    ) -> Result<()> {
        (self.moves)(state, &mut emit);
        Ok(())
    }
}

impl Weighted for Net {
    type Cost = u32;

    fn cost(&self, _: &u32, edge: &Edge, _: &u32) -> u32 {
        edge.cost
    }
}

impl Rank for Net {
    fn rank_count(&self) -> u64 {
        self.size.into()
    }

    fn rank(&self, &state: &u32) -> u64 {
        state.into()
    }
}

impl Unrank for Net {
    fn unrank(&self, rank: u64) -> u32 {
        rank as u32
    }
}

impl Pack for Net {
    type Key = u32;

    fn pack(&self, &state: &u32) -> u32 {
        state
    }

    fn unpack(&self, key: u32) -> u32 {
        key
    }

    fn key_bits(&self) -> u32 {
        u32::BITS - (self.size - 1).leading_zeros()
    }
}

impl Symmetric for Net {
    fn canonical(&self, &state: &u32) -> u32 {
        state
    }
}

impl Undirected for Net {}
