//! Sokoban in the fewest pushes, by IDA* with a table:
//! `cargo run --release --example sokoban -- examples/sokoban.txt`

#[path = "formats/levels.rs"]
mod levels;
mod support;

use std::collections::VecDeque;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::time::Duration;

use levels::Level;
use state_space_search::{Bfs, Error, ErrorKind, IdaStar, Limits, Result, StateSpace, from_moves};
use support::Flag::Valued;
use support::{Failure, Outcome, Span, bad_input, input};

const HELP: &str = "\
Usage: sokoban [OPTIONS] [FILE]

Prints the fewest pushes that solve each level, and the player's moves: l, u, r and
d for a step, and a capital for a push.

The levels come from FILE or from standard input (up to 16 MiB). # is a wall, @ the
player, $ a box and . a goal; + is the player on a goal, and * a box on one. Floor is
a space, - or _, and p, P, b and B stand for @, +, $ and *. A number repeats a cell
or a group, as in 3# or 2(#-), and | ends a row. Other lines are titles, and ; begins
a comment. A level may be up to 250 cells each way, with up to 100 boxes. One that is
larger or faulty is refused, with exit status 2, but the others are still solved.

  --level N     solve only the Nth level
  --seconds N   give up on a level after N seconds (default 60)
  --memory N    remember positions in up to N MiB (default 256)";

const MAX_BYTES: usize = 16 << 20;

/// More pushes than any box needs.
const NEVER: u32 = 1 << 24;

/// Positions that differ only by a walk are one, so the player stands on the first cell that is in reach.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Position {
    /// In order.
    boxes: Vec<u16>,
    player: u16,
}

/// The cell of a box, and the direction in which it goes.
type Push = (u16, usize);

struct Warehouse {
    level: Level,
    /// For each goal, the pushes that would bring a lone box there from each cell.
    pushes: Vec<Vec<u32>>,
    /// For each cell, whether a box there could still reach a goal.
    is_live: Vec<bool>,
}

impl Warehouse {
    fn new(level: Level) -> Self {
        let mut warehouse = Self { level, pushes: Vec::new(), is_live: Vec::new() };
        warehouse.pushes =
            warehouse.level.goals.iter().map(|&goal| warehouse.pushes_to(goal)).collect();
        let is_live = |cell| warehouse.pushes.iter().any(|pushes: &Vec<u32>| pushes[cell] < NEVER);
        warehouse.is_live = (0..warehouse.level.is_floor.len()).map(is_live).collect();
        warehouse
    }

    /// Directions are left, up, right and down, so the opposite of one is two further on.
    fn beside(&self, cell: u16, direction: usize) -> u16 {
        let step = if direction.is_multiple_of(2) { 1 } else { self.level.width as u16 };
        if direction % 4 < 2 { cell - step } else { cell + step }
    }

    fn is_floor(&self, cell: u16) -> bool {
        self.level.is_floor[usize::from(cell)]
    }

    /// Pulls a box away from a goal in every way.
    fn pushes_to(&self, goal: u16) -> Vec<u32> {
        let mut pushes = vec![NEVER; self.level.is_floor.len()];
        let mut pending = VecDeque::from_iter(self.is_floor(goal).then_some((goal, 0)));
        while let Some((cell, count)) = pending.pop_front() {
            if count < pushes[usize::from(cell)] {
                pushes[usize::from(cell)] = count;
                let sides = (0..4).map(|direction| (self.beside(cell, direction), direction));
                let open = sides
                    .filter(|&(to, way)| self.is_floor(to) && self.is_floor(self.beside(to, way)));
                pending.extend(open.map(|(to, _)| (to, count + 1)));
            }
        }
        pushes
    }

    /// For each cell, whether the player can walk to it.
    fn reach(&self, boxes: &[u16], player: u16) -> Vec<bool> {
        let (mut is_near, mut pending) = (vec![false; self.level.is_floor.len()], vec![player]);
        boxes.iter().chain([&player]).for_each(|&cell| is_near[usize::from(cell)] = true);
        while let Some(cell) = pending.pop() {
            for next in (0..4).map(|direction| self.beside(cell, direction)) {
                if self.is_floor(next) && !std::mem::replace(&mut is_near[usize::from(next)], true)
                {
                    pending.push(next);
                }
            }
        }
        boxes.iter().for_each(|&cell| is_near[usize::from(cell)] = false);
        is_near
    }

