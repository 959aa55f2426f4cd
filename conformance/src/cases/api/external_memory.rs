//! Memory that Vulkan exports, mapped as buffers and arrays.

use std::fs::File;
use std::os::fd::{AsRawFd, IntoRawFd};
use std::ptr::{null, null_mut};

use cuda_types::*;

use super::array_copy::{read_array, write_array};
use super::support::*;
use crate::exporter::{Buffer, Exporter, Image, Memory};
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        identity,
        round_trip,
        dedicated_round_trip,
        host_round_trip,
        overlapping_mappings,
        pointer_queries,
        lifetimes,
        bad_imports,
        bad_buffers,
        array_copies,
        surfaces_and_textures,
        handles_in_memory,
        bad_arrays,
        array_extremes,
        null_handles,
        // NVIDIA's Vulkan driver exports nothing more after this.
        foreign_files => alone(),
    ]
}

const BYTES: u64 = 64 << 10;

/// `invert` flips the bits of each texel of a surface. `gather` reads each texel of a texture of four bytes.
const IMAGE_KERNELS: &str = "
.func flip(.param .u64 surface) {
    .reg .u64 %surface; .reg .u32 %x, %y, %texel;
    ld.param.u64 %surface, [surface];
    mov.u32 %x, %tid.x; shl.b32 %x, %x, 2; mov.u32 %y, %tid.y;
    suld.b.2d.b32.trap {%texel}, [%surface, {%x, %y}];
    not.b32 %texel, %texel;
    sust.b.2d.b32.trap [%surface, {%x, %y}], {%texel};
    ret;
}
.visible .entry invert(.param .u64 surface) {
    .reg .u64 %surface;
    ld.param.u64 %surface, [surface];
    { .param .u64 argument; st.param.u64 [argument], %surface; call flip, (argument); }
    ret;
}
.visible .entry invert_listed(.param .u64 list) {
    .reg .u64 %surface;
    ld.param.u64 %surface, [list]; ld.u64 %surface, [%surface];
    { .param .u64 argument; st.param.u64 [argument], %surface; call flip, (argument); }
    ret;
}
.visible .entry gather(.param .u64 out, .param .u64 texture) {
    .reg .u64 %out, %texture; .reg .u32 %x, %y, %r, %g, %b, %a;
    ld.param.u64 %out, [out]; ld.param.u64 %texture, [texture];
    mov.u32 %x, %tid.x; mov.u32 %y, %tid.y;
    tex.2d.v4.u32.s32 {%r, %g, %b, %a}, [%texture, {%x, %y}];
    mov.u32 %g, %ntid.x; mad.lo.u32 %x, %y, %g, %x; mad.wide.u32 %out, %x, 4, %out;
    mad.lo.u32 %r, %a, 256, %r;
    st.u32 [%out], %r;
    ret;
}";

fn import(t: &Trial, memory: Memory) -> CUexternalMemory {
    let fd = Exporter::of(t.cuda()).export_memory(memory).into_raw_fd();
    must!(t, cuImportExternalMemory(_, &memory.description(fd)))
}

fn range(offset: u64, size: u64) -> CUDA_EXTERNAL_MEMORY_BUFFER_DESC {
    CUDA_EXTERNAL_MEMORY_BUFFER_DESC { offset, size, ..Default::default() }
}

/// A buffer of Vulkan's, and CUDA's pointer to it.
pub fn shared_buffer(t: &Trial) -> (Buffer, CUdeviceptr) {
    let buffer = Exporter::of(t.cuda()).buffer(BYTES, false);
    (buffer, must!(t, cuExternalMemoryGetMappedBuffer(_, import(t, buffer.memory), &range(0, BYTES))))
}

fn identity(t: &mut Trial) {
    let _scope = Scope::primary(t);
    let mut text = [0u8; 32];
    must!(t, cuDeviceGetPCIBusId(text.as_mut_ptr().cast(), text.len() as i32, 0));
    let agrees =
        Exporter::of(t.cuda()).pci_address().is_none_or(|address| text.starts_with(address.as_bytes()));
    t.observe("the device of the same UUID has the same PCI address", agrees);
}

