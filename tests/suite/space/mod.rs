//! Spaces as users write them, rightly and wrongly.

mod broken_contracts;
mod capabilities;
mod closures_and_adaptors;
