//! Kernels on an engine's own device. `scripts/test-embedding` runs these under synchronisation validation.

#[macro_use]
mod engine;
mod images;

use std::sync::atomic::Ordering;

use vkcuda::vulkan::Semaphore;
use vkcuda::vulkan::ash::vk;
use vkcuda::{Buffer, Context, ErrorKind, Kernel, LaunchConfig, Module, Result, Stream};

use self::engine::Engine;

const PTX: &str = "
.version 7.0
.target sm_80
.address_size 64
// words[i] = 2 * words[i] + addend
.entry step(.param .u64 words, .param .u32 addend) {
    .reg .u32 %i, %v, %addend; .reg .u64 %word;
    mov.u32 %i, %tid.x; ld.param.u64 %word, [words]; mad.wide.u32 %word, %i, 4, %word;
    ld.param.u32 %addend, [addend]; ld.global.u32 %v, [%word]; mad.lo.u32 %v, %v, 2, %addend;
    st.global.u32 [%word], %v;
    ret;
}
// Its parameters are too many for push constants.
.entry last(.param .u64 out, .param .align 4 .b8 words[1024]) {
    .reg .u32 %v; .reg .u64 %out;
    ld.param.u64 %out, [out]; ld.param.u32 %v, [words + 1020]; st.global.u32 [%out], %v;
    ret;
}";

fn kernel(context: &Context, name: &str) -> Result<Kernel> {
    Module::load(context, PTX)?.kernel(name)
}

fn threads(count: u32) -> LaunchConfig {
    LaunchConfig::covering(count, count)
}

/// Runs `test` on an adopted device, which is then taken back and destroyed.
fn on_an_engine(test: impl FnOnce(&Engine, &Context) -> Result<()>) {
    let (engine, context) = Engine::new();
    test(&engine, &context).unwrap();
    engine.end(Some(context));
}

#[test]
fn a_device_that_lacks_features_is_told_their_names() {
    let (engine, context) = Engine::with(|gpu, info, adopt| {
        assert!(gpu.required_features().contains(&"bufferDeviceAddress"));
        let mut some = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        adopt(&{ info }.push_next(&mut some));
    });
    let error = context.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotSupported);
    let named = ["bufferDeviceAddress", "shaderInt64", "timelineSemaphore"]
        .map(|name| error.to_string().contains(name));
    assert_eq!(named, [true, true, false], "{error}");
    engine.end(None);
}

#[test]
fn a_device_with_only_the_required_features_runs_kernels() -> Result<()> {
    let (engine, context) = Engine::with(|gpu, info, adopt| {
        let wanted = |name| gpu.required_features().contains(&name);
        let core = vk::PhysicalDeviceFeatures::default().shader_int64(true);
        let mut v11 = vk::PhysicalDeviceVulkan11Features::default().storage_buffer16_bit_access(true);
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(true)
            .storage_buffer8_bit_access(true)
            .vulkan_memory_model(true)
            .vulkan_memory_model_device_scope(true)
            .timeline_semaphore(true)
            .host_query_reset(true);
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default()
            .subgroup_size_control(wanted("subgroupSizeControl"))
            .compute_full_subgroups(wanted("computeFullSubgroups"));
        adopt(&{ info }.enabled_features(&core).push_next(&mut v11).push_next(&mut v12).push_next(&mut v13));
    });
    let context = context?;
    let stream = Stream::new(&context)?;
    let words = Buffer::from_slice(&stream, &[1u32, 2])?;
    raw!(kernel(&context, "step")?.launch(&stream, threads(2), &[&words, &1u32]))?;
    assert_eq!(words.to_vec(&stream)?, [3, 5]);
    drop((words, stream));
    engine.end(Some(context));
    Ok(())
}

#[test]
fn a_device_is_released_only_when_nothing_is_left_on_it() -> Result<()> {
    let (engine, context) = Engine::new();
    let (device, stream) = (context.device(), Stream::new(&context)?);
    assert_eq!(context.release().unwrap_err().kind(), ErrorKind::InvalidHandle);
    let context = stream.context();
    drop(stream);
    engine.end(Some(context));
    assert_eq!(Context::new(device).unwrap_err().kind(), ErrorKind::ContextDestroyed);
    Ok(())
}

#[test]
fn raw_handles_need_an_adopted_context() -> Result<()> {
    let own = Context::new(vkcuda::Device::fastest()?)?;
    assert_eq!(
        raw!(Buffer::<u8>::adopt(&own, vk::Buffer::null(), 0, 1)).unwrap_err().kind(),
        ErrorKind::InvalidHandle
    );
    on_an_engine(|engine, context| {
        let semaphore = raw!(Semaphore::adopt(context, engine.timeline()))?;
        assert_eq!(
            Stream::new(&own)?.signal_semaphore(&semaphore, 1).unwrap_err().kind(),
            ErrorKind::InvalidHandle
        );
        Ok(())
    });
    Ok(())
}

