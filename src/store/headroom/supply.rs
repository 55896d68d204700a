//! How much memory Linux has left for this process, by its own files. What cannot be read sets no bound.

use core::ops::ControlFlow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::system_files::{each_line, number, numbers};

/// Memory runs out in two ways.
#[derive(Clone, Copy)]
pub(super) struct Supplies {
    /// Pages that have been written to. The machine and the control groups bound them, and kill the process.
    pub(super) resident: Supply,
    /// Pages that have been asked for. `ulimit` and strict overcommit bound them, and fail an allocation.
    pub(super) mapped: Supply,
}

/// Bytes of one kind of memory, under the tightest of its limits.
#[derive(Clone, Copy)]
pub(super) struct Supply {
    /// What this process has.
    pub(super) used: u64,
    /// What it can still safely take.
    pub(super) room: u64,
    /// What is kept back besides, for the way out of the search and for whatever else is running.
    pub(super) reserve: u64,
}

impl Supply {
    fn unbounded(used: u64) -> Self {
        Self { used, room: u64::MAX, reserve: 0 }
    }

    /// Takes in a `limit` of which so much is `free`.
    fn bound(&mut self, limit: u64, free: u64) {
        let reserve = (limit / 32).clamp(4 << 20, 128 << 20);
        let room = free.saturating_sub(reserve);
        if room < self.room {
            (self.room, self.reserve) = (room, reserve);
        }
    }
}

impl Supplies {
    /// Reads the files under `root`, which is empty except in tests.
    pub(super) fn read(root: &[u8]) -> Self {
        let names = ["MemTotal:", "MemAvailable:", "SwapFree:", "CommitLimit:", "Committed_AS:"];
        let [total, available, swap, commit_limit, committed] =
            numbers(&[root, b"/proc/meminfo"], names).map(from_kib);
        let names = ["VmSize:", "VmData:", "RssAnon:", "VmSwap:"];
        let [size, data, anonymous, swapped] =
            numbers(&[root, b"/proc/self/status"], names).map(from_kib);

        let mut resident = Supply::unbounded(anonymous.unwrap_or(0) + swapped.unwrap_or(0));
        let mut swap = swap.unwrap_or(0);
        each_line(&[root, b"/proc/self/cgroup"], &mut |line| {
            // A line is `id:controllers:path`, with no controllers in version 2.
            let mut fields = line.splitn(3, |&byte| byte == b':').skip(1);
            if let (Some(controllers), Some(path)) = (fields.next(), fields.next()) {
                if controllers.is_empty() {
                    let group = ControlGroup { root, mount: b"/sys/fs/cgroup", path };
                    swap = group.usable_swap_v2(swap);
                    group.bound_v2(&mut resident, swap);
                } else if controllers.split(|&byte| byte == b',').any(|name| name == b"memory") {
                    let group = ControlGroup { root, mount: b"/sys/fs/cgroup/memory", path };
                    group.bound_v1(&mut resident, swap);
                }
            }
            ControlFlow::Continue(())
        });
        if let (Some(total), Some(available)) = (total, available) {
            let cached = zfs_cache(root, total.saturating_sub(available));
            resident.bound(total, available + cached + swap);
        }

        let mut mapped = Supply::unbounded(data.unwrap_or(0));
        let limits = numbers(&[root, b"/proc/self/limits"], ["Max address space", "Max data size"]);
        for (limit, used) in limits.into_iter().zip([size, data]) {
            if let (Some(limit), Some(used)) = (limit, used) {
                mapped.bound(limit, limit.saturating_sub(used));
            }
        }
        if let (Some(limit), Some(committed)) = (commit_limit, committed)
            && vm_setting(root, "overcommit_memory") == Some(STRICT_OVERCOMMIT)
        {
            // The kernel refuses a process before the limit, by these two reserves.
            let [for_admin, for_user] = ["admin_reserve_kbytes", "user_reserve_kbytes"]
                .map(|name| from_kib(vm_setting(root, name)).unwrap_or(0));
            let withheld = for_admin.saturating_add(for_user.min(size.unwrap_or(0) / 32));
            mapped.bound(limit, limit.saturating_sub(committed).saturating_sub(withheld));
        }
        Self { resident, mapped }
    }
}

const STRICT_OVERCOMMIT: u64 = 2;

fn from_kib(kib: Option<u64>) -> Option<u64> {
    kib.map(|kib| kib.saturating_mul(1024))
}

fn vm_setting(root: &[u8], name: &str) -> Option<u64> {
    number(&[root, b"/proc/sys/vm/", name.as_bytes()])
}

