//! Starting clusters on 127.0.0.1, of processes or of threads.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::process::Child;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};
use std::time::Duration;

use state_space_search::{Cluster, ClusterBfs, ErrorKind, Portable, Result};

use crate::support::process::{example, finish};

pub const SECRET: &str = "sixteen bytes ok";

/// Free ports below those that the system gives to outgoing connections, never the same twice.
pub fn addresses(count: usize) -> Vec<SocketAddr> {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let first = 12_000 + (std::process::id() % 60) as u16 * 300;
    let candidates = std::iter::repeat_with(|| {
        SocketAddr::from(([127, 0, 0, 1], first + NEXT.fetch_add(1, Relaxed)))
    });
    candidates.filter(|address| TcpListener::bind(address).is_ok()).take(count).collect()
}

/// Ends its process if a test fails before that has been waited for.
pub struct Member(pub Option<Child>);

impl Member {
    /// `line` is the arguments of `census`, unless it begins with `model_check`.
    pub fn start(index: usize, addresses: &[SocketAddr], line: &str) -> Self {
        let list = addresses.iter().map(SocketAddr::to_string).collect::<Vec<_>>().join(",");
        let (name, line) =
            line.strip_prefix("model_check ").map_or(("census", line), |it| ("model_check", it));
        let mut command = example(name);
        command.args(["--cluster", &list, "--index", &index.to_string()]).args(line.split(' '));
        Self(Some(command.env("CLUSTER_SECRET", SECRET).spawn().unwrap()))
    }

    /// Starts it from a shell, after the commands in `setup`.
    #[cfg(target_os = "linux")]
    pub fn start_after(setup: &str, index: usize, addresses: &[SocketAddr], line: &str) -> Self {
        use std::process::{Command, Stdio};
        let list = addresses.iter().map(SocketAddr::to_string).collect::<Vec<_>>().join(",");
        let script = format!("{setup}; exec \"$0\" --cluster {list} --index {index} {line}");
        let mut shell = Command::new("sh");
        shell
            .args(["-c", &script])
            .arg(example("census").get_program())
            .env("CLUSTER_SECRET", SECRET);
        Self(Some(shell.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()))
    }

    pub fn finish(mut self) -> crate::support::process::Ending {
        finish(self.0.take().unwrap())
    }

    #[track_caller]
    pub fn assert_fails(self, cause: &str) {
        let (code, out, errors) = self.finish();
        assert_eq!((code, &out[..], errors.lines().count()), (Some(1), "", 1), "{errors}");
        assert!(errors.contains(cause), "{errors}");
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            let _ = (child.kill(), child.wait());
        }
    }
}

pub fn start_all<const N: usize>(lines: [&str; N]) -> [Member; N] {
    let addresses = addresses(N);
    std::array::from_fn(|index| Member::start(index, &addresses, lines[index]))
}

pub fn member(index: usize, addresses: &[SocketAddr]) -> Cluster {
    Cluster::new(index, addresses).secret(SECRET)
}

/// Runs `work` on a thread for each of `count` processes.
pub fn together<R: Send>(count: usize, work: impl Fn(usize, Cluster) -> R + Sync) -> Vec<R> {
    let (addresses, work) = (&addresses(count), &work);
    std::thread::scope(|scope| {
        let spawn = |index| scope.spawn(move || work(index, member(index, addresses)));
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

pub fn total(net: &(impl Portable + Sync), cluster: Cluster) -> Result<u64> {
    ClusterBfs::new(net, cluster).census().map(|census| census.total())
}

/// Connects as soon as somebody listens.
pub fn call(address: SocketAddr) -> TcpStream {
    loop {
        match TcpStream::connect(address) {
            Ok(socket) => return socket,
            Err(_) => std::thread::sleep(Duration::from_millis(5)),
        }
    }
}

#[track_caller]
pub fn assert_error(outcome: Result<u64>, kind: ErrorKind, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == kind && error.to_string().contains(cause), "{error:?}");
}
