//! The table of every engine with every set, behind one interface.

use std::sync::Mutex;
use std::task::Poll;

#[cfg(feature = "serde")]
use state_space_search::visited::Compressed;
use state_space_search::visited::{BitSet, Canonical, Dominance, Hashed, Packed};
use state_space_search::{
    AStar, AnytimeBeam, Beam, BellmanFord, Bfs, BidirectionalBfs, BidirectionalDijkstra,
    BranchAndBound, Census, Dfs, Dijkstra, IdaStar, Iddfs, Limits, Path, Result, Scratch,
    StateSpace, Stats, TwoBitBfs, VisitedSet,
};

use crate::graph_space::{Edge, Net};
use crate::sets::{SETS, SetFacts, by_heap_key, exact, keyed};

/// Above every state of every net.
pub const NOWHERE: u32 = u32::MAX;

/// A question, and the options that every engine takes.
pub struct Ask<'a> {
    pub net: &'a Net,
    pub goal: u32,
    /// `max_depth` or `max_cost`.
    pub bound: Option<u32>,
    pub limits: Limits,
    /// Every report of progress.
    pub reports: Mutex<Vec<Stats>>,
}

impl<'a> Ask<'a> {
    pub fn new(net: &'a Net, goal: impl Into<u32>) -> Self {
        Self {
            net,
            goal: goal.into(),
            bound: None,
            limits: Limits::new(),
            reports: Mutex::default(),
        }
    }

    pub fn within(self, bound: u32) -> Self {
        Self { bound: Some(bound), ..self }
    }

    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    fn depth(&self) -> usize {
        self.bound.map_or(usize::MAX, |bound| bound as usize)
    }

    fn cost(&self) -> u32 {
        self.bound.unwrap_or(u32::MAX)
    }

    fn is_goal(&self) -> impl Fn(&u32) -> bool + Sync {
        |&state| state == self.goal
    }

    fn report(&self) -> impl FnMut(&Stats) {
        |stats| self.reports.lock().unwrap().push(*stats)
    }

    pub fn last_report(&self) -> Stats {
        *self.reports.lock().unwrap().last().unwrap()
    }
}

