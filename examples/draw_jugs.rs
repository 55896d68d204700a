//! The states of the 3-and-5 jugs, with the way to 4 litres marked:
//! `cargo run --example draw_jugs | circo -Tsvg > docs/jugs.svg`

mod support;

use std::process::ExitCode;

use state_space_search::Bfs;
use state_space_search::puzzles::TwoJugs;
use support::Flag::Switch;
use support::bad_input;

const HELP: &str = "\
Usage: draw_jugs [--labels] [--mermaid]

Prints the graph of two jugs of 3 and 5 litres in Graphviz's DOT language, with a
shortest way to 4 litres marked.

  --labels    name each move
  --mermaid   print a Mermaid flowchart instead";

fn main() -> ExitCode {
    support::run(HELP, &[Switch("--labels"), Switch("--mermaid")], |args, out| {
        let (labels, mermaid) = (args.flag("--labels"), args.flag("--mermaid"));
        if args.rest().is_some() {
            return bad_input("this program takes no input; see --help");
        }
        let jugs = TwoJugs::new(3, 5)?;
        let path = jugs.measure(4)?.expect("4 litres can be measured");
        let graph = Bfs::new(&jugs).graph()?;
        let diagram = graph.diagram(
            |&levels| levels,
            |action| if labels { action.to_string() } else { String::new() },
        );
        let diagram = diagram.mark(&path);
        Ok(write!(out, "{}", if mermaid { diagram.to_mermaid() } else { diagram.to_dot() })?)
    })
}
