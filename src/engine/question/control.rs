//! The options that every engine has.

use core::hash::BuildHasher;

use smallvec::SmallVec;

use super::meter::{Meter, MeterWith};
use crate::error::{Error, Result};
use crate::limits::Limits;
use crate::space::StateSpace;
use crate::stats::Stats;
use crate::store::Budget;
use crate::visited::{Hashed, Services, VisitedSet};

/// The type of the progress closure until one is given.
pub(crate) type NoProgress = fn(&Stats);

/// What a question is asked of, for as long as it runs.
///
/// It is passed by value, as a [`reborrow`](Self::reborrow) if need be. A loop's own copy then never has its address
/// taken, so it can stay in registers.
pub(crate) struct Question<'a, S: StateSpace, V> {
    pub(crate) space: &'a S,
    pub(crate) set: &'a mut V,
    pub(crate) starts: &'a Starts<S::State>,
    pub(crate) meter: &'a mut Meter<'a>,
}

impl<'a, S: StateSpace, V> Question<'a, S, V> {
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Question<'_, S, V> {
        Question { space: self.space, set: self.set, starts: self.starts, meter: &mut *self.meter }
    }

    /// The same question, of a set that [is hashed](crate::visited::is_hashed).
    #[inline(always)]
    pub(crate) fn hashed(self) -> Question<'a, S, Hashed<S::State, impl BuildHasher + 'a>>
    where
        V: VisitedSet<S>,
    {
        let Self { space, set, starts, meter } = self;
        Question { space, set: set.built_in().hashed().expect("the set is hashed"), starts, meter }
    }
}

/// Starts, limits, progress and stats.
pub(crate) struct Control<T, P> {
    pub(crate) starts: Starts<T>,
    pub(crate) meter: MeterWith<Option<P>>,
}

impl<T> Control<T, NoProgress> {
    pub(crate) fn new() -> Self {
        Self { starts: Starts(None), meter: MeterWith::new(Limits::new(), None) }
    }
}

impl<T, P> Control<T, P> {
    pub(crate) fn with_progress<Q>(self, progress: Q) -> Control<T, Q> {
        Control { starts: self.starts, meter: MeterWith::new(self.meter.limits, Some(progress)) }
    }
}

impl<T, P: FnMut(&Stats)> Control<T, P> {
    #[inline(always)]
    pub(crate) fn parts(&mut self) -> (&Starts<T>, &mut Meter<'_>) {
        (&self.starts, &mut self.meter)
    }

    /// Runs one question from a clean slate.
    #[inline(always)]
    pub(crate) fn ask<R>(
        &mut self,
        question: impl FnOnce(&Starts<T>, &mut Meter) -> Result<R>,
    ) -> Result<R> {
        self.ask_on(None, question)
    }

    /// As [`ask`](Self::ask), for an engine that has a visited set.
    #[inline(always)]
    pub(crate) fn ask_of<S: StateSpace<State = T>, V, R>(
        &mut self,
        space: &S,
        set: &mut V,
        search: impl FnOnce(Question<S, V>) -> Result<R>,
    ) -> Result<R> {
        self.ask(
            #[inline(always)]
            |starts, meter| search(Question { space, set, starts, meter }),
        )
    }

    /// As [`ask_of`](Self::ask_of), and [releases](Meter::release_set) the set afterwards.
    #[inline(always)]
    pub(crate) fn ask_and_release<S: StateSpace<State = T>, V: VisitedSet<S>, R>(
        &mut self,
        space: &S,
        set: &mut V,
        search: impl FnOnce(Question<S, V>) -> Result<R>,
    ) -> Result<R> {
        self.ask_of(space, set, |mut question| {
            let (answer, fits) =
                (search(question.reborrow()), question.meter.release_set(question.set));
            answer.and_then(|answer| fits.map(|()| answer))
        })
    }

    /// As [`ask`](Self::ask), on the budget of containers that an earlier question left, if any.
    #[inline(always)]
    pub(crate) fn ask_on<R>(
        &mut self,
        budget: Option<Budget>,
        question: impl FnOnce(&Starts<T>, &mut Meter) -> Result<R>,
    ) -> Result<R> {
        let (starts, meter) = self.parts();
        let _switch = meter.switch_guard();
        let answer = match meter.begin(budget) {
            Ok(()) => question(starts, meter),
            Err(error) => Err(error),
        };
        meter.end();
        // A visited set may outlive the question, and keeps its budget.
        meter.budget.set_limit(usize::MAX);
        answer
    }
}

