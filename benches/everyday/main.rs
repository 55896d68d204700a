//! Ordinary programs on this crate and on `pathfinding`, with a line for each.
//!
//! `cargo bench --bench everyday -- [WORD]... [--rounds N] [--chart FILE]`

mod chart;
mod library;
mod ours;
mod peers;
mod programs;
#[allow(dead_code, reason = "this benchmark prints a table of its own")]
#[path = "../support/mod.rs"]
mod support;
mod table;

use ours::Ours;
use peers::{ByHand, Pathfinding};
use programs::{everyday, over_ranks};

fn main() {
    let options = support::Options::from_args();
    let libraries = [("pathfinding", everyday::<Pathfinding>()), ("ours", everyday::<Ours>())];
    let loops = [("by hand", over_ranks::<ByHand>()), ("ours", over_ranks::<Ours>())];
    let rows = table::print(&libraries, &options);
    table::summarise(&rows);
    if let Some(file) = &options.chart {
        std::fs::write(file, chart::draw(&rows)).expect("the chart can be written");
    }
    table::print(&loops, &options);
}
