//! Bad kernels and bad files.

mod checked;
mod fuzz;