/// Gives an engine the limits and the progress closure of an [`Ask`].
macro_rules! ready {
    ($ask:ident, $engine:expr) => {
        $engine.limits($ask.limits.clone()).on_progress($ask.report())
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Best {
    Moves,
    Cost,
    Any,
}

pub struct Found {
    pub states: Vec<u32>,
    pub cost: u32,
}

type Question<T> = Box<dyn Fn(&Ask) -> Result<T> + Sync>;

pub struct Engine {
    pub name: String,
    pub best: Best,
    pub exact: bool,
    /// False for the engines that go over states again and again.
    pub remembers: bool,
    pub bounded: bool,
    /// On disk or on a cluster. These expand a sample of states besides, to recognise the problem.
    pub external: bool,
    /// Whether it keeps its states on disk, within a memory limit of its own.
    pub spills: bool,
    /// Whether it asks for ranks or keys, and so notices one that is out of range.
    pub uses_keys: bool,
    /// Whether it tests for the goal as soon as a state is generated.
    pub tests_goal_early: bool,
    /// False if its memory is too large to be taken for a net of a million states.
    pub is_lean: bool,
    /// The most threads that expand states at once.
    pub threads: u64,
    needs: fn(&Net) -> bool,
    pub find: Option<Question<Option<Found>>>,
    pub census: Option<Question<Census>>,
    pub reachable: Vec<Question<Vec<u32>>>,
}

impl Engine {
    fn new(name: impl Into<String>, best: Best) -> Self {
        let (find, census, reachable) = (None, None, Vec::new());
        let (exact, remembers, bounded) = (true, true, true);
        Self {
            name: name.into(),
            best,
            exact,
            remembers,
            bounded,
            external: false,
            spills: false,
            uses_keys: false,
            tests_goal_early: false,
            is_lean: true,
            threads: 1,
            needs: |_| true,
            find,
            census,
            reachable,
        }
    }

    /// Declares what follows from the set that it uses.
    fn using(self, SetFacts { exact, uses_keys, is_lean, .. }: SetFacts) -> Self {
        Self { exact, uses_keys, is_lean, ..self }
    }

    /// Every path that an engine returns is checked here.
    fn find<C: Copy + TryInto<u32, Error: std::fmt::Debug>>(
        self,
        find: impl Fn(&Ask) -> Result<Option<Path<u32, Edge, C>>> + Sync + 'static,
    ) -> Self {
        let best = self.best;
        let checked = move |ask: &Ask| {
            Ok(find(ask)?.map(|path| {
                crate::assert_replays(ask.net, &path);
                assert!(ask.net.starts.contains(path.start()) && *path.end() == ask.goal);
                let cost = path
                    .actions()
                    .iter()
                    .map(|edge| if best == Best::Cost { edge.cost } else { 1 })
                    .sum();
                assert_eq!(path.cost().try_into().unwrap(), cost);
                Found { states: path.into_parts().0, cost }
            }))
        };
        Self { find: Some(Box::new(checked)), ..self }
    }

    fn census(self, census: impl Fn(&Ask) -> Result<Census> + Sync + 'static) -> Self {
        Self { census: Some(Box::new(census)), ..self }
    }

    fn reachable(mut self, reachable: impl Fn(&Ask) -> Result<Vec<u32>> + Sync + 'static) -> Self {
        self.reachable.push(Box::new(reachable));
        self
    }

    /// The outcome of each question that the engine has, for cases that end in an error.
    pub fn outcomes(&self, ask: &Ask) -> Vec<Option<state_space_search::ErrorKind>> {
        let find = self.find.iter().map(|find| crate::kind(find(ask)));
        let census = self.census.iter().map(|census| crate::kind(census(ask)));
        find.chain(census).chain(self.reachable.iter().map(|all| crate::kind(all(ask)))).collect()
    }
}

fn states<C>(
    visits: impl IntoIterator<Item = Result<state_space_search::Visit<u32, C>>>,
) -> Result<Vec<u32>> {
    visits.into_iter().map(|visit| Ok(visit?.state)).collect()
}

/// Makes a breadth-first engine's row from an expression for the engine.
macro_rules! layered {
    ($name:expr, |$ask:ident| $engine:expr) => {
        Engine::new($name, Best::Moves)
            .find(move |$ask| $engine.find($ask.is_goal()))
            .census(move |$ask| $engine.census())
            .reachable(move |$ask| $engine.reachable())
    };
}

fn bfs<'a, V: VisitedSet<Net>>(
    ask: &'a Ask,
    set: V,
    forget: bool,
) -> Bfs<'a, Net, V, impl FnMut(&Stats)> {
    let bfs = ready!(ask, Bfs::new(ask.net).visited(set).max_depth(ask.depth()));
    if forget { bfs.forget_old_layers() } else { bfs }
}

fn with_sets() -> Vec<Engine> {
    let mut all = Vec::new();
    for &(facts @ SetFacts { name: set_name, exact, .. }, set) in SETS {
        for forget in [false, true].into_iter().filter(|&forget| exact || !forget) {
            let row = layered!(format!("Bfs, {set_name}, forget: {forget}"), |ask| bfs(
                ask,
                set(ask.net),
                forget
            ));
            let row = row.reachable(move |ask| states(bfs(ask, set(ask.net), forget)));
            all.push(Engine {
                tests_goal_early: true,
                needs: if forget { |net| net.undirected } else { |_| true },
                ..row.using(facts)
            });
        }
        let row = Engine::new(format!("Dfs, {set_name}"), Best::Any)
            .find(move |ask| {
                ready!(ask, Dfs::new(ask.net).visited(set(ask.net))).find(ask.is_goal())
            })
            .reachable(move |ask| ready!(ask, Dfs::new(ask.net).visited(set(ask.net))).reachable())
            .reachable(move |ask| states(ready!(ask, Dfs::new(ask.net).visited(set(ask.net)))));
        all.push(Engine { bounded: false, ..row.using(facts) });
    }
    all
}

