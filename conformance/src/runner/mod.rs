//! Runs cases in worker processes, and records or checks what they observe.

mod answers;
mod case;
mod coverage;
mod observation;
mod pool;
mod self_test;
mod session;
mod trial;
mod worker;

pub use case::{Case, Group, select};
pub use observation::{Tolerance, differences};
pub use pool::{Outcome, PoolOptions, run_cases};
pub use self_test::{Verdict, self_test};
pub use session::{CheckOptions, RecordOptions, check, record};
pub use trial::Trial;
pub use worker::{Worker, serve};