#[test]
fn ranges_of_a_buffer_are_used_in_place_even_where_they_overlap() {
    on_an_engine(|engine, context| {
        let (stream, step) = (Stream::new(context)?, kernel(context, "step")?);
        let theirs = engine.buffer(&[1u32; 8]);
        let ranges = [(0, 2), (16, 4), (20, 2)]
            .map(|(offset, len)| raw!(Buffer::<u32>::adopt(context, theirs.raw, offset, len)).unwrap());
        ranges[0].write(&stream, 1, &[5])?;
        for range in &ranges {
            raw!(step.launch(&stream, threads(range.len() as u32), &[range, &1u32]))?;
        }
        assert_eq!(ranges[2].to_vec(&stream)?, [7, 7]);
        assert_eq!(theirs.read::<u32>(8), [3, 11, 1, 1, 3, 7, 7, 3]);
        assert!(engine.lock.uses.load(Ordering::Relaxed) > 0);
        Ok(())
    });
}

#[test]
fn frames_are_enqueued_while_the_queue_stands_still() {
    on_an_engine(|engine, context| {
        let (stream, step) = (Stream::new(context)?, kernel(context, "step")?);
        step.prepare(threads(1))?;
        let (theirs, history) = (engine.buffer(&[0u32]), engine.buffer(&[0u32; 3]));
        let words = raw!(Buffer::<u32>::adopt(context, theirs.raw, 0, 1))?;
        let (gate, turn) = (engine.timeline(), engine.timeline());
        let ours = raw!(Semaphore::adopt(context, turn))?;
        // The first launch may set things up.
        raw!(step.launch(&stream, threads(1), &[&words, &0u32]))?;
        stream.synchronize()?;
        engine.submit(engine.record(drop), Some((gate, 1)), Some((turn, 1)));
        for frame in 0..3 {
            stream.wait_semaphore(&ours, 2 * frame + 1)?;
            raw!(step.launch(&stream, threads(1), &[&words, &1u32]))?;
            stream.signal_semaphore(&ours, 2 * frame + 2)?;
            let region = [vk::BufferCopy { src_offset: 0, dst_offset: 4 * frame, size: 4 }];
            let keep = engine.record(|commands| {
                raw!(engine.device.cmd_copy_buffer(commands, theirs.raw, history.raw, &region))
            });
            engine.submit(keep, Some((turn, 2 * frame + 2)), Some((turn, 2 * frame + 3)));
        }
        assert!(!stream.is_idle()?);
        engine.signal(gate, 1);
        engine.finish();
        assert_eq!(history.read::<u32>(3), [1, 3, 7]);
        Ok(())
    });
}

#[test]
fn an_early_wait_holds_only_its_own_stream() {
    on_an_engine(|engine, context| {
        let (waiting, free, step) = (Stream::new(context)?, Stream::new(context)?, kernel(context, "step")?);
        let (theirs, turn) = (engine.buffer(&[0u32]), engine.timeline());
        let words = raw!(Buffer::<u32>::adopt(context, theirs.raw, 0, 1))?;
        waiting.wait_semaphore(&raw!(Semaphore::adopt_with_early_waits(context, turn))?, 1)?;
        raw!(step.launch(&waiting, threads(1), &[&words, &1u32]))?;
        assert_eq!(Buffer::from_slice(&free, &[7u8])?.to_vec(&free)?, [7]);
        assert!(!waiting.is_idle()?);
        // On the same queue, which a wait given to the device would block for ever.
        let fill =
            engine.record(|commands| raw!(engine.device.cmd_fill_buffer(commands, theirs.raw, 0, 4, 10)));
        engine.submit(fill, None, Some((turn, 1)));
        assert_eq!(words.to_vec(&waiting)?, [21]);
        Ok(())
    });
}

#[test]
fn a_binary_signal_is_submitted_even_behind_an_early_wait() {
    on_an_engine(|engine, context| {
        let (stream, step) = (Stream::new(context)?, kernel(context, "step")?);
        let (theirs, turn, binary) =
            (engine.buffer(&[4u32]), engine.timeline(), engine.semaphore(&Default::default()));
        let words = raw!(Buffer::<u32>::adopt(context, theirs.raw, 0, 1))?;
        raw!(step.launch(&stream, threads(1), &[&words, &0u32]))?;
        stream.wait_semaphore(&raw!(Semaphore::adopt_with_early_waits(context, turn))?, 1)?;
        raw!(step.launch(&stream, threads(1), &[&words, &1u32]))?;
        stream.signal_semaphore(&raw!(Semaphore::adopt(context, binary))?, 0)?;
        engine.signal(turn, 1);
        engine.submit(engine.record(drop), Some((binary, 0)), None);
        engine.finish();
        assert_eq!(theirs.read::<u32>(1), [17]);
        Ok(())
    });
}

#[test]
fn recorded_launches_run_each_time_and_outlive_their_modules() {
    on_an_engine(|engine, context| {
        let theirs = engine.buffer(&[1u32, 0, 0]);
        let words = raw!(Buffer::<u32>::adopt(context, theirs.raw, 0, 3))?;
        let (step, last, mut recorded) = (kernel(context, "step")?, kernel(context, "last")?, Vec::new());
        let commands = engine.record(|commands| {
            recorded.push(raw!(step.record(commands, threads(1), &[&words, &1u32])).unwrap());
            for index in [1, 2] {
                let (out, many) = (words.pointer().offset(index), [10 * index as u32; 256]);
                recorded.push(raw!(last.record(commands, threads(1), &[&out, &many])).unwrap());
            }
        });
        drop((step, last));
        for _ in 0..2 {
            engine.submit(commands, None, None);
            engine.finish();
        }
        assert_eq!(theirs.read::<u32>(3), [7, 10, 20]);
        Ok(())
    });
}
