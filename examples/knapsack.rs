//! The 0/1 knapsack, by branch and bound:
//! `cargo run --release --example knapsack -- 50 10 60 20 100 30 120`

#[path = "formats/items.rs"]
mod items;
mod support;

use std::process::ExitCode;
use std::time::Duration;

use state_space_search::{BranchAndBound, Limits, StateSpace};
use support::Flag::Valued;
use support::{Span, input};

const HELP: &str = "\
Usage: knapsack [OPTIONS] [CAPACITY WEIGHT VALUE... | FILE]

Prints the greatest value that fits in a knapsack, and then the items to take,
numbered from 1. The capacity comes first, then each item's weight and value, from
the arguments, from FILE or from standard input (up to 1 MiB). Each is a whole number
up to 4294967295, with no commas in it. # begins a comment.

With an item on each line, their count may come before the capacity. Such a file
needs --columns, or a line or comment that names the columns in the same way. It may
end with a solution, a line with a 0 or 1 for each item, which is not used.

  --columns ORDER   weight,value or value,weight
  --seconds N       give up after N seconds (default 60), and show the best so far";

struct Item {
    number: usize,
    weight: u64,
    value: u64,
}

struct Knapsack {
    capacity: u64,
    /// The most value for its weight first.
    items: Vec<Item>,
}

/// What has been packed, of the items before `next`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Load {
    next: usize,
    room: u64,
    value: u64,
}

impl StateSpace for Knapsack {
    type State = Load;
    /// The number of the item, if it is taken.
    type Action = Option<usize>;

    fn starts(&self) -> impl IntoIterator<Item = Load> {
        [Load { next: 0, room: self.capacity, value: 0 }]
    }

    fn successors(&self, load: &Load, mut emit: impl FnMut(Option<usize>, Load)) {
        let Some(item) = self.items.get(load.next) else { return };
        let next = load.next + 1;
        if let Some(room) = load.room.checked_sub(item.weight) {
            emit(Some(item.number), Load { next, room, value: load.value + item.value });
        }
        emit(None, Load { next, ..*load });
    }
}

impl Knapsack {
    /// The value that could be reached if an item could be cut to fill the last of the room.
    /// It only adds to the load's own value, as a bound must.
    fn upper_bound(&self, &Load { next, mut room, mut value }: &Load) -> u64 {
        for item in &self.items[next..] {
            if item.weight > room {
                return value + item.value * room / item.weight;
            }
            (room, value) = (room - item.weight, value + item.value);
        }
        value
    }

    fn new(capacity: u32, pairs: &[[u32; 2]]) -> Self {
        let mut items: Vec<Item> = (1..)
            .zip(pairs)
            .map(|(number, &[weight, value])| Item {
                number,
                weight: weight.into(),
                value: value.into(),
            })
            .filter(|item| item.value > 0)
            .collect();
        items.sort_by(|a, b| (b.value * a.weight).cmp(&(a.value * b.weight)));
        Self { capacity: capacity.into(), items }
    }
}

fn main() -> ExitCode {
    support::run(HELP, &[Valued("--columns"), Valued("--seconds")], |args, out| {
        let seconds = args.number("--seconds")?.unwrap_or(60);
        let columns = args.value("--columns")?;
        let text = input::text_or_file(args.rest(), "a capacity and items", usize::MAX)?;
        let (capacity, pairs) = items::parse(Span::new(&text), columns.as_deref())?;
        let knapsack = Knapsack::new(capacity, &pairs);
        let mut search = BranchAndBound::new(&knapsack, |load| knapsack.upper_bound(load))
            .as_tree()
            .limits(Limits::new().time(Duration::from_secs(seconds.into())));
        let answer = search.maximize(|load| load.value);

        if let Some(path) = search.best() {
            let mut taken: Vec<usize> = path.actions().iter().flatten().copied().collect();
            taken.sort_unstable();
            let taken: Vec<String> = taken.iter().map(usize::to_string).collect();
            let doubt = if answer.is_ok() { "" } else { "at least " };
            writeln!(out, "{doubt}{}\n{}", path.end().value, taken.join(" "))?;
            out.flush()?;
        }
        Ok(answer.map(drop)?)
    })
}