    fn position(&self, mut boxes: Vec<u16>, player: u16) -> Position {
        boxes.sort_unstable();
        let first = self.reach(&boxes, player).iter().position(|&is_near| is_near);
        Position { boxes, player: first.map_or(player, |cell| cell as u16) }
    }

    /// Whether the box at `cell` completes a square of walls and boxes, one of which is not on a goal.
    fn is_jammed(&self, boxes: &[u16], cell: u16) -> bool {
        (0..4).any(|way| {
            let (side, other) = (self.beside(cell, way), self.beside(cell, way + 1));
            let floor = [cell, side, other, self.beside(side, way + 1)]
                .into_iter()
                .filter(|&it| self.is_floor(it));
            floor.clone().all(|it| boxes.contains(&it))
                && !floor.clone().all(|it| self.level.goals.contains(&it))
        })
    }

    /// The fewest pushes if the boxes could pass through one another, each to a goal of its own, and infinity if
    /// even that is impossible. It is the Hungarian method: the boxes are matched one by one, each along a
    /// cheapest chain of displacements.
    fn estimate(&self, Position { boxes, .. }: &Position) -> f64 {
        let cost =
            |item: usize, goal: usize| i64::from(self.pushes[goal][usize::from(boxes[item])]);
        let (mut owners, mut prices) = (vec![None; boxes.len()], vec![0; boxes.len()]);
        for item in 0..boxes.len() {
            // For each goal: what it costs to make room there, and the goal whose box would move in.
            let mut offers = Vec::from_iter(
                (0..boxes.len()).map(|goal| (cost(item, goal) + prices[goal], None)),
            );
            let mut open = Vec::from_iter(0..boxes.len());
            let mut goal = loop {
                let cheapest =
                    (0..open.len()).min_by_key(|&n| offers[open[n]].0).expect("a goal is free");
                let goal = open.swap_remove(cheapest);
                let Some(owner) = owners[goal] else { break goal };
                let base = offers[goal].0 - cost(owner, goal) - prices[goal];
                for &other in &open {
                    offers[other] =
                        offers[other].min((base + cost(owner, other) + prices[other], Some(goal)));
                }
            };
            let paid = offers[goal].0;
            prices
                .iter_mut()
                .zip(&offers)
                .for_each(|(price, offer)| *price += (paid - offer.0).max(0));
            while let Some(before) = offers[goal].1 {
                (owners[goal], goal) = (owners[before], before);
            }
            owners[goal] = Some(item);
        }
        let total: i64 =
            owners.iter().flatten().enumerate().map(|(goal, &item)| cost(item, goal)).sum();
        if total < NEVER.into() { total as f64 } else { f64::INFINITY }
    }

    /// The player's moves for these pushes.
    fn moves(&self, pushes: &[Push]) -> Result<String> {
        let (mut boxes, mut player, mut letters) =
            (self.level.boxes.clone(), self.level.player, String::new());
        for &(cell, way) in pushes {
            let floor = from_moves(player, |&at, emit| {
                let sides = "lurd".chars().zip((0..4).map(|way| self.beside(at, way)));
                sides
                    .filter(|(_, to)| self.is_floor(*to) && !boxes.contains(to))
                    .for_each(|(letter, to)| emit(letter, to));
            });
            let walk = Bfs::new(&floor).find(|&at| at == self.beside(cell, way + 2))?;
            letters.extend(walk.expect("the push was in reach").actions());
            letters.push(['L', 'U', 'R', 'D'][way]);
            boxes.iter_mut().filter(|it| **it == cell).for_each(|it| *it = self.beside(cell, way));
            player = cell;
        }
        Ok(letters)
    }
}

impl StateSpace for &Warehouse {
    type State = Position;
    type Action = Push;

