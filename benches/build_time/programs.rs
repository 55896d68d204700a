//! Ten small searches over six types of state. Each is a type of its own to the compiler, as in a user's program.

use crate::library::{Cell, Library};

#[derive(Clone, PartialEq, Eq, Hash)]
struct Cart {
    at: Cell,
    fuel: u8,
}

fn around(&(x, y): &Cell) -> Vec<Cell> {
    let cells = [(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)];
    cells.into_iter().filter(|&(x, y)| (0..9).contains(&x) && (0..9).contains(&y)).collect()
}

fn priced<T>(states: Vec<T>) -> Vec<(T, u32)> {
    states.into_iter().zip(1..).collect()
}

pub fn run<L: Library>() {
    let numbers = |&n: &u32| vec![n + 1, 2 * n];
    let words = |word: &String| vec![word.clone() + "a", word.clone() + "b"];
    let lights = |lit: &Vec<bool>| {
        Vec::from_iter((0..4).map(|n| (0..4).map(|m| lit[m] ^ (m == n)).collect()))
    };
    let cards = |&[a, b, c, d]: &[u8; 4]| vec![[b, a, c, d], [b, c, d, a]];
    let carts = |cart: &Cart| {
        let cells = around(&cart.at).into_iter().filter(|_| cart.fuel > 0);
        Vec::from_iter(cells.map(|at| Cart { at, fuel: cart.fuel - 1 }))
    };
    let cart = Cart { at: (0, 0), fuel: 20 };
    let to_go = |(x, y): Cell| x.abs_diff(8) + y.abs_diff(8);

    let moves = [
        L::bfs(1, numbers, |&n| n == 100),
        L::bfs((0, 0), around, |&at| at == (8, 8)),
        L::bfs(String::new(), words, |word| word == "abba"),
        L::bfs(vec![false; 4], lights, |lit| !lit.contains(&false)),
    ];
    let is_sortable = L::dfs([3, 1, 2, 0], cards, |cards| cards.is_sorted());
    let costs = [
        L::dijkstra(1, |n| priced(numbers(n)), |&n| n == 100),
        L::dijkstra((0, 0), |at| priced(around(at)), |&at| at == (8, 8)),
        L::dijkstra(cart.clone(), |it| priced(carts(it)), |it| it.at == (8, 8)),
        L::astar((0, 0), |at| priced(around(at)), |&at| to_go(at), |&at| at == (8, 8)),
        L::astar(cart, |it| priced(carts(it)), |it| to_go(it.at), |it| it.at == (8, 8)),
    ];
    println!("{moves:?} {is_sortable} {costs:?}");
}
