//! The examples on input as people type it: each form gives the right answer, or a clear refusal.

use crate::support::process::{assert_refused, example, finish, first_line, output, run};

#[test]
fn numbers_may_be_typed_in_many_ways() {
    for input in ["\u{feff}3 7 3 2\r\n", "3\n7\n\n3\r2", " 3,7, 3\t2 ,", "+3\u{a0}07 3 2\u{1a}"] {
        assert_eq!(output("two_jugs", input), "9\n");
    }
    let utf16: Vec<u8> = "\u{feff}3 7 3 2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(output("two_jugs", &utf16), "9\n");
    let big_endian: Vec<u8> = utf16.chunks(2).flat_map(|unit| [unit[1], unit[0]]).collect();
    assert_eq!(output("two_jugs", big_endian), "9\n");
    assert_refused("two_jugs", &utf16[..utf16.len() - 1], "line 2: \"\u{fffd}\" is not");
    assert_eq!(output("two_jugs", "(3, 7); [3, 2]"), "9\n");
    assert_eq!(output("two_jugs 3,7 3,2", ""), "9\n");
}

#[test]
fn a_puzzles_numbers_may_have_decimals_labels_or_wide_commas() {
    for input in [
        "3.00 7.00 3.00 2.00",
        "3.000000 7.0 3E+00 2.000000000000000000e+00",
        "A,B,C,D\n3,7,3,2",
        "\"d\";\"b\";\"a\";\"c\"\n2;7;3;3\n",
        "A=3 B=7 C=3 D=2",
        "B = 7, A = 3, D = 2, C = 3",
        "A,3\nB,7\nC,3\nD,2",
        "{\"a\": 3, \"b\": 7, \"c\": 3, \"d\": 2}",
        "3，7，3，2",
        "３、７、３\u{3000}２",
        "Ａ：3，Ｂ：7，Ｃ：3，Ｄ：2",
    ] {
        assert_eq!(output("two_jugs", input), "9\n", "{input}");
        assert_eq!(output(&format!("two_jugs {input}"), ""), "9\n", "{input}");
    }
    assert_eq!(output("three_jugs", "C,A,B\n10.00,8.00,9.00"), "1 2 8 9 10\n");
    assert_eq!(output("stone_groups A=10，B=15，C=35", ""), "1\n");
    for (input, cause) in [
        ("3.000 7 3 2", "\"3.000\" may group thousands"),
        ("3.01 7 3 2", "not a whole number"),
        ("1. 3\n2. 7", "\"1.\" is not a whole number"),
        ("3:7 3:2", "\"3:7\" is not a whole number"),
        ("A=3 7 3 2", "but got 4 and 1 label"),
        ("A=3 A=7 C=3 D=2", "each with its own label"),
        ("A,B,C,D\n3,7,3,2\n3,5,2,4", "but got 8 and 4 labels"),
        ("A=3 B=7 C=3 E=2", "\"E\" is not a whole number"),
    ] {
        assert_refused("two_jugs", input, cause);
    }
}

#[test]
fn a_comment_may_be_in_another_encoding() {
    assert_eq!(output("two_jugs", b"# Kr\xfcge\n3 7 3 2"), "9\n");
    assert_eq!(output("knapsack", b"5 # caf\xe9\n3 4"), "4\n1\n");
    assert_eq!(run("tours", b"# Z\xfcrich\n1 0 0 0").1, "0\n0\n");
    assert_refused("maze", b"S\xb7G", "\"\u{fffd}\" is no cell");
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
        ("fifteen 0 1 2 3 4 5 6 7 7", "\"7\" does not fit: give each of 0 to 8 once"),
        ("fifteen 0 1 2 3 4 5 6 7 99", "\"99\" does not fit"),
        ("fifteen 0 2 1 3 4 5 6 7 8", "cannot be solved"),
        ("fifteen 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0", "add --blank-last"),
        ("pocket_cube R X", "\"X\" is not a move"),
        ("pocket_cube", "no moves"),
        ("maze", "empty"),
        ("maze no-such-file", "cannot open"),
        ("model_check 3", "no input"),
        ("model_check --ring 3 --election 3", "different models"),
        ("model_check --election 17", "1 to 16"),
        ("model_check --plant", "needs --election or --ring"),
        ("model_check --eager", "needs --ring"),
        ("model_check --seed 1", "needs --walks"),
        ("model_check --walks 5 --depth-first", "not both"),
        ("compare cakes 3", "no puzzle"),
        ("compare tiles 5x5", "cells is 25"),
        ("compare --seconds", "needs a value"),
        ("census hanoi", "expected 1 number"),
    ] {
        assert_refused(line, "", cause);
    }
    assert_refused("two_jugs", vec![b' '; 2 << 20], "too large");
    assert_refused("two_jugs", b"3 \xff 3 2", "\"\u{fffd}\" is not a whole number");
    assert_refused("maze", "S.\n..x\n.G", "line 2: \"x\" is no cell");
    assert_refused("maze", "S.\n...\n.G", "line 2: \"...\" has 3 cells");
    assert_refused("maze", "S.S\n..G", "line 1: \"S\" is a second start");
}

