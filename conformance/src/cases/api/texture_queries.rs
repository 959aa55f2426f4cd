//! What `txq`, `suq` and `istypep` tell.

use std::ptr::null;

use cuda_types::*;

use super::array::{SURFACE, array};
use super::sampling::*;
use super::support::*;
use super::texture::{of_linear, of_pitched};
use super::texture_reads::between_levels;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![texture_sizes, surface_sizes, kinds]
}

const GEOMETRIES: [Geometry; 7] = [LINE, PLANE, VOLUME, LINES, PLANES, CUBE, CUBES];
const SIZES: &str = "txq.width.b32 d0, [t];  txq.height.b32 d1, [t];  txq.depth.b32 d2, [t];";

fn texture_sizes(t: &mut Trial) {
    let bench = Bench::new(t);
    let pointer = bench.scope.upload(&[0_u8; 4096]);
    let mut images = GEOMETRIES.map(|geometry| bench.image(t, geometry, FLOAT4)).to_vec();
    let described = Geometry { extent: [64, 20, 9], ..VOLUME }.describe(FLOAT4);
    let levels = bench.levels(t, described, 6, |_, bytes| vec![0; bytes]);
    images.extend([
        of_linear(pointer, (CU_AD_FORMAT_HALF, 2), 100),
        of_pitched(pointer, (CU_AD_FORMAT_SIGNED_INT8, 1), [5, 3, 32]),
        levels,
    ]);
    let sampler = between_levels(FILTERS[0], FILTERS[0], 0);
    for (index, image) in images.iter().enumerate() {
        let texture =
            must!(t, cuTexObjectCreate(_, image, &CUDA_TEXTURE_DESC { flags: 0, ..sampler }, null()));
        t.observe(index, bench.run(SIZES, texture, &[[0; 16]]));
    }
    let texture = must!(t, cuTexObjectCreate(_, &levels, &sampler, null()));
    let text = SIZES.replace("txq", "txq.level").replace("[t]", "[t], r0");
    t.observe("levels", bench.run(&text, texture, &grid(&[0, 1, 4, 5], &[0], &[0])));
}

fn surface_sizes(t: &mut Trial) {
    let bench = Bench::new(t);
    for geometry in GEOMETRIES {
        let image = bench.image(t, Geometry { flags: geometry.flags | SURFACE, ..geometry }, FLOAT4);
        let surface = must!(t, cuSurfObjectCreate(_, &image));
        t.observe(geometry.name, bench.run(&SIZES.replace("txq", "suq"), surface, &[[0; 16]]));
    }
}

fn kinds(t: &mut Trial) {
    let scope = Scope::primary(t);
    let source = ptx(".global .texref image;  .global .surfref canvas;
        .entry classify(.param .u64 out) {
            .reg .u64 o, t;  .reg .u32 is<4>;  .reg .pred p;
            mov.u64 t, image;
            istypep.texref p, t;  selp.u32 is0, 1, 0, p;  istypep.surfref p, t;  selp.u32 is1, 1, 0, p;
            mov.u64 t, canvas;
            istypep.texref p, t;  selp.u32 is2, 1, 0, p;  istypep.surfref p, t;  selp.u32 is3, 1, 0, p;
            ld.param.u64 o, [out];  st.global.v4.u32 [o], {is0, is1, is2, is3};
        }");
    let module = must!(t, cuModuleLoadData(_, source.as_ptr().cast()));
    let (out, array) = (scope.upload(&[9_u32; 4]), array(t, [4, 4, 0], SURFACE));
    let image = must!(t, cuModuleGetTexRef(_, module, c"image".as_ptr()));
    must!(t, cuTexRefSetArray(image, array, CU_TRSA_OVERRIDE_FORMAT));
    must!(t, cuSurfRefSetArray(must!(t, cuModuleGetSurfRef(_, module, c"canvas".as_ptr())), array, 0));
    let classify = must!(t, cuModuleGetFunction(_, module, c"classify".as_ptr()));
    scope.launch(classify, 1, NO_STREAM, &mut parameters![out]);
    t.observe("a texture and a surface, as each", scope.download::<u32>(out, 4));
}
