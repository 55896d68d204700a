//! This crate, `pathfinding`, `rpid` and a hand-written loop on the same work.
//!
//! `cargo bench --all-features --bench peers -- [WORD]... [--rounds N] [--data DIRECTORY]`

mod best_first;
mod breadth_first;
mod closures;
mod common;
mod corners;
mod flow_fields;
mod korf;
mod liveness;
mod moving_ai;
mod negative_costs;
mod questions;
mod resources;
mod rush_hour;
#[path = "../support/mod.rs"]
mod support;
#[cfg(feature = "parallel")]
mod threads;
mod trade_offs;

fn main() {
    let options = support::Options::from_args();
    closures::run(&options);
    breadth_first::run(&options);
    best_first::run(&options);
    korf::run(&options);
    moving_ai::run(&options);
    flow_fields::run(&options);
    questions::run(&options);
    liveness::run(&options);
    resources::run(&options);
    trade_offs::run(&options);
    negative_costs::run(&options);
    rush_hour::run(&options);
    corners::run(&options);
    #[cfg(feature = "parallel")]
    threads::run(&options);
}