/// More than most test machines have cores.
#[cfg(feature = "parallel")]
const POOL_THREADS: u64 = 9;

/// Runs `work` in a pool of that many threads.
#[cfg(feature = "parallel")]
pub fn pooled<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    use std::sync::LazyLock;
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        rayon::ThreadPoolBuilder::new().num_threads(POOL_THREADS as usize).build().unwrap()
    });
    POOL.install(work)
}

#[cfg(feature = "parallel")]
fn parallel() -> Vec<Engine> {
    use state_space_search::visited::Fingerprints;

    use crate::sets::{BLOOM, FINGERPRINTS, bloom};

    fn row<V: state_space_search::visited::ParallelSet<Net> + 'static>(
        facts @ SetFacts { name, .. }: SetFacts,
        set: fn(&Net) -> V,
        forget: bool,
    ) -> Engine {
        let row = Engine::new(format!("parallel Bfs, {name}, forget: {forget}"), Best::Moves)
            .find(move |ask| {
                pooled(|| bfs(ask, set(ask.net), forget).parallel().find(ask.is_goal()))
            })
            .census(move |ask| pooled(|| bfs(ask, set(ask.net), forget).parallel().census()))
            .reachable(move |ask| pooled(|| bfs(ask, set(ask.net), forget).parallel().reachable()));
        let needs = if forget { |net: &Net| net.undirected } else { |_: &Net| true };
        Engine { needs, threads: POOL_THREADS, ..row.using(facts) }
    }
    let two_bit = Engine::new("parallel TwoBitBfs", Best::Moves).census(|ask| {
        pooled(|| ready!(ask, TwoBitBfs::new(ask.net).max_depth(ask.depth()).parallel()).census())
    });
    let exact_sets = [false, true].into_iter().flat_map(|forget| {
        [
            row(exact("Hashed"), |_| Hashed::new(), forget),
            row(exact("ByKey"), |_| by_heap_key(), forget),
            #[cfg(feature = "serde")]
            row(exact("Compressed"), |_| Compressed::new(), forget),
            row(keyed("Packed"), |_| Packed::new(), forget),
            row(keyed("BitSet"), |_| BitSet::new(), forget),
            row(keyed("Canonical"), |_| Canonical::new(Packed::new()), forget),
        ]
    });
    let iddfs = Engine::new("parallel Iddfs, table", Best::Moves).find(|ask| {
        let engine = || Iddfs::new(ask.net).parallel().transpositions(1 << 16);
        pooled(|| ready!(ask, engine().max_depth(ask.depth())).find(ask.is_goal()))
    });
    let ida = Engine::new("parallel IdaStar", Best::Cost).find(|ask| {
        let engine = || IdaStar::new(ask.net, blind).parallel().max_cost(ask.cost());
        pooled(|| ready!(ask, engine()).find(ask.is_goal()))
    });
    let dijkstra = Engine::new("parallel Dijkstra", Best::Cost).find(|ask| {
        let engine = || Dijkstra::new(ask.net).parallel().max_cost(ask.cost());
        pooled(|| ready!(ask, engine()).find(ask.is_goal()))
    });
    let deepening = [iddfs, ida].map(|it| Engine { remembers: false, threads: POOL_THREADS, ..it });
    let lossy = [row(FINGERPRINTS, |_| Fingerprints::new(), false), row(BLOOM, bloom, false)];
    exact_sets
        .chain(lossy)
        .chain(deepening)
        .chain([Engine { threads: POOL_THREADS, ..dijkstra }])
        .chain([Engine { uses_keys: true, threads: POOL_THREADS, ..two_bit }])
        .collect()
}