#[test]
fn spaces_at_the_edge_of_a_maze_are_cells() {
    assert_eq!(output("maze", "S#G\n   \n"), "cost 4 in 4 moves\nS#G\n***\n");
    assert_eq!(first_line("maze", "S#G\n\u{a0}\u{a0}\u{a0}"), "cost 4 in 4 moves");
    for (maze, moves) in [
        ("   \nS#G", 4),
        ("\nS#G\r\n   \r\n   \r\n\r\n", 4),
        ("S  \n # \n  G\n", 4),
        ("S  \n## \nG  \n", 6),
        ("S#.\n   \n.#G", 4),
        ("S \n# \nG ", 4),
        ("S   G", 4),
        ("S  #\n#  G", 4),
    ] {
        assert_eq!(first_line("maze", maze), format!("cost {moves} in {moves} moves"), "{maze:?}");
    }
}

#[test]
fn stray_white_space_round_a_maze_is_ignored_unless_the_way_depends_on_it() {
    let expected = output("maze", "S9G\n.#.\n...");
    assert_eq!(first_line("maze", "S9G \n.#. \n... "), "cost 6 in 6 moves");
    for maze in ["S9G  \n.#.\t\n... \n \n", "  S9G\n  .#.\n  ...", "  \n\nS9G\u{a0}\n.#.\n...\n   "]
    {
        assert_eq!(output("maze", maze), expected, "{maze:?}");
    }
    assert_eq!(first_line("maze", "S#G\n \n"), "no way");
    assert_eq!(first_line("maze", "S#G\n\t\t\t\n"), "no way");
    assert_refused("maze", "  S.\n  ##\n  .G", "line 1: \"  S.\" has spaces at the edge");
    assert_refused("maze", "S#G\n     \n", "spaces at the edge");
    assert_refused("maze", "S.  \n## \nG. ", "spaces at the edge");
    assert_refused("maze", "S\n #\n  G", "line 2: \" #\" has 2 cells");
}

#[test]
fn the_ends_of_a_maze_may_have_other_letters() {
    for [start, goal] in [["s", "g"], ["S", "E"], ["A", "B"], ["s", "t"]] {
        let maze = format!("{start}9{goal}\n.#.\n...");
        assert_eq!(output("maze", maze), format!("cost 6 in 6 moves\n{start}9{goal}\n*#*\n***\n"));
    }
    assert_refused("maze", "S.E.G", "\"G\" is a second start or goal");
    assert_refused("maze", "S..", "a goal G");
}

#[test]
fn a_maze_may_begin_with_its_size() {
    for (sizes, maze) in [
        (&["2 4", "4 2", "2,4", "2x4", "\n2 x 4\n"][..], "S#.G\n....\n"),
        (&["3 3", "3"], "S  \n # \n  G\n"),
        (&["2 3"], "S#G\n   \n"),
        (&["1 10"], "S........G"),
    ] {
        for size in sizes {
            assert_eq!(output("maze", format!("{size}\n{maze}")), output("maze", maze), "{size}");
        }
    }
    assert_eq!(first_line("maze", "1x3\nS#G\n   "), "no way");
    assert_eq!(first_line("maze", "2 2\nS#G"), "cost 6 in 4 moves");
    assert_eq!(first_line("maze", "111\nS#G"), "cost 4 in 4 moves");
    assert_refused("maze", "123\nSG", "line 2: \"SG\" has 2 cells");
    assert_refused("maze", "1 3\nS#G", "size or a row");
    assert_refused("maze", "3 4\nS..G\n....", "line 1: \"3 4\" is not the size, 2 by 4");
    assert_refused("maze", "2 4\nS..G\n..?.", "line 3: \"?\" is no cell");
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_bad_maze_is_refused_in_little_memory() {
    for (filler, cause) in [("\n", "line 2: \"\" has 0 cells"), ("S", "a second start")] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, format!("S{}G", filler.repeat(16_000_000))).unwrap();
        let ending = std::process::Command::new("sh")
            .args(["-c", "ulimit -v 250000; exec \"$0\" \"$1\""])
            .args([example("maze").get_program(), file.path().as_os_str()])
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&ending.stderr);
        assert!(ending.status.code() == Some(2) && errors.contains(cause), "{errors}");
    }
}

