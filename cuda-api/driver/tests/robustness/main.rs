//! Bad kernels and bad files.

mod checked;
