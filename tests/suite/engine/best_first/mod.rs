//! `Dijkstra`, `AStar` and what is built on them.

mod cost_types;
mod costs_and_estimates;
mod flow_fields;
mod greedy;
mod options;
#[cfg(feature = "parallel")]
mod parallel;
mod pausing;
mod routes;
mod work_bounds;
