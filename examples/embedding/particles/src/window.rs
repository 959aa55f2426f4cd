//! Shows the picture in a window.

use std::ffi::c_char;

use anyhow::{Context, Result, ensure};
use ash::khr;
use ash::vk::{self, ImageLayout as Layout};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::FRAMES_IN_FLIGHT;
use crate::gpu::{COLOUR, Gpu};
use crate::renderer::SIDE;

pub struct Window(minifb::Window);

impl Window {
    pub fn open() -> Result<Self> {
        let window =
            minifb::Window::new("vkcuda particles", SIDE as usize, SIDE as usize, Default::default());
        let mut window = window.context("can't open a window; --png FILE needs none")?;
        window.set_target_fps(60);
        Ok(Self(window))
    }

    pub fn instance_extensions(&self) -> Result<&'static [*const c_char]> {
        Ok(ash_window::enumerate_required_extensions(self.0.display_handle()?.as_raw())?)
    }

    /// Handles its events.
    pub fn stays_open(&mut self) -> bool {
        self.0.update();
        self.0.is_open() && !self.0.is_key_down(minifb::Key::Escape)
    }
}

pub struct Swapchain<'a> {
    gpu: &'a Gpu,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    surface: vk::SurfaceKHR,
    raw: vk::SwapchainKHR,
    extent: vk::Extent2D,
    images: Vec<vk::Image>,
    /// One for each frame in flight.
    acquired: Vec<vk::Semaphore>,
    /// One for each image.
    ready: Vec<vk::Semaphore>,
}

/// One of the swapchain's images, which a frame must wait for and then signal.
#[derive(Clone, Copy)]
pub struct Shown {
    index: u32,
    pub acquired: vk::Semaphore,
    pub ready: vk::Semaphore,
}

impl<'a> Swapchain<'a> {
    pub fn new(gpu: &'a Gpu, Window(window): &Window) -> Result<Self> {
        let (display, window) = (window.display_handle()?.as_raw(), window.window_handle()?.as_raw());
        let mut swapchain = Self {
            gpu,
            surfaces: khr::surface::Instance::new(&gpu.entry, &gpu.instance),
            swapchains: khr::swapchain::Device::new(&gpu.instance, &gpu.device),
            acquired: (0..FRAMES_IN_FLIGHT)
                .map(|_| gpu.semaphore(vk::SemaphoreType::BINARY))
                .collect::<Result<_>>()?,
            surface: vulkan!(ash_window::create_surface(&gpu.entry, &gpu.instance, display, window, None))?,
            raw: vk::SwapchainKHR::null(),
            extent: vk::Extent2D::default(),
            images: Vec::new(),
            ready: Vec::new(),
        };
        let presents = vulkan!(swapchain.surfaces.get_physical_device_surface_support(
            gpu.physical,
            gpu.family,
            swapchain.surface
        ))?;
        ensure!(presents, "the device can't present to this window; --png FILE needs none");
        swapchain.rebuild()?;
        Ok(swapchain)
    }

    fn rebuild(&mut self) -> Result<()> {
        let Self { gpu, surface, .. } = *self;
        gpu.finish()?;
        let limits = vulkan!(self.surfaces.get_physical_device_surface_capabilities(gpu.physical, surface))?;
        let formats = vulkan!(self.surfaces.get_physical_device_surface_formats(gpu.physical, surface))?;
        let format = formats.iter().find(|it| it.format == vk::Format::B8G8R8A8_UNORM).unwrap_or(&formats[0]);
        let is_ours_to_choose = limits.current_extent.width == u32::MAX;
        self.extent = if is_ours_to_choose {
            vk::Extent2D { width: SIDE, height: SIDE }
        } else {
            limits.current_extent
        };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface)
            .min_image_count(limits.min_image_count)
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(self.extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(limits.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::OPAQUE)
            .present_mode(vk::PresentModeKHR::FIFO)
            .old_swapchain(self.raw);
        let old = std::mem::replace(&mut self.raw, vulkan!(self.swapchains.create_swapchain(&info, None))?);
        vulkan!(self.swapchains.destroy_swapchain(old, None));
        self.images = vulkan!(self.swapchains.get_swapchain_images(self.raw))?;
        self.ready =
            self.images.iter().map(|_| gpu.semaphore(vk::SemaphoreType::BINARY)).collect::<Result<_>>()?;
        Ok(())
    }

    /// Records a copy of the picture to the next image. A frame in which the window changed shows nothing.
    pub fn show(
        &mut self,
        commands: vk::CommandBuffer,
        picture: vk::Image,
        slot: usize,
    ) -> Result<Option<Shown>> {
        let acquired = self.acquired[slot];
        let (index, _) = match vulkan!(self.swapchains.acquire_next_image(
            self.raw,
            u64::MAX,
            acquired,
            vk::Fence::null()
        )) {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return self.rebuild().map(|()| None),
            other => other?,
        };
        let corners = |width: u32, height: u32| {
            [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
        };
        let whole = [vk::ImageBlit {
            src_subresource: COLOUR,
            src_offsets: corners(SIDE, SIDE),
            dst_subresource: COLOUR,
            dst_offsets: corners(self.extent.width, self.extent.height),
        }];
        let (gpu, image) = (self.gpu, self.images[index as usize]);
        let (from, to) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        gpu.transition(commands, image, Layout::UNDEFINED, to);
        vulkan!(gpu.device.cmd_blit_image(commands, picture, from, image, to, &whole, vk::Filter::LINEAR));
        gpu.transition(commands, image, to, Layout::PRESENT_SRC_KHR);
        Ok(Some(Shown { index, acquired, ready: self.ready[index as usize] }))
    }

    pub fn present(&mut self, Shown { index, ready, .. }: Shown) -> Result<()> {
        let (waits, swapchains, indices) = ([ready], [self.raw], [index]);
        let info = vk::PresentInfoKHR::default()
            .wait_semaphores(&waits)
            .swapchains(&swapchains)
            .image_indices(&indices);
        let presented = vulkan!(self.swapchains.queue_present(*self.gpu.queue.lock().unwrap(), &info));
        match presented {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.rebuild(),
            other => Ok(other.map(drop)?),
        }
    }
}

impl Drop for Swapchain<'_> {
    fn drop(&mut self) {
        vulkan!(self.swapchains.destroy_swapchain(self.raw, None));
        vulkan!(self.surfaces.destroy_surface(self.surface, None));
    }
}
