//! How much memory Linux has left for this process, and when to ask it.

use core::cell::{Cell, RefCell};
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use smallvec::SmallVec;

use crate::error::{Error, Result};

/// The tally at which a thread first looks. A look takes tens of microseconds.
const FIRST_LOOK: u64 = 1 << 20;

/// The least and the most that the tally may grow between two looks.
const STRIDES: (u64, u64) = (64 << 10, 64 << 20);

/// All that is needed of a file lies within this many bytes.
const FILE_BYTES: usize = 4096;

struct Tally {
    /// The bytes reported since the last look, and how many bring on the next.
    spent: u64,
    stride: u64,
    /// The size of the process at the last look.
    size: u64,
}

std::thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(true) };
    static TALLY: RefCell<Tally> =
        const { RefCell::new(Tally { spent: 0, stride: FIRST_LOOK, size: 0 }) };
}

#[inline]
pub(super) fn replace_switch(is_on: bool) -> bool {
    IS_ON.replace(is_on)
}

pub(super) fn spend(bytes: usize, needed: usize) -> Result<()> {
    if !IS_ON.get() {
        return Ok(());
    }
    TALLY.with_borrow_mut(|tally| {
        tally.spent = tally.spent.saturating_add(bytes as u64);
        if tally.spent < tally.stride { Ok(()) } else { tally.look("", needed as u64) }
    })
}

impl Tally {
    #[cold]
    fn look(&mut self, root: &str, needed: u64) -> Result<()> {
        let (room, size) = room_and_size(root);
        let grown = size.saturating_sub(self.size);
        // A process that is not growing lives on memory that it freed earlier, and is in no danger.
        if room <= needed && (grown > 0 || needed >= FIRST_LOOK) {
            // What is freed now may stay with the allocator, for the next search to use.
            *self = Self { spent: 0, stride: STRIDES.0, size };
            return Err(Error::out_of_memory());
        }
        // The process may grow faster than the tally, so the stride only doubles, and follows that pace.
        let at_this_pace = self.spent.saturating_mul(room / 4 / grown.max(1));
        let stride = ((room - needed.min(room)) / 16).min(at_this_pace).min(2 * self.stride);
        *self = Self { spent: 0, stride: stride.clamp(STRIDES.0, STRIDES.1), size };
        Ok(())
    }
}

/// The bytes that this process can still safely take, and a measure of its size. What cannot be read
/// sets no bound.
fn room_and_size(root: &str) -> (u64, u64) {
    let kib = |number: Option<u64>| number.map(|kib| kib.saturating_mul(1024));
    let [total, available, swap] =
        numbers(&[root, "/proc/meminfo"], ["MemTotal:", "MemAvailable:", "SwapFree:"]).map(kib);
    let [mapped, data, resident, swapped] =
        numbers(&[root, "/proc/self/status"], ["VmSize:", "VmData:", "RssAnon:", "VmSwap:"])
            .map(kib);
    let limits = numbers(&[root, "/proc/self/limits"], ["Max address space", "Max data size"]);
    let swap = swap.unwrap_or(0);

    let machine = total.zip(available.map(|available| available + swap));
    let process = limits
        .into_iter()
        .zip([mapped, data])
        .map(|(limit, used)| Some((limit?, limit?.saturating_sub(used?))));
    // A line is `id:controllers:path`, with no controllers in version 2. Each ancestor has its own limit.
    let buffer = &mut [0; FILE_BYTES];
    let cgroups = read(&[root, "/proc/self/cgroup"], buffer).lines().filter_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        let is_first_version = controllers.split(',').any(|name| name == "memory");
        let groups = Path::new(path).ancestors().filter_map(Path::to_str);
        (is_first_version || controllers.is_empty())
            .then_some(groups.map(move |group| cgroup((root, group), is_first_version, swap)))
    });

    let bounds = [machine].into_iter().chain(process).chain(cgroups.flatten()).flatten();
    // The reserve is for the way out of the search, and for whatever else is running.
    let room =
        bounds.map(|(total, free)| free.saturating_sub((total / 32).clamp(4 << 20, 128 << 20)));
    (room.min().unwrap_or(u64::MAX), [data, resident, swapped].into_iter().flatten().sum())
}

/// The limit of a control group, and what is left of it and of its share of the free `swap`.
fn cgroup((root, group): (&str, &str), is_first_version: bool, swap: u64) -> Option<(u64, u64)> {
    let (mount, [limit, used, swap_limit, swap_used], caches) = match is_first_version {
        true => (
            "/sys/fs/cgroup/memory",
            ["limit_in_bytes", "usage_in_bytes", "memsw.limit_in_bytes", "memsw.usage_in_bytes"],
            ["total_active_file ", "total_inactive_file "],
        ),
        false => (
            "/sys/fs/cgroup",
            ["max", "current", "swap.max", "swap.current"],
            ["active_file ", "inactive_file "],
        ),
    };
    let file = |name| [root, mount, group, "/memory.", name];
    let value = |name| numbers(&file(name), [""])[0];
    // Version 1 writes "no limit" as a number near 2⁶³, and counts memory and swap together.
    let limit = value(limit).filter(|&limit| limit < 1 << 62)?;
    let free = limit.saturating_sub(value(used)?);
    let left =
        value(swap_limit).zip(value(swap_used)).map(|(limit, used)| limit.saturating_sub(used));
    let with_swap =
        left.map_or(u64::MAX, |left| left.saturating_add(if is_first_version { 0 } else { free }));
    // The kernel drops cached files before it kills anything.
    let cached: u64 = numbers(&file("stat"), caches).into_iter().flatten().sum();
    Some((limit, with_swap.min(free + swap) + cached))
}

