//! The program of `ours.rs`, on `pathfinding`.
#![allow(dead_code, reason = "it asks only some of the everyday questions")]

#[path = "../everyday/library.rs"]
mod library;
#[path = "../everyday/peers.rs"]
mod peers;
mod programs;

fn main() {
    programs::run::<peers::Pathfinding>();
}