/// The starts given to the engine, if any. A few fit without allocating.
pub(crate) struct Starts<T>(Option<SmallVec<[T; 4]>>);

impl<T> Starts<T> {
    pub(crate) fn given(states: impl IntoIterator<Item = T>) -> Self {
        Self(Some(states.into_iter().collect()))
    }
}

impl<T: Clone> Starts<T> {
    /// Calls `visit` with each start, repeats included.
    pub(crate) fn each<E: From<Error>>(
        &self,
        space: &impl StateSpace<State = T>,
        mut visit: impl FnMut(T) -> Result<(), E>,
    ) -> Result<(), E> {
        if let Some(given) = &self.0 {
            return each_given(given, &mut visit);
        }
        let mut is_empty = true;
        for start in space.starts() {
            is_empty = false;
            visit(start)?;
        }
        if is_empty { Err(no_start().into()) } else { Ok(()) }
    }

    /// The starts as they are now, whatever the engine is given later.
    pub(crate) fn fixed(&self, space: &impl StateSpace<State = T>) -> Self {
        self.0.clone().map_or_else(|| Self::given(space.starts()), |given| Self(Some(given)))
    }
}

#[inline(never)]
fn each_given<T: Clone, E: From<Error>>(
    given: &SmallVec<[T; 4]>,
    visit: &mut dyn FnMut(T) -> Result<(), E>,
) -> Result<(), E> {
    if given.is_empty() {
        return Err(no_start().into());
    }
    given.iter().try_for_each(|start| visit(start.clone()))
}

#[cold]
fn no_start() -> Error {
    Error::invalid("there is no start; give `starts` at least one state")
}

/// Writes the options that every engine has, and its `Debug`.
///
/// The argument is the engine's type and its fields other than `control`. In the type a semicolon stands for
/// the progress closure, unless that is last, and a `bool` is in brackets. The space must be named `S`.
macro_rules! common_options {
    (
        $engine:ident<
            $s:lifetime, $($param:ident $(: $bound:path)?),* $(; $($later:ident)? $([$flag:ident])?)?
        > { $($field:ident),* }
    ) => {
        impl<$s, $($param $(: $bound)?,)* P $(, $($later,)? $(const $flag: bool)?)?>
            $engine<$s, $($param,)* P $(, $($later,)? $($flag)?)?>
        {
            /// Sets out from these states instead of the space's own. Repeats count once, and none
            /// at all gives [`InvalidInput`](crate::ErrorKind::InvalidInput).
            pub fn starts(mut self, states: impl IntoIterator<Item = S::State>) -> Self {
                self.set_starts(states);
                self
            }

            /// As [`starts`](Self::starts), for an engine that is kept between questions.
            pub fn set_starts(&mut self, states: impl IntoIterator<Item = S::State>) {
                self.control.starts = $crate::engine::question::Starts::given(states);
            }

            /// Bounds each question. It replaces all earlier limits.
            pub fn limits(mut self, limits: $crate::Limits) -> Self {
                self.set_limits(limits);
                self
            }

            /// As [`limits`](Self::limits), for an engine that is kept between questions.
            pub fn set_limits(&mut self, limits: $crate::Limits) {
                self.control.meter.set_limits(limits);
            }

            /// Calls `progress` on the asking thread: before the first expansion, about ten times a
            /// second, and at the end. Where there is no clock, as without `std`, it is called at least
            /// every 65,536 expansions instead.
            pub fn on_progress<Q: FnMut(&$crate::Stats)>(
                self,
                progress: Q,
            ) -> $engine<$s, $($param,)* Q $(, $($later,)? $($flag)?)?> {
                $engine { control: self.control.with_progress(progress), $($field: self.$field),* }
            }

            /// The work done on the latest question, however it ended.
            pub fn stats(&self) -> $crate::Stats {
                self.control.meter.snapshot()
            }
        }

        impl<$($param $(: $bound)?,)* P $(, $($later,)? $(const $flag: bool)?)?> core::fmt::Debug
            for $engine<'_, $($param,)* P $(, $($later,)? $($flag)?)?>
        {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                let (limits, stats) = (&self.control.meter.limits, &self.stats());
                let mut engine = f.debug_struct(stringify!($engine));
                engine.field("limits", limits).field("stats", stats).finish_non_exhaustive()
            }
        }
    };
}
pub(crate) use common_options;
