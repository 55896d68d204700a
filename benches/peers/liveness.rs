//! What a liveness property adds to the cost of checking safety.

#[cfg(feature = "serde")]
use state_space_search::visited::Compressed;
use state_space_search::visited::{BitSet, Hashed, Packed};
use state_space_search::{Bfs, Properties, StateSpace, VisitedSet, from_moves};

use crate::support::{Contest, Options, count_expansions};

pub fn run(options: &Options) {
    for threads in [6, 7] {
        let lock = filter_lock(threads);
        let inside = 2 * (threads as u8 - 1);
        let properties = || {
            let crowd = move |(steps, _): &World| steps.iter().filter(|&&it| it == inside).count();
            Properties::new().always("exclusion", move |world| crowd(world) <= 1)
        };
        let live =
            || properties().leads_to("service", |it| it.0[0] == 1, move |it| it.0[0] == inside);
        let name = |set| format!("liveness: a filter lock for {threads}, {set}");
        contest(&name("Hashed"), &lock, Hashed::new, [&properties, &live], options);
        if threads == 6 {
            let packed = lock.within(([0; 7].map(|_| 0..=inside), [0; 7].map(|_| 0..7)));
            contest(&name("Packed"), &packed, Packed::new, [&properties, &live], options);
            #[cfg(feature = "serde")]
            contest(
                &name("Compressed"),
                &filter_lock(6),
                Compressed::new,
                [&properties, &live],
                options,
            );
        }
    }

    // Each of six processes turns a wheel of its own, so that every rank is a state.
    let wheels = from_moves([0_u8; 6], |now, emit| {
        for me in 0..6 {
            let mut next = *now;
            next[me] = (next[me] + 1) % 11;
            emit(me, next);
        }
    });
    let properties = || Properties::new().always("in range", |now: &[u8; 6]| now[0] < 11);
    let live = || properties().leads_to("turns", |now| now[0] == 1, |now| now[0] == 0);
    let ranked = wheels.within([0; 6].map(|_| 0..11));
    contest("liveness: six wheels, BitSet", &ranked, BitSet::new, [&properties, &live], options);
}

/// Each thread's next step, and the last thread to come to each level.
type World = ([u8; 7], [u8; 7]);

/// Peterson's (1981) lock for many threads. At each level a thread gives way, and then waits.
fn filter_lock(threads: usize) -> impl StateSpace<State = World, Action = usize> {
    from_moves(([0; 7], [0; 7]), move |&(steps, last): &World, emit| {
        for me in 0..threads {
            let (mut next, level) = ((steps, last), usize::from(steps[me] / 2));
            next.0[me] += 1;
            let is_rival = |other: usize| other != me && usize::from(steps[other]) > 2 * level;
            match steps[me] % 2 {
                _ if level == threads - 1 => next.0[me] = 0,
                0 => next.1[level] = me as u8,
                _ if usize::from(last[level]) == me && (0..threads).any(is_rival) => continue,
                _ => {}
            }
            emit(me, next);
        }
    })
}

fn contest<S: StateSpace<Action = usize>, V: VisitedSet<S>>(
    name: &str,
    space: &S,
    set: impl Fn() -> V,
    [safe, live]: [&dyn Fn() -> Properties<'static, S::State>; 2],
    options: &Options,
) {
    if !options.wants(name) {
        return;
    }
    let (mut states, mut moves) = (0, 0_u64);
    for visit in Bfs::new(space) {
        states += 1;
        space.successors(&visit.unwrap().state, |_, _| moves += 1);
    }
    let engine = || Bfs::new(space).visited(set());
    Contest::new(&format!("{name}; {states} states, {moves} moves"), states)
        .with("safety alone", || {
            let mut bfs = engine();
            (bfs.verify(safe()).unwrap().holds(), count_expansions(bfs.stats().expansions))
        })
        .with("with leads_to, weakly fair", || {
            let mut bfs = engine();
            let report = bfs.verify(live().weakly_fair(|&me| me)).unwrap();
            (report.holds(), count_expansions(bfs.stats().expansions))
        })
        .run(options);
}
