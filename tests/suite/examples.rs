//! The examples, as their users meet them.

use crate::process::{assert_refused, example, finish, output};

#[test]
fn the_judges_answers() {
    for (name, input, answer) in [
        ("two_jugs", "3 7 3 2", "9"),
        ("two_jugs", "3 5 2 4", "-1"),
        ("two_jugs", "3 5 0 0", "0"),
        ("two_jugs", "7 3 2 3", "9"),
        ("two_jugs", "4 4 4 4", "2"),
        ("two_jugs", "10000000 1 9999999 1", "2"),
        ("three_jugs", "8 9 10", "1 2 8 9 10"),
        ("three_jugs", "2 5 10", "5 6 7 8 9 10"),
        ("stone_groups", "10 15 35", "1"),
        ("stone_groups", "1 1 2", "0"),
        ("stone_groups", "2 3 4", "0"),
        ("stone_groups", "18 18 18", "1"),
    ] {
        assert_eq!(output(&format!("{name} {input}"), ""), format!("{answer}\n"));
        assert_eq!(output(name, input), format!("{answer}\n"));
    }
}

#[test]
fn numbers_may_be_typed_in_many_ways() {
    for input in ["\u{feff}3 7 3 2\r\n", "3\n7\n\n3\r2", " 3,7, 3\t2 ,", "+3\u{a0}07 3 2\u{1a}"] {
        assert_eq!(output("two_jugs", input), "9\n");
    }
    let utf16: Vec<u8> = "\u{feff}3 7 3 2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(output("two_jugs", utf16), "9\n");
    assert_eq!(output("two_jugs 3,7 3,2", ""), "9\n");
}

#[test]
fn bad_input_gets_one_line_that_names_the_cause() {
    for (line, cause) in [
        ("two_jugs", "expected 4 numbers"),
        ("two_jugs 3 7 3 2 1", "but got 5"),
        ("two_jugs 3 x 3 2", "\"x\" is not a whole number"),
        ("two_jugs 3 7.5 3 2", "not a whole number"),
        ("two_jugs -3 7 3 2", "\"-3\" is negative"),
        ("two_jugs 0 7 0 2", "capacity of jug A is 0"),
        ("two_jugs 3 7 3 8", "target for jug B is 8"),
        ("two_jugs 3 10000001 3 2", "to 10000000"),
        ("two_jugs 3 99999999999999999999999999999 3 2", "too large"),
        ("two_jugs --step 3 7 3 2", "\"--step\" is unknown"),
        ("three_jugs 8 9", "expected 3 numbers"),
        ("three_jugs 8 9 0", "jug C is 0"),
        ("stone_groups 1 2 10001", "to 10000"),
        ("fifteen 1 2 3", "expected 16"),
        ("fifteen 0 1 2 3 4 5 6 7 7", "tile 8 is missing"),
        ("fifteen 0 1 2 3 4 5 6 7 99", "no tile 99"),
        ("fifteen 0 2 1 3 4 5 6 7 8", "cannot be solved"),
        ("fifteen 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0", "add --blank-last"),
        ("pocket_cube R X", "\"X\" is not a move"),
        ("pocket_cube", "no moves"),
        ("maze", "empty"),
        ("maze no-such-file", "cannot open"),
        ("model_check 3", "no input"),
        ("compare cakes 3", "no puzzle"),
        ("compare tiles 5x5", "cells is 25"),
        ("compare --seconds", "needs a value"),
        ("census hanoi", "expected 1 number"),
    ] {
        assert_refused(line, "", cause);
    }
    assert_refused("two_jugs", vec![b' '; 2 << 20], "too large");
    assert_refused("two_jugs", b"3 \xff 3 2", "not text");
    assert_refused("maze", "S.\n..x\n.G", "line 2, column 3");
    assert_refused("maze", "S.\n...\n.G", "line 2 has 3 cells");
    assert_refused("maze", "S.S\n..G", "one S, but has 2");
}

#[test]
fn help_explains() {
    let names = "two_jugs three_jugs stone_groups compare census pocket_cube fifteen maze model_check draw_jugs";
    for name in names.split(' ') {
        assert!(output(&format!("{name} --help"), "").starts_with(&format!("Usage: {name}")));
    }
}

