//! The saved counts: a line for each, with its profile, its program and the count, between tabs.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

pub struct Baseline {
    profile: String,
    /// By the text of a line up to its count. Those of other profiles are kept too.
    counts: BTreeMap<String, u64>,
}

fn file() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("instructions/baseline.tsv")
}

impl Baseline {
    pub fn load(profile: &str) -> Self {
        let text = fs::read_to_string(file()).expect("baseline.tsv can be read");
        let counts = text.lines().map(|line| {
            let (row, count) = line.rsplit_once('\t').expect("each line ends with a count");
            (row.to_owned(), count.parse().expect("a count is a whole number"))
        });
        Self { profile: profile.to_owned(), counts: counts.collect() }
    }

    /// Takes a program's new count, and gives the one that it had.
    pub fn replace(&mut self, program: &str, count: u64) -> Option<u64> {
        self.counts.insert(format!("{}\t{program}", self.profile), count)
    }

    pub fn save(&self) {
        let lines = self.counts.iter().map(|(row, count)| format!("{row}\t{count}\n"));
        fs::write(file(), lines.collect::<String>()).expect("baseline.tsv can be written");
    }
}