#[test]
fn a_board_may_begin_with_its_size_and_come_from_a_file() {
    let tiles = "\n 0 1 3\n 4 2 5\n 7 8 6\n";
    for size in ["3", "3 3", "3x3", "", "# 4 moves\n3"] {
        assert_eq!(first_line("fifteen --blank-last", format!("{size}{tiles}")), "4 moves");
    }
    assert_eq!(first_line("fifteen", "4\n1 0 2 3\n4 5 6 7\n8 9 10 11\n12 13 14 15"), "1 move");
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("3{tiles}")).unwrap();
    let child = example("fifteen").arg("--blank-last").arg(file.path()).spawn().unwrap();
    assert_eq!(finish(child), (Some(0), "4 moves\nright down right down\n".into(), String::new()));
    assert_refused("fifteen boards/missing.txt", "", "cannot open");
    assert_refused("fifteen", format!("4{tiles}"), "but got 10");
    assert_refused("fifteen 2 0 1 2 3", "", "expected 16 numbers");
}

#[test]
fn a_board_may_be_written_in_many_ways() {
    for board in [
        "2 3 4 1 5 x 7 6 8",
        "2 3 4 1 5 . 7 6 8",
        "2 3 4 1 5 * 7 6 8",
        "2 3 4 1 5 - 7 6 8",
        "2 3 4 1 5 9 7 6 8",
        "[[2, 3, 4], [1, 5, 0], [7, 6, 8]]",
        "(2 3 4) (1 5 X) (7 6 8)",
        "2 3 4 / 1 5 _ / 7 6 8",
        "2,3,4;1,5,0;7,6,8",
        "\"2\",\"3\",\"4\",'1','5','_',7.0,6.0,8.0",
        "234/15x/768",
        "234150768",
    ] {
        assert_eq!(first_line(&format!("fifteen --blank-last {board}"), ""), "19 moves");
        assert_eq!(first_line("fifteen --blank-last", board), "19 moves");
    }
}

#[test]
fn a_scramble_may_have_groups_and_rotations() {
    assert!(output("pocket_cube", "F (R U R' U') F'").ends_with("\n6 moves\n"));
    assert_eq!(output("pocket_cube (R U)2", ""), output("pocket_cube R U R U", ""));
    assert!(output("pocket_cube", "y (L' U' L)").ends_with("\n3 moves\n"));
    let identities = "((R U)2 F)' R U R U F // nested\n\
                      [R U]*2' (R,U)^2\n\
                      y R y' B'  x U x' F'  z U z' L'  x2 U x2' D3\n\
                      R'2 R2 (R U R' U')6";
    assert_eq!(output("pocket_cube", identities), "already solved\n0 moves\n");
}

#[test]
fn an_unclear_scramble_is_refused() {
    for (scramble, cause) in [
        ("(R U", "lacks its closing )"),
        ("R U)", "not opened"),
        ("(R U]", "not opened"),
        ("(R U)x2", "repeat the group or turn the cube"),
        ("[R, U]", "commutator"),
        ("r u", "wide turn"),
        ("(R)0", "0 times"),
        ("(((R U)999)999)999", "more than 1048576 turns"),
        ("(R)99999999999999999999999", "more than 1048576 turns"),
        (&"(".repeat(100_000), "32 groups deep"),
    ] {
        assert_refused("pocket_cube", scramble, cause);
    }
}

