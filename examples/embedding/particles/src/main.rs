//! A renderer whose particles a CUDA kernel moves, in the renderer's own vertex buffer.
//!
//! `simulation.rs` has the kernels, and `gpu.rs` hands vkcuda the device. The rest is plain Vulkan.

/// Calls Vulkan.
macro_rules! vulkan {
    ($call:expr) => {
        // SAFETY: the objects are of the one `Gpu`, which outlives them, and are destroyed only when it is idle.
        unsafe { $call }
    };
}

mod gpu;
mod renderer;
mod screenshot;
mod simulation;
mod window;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use ash::vk;

use crate::gpu::{Gpu, Point};
use crate::renderer::Renderer;
use crate::simulation::Simulation;
use crate::window::{Swapchain, Window};

const USAGE: &str = "usage: particles [--png FILE] [--frames COUNT] [--record]
  --png FILE      open no window, and save the last frame
  --frames COUNT  stop after so many; 60 with --png
  --record        record the launch into the frame's command buffer, and use no stream";

const FRAMES_IN_FLIGHT: usize = 2;

#[derive(Default)]
struct Options {
    png: Option<PathBuf>,
    frames: Option<u64>,
    record: bool,
}

impl Options {
    fn parse() -> Result<Self> {
        let (mut options, mut arguments) = (Self::default(), std::env::args().skip(1));
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--png" => options.png = Some(arguments.next().context(USAGE)?.into()),
                "--frames" => options.frames = Some(arguments.next().context(USAGE)?.parse().context(USAGE)?),
                "--record" => options.record = true,
                _ => bail!(USAGE),
            }
        }
        Ok(options)
    }
}

fn main() -> Result<()> {
    let options = Options::parse()?;
    let mut window = options.png.is_none().then(Window::open).transpose()?;
    let (gpu, context) = Gpu::new(window.as_ref())?;
    println!("Running on {}", context.device().name());
    let outcome = run(&gpu, &context, window.as_mut(), &options);
    context.release()?;
    gpu.destroy();
    outcome
}

fn run(
    gpu: &Gpu,
    context: &vkcuda::Context,
    mut window: Option<&mut Window>,
    options: &Options,
) -> Result<()> {
    let renderer = Renderer::new(gpu)?;
    let (moved, drawn) =
        (gpu.semaphore(vk::SemaphoreType::TIMELINE)?, gpu.semaphore(vk::SemaphoreType::TIMELINE)?);
    let simulation = Simulation::new(context, renderer.particles, moved, drawn)?;
    let mut swapchain = window.as_deref().map(|window| Swapchain::new(gpu, window)).transpose()?;
    let command_buffers = gpu.command_buffers(FRAMES_IN_FLIGHT)?;
    let mut recorded: [_; FRAMES_IN_FLIGHT] = Default::default();
    let mut costs = Vec::new();

    let mut draw = |frame: u64| -> Result<()> {
        let slot = frame as usize % FRAMES_IN_FLIGHT;
        gpu.wait((drawn, frame.saturating_sub(FRAMES_IN_FLIGHT as u64)))?;
        let commands = gpu.begin(command_buffers[slot])?;
        let (mut waits, mut signals): (Vec<Point>, Vec<Point>) = (Vec::new(), vec![(drawn, frame)]);

        if options.record {
            gpu.barrier(commands);
            let start = Instant::now();
            recorded[slot] = Some(simulation.record_step(commands)?);
            costs.push(start.elapsed());
            gpu.barrier(commands);
        } else {
            let start = Instant::now();
            simulation.step(frame)?;
            costs.push(start.elapsed());
            waits.push((moved, frame));
        }
        renderer.draw(commands);

        let shown = swapchain
            .as_mut()
            .map(|swapchain| swapchain.show(commands, renderer.picture, slot))
            .transpose()?
            .flatten();
        waits.extend(shown.map(|shown| (shown.acquired, 0)));
        signals.extend(shown.map(|shown| (shown.ready, 0)));
        gpu.submit(commands, &waits, &signals)?;
        swapchain.as_mut().zip(shown).map_or(Ok(()), |(swapchain, shown)| swapchain.present(shown))
    };
    let last = options.frames.unwrap_or(if window.is_some() { u64::MAX } else { 60 });
    let drew = (1..=last)
        .take_while(|_| window.as_mut().is_none_or(|window| window.stays_open()))
        .try_for_each(&mut draw);
    gpu.finish()?;
    drew?;
    // This is where a kernel's fault would be reported.
    context.synchronize()?;

    report(costs);
    options.png.iter().try_for_each(|path| screenshot::save(gpu, renderer.picture, path))
}

fn report(mut costs: Vec<Duration>) {
    costs.sort();
    if let [Some(median), Some(slow)] = [50, 99].map(|percent| costs.get(costs.len() * percent / 100)) {
        println!(
            "Host time in vkcuda over {} frames: median {median:.1?}, 99th percentile {slow:.1?}",
            costs.len()
        );
    }
}
