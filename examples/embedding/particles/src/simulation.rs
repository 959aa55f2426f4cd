//! The CUDA side: kernels that work in the renderer's vertex buffer.

use ash::vk;
use bytemuck::{Pod, Zeroable};
use vkcuda::vulkan::{Recorded, Semaphore};
use vkcuda::{Buffer, Context, Kernel, LaunchConfig, Module, Result, Stream};

pub const PARTICLES: u32 = 30_000;
const FRAME_SECONDS: f32 = 1.0 / 60.0;

/// As `particles.cu` has it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Particle {
    position: [f32; 2],
    size: f32,
    warmth: f32,
}

pub struct Simulation {
    stream: Stream,
    advance: Kernel,
    particles: Buffer<Particle>,
    /// The number of the last frame that the particles have moved to.
    moved: Semaphore,
    /// The number of the last frame that has been drawn.
    drawn: Semaphore,
}

fn each_particle() -> LaunchConfig {
    LaunchConfig::covering(PARTICLES, 256)
}

impl Simulation {
    pub fn new(
        context: &Context,
        vertices: vk::Buffer,
        moved: vk::Semaphore,
        drawn: vk::Semaphore,
    ) -> Result<Self> {
        // SAFETY: all three are of the adopted device and last as long as it does, and the buffer has device addresses.
        let (particles, moved, drawn) = unsafe {
            (
                Buffer::adopt(context, vertices, 0, PARTICLES as usize)?,
                Semaphore::adopt(context, moved)?,
                Semaphore::adopt(context, drawn)?,
            )
        };
        let (stream, module) = (Stream::new(context)?, Module::load(context, include_str!("particles.ptx"))?);
        // SAFETY: each thread writes its own particle.
        unsafe { module.kernel("scatter")?.launch(&stream, each_particle(), &[&particles, &PARTICLES]) }?;
        // Compiling in the first frame would make it late.
        let advance = module.kernel("advance")?;
        advance.prepare(each_particle())?;
        stream.synchronize()?;
        Ok(Self { stream, advance, particles, moved, drawn })
    }

    /// Moves the particles on a stream, once the last frame has drawn them. The host waits for nothing.
    pub fn step(&self, frame: u64) -> Result<()> {
        self.stream.wait_semaphore(&self.drawn, frame - 1)?;
        // SAFETY: each thread moves its own particle.
        unsafe {
            self.advance.launch(&self.stream, each_particle(), &[&self.particles, &PARTICLES, &FRAME_SECONDS])
        }?;
        self.stream.signal_semaphore(&self.moved, frame)
    }

    /// Moves them inside a frame's own command buffer.
    pub fn record_step(&self, commands: vk::CommandBuffer) -> Result<Recorded> {
        // SAFETY: as in `step`. The command buffer is recording, and the caller keeps the result until it has run.
        unsafe {
            self.advance.record(commands, each_particle(), &[&self.particles, &PARTICLES, &FRAME_SECONDS])
        }
    }
}
