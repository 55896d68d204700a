//! Paths, censuses, counts and drawings.

use state_space_search::puzzles::TwoJugs;
use state_space_search::visited::Fingerprints;
use state_space_search::{Bfs, Dijkstra, from_fn, from_moves};

use crate::support::graph_space::{Net, grid_neighbours};

#[test]
fn a_path_describes_itself() {
    let space = from_moves(1, |&n, emit| emit('d', 2 * n));
    let path = Bfs::new(&space).find(|&n| n == 4).unwrap().unwrap();
    assert_eq!(
        (path.len(), path.is_empty(), path.cost(), path.start(), path.end()),
        (2, false, 2, &1, &4)
    );
    assert!(path.steps().eq([(&1, &'d', &2), (&2, &'d', &4)]));
    assert_eq!(path.to_string(), "1 -> 2 -> 4");
    assert!(Bfs::new(&space).find(|_| true).unwrap().unwrap().is_empty());
}

#[test]
fn a_census_says_what_it_leaves_out() {
    let net = Net::grid(2);
    assert_eq!(
        Bfs::new(&net).max_depth(2).census().unwrap().to_string(),
        "depth  states\n    0       1\n    1       2\n    2       1\ntotal       4"
    );
    let partial =
        Bfs::new(&net).visited(Fingerprints::new()).max_depth(1).census().unwrap().to_string();
    assert!(partial.ends_with("3 (not exact: the visited set is lossy) (cut off by max_depth)"));
}

#[test]
fn paths_are_counted_without_being_listed() {
    for (side, count) in [(20, Some(35_345_263_800)), (81, None)] {
        let grid = from_fn((1, 1), |&(x, y)| {
            [(x + 1, y), (x, y + 1)].into_iter().filter(|&(x, y)| x <= side && y <= side)
        });
        let goal = |&at: &(usize, usize)| at == (side, side);
        for all in [Bfs::new(&grid).all_paths(goal), Dijkstra::new(&grid).all_paths(goal)] {
            let all = all.unwrap().unwrap();
            assert_eq!(
                (all.count(), all.cost(), all.states().len()),
                (count, 2 * side - 2, side * side)
            );
            assert_eq!(all.iter().take(100).count(), 100);
        }
    }
}

#[test]
fn ties_are_all_counted_and_a_free_cycle_makes_them_endless() {
    let net = Net::parse("s>a:1 a>g:1 a>g:1 s>h:2 s>g:3");
    let all =
        Dijkstra::new(&net).all_paths(|&it| it == 'g'.into() || it == 'h'.into()).unwrap().unwrap();
    assert_eq!((all.count(), all.iter().count()), (Some(3), 3));
    let net = Net::parse("0>1:1 1>1:0 1>2:1");
    let all = Dijkstra::new(&net).all_paths(|&it| it == '2'.into()).unwrap().unwrap();
    assert_eq!((all.count(), all.iter().count(), all.cost()), (None, 1, 2));
}

#[test]
fn the_graph_of_two_jugs() {
    let jugs = TwoJugs::new(3, 5).unwrap();
    let graph = Bfs::new(&jugs).graph().unwrap();
    assert_eq!(
        (graph.states().len(), graph.edges().iter().filter(|edge| edge.0 != edge.1).count()),
        (16, 58)
    );
    let path = Bfs::new(&jugs).find(|levels| levels.amounts().contains(&4)).unwrap().unwrap();
    let diagram = graph.diagram(|&levels| levels, |&action| action).mark(&path);
    assert_eq!((path.len(), diagram.to_dot().matches("penwidth").count()), (6, 7 + 6));
    assert_eq!(
        (
            diagram.to_mermaid().matches(" style ").count(),
            diagram.to_mermaid().matches("linkStyle").count()
        ),
        (7, 6)
    );
}

#[test]
fn only_the_move_taken_is_marked() {
    let net = Net::parse("s>g:7 s>g:4");
    let path = Dijkstra::new(&net).find(|&it| it == 'g'.into()).unwrap().unwrap();
    let dot =
        Bfs::new(&net).graph().unwrap().diagram(|&n| n, |edge| edge.cost).mark(&path).to_dot();
    assert!(dot.contains("[label=\"7\"];") && dot.contains("[label=\"4\", color"), "{dot}");
}

