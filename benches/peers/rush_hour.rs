//! Rush Hour, as a newcomer would write it: a board is a `Vec` of its cells.

use state_space_search::{Bfs, Iddfs, StateSpace, from_fn};

use crate::support::{Contest, Options, count_expansions};

/// Of 51, 58 and 60 moves, from Michael Fogleman's database. `o` is empty, `x` a wall, and `A` must get out.
pub const BOARDS: [&str; 3] = [
    "GBBoLoGHIoLMGHIAAMCCCKoMooJKDDEEJFFo",
    "BBoKMxDDDKMoIAALooIoJLEEooJFFNoGGoxN",
    "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM",
];

#[expect(clippy::ptr_arg, reason = "it is the type of a state")]
pub fn is_out(board: &Vec<u8>) -> bool {
    board[17] == b'A'
}

/// A move slides one car any distance.
pub fn rush_hour(start: &[u8]) -> impl StateSpace<State = Vec<u8>, Action = ()> + Sync + use<> {
    from_fn(start.to_vec(), |board: &Vec<u8>| {
        let mut all = Vec::new();
        for (first, &car) in board.iter().enumerate() {
            if !car.is_ascii_uppercase() || board[..first].contains(&car) {
                continue;
            }
            let last = board.iter().rposition(|&cell| cell == car).unwrap();
            let step = if last - first < 6 { 1 } else { 6 };
            for (mut front, mut back, by) in [(first, last, -step), (last, first, step)] {
                let mut next = board.clone();
                loop {
                    let ahead = front.wrapping_add_signed(by);
                    if next.get(ahead) != Some(&b'o') || step == 1 && ahead / 6 != front / 6 {
                        break;
                    }
                    next.swap(ahead, back);
                    (front, back) = (ahead, back.wrapping_add_signed(by));
                    all.push(next.clone());
                }
            }
        }
        all
    })
}

pub fn run(options: &Options) {
    for (board, head_start) in BOARDS.map(|it| (it, 0)).into_iter().chain([(BOARDS[0], 21)]) {
        let path = Bfs::new(&rush_hour(board.as_bytes())).find(is_out).unwrap().unwrap();
        let space = rush_hour(&path.states()[head_start]);
        Contest::new(&format!("Rush Hour in {} moves", path.len() - head_start), 0)
            .with("Bfs", || {
                let mut bfs = Bfs::new(&space);
                let path = bfs.find(is_out).unwrap().unwrap();
                (path.len(), count_expansions(bfs.stats().expansions))
            })
            .with("Iddfs, 16 MiB", || {
                let mut iddfs = Iddfs::new(&space).transpositions(16 << 20);
                let path = iddfs.find(is_out).unwrap().unwrap();
                (path.len(), count_expansions(iddfs.stats().expansions))
            })
            .run(options);
    }
}