fn others() -> Vec<Engine> {
    let whole = Engine::new("Bfs, whole answers", Best::Moves)
        .find(|ask| {
            Ok(bfs(ask, Hashed::new(), false)
                .all_paths(ask.is_goal())?
                .map(|all| all.iter().next().unwrap()))
        })
        .reachable(|ask| {
            Ok(bfs(ask, Hashed::new(), false)
                .distances()?
                .iter()
                .map(|(&state, _)| state)
                .collect())
        })
        .reachable(|ask| Ok(bfs(ask, Hashed::new(), false).graph()?.states().to_vec()));
    let two_bit = Engine::new("TwoBitBfs", Best::Moves)
        .census(|ask| ready!(ask, TwoBitBfs::new(ask.net).max_depth(ask.depth())).census());
    let table = Engine::new("TwoBitBfs, table", Best::Moves).census(|ask| {
        Ok(ready!(ask, TwoBitBfs::new(ask.net).max_depth(ask.depth())).table()?.census().clone())
    });
    let both_ways = Engine::new("BidirectionalBfs", Best::Moves).find(|ask| {
        ready!(ask, BidirectionalBfs::new(ask.net).max_depth(ask.depth())).find(&ask.goal)
    });
    let directed = Engine::new("BidirectionalBfs, directed", Best::Moves).find(|ask| {
        let engine = BidirectionalBfs::directed(ask.net, ask.net.reversed.as_deref().unwrap());
        ready!(ask, engine.max_depth(ask.depth())).find(&ask.goal)
    });
    let iddfs = Engine::new("Iddfs", Best::Moves)
        .find(|ask| ready!(ask, Iddfs::new(ask.net).max_depth(ask.depth())).find(ask.is_goal()));
    let ida = Engine::new("IdaStar", Best::Cost).find(|ask| {
        ready!(ask, IdaStar::new(ask.net, |_| 0).max_cost(ask.cost())).find(ask.is_goal())
    });
    let pruning = Engine::new("IdaStar, table, skip_after", Best::Cost).find(|ask| {
        let engine = IdaStar::new(ask.net, blind).transpositions(1 << 16).skip_after(|_, _| false);
        ready!(ask, engine.max_cost(ask.cost())).find(ask.is_goal())
    });
    let within = Engine::new("Bfs, within, Packed", Best::Moves).census(|ask| {
        let net = ask.net.within(0..ask.net.size);
        ready!(ask, Bfs::new(&net).visited(Packed::new()).max_depth(ask.depth())).census()
    });
    let beam = Engine::new("Beam, wider than any layer", Best::Moves).find(|ask| {
        ready!(ask, Beam::new(ask.net, usize::MAX, blind).max_depth(ask.depth()))
            .find(ask.is_goal())
    });
    let anytime = Engine::new("AnytimeBeam", Best::Cost).find(|ask| {
        ready!(ask, AnytimeBeam::new(ask.net, blind).max_cost(ask.cost())).find(ask.is_goal())
    });
    let branching = Engine::new("BranchAndBound", Best::Any).find(|ask| {
        let path = ready!(ask, BranchAndBound::new(ask.net, |_| true))
            .maximize(|&state| state == ask.goal)?;
        Ok(Some(path).filter(|path| *path.end() == ask.goal))
    });
    let greedy = Engine::new("AStar, greedy", Best::Any).find(|ask| {
        let net = ask.net.weighted(|_, _, _| 1);
        ready!(ask, AStar::new(&net, |&at| at.abs_diff(ask.goal)).greedy()).find(ask.is_goal())
    });
    let bellman_ford = Engine::new("BellmanFord", Best::Cost)
        .find(|ask| ready!(ask, BellmanFord::new(ask.net)).find(ask.is_goal()))
        .reachable(|ask| {
            let all = ready!(ask, BellmanFord::new(ask.net)).distances()?;
            Ok(all.iter().map(|(&state, _)| state).collect())
        });
    vec![
        whole,
        Engine { bounded: false, ..greedy },
        Engine { bounded: false, ..bellman_ford },
        beam,
        Engine { bounded: false, ..branching },
        within.using(keyed("within")),
        Engine { uses_keys: true, ..two_bit },
        Engine { uses_keys: true, needs: |net| net.undirected, ..table },
        Engine { needs: |net| net.undirected, ..both_ways },
        Engine { needs: |net| net.reversed.is_some(), ..directed },
        Engine { remembers: false, ..iddfs },
        Engine { remembers: false, ..ida },
        Engine { remembers: false, ..pruning },
        Engine { remembers: false, ..anytime },
    ]
}

