//! The files of recorded answers: one for each group.
//!
//! ```text
//! # Recorded on NVIDIA H200, driver 580.65.06, CUDA 13000
//!
//! [case]
//! label = value
//! ```

use std::collections::BTreeMap;
use std::fmt::Write as _;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};

use super::Case;
use super::observation::{Observation, differences};

const ORIGIN: &str = "# Recorded on ";

#[derive(Debug, Default, PartialEq)]
pub struct Answers {
    /// The cards and drivers that they came from.
    pub origins: Vec<String>,
    pub cases: BTreeMap<String, Vec<Observation>>,
}

fn path(folder: &Path, group: &str) -> PathBuf {
    folder.join(format!("{group}.txt"))
}

impl Answers {
    /// A group without a file has no answers yet.
    pub fn load(folder: &Path, group: &str) -> Result<Self> {
        let path = path(folder, group);
        match fs::read_to_string(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            text => text.map_err(Into::into).and_then(|text| Self::parse(&text)),
        }
        .with_context(|| format!("can't read {}", path.display()))
    }

    pub fn save(&self, folder: &Path, group: &str) -> Result<()> {
        let path = path(folder, group);
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, self.text()))
            .with_context(|| format!("can't write {}", path.display()))
    }

    /// How what a case observed differs from its answer.
    pub fn differences(&self, case: &Case, observations: &[Observation]) -> Vec<String> {
        match self.cases.get(case.split_name().1) {
            _ if case.judges_itself => Vec::new(),
            Some(recorded) => differences(recorded, observations),
            None => vec!["it has no recorded answer: see docs/testing.md".to_owned()],
        }
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut answers = Self::default();
        let mut case = None;
        for (index, line) in text.lines().enumerate().filter(|(_, line)| !line.is_empty()) {
            if let Some(origin) = line.strip_prefix(ORIGIN) {
                answers.origins.push(origin.to_owned());
            } else if let Some((label, value)) =
                line.split_once(" = ").or(line.strip_suffix(" =").zip(Some("")))
            {
                let case: &mut &mut Vec<_> = case
                    .as_mut()
                    .with_context(|| format!("line {}: an answer outside any case", index + 1))?;
                case.push(Observation::new(label, value, None));
            } else {
                let name = line.strip_prefix('[').and_then(|line| line.strip_suffix(']'));
                let name = name.with_context(|| format!("line {}: not a case or an answer", index + 1))?;
                case = Some(answers.cases.entry(name.to_owned()).or_default());
            }
        }
        Ok(answers)
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for origin in &self.origins {
            _ = writeln!(text, "{ORIGIN}{origin}");
        }
        for (case, observations) in &self.cases {
            _ = writeln!(text, "\n[{case}]");
            for Observation { label, value, .. } in observations {
                _ = writeln!(text, "{}", format!("{label} = {value}").trim_end());
            }
        }
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nothing else would notice one that runs only on request.
    #[test]
    fn every_case_has_an_answer() {
        for group in crate::cases::all() {
            let answers = Answers::load(&crate::folder().join("answers"), &group.name()).unwrap();
            for case in (group.cases)().into_iter().filter(|case| !case.judges_itself) {
                assert!(answers.cases.contains_key(&case.name), "{}/{} has none", group.name(), case.name);
            }
        }
    }

    #[test]
    fn awkward_labels_and_values_survive_the_file() {
        let observations = [("[a] = b", "x = [y]"), ("two\nlines", "three\nmore\nlines"), ("empty", "")];
        let observations = observations.map(|(label, value)| Observation::new(label, value, None)).to_vec();
        let answers = Answers {
            origins: vec!["a card".to_owned()],
            cases: [("case".to_owned(), observations), ("silent".to_owned(), Vec::new())].into(),
        };
        assert_eq!(Answers::parse(&answers.text()).unwrap(), answers);
    }
}
