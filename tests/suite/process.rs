//! Running the examples as processes.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

/// A command for an example. They are built first, in case only this test program was asked for.
pub fn example(name: &str) -> Command {
    static DIRECTORY: LazyLock<PathBuf> = LazyLock::new(|| {
        let all = [
            ("std", cfg!(feature = "std")),
            ("parallel", cfg!(feature = "parallel")),
            ("disk", cfg!(feature = "disk")),
            ("cluster", cfg!(feature = "cluster")),
            ("serde", cfg!(feature = "serde")),
        ];
        let features: Vec<_> = all.iter().filter(|it| it.1).map(|it| it.0).collect();
        let profile = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
        let mut build = Command::new(env!("CARGO"));
        build.args([
            "build",
            "--quiet",
            "--package=state-space-search",
            "--examples",
            "--profile",
            if profile.ends_with("release") { "release" } else { "test" },
        ]);
        build.arg(if features.len() == all.len() {
            "--all-features".into()
        } else {
            format!("--features={}", features.join(","))
        });
        assert!(
            build.arg("--target-dir").arg(profile.parent().unwrap()).status().unwrap().success()
        );
        profile.join("examples")
    });
    let mut command = Command::new(DIRECTORY.join(name));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// The exit code, standard output and standard error.
pub type Ending = (Option<i32>, String, String);

pub fn finish(child: std::process::Child) -> Ending {
    let output = child.wait_with_output().unwrap();
    (
        output.status.code(),
        String::from_utf8(output.stdout).unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

/// Runs an example, given as its name and its arguments.
pub fn run(line: &str, input: impl AsRef<[u8]>) -> Ending {
    let mut words = line.split(' ');
    let mut child = example(words.next().unwrap()).args(words).spawn().unwrap();
    // It may rightly stop reading before the end.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    finish(child)
}

#[track_caller]
pub fn output(line: &str, input: impl AsRef<[u8]>) -> String {
    let (code, out, errors) = run(line, input);
    assert_eq!((code, &errors[..]), (Some(0), ""), "{line}");
    out
}

#[track_caller]
pub fn assert_refused(line: &str, input: impl AsRef<[u8]>, cause: &str) {
    let (code, out, errors) = run(line, input);
    assert_eq!((code, &out[..], errors.lines().count()), (Some(2), "", 1), "{line}: {errors}");
    assert!(errors.contains(cause), "{line}: {errors}");
}
