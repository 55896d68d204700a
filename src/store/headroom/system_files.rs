//! Reading the files of `/proc` and `/sys` without allocating, since memory may be short.

use core::ops::ControlFlow;
use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;

use smallvec::SmallVec;

/// A longer line is passed over. Only a list can be so long, such as that of a user's groups.
const LINE_BYTES: usize = 4096;

/// The standard library itself allocates to open a longer path.
const PATH_BYTES: usize = 384;

/// A file's path, in parts that are joined as they are.
pub(super) type PathParts<'a> = &'a [&'a [u8]];

/// The number with which a file begins.
pub(super) fn number(path: PathParts) -> Option<u64> {
    numbers(path, [""])[0]
}

/// The number after each name, on the first line that begins with it. "max" and "unlimited" are `None`.
pub(super) fn numbers<const N: usize>(path: PathParts, names: [&str; N]) -> [Option<u64>; N] {
    let mut found = [None; N];
    each_line(path, &mut |line| {
        for (name, found) in names.iter().zip(&mut found).filter(|it| it.1.is_none()) {
            *found = line.strip_prefix(name.as_bytes()).map(leading_number);
        }
        if found.contains(&None) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    found.map(Option::flatten)
}

fn leading_number(text: &[u8]) -> Option<u64> {
    str::from_utf8(text).ok()?.split_whitespace().next()?.parse().ok()
}

/// Calls `visit` with each line until it breaks. A file that cannot be read has none. Lines are bytes, since
/// the name of a process or of a control group need not be text.
pub(super) fn each_line(path: PathParts, visit: &mut dyn FnMut(&[u8]) -> ControlFlow<()>) {
    let path: SmallVec<[u8; PATH_BYTES]> = path.iter().copied().flatten().copied().collect();
    let Ok(mut file) = File::open(OsStr::from_bytes(&path)) else { return };
    let mut buffer = [0; LINE_BYTES];
    // The buffer begins with `len` bytes of an unfinished line, whose beginning is lost if it `is_too_long`.
    let (mut len, mut is_too_long) = (0, false);
    while let Ok(more @ 1..) = file.read(&mut buffer[len..]) {
        let (mut start, end) = (0, len + more);
        while let Some(line_len) = buffer[start..end].iter().position(|&byte| byte == b'\n') {
            if !is_too_long && visit(&buffer[start..start + line_len]).is_break() {
                return;
            }
            (start, is_too_long) = (start + line_len + 1, false);
        }
        buffer.copy_within(start..end, 0);
        len = end - start;
        if len == LINE_BYTES {
            (len, is_too_long) = (0, true);
        }
    }
    if len > 0 && !is_too_long {
        _ = visit(&buffer[..len]);
    }
}

/// A directory that stands for the root of a system with these files, each a path and its text.
#[cfg(test)]
pub(super) fn made_up(files: &[(&str, &str)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    root
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_found_after_a_line_of_any_length_and_never_within_it() {
        for len in (LINE_BYTES - 30..LINE_BYTES + 10).chain([0, 2 * LINE_BYTES, 100_000]) {
            let text =
                std::format!("First: 1\n{}Last: 2\nNone: max\nLast: 345", "x".repeat(len + 1));
            let root = made_up(&[("file", &text)]);
            let path = [root.path().as_os_str().as_bytes(), b"/file"];
            let found = numbers(&path, ["Last:", "None:", "First:", "Absent:"]);
            assert_eq!(found, [Some(345), None, Some(1), None], "{len}");
        }
    }
}
