//! Start here: a space of your own.
//!
//! A farmer must ferry a wolf, a goat and a cabbage over a river, one at a time. Left alone, the wolf
//! eats the goat and the goat eats the cabbage.

use std::io::{self, Write};

use state_space_search::{Bfs, StateSpace};

struct River;

/// A state says who is on the far bank. It needs `Clone`, `Eq` and `Hash`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Across {
    farmer: bool,
    cargo: [bool; 3],
}

impl StateSpace for River {
    type State = Across;
    type Action = &'static str;

    fn starts(&self) -> impl IntoIterator<Item = Across> {
        [Across { farmer: false, cargo: [false; 3] }]
    }

    /// Calls `emit` with each legal move and where it leads.
    fn successors(&self, now: &Across, mut emit: impl FnMut(&'static str, Across)) {
        let loads = ["with the wolf", "with the goat", "with the cabbage", "alone"];
        for (load, name) in loads.into_iter().enumerate() {
            let (farmer, mut cargo) = (!now.farmer, now.cargo);
            match cargo.get_mut(load) {
                Some(bank) if *bank == now.farmer => *bank = farmer,
                Some(_) => continue, // It is on the other bank.
                None => {}
            }
            let [wolf, goat, cabbage] = cargo;
            if goat == farmer || (goat != wolf && goat != cabbage) {
                emit(name, Across { farmer, cargo });
            }
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The goal is a closure. `Ok(None)` would prove that there is no way.
    let path = Bfs::new(&River).find(|now| now.cargo == [true; 3])?.ok_or("there is no way")?;
    for (_, action, after) in path.steps() {
        let verb = if after.farmer { "cross" } else { "return" };
        if writeln!(io::stdout(), "{verb} {action}").is_err() {
            break;
        }
    }
    Ok(())
}