/// The number after each name, on the first line of a file that begins with it. "max" and "unlimited" are `None`.
fn numbers<const N: usize>(path: &[&str], names: [&str; N]) -> [Option<u64>; N] {
    let buffer = &mut [0; FILE_BYTES];
    let text = read(path, buffer);
    names.map(|name| {
        text.lines()
            .find_map(|line| line.strip_prefix(name))?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    })
}

/// The text of the file whose path has these parts, or none. It allocates nothing, since memory may be short.
fn read<'a>(path: &[&str], buffer: &'a mut [u8]) -> &'a str {
    let path: SmallVec<[u8; 256]> = path.iter().flat_map(|part| part.bytes()).collect();
    let Ok(mut file) = File::open(OsStr::from_bytes(&path)) else { return "" };
    let mut len = 0;
    while let Ok(more @ 1..) = file.read(&mut buffer[len..]) {
        len += more;
    }
    // The name of the process, which comes first in its status, may be any bytes.
    buffer[..len].iter_mut().filter(|byte| !byte.is_ascii()).for_each(|byte| *byte = b'?');
    str::from_utf8(&buffer[..len]).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;
    const MEMORY: (&str, &str) =
        ("proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 4194304 kB\nSwapFree: 0 kB\n");
    const SWAPPING: (&str, &str) =
        ("proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 4194304 kB\nSwapFree: 1048576 kB\n");

    fn system(files: &[(&str, &str)]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files.iter().map(|(file, text)| (root.path().join(file), text)) {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        root
    }

    fn room_mib(files: &[&[(&str, &str)]]) -> u64 {
        room_and_size(system(&files.concat()).path().to_str().unwrap()).0 / MIB
    }

    #[test]
    fn the_machine_and_the_address_space_bound_the_room() {
        assert_eq!(room_mib(&[]), u64::MAX / MIB);
        assert_eq!(room_mib(&[&[MEMORY]]), 4096 - 128);
        assert_eq!(room_mib(&[&[SWAPPING]]), 5120 - 128);
        let limits = "Max data size  unlimited  unlimited  bytes\n\
                      Max address space  335544320  unlimited  bytes\n";
        let process = [("proc/self/limits", limits), ("proc/self/status", "VmSize:\t 102400 kB\n")];
        assert_eq!(room_mib(&[&[MEMORY], &process]), 320 - 100 - 10);
    }

    #[test]
    fn the_tightest_control_group_bounds_the_room_and_cached_files_are_free() {
        let second = [
            ("proc/self/cgroup", "0::/pod/app\n"),
            ("sys/fs/cgroup/pod/app/memory.max", "max\n"),
            ("sys/fs/cgroup/pod/memory.max", "335544320\n"),
            ("sys/fs/cgroup/pod/memory.current", "314572800\n"),
            ("sys/fs/cgroup/pod/memory.stat", "inactive_file 52428800\nactive_file 10485760\n"),
        ];
        assert_eq!(room_mib(&[&[MEMORY], &second]), 320 - 300 + 60 - 10);
        assert_eq!(room_mib(&[&[SWAPPING], &second]), 70 + 1024);
        let no_swap = [
            ("sys/fs/cgroup/pod/memory.swap.max", "0"),
            ("sys/fs/cgroup/pod/memory.swap.current", "0"),
        ];
        assert_eq!(room_mib(&[&[SWAPPING], &second, &no_swap]), 70);

        // In a container the path may be the host's, while the group itself is mounted at the top.
        let first = [
            ("proc/self/cgroup", "5:cpu:/\n4:memory:/docker/1f\n"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "335544320\n"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "314572800\n"),
            ("sys/fs/cgroup/memory/memory.stat", "inactive_file 0\ntotal_inactive_file 52428800\n"),
        ];
        assert_eq!(room_mib(&[&[MEMORY], &first]), 320 - 300 + 50 - 10);
    }

    #[test]
    fn a_process_is_stopped_before_memory_ends_even_if_it_outgrows_the_tally() {
        for pace in [1, 30, 500] {
            let (mut tally, mut used) = (Tally { spent: 0, stride: FIRST_LOOK, size: 0 }, 0);
            let look = |tally: &mut Tally, used: u64| {
                let left = std::format!("MemTotal: 1048576\nMemAvailable: {}", MIB - used / 1024);
                let status = std::format!("RssAnon: {}", used / 1024);
                let files = [("proc/meminfo", &left[..]), ("proc/self/status", &status[..])];
                tally.spent = tally.stride;
                tally.look(system(&files).path().to_str().unwrap(), 0)
            };
            let mut looks = 0;
            while looks == 0 || look(&mut tally, used).is_ok() {
                (used, looks) = (used + pace * tally.stride, looks + 1);
                assert!(used <= 1024 * MIB && looks < 200, "at a pace of {pace}");
            }
            assert!(used >= 992 * MIB);
            assert_eq!(look(&mut tally, used), Ok(()), "it has stopped growing");
        }
    }
}
