//! The options that put a search on disk or on a cluster.

use std::time::Duration;

use state_space_search::Limits;

use super::Flag::{self, Switch, Valued};
use super::{Args, Outcome, bad_input};

pub const HELP: &str = "\
On disk (needs --all-features):
  --disk DIR        keep the states in DIR, which must be new or empty
  --resume          carry on with the search in DIR

On a cluster (needs --all-features), once for each process, and each with the
same secret, as from `openssl rand -hex 32`, in the variable CLUSTER_SECRET:
  --cluster LIST    every process's IP:PORT, separated by commas
  --index N         which of them this is, from 0
  --listen IP:PORT  where to listen, if that differs, as behind NAT
  --threads N       threads in each process (default 1)
  --timeout N       seconds to wait for a silent peer (default 30)";

pub const FLAGS: &[Flag] = &[
    Valued("--memory"),
    Valued("--seconds"),
    Valued("--disk"),
    Switch("--resume"),
    Valued("--cluster"),
    Valued("--index"),
    Valued("--listen"),
    Valued("--threads"),
    Valued("--timeout"),
];

pub const NOT_BUILT: &str = "this build lacks that engine; add --all-features to the cargo command";

/// Where a search keeps its states.
pub enum Place {
    Memory,
    #[cfg(feature = "disk")]
    Disk {
        dir: String,
        resume: bool,
    },
    #[cfg(feature = "cluster")]
    Cluster(state_space_search::Cluster),
}

impl Place {
    pub fn from_args(args: &Args) -> Outcome<Self> {
        let (disk, cluster) = (args.value("--disk")?, args.value("--cluster")?);
        let (index, threads, timeout) =
            (args.number("--index")?, args.number("--threads")?, args.number("--timeout")?);
        let (listen, resume) = (args.value("--listen")?, args.flag("--resume"));
        if resume && disk.is_none() {
            return bad_input("--resume needs --disk DIR");
        }
        if cluster.is_none() && (index.or(threads).or(timeout).is_some() || listen.is_some()) {
            return bad_input("--index, --listen, --threads and --timeout need --cluster");
        }
        #[allow(unreachable_patterns, reason = "with every feature, the last arm is never needed")]
        match (disk, cluster) {
            (None, None) => Ok(Self::Memory),
            (Some(_), Some(_)) => bad_input("--disk cannot be combined with another engine"),
            #[cfg(feature = "disk")]
            (Some(dir), None) => Ok(Self::Disk { dir, resume }),
            #[cfg(feature = "cluster")]
            (None, Some(list)) => {
                let Some(index) = index else { return bad_input("--cluster needs --index") };
                let address = |word| {
                    str::parse(word).or_else(|_| {
                        bad_input(format_args!("{} is not IP:PORT", super::input::quoted(word)))
                    })
                };
                let addresses: Vec<std::net::SocketAddr> =
                    super::input::words(&list).map(address).collect::<Outcome<_>>()?;
                // Other users of a machine can read a process's arguments, but not its environment.
                let secret = std::env::var_os("CLUSTER_SECRET").unwrap_or_default();
                if secret.len() < 16 {
                    return bad_input(
                        "--cluster needs a secret in CLUSTER_SECRET; make one with `openssl rand -hex 32`",
                    );
                }
                let mut cluster = state_space_search::Cluster::new(index as usize, addresses)
                    .secret(secret.as_encoded_bytes());
                if let Some(listen) = &listen {
                    cluster = cluster.listen_on(address(listen)?);
                }
                let timeout = Duration::from_secs(timeout.unwrap_or(30).into());
                Ok(Self::Cluster(cluster.threads(threads.unwrap_or(1) as usize).timeout(timeout)))
            }
            _ => bad_input(NOT_BUILT),
        }
    }

    /// The limits that `--memory` and `--seconds` give.
    pub fn limits(&self, args: &Args) -> Outcome<Limits> {
        let mebibytes = args.number("--memory")?.unwrap_or(match self {
            #[cfg(feature = "disk")]
            Self::Disk { .. } => 512,
            _ => 8192,
        });
        let limits = Limits::new().memory_bytes((mebibytes as usize).saturating_mul(1 << 20));
        Ok(match args.number("--seconds")? {
            Some(seconds) => limits.time(Duration::from_secs(seconds.into())),
            None => limits,
        })
    }
}
