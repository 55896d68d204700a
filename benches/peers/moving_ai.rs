//! A maze and its trips from the Moving AI Lab (Sturtevant, 2012), with costs in millionths.

use pathfinding::prelude::{astar, dijkstra, dijkstra_bidirectional, yen};
use state_space_search::{
    AStar, BidirectionalDijkstra, Dijkstra, Scratch, StateSpace, from_weighted_fn,
};

use crate::support::{Contest, Options};

const STRAIGHT: u64 = 1_000_000;
const DIAGONAL: u64 = 1_414_214;

type Cell = (i32, i32);

struct Trip {
    from: Cell,
    to: Cell,
    length: f64,
}

fn octile(from: Cell, to: Cell) -> u64 {
    let (dx, dy) = (u64::from(from.0.abs_diff(to.0)), u64::from(from.1.abs_diff(to.1)));
    STRAIGHT * dx.max(dy) + (DIAGONAL - STRAIGHT) * dx.min(dy)
}

fn trip(line: &str) -> Trip {
    let fields: Vec<f64> = line.split('\t').skip(4).map(|it| it.trim().parse().unwrap()).collect();
    let cell = |n: usize| (fields[n] as i32, fields[n + 1] as i32);
    Trip { from: cell(0), to: cell(2), length: fields[4] }
}

pub fn run(options: &Options) {
    let Some(map) = options.data("movingai/maze512-32-9.map") else { return };
    let Some(trips) = options.data("movingai/maze512-32-9.map.scen") else { return };
    let trips: Vec<Trip> = trips.lines().skip(1).map(trip).collect();
    let rows: Vec<&[u8]> = map.lines().skip(4).map(str::as_bytes).collect();
    let (width, height) = (rows[0].len() as i32, rows.len() as i32);
    let open: Vec<bool> = rows.concat().iter().map(|&cell| cell == b'.').collect();
    let open = &open[..];
    let is_open = move |x, y| {
        (0..width).contains(&x) && (0..height).contains(&y) && open[(y * width + x) as usize]
    };
    let moves = move |&(x, y): &Cell| {
        let steps = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
        steps.into_iter().filter_map(move |(dx, dy)| {
            let is_straight = dx == 0 || dy == 0;
            (is_open(x + dx, y + dy) && (is_straight || is_open(x + dx, y) && is_open(x, y + dy)))
                .then_some(((x + dx, y + dy), if is_straight { STRAIGHT } else { DIAGONAL }))
        })
    };
    let maze = from_weighted_fn(trips[0].from, moves).within((0..width, 0..height));

    // The trips are in order of length, so these are of every length.
    let sample = || trips.iter().skip(200).step_by(400);
    let each = |solve: &mut dyn FnMut(Cell, Cell) -> u64| {
        Vec::from_iter(sample().map(|it| solve(it.from, it.to)))
    };
    let cost = |path: state_space_search::Result<Option<state_space_search::Path<_, _, u64>>>| {
        path.unwrap().unwrap().cost()
    };
    let is = |to: Cell| move |&at: &Cell| at == to;
    let towards = |to: Cell| move |&at: &Cell| octile(at, to);
    let peer = |from, to| astar(&from, moves, towards(to), is(to)).unwrap().1;
    Contest::new("Dijkstra on the Moving AI maze", 0)
        .with("pathfinding", || each(&mut |from, to| dijkstra(&from, moves, is(to)).unwrap().1))
        .with("Dijkstra", || {
            each(&mut |from, to| cost(Dijkstra::new(&maze).starts([from]).find(is(to))))
        })
        .with("dense", || {
            each(&mut |from, to| cost(Dijkstra::new(&maze).dense().starts([from]).find(is(to))))
        })
        .run(options);
    Contest::new("AStar on the Moving AI maze", 0)
        .with("pathfinding", || each(&mut { peer }))
        .with("AStar", || {
            each(&mut |from, to| cost(AStar::new(&maze, towards(to)).starts([from]).find(is(to))))
        })
        .with("dense", || {
            each(&mut |from, to| {
                cost(AStar::new(&maze, towards(to)).dense().starts([from]).find(is(to)))
            })
        })
        .run(options);

    let build = || Dijkstra::new(&maze).landmarks(16).unwrap();
    Contest::new("building 16 landmarks, against the peer's 20 trips", 0)
        .with("pathfinding", || drop(each(&mut { peer })))
        .with("landmarks", || drop(build()))
        .run(options);
    let name = "16 landmarks on the Moving AI maze";
    if options.wants(name) {
        let (landmarks, mut scratch) = (build(), Scratch::new());
        let mut guided = |from, to| {
            let astar = AStar::new(&maze, landmarks.towards(&maze, &to)).dense();
            cost(astar.scratch(&mut scratch).starts([from]).find(is(to)))
        };
        for &Trip { from, to, length } in &trips {
            assert!((guided(from, to) as f64 / STRAIGHT as f64 - length).abs() < 0.001);
        }
        let many = || trips.iter().skip(40).step_by(80);
        Contest::new(name, 0)
            .with("pathfinding", || Vec::from_iter(many().map(|it| peer(it.from, it.to))))
            .with("landmarks", || Vec::from_iter(many().map(|it| guided(it.from, it.to))))
            .run(options);
    }

    let both_ways = || BidirectionalDijkstra::new(&maze, &maze);
    Contest::new("Moving AI maze from both ends", 0)
        .with("pathfinding", || {
            each(&mut |from, to| dijkstra_bidirectional(&from, &to, moves, moves).unwrap().1)
        })
        .with("ours", || each(&mut |from, to| cost(both_ways().starts([from]).find(&to))))
        .run(options);
    let short = || trips.iter().skip(100).step_by(100).take(3);
    Contest::new("the first ten paths on the Moving AI maze", 0)
        .with("pathfinding", || {
            let ten = |it: &Trip| yen(&it.from, moves, is(it.to), 10);
            Vec::from_iter(short().flat_map(ten).map(|path| path.1))
        })
        .with("paths", || {
            let ten = |it: &Trip| {
                Vec::from_iter(Dijkstra::new(&maze).starts([it.from]).paths(is(it.to)).take(10))
            };
            Vec::from_iter(short().flat_map(ten).map(|path| path.unwrap().cost()))
        })
        .run(options);
}
