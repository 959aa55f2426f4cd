//! The benchmark's kernels, at their small size.

use crate::workloads::{Size, WORKLOADS, Workload};
use crate::{Case, Trial};

pub fn cases() -> Vec<Case> {
    WORKLOADS.iter().map(|workload| Case::new(workload.name, |t| run(t, workload))).collect()
}

fn run(t: &mut Trial, workload: &Workload) {
    let (gpu, job) = (t.gpu(), (workload.describe)(Size::Small));
    let buffers = job.upload(gpu);
    gpu.module(workload.ptx).kernel(workload.kernel).launch(job.shape, &job.arguments(&buffers));
    let words = buffers.output.read();
    match job.output.tolerance() {
        Some(tolerance) => t.close("output", &job.output.values(&words), tolerance),
        None => t.digest("output", &words),
    }
}
