//! Exact compression of any state that `serde` can write.

mod encoding;
mod part_table;
mod parts;
mod roots;
mod set;
#[cfg(feature = "parallel")]
mod shared;
mod table;

pub(crate) use encoding::{Encodings, decode};
pub use set::Compressed;