#[test]
fn labels_stay_text() {
    let space = from_fn(0, |_| [0]);
    let graph = Bfs::new(&space).graph().unwrap();
    assert_eq!(graph.to_mermaid(), "flowchart TD\n  n0[[\"0\"]]\n  n0 --> n0\n");
    assert!(graph.to_dot().contains("n0 -> n0 [label=\"\"];"));
    for (label, dot, mermaid) in [
        ("a \"b\"]; x\\", r#""a \"b\"]; x\\""#, r#""a #34;b#34;#93;#59; x#92;""#),
        ("\\N\r\n<b>&lt;", r#""\\N\n<b>&amp;lt;""#, r##""#92;N<br>#60;b#62;#38;lt#59;""##),
        ("`*é*`|\0", r#""`*é*`|\\u{0}""#, r##""#96;#42;#233;#42;#96;#124;#92;u#123;0#125;""##),
        ("direction LR", r#""direction LR""#, r#""direction#32;LR""#),
    ] {
        let diagram = graph.diagram(|_| label, |()| label);
        assert_eq!(diagram.to_dot().matches(dot).count(), 2, "{}", diagram.to_dot());
        assert_eq!(diagram.to_mermaid().matches(mermaid).count(), 2, "{}", diagram.to_mermaid());
    }
}

#[test]
fn a_room_of_free_moves_does_not_hold_up_the_listing() {
    let room = || (0..49).flat_map(|at| grid_neighbours(7, at).map(move |next| (at, next, 0)));
    for exit_first in [false, true] {
        let mut edges = Vec::from_iter(room());
        edges.insert(if exit_first { 0 } else { edges.len() }, (0, 49, 1));
        let net = Net::of_edges(50, &edges);
        let all = Dijkstra::new(&net).all_paths(|&at| at == 49).unwrap().unwrap();
        assert!(all.iter().map(|path| path.into_parts().0).eq([[0, 49]]));
    }
}

#[test]
fn distances_can_be_asked_with_a_borrowed_state() {
    let words = from_fn(String::from("a"), |word| (word.len() < 3).then(|| word.clone() + "a"));
    let distances = Bfs::new(&words).distances().unwrap();
    assert_eq!(["aaa", "b"].map(|word| distances.get(word)), [Some(2), None]);
}

#[test]
#[cfg(feature = "serde")]
fn a_path_survives_serde_and_lists_that_do_not_fit_are_refused() {
    // Postcard writes a struct as it does a tuple of its fields.
    fn bytes(value: impl serde::Serialize) -> Vec<u8> {
        postcard::to_slice(&value, &mut [0; 64]).unwrap().to_vec()
    }
    let parts = |states: &[u32], actions: &[char]| bytes((states, actions, actions.len()));
    let read = |bytes: Vec<u8>| postcard::from_bytes::<state_space_search::Path<u32, char>>(&bytes);

    let space = from_moves(1, |&n, emit| emit('d', 2 * n));
    for (goal, expected) in [(4, parts(&[1, 2, 4], &['d', 'd'])), (1, parts(&[1], &[]))] {
        let path = Bfs::new(&space).find(|&n| n == goal).unwrap().unwrap();
        assert_eq!(bytes(&path), expected);
        assert_eq!(read(expected), Ok(path));
    }
    for unfit in [parts(&[], &[]), parts(&[1], &['d']), parts(&[1, 2, 4], &['d'])] {
        assert_eq!(read(unfit), Err(postcard::Error::SerdeDeCustom));
    }
}

#[test]
fn petgraph_takes_the_edges_of_a_graph_as_they_are() {
    use petgraph::algo::{bellman_ford, kosaraju_scc, toposort};

    // Stock levels. Selling two earns money, so that move has a negative cost.
    let shop = from_moves(4_u32, |&stock, emit| {
        for (cost, sold) in [(1.0, 1), (-3.0, 2)] {
            if let Some(left) = stock.checked_sub(sold) {
                emit(cost, left);
            }
        }
    });
    let graph = Bfs::new(&shop).graph().unwrap();
    let mut other = petgraph::graph::DiGraph::<u32, f64, usize>::default();
    let nodes: Vec<_> = graph.states().iter().map(|&state| other.add_node(state)).collect();
    other.extend_with_edges(graph.edges());

    assert_eq!(kosaraju_scc(&other).len(), 5);
    assert_eq!(other[toposort(&other, None).unwrap()[0]], 4);
    let sold_out = graph.states().iter().position(|&stock| stock == 0).unwrap();
    assert_eq!(bellman_ford(&other, nodes[0]).unwrap().distances[sold_out], -6.0);
}
