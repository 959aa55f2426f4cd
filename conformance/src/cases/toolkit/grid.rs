//! Cooperative groups that span the grid.

use crate::cases::api::cooperative::Grid;
use crate::{Case, Trial, cases, toolkit_ptx};

pub fn cases() -> Vec<Case> {
    cases![sync => on_request()]
}

fn sync(t: &mut Trial) {
    for threads in [96, 1024] {
        Grid::new(t, &toolkit_ptx("grid"), threads).run(t);
    }
}
