//! What only serialized states can do on disk and on a cluster: be long, and be written wrongly.

use std::collections::HashSet;
use std::hash::{Hash, Hasher};

use proptest::strategy::Strategy;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use state_space_search::{
    Bfs, Census, ClusterBfs, DiskBfs, ErrorKind, Limits, Portable, Result, StateSpace, from_fn,
};

use crate::engine::large::both_keys::padded::keyed;
use crate::support::cluster::{start_all, together};
use crate::support::disk::{
    assert_refused_untouched, contents, fixture_space, restore, scratch_dir,
};
use crate::support::process::{assert_refused, output};
use crate::support::random::for_all;
use crate::support::{assert_replays, kind};
use two_phase::{Transaction, commit_steps};

#[path = "../../../../examples/models/two_phase.rs"]
mod two_phase;

fn within(memory: usize) -> Limits {
    Limits::new().memory_bytes(memory)
}

/// The census on disk, and in each of two processes.
fn censuses(space: &(impl Portable + Sync), disk_memory: usize) -> Vec<Result<Census>> {
    let mut all = together(2, |_, cluster| ClusterBfs::new(space, cluster.threads(2)).census());
    all.push(DiskBfs::new(space, scratch_dir()).limits(within(disk_memory)).census());
    all
}

#[track_caller]
fn assert_exact(space: &(impl Portable + Sync), disk_memory: usize) -> u64 {
    let expected = Bfs::new(space).census();
    assert_eq!(censuses(space, disk_memory), [(); 3].map(|()| expected.clone()));
    expected.unwrap().total()
}

#[track_caller]
fn assert_fails(space: &(impl Portable + Sync), kind: ErrorKind, cause: &str) {
    for error in censuses(space, 1 << 20).into_iter().map(Result::unwrap_err) {
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
    }
}

#[test]
fn two_phase_commit_has_all_its_states_and_small_files() {
    let protocol = |managers| from_fn(Transaction::new(managers), commit_steps).serialized();
    for (managers, memory) in [(1, 64 << 10), (4, 64 << 10), (5, 1 << 20)] {
        let states: u64 = [6_u64, 4, 2].map(|base| base.pow(managers)).iter().sum();
        assert_eq!(assert_exact(&protocol(managers as usize), memory), states);
    }
    let dir = scratch_dir();
    let states = DiskBfs::new(&protocol(6), &dir).limits(within(4 << 20)).census().unwrap().total();
    assert!(contents(&dir).values().map(Vec::len).sum::<usize>() < 20 * states as usize);
}

#[test]
fn a_state_may_be_written_as_no_bytes() {
    assert_eq!(assert_exact(&from_fn((), |_| [()]).serialized(), 64 << 10), 1);
}

/// A number, and as many bytes as `length` gives for it. They do not compress.
fn with_lengths(
    size: u32,
    moves: fn(u32) -> [u32; 2],
    length: impl Fn(u32) -> usize + Sync,
) -> impl Portable<State = (u32, ByteBuf), Action = ()> + Sync {
    let state = move |n: u32| {
        let mut bytes = vec![0; length(n)];
        fastrand::Rng::with_seed(n.into()).fill(&mut bytes);
        (n, ByteBuf::from(bytes))
    };
    from_fn(state(0), move |(n, _)| moves(*n).map(|next| state(next % size))).serialized()
}

const WIDE: fn(u32) -> [u32; 2] = |n| [2 * n + 1, 2 * n + 2];
const FAR_BACK: fn(u32) -> [u32; 2] = |n| [n + 1, (n.wrapping_mul(0x9e37_79b1) >> 7) % (n + 1)];

#[test]
fn states_of_very_different_lengths_stay_within_the_memory_limit() {
    let cases = (500..4000_u32, 2..400_u32, 40..5000_usize, proptest::bool::ANY);
    for_all(10, cases.boxed(), &|(size, every, longest, is_wide)| {
        let length = |n| if n % every == 1 { longest * n as usize / size as usize } else { 3 };
        let space = with_lengths(size, if is_wide { WIDE } else { FAR_BACK }, length);
        let dir = scratch_dir();
        let mut disk = DiskBfs::new(&space, &dir).limits(within(1 << 20));
        let path = disk.find(|(n, _)| *n == size - 1).unwrap().unwrap();
        assert_replays(&space, &path);
        assert!(disk.stats().memory_bytes <= 1 << 20);
        assert_eq!(
            DiskBfs::resume(&space, &dir).limits(within(1 << 20)).census(),
            Bfs::new(&space).census()
        );
        assert_eq!(assert_exact(&space, 1 << 20), u64::from(size));
    });
}

