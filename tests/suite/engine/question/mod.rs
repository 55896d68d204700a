//! What every question honours.

mod cancelling;
mod limits;