/// What ZFS would give up of its cache, which `MemAvailable` leaves out.
///
/// A container may be shown its own memory beside the host's cache. That is seen when the cache is more than all
/// the memory `in_use`.
fn zfs_cache(root: &[u8], in_use: u64) -> u64 {
    // The 4 is the type of a value, which comes between its name, padded to 31 bytes, and itself.
    let names = ["size                            4", "c_min                           4"];
    match numbers(&[root, b"/proc/spl/kstat/zfs/arcstats"], names) {
        [Some(size), Some(least)] if size <= in_use => size.saturating_sub(least),
        _ => 0,
    }
}

/// The files of a control group's memory controller.
#[derive(Clone, Copy)]
struct ControlGroup<'a> {
    root: &'a [u8],
    mount: &'a [u8],
    path: &'a [u8],
}

impl ControlGroup<'_> {
    /// This group and those around it, each of which has its own limits. In a container the path may be the
    /// host's while the group is mounted at the top, so the first few may have no files.
    fn and_ancestors(self) -> impl Iterator<Item = Self> {
        let paths = Path::new(OsStr::from_bytes(self.path)).ancestors();
        paths.map(move |path| Self { path: path.as_os_str().as_bytes(), ..self })
    }

    fn numbers<const N: usize>(&self, file: &str, names: [&str; N]) -> [Option<u64>; N] {
        numbers(&[self.root, self.mount, self.path, b"/memory.", file.as_bytes()], names)
    }

    fn number(&self, file: &str) -> Option<u64> {
        self.numbers(file, [""])[0]
    }

    /// The lower of version 2's two limits. Beyond `high` a process is not killed, but all but stopped.
    fn limit_v2(&self, max: &str, high: &str) -> Option<u64> {
        self.number(max).into_iter().chain(self.number(high)).min()
    }

    /// How much of the machine's free `swap` this group may use.
    fn usable_swap_v2(self, swap: u64) -> u64 {
        let left = |group: Self| {
            let limit = group.limit_v2("swap.max", "swap.high")?;
            Some(limit.saturating_sub(group.number("swap.current")?))
        };
        if swap == 0 { 0 } else { self.and_ancestors().filter_map(left).fold(swap, u64::min) }
    }

    fn bound_v2(self, supply: &mut Supply, swap: u64) {
        // With a swappiness of 0 the machine still swaps as a last resort, but a group at its limit does not.
        let swap =
            if swap > 0 && vm_setting(self.root, "swappiness") != Some(0) { swap } else { 0 };
        for group in self.and_ancestors() {
            let Some(limit) = group.limit_v2("max", "high") else { continue };
            let Some(used) = group.number("current") else { continue };
            // The kernel drops cached files, and its records of their names, before it kills anything.
            let caches = ["active_file ", "inactive_file ", "slab_reclaimable "];
            let cached: u64 = group.numbers("stat", caches).into_iter().flatten().sum();
            supply.bound(limit, limit.saturating_sub(used.saturating_sub(cached)) + swap);
        }
    }

    fn bound_v1(self, supply: &mut Supply, mut swap: u64) {
        // "No limit" is written as a number near 2⁶³.
        let is_set = |limit: &u64| *limit < 1 << 62;
        let groups = self.and_ancestors();
        let groups = groups.filter_map(|group| Some((group, group.number("limit_in_bytes")?)));
        for (depth, (group, own_limit)) in groups.enumerate() {
            // The innermost group tells of ancestors that are out of sight, and decides whether it is swapped.
            if depth == 0 && swap > 0 && group.number("swappiness") == Some(0) {
                swap = 0;
            }
            if depth > 0 && !is_set(&own_limit) {
                continue;
            }
            let names = [
                "hierarchical_memory_limit ",
                "hierarchical_memsw_limit ",
                "total_active_file ",
                "total_inactive_file ",
            ];
            let [inherited, inherited_with_swap, active, inactive] = group.numbers("stat", names);
            let Some(limit) = Some(inherited.unwrap_or(own_limit)).filter(is_set) else { continue };
            let Some(used) = group.number("usage_in_bytes") else { continue };
            // Version 1 does not say how much of the kernel's memory is cache. The rest, such as page tables
            // and stacks, is taken to be at most a sixteenth of the limit.
            let kernel = group.number("kmem.usage_in_bytes").unwrap_or(0);
            let cached =
                active.unwrap_or(0) + inactive.unwrap_or(0) + kernel.saturating_sub(limit / 16);
            let left = |limit: u64, used: u64| limit.saturating_sub(used.saturating_sub(cached));
            supply.bound(limit, left(limit, used) + swap);

            // A second limit is on memory and swap together.
            let with_swap = inherited_with_swap.or_else(|| group.number("memsw.limit_in_bytes"));
            if let Some(with_swap) = with_swap.filter(is_set)
                && let Some(used) = group.number("memsw.usage_in_bytes")
            {
                supply.bound(limit, left(with_swap, used));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::format;

    use super::super::system_files::made_up;
    use super::*;

    type Files<'a> = &'a [(&'a str, &'a str)];

    const MIB: u64 = 1 << 20;
    const MEMORY: Files =
        &[("proc/meminfo", "MemTotal: 8388608 kB\nMemAvailable: 4194304 kB\nSwapFree: 0 kB\n")];
    const SWAPPING: Files = &[(
        "proc/meminfo",
        "MemTotal: 8388608 kB\nMemAvailable: 4194304 kB\nSwapFree: 1048576 kB\n",
    )];

    /// Of 320 MiB, 300 are in use, and 60 of those are cached files.
    const SECOND_VERSION: Files = &[
        ("proc/self/cgroup", "0::/pod/app\n"),
        ("sys/fs/cgroup/pod/app/memory.max", "max\n"),
        ("sys/fs/cgroup/pod/memory.max", "335544320\n"),
        ("sys/fs/cgroup/pod/memory.high", "max\n"),
        ("sys/fs/cgroup/pod/memory.current", "314572800\n"),
        ("sys/fs/cgroup/pod/memory.stat", "inactive_file 52428800\nactive_file 10485760\n"),
    ];

    /// Of 320 MiB, 300 are in use, and 50 of those are cached files. The path is the host's.
    const FIRST_VERSION: Files = &[
        ("proc/self/cgroup", "5:cpu:/\n4:memory:/docker/1f\n0::/\n"),
        ("sys/fs/cgroup/memory/memory.limit_in_bytes", "335544320\n"),
        ("sys/fs/cgroup/memory/memory.usage_in_bytes", "314572800\n"),
        ("sys/fs/cgroup/memory/memory.stat", "inactive_file 0\ntotal_inactive_file 52428800\n"),
    ];

    /// Later files replace earlier ones.
    fn room_mib(files: &[Files]) -> u64 {
        let supplies = Supplies::read(made_up(&files.concat()).path().as_os_str().as_bytes());
        supplies.resident.room.min(supplies.mapped.room) / MIB
    }

    #[test]
    fn the_machine_bounds_the_room() {
        assert_eq!(room_mib(&[]), u64::MAX / MIB);
        assert_eq!(room_mib(&[MEMORY]), 4096 - 128);
        assert_eq!(room_mib(&[SWAPPING]), 5120 - 128);
    }

    #[test]
    fn the_address_space_bounds_the_room_however_many_groups_the_user_is_in() {
        let limits = "Max data size  unlimited  unlimited  bytes\n\
                      Max address space  335544320  unlimited  bytes\n";
        for groups in [1, 400, 65_536] {
            let groups = "1234567890 ".repeat(groups);
            let status = format!("Name:\tsøk\nGroups:\t{groups}\nVmSize:\t 102400 kB\n");
            let process = [("proc/self/limits", limits), ("proc/self/status", &status)];
            assert_eq!(room_mib(&[MEMORY, &process]), 320 - 100 - 10);
        }
    }

    #[test]
    fn the_commit_limit_bounds_the_room_only_under_strict_overcommit() {
        let meminfo = format!("{}CommitLimit: 4194304 kB\nCommitted_AS: 3145728 kB\n", MEMORY[0].1);
        let room = |mode| {
            room_mib(&[&[
                ("proc/meminfo", &meminfo),
                ("proc/self/status", "VmSize: 655360 kB\n"),
                ("proc/sys/vm/overcommit_memory", mode),
                ("proc/sys/vm/admin_reserve_kbytes", "8192\n"),
                ("proc/sys/vm/user_reserve_kbytes", "131072\n"),
            ]])
        };
        assert_eq!(["0\n", "1\n"].map(room), [4096 - 128; 2]);
        assert_eq!(room("2\n"), 1024 - 8 - 640 / 32 - 128);
    }

    #[test]
    fn what_zfs_would_give_up_of_its_cache_is_free() {
        let row = |name: &str, gib: u64| format!("{name:<31} {:<4} {}\n", 4, gib << 30);
        let rows = [row("hits", 0).repeat(150), row("c_min", 2), row("c_max", 60), row("size", 55)];
        let arcstats = [("proc/spl/kstat/zfs/arcstats", &rows.concat()[..])];
        let host = [("proc/meminfo", "MemTotal: 67108864 kB\nMemAvailable: 2097152 kB\n")];
        assert_eq!(room_mib(&[&host]), 2048 - 128);
        assert_eq!(room_mib(&[&host, &arcstats]), (2 + 55 - 2) * 1024 - 128);
        assert_eq!(room_mib(&[&host, &arcstats, SECOND_VERSION]), 70);
        assert_eq!(room_mib(&[MEMORY, &arcstats]), 4096 - 128, "it is another machine's cache");
    }

    #[test]
    fn the_tightest_control_group_bounds_the_room_and_cached_files_are_free() {
        assert_eq!(room_mib(&[MEMORY, SECOND_VERSION]), 320 - 300 + 60 - 10);
        assert_eq!(room_mib(&[MEMORY, FIRST_VERSION]), 320 - 300 + 50 - 10);
    }

    #[test]
    fn a_control_group_may_have_any_name() {
        let group = [
            ("proc/self/cgroup", "0::/søk:1\n"),
            ("sys/fs/cgroup/søk:1/memory.max", "335544320\n"),
            ("sys/fs/cgroup/søk:1/memory.current", "0\n"),
        ];
        assert_eq!(room_mib(&[MEMORY, &group]), 320 - 10);
    }

    #[test]
    fn the_kernels_caches_in_a_control_group_are_free() {
        let second = [
            ("proc/self/cgroup", "0::/\n"),
            ("sys/fs/cgroup/memory.max", "2147483648\n"),
            ("sys/fs/cgroup/memory.current", "2144337920\n"),
            ("sys/fs/cgroup/memory.stat", "anon 104857600\nslab_reclaimable 2039480320\n"),
        ];
        assert_eq!(room_mib(&[MEMORY, &second]), 2048 - 100 - 64);
        let kernel = [("sys/fs/cgroup/memory/memory.kmem.usage_in_bytes", "209715200\n")];
        assert_eq!(room_mib(&[MEMORY, FIRST_VERSION, &kernel]), 60 + 200 - 320 / 16);
    }

    #[test]
    fn the_limit_at_which_a_group_is_throttled_bounds_the_room() {
        let high = [
            ("sys/fs/cgroup/pod/app/memory.high", "67108864\n"),
            ("sys/fs/cgroup/pod/app/memory.current", "20971520\n"),
        ];
        assert_eq!(room_mib(&[MEMORY, SECOND_VERSION, &high]), 64 - 20 - 4);
    }

    #[test]
    fn the_limit_of_an_ancestor_that_is_out_of_sight_bounds_the_room() {
        let stat = "hierarchical_memory_limit 671088640\nhierarchical_memsw_limit 734003200\n";
        let inherited = [
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("sys/fs/cgroup/memory/memory.memsw.usage_in_bytes", "314572800\n"),
            ("sys/fs/cgroup/memory/memory.stat", stat),
        ];
        assert_eq!(room_mib(&[MEMORY, FIRST_VERSION, &inherited]), 640 - 300 - 20);
        assert_eq!(room_mib(&[SWAPPING, FIRST_VERSION, &inherited]), 700 - 300 - 20);
    }

    #[test]
    fn swap_is_room_only_for_a_group_that_may_use_it() {
        assert_eq!(room_mib(&[SWAPPING, FIRST_VERSION]), 60 + 1024);
        let unwilling = [("sys/fs/cgroup/memory/memory.swappiness", "0\n")];
        assert_eq!(room_mib(&[SWAPPING, FIRST_VERSION, &unwilling]), 60);

        assert_eq!(room_mib(&[SWAPPING, SECOND_VERSION]), 70 + 1024);
        let unwilling = [("proc/sys/vm/swappiness", "0\n")];
        assert_eq!(room_mib(&[SWAPPING, SECOND_VERSION, &unwilling]), 70);
        assert_eq!(room_mib(&[SWAPPING, &unwilling]), 5120 - 128);
        for (group, limit) in [("pod", "max"), ("pod/app", "max"), ("pod", "high")] {
            let file = |name| format!("sys/fs/cgroup/{group}/memory.swap.{name}");
            let little = [(&file(limit)[..], "8388608\n"), (&file("current")[..], "1048576\n")];
            assert_eq!(room_mib(&[SWAPPING, SECOND_VERSION, &little]), 70 + 7);
            assert_eq!(room_mib(&[SWAPPING, &SECOND_VERSION[..1], &little]), 4096 - 128 + 7);
        }
    }
}