#[test]
fn a_timetable_may_be_laid_out_in_many_ways_but_not_wrongly() {
    let answer = |text: &str| run("tours", text).1;
    for text in [
        "3\n0 .1 9\n9 0 .2\n1 9 0\n0 99\n0 99\n0 .3\n",
        "\u{feff}# 3 cities\r\n3 # 3\r\n\r\n0,0.1,9\r\n9;0;2e-1\r\n1\t9\t0\r\n0 99 # 0\r\n0 99\r\n0 0.30",
        "3 0 .1 9 9 0\n.2 1 9 0 0 99 0 99 0 .3",
    ] {
        assert_eq!(answer(text), "1.3\n0 1 2 0\n");
    }
    assert_eq!(answer("2 0 .00004 0 0 0 1e10 0 .00001"), "no tour keeps to the windows\n");
    assert_eq!(answer("1 0 0 0"), "0\n0\n");
    for (text, cause) in [
        ("# nothing", "expected the number of cities"),
        ("257", "from 1 to 256"),
        ("2\n0 1\n1 0\n0 9\n", "expected 8 times"),
        ("2\n0 1,5\n1 0\n0 9\n0 9", "line 2: \"0 1,5\" should have 2 numbers; each comma"),
        ("2\n0 1 1\n0\n0 9\n0 9", "line 2"),
        ("2\n0 -1\n1 0\n0 9\n0 9", "is negative"),
        ("2\n0 #N/A\n1 0\n0 9\n0 9", "line 2: \"#N/A\" is not a number"),
        ("2\n0 NaN\n1 0\n0 9\n0 9", "is not a number"),
        ("2\n0 inf\n1 0\n0 9\n0 9", "too large"),
        ("2\n0 1\n1 0\n0 9\n9 8", "line 5: \"8\" closes a window before it opens"),
    ] {
        assert_refused("tours", text, cause);
    }
}

#[test]
fn another_kind_of_tour_is_told_the_layout() {
    for text in [
        "NAME: three\nTYPE: TSP\nDIMENSION: 3\nNODE_COORD_SECTION\n1 0 0\n2 3 4\n3 6 0\nEOF",
        "x,y\n0,0\n3,4\n6,0",
        "37.5 52.1\n49.0 49.5\n52.5 64.0",
        "1 37 52\n2 49 49\n3 52 64",
        "3\n0 0\n3 4\n6 0",
        "2\nx y\n0 0\n3 4",
        // As many numbers as three cities have.
        "3 1\n2 4\n5 1\n2 2\n4 3\n0 50\n1 60\n2 70",
    ] {
        assert_refused("tours", text, "the layout is the number of cities, a matrix of travel");
    }
}

#[test]
fn a_knapsack_may_be_laid_out_in_many_ways() {
    assert_eq!(output("knapsack 50 10 60 20 100 30 120", ""), "220\n2 3\n");
    for items in [
        "50,10,60,20,100,30,120",
        "50\n10 60 20 100 30 120",
        "50\n10\n60\n20\n100\n30\n120",
        "# camping\n50 # kg\n\n10\t60\n20\t100.0\n30\t120\n",
        "50,\r\n\"10\",\"60\"\r\n20,100\r\n30,120\r\n,\r\n",
        "50\n[(10, 60), (20, 100), (30, 120)]",
        "50\nValue;Weight\n60;10\n100;20\n120;30",
        "50\n# value weight\n60 10\n100 20\n120 30",
        "50\n60 10 # profits, weights\n100 20\n120 30",
    ] {
        assert_eq!(output("knapsack", items), "220\n2 3\n", "{items:?}");
    }
}

#[test]
fn a_published_knapsack_needs_the_order_of_its_columns() {
    let published = "2 5\n3 4\n4 6\n";
    assert_eq!(output("knapsack --columns weight,value", published), "6\n2\n");
    assert_eq!(output("knapsack --columns value,weight", published), "3\n1\n");
    assert_eq!(output("knapsack", "2 5\nweight value\n3 4\n4 6"), "6\n2\n");
    assert_refused("knapsack", published, "line 1: \"2 5\" has a count, so add --columns");
    assert_refused("knapsack --columns weight", published, "neither weight,value nor");
    assert_refused("knapsack --columns weight,value", "3 5\n3 4\n4 6", "does not count the items");
    assert_refused("knapsack --columns weight,value", "5\nvalue weight\n3 4", "contradicts");
}

