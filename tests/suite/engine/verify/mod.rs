//! Checking properties.

mod fairness;
mod liveness;
mod properties;
