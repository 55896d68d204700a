//! The `sokoban` example, against brute force and on levels as people save them.

use std::collections::{BTreeSet, HashSet, VecDeque};

use crate::support::process::{assert_refused, output, run};

const SIDE: usize = 7;

type Position = (usize, BTreeSet<usize>);

fn find(cells: &[u8], marks: &[u8]) -> BTreeSet<usize> {
    (0..cells.len()).filter(|&at| marks.contains(&cells[at])).collect()
}

/// Where a step leads, and whether it pushes.
fn step(cells: &[u8], (player, boxes): &Position, letter: char) -> Option<(Position, bool)> {
    let by = [-1, -(SIDE as isize), 1, SIDE as isize]["lurd".find(letter.to_ascii_lowercase())?];
    let (to, mut boxes) = (player.wrapping_add_signed(by), boxes.clone());
    let (pushes, beyond) = (boxes.remove(&to), to.wrapping_add_signed(by));
    let is_open = cells[to] != b'#' && (!pushes || cells[beyond] != b'#' && boxes.insert(beyond));
    is_open.then_some(((to, boxes), pushes))
}

fn fewest_pushes(cells: &[u8], start: Position) -> Option<usize> {
    let (goals, mut seen) = (find(cells, b".*+"), HashSet::new());
    let mut pending = VecDeque::from([(start, 0)]);
    while let Some((now, count)) = pending.pop_front() {
        if now.1 == goals {
            return Some(count);
        }
        let is_new = seen.insert(now.clone());
        for (next, pushes) in
            "lurd".chars().filter(|_| is_new).filter_map(|it| step(cells, &now, it))
        {
            if pushes {
                pending.push_back((next, count + 1))
            } else {
                pending.push_front((next, count))
            }
        }
    }
    None
}

#[test]
fn random_levels_are_solved_in_the_fewest_pushes() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut level = |pieces: &[u8]| {
        let mut inside = Vec::from_iter(
            (0..SIDE * SIDE)
                .filter(|at| [at / SIDE, at % SIDE].iter().all(|n| (1..SIDE - 1).contains(n))),
        );
        random.shuffle(&mut inside);
        let mut cells = vec![b'#'; SIDE * SIDE];
        let marks = pieces.iter().chain(std::iter::repeat(&b' '));
        inside[3..].iter().zip(marks).for_each(|(&at, &mark)| cells[at] = mark);
        cells
    };
    let levels = Vec::from_iter(
        [&b"@$$.."[..], b"+$$.*", b"@$$$..."].iter().cycle().take(450).map(|it| level(it)),
    );
    let text = levels.iter().map(|cells| cells.chunks(SIDE).collect::<Vec<_>>().join(&b'\n'));
    let report = output("sokoban", text.collect::<Vec<_>>().join(&b"\n\n"[..]));
    let (mut lines, mut solved) = (report.lines(), 0);
    for (number, cells) in (1..).zip(&levels) {
        let start = (*find(cells, b"@+").first().unwrap(), find(cells, b"$*"));
        let Some(count) = fewest_pushes(cells, start.clone()) else {
            assert_eq!(lines.next().unwrap(), format!("level {number}: no solution"));
            continue;
        };
        assert_eq!(lines.next().unwrap(), format!("level {number}: {count} pushes"));
        let moves = lines.next().unwrap();
        let end = moves.chars().fold(start, |now, letter| {
            let (next, pushes) = step(cells, &now, letter).unwrap();
            assert_eq!(pushes, letter.is_uppercase());
            next
        });
        assert_eq!(
            (end.1, moves.matches(char::is_uppercase).count()),
            (find(cells, b".*+"), count)
        );
        solved += 1;
    }
    assert!(solved >= 20, "{solved}");
}

const LEVEL: &str = " #####\n##   #\n#  $ ##\n# #@$ #\n# ..  #\n#######\n";

#[test]
fn a_level_may_be_saved_in_many_ways() {
    let each_row =
        |change: fn(&str) -> String| LEVEL.lines().map(|row| change(row) + "\n").collect();
    for text in [
        LEVEL.replace(' ', "-"),
        LEVEL.replace(' ', "_"),
        LEVEL.replace(' ', "\u{a0}"),
        LEVEL.replace('\n', "\r\n"),
        each_row(|row| format!("\t{row}  ")),
        each_row(|row| format!("   {row} ; a row")),
        format!("; 1\n'One'\n# A title #\n{LEVEL}Title: $5 @ home\nAuthor: #1\n"),
        format!("##########\n\n-----\nLevel 1\n{LEVEL}Comment:\n####\n#@*#\n####\nComment-End:\n"),
        format!("Comment: none\n{LEVEL}Comment:\n"),
        format!("#*#\n{LEVEL}"),
        format!("#1\n{LEVEL}(#2)\n"),
        format!("#### Level 1 ####\n{LEVEL}*** End of #1 ***\nSolution: 2l3R\n"),
        format!("###\n***\n###\n\n*****\n{LEVEL}{}", "-".repeat(300)),
        LEVEL.replace('@', "p").replace('$', "b"),
        LEVEL.replace('\n', "|"),
        "-5#|2#3-#|#2-$-2#|\n#-#@$-#|#-2.2-#\n7#".into(),
    ] {
        assert!(output("sokoban", &text).starts_with("5 pushes\n"), "{text}");
    }
    let collection =
        format!("{LEVEL}Title: one\n####\n#@*#\n####\nTitle: two\n####\n#@$#\n#. #\n####");
    assert_eq!(output("sokoban --level 2", &collection), "0 pushes\n\n");
    assert!(output("sokoban", &collection).ends_with("level 3: no solution\n"));
    assert_refused("sokoban --level 4", &collection, "from 1 to 3");
}

