//! cudarc's safe API: NVRTC, two streams, launches and a graph.

use cudarc::driver::sys::{CUgraphInstantiate_flags, CUstreamCaptureMode};
use cudarc::driver::{CudaContext, LaunchConfig, PushKernelArg};

const COUNT: i32 = 5000;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = CudaContext::new(0)?;
    let module = context.load_module(cudarc::nvrtc::compile_ptx(include_str!("../../kernels.cu"))?)?;
    let (saxpy, total) = (module.load_function("saxpy")?, module.load_function("total")?);
    let (first, second) = (context.default_stream(), context.new_stream()?);
    let shape = LaunchConfig::for_num_elems(COUNT as u32);

    let floats: Vec<f32> = (0..COUNT).map(|number| number as f32).collect();
    let (x, mut y) = (first.clone_htod(&floats)?, first.clone_htod(&floats)?);
    // SAFETY: the arguments are the kernel's.
    unsafe { second.launch_builder(&saxpy).arg(&2.0f32).arg(&x).arg(&mut y).arg(&COUNT).launch(shape) }?;
    assert_eq!(first.clone_dtoh(&y)?, floats.iter().map(|x| 3.0 * x).collect::<Vec<_>>());

    // SAFETY: the rest uses one stream. A capture can't wait for the events that would track its buffers.
    unsafe { context.disable_event_tracking() };
    let (numbers, mut sum) = (second.clone_htod(&Vec::from_iter(0..COUNT))?, second.alloc_zeros::<i32>(1)?);
    second.begin_capture(CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_GLOBAL)?;
    // SAFETY: the arguments are the kernel's.
    unsafe { second.launch_builder(&total).arg(&numbers).arg(&mut sum).arg(&COUNT).launch(shape) }?;
    let flags = CUgraphInstantiate_flags::CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    let graph = second.end_capture(flags)?.ok_or("nothing was captured")?;
    graph.launch()?;
    graph.launch()?;
    assert_eq!(second.clone_dtoh(&sum)?, [COUNT * (COUNT - 1)]);
    Ok(())
}
