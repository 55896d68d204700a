//! The files of one search: their names, the lock on them, and every change made to them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Display;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::{Error, ErrorKind, Result};

const LOCK: &str = "search.lock";
const MANIFEST: &str = "search.manifest";
const NEXT_MANIFEST: &str = "search.manifest.new";

/// Far above the size of any manifest.
const MAX_MANIFEST_BYTES: u64 = 1 << 16;

/// A locked directory.
pub(super) struct Directory {
    path: PathBuf,
    lock: File,
}

/// Runs `operation`. Its error says what could not be done, in the words "cannot `verb` `path`".
pub(super) fn attempt<T>(
    verb: &str,
    path: &Path,
    operation: impl FnOnce(&Path) -> io::Result<T>,
) -> Result<T> {
    operation(path).map_err(|error| io_error(verb, path, &error))
}

/// As [`attempt`], for an operation that changes the disk. Tests make these fail, one by one.
pub(super) fn change<T>(
    verb: &str,
    path: &Path,
    operation: impl FnOnce(&Path) -> io::Result<T>,
) -> Result<T> {
    #[cfg(test)]
    attempt(verb, path, |_| super::probes::inject_fault())?;
    attempt(verb, path, operation)
}

#[cold]
fn io_error(verb: &str, path: &Path, error: &io::Error) -> Error {
    if error.kind() == io::ErrorKind::UnexpectedEof {
        return damaged(path, "it is cut short");
    }
    let message = format_args!(
        "cannot {verb} {}: {error}; when that is put right, resume the search, or start it if it had not begun",
        path.display()
    );
    Error::new(ErrorKind::Io, message)
}

/// Whether a file system is saying that it does not sync directories: EINVAL or ENOTSUP.
fn is_sync_refusal(error: &io::Error) -> bool {
    // The standard library gives ENOTSUP no kind on Apple's systems, nor anywhere in older releases.
    #[cfg(target_os = "linux")]
    let not_supported = Some(libc::ENOTSUP);
    #[cfg(not(target_os = "linux"))]
    let not_supported = cfg!(target_vendor = "apple").then_some(45);
    matches!(error.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported)
        || not_supported.is_some_and(|code| error.raw_os_error() == Some(code))
}

pub(super) fn damaged(path: &Path, fault: impl Display) -> Error {
    let path = path.display();
    let message = format_args!("{path} is damaged: {fault}; restore it or start a new search");
    Error::new(ErrorKind::Io, message)
}