#[test]
fn a_state_too_long_for_the_memory_limit_says_how_much_it_needs() {
    let (space, dir) =
        (with_lengths(3000, WIDE, |n| if n == 2500 { 100_000 } else { 3 }), scratch_dir());
    let error = DiskBfs::new(&space, &dir).limits(within(1 << 20)).census().unwrap_err();
    let message = error.to_string();
    assert!(
        error.kind() == ErrorKind::MemoryLimit && message.contains("longest state"),
        "{error:?}"
    );
    let needed = message.split(' ').find_map(|word| word.parse().ok()).unwrap();
    assert!(needed < 160 * 100_000);
    assert_eq!(
        DiskBfs::resume(&space, &dir).limits(within(needed)).census().unwrap().total(),
        3000
    );
    let starved = || DiskBfs::resume(&space, &dir).limits(within(needed / 2)).census();
    assert_refused_untouched(&dir, starved, ErrorKind::MemoryLimit, "longest state");
}

#[test]
fn the_longest_state_is_16_mebibytes() {
    // The length of the text takes four bytes more.
    let space = |len: usize| {
        from_fn(String::new(), move |text| text.is_empty().then(|| "x".repeat(len - 4)))
            .serialized()
    };
    assert_eq!(assert_exact(&space(16 << 20), 3 << 30), 2);
    let late = with_lengths(3000, WIDE, |n| if n == 2500 { 16 << 20 } else { 3 });
    assert_fails(&late, ErrorKind::InvalidInput, "at most 16777216");
    let too_long = DiskBfs::new(&space((16 << 20) + 1), scratch_dir()).census();
    assert_eq!(kind(too_long), Some(ErrorKind::InvalidInput));
}

/// A count to 1,000 with the `usual` payload. Only from 900 on, far beyond any sample, does a second move lead
/// back to an earlier count with the `odd` one.
fn with_payload<T>(usual: fn() -> T, odd: fn() -> T) -> impl Portable + Sync
where
    T: Clone + Eq + Hash + Sync + Serialize + DeserializeOwned,
{
    let moves = move |&(n, _): &(u32, T)| match n {
        0..900 => vec![(n + 1, usual())],
        900..1000 => vec![(n + 1, usual()), (n / 2 + 10, odd())],
        _ => vec![],
    };
    from_fn((0, usual()), moves).serialized()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Float(f64);

impl Eq for Float {}

impl Hash for Float {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.0 + 0.0).to_bits().hash(hasher);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Unordered(HashSet<u8>);

impl Hash for Unordered {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.len().hash(hasher);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Skipped(#[serde(skip)] u8, u8);

#[test]
fn states_that_are_written_wrongly_break_the_contract() {
    let broken = ErrorKind::BrokenContract;
    assert_fails(&with_payload(|| Float(0.0), || Float(-0.0)), broken, "differently");
    let sets = with_payload(|| Unordered(HashSet::new()), || Unordered((0..20).collect()));
    assert_fails(&sets, broken, "differently");
    assert_fails(&with_payload(|| Skipped(0, 0), || Skipped(1, 0)), broken, "not equal to itself");
    assert_exact(&with_payload(|| Float(0.0), || Float(-1.0)), 1 << 20);
}

/// `Hash` sees only a part of the place, and `Eq` does not see the steps.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Walker {
    place: u32,
    steps: u64,
}

impl PartialEq for Walker {
    fn eq(&self, other: &Self) -> bool {
        self.place == other.place
    }
}

impl Eq for Walker {}

impl Hash for Walker {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.place / 10).hash(hasher);
    }
}

#[test]
fn a_weak_hash_is_harmless_and_a_field_that_counts_for_ever_is_noticed() {
    let ring = |count: u64| {
        let step =
            move |at: &Walker| [Walker { place: (at.place + 1) % 500, steps: at.steps + count }];
        from_fn(Walker { place: 0, steps: 0 }, step).serialized()
    };
    assert_eq!(assert_exact(&ring(0), 1 << 20), 500);
    assert_fails(&ring(1), ErrorKind::BrokenContract, "differently");
}

#[test]
fn a_search_with_the_other_kind_of_key_is_another_problem() {
    let net = fixture_space();
    let [one, two] = ["1", "2"].map(|n| restore(&contents(format!("fixtures/disk-format-{n}"))));
    let invalid = ErrorKind::InvalidInput;
    assert_refused_untouched(
        &one,
        || DiskBfs::resume(&keyed(&net), &one).census(),
        invalid,
        "another",
    );
    assert_refused_untouched(&two, || DiskBfs::resume(&net, &two).census(), invalid, "another");
}

