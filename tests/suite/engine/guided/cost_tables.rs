//! Cost tables, and the tile tables that are built from them.

use state_space_search::puzzles::SlidingTiles;
use state_space_search::{
    CostTable, Dijkstra, ErrorKind, IdaStar, Limits, Rank, Unrank, check, from_weighted_fn,
};

use super::{cases, chain, reached, table};
use crate::support::graph_space::Net;
use crate::support::kind;
use crate::support::random::for_all;

#[test]
fn a_cost_table_holds_the_least_cost_of_each_index() {
    for_all(1500, cases(), &|case| {
        let net = case.net();
        let mut dijkstra = Dijkstra::new(&net);
        if let Some(max) = case.bound {
            dijkstra = dijkstra.max_cost(max);
        }
        let index: &dyn Fn(&u32) -> usize = &|&state| case.labels[state as usize] as usize;
        let table = dijkstra.cost_table(12, index).unwrap();
        let mut reached = reached(&case, &case.starts);
        reached.retain(|&(_, cost)| case.bound.is_none_or(|max| cost <= max));
        for wanted in 0..14 {
            let costs = reached.iter().filter(|it| index(&it.0) == wanted);
            assert_eq!(table.get(wanted), costs.map(|it| it.1.min(254) as u8).min());
        }
        let (stats, count) = (dijkstra.stats(), reached.len() as u64);
        assert_eq!((stats.states, stats.expansions), (count, count));
    });
}

#[test]
fn a_cost_table_of_the_reversed_space_is_admissible() {
    for_all(500, cases(), &|case| {
        let (net, goals) = (case.net().from(0..case.size), &case.starts);
        let max_cost = case.bound.unwrap_or(u32::MAX);
        let backward = Dijkstra::new(net.reversed.as_deref().unwrap()).starts(goals.clone());
        let index = |&state: &u32| case.labels[state as usize] as usize;
        let table = table(backward.max_cost(max_cost), 12, &index).unwrap();
        let estimate = |state: &u32| table.get(index(state)).map_or(max_cost, u32::from);
        check::admissible(&net, estimate, |state| goals.contains(state), 100).unwrap();
    });
}

#[test]
fn a_cost_table_saturates_where_the_cost_type_would_overflow() {
    let steps = |cost: i8| {
        from_weighted_fn(0_usize, move |&n| (n < 4).then_some((n + 1, cost)))
            .ranked(5, |&n| n as u64)
    };
    let build = |cost, max_cost: Option<i8>| {
        let steps = steps(cost);
        let dijkstra = max_cost.into_iter().fold(Dijkstra::new(&steps), Dijkstra::max_cost);
        { dijkstra }.cost_table(6, |&n| n)
    };
    assert_eq!(build(100, None).unwrap().as_bytes(), [0, 100, 200, 254, 254, 255]);
    assert_eq!(kind(build(-1, None)), Some(ErrorKind::InvalidCost));
    assert_eq!(kind(build(1, Some(-1))), Some(ErrorKind::InvalidInput));
}

#[test]
fn a_cost_table_refuses_what_does_not_fit() {
    let (net, index) = (chain(5), &|&n: &u32| n as usize);
    let built = table(Dijkstra::new(&net), 5, index).unwrap();
    assert_eq!(CostTable::from_bytes(5, built.as_bytes()).as_ref(), Ok(&built));
    for len in [0, 4, 6] {
        assert_eq!(
            kind(CostTable::from_bytes(len, built.as_bytes())),
            Some(ErrorKind::InvalidInput)
        );
    }
    assert_eq!(kind(table(Dijkstra::new(&net), 4, index)), Some(ErrorKind::InvalidInput));
    assert_eq!(kind(table(Dijkstra::new(&net), usize::MAX, index)), Some(ErrorKind::OutOfMemory));
    let stray = Dijkstra::new(&net).starts([5]);
    assert_eq!(kind(table(stray, 9, index)), Some(ErrorKind::BrokenContract));
}

#[test]
fn a_cost_table_takes_at_most_three_bytes_a_rank() {
    let tiles = SlidingTiles::new(3, 3).unwrap();
    let limits = Limits::new().memory_bytes(3 * tiles.rank_count() as usize + 1);
    Dijkstra::new(&tiles).limits(limits).cost_table(1, |_| 0).unwrap();
    let (cube, limits) = (Net::cube(18), Limits::new().memory_bytes((3 << 18) + 1));
    table(Dijkstra::new(&cube).limits(limits), 1, &|_| 0).unwrap();
}

#[test]
fn tile_tables_lie_between_manhattan_and_the_truth() {
    for (rows, columns) in [(2, 2), (2, 3), (3, 2), (2, 4), (4, 2), (3, 3)] {
        let (tiles, mut shares) = (SlidingTiles::new(rows, columns).unwrap(), Vec::new());
        let tables = tiles.tables(Limits::new(), |done| shares.push(done)).unwrap();
        assert!(shares.is_sorted() && shares[0] == 0.0 && shares.last() == Some(&1.0));
        let (len, rank) = (tiles.rank_count(), |board: &_| tiles.rank(board) as usize);
        let truth = Dijkstra::new(&tiles).cost_table(len as usize, rank).unwrap();
        for board in (0..len).map(|rank| tiles.unrank(rank)) {
            let bounds = tiles.manhattan(&board)..=truth.get(rank(&board)).unwrap().into();
            assert!(bounds.contains(&tables.estimate(&board)), "{board}");
        }
        for board in (0..len).step_by(len as usize / 12).map(|rank| tiles.unrank(rank)) {
            let path = tiles.solve(board).unwrap();
            assert_eq!(Some(path.len() as u8), truth.get(rank(&board)), "{board}");
            assert_eq!((*path.start(), *path.end()), (board, tiles.solved()));
        }
    }
}

#[test]
fn tile_tables_do_not_count_the_blank_and_save_work() {
    let tiles = SlidingTiles::new(3, 3).unwrap();
    let tables = tiles.tables(Limits::new(), |_| ()).unwrap();
    assert_eq!(tables.estimate(&tiles.board(&[1, 0, 2, 3, 4, 5, 6, 7, 8]).unwrap()), 1);
    let expansions = |estimate: &dyn Fn(&_) -> u32| {
        let hardest = tiles.board(&[8, 0, 6, 5, 4, 7, 2, 3, 1]).unwrap();
        let mut ida = IdaStar::new(&tiles, estimate).starts([hardest]);
        assert_eq!(ida.find(|&board| board == tiles.solved()).unwrap().unwrap().len(), 31);
        ida.stats().expansions
    };
    assert!(10 * expansions(&|it| tables.estimate(it)) < expansions(&|it| tiles.manhattan(it)));
    let stopped = tiles.tables(Limits::new().expansions(9), |_| ());
    assert_eq!(kind(stopped), Some(ErrorKind::ExpansionLimit));
}