    fn starts(&self) -> impl IntoIterator<Item = Position> {
        [self.position(self.level.boxes.clone(), self.level.player)]
    }

    fn successors(&self, now: &Position, mut emit: impl FnMut(Push, Position)) {
        let is_near = self.reach(&now.boxes, now.player);
        for (item, &cell) in now.boxes.iter().enumerate() {
            for way in (0..4).filter(|&way| is_near[usize::from(self.beside(cell, way + 2))]) {
                let to = self.beside(cell, way);
                if self.is_live[usize::from(to)] && !now.boxes.contains(&to) {
                    let mut boxes = now.boxes.clone();
                    boxes[item] = to;
                    if !self.is_jammed(&boxes, to) {
                        emit((cell, way), self.position(boxes, cell));
                    }
                }
            }
        }
    }
}

/// Two lines for a level that can be solved, and one otherwise.
fn solve(level: Level, time: Duration, table_bytes: usize) -> Result<String> {
    let warehouse = &Warehouse::new(level);
    let space = warehouse.weighted(|_, _, _| 1.0);
    let search = IdaStar::new(&space, |position| warehouse.estimate(position))
        .transpositions(table_bytes)
        .limits(Limits::new().time(time));
    #[cfg(feature = "parallel")]
    let search = search.parallel();
    let path = { search }.find(|position| position.boxes == warehouse.level.goals)?;
    let Some(path) = path else { return Ok("no solution".into()) };
    let noun = if path.len() == 1 { "push" } else { "pushes" };
    Ok(format!("{} {noun}\n{}", path.len(), warehouse.moves(path.actions())?))
}

/// Solves each level that it can. The others decide how it ends.
fn solve_all(
    out: &mut dyn Write,
    levels: &[Vec<Span>],
    time: Duration,
    table_bytes: usize,
) -> Outcome {
    // A fault in a late level should not come to light only after hours.
    let mut refused = 0;
    for (number, lines) in (1..).zip(levels) {
        if let Err(Failure::BadInput(fault)) = levels::parse(lines) {
            refused += 1;
            let _ = writeln!(io::stderr(), "level {number}: {fault}");
        }
    }
    let mut too_hard = None::<Error>;
    for (number, lines) in (1..).zip(levels) {
        let answer = match levels::parse(lines).map(|level| solve(level, time, table_bytes)) {
            Err(_) => "refused".into(),
            Ok(Err(error)) if error.kind() == ErrorKind::TimeLimit => {
                too_hard = Some(error);
                "gave up".into()
            }
            Ok(answer) => answer?,
        };
        writeln!(out, "level {number}: {answer}")?;
        out.flush()?;
    }
    if refused > 0 {
        return bad_input(format_args!("refused {refused} of the {} levels", levels.len()));
    }
    too_hard.map_or(Ok(()), |error| Err(error.into()))
}

fn main() -> ExitCode {
    support::run(
        HELP,
        &[Valued("--level"), Valued("--seconds"), Valued("--memory")],
        |args, out| {
            let time = Duration::from_secs(args.number("--seconds")?.unwrap_or(60).into());
            let table_bytes =
                (args.number("--memory")?.unwrap_or(256) as usize).saturating_mul(1 << 20);
            let name = args.rest().filter(|name| name != "-");
            if name.is_none() && io::stdin().is_terminal() {
                return bad_input("give a file or pipe in a level; see --help");
            }
            let text = input::read(name.as_deref(), MAX_BYTES)?;
            let levels = levels::split(Span::new(&text));
            let lines = match (args.number("--level")?.map(|n| n as usize), levels.len()) {
                (_, 0) => return bad_input("there is no level in the input; see --help"),
                (None, 1) => &levels[0],
                (None, _) => return solve_all(out, &levels, time, table_bytes),
                (Some(number), count) if (1..=count).contains(&number) => &levels[number - 1],
                (Some(number), count) => {
                    return bad_input(format_args!(
                        "there is no level {number}; they go from 1 to {count}"
                    ));
                }
            };
            Ok(writeln!(out, "{}", solve(levels::parse(lines)?, time, table_bytes)?)?)
        },
    )
}
