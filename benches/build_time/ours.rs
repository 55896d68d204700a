//! A program whose build is timed against that of `peer.rs`. docs/performance.md has the commands.
#![allow(dead_code, reason = "it asks only some of the everyday questions")]

#[path = "../everyday/library.rs"]
mod library;
#[path = "../everyday/ours.rs"]
mod ours;
mod programs;

fn main() {
    programs::run::<ours::Ours>();
}
