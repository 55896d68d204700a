//! The two-phase commit protocol, as Gray and Lamport (2006) specify it. With n managers it has
//! 6ⁿ + 4ⁿ + 2ⁿ states. The benchmarks and tests use it too.

use std::collections::BTreeSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Phase {
    Working,
    Prepared,
    Committed,
    Aborted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
enum Message {
    Prepared(usize),
    Commit,
    Abort,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Transaction {
    pub managers: Vec<Phase>,
    pub coordinator: Phase,
    heard: Vec<bool>,
    messages: BTreeSet<Message>,
}

impl Transaction {
    pub fn new(managers: usize) -> Self {
        Self {
            managers: vec![Phase::Working; managers],
            coordinator: Phase::Working,
            heard: vec![false; managers],
            messages: BTreeSet::new(),
        }
    }
}

pub fn commit_steps(now: &Transaction) -> Vec<Transaction> {
    let mut all = Vec::new();
    let mut step = |is_enabled: bool, change: &dyn Fn(&mut Transaction)| {
        if is_enabled {
            let mut next = now.clone();
            change(&mut next);
            all.push(next);
        }
    };
    let is_undecided = now.coordinator == Phase::Working;
    step(is_undecided && now.heard.iter().all(|&heard| heard), &|next| {
        next.coordinator = Phase::Committed;
        next.messages.insert(Message::Commit);
    });
    step(is_undecided, &|next| {
        next.coordinator = Phase::Aborted;
        next.messages.insert(Message::Abort);
    });
    for (n, &phase) in now.managers.iter().enumerate() {
        let was_sent = |message| now.messages.contains(&message);
        step(is_undecided && was_sent(Message::Prepared(n)), &|next| next.heard[n] = true);
        step(phase == Phase::Working, &|next| {
            next.managers[n] = Phase::Prepared;
            next.messages.insert(Message::Prepared(n));
        });
        step(phase == Phase::Working, &|next| next.managers[n] = Phase::Aborted);
        step(was_sent(Message::Commit), &|next| next.managers[n] = Phase::Committed);
        step(was_sent(Message::Abort), &|next| next.managers[n] = Phase::Aborted);
    }
    all
}
