//! Checking properties.

mod eager;
mod fairness;
mod liveness;
mod moves_and_failures;
mod properties;
mod walks;
