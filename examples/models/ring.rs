//! The election of Chang and Roberts (1979). Each node sends its number round a ring and passes on only greater ones, so
//! just the greatest comes back to its sender. The tests use it too.

use std::collections::VecDeque;

use state_space_search::StateSpace;

pub struct Ring {
    pub nodes: u8,
    /// The planted fault: numbers are compared without their lowest bit, so a node can take another's for its own.
    pub confuses_numbers: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Round {
    nodes: Vec<Station>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Station {
    is_awake: bool,
    inbox: VecDeque<u8>,
    is_leader: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    Wake(u8),
    Read(u8),
}

impl Round {
    pub fn leaders(&self) -> usize {
        self.nodes.iter().filter(|node| node.is_leader).count()
    }
}

/// A node has at most one move. It takes from the front of its own inbox and adds to the back of the next, so no other node
/// can hinder it. That leaves only what the properties look at.
pub fn is_harmless(from: &Round, _: &Turn, to: &Round) -> bool {
    from.leaders() == to.leaders()
}

impl StateSpace for Ring {
    type State = Round;
    type Action = Turn;

    fn starts(&self) -> impl IntoIterator<Item = Round> {
        [Round { nodes: vec![Station::default(); self.nodes.into()] }]
    }

    fn successors(&self, now: &Round, mut emit: impl FnMut(Turn, Round)) {
        let seen = |number: u8| number >> u8::from(self.confuses_numbers);
        for (me, node) in (0..self.nodes).zip(&now.nodes) {
            if node.is_awake && node.inbox.is_empty() {
                continue;
            }
            let mut next = now.clone();
            let station = &mut next.nodes[usize::from(me)];
            let (turn, sent) = match node.is_awake.then(|| station.inbox.pop_front()).flatten() {
                None => {
                    station.is_awake = true;
                    (Turn::Wake(me), Some(me))
                }
                Some(number) => {
                    station.is_leader |= seen(number) == seen(me);
                    (Turn::Read(me), (seen(number) > seen(me)).then_some(number))
                }
            };
            next.nodes[usize::from((me + 1) % self.nodes)].inbox.extend(sent);
            emit(turn, next);
        }
    }
}