#[test]
fn steps_come_with_pictures() {
    let expected = "2\n\
                    start             A [...] 0  B [.....] 0\n\
                    fill B            A [...] 0  B [#####] 5\n\
                    pour B into A     A [###] 3  B [##...] 2\n";
    assert_eq!(output("two_jugs --steps 3 5 3 2", ""), expected);
    assert_eq!(output("three_jugs 8 9 10 --steps", "").matches(" in C:").count(), 5);
    assert_eq!(
        output("stone_groups --steps", "10 15 35").lines().last().unwrap().matches("] 20").count(),
        3
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let mut child =
        example("two_jugs").args("--steps 99991 100000 0 50000".split(' ')).spawn().unwrap();
    drop(child.stdout.take());
    assert_eq!(finish(child), (Some(0), String::new(), String::new()));
}

#[test]
fn the_river_is_crossed_in_seven_trips() {
    let trips = output("river_crossing", "");
    assert!(trips.lines().count() == 7 && trips.starts_with("cross with the goat\nreturn alone\n"));
}

#[test]
fn the_pocket_cube_is_solved_as_it_is_held() {
    assert_eq!(output("pocket_cube R U' F2", ""), "F2 U R'\n3 moves\n");
    assert_eq!(output("pocket_cube", "R L’"), "already solved\n0 moves\n");
    assert_eq!(output("pocket_cube --quarter-turns D2", "").lines().last(), Some("2 moves"));
    let scramble = "L D2 B' R F U' B2 L' D F2 R' U B";
    let solution = output("pocket_cube", scramble);
    assert_eq!(
        output("pocket_cube", format!("{scramble} {}", solution.lines().next().unwrap())),
        "already solved\n0 moves\n"
    );
}

/// OEIS A079761 and A079762.
#[test]
fn the_pocket_cubes_census_is_as_published() {
    let counts = |line| {
        output(line, "")
            .lines()
            .skip(1)
            .map(|row| row[5..].trim().to_owned())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        counts("pocket_cube --census"),
        "1 9 54 321 1847 9992 50136 227536 870072 1887748 623800 2644 3674160"
    );
    assert_eq!(
        counts("pocket_cube --census --quarter-turns"),
        "1 6 27 120 534 2256 8969 33058 114149 360508 930588 1350852 782536 90280 276 3674160"
    );
}

#[test]
fn fifteen_solves_for_either_goal() {
    assert_eq!(
        output("fifteen", "1 5 2 3\n4 _ 6 7\n8 9 10 11\n12 13 14 15\n"),
        "2 moves\nup left\n"
    );
    assert_eq!(output("fifteen --blank-last 1 2 3 4 0 6 7 5 8", ""), "2 moves\ndown right\n");
    assert!(output("fifteen 14 1 9 6 4 8 12 5 7 2 3 0 10 11 13 15", "").starts_with("45 moves\n"));
}

#[test]
fn the_maze_is_drawn_with_its_path() {
    assert_eq!(
        output("maze", "\u{feff}S9G\r\n.#.\r\n...\r\n\r\n"),
        "cost 6 in 6 moves\nS9G\n*#*\n***\n"
    );
    assert_eq!(output("maze", "S..#G"), "no way\nS**#G\n");
    assert!(output("maze examples/maze.txt", "").starts_with("cost "));
}

#[test]
fn the_broken_lock_has_a_counter_example_and_the_fixed_one_none() {
    let report = output("model_check", "");
    assert!(
        report.starts_with("mutual exclusion fails after 6 steps")
            && report.matches("enters").count() == 2
    );
    assert!(output("model_check --fixed", "").starts_with("mutual exclusion holds"));
}

#[test]
fn compare_and_census_take_any_puzzle() {
    for (puzzle, states) in [
        ("pancakes 6", 720),
        ("tiles 2x3", 360),
        ("hanoi 4", 256),
        ("two-jugs 3 5", 16),
        ("three_jugs 3 5 8", 16),
        ("stones 1 1 1", 1),
    ] {
        let csv = output(&format!("compare --csv {puzzle}"), "");
        assert!(
            csv.lines()
                .skip(1)
                .take(4)
                .all(|row| row.split(',').nth(1) == Some(&states.to_string())),
            "{csv}"
        );
        assert!(output(&format!("census {puzzle}"), "").contains(&format!("{states} state")));
    }
    assert!(output("compare --memory 1 pancakes 9", "").contains("stopped: MemoryLimit"));
    assert_eq!(output("draw_jugs", "").matches(" -> ").count(), 58);
}
