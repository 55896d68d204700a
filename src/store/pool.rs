//! Borrowing the threads of rayon's current pool, without waiting for those that are busy.
//!
//! A scope of rayon's ends only when the pool has got round to each of its jobs, which in a busy pool can
//! be long after a time limit. Here a job is only an invitation, which lapses when the asking thread is done.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::error::Error as _;
use core::panic::AssertUnwindSafe;
use std::panic::{catch_unwind, resume_unwind};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError, RwLock};

use super::headroom::{self, GuardSwitch};

/// The threads of the current pool, or 1 if there is none and rayon cannot start its own.
pub(crate) fn count() -> usize {
    static GLOBAL_POOL_RUNS: LazyLock<bool> = LazyLock::new(|| {
        // Left to itself, rayon starts this same pool on first use and panics if it cannot. Only a
        // failure to start threads has a source. The other error means that an attempt was made
        // before, and rayon has no way but that panic to tell how it went.
        let started = rayon::ThreadPoolBuilder::new().build_global();
        // Threads map much as they start. If that has left too little, the next look will say so too.
        _ = headroom::suspect(usize::MAX);
        started.err().is_none_or(|error| error.source().is_none())
            && catch_unwind(rayon::current_num_threads).is_ok()
    });
    // On WebAssembly rayon falls back on the asking thread, but only when it is left to itself.
    let has_pool = cfg!(target_family = "wasm")
        || rayon::current_thread_index().is_some()
        || *GLOBAL_POOL_RUNS;
    if has_pool { rayon::current_num_threads() } else { 1 }
}

/// Poison means that another thread has panicked, and its panic is on its way to the caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One part of a table that threads share. It keeps neighbouring locks off one another's cache lines.
#[repr(align(128))]
pub(crate) struct Shard<T>(Mutex<T>);

impl<T> Shard<T> {
    pub(crate) fn new(part: T) -> Self {
        Self(Mutex::new(part))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        lock(&self.0)
    }

    pub(crate) fn lock_if_idle(&self) -> Option<MutexGuard<'_, T>> {
        self.0.try_lock().ok()
    }
}

type Help<'a> = dyn Fn(&Helpers) + Sync + 'a;

/// Invites threads of the pool to help.
pub(crate) struct Helpers(Arc<Gate>);

struct Gate {
    /// A helper holds the read lock for as long as it uses the closure.
    help: RwLock<Option<&'static Help<'static>>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Helpers {
    /// Has one thread call the closure, if one comes free in time and there is memory for it. There must be a pool.
    pub(crate) fn invite(&self) {
        if !headroom::has_room_for_helpers() {
            return;
        }
        let (helpers, is_guarded) = (Self(self.0.clone()), headroom::is_on());
        rayon::spawn(move || {
            let _switch = GuardSwitch::set(is_guarded);
            // Waiting could deadlock, since rayon may run this job inside another of the same gate.
            if let Ok(Some(help)) = helpers.0.help.try_read().as_deref()
                && let Err(panic) = catch_unwind(AssertUnwindSafe(|| help(&helpers)))
            {
                lock(&helpers.0.panic).get_or_insert(panic);
            }
        });
    }
}

/// Runs `lead` on this thread, and `help` on each that it or a helper [invites](Helpers::invite). It then waits
/// for the helpers that have begun, and passes on a panic of theirs.
///
/// A helper must never wait for the leader, beneath which it may be running.
#[expect(unsafe_code, reason = "no safe way lends borrowed data to a job that may never run")]
pub(crate) fn with_helpers<R>(help: &Help, lead: impl FnOnce(&Helpers) -> R) -> R {
    struct Close<'g>(&'g Gate);

    impl Drop for Close<'_> {
        fn drop(&mut self) {
            // Helpers are about to finish, and waking from a sleep would take longer than a short round.
            for _ in 0..200 {
                match self.0.help.try_write() {
                    Ok(mut help) => return *help = None,
                    Err(_) => std::thread::yield_now(),
                }
            }
            *self.0.help.write().unwrap_or_else(PoisonError::into_inner) = None;
        }
    }

    // SAFETY: only the lifetimes change. The reference is kept in the gate alone, and is used only under its
    // read lock. `Close` takes the write lock and removes it before this function returns or unwinds.
    let help = unsafe { core::mem::transmute::<&Help, &'static Help<'static>>(help) };
    let helpers =
        Helpers(Arc::new(Gate { help: RwLock::new(Some(help)), panic: Mutex::new(None) }));
    let close = Close(&helpers.0);
    let outcome = lead(&helpers);
    drop(close);
    let panic = lock(&helpers.0.panic).take();
    panic.map_or(outcome, |panic| resume_unwind(panic))
}

/// Calls `work` with each item, on as many threads as are free.
pub(crate) fn for_each<T>(items: impl Iterator<Item = T> + Send, work: impl Fn(T) + Sync) {
    let items = Mutex::new(items);
    let serve = |_: &Helpers| core::iter::from_fn(|| lock(&items).next()).for_each(&work);
    with_helpers(&serve, |helpers| {
        (1..count()).for_each(|_| helpers.invite());
        serve(helpers);
    });
}
