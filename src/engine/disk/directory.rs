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

/// Names the file in the error of an operation on it.
pub(super) fn at<T>(path: &Path, operation: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
    operation(path).map_err(|error| match error.kind() {
        io::ErrorKind::UnexpectedEof => damaged(path, "it is cut short"),
        _ => Error::new(
            ErrorKind::Io,
            format_args!("{}: {error}; when that is put right, resume the search", path.display()),
        ),
    })
}

/// As [`at`], for an operation that changes the disk. Tests make these fail, one by one.
pub(super) fn change<T>(path: &Path, operation: impl FnOnce(&Path) -> io::Result<T>) -> Result<T> {
    #[cfg(test)]
    at(path, |_| super::faults::inject_fault())?;
    at(path, operation)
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
        change(path, |path| fs::create_dir_all(path))?;
        if !names(path)?.is_empty() {
            return Err(not_empty());
        }
        let lock = change(&path.join(LOCK), |lock| match File::create_new(lock) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(None),
            created => created.map(Some),
        })?;
        Self::lock(path, lock.ok_or_else(not_empty)?)
    }

    pub(super) fn open(path: &Path) -> Result<Self> {
        let lock = path.join(LOCK);
        if at(&lock, Path::try_exists)? {
            return Self::lock(path, at(&lock, |lock| File::options().write(true).open(lock))?);
        }
        if at(&path.join(MANIFEST), Path::try_exists)? {
            return Err(damaged(path, format_args!("the empty file {LOCK} is missing")));
        }
        Err(Error::invalid(format_args!(
            "{} holds no search to resume; start a new one",
            path.display()
        )))
    }

    /// The system lets go of the lock when its process ends, however that happens. That can take a
    /// moment, so this tries for a short while.
    fn lock(path: &Path, lock: File) -> Result<Self> {
        for _ in 0..25 {
            match lock.try_lock() {
                Ok(()) => return Ok(Self { path: path.to_path_buf(), lock }),
                Err(TryLockError::Error(error)) => return at(path, |_| Err(error)),
                Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(10)),
            }
        }
        let path = path.display();
        let message = format_args!("{path} is in use by another search; wait for it to end");
        Err(Error::new(ErrorKind::Io, message))
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn manifest_path(&self) -> PathBuf {
        self.path.join(MANIFEST)
    }

    /// `None` if the search was stopped before it wrote anything.
    pub(super) fn read_manifest(&self) -> Result<Option<Vec<u8>>> {
        let (path, mut bytes) = (self.manifest_path(), Vec::new());
        if at(&path, Path::try_exists)? {
            at(&path, |path| File::open(path)?.take(MAX_MANIFEST_BYTES).read_to_end(&mut bytes))?;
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
        let mut file = change(&next, |next| File::create(next))?;
        change(&next, |_| file.write_all(bytes).and_then(|()| file.sync_all()))?;
        self.sync()?;
        change(&next, |next| fs::rename(next, self.manifest_path()))?;
        self.sync()
    }

    fn sync(&self) -> Result<()> {
        // Only Unix can open a directory.
        change(&self.path, |path| if cfg!(unix) { File::open(path)?.sync_all() } else { Ok(()) })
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
                change(&path, |path| fs::remove_file(path))?;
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

fn names(path: &Path) -> Result<Vec<String>> {
    at(path, |path| {
        fs::read_dir(path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    })
}