fn blind(_: &u32) -> u32 {
    0
}

fn best_first() -> Vec<Engine> {
    fn with_set<V: state_space_search::visited::ExactSet<Net> + 'static>(
        facts: SetFacts,
        set: fn() -> V,
    ) -> Engine {
        let row = Engine::new(format!("Dijkstra, {}", facts.name), Best::Cost).find(move |ask| {
            ready!(ask, Dijkstra::new(ask.net).visited(set()).max_cost(ask.cost()))
                .find(ask.is_goal())
        });
        row.using(facts)
    }
    macro_rules! dijkstra {
        ($name:expr, $($option:ident)?) => {
            Engine::new($name, Best::Cost)
                .find(|ask| ready!(ask, Dijkstra::new(ask.net)$(.$option())?.max_cost(ask.cost())).find(ask.is_goal()))
                .reachable(|ask| states(ready!(ask, Dijkstra::new(ask.net)$(.$option())?.max_cost(ask.cost()))))
                .reachable(|ask| {
                    let all = ready!(ask, Dijkstra::new(ask.net)$(.$option())?.max_cost(ask.cost())).distances()?;
                    Ok(all.iter().filter(|&(state, cost)| all.get(state) == Some(cost)).map(|(&state, _)| state).collect())
                })
        };
    }
    // One scratch serves every question put to its engine, whatever the net.
    let (sparse, dense) = (Mutex::new(Scratch::new()), Mutex::new(Scratch::new()));
    let both_ways = Engine::new("BidirectionalDijkstra", Best::Cost).find(|ask| {
        let engine = BidirectionalDijkstra::new(ask.net, ask.net.reversed.as_deref().unwrap());
        ready!(ask, engine.max_cost(ask.cost())).find(&ask.goal)
    });
    vec![
        Engine { needs: |net| net.reversed.is_some(), ..both_ways },
        Engine::new("Dijkstra, paths", Best::Cost).find(|ask| {
            let mut dijkstra = ready!(ask, Dijkstra::new(ask.net).max_cost(ask.cost()));
            dijkstra.paths(ask.is_goal()).next().transpose()
        }),
        dijkstra!("Dijkstra",),
        dijkstra!("Dijkstra, dense", dense).using(keyed("dense")),
        Engine::new("AStar, scratch", Best::Cost).find(move |ask| {
            let scratch = &mut *sparse.lock().unwrap();
            ready!(ask, AStar::new(ask.net, blind).scratch(scratch).max_cost(ask.cost()))
                .find(ask.is_goal())
        }),
        Engine::new("AStar, dense, scratch", Best::Cost)
            .find(move |ask| {
                let scratch = &mut *dense.lock().unwrap();
                ready!(
                    ask,
                    AStar::new(ask.net, blind).dense().scratch(scratch).max_cost(ask.cost())
                )
                .find(ask.is_goal())
            })
            .using(keyed("dense")),
        Engine::new("AStar, in slices", Best::Cost).find(|ask| {
            let mut astar = ready!(ask, AStar::new(ask.net, blind).max_cost(ask.cost()));
            astar.begin()?;
            let mut slices = [0, 1, 7, 1000].into_iter().cycle();
            slices
                .find_map(|slice| match astar.advance(ask.is_goal(), slice) {
                    Ok(Poll::Pending) => None,
                    Ok(Poll::Ready(path)) => Some(Ok(path)),
                    Err(error) => Some(Err(error)),
                })
                .unwrap()
        }),
        Engine::new("AStar, improving", Best::Cost).find(|ask| {
            let mut astar =
                ready!(ask, AStar::new(ask.net, blind).weight(1.5).max_cost(ask.cost()));
            astar.improving(ask.is_goal()).last().transpose()
        }),
        Engine::new("Dijkstra, within, dense", Best::Cost)
            .find(|ask| {
                let net = ask.net.filter_moves(|_, _, _| true).weighted(|_, edge, _| edge.cost);
                let net = net.within(0..ask.net.size);
                ready!(ask, Dijkstra::new(&net).dense().max_cost(ask.cost())).find(ask.is_goal())
            })
            .using(keyed("within")),
        with_set(exact("Hashed"), Hashed::new),
        with_set(exact("ByKey"), by_heap_key),
        with_set(exact("Dominance"), || Dominance::new(|&state: &u32| state / 4, u32::eq)),
        with_set(keyed("Packed"), Packed::new),
        with_set(keyed("Canonical, BitSet"), || Canonical::new(BitSet::new())),
        #[cfg(feature = "serde")]
        with_set(exact("Compressed"), Compressed::new),
    ]
}