fn round_trip_of(t: &mut Trial, make: impl FnOnce(&Exporter) -> Buffer) {
    let (scope, vulkan) = (Scope::primary(t), Exporter::of(t.cuda()));
    let buffer = make(vulkan);
    vulkan.write(buffer, &Vec::from_iter(0..1024));
    let memory = import(t, buffer.memory);
    let pointer = must!(t, cuExternalMemoryGetMappedBuffer(_, memory, &range(0, BYTES)));
    t.observe("what Vulkan wrote", scope.download::<u32>(pointer + 400, 4));
    scope.step(scope.kernel(c"step"), NO_STREAM, pointer, 7);
    must!(t, cuMemsetD32_v2(pointer + 16, 99, 2));
    must!(t, cuMemcpyHtoD_v2(pointer + 24, [5u32, 6].as_ptr().cast(), 8));
    must!(t, cuCtxSynchronize());
    t.observe("what Vulkan reads", vulkan.read(buffer, 10, &[]));
    see!(t, "a mapping", cuMemFree_v2(pointer));
    see!(t, "plain", cuDestroyExternalMemory(memory));
    t.observe("what Vulkan still reads", vulkan.read(buffer, 10, &[]));
}

fn round_trip(t: &mut Trial) {
    round_trip_of(t, |vulkan| vulkan.buffer(BYTES, false));
}

fn dedicated_round_trip(t: &mut Trial) {
    round_trip_of(t, |vulkan| vulkan.buffer(BYTES, true));
}

fn host_round_trip(t: &mut Trial) {
    round_trip_of(t, |vulkan| vulkan.host_buffer(BYTES));
}

fn overlapping_mappings(t: &mut Trial) {
    let (scope, vulkan) = (Scope::primary(t), Exporter::of(t.cuda()));
    let buffer = vulkan.buffer(BYTES, false);
    vulkan.write(buffer, &Vec::from_iter(0..4096));
    let (memory, step) = (import(t, buffer.memory), scope.kernel(c"step"));
    let pointers = [(0, 8192), (4096, 8192), (4096, 256), (12288, 512), (12800, 512)]
        .map(|(offset, size)| must!(t, cuExternalMemoryGetMappedBuffer(_, memory, &range(offset, size))));
    for pointer in pointers {
        scope.step(step, NO_STREAM, pointer, 1);
        t.observe("after a step", scope.download::<u32>(pointer, 5));
    }
    t.digest("what Vulkan reads", &vulkan.read(buffer, 4096, &[]));
    pointers.into_iter().for_each(|pointer| see!(t, "a mapping", cuMemFree_v2(pointer)));
}

fn pointer_queries(t: &mut Trial) {
    let _scope = Scope::primary(t);
    let memory = import(t, Exporter::of(t.cuda()).buffer(BYTES, false).memory);
    let pointer = must!(t, cuExternalMemoryGetMappedBuffer(_, memory, &range(4096, 1024)));
    let (mut kind, mut base, mut size) = (0u32, 0, 0);
    must!(t, cuPointerGetAttribute((&raw mut kind).cast(), CU_POINTER_ATTRIBUTE_MEMORY_TYPE, pointer + 8));
    must!(t, cuMemGetAddressRange_v2(&mut base, &mut size, pointer + 8));
    t.observe("type, start and size", (kind, base == pointer, size));
    see!(t, "past the mapping", cuMemsetD8_v2(pointer, 0, 1025));
    see!(t, "inside a mapping", cuMemFree_v2(pointer + 256));
    see!(t, "a mapping", cuMemFree_v2(pointer));
    see!(t, "twice", cuMemFree_v2(pointer));
}

fn lifetimes(t: &mut Trial) {
    let (scope, vulkan) = (Scope::primary(t), Exporter::of(t.cuda()));
    let buffer = vulkan.buffer(BYTES, false);
    vulkan.write(buffer, &[1, 2, 3, 4]);
    let (first, second) = (import(t, buffer.memory), import(t, buffer.memory));
    let [one, other] =
        [first, second].map(|memory| must!(t, cuExternalMemoryGetMappedBuffer(_, memory, &range(0, 16))));
    see!(t, "with a mapping left", cuDestroyExternalMemory(first));
    see!(t, "a mapping of destroyed memory", cuMemFree_v2(one));
    t.observe("the second import", scope.download::<u32>(other, 4));
}

