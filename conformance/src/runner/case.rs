//! What a case is, and how cases are named and found.

use super::Trial;

/// A program against the driver API whose observations are compared with NVIDIA's.
pub struct Case {
    /// Within its group until [`select`] qualifies it as `group/case`.
    pub name: String,
    pub(super) body: Box<dyn Fn(&mut Trial) + Send + Sync>,
    pub(super) environment: Vec<(String, String)>,
    pub(super) alone: bool,
    pub(super) observes_stdout: bool,
    pub(super) observes_stderr: bool,
    pub(super) on_request: bool,
    pub(super) judges_itself: bool,
    pub(super) input: String,
}

impl Case {
    pub fn new(name: impl Into<String>, body: impl Fn(&mut Trial) + Send + Sync + 'static) -> Self {
        let (name, body) = (name.into(), Box::new(body));
        Self {
            name,
            body,
            environment: Vec::new(),
            alone: false,
            observes_stdout: false,
            observes_stderr: false,
            on_request: false,
            judges_itself: false,
            input: String::new(),
        }
    }

    /// Gets a fresh process that no later case uses. It costs a driver start, so keep it for cases that
    /// need an uninitialised driver or leave a broken one.
    pub fn alone(self) -> Self {
        Self { alone: true, ..self }
    }

    /// Runs in a process that started with this variable.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.environment.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Adds what the process prints during the case to its observations.
    pub fn observe_stdout(self) -> Self {
        Self { observes_stdout: true, ..self }
    }

    /// The same for its standard error, with the lines sorted.
    pub fn observe_stderr(self) -> Self {
        Self { observes_stderr: true, ..self }
    }

    /// Runs only when a filter is the start of its name. For cases that need more than a driver.
    pub fn on_request(self) -> Self {
        Self { on_request: true, ..self }
    }

    /// Has a reference of its own and panics if the driver differs from it, so it needs no recorded answer.
    pub fn judges_itself(self) -> Self {
        Self { judges_itself: true, ..self }
    }

    /// One line of text, which the running case finds in [`Trial::input`].
    pub fn input(self, input: String) -> Self {
        Self { input, ..self }
    }

    /// The group's name, and the case's name within it.
    pub(super) fn split_name(&self) -> (&str, &str) {
        self.name.split_once('/').expect("selected cases have qualified names")
    }
}

/// The cases of one source file. They share one file of answers.
#[derive(Clone, Copy)]
pub struct Group {
    /// Its Rust module path, which gives its name.
    pub module: &'static str,
    pub cases: fn() -> Vec<Case>,
}

impl Group {
    /// `api.memory` for the module `cases::api::memory`.
    pub fn name(&self) -> String {
        let path = self.module.split_once("::cases::").map_or(self.module, |(_, path)| path);
        path.replace("r#", "").replace("::", ".")
    }

    pub(super) fn qualified_cases(&self) -> impl Iterator<Item = Case> + use<> {
        let group = self.name();
        (self.cases)().into_iter().map(move |case| Case { name: format!("{group}/{}", case.name), ..case })
    }
}

/// The cases whose `group/case` name contains any of `filters` (all, if there is none) and none of `skips`.
pub fn select(groups: &[Group], filters: &[String], skips: &[String]) -> Vec<Case> {
    let matches = |case: &Case, words: &[String]| words.iter().any(|word| case.name.contains(word));
    groups
        .iter()
        .flat_map(Group::qualified_cases)
        .filter(|case| (filters.is_empty() || matches(case, filters)) && !matches(case, skips))
        .filter(|case| !case.on_request || filters.iter().any(|word| case.name.starts_with(word)))
        .collect()
}

/// Lists functions as cases: `cases![plain, before_init => alone(), hidden => env("A", "1").alone()]`.
#[macro_export]
macro_rules! cases {
    ($($function:ident $(=> $($option:ident($($argument:expr),*)).+)?),* $(,)?) => {
        vec![$($crate::Case::new(stringify!($function), $function)$($(.$option($($argument),*))+)?),*]
    };
}

/// Lists child modules, each with a `pub fn cases() -> Vec<Case>`, as groups.
#[macro_export]
macro_rules! groups {
    ($($(#[$condition:meta])* $module:ident),* $(,)?) => {
        &[$($(#[$condition])* $crate::Group {
            module: concat!(module_path!(), "::", stringify!($module)),
            cases: $module::cases,
        }),*]
    };
}
