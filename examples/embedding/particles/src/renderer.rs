//! Draws the particles into a picture.

use anyhow::{Result, anyhow};
use ash::vk::{self, ImageLayout as Layout};

use crate::gpu::{Gpu, whole_image};
use crate::simulation::{PARTICLES, Particle};

pub const SIDE: u32 = 640;
const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: SIDE, height: SIDE } };

pub struct Renderer<'a> {
    gpu: &'a Gpu,
    pub particles: vk::Buffer,
    /// After a frame, it is ready to be copied from.
    pub picture: vk::Image,
    view: vk::ImageView,
    pipeline: vk::Pipeline,
}

impl<'a> Renderer<'a> {
    pub fn new(gpu: &'a Gpu) -> Result<Self> {
        let (device, on_device) = (&gpu.device, vk::MemoryPropertyFlags::DEVICE_LOCAL);
        let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
        let (particles, _) = gpu.buffer(PARTICLES as usize * size_of::<Particle>(), usage, on_device)?;

        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(AREA.extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let picture = gpu.own(vulkan!(device.create_image(&info, None))?, ash::Device::destroy_image);
        let memory = gpu.memory(vulkan!(device.get_image_memory_requirements(picture)), on_device)?;
        vulkan!(device.bind_image_memory(picture, memory, 0))?;
        let info = vk::ImageViewCreateInfo::default()
            .image(picture)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(FORMAT)
            .subresource_range(whole_image());
        let view = gpu.own(vulkan!(device.create_image_view(&info, None))?, ash::Device::destroy_image_view);
        Ok(Self { gpu, particles, picture, view, pipeline: pipeline(gpu)? })
    }

    pub fn draw(&self, commands: vk::CommandBuffer) {
        let (gpu, device) = (self.gpu, &self.gpu.device);
        gpu.transition(commands, self.picture, Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL);
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(self.view)
            .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.02, 1.0] } })];
        let info =
            vk::RenderingInfo::default().render_area(AREA).layer_count(1).color_attachments(&attachments);
        vulkan!({
            device.cmd_begin_rendering(commands, &info);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_bind_vertex_buffers(commands, 0, &[self.particles], &[0]);
            device.cmd_draw(commands, 4, PARTICLES, 0, 0);
            device.cmd_end_rendering(commands);
        });
        gpu.transition(
            commands,
            self.picture,
            Layout::COLOR_ATTACHMENT_OPTIMAL,
            Layout::TRANSFER_SRC_OPTIMAL,
        );
    }
}

fn compile(wgsl: &str) -> Result<Vec<u32>> {
    let module = naga::front::wgsl::parse_str(wgsl).map_err(|error| anyhow!(error.emit_to_string(wgsl)))?;
    let checked = naga::valid::Validator::new(Default::default(), Default::default()).validate(&module)?;
    Ok(naga::back::spv::write_vec(&module, &checked, &Default::default(), None)?)
}

fn pipeline(gpu: &Gpu) -> Result<vk::Pipeline> {
    let (device, code) = (&gpu.device, compile(include_str!("particles.wgsl"))?);
    let shaders =
        vulkan!(device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None))?;
    let shaders = gpu.own(shaders, ash::Device::destroy_shader_module);
    let layout = gpu.own(
        vulkan!(device.create_pipeline_layout(&Default::default(), None))?,
        ash::Device::destroy_pipeline_layout,
    );
    let stages = [(vk::ShaderStageFlags::VERTEX, c"corner"), (vk::ShaderStageFlags::FRAGMENT, c"glow")].map(
        |(stage, name)| vk::PipelineShaderStageCreateInfo::default().stage(stage).module(shaders).name(name),
    );

    let bindings = [vk::VertexInputBindingDescription::default()
        .stride(size_of::<Particle>() as u32)
        .input_rate(vk::VertexInputRate::INSTANCE)];
    let attributes = [vk::VertexInputAttributeDescription::default().format(vk::Format::R32G32B32A32_SFLOAT)];
    let input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&bindings)
        .vertex_attribute_descriptions(&attributes);
    let squares =
        vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_STRIP);
    let viewports = [vk::Viewport::default().width(SIDE as f32).height(SIDE as f32).max_depth(1.0)];
    let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
    let additive = [vk::PipelineColorBlendAttachmentState::default()
        .blend_enable(true)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE)
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&additive);
    let mut target = vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
    let info = vk::GraphicsPipelineCreateInfo::default()
        .stages(&stages)
        .vertex_input_state(&input)
        .input_assembly_state(&squares)
        .viewport_state(&viewport)
        .rasterization_state(&raster)
        .multisample_state(&samples)
        .color_blend_state(&blend)
        .layout(layout)
        .push_next(&mut target);
    let made = vulkan!(device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None))
        .map_err(|(_, result)| result)?;
    Ok(gpu.own(made[0], ash::Device::destroy_pipeline))
}