fn bad_imports(t: &mut Trial) {
    let (_scope, vulkan) = (Scope::primary(t), Exporter::of(t.cuda()));
    let memory = vulkan.buffer(BYTES, false).memory;
    let fresh = || memory.description(vulkan.export_memory(memory).into_raw_fd());
    type Description = CUDA_EXTERNAL_MEMORY_HANDLE_DESC;
    status!(t, "no description", cuImportExternalMemory(_, null()));
    see!(t, "no answer", cuImportExternalMemory(null_mut(), &fresh()));
    status!(t, "no size", cuImportExternalMemory(_, &Description { size: 0, ..fresh() }));
    status!(t, "unknown flags", cuImportExternalMemory(_, &Description { flags: 2, ..fresh() }));
    status!(t, "reserved words", cuImportExternalMemory(_, &Description { reserved: [1; 16], ..fresh() }));
    for kind in [0, 2, 3, 4, 5, 6, 7, 99].map(CUexternalMemoryHandleType) {
        status!(t, format!("{kind:?}"), cuImportExternalMemory(_, &Description { r#type: kind, ..fresh() }));
    }
    status!(t, "descriptor -1", cuImportExternalMemory(_, &memory.description(-1)));
    status!(t, "a closed descriptor", cuImportExternalMemory(_, &memory.description(1000)));
    let (api, fd) = (Api::of(t), vulkan.export_memory(memory).into_raw_fd());
    let elsewhere =
        std::thread::spawn(move || call!(api, cuImportExternalMemory(_, &memory.description(fd))).err());
    t.observe("on a thread with no context", elsewhere.join().unwrap());
}

fn foreign_files(t: &mut Trial) {
    let _scope = Scope::primary(t);
    let (memory, file) =
        (Exporter::of(t.cuda()).buffer(BYTES, false).memory, File::open("/dev/null").unwrap());
    status!(t, "no memory", cuImportExternalMemory(_, &memory.description(file.as_raw_fd())));
    t.observe("the descriptor is still the program's", file.metadata().is_ok());
    // It may be closed already.
    std::mem::forget(file);
}

fn bad_buffers(t: &mut Trial) {
    let _scope = Scope::primary(t);
    let memory = import(t, Exporter::of(t.cuda()).buffer(BYTES, false).memory);
    for (label, description) in [
        ("empty", range(0, 0)),
        ("too long", range(0, BYTES + 1)),
        ("ending past the end", range(4096, BYTES)),
        ("starting at the end", range(BYTES, 256)),
        ("at an odd offset", range(3, 5)),
        ("at an offset of 16", range(16, 5)),
        ("flags", CUDA_EXTERNAL_MEMORY_BUFFER_DESC { flags: 1, ..range(0, 256) }),
        ("reserved words", CUDA_EXTERNAL_MEMORY_BUFFER_DESC { reserved: [1; 16], ..range(0, 256) }),
    ] {
        status!(t, label, cuExternalMemoryGetMappedBuffer(_, memory, &description));
    }
    status!(t, "no description", cuExternalMemoryGetMappedBuffer(_, memory, null()));
    see!(t, "no answer", cuExternalMemoryGetMappedBuffer(null_mut(), memory, &range(0, 256)));
}

fn levels_of(image: Image, count: u32) -> CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC {
    let [width, height] = image.size.map(|side| side as usize);
    let shape = CUDA_ARRAY3D_DESCRIPTOR {
        Width: width,
        Height: height,
        Depth: 0,
        Format: CU_AD_FORMAT_UNSIGNED_INT8,
        NumChannels: 4,
        Flags: CUDA_ARRAY3D_SURFACE_LDST,
    };
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC { arrayDesc: shape, numLevels: count, ..Default::default() }
}

fn map_levels(t: &Trial, image: Image, count: u32) -> CUmipmappedArray {
    must!(t, cuExternalMemoryGetMappedMipmappedArray(_, import(t, image.memory), &levels_of(image, count)))
}

fn array_copies(t: &mut Trial) {
    let (_scope, vulkan) = (Scope::primary(t), Exporter::of(t.cuda()));
    for dedicated in [false, true] {
        let image = vulkan.image([100, 60], 3, dedicated);
        let mipmap = map_levels(t, image, 3);
        for level in 0..3 {
            let (array, extent) = (must!(t, cuMipmappedArrayGetLevel(_, mipmap, level)), image.extent(level));
            let mut bytes = pattern(extent.iter().product());
            vulkan.write_level(image, level, &bytes);
            t.observe("CUDA reads what Vulkan wrote", read_array(t, array, extent) == bytes);
            write_array(t, array, [extent[0], 2, 1], &vec![9; 2 * extent[0]]);
            must!(t, cuCtxSynchronize());
            bytes[..2 * extent[0]].fill(9);
            t.observe("Vulkan reads what CUDA wrote, and the rest", vulkan.read_level(image, level) == bytes);
        }
        see!(t, "a mapping", cuMipmappedArrayDestroy(mipmap));
    }
}

/// A small image that holds [`pattern`], and its only level as a resource.
fn patterned(t: &Trial) -> (Image, CUDA_RESOURCE_DESC) {
    let image = Exporter::of(t.cuda()).image([20, 12], 1, false);
    let mut resource = CUDA_RESOURCE_DESC { resType: CU_RESOURCE_TYPE_ARRAY, ..Default::default() };
    resource.res.array.hArray = must!(t, cuMipmappedArrayGetLevel(_, map_levels(t, image, 1), 0));
    Exporter::of(t.cuda()).write_level(image, 0, &pattern(20 * 12 * 4));
    (image, resource)
}

fn run_on_texels(t: &Trial, kernel: &std::ffi::CStr, list: &mut [*mut c_void]) {
    let module = must!(t, cuModuleLoadData(_, ptx(IMAGE_KERNELS).as_ptr().cast()));
    let function = must!(t, cuModuleGetFunction(_, module, kernel.as_ptr()));
    must!(t, cuLaunchKernel(function, 1, 1, 1, 20, 12, 1, 0, NO_STREAM, list.as_mut_ptr(), null_mut()));
    must!(t, cuCtxSynchronize());
}

fn surfaces_and_textures(t: &mut Trial) {
    let (scope, vulkan) = (Scope::new(t), Exporter::of(t.cuda()));
    let (image, resource) = patterned(t);
    let sampler = CUDA_TEXTURE_DESC { flags: CU_TRSF_READ_AS_INTEGER, ..Default::default() };
    let texture = must!(t, cuTexObjectCreate(_, &resource, &sampler, null()));
    let (surface, out) = (must!(t, cuSurfObjectCreate(_, &resource)), scope.upload(&[0u32; 240]));
    run_on_texels(t, c"invert", &mut parameters![surface]);
    t.digest("Vulkan reads the surface's writes", &vulkan.read_level(image, 0));
    vulkan.write_level(image, 0, &pattern(1000)[40..]);
    run_on_texels(t, c"gather", &mut parameters![out, texture]);
    t.digest("the texture reads Vulkan's later writes", &scope.download::<u32>(out, 240));
}

fn handles_in_memory(t: &mut Trial) {
    let (scope, vulkan) = (Scope::new(t), Exporter::of(t.cuda()));
    let [(listed, resource), (other, other_resource)] = [patterned(t), patterned(t)];
    let list = scope.upload(&[resource, other_resource].map(|one| must!(t, cuSurfObjectCreate(_, &one))));
    run_on_texels(t, c"invert_listed", &mut parameters![list]);
    t.digest("the image that was written", &vulkan.read_level(listed, 0));
    t.digest("the other", &vulkan.read_level(other, 0));
}

type Change = fn(&mut CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC);

/// Maps an image with each change to its description.
fn map_changed(t: &mut Trial, changes: &[(&str, Change)]) {
    let _scope = Scope::primary(t);
    let image = Exporter::of(t.cuda()).image([64, 64], 1, false);
    let memory = import(t, image.memory);
    for (label, change) in changes {
        let mut description = levels_of(image, 1);
        change(&mut description);
        status!(t, label, cuExternalMemoryGetMappedMipmappedArray(_, memory, &description));
    }
    status!(t, "no description", cuExternalMemoryGetMappedMipmappedArray(_, memory, null()));
}

fn bad_arrays(t: &mut Trial) {
    map_changed(
        t,
        &[
            ("three channels", |it| it.arrayDesc.NumChannels = 3),
            ("unknown flags", |it| it.arrayDesc.Flags = 1 << 20),
            ("reserved words", |it| it.reserved[0] = 1),
            ("a colour attachment", |it| it.arrayDesc.Flags |= CUDA_ARRAY3D_COLOR_ATTACHMENT),
        ],
    );
}

fn array_extremes(t: &mut Trial) {
    map_changed(
        t,
        &[
            ("no width", |it| it.arrayDesc.Width = 0),
            ("larger than the memory", |it| it.arrayDesc.Height = 16384),
            ("past the end", |it| it.offset = 1 << 30),
        ],
    );
}

fn null_handles(t: &mut Trial) {
    let (_scope, none) = (Scope::primary(t), CUexternalMemory::NULL);
    let levels = levels_of(Exporter::of(t.cuda()).image([64, 64], 1, false), 1);
    status!(t, "null", cuExternalMemoryGetMappedBuffer(_, none, &range(0, 256)));
    status!(t, "null", cuExternalMemoryGetMappedMipmappedArray(_, none, &levels));
    see!(t, "null", cuDestroyExternalMemory(none));
}