/// The space of the stored search in tests/fixtures. It is defined here so that it never changes.
fn format_2_space() -> impl Portable<State = (u32, String), Action = ()> {
    let state = |n: u32| (n, "ab".repeat(if n % 500 == 499 { 700 } else { n as usize % 40 }));
    from_fn(state(0), move |&(n, _)| [(n + 1) % 3001, n * n % 3001].map(state)).serialized()
}

/// Every release must resume this. It was stopped by `within(512 << 10).expansions(2000)`.
#[test]
fn a_search_stored_in_format_2_is_resumed() {
    let (space, dir) = (format_2_space(), restore(&contents("fixtures/disk-format-2")));
    let mut disk = DiskBfs::resume(&space, &dir);
    assert_eq!(disk.census(), Bfs::new(&space).census());
    assert!(disk.stats().expansions < 2500);
    assert_replays(&space, &disk.find(|(n, _)| *n == 3000).unwrap().unwrap());
}

#[test]
fn a_search_stored_in_format_2_is_refused_after_an_edit() {
    let dir = restore(&contents("fixtures/disk-format-2"));
    let stored = Bfs::new(&format_2_space()).reachable().unwrap();
    // The last new state is too long for a frame.
    for (index, length) in [(300, 0), (700, 3), (1000, 50_000)] {
        let edited = from_fn(stored[0].clone(), |state| {
            let mut next =
                Vec::from_iter((*state == stored[index]).then(|| (5000, "a".repeat(length))));
            format_2_space().successors(state, |(), it| next.push(it));
            next
        });
        let edited = edited.serialized();
        let question = || DiskBfs::resume(&edited, &dir).find(|(n, _)| *n == 5000);
        assert_refused_untouched(&dir, question, ErrorKind::InvalidInput, "another problem");
    }
}

/// Every release must resume this. It was stopped by `within(256 << 10).expansions(200)`.
#[test]
fn serialized_states_stored_in_format_3_are_resumed() {
    let state = |n: u32| (n, "ab".repeat(n as usize % 40));
    let space = from_fn(state(0), |&(n, _)| [(n + 1) % 401, n * n % 401].map(state)).serialized();
    let dir = restore(&contents("fixtures/disk-format-3-serialized"));
    let mut disk = DiskBfs::resume(&space, &dir);
    assert!(disk.find(|(n, _)| *n == 256).unwrap().is_some() && disk.stats().expansions == 0);
    assert_eq!(disk.census(), Bfs::new(&space).census());
}

#[test]
fn a_manifest_that_claims_longer_states_is_damaged() {
    let mut files = contents("fixtures/disk-format-2");
    let manifest = files.get_mut("search.manifest").unwrap();
    // The size of a frame is the third word, after 12 bytes.
    manifest[28..36].copy_from_slice(&(1_u64 << 40).to_le_bytes());
    let (body, sum) = manifest.split_last_chunk_mut().unwrap();
    *sum = crc32fast::hash(body).to_le_bytes();
    let (space, dir) = (format_2_space(), restore(&files));
    assert_refused_untouched(
        &dir,
        || DiskBfs::resume(&space, &dir).census(),
        ErrorKind::Io,
        "longest state",
    );
}

#[test]
fn the_model_checker_says_the_same_in_memory_on_disk_and_on_a_cluster() {
    for model in ["model_check --commit 4", "model_check --fixed", "model_check --memory 9"] {
        // Only the first line of a lock's report is the same: the rest is liveness, or one of several traces.
        let lines = if model.contains("commit") { 3 } else { 1 };
        let head = |report: String| report.lines().take(lines).collect::<Vec<_>>().join("\n");
        let (expected, dir) = (head(output(model, "")), scratch_dir());
        for resume in ["", " --resume"] {
            assert_eq!(
                head(output(&format!("{model} --disk {}{resume}", dir.path().display()), "")),
                expected
            );
        }
        for member in start_all([model; 2]) {
            assert_eq!(head(member.finish().1), expected);
        }
    }
    assert!(output("model_check --commit 4", "").ends_with("states searched: 1568\n"));
    assert_refused("model_check --commit 0", "", "1 to 20 managers");
    assert_refused("model_check --commit 3 --fixed", "", "give one");
}

#[test]
fn a_few_huge_states_are_expanded_only_a_few_times() {
    let expansions = std::cell::Cell::new(0);
    let space = from_fn(String::new(), |text| {
        expansions.set(expansions.get() + 1);
        text.is_empty().then(|| "x".repeat(2 << 20))
    });
    let census = DiskBfs::new(&space.serialized(), scratch_dir()).limits(within(1 << 30)).census();
    assert_eq!(census.unwrap().total(), 2);
    assert!(expansions.get() < 50, "{}", expansions.get());
}
