//! The engines. `known_cases`, `brute_force` and `question` try all of them, with every set.

mod bellman_ford;
mod best_first;
mod bfs;
mod brute_force;
mod deepening;
mod dfs;
mod guided;
mod known_cases;
mod large;
mod question;
mod two_bit;
mod verify;