#[cfg(feature = "disk")]
fn disk() -> Vec<Engine> {
    // The least memory allowed, so that small spaces spill.
    fn ask_disk<R>(
        ask: &Ask,
        question: impl FnOnce(DiskBfs<Net, &mut dyn FnMut(&Stats)>) -> R,
    ) -> R {
        let (dir, mut report) = (crate::scratch_dir(), ask.report());
        let engine = DiskBfs::new(ask.net, &dir).limits(ask.limits.clone().memory_bytes(64 << 10));
        question(engine.max_depth(ask.depth()).on_progress(&mut report as &mut dyn FnMut(&Stats)))
    }
    use state_space_search::DiskBfs;
    let row = Engine::new("DiskBfs", Best::Moves)
        .find(|ask| ask_disk(ask, |mut engine| engine.find(ask.is_goal())))
        .census(|ask| ask_disk(ask, |mut engine| engine.census()));
    vec![Engine { external: true, spills: true, uses_keys: true, ..row }]
}

/// One process with three workers. The tests of several processes are elsewhere.
#[cfg(feature = "cluster")]
fn cluster() -> Vec<Engine> {
    use state_space_search::{Cluster, ClusterBfs};
    let cluster = || {
        Cluster::new(0, [std::net::SocketAddr::from(([127, 0, 0, 1], 0))])
            .secret([0; 16])
            .threads(3)
    };
    let row = Engine::new("ClusterBfs", Best::Moves)
        .find(move |ask| ready!(ask, ClusterBfs::new(ask.net, cluster())).find(ask.is_goal()))
        .census(move |ask| ready!(ask, ClusterBfs::new(ask.net, cluster())).census());
    vec![Engine { bounded: false, external: true, uses_keys: true, threads: 3, ..row }]
}

pub fn all() -> Vec<Engine> {
    let groups = [
        with_sets(),
        others(),
        best_first(),
        #[cfg(feature = "parallel")]
        parallel(),
        #[cfg(feature = "disk")]
        disk(),
        #[cfg(feature = "cluster")]
        cluster(),
    ];
    groups.into_iter().flatten().collect()
}

/// Runs `test` on those of `engines` that can take the question, naming any that fails.
pub fn each_of(engines: &[Engine], ask: &Ask, mut test: impl FnMut(&Engine)) {
    struct Blame<'a>(&'a str);
    impl Drop for Blame<'_> {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("the engine was {}", self.0);
            }
        }
    }
    for engine in
        engines.iter().filter(|it| (it.needs)(ask.net) && (it.bounded || ask.bound.is_none()))
    {
        let _blame = Blame(&engine.name);
        test(engine);
    }
}

pub fn each(ask: &Ask, test: impl FnMut(&Engine)) {
    each_of(&all(), ask, test);
}

/// Runs `test` on the path that each of the engines which pass `wanted` finds.
pub fn each_path(ask: &Ask, wanted: fn(&Engine) -> bool, test: impl Fn(&Engine, Found)) {
    each(ask, |engine| {
        if let Some(find) = engine.find.as_ref().filter(|_| wanted(engine)) {
            test(engine, find(ask).unwrap().expect("there is a path"));
        }
    });
}
