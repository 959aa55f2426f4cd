//! What importing memory leaves behind.

use std::os::fd::IntoRawFd;

use conformance::exporter::Exporter;
use conformance::gpu::Shape;

use super::*;

const INCREMENT: &str = ".entry increment(.param .u64 word) {
    .reg .u64 %word; ld.param.u64 %word, [word]; red.global.add.u32 [%word], 1; ret;
}";

/// What the process holds.
#[derive(Debug)]
struct Holdings {
    descriptors: usize,
    mappings: usize,
    resident_bytes: usize,
    free_device_bytes: usize,
}

impl Holdings {
    fn now(cuda: &Driver) -> Self {
        let mut free_device_bytes = 0;
        cu!(cuda.cuMemGetInfo_v2(&mut free_device_bytes, null_mut())).succeed();
        let pages = fs::read_to_string("/proc/self/statm").unwrap();
        Self {
            descriptors: fs::read_dir("/proc/self/fd").unwrap().count(),
            mappings: fs::read_to_string("/proc/self/maps").unwrap().lines().count(),
            resident_bytes: pages.split(' ').nth(1).unwrap().parse::<usize>().unwrap() << 12,
            free_device_bytes,
        }
    }
}

#[test]
fn ten_thousand_cycles_of_import_map_launch_and_destroy_leave_nothing() {
    const WARM_UP: u32 = 200;
    const CYCLES: u32 = 10_000;
    let printed = printed_by(&[("VKCUDA_CHECK", "0")], |cuda| {
        let (gpu, vulkan) = (Gpu::open(cuda), Exporter::of(cuda));
        let module = gpu.module(ptx(INCREMENT).to_str().unwrap());
        let buffers = [false, true].map(|dedicated| vulkan.buffer(1 << 20, dedicated));
        buffers.iter().for_each(|&buffer| vulkan.write(buffer, &[0]));
        let cycle = |number: u32| {
            let exported = buffers[number as usize % 2].memory;
            let description = exported.description(vulkan.export_memory(exported).into_raw_fd());
            let range = CUDA_EXTERNAL_MEMORY_BUFFER_DESC { size: exported.size, ..Default::default() };
            let (mut memory, mut pointer) = Default::default();
            cu!(cuda.cuImportExternalMemory(&mut memory, &description)).succeed();
            cu!(cuda.cuExternalMemoryGetMappedBuffer(&mut pointer, memory, &range)).succeed();
            module.kernel("increment").launch(Shape::linear(1, 1), &[&pointer]);
            cu!(cuda.cuMemFree_v2(pointer)).succeed();
            cu!(cuda.cuDestroyExternalMemory(memory)).succeed();
        };
        (0..WARM_UP).for_each(cycle);
        let before = Holdings::now(cuda);
        (0..CYCLES).for_each(cycle);
        let after = Holdings::now(cuda);
        println!("before: {before:?}\nafter: {after:?}");

        assert_eq!(buffers.map(|buffer| vulkan.read(buffer, 1, &[])[0]), [(WARM_UP + CYCLES) / 2; 2]);
        assert_eq!(after.descriptors, before.descriptors);
        // The allocators of the C library and the Vulkan driver come and go by a little.
        assert!(after.mappings <= before.mappings + 8);
        assert!(after.resident_bytes <= before.resident_bytes + 50 * CYCLES as usize);
        // On a CPU device this is the machine's free memory, which is everyone's.
        if gpu.attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) == 0 {
            assert!(after.free_device_bytes + (16 << 20) >= before.free_device_bytes);
        }
    });
    printed.inspect(|printed| println!("{printed}"));
}
