//! An engine's images as textures and surfaces.

use vkcuda::vulkan::Image;
use vkcuda::vulkan::ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage};
use vkcuda::{ErrorKind, LaunchConfig, Module, Stream};

use super::on_an_engine;

/// Each texel of `to` gains the texel of `from` that is one to its right, and wraps.
const PTX: &str = "
.version 7.0
.target sm_80
.address_size 64
.entry add(.param .u64 to, .param .u64 from) {
    .reg .u64 %to, %from; .reg .u32 %x, %y, %old, %r, %g, %b, %a; .reg .f32 %u, %v;
    ld.param.u64 %to, [to]; ld.param.u64 %from, [from];
    mov.u32 %x, %tid.x; mov.u32 %y, %tid.y;
    cvt.rn.f32.u32 %u, %x; add.f32 %u, %u, 1.5; div.rn.f32 %u, %u, 5.0;
    cvt.rn.f32.u32 %v, %y; add.f32 %v, %v, 0.5; div.rn.f32 %v, %v, 3.0;
    tex.2d.v4.u32.f32 {%r, %g, %b, %a}, [%from, {%u, %v}];
    shl.b32 %x, %x, 2;
    suld.b.2d.b32.trap {%old}, [%to, {%x, %y}];
    add.u32 %old, %old, %r;
    sust.b.2d.b32.trap [%to, {%x, %y}], {%old};
    ret;
}";

fn five_by_three() -> vk::ImageCreateInfo<'static> {
    vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(vk::Format::R32_UINT)
        .extent(vk::Extent3D { width: 5, height: 3, depth: 1 })
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
}

fn each_texel() -> LaunchConfig {
    LaunchConfig::new([1; 3], [5, 3, 1])
}

#[test]
fn kernels_sample_and_write_images_from_streams_and_command_buffers() {
    on_an_engine(|engine, context| {
        let (stream, add) = (Stream::new(context)?, Module::load(context, PTX)?.kernel("add")?);
        let sums = |times: u32| Vec::from_iter((0..15).map(|at| 100 + times * (at / 5 * 5 + (at + 1) % 5)));
        for (info, layout) in [
            (five_by_three().mip_levels(2), Layout::SHADER_READ_ONLY_OPTIMAL),
            (five_by_three().tiling(vk::ImageTiling::LINEAR), Layout::GENERAL),
        ] {
            let [from, to] =
                [Vec::from_iter(0..15), vec![100; 15]].map(|texels| engine.image(&info, &texels, layout));
            let adopt = |(raw, memory)| match info.tiling {
                vk::ImageTiling::LINEAR => raw!(Image::adopt_linear(context, raw, &info, memory, 0)),
                _ => raw!(Image::adopt(context, raw, &info, layout)),
            };
            let (texture, surface) = (adopt(from)?.texture(&Default::default())?, adopt(to)?.surface(0)?);
            raw!(add.launch(&stream, each_texel(), &[&surface, &texture]))?;
            stream.synchronize()?;
            assert_eq!(engine.texels(to.0, &info, layout), sums(1));

            let mut recorded = None;
            engine.run(|commands| {
                recorded = Some(raw!(add.record(commands, each_texel(), &[&surface, &texture])).unwrap())
            });
            assert_eq!(engine.texels(to.0, &info, layout), sums(2));
        }
        Ok(())
    });
}

/// An engine renders to one image while a kernel writes another.
#[test]
fn a_launch_leaves_the_images_alone_that_it_is_not_given() {
    on_an_engine(|engine, context| {
        let (stream, add) = (Stream::new(context)?, Module::load(context, PTX)?.kernel("add")?);
        let info = five_by_three();
        let [given, other] = [(); 2].map(|()| engine.image(&info, &[1; 15], Layout::GENERAL).0);
        // Copying this one back would be an error.
        let read_only = info.usage(Usage::TRANSFER_SRC);
        let other = raw!(Image::adopt(context, other, &read_only, Layout::GENERAL))?;
        let (forbidden, texture) = (other.surface(0)?, other.texture(&Default::default())?);
        let surface = raw!(Image::adopt(context, given, &info, Layout::GENERAL))?.surface(0)?;
        raw!(add.launch(&stream, each_texel(), &[&surface, &texture]))?;
        let error = raw!(add.launch(&stream, each_texel(), &[&forbidden, &texture])).unwrap_err();
        assert!(error.to_string().contains("TRANSFER_DST"), "{error}");
        stream.synchronize()?;
        assert_eq!(engine.texels(given, &info, Layout::GENERAL), [2; 15]);
        Ok(())
    });
}

#[test]
fn an_unfit_image_is_told_why() {
    on_an_engine(|_, context| {
        for (info, why) in [
            (five_by_three().format(vk::Format::D32_SFLOAT), "format"),
            (five_by_three().samples(vk::SampleCountFlags::TYPE_4), "multisampled"),
            (five_by_three().usage(Usage::SAMPLED), "TRANSFER_SRC"),
        ] {
            let error = raw!(Image::adopt(context, vk::Image::null(), &info, Layout::GENERAL)).unwrap_err();
            assert!(error.kind() == ErrorKind::NotSupported && error.to_string().contains(why), "{error}");
        }
        Ok(())
    });
}