#[test]
fn run_lengths_and_letters_are_read() {
    assert_eq!(
        output("sokoban", "; 1\n7#|#@$2-.#|7#\n\n; 2\n#####\n#@$.#\n#####"),
        "level 1: 3 pushes\nRRR\nlevel 2: 1 push\nR\n"
    );
    assert_eq!(output("sokoban", "6#\n#@$-.#\n6#"), "2 pushes\nRR\n");
    assert_eq!(output("sokoban", "14#|#@$9-.#|2(3(2#)#)"), "10 pushes\nRRRRRRRRRR\n");
    assert_eq!(output("sokoban", "5#|2(#3-#|)#@$.#|5#"), "1 push\nR\n");
    assert_eq!(output("sokoban", "#####\n#pb.#\n#####"), "1 push\nR\n");
    assert_eq!(output("sokoban", "6#|#Pb-B#|#4-#|6#"), "1 push\ndrruL\n");
    assert_eq!(output("sokoban", "250#|#@$.245-#|248(250#|)"), "1 push\nR\n");
}

#[test]
fn a_row_with_no_wall_parts_only_whole_levels() {
    let level = "#####\n#@$.#\n#####\n";
    for rule in ["-", "_", "5-", "-----", "* * *"] {
        assert_eq!(output("sokoban", format!("{level}{rule}\n###\n#*#\n###")), "1 push\nR\n");
        assert_eq!(output("sokoban", format!("#*#\n{rule}\n{level}")), "1 push\nR\n");
        assert_eq!(
            output("sokoban", format!("{level}{rule}\n{level}")),
            "level 1: 1 push\nR\nlevel 2: 1 push\nR\n"
        );
    }
}

#[test]
fn a_title_may_be_in_another_encoding() {
    for title in [&b"Caf\xe9\n"[..], b"# \xd3\xf0\xee\xe2\xe5\xed\xfc #\n"] {
        assert!(output("sokoban", [title, LEVEL.as_bytes()].concat()).starts_with("5 pushes\n"));
    }
}

#[test]
fn a_faulty_level_is_neither_dropped_nor_the_end_of_its_collection() {
    let crowded = format!("{0}\n#@{1}#\n{0}", "#".repeat(104), "*".repeat(101));
    for (faulty, cause) in [
        (&crowded[..], "over 100 boxes"),
        ("#####\n#@$xy.#\n#####", "\"x\" is no cell"),
        ("#####\n#pb.\n#####", "gap in its outer wall"),
        ("XXXXX\nX@$.X\nXXXXX", "\"X\" is no cell"),
        ("\"#####\",\n\"#@$.#\",\n\"#####\"", "is no cell"),
        ("The first of them all: 5#|#pb.#|5#", "\"T\" is no cell"),
    ] {
        let (code, out, errors) = run("sokoban", format!("{faulty}\n\n#####\n#@$.#\n#####"));
        assert_eq!((code, &out[..]), (Some(2), "level 1: refused\nlevel 2: 1 push\nR\n"));
        assert!(errors.starts_with("level 1: line ") && errors.contains(cause), "{errors}");
    }
}

#[test]
fn a_faulty_level_is_refused_with_its_line() {
    for (text, cause) in [
        (LEVEL.replace('@', " "), "has 0 players"),
        (LEVEL.replace("@$", "@ "), "boxes: 1, but goals: 2"),
        (LEVEL.replace("$ ##", "$"), "gap in its outer wall"),
        (LEVEL.replace("#  $", "# x$"), "line 3: \"x\" is no cell"),
        (LEVEL.replace("#  $", "#\t$"), "line 3: \"\\t\" is no cell"),
        (format!("#@{}#", " ".repeat(300)), "over 250 cells"),
        ("251#|#@$.#|5#".into(), "over 250 cells"),
        ("5#|#@$.#|249(5#|)".into(), "over 250 cells"),
        ("#@$.99999999999999999999999#".into(), "over 250 cells"),
        ("#@$.999(999(999(999#)))".into(), "over 250 cells"),
        ("#@$.#\n".to_owned() + &"250(250#|)\n".repeat(9999), "line 2: \"250(250#|)\" makes"),
        ("5#|#@$0-.#|5#".into(), "a run of length 0"),
        ("5#|#@$.#|5(#".into(), "in the middle of a run"),
        ("5#|#@$.#|5".into(), "in the middle of a run"),
        ("5#|#@$.#)|5#".into(), "\")\" is no cell"),
        ("Title: nothing".into(), "no level"),
    ] {
        assert_refused("sokoban", text, cause);
    }
}