#[test]
fn a_published_knapsack_may_end_with_its_solution_or_count_on_a_line_of_its_own() {
    let line = "knapsack --columns value,weight";
    assert_eq!(output(line, "4 10\n9 6\n5 5\n2 4\n1 7\n1 0 1 0"), "11\n1 3\n");
    assert_eq!(output(line, "3\n10\n\n6 5\n5 5\n9 6"), "11\n1 2\n");
    // Only the count tells a solution for two items from a third item.
    assert_eq!(output(line, "2 10\n9 6\n5 5\n1 0"), "9\n1\n");
    assert_eq!(output(line, "3 10\n9 6\n5 5\n1 0"), "10\n1 3\n");
    for (input, cause) in [
        ("10\n9 6\n5 5\n2 4\n1 7\n1 0 1 0", "line 6: \"1 0 1 0\" has 4 numbers"),
        ("4 10\n9 6\n5 5\n2 4\n1 7\n1 0 2 0", "line 6: \"1 0 2 0\" has 4 numbers"),
        ("4 10\n9 6\n5 5\n2 4\n1 0 1 0", "line 5: \"1 0 1 0\" has 4 numbers"),
        ("3\n0 6 5\n1 5 5\n2 9 6\n10", "the capacity first, then a weight and a value on each"),
        ("3\n0 6 5\n1 5 5\n2 9 6\n10", "with no item numbers"),
        ("3 10 11\n6 5\n5 5\n9 6", "line 1: \"3 10 11\" has 3 numbers"),
        ("4\n10\n6 5\n5 5\n9 6", "does not count the items, of which there are 3"),
    ] {
        assert_refused(line, input, cause);
    }
    assert_refused("knapsack", "3\n10\n6 5\n5 5\n9 6", "has a count, so add --columns");
}

#[test]
fn numbers_are_not_cut_at_a_comma_or_paired_across_lines() {
    for (input, cause) in [
        ("10,000\n6,000 5\n7,000 4\n5,000 3", "line 1: \"10,000\" seems to group thousands"),
        ("10\n1,5 3\n9,5 4", "line 2: \"1,5 3\" may have commas in numbers"),
        ("10\n1,5;3\n9,5;4", "line 2: \"1,5;3\" may have commas in numbers"),
        ("10\n\"1,5\",\"3,5\"", "may have commas in numbers"),
        ("50\n#N/A,60\n20,100", "line 2: \"#N/A\" is not a whole number"),
        ("10,500 6,500 5", "may have commas in numbers"),
        ("10 000 6 000 5", "seems to group thousands"),
        ("10\n1,5,3\n9,5,4", "line 2: \"1,5,3\" has 3 numbers"),
        ("10\n1.500 3", "line 2: \"1.500\" is not a whole number"),
        ("50\n1 10 60\n2 20 100", "line 2: \"1 10 60\" has 3 numbers"),
        ("50\n10 20 30 40\n60 100 120 130", "line 2: \"10 20 30 40\" has 4 numbers"),
        ("50\n10\n20 100\n30", "line 4: \"30\" has 1 number"),
        ("5000\n1 500 2 300\n20 100", "line 2: \"1 500 2 300\" has 4 numbers"),
        ("weight,value\n50,\n10,\n20,", "line 4: \"20,\" has 1 number"),
        ("50\n#SPILL!,60\n20,100", "line 2: \"#SPILL!\" is not a whole number"),
    ] {
        assert_refused("knapsack", input, cause);
    }
    assert_refused("three_jugs 1,000 5", "", "\"1,000 5\" seems to group thousands");
    assert_refused("two_jugs 1,500 7 3 2", "", "but got 5; each comma ends a number");
}

#[test]
fn the_cells_of_a_maze_may_stand_apart() {
    for gap in [" ", "  ", ",", ", ", ";", "\t"] {
        for size in ["", "3 3\n", "3x3\n"] {
            let cost = |maze: &str| first_line("maze", format!("{size}{}", maze.replace(' ', gap)));
            assert_eq!(cost("S . .\n# # #\n. . G"), "no way", "{gap:?} {size}");
            assert_eq!(cost("S . . \n. # . \n. . G \n"), "cost 4 in 4 moves", "{gap:?} {size}");
        }
    }
    assert_eq!(output("maze", "[['S', '#'],\n ['.', 'G']]"), "cost 2 in 2 moves\nS#\n*G\n");
    assert_eq!(first_line("maze", "2x3\nS 1 2\n3 4 G"), "cost 4 in 3 moves");
    assert_eq!(first_line("maze", "3x5\nS . .\n# # #\n. . G"), "cost 6 in 6 moves");
}

