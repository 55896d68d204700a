//! Optimal solutions of the 2x2x2 cube from a two-bit table of all its positions:
//! `cargo run --release --example pocket_cube -- "R U' F2"`

#[path = "formats/scramble.rs"]
mod scramble;
mod support;

use std::array::from_fn as array;
use std::collections::HashMap;
use std::hash::Hash;
use std::process::ExitCode;

use scramble::Turn;
use state_space_search::{Bfs, Rank, StateSpace, TwoBitBfs, Undirected, Unrank, from_fn};
use support::Flag::Switch;
use support::{Outcome, Span, bad_input, input};

const HELP: &str = "\
Usage: pocket_cube [--quarter-turns] [--census | SCRAMBLE]

Prints a shortest solution of a scrambled 2x2x2 cube, held as the scramble left it.
The scramble comes from the arguments or from standard input (up to 1 MiB). It is
made of the faces R U F L D B, each perhaps followed by ' or 2, as in \"R U' F2\".
x, y and z turn the whole cube. (R U)3 repeats a group and (R U)' undoes it.

  --quarter-turns   count a half turn as two moves
  --census          print how many positions need each number of moves";

/// For each corner, whose number has a bit for each axis: its piece, and the axis on which that
/// piece's up or down sticker lies. R, U and F leave corner 0 alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Cube {
    pieces: [u8; 8],
    axes: [usize; 8],
}

const SOLVED: Cube = Cube { pieces: [0, 1, 2, 3, 4, 5, 6, 7], axes: [1; 8] };

impl Cube {
    fn turn(mut self, Turn { face, quarters }: Turn) -> Self {
        let (axis, side) = (face % 3, usize::from(face < 3));
        let (b, c) = ((axis + 1) % 3, (axis + 2) % 3);
        for _ in 0..if side == 1 { quarters } else { 4 - quarters } {
            let before = self;
            for from in (0..8).filter(|corner| corner >> axis & 1 == side) {
                let to = side << axis | (from >> c & 1) << b | (!from >> b & 1) << c;
                self.pieces[to] = before.pieces[from];
                self.axes[to] =
                    if before.axes[from] == axis { axis } else { b + c - before.axes[from] };
            }
        }
        self
    }

    /// The scrambled cube, recoloured so that the piece in corner 0 is home.
    fn scrambled(scramble: &[Turn]) -> Outcome<Self> {
        let roll = |cube: Self, face| {
            cube.turn(Turn { face, quarters: 1 }).turn(Turn { face: face + 3, quarters: 3 })
        };
        let colourings =
            Bfs::new(&from_fn(SOLVED, |&cube| [roll(cube, 0), roll(cube, 1)])).reachable()?;
        let mut cubes = colourings
            .into_iter()
            .map(|cube| scramble.iter().fold(cube, |cube, &turn| cube.turn(turn)));
        Ok(cubes
            .find(|cube| (cube.pieces[0], cube.axes[0]) == (0, 1))
            .expect("one of the 24 colourings fits"))
    }
}

/// Numbers the values that one half of a cube can take, and tabulates the turns on those numbers.
struct Coordinate<T> {
    numbers: HashMap<T, u16>,
    turned: Vec<[u16; 9]>,
}

impl<T: Copy + Eq + Hash> Coordinate<T> {
    fn new(solved: T, turn: impl Fn(T, Turn) -> T) -> Outcome<Self> {
        let all_turns = |&value: &T| array::<T, 9, _>(|n| turn(value, nth_turn(n)));
        let values = Bfs::new(&from_fn(solved, all_turns)).reachable()?;
        let numbers: HashMap<T, u16> = values.iter().copied().zip(0..).collect();
        let turned =
            values.iter().map(|value| all_turns(value).map(|next| numbers[&next])).collect();
        Ok(Self { numbers, turned })
    }
}

fn nth_turn(n: usize) -> Turn {
    Turn { face: n / 3, quarters: n % 3 + 1 }
}

/// The cube under turns of R, U and F. A state is a number from each coordinate.
struct PocketCube {
    pieces: Coordinate<[u8; 8]>,
    axes: Coordinate<[usize; 8]>,
    half_turns: bool,
}

impl StateSpace for PocketCube {
    type State = (u16, u16);
    type Action = Turn;

    fn starts(&self) -> impl IntoIterator<Item = (u16, u16)> {
        [(0, 0)]
    }

    fn successors(&self, &(pieces, axes): &(u16, u16), mut emit: impl FnMut(Turn, (u16, u16))) {
        let (pieces, axes) =
            (self.pieces.turned[usize::from(pieces)], self.axes.turned[usize::from(axes)]);
        for n in (0..9).filter(|&n| self.half_turns || nth_turn(n).quarters != 2) {
            emit(nth_turn(n), (pieces[n], axes[n]));
        }
    }
}

impl Undirected for PocketCube {}

impl Rank for PocketCube {
    fn rank_count(&self) -> u64 {
        (self.pieces.turned.len() * self.axes.turned.len()) as u64
    }

    fn rank(&self, &(pieces, axes): &(u16, u16)) -> u64 {
        u64::from(pieces) * self.axes.turned.len() as u64 + u64::from(axes)
    }
}

impl Unrank for PocketCube {
    fn unrank(&self, rank: u64) -> (u16, u16) {
        let twists = self.axes.turned.len() as u64;
        ((rank / twists) as u16, (rank % twists) as u16)
    }
}

fn main() -> ExitCode {
    support::run(HELP, &[Switch("--quarter-turns"), Switch("--census")], |args, out| {
        let (half_turns, census) = (!args.flag("--quarter-turns"), args.flag("--census"));
        let space = PocketCube {
            pieces: Coordinate::new(SOLVED.pieces, |pieces, turn| {
                Cube { pieces, ..SOLVED }.turn(turn).pieces
            })?,
            axes: Coordinate::new(SOLVED.axes, |axes, turn| {
                Cube { axes, ..SOLVED }.turn(turn).axes
            })?,
            half_turns,
        };
        if census {
            return match args.rest() {
                Some(_) => bad_input("--census takes no scramble"),
                None => Ok(writeln!(out, "{}", TwoBitBfs::new(&space).look_backwards().census()?)?),
            };
        }
        let text = input::text(args.rest(), "scramble", 1)?;
        let cube = Cube::scrambled(&scramble::parse(Span::new(&text))?)?;
        let state = (space.pieces.numbers[&cube.pieces], space.axes.numbers[&cube.axes]);
        let path = TwoBitBfs::new(&space)
            .look_backwards()
            .table()?
            .path_from(&space, &state)?
            .expect("a scramble can be undone");
        let turns: Vec<String> = path.actions().iter().map(Turn::to_string).collect();
        writeln!(
            out,
            "{}",
            if turns.is_empty() { "already solved".into() } else { turns.join(" ") }
        )?;
        Ok(writeln!(out, "{}", support::plural(path.len() as u64, "move"))?)
    })
}
