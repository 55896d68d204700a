//! The loops that people write by hand. Each looks at a limit every 1,024 states, and gives the number that it found.

use std::collections::VecDeque;
use std::hint::black_box;

use state_space_search::{Rank, StateSpace};

pub trait Seen<S: StateSpace> {
    fn new(space: &S) -> Self;
    fn contains(&self, space: &S, state: &S::State) -> bool;
    fn insert(&mut self, space: &S, state: &S::State) -> bool;
}

pub struct Bits(Vec<u64>);

impl<S: Rank> Seen<S> for Bits {
    fn new(space: &S) -> Self {
        Self(vec![0; space.rank_count().div_ceil(64) as usize])
    }

    #[inline]
    fn contains(&self, space: &S, state: &S::State) -> bool {
        let rank = space.rank(state) as usize;
        self.0[rank / 64] >> (rank % 64) & 1 == 1
    }

    #[inline]
    fn insert(&mut self, space: &S, state: &S::State) -> bool {
        let rank = space.rank(state) as usize;
        let (word, bit) = (&mut self.0[rank / 64], 1 << (rank % 64));
        let is_new = *word & bit == 0;
        if is_new {
            *word |= bit;
        }
        is_new
    }
}

impl<S: StateSpace> Seen<S> for hashbrown::HashSet<S::State> {
    fn new(_: &S) -> Self {
        Self::new()
    }

    #[inline]
    fn contains(&self, _: &S, state: &S::State) -> bool {
        self.contains(state)
    }

    #[inline]
    fn insert(&mut self, _: &S, state: &S::State) -> bool {
        self.insert(state.clone())
    }
}

#[inline]
fn look_at_limit(states: usize) {
    if states.is_multiple_of(1024) {
        assert!(states < black_box(usize::MAX));
    }
}

/// Shows `visit` each state with its depth, from one queue.
#[inline]
fn bfs_each<S: StateSpace, V: Seen<S>>(space: &S, mut visit: impl FnMut(&S::State, usize)) -> u64 {
    let mut seen = V::new(space);
    let mut queue: VecDeque<_> =
        space.starts().into_iter().filter(|start| seen.insert(space, start)).collect();
    let (mut done, mut depth) = (0, 0);
    while !queue.is_empty() {
        for _ in 0..queue.len() {
            let state = queue.pop_front().unwrap();
            visit(&state, depth);
            space.successors(&state, |_, next| {
                if seen.insert(space, &next) {
                    queue.push_back(next);
                }
            });
            done += 1;
            look_at_limit(done);
        }
        depth += 1;
    }
    done as u64
}

pub fn census<S: StateSpace, V: Seen<S>>(space: &S) -> u64 {
    let mut seen = V::new(space);
    let mut queue: VecDeque<_> =
        space.starts().into_iter().filter(|start| seen.insert(space, start)).collect();
    let (mut layers, mut done) = (Vec::new(), 0);
    while !queue.is_empty() {
        layers.push(queue.len() as u64);
        for _ in 0..queue.len() {
            space.successors(&queue.pop_front().unwrap(), |_, next| {
                if seen.insert(space, &next) {
                    queue.push_back(next);
                }
            });
            done += 1;
            look_at_limit(done);
        }
    }
    black_box(layers).iter().sum()
}

pub fn bfs_iteration<S: StateSpace, V: Seen<S>>(space: &S) -> u64 {
    bfs_each::<S, V>(space, |state, depth| _ = black_box((state.clone(), depth)))
}

/// The states, each with its parent, are their own queue.
pub fn bfs_find<S: StateSpace, V: Seen<S>>(space: &S, goal: impl Fn(&S::State) -> bool) -> u64 {
    let mut seen = V::new(space);
    let starts = space.starts().into_iter().filter(|start| seen.insert(space, start));
    let mut nodes: Vec<(S::State, u32)> = starts.map(|start| (start, u32::MAX)).collect();
    let mut next = 0;
    while let Some((state, _)) = nodes.get(next).cloned() {
        if goal(&state) {
            let way = std::iter::successors(nodes.get(next), |it| nodes.get(it.1 as usize));
            black_box(Vec::from_iter(way));
            break;
        }
        space.successors(&state, |_, child| {
            if seen.insert(space, &child) {
                nodes.push((child, next as u32));
            }
        });
        next += 1;
        look_at_limit(next);
    }
    nodes.len() as u64
}

/// In true depth-first order. It keeps the path with its actions, and stacks only successors that it has not seen.
pub fn dfs_find<S: StateSpace, V: Seen<S>>(
    space: &S,
    mut goal: impl FnMut(&S::State) -> bool,
) -> u64 {
    let (mut seen, mut path, mut done) = (V::new(space), Vec::new(), 0);
    let mut stack: Vec<_> = space.starts().into_iter().map(|start| (None, start, 0)).collect();
    while let Some((action, state, depth)) = stack.pop() {
        if !seen.insert(space, &state) {
            continue;
        }
        done += 1;
        look_at_limit(done);
        path.truncate(depth);
        path.push((action, state.clone()));
        if goal(&state) {
            black_box(&path);
            break;
        }
        let older = stack.len();
        space.successors(&state, |action, next| {
            if !seen.contains(space, &next) {
                stack.push((Some(action), next, depth + 1));
            }
        });
        stack[older..].reverse();
    }
    done as u64
}

/// The same order, with no path to keep.
pub fn dfs_reachable<S: StateSpace, V: Seen<S>>(space: &S) -> u64 {
    let (mut seen, mut states) = (V::new(space), Vec::new());
    let mut stack: Vec<_> = space.starts().into_iter().collect();
    while let Some(state) = stack.pop() {
        if !seen.insert(space, &state) {
            continue;
        }
        let older = stack.len();
        space.successors(&state, |_, next| {
            if !seen.contains(space, &next) {
                stack.push(next);
            }
        });
        stack[older..].reverse();
        states.push(state);
        look_at_limit(states.len());
    }
    black_box(states).len() as u64
}
