//! Names that appear in signatures, and that you never need to write.
//!
//! This module exists only in the docs. Its items cannot be imported or implemented, and may change in any release. To return
//! a space from a function, write `impl StateSpace<State = .., Action = ..>`.
//!
//! A *sealed* trait also names a private supertrait, which is what keeps other crates from implementing it:
//!
//! | Private trait | Of |
//! |---|---|
//! | `Keying`, `WholeKeying` | [`ExactSet`](crate::visited::ExactSet), [`WholeSet`](crate::visited::WholeSet) |
//! | `Share` | `ParallelSet` |
//! | `Services` | [`BuiltIn`](crate::visited::BuiltIn) |
//! | `DynServices` | [`VisitedSet`](crate::VisitedSet), which is not sealed: every set has it, with nothing to write |
//! | `Grouping`, `MoveTests` | [`Fairness`](crate::Fairness), [`MoveProperties`](crate::MoveProperties) |
//! | `Word`, `Arithmetic` | [`Key`](crate::Key), [`ScalarCost`](crate::ScalarCost) |
//! | `KeyCodec` | `Portable` |

pub use crate::engine::{Skip, Walk};
pub use crate::space::{
    Conversion, Fallible, Fields, Gathered, Itself, Moves, Mutable, Named, Plain, Priced, Ranges,
};