impl Directory {
    pub(super) fn create(path: &Path) -> Result<Self> {
        let not_empty = || {
            Error::invalid(format_args!(
                "{} is not empty; choose another directory, or resume the search in it",
                path.display()
            ))
        };
        if path.as_os_str().is_empty() {
            return Err(Error::invalid("the directory's name is empty"));
        }
        change("create", path, |path| fs::create_dir_all(path))?;
        if !names(path)?.is_empty() {
            return Err(not_empty());
        }
        let lock_path = path.join(LOCK);
        let lock = change("create", &lock_path, |lock| match File::create_new(lock) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(None),
            created => created.map(Some),
        })?;
        let lock = lock.ok_or_else(not_empty)?;
        // A file that cannot be locked is of use to no one, and would make a retry say "not empty".
        let locked = Self::lock(path, lock).inspect_err(|_| _ = fs::remove_file(&lock_path))?;
        locked.ok_or_else(|| in_use(path))
    }

    pub(super) fn open(path: &Path) -> Result<Self> {
        let lock = path.join(LOCK);
        if attempt("look for", &lock, Path::try_exists)? {
            let lock = attempt("open", &lock, |lock| File::options().write(true).open(lock))?;
            return Self::lock(path, lock)?.ok_or_else(|| in_use(path));
        }
        if attempt("look for", &path.join(MANIFEST), Path::try_exists)? {
            return Err(damaged(path, format_args!("the empty file {LOCK} is missing")));
        }
        Err(Error::invalid(format_args!(
            "{} holds no search to resume; start a new one",
            path.display()
        )))
    }

    /// `None` if another search holds the lock. The system lets go of it when its process ends,
    /// however that happens. That can take a moment, so this tries for a short while.
    fn lock(path: &Path, lock: File) -> Result<Option<Self>> {
        change("lock", &path.join(LOCK), |_| {
            for _ in 0..25 {
                match lock.try_lock() {
                    Ok(()) => return Ok(Some(Self { path: path.to_path_buf(), lock })),
                    Err(TryLockError::Error(error)) => return Err(error),
                    Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
                }
            }
            Ok(None)
        })
    }

    pub(super) fn another_problem(&self) -> Error {
        Error::invalid(format_args!(
            "{} holds the search of another problem: its space, starts or label differ; \
             start a new search in another directory",
            self.path.display()
        ))
    }

    pub(super) fn manifest_path(&self) -> PathBuf {
        self.path.join(MANIFEST)
    }

    /// `None` if the search was stopped before it wrote anything.
    pub(super) fn read_manifest(&self) -> Result<Option<Vec<u8>>> {
        let (path, mut bytes) = (self.manifest_path(), Vec::new());
        if attempt("look for", &path, Path::try_exists)? {
            attempt("read", &path, |path| {
                File::open(path)?.take(MAX_MANIFEST_BYTES).read_to_end(&mut bytes)
            })?;
            return Ok(Some(bytes));
        }
        if names(&self.path)?.iter().any(|name| name.ends_with(".keys")) {
            return Err(damaged(&self.path, format_args!("{MANIFEST} is missing")));
        }
        Ok(None)
    }

    /// Replaces the manifest in one step. The files that it names must have been synced.
    pub(super) fn write_manifest(&self, bytes: &[u8]) -> Result<()> {
        let next = self.path.join(NEXT_MANIFEST);
        let mut file = change("create", &next, |next| File::create(next))?;
        change("write", &next, |_| file.write_all(bytes))?;
        change("sync", &next, |_| file.sync_all())?;
        self.sync()?;
        change("rename", &next, |next| fs::rename(next, self.manifest_path()))?;
        self.sync()
    }

    fn sync(&self) -> Result<()> {
        // Only Unix can open a directory.
        if !cfg!(unix) {
            return Ok(());
        }
        let directory = attempt("open", &self.path, |path| File::open(path))?;
        change("sync", &self.path, |_| {
            let synced = directory.sync_all();
            #[cfg(test)]
            let synced = synced.and(super::probes::inject_sync_error());
            synced.or_else(|error| if is_sync_refusal(&error) { Ok(()) } else { Err(error) })
        })
    }

    /// The search's random `id` keeps these names apart from any that a user might choose.
    pub(super) fn keys_path(&self, id: u64, number: u64) -> PathBuf {
        self.path.join(format!("{id:016x}-{number}.keys"))
    }

    /// Removes the key files of search `id` that are not `wanted`.
    pub(super) fn tidy(&self, id: u64, wanted: impl Fn(u64) -> bool) -> Result<()> {
        for name in names(&self.path)? {
            let number =
                name.strip_suffix(".keys").and_then(|name| name.split_once('-')?.1.parse().ok());
            let path = self.path.join(name);
            if number.is_some_and(|number| path == self.keys_path(id, number) && !wanted(number)) {
                change("remove", &path, |path| fs::remove_file(path))?;
            }
        }
        Ok(())
    }
}

/// A child process that is being started shares the lock, and would keep it past a mere close.
impl Drop for Directory {
    fn drop(&mut self) {
        let _ = self.lock.unlock();
    }
}

fn in_use(path: &Path) -> Error {
    let path = path.display();
    let message = format_args!("{path} is in use by another search; wait for it to end");
    Error::new(ErrorKind::Io, message)
}

fn names(path: &Path) -> Result<Vec<String>> {
    attempt("list", path, |path| {
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    })
}
