//! Running the examples as processes.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

/// A command for an example, to be run in the project's root.
///
/// `cargo test` builds the examples, but not when it is given a test's name, a choice of targets or
/// this package alone. What is left from an earlier build is then refused unless it is up to date.
pub fn example(name: &str) -> Command {
    let this = std::env::current_exe().unwrap();
    let program = this.ancestors().nth(2).unwrap().join("examples").join(name);
    let program = program.with_extension(std::env::consts::EXE_EXTENSION);
    if let Err(fault) = check_fresh(&program) {
        panic!(
            "{}: {fault}; run `cargo test` in the root, with any filter after `--`",
            program.display()
        );
    }
    let mut command = Command::new(program);
    command.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap());
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Beside each program, Cargo writes a Makefile rule that lists its sources and the library's.
fn check_fresh(program: &Path) -> Result<(), String> {
    let modified = |file: &Path| fs::metadata(file).and_then(|it| it.modified());
    let built = modified(program).map_err(|_| "it has not been built")?;
    let rule = fs::read_to_string(program.with_extension("d")).unwrap_or_default();
    let (_, sources) = rule.split_once(": ").ok_or("its sources are not listed")?;
    for source in sources.replace("\\ ", "\0").split_whitespace() {
        let source = source.replace('\0', " ");
        if !modified(source.as_ref()).is_ok_and(|changed| changed <= built) {
            return Err(format!("{source} has changed since it was built"));
        }
    }
    Ok(())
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
pub fn first_line(line: &str, input: impl AsRef<[u8]>) -> String {
    output(line, input).lines().next().unwrap().to_owned()
}

#[track_caller]
pub fn assert_refused(line: &str, input: impl AsRef<[u8]>, cause: &str) {
    let (code, out, errors) = run(line, input);
    assert_eq!((code, &out[..], errors.lines().count()), (Some(2), "", 1), "{line}: {errors}");
    assert!(errors.contains(cause), "{line}: {errors}");
}

#[test]
fn a_missing_or_stale_program_is_noticed() {
    let directory = tempfile::tempdir().unwrap();
    let [program, rule, source] = ["a", "a.d", "a b.rs"].map(|name| directory.path().join(name));
    let fault = || check_fresh(&program).unwrap_err();
    let write = |file: &Path, seconds| {
        let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(seconds);
        fs::File::create(file).unwrap().set_modified(time).unwrap();
    };
    assert!(fault().contains("not been built"));
    write(&program, 2_000_000_000);
    assert!(fault().contains("not listed"));
    fs::write(rule, format!("a: {}\n", source.to_str().unwrap().replace(' ', "\\ "))).unwrap();
    assert!(fault().contains("a b.rs has changed"));
    write(&source, 1_999_999_990);
    assert_eq!(check_fresh(&program), Ok(()));
    write(&source, 2_000_000_010);
    assert!(fault().contains("a b.rs has changed"));
}
