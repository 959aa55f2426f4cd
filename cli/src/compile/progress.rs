//! A bar on stderr, if that is a terminal.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ptx_to_spirv::Kernel;

pub struct Progress<'a> {
    /// Counts PTX instructions, since a module's kernels can differ a thousandfold.
    bar: ProgressBar,
    total: usize,
    state: Mutex<State<'a>>,
}

#[derive(Default)]
struct State<'a> {
    running: Vec<&'a str>,
    finished: usize,
}

impl<'a> Progress<'a> {
    pub fn new(kernels: &[&Kernel]) -> Self {
        let style = ProgressStyle::with_template("{elapsed_precise} [{bar:30}] {prefix} {wide_msg}");
        let bar = ProgressBar::new(kernels.iter().map(|kernel| kernel.instructions as u64).sum())
            .with_style(style.expect("the template is valid").progress_chars("=> "))
            .with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(500));
            // The bar names the slow kernels, and the driver's notices of them would tear it.
            if log::max_level() == log::LevelFilter::Warn {
                log::set_max_level(log::LevelFilter::Error);
            }
        }
        Self { bar, total: kernels.len(), state: Mutex::default() }
    }

    pub fn during<T>(&self, kernel: &'a Kernel, compile: impl FnOnce() -> T) -> T {
        self.update(|state| state.running.push(&kernel.name));
        let outcome = compile();
        self.bar.inc(kernel.instructions as u64);
        self.update(|state| {
            state.running.retain(|&name| name != kernel.name);
            state.finished += 1;
        });
        outcome
    }

    /// Takes the bar away while something is printed.
    pub fn above<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    fn update(&self, change: impl FnOnce(&mut State<'a>)) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut state);
        self.bar.set_prefix(format!("{}/{}", state.finished, self.total));
        self.bar.set_message(state.running.join(", ").escape_debug().to_string());
    }
}
