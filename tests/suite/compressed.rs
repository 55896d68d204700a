//! What only `Compressed` can get wrong. It also takes the common cases and the oracles.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use state_space_search::visited::Compressed;
use state_space_search::{Bfs, Dijkstra, ErrorKind, StateSpace, check};

use crate::{assert_replays, kind};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Machine {
    cells: Vec<u8>,
    log: String,
    #[serde(skip)]
    unwritten: u8,
    uncompared: u8,
}

impl PartialEq for Machine {
    fn eq(&self, other: &Self) -> bool {
        (&self.cells, &self.log, self.unwritten) == (&other.cells, &other.log, other.unwritten)
    }
}

impl Eq for Machine {}

impl Hash for Machine {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.cells, &self.log).hash(hasher);
    }
}

/// Machines of 240 cells, with this many moves, each made by a function.
struct Machines(usize, fn(&mut Machine, usize));

impl StateSpace for Machines {
    type State = Machine;
    type Action = usize;

    fn starts(&self) -> impl IntoIterator<Item = Machine> {
        [Machine { cells: (0..240).collect(), ..Machine::default() }]
    }

    fn successors(&self, machine: &Machine, mut emit: impl FnMut(usize, Machine)) {
        for action in 0..self.0 {
            let mut next = machine.clone();
            self.1(&mut next, action);
            emit(action, next);
        }
    }
}

#[test]
fn large_states_take_few_bytes_wherever_they_differ() {
    let layouts: [fn(&mut Machine, usize); 3] = [
        |machine, n| machine.cells[15 * n] ^= 1,
        |machine, n| machine.cells[100 + n] ^= 1,
        |machine, n| machine.cells[[0, 224][n / 12] + n] ^= 1,
    ];
    for flip in layouts {
        let machines = Machines(16, flip);
        let mut bfs = Bfs::new(&machines).visited(Compressed::new());
        assert_eq!(bfs.census().unwrap().total(), 1 << 16);
        assert!(bfs.stats().memory_bytes < 32 << 16, "{}", bfs.stats());
    }
}

#[test]
fn states_may_change_their_length() {
    let machines = Machines(4, |machine, action| match action {
        0 => machine.cells.truncate(machine.cells.len().max(231) - 1),
        1 => drop(machine.log.pop()),
        _ if machine.log.len() < 9 => machine.log.push(['\0', 'é'][action - 2]),
        _ => {}
    });
    let (mut plain, mut lean) =
        (Bfs::new(&machines), Bfs::new(&machines).visited(Compressed::new()));
    assert_eq!(lean.reachable(), plain.reachable());
    assert!(check::compressed(&machines, 100).is_ok());

    let goal = |machine: &Machine| machine.cells.len() == 230 && machine.log == "é\0\0é";
    let priced = (&machines).weighted(|_, &action, _| action + 1);
    let cheapest = Dijkstra::new(&priced).visited(Compressed::new()).find(goal).unwrap().unwrap();
    assert_replays(&machines, &cheapest);
    assert_eq!((cheapest.cost(), lean.find(goal).unwrap().unwrap().len()), (24, 14));
}

#[test]
fn a_state_that_does_not_come_back_or_is_written_in_two_ways_is_noticed() {
    let broken = Some(ErrorKind::BrokenContract);
    let skipped = Machines(1, |machine, _| machine.unwritten = 1);
    assert_eq!(kind(Bfs::new(&skipped).visited(Compressed::new()).census()), broken);
    assert!(check::compressed(&skipped, 9).unwrap_err().to_string().contains("comes back"));
    let ignored = Machines(1, |machine, _| machine.uncompared = 1);
    assert!(check::compressed(&ignored, 9).unwrap_err().to_string().contains("two ways"));
}
