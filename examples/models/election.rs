//! An election by majority in numbered terms, as in Raft (Ongaro and Ousterhout, 2014). Messages arrive in any
//! order, and a node may restart. The benchmarks and tests use it too.

use state_space_search::StateSpace;

pub struct Election {
    /// At most 16, since the votes of a node are the bits of a `u16`.
    pub nodes: u8,
    /// No node stands in a later term.
    pub last_term: u8,
    /// The planted fault: a vote is not written down, so a restart loses it.
    pub forgets_votes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Electorate {
    nodes: Vec<Voter>,
    /// In order, since only which messages are on their way matters.
    network: Vec<Letter>,
    has_restarted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Voter {
    term: u8,
    voted_for: Option<u8>,
    /// Those that it has won in this term, if it stands.
    votes: u16,
    is_leader: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Letter {
    Request { from: u8, to: u8, term: u8 },
    Vote { from: u8, to: u8, term: u8 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Stand(u8),
    Restart(u8),
    Deliver(Letter),
}

impl Electorate {
    pub fn has_leader(&self) -> bool {
        self.nodes.iter().any(|node| node.is_leader)
    }

    pub fn has_one_leader_a_term(&self) -> bool {
        let leaders = || self.nodes.iter().filter(|node| node.is_leader);
        leaders().all(|one| leaders().filter(|other| other.term == one.term).count() == 1)
    }

    fn send(&mut self, letter: Letter) {
        if let Err(place) = self.network.binary_search(&letter) {
            self.network.insert(place, letter);
        }
    }
}

impl Election {
    pub fn start(&self) -> Electorate {
        let nodes = vec![Voter::default(); self.nodes.into()];
        Electorate { nodes, network: Vec::new(), has_restarted: false }
    }

    pub fn events(&self, now: &Electorate) -> impl Iterator<Item = Event> {
        let nodes = (0..self.nodes).zip(&now.nodes);
        let may_stand = |node: &Voter| node.term < self.last_term && !node.is_leader;
        let standing = nodes.clone().filter(move |(_, node)| may_stand(node));
        // One restart is enough to show the fault, and only a node that has voted can lose anything.
        let restarting = nodes.filter(|(_, node)| !now.has_restarted && node.voted_for.is_some());
        (standing.map(|(id, _)| Event::Stand(id)))
            .chain(restarting.map(|(id, _)| Event::Restart(id)))
            .chain(now.network.iter().copied().map(Event::Deliver))
    }

    pub fn after(&self, now: &Electorate, event: Event) -> Electorate {
        let mut next = now.clone();
        match event {
            Event::Stand(id) => {
                let term = now.nodes[usize::from(id)].term + 1;
                next.nodes[usize::from(id)] =
                    Voter { term, voted_for: Some(id), ..Voter::default() };
                self.count_vote(&mut next.nodes[usize::from(id)], id);
                for to in (0..self.nodes).filter(|&other| other != id) {
                    next.send(Letter::Request { from: id, to, term });
                }
            }
            Event::Restart(id) => {
                let Voter { term, voted_for, .. } = now.nodes[usize::from(id)];
                let voted_for = voted_for.filter(|_| !self.forgets_votes);
                next.nodes[usize::from(id)] = Voter { term, voted_for, ..Voter::default() };
                next.has_restarted = true;
            }
            Event::Deliver(letter) => {
                next.network.retain(|&other| other != letter);
                self.deliver(&mut next, letter);
            }
        }
        next
    }

    fn deliver(&self, next: &mut Electorate, letter: Letter) {
        match letter {
            Letter::Request { from, to, term } => {
                let node = &mut next.nodes[usize::from(to)];
                if term > node.term {
                    *node = Voter { term, ..Voter::default() };
                }
                if term == node.term && node.voted_for.is_none() {
                    node.voted_for = Some(from);
                    next.send(Letter::Vote { from: to, to: from, term });
                }
            }
            Letter::Vote { from, to, term } => {
                let node = &mut next.nodes[usize::from(to)];
                if term == node.term && node.votes != 0 {
                    self.count_vote(node, from);
                }
            }
        }
    }

    fn count_vote(&self, candidate: &mut Voter, voter: u8) {
        candidate.votes |= 1 << voter;
        candidate.is_leader = 2 * candidate.votes.count_ones() > self.nodes.into();
    }
}

impl StateSpace for Election {
    type State = Electorate;
    type Action = Event;

    fn starts(&self) -> impl IntoIterator<Item = Electorate> {
        [self.start()]
    }

    fn successors(&self, now: &Electorate, mut emit: impl FnMut(Event, Electorate)) {
        self.events(now).for_each(|event| emit(event, self.after(now, event)));
    }
}
