//! The time, where the target can tell it.

use core::time::Duration;

/// A moment from which time is measured.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch {
    #[cfg(feature = "std")]
    started: std::time::Instant,
}

impl Stopwatch {
    /// `None` without `std`, and on WebAssembly with no system, where `Instant::now` panics.
    pub(crate) fn start() -> Option<Self> {
        #[cfg(feature = "std")]
        if !cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return Some(Self { started: std::time::Instant::now() });
        }
        None
    }

    pub(crate) fn elapsed(self) -> Duration {
        #[cfg(feature = "std")]
        return self.started.elapsed();
        #[cfg(not(feature = "std"))]
        Duration::ZERO
    }
}
