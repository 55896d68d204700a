//! The options that every engine has.

use smallvec::SmallVec;

use super::meter::Meter;
use crate::error::{Error, Result};
use crate::space::StateSpace;
use crate::stats::Stats;

/// The type of the progress closure until one is given.
pub(super) type NoProgress = fn(&Stats);

/// Starts, limits, progress and stats.
pub(super) struct Control<T, P> {
    pub(super) starts: Starts<T>,
    pub(super) meter: Meter<P>,
}

impl<T> Control<T, NoProgress> {
    #[inline]
    pub(super) fn new() -> Self {
        Self { starts: Starts(None), meter: Meter::new(None) }
    }
}

impl<T, P> Control<T, P> {
    pub(super) fn with_progress<Q>(self, progress: Q) -> Control<T, Q> {
        let mut meter = Meter::new(Some(progress));
        meter.limits = self.meter.limits;
        Control { starts: self.starts, meter }
    }
}

impl<T, P: FnMut(&Stats)> Control<T, P> {
    /// Runs one question from a clean slate.
    #[inline]
    pub(super) fn ask<R>(
        &mut self,
        question: impl FnOnce(&Starts<T>, &mut Meter<P>) -> Result<R>,
    ) -> Result<R> {
        let answer = self.meter.begin::<T>().and_then(|()| question(&self.starts, &mut self.meter));
        self.meter.end();
        answer
    }

    /// As [`ask`](Self::ask), with a meter whose type does not depend on the progress closure.
    pub(super) fn ask_erased<R>(
        &mut self,
        question: impl FnOnce(&Starts<T>, &mut Meter<&mut dyn FnMut(&Stats)>) -> Result<R>,
    ) -> Result<R> {
        self.ask(|starts, meter| meter.erased(|meter| question(starts, meter)))
    }
}

/// The starts given to the engine, if any. A few fit without allocating.
pub(super) struct Starts<T>(Option<SmallVec<[T; 4]>>);

impl<T> Starts<T> {
    #[inline]
    pub(super) fn given(states: impl IntoIterator<Item = T>) -> Self {
        Self(Some(states.into_iter().collect()))
    }
}

impl<T: Clone> Starts<T> {
    /// Calls `visit` with each start, repeats included.
    #[inline]
    pub(super) fn each<E: From<Error>>(
        &self,
        space: &impl StateSpace<State = T>,
        mut visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut any = false;
        let visit = |start| {
            any = true;
            visit(start)
        };
        match &self.0 {
            Some(given) => given.iter().cloned().try_for_each(visit)?,
            None => space.starts().into_iter().try_for_each(visit)?,
        }
        if !any {
            return Err(
                Error::invalid("there is no start; give `starts` at least one state").into()
            );
        }
        Ok(())
    }
}

/// Writes the starts, the limits, `on_progress`, `stats` and `Debug` for an engine. The type
/// parameters between the space and the progress closure go in brackets; the fields other than
/// `control` follow.
macro_rules! common_options {
    ($engine:ident[$($param:ident),*] where S: $bound:path { $($field:ident),* }) => {
        impl<'s, S: $bound, $($param,)* P> $engine<'s, S, $($param,)* P> {
            /// Sets out from these states instead of the space's own. Repeats count once, and none
            /// at all gives [`InvalidInput`](crate::ErrorKind::InvalidInput).
            pub fn starts(mut self, states: impl IntoIterator<Item = S::State>) -> Self {
                self.set_starts(states);
                self
            }

            /// As [`starts`](Self::starts), for an engine that is kept between questions.
            #[inline]
            pub fn set_starts(&mut self, states: impl IntoIterator<Item = S::State>) {
                self.control.starts = $crate::engine::control::Starts::given(states);
            }

            /// Bounds each question. It replaces all earlier limits.
            pub fn limits(mut self, limits: $crate::Limits) -> Self {
                self.set_limits(limits);
                self
            }

            /// As [`limits`](Self::limits), for an engine that is kept between questions.
            pub fn set_limits(&mut self, limits: $crate::Limits) {
                self.control.meter.limits = limits;
            }

            /// Calls `progress` on the asking thread: before the first expansion, about ten times
            /// a second (without `std`, every 65,536 expansions), and at the end.
            pub fn on_progress<Q: FnMut(&$crate::Stats)>(
                self,
                progress: Q,
            ) -> $engine<'s, S, $($param,)* Q> {
                $engine { control: self.control.with_progress(progress), $($field: self.$field),* }
            }

            /// The work done on the latest question, however it ended.
            pub fn stats(&self) -> $crate::Stats {
                self.control.meter.snapshot()
            }
        }

        impl<S: $bound, $($param,)* P> core::fmt::Debug for $engine<'_, S, $($param,)* P> {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_struct(stringify!($engine))
                    .field("limits", &self.control.meter.limits)
                    .field("stats", &self.stats())
                    .finish_non_exhaustive()
            }
        }
    };
}
pub(super) use common_options;
