//! What questions return. Answers own their data and know nothing of the engine that made them.

mod all_paths;
mod census;
mod cost_table;
mod diagram;
mod distance_table;
mod distances;
mod flow_field;
mod graph;
mod landmarks;
mod path;

pub(crate) use all_paths::MoveLog;
pub use all_paths::{AllPaths, IntoPaths, Paths};
pub use census::Census;
pub use cost_table::CostTable;
pub use diagram::Diagram;
pub use distance_table::DistanceTable;
pub use distances::{Distances, Reached};
pub use flow_field::FlowField;
pub(crate) use flow_field::{Backlog, OpenState, RankCosts};
pub use graph::StateGraph;
pub(crate) use landmarks::LandmarkColumns;
pub use landmarks::{Landmarks, ScalarCost};
pub(crate) use path::PathBuilder;
pub use path::{Cycle, Path};

use crate::space::{StateSpace, Weighted};

pub(crate) type PathOf<S> =
    Path<<S as StateSpace>::State, <S as StateSpace>::Action, <S as Weighted>::Cost>;
pub(crate) type DistancesOf<S, C, H> =
    Distances<<S as StateSpace>::State, <S as StateSpace>::Action, C, H>;
pub(crate) type AllPathsOf<S> =
    AllPaths<<S as StateSpace>::State, <S as StateSpace>::Action, <S as Weighted>::Cost>;
