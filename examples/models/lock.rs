//! Two threads that run one program for a lock, a statement at a time.

use state_space_search::StateSpace;

#[derive(Clone, Copy)]
pub enum Statement {
    RaiseFlag,
    YieldTurn,
    Enter,
    EnterOrBackOff,
    Leave,
}

pub struct Lock {
    pub program: &'static [Statement],
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct World {
    /// The statement that each thread runs next.
    pub next: [usize; 2],
    pub flags: [bool; 2],
    turn: usize,
}

impl StateSpace for Lock {
    type State = World;
    /// A thread, and what it does.
    type Action = (usize, &'static str);

    fn starts(&self) -> impl IntoIterator<Item = World> {
        [World::default()]
    }

    fn successors(&self, now: &World, mut emit: impl FnMut(Self::Action, World)) {
        for (me, other) in [(0, 1), (1, 0)] {
            let mut then = now.clone();
            then.next[me] = (now.next[me] + 1) % self.program.len();
            let deed = match self.program[now.next[me]] {
                Statement::RaiseFlag => {
                    then.flags[me] = true;
                    "raises its flag"
                }
                Statement::YieldTurn => {
                    then.turn = other;
                    "gives the turn away"
                }
                Statement::Enter if now.flags[other] && now.turn == other => continue,
                Statement::EnterOrBackOff if now.flags[other] => {
                    (then.flags[me], then.next[me]) = (false, 0);
                    "backs off and lowers its flag"
                }
                Statement::Enter | Statement::EnterOrBackOff => "enters the critical section",
                Statement::Leave => {
                    then.flags[me] = false;
                    "leaves and lowers its flag"
                }
            };
            emit((me, deed), then);
        }
    }
}