#[test]
fn a_maze_whose_marks_could_mean_two_things_is_refused() {
    for (maze, cause) in [
        ("S 1 2\n3 4 G", "line 1: \"S 1 2\" has spaces that could be cells or gaps"),
        ("S    \n# # #\n    G", "line 2: \"# # #\" has spaces that could be cells or gaps"),
        ("S  1  2\n3  4  G", "has spaces that could be cells or gaps"),
        ("S 12 .\n. 34 G", "line 1: \"12\" is no cell"),
        ("S,,#\n#,,G", "line 1: \"S,,#\" has an empty cell"),
        ("S.X\n#.G", "line 1: \"S.X\" has 'X' in a maze with '#'"),
        ("S..\n---\n..G", "line 2: \"---\" has '-' in a maze with '.'"),
        ("S  \n---\n  G", "line 2: \"---\" has '-' in a maze with ' '"),
    ] {
        assert_refused("maze", maze, cause);
    }
}

#[test]
fn a_maze_may_have_other_walls_and_floors() {
    assert_eq!(output("maze", "XXXXX\nXs.eX\nXXXXX"), "cost 2 in 2 moves\nXXXXX\nXs*eX\nXXXXX\n");
    assert_eq!(first_line("maze", "XXXXX\nXs-eX\nXXXXX"), "cost 2 in 2 moves");
    assert_eq!(first_line("maze", "S - -\nX X X\n- - G"), "no way");
}

#[test]
fn both_sliding_puzzles_read_the_same_boards() {
    for (name, sides) in [("fifteen", 3..=4), ("twenty_four", 3..=5)] {
        for side in sides {
            let mut tiles: Vec<String> = (0..side * side).map(|tile| tile.to_string()).collect();
            tiles[..2].clone_from_slice(&["1".into(), "_".into()]);
            let rows: String = tiles.chunks(side).map(|row| row.join(" ") + "\n").collect();
            for head in [String::new(), format!("{side} # side\n"), format!("#note\n{side}\n")] {
                assert_eq!(output(name, format!("{head}{rows}")), "1 move\nleft\n", "{head}{rows}");
            }
            let file = tempfile::NamedTempFile::new().unwrap();
            std::fs::write(&file, &rows).unwrap();
            assert_eq!(finish(example(name).arg(file.path()).spawn().unwrap()).1, "1 move\nleft\n");
            tiles.swap(0, 2);
            assert_refused(name, tiles.join(" "), "cannot be solved");
        }
        assert_eq!(output(name, "3 # side\n1 0 2\n3 4 5\n6 7 8"), "1 move\nleft\n");
        assert_eq!(output(name, "4 1 2 3 0 5 6 7 8 9 10 11 12 13 14 15"), "1 move\nup\n");
        assert_refused(name, "Board\n1 0 2\n3 4 5\n6 7 8", "line 1: \"Board\" is not a whole");
        assert_refused(name, "1,0,2\n3,4,5\n6,7,8,#N/A", "line 3: \"#N\" is not a whole");
        // Tile 3 is left out, and the size must not stand in for it.
        assert_refused(name, "3\n1 0 2\n4 5 6\n7 8", "line 1: \"3\" begins a row of 1");
        assert_refused(name, "1 0 2 3 4 5 6 7\n8 9 10 11 12 13 14 15", "a row of 8");
        assert_refused(name, "1 2 3 4 5 6 7 8 9 # 10 11 12 13 14 15", "\"#\" is not a whole");
    }
}

#[test]
fn every_example_takes_comments_and_names_the_line_of_a_fault() {
    assert_eq!(output("two_jugs", "#jugs\n3 7 # litres\n3 2"), "9\n");
    assert_eq!(output("pocket_cube", "# easy\nR # right"), "R'\n1 move\n");
    assert_refused("two_jugs", "3 7\r\n\r\n3 two", "line 3: \"two\" is not a whole number");
    assert_refused("pocket_cube", "R U\rF Q", "line 2: \"Q\" is not a move");
}
