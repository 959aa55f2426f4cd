//! Texture instructions. Each is a call to a routine of `library/texture.c`.

use super::Instruction;
use crate::abi::texture::Flags;
use crate::error::{Error, Result};
use crate::ir::{Builder, Half, Rounding, Space, Type, Value, Values};
use crate::library;
use crate::syntax::Operand;
use crate::syntax::PtxType::{self, *};

#[derive(Clone, Copy)]
struct Geometry {
    /// What the names of its routines end in. A line is a plane of one row.
    shape: &'static str,
    /// How many coordinates it takes, apart from a layer.
    axes: usize,
    layered: bool,
}

impl Geometry {
    fn take(i: &mut Instruction) -> Result<Self> {
        if i.flag("2dms") || i.flag("a2dms") {
            return Err(Error::unsupported(
                "multisampled textures are not supported, and CUDA can't make one",
            ));
        }
        let (shape, axes, layered) = i.required(&[
            ("1d", ("2d", 1, false)),
            ("2d", ("2d", 2, false)),
            ("3d", ("3d", 3, false)),
            ("cube", ("cube", 3, false)),
            ("a1d", ("2d", 1, true)),
            ("a2d", ("2d", 2, true)),
            ("acube", ("cube", 3, true)),
        ])?;
        Ok(Self { shape, axes, layered })
    }
}

/// An operand `[handle, {layer, coordinates}]`.
pub struct Target {
    pub handle: Value,
    geometry: Geometry,
    layer: Value,
    coordinates: Values,
}

impl Target {
    /// Takes the geometry too.
    pub fn take(b: &Builder, i: &mut Instruction, index: usize, ty: PtxType) -> Result<Self> {
        let geometry = Geometry::take(i)?;
        let (handle, vector) = match bracketed(i, index)? {
            [handle, vector] => (read_handle(b, i, handle)?, i.elements(vector)),
            [_, _, _] => return Err(Error::unsupported("samplers apart from textures are not supported")),
            _ => return Err(i.invalid("needs a handle and coordinates in brackets")),
        };
        let (layer, rest) = match &vector[..] {
            [layer, rest @ ..] if geometry.layered => (i.read_operand(layer, U32)?, rest),
            all => (b.u32(0), all),
        };
        Ok(Self { handle, geometry, layer, coordinates: leading(b, i, rest, ty, geometry.axes)? })
    }

    /// Integer coordinates as a column, a row and a slice.
    pub fn texel_position(&self) -> [Value; 3] {
        [self.coordinates[0], self.coordinates[1], self.coordinates.get(2).copied().unwrap_or(self.layer)]
    }

    /// An operand with a value for each axis.
    fn per_axis(&self, b: &Builder, i: &mut Instruction, index: usize, ty: PtxType) -> Result<Values> {
        let operand = i.operand(index)?;
        leading(b, i, &i.elements(operand), ty, self.geometry.axes)
    }

    /// The operands from `index` on. Gives the offsets, if any, a byte each. Only their low `bits` count.
    fn offsets(&self, b: &Builder, i: &mut Instruction, index: usize, bits: u32) -> Result<Value> {
        let next = i.syntax.operands.get(index);
        let has_offsets =
            next.is_some_and(|next| matches!(next, Operand::Vector(_)) || i.elements(next).len() > 1);
        // No sampler of CUDA's compares depths, so NVIDIA's hardware ignores the depth that may follow.
        let depth = index + usize::from(has_offsets);
        if depth < i.operand_count() {
            i.read(depth, F32)?;
        }
        let offsets = if has_offsets { self.per_axis(b, i, index, S32)? } else { Values::new() };
        Ok(offsets
            .iter()
            .rfold(b.u32(0), |all, &offset| b.or(b.shl(all, 8), b.and(b.field(offset, 0, bits, true), 0xff))))
    }

    fn sample_at(&self, b: &Builder, offsets: Value, level: Value) -> Result<Values> {
        let detail = library::call(b, "biased_detail", &[self.handle, level])?[0];
        self.call(b, "sample", &[self.layer, offsets, detail])
    }

    /// Calls the routine `family_shape`.
    fn call(&self, b: &Builder, family: &str, more: &[Value]) -> Result<Values> {
        let args = [&[self.handle][..], &self.coordinates, more].concat();
        library::call(b, &format!("{family}_{}", self.geometry.shape), &args)
    }
}

fn bracketed<'i, 's>(i: &mut Instruction<'i, '_, 's, '_>, index: usize) -> Result<&'i [Operand<'s>]> {
    match i.operand(index)? {
        Operand::Brackets(inner) => Ok(inner),
        _ => Err(i.invalid(format_args!("needs brackets as operand {}", index + 1))),
    }
}

/// The first `count` elements of a vector, which may be padded, and a zero for a line's row.
fn leading(
    b: &Builder,
    i: &mut Instruction,
    elements: &[Operand],
    ty: PtxType,
    count: usize,
) -> Result<Values> {
    let elements = elements.get(..count).ok_or_else(|| i.invalid("has too few coordinates"))?;
    elements
        .iter()
        .map(|element| i.read_operand(element, ty))
        .chain((count == 1).then(|| Ok(b.u32(0))))
        .collect()
}

/// A module's reference is a descriptor itself. A parameter holds a handle, as a register does.
fn read_handle(b: &Builder, i: &mut Instruction, operand: &Operand) -> Result<Value> {
    match i.place(operand)? {
        Some(place) if place.space != Space::Global => Ok(b.load(place.space, Type::I64, place.address)),
        _ => i.read_operand(operand, U64),
    }
}

/// Takes the type of the result, which has four channels.
fn result_type(i: &mut Instruction) -> Result<PtxType> {
    match (i.lanes(), i.ty()?) {
        (4, ty @ (U32 | S32 | F32 | F16)) | (2, ty @ F16x2) => Ok(ty),
        _ => Err(i.invalid("must give four channels")),
    }
}

fn write_texel(b: &Builder, i: &mut Instruction, ty: PtxType, texel: &[Value]) -> Result<()> {
    let mut destination = i.operand(0)?;
    if let Operand::Pair(pair) = destination {
        // No array is sparse, so every texel is resident.
        i.write_operand(&pair[1], Pred, b.bool(true))?;
        destination = &pair[0];
    }
    let single = Half { bfloat: false, pair: false };
    let half = |&channel: &Value| b.narrow_to_half(single, b.bitcast(channel, Type::F32), Rounding::Nearest);
    let (ty, values): (_, Values) = match ty {
        F16 => (B16, texel.iter().map(half).collect()),
        F16x2 => (B32, texel.chunks(2).map(|pair| b.or(half(&pair[0]), b.shl(half(&pair[1]), 16))).collect()),
        _ => (B32, texel.into()),
    };
    i.write_vector(destination, ty, &values)
}

pub fn tex(b: &Builder, i: &mut Instruction) -> Result<()> {
    // How many operands choose the level.
    let level_operands = i.choice(&[("base", 0), ("level", 1), ("grad", 2)]).unwrap_or(0);
    let (result, coordinate) = (result_type(i)?, i.ty_among(&[S32, F32])?);
    let target = Target::take(b, i, 1, coordinate)?;
    let offsets = target.offsets(b, i, 2 + level_operands, 4)?;
    let texel = match (coordinate, level_operands) {
        (S32, 0 | 1) if target.geometry.shape != "cube" => {
            let level = if level_operands == 1 { i.read(2, S32)? } else { b.u32(0) };
            target.call(b, "fetch", &[target.layer, offsets, level])?
        }
        (S32, _) => return Err(i.unsupported()),
        (_, 0) => target.call(b, "sample", &[target.layer, offsets, b.u32(0)])?,
        (_, 1) => target.sample_at(b, offsets, i.read(2, F32)?)?,
        _ => {
            let gradients = [&target.per_axis(b, i, 2, F32)?[..], &target.per_axis(b, i, 3, F32)?].concat();
            if target.geometry.shape == "2d" {
                target.call(b, "sample_gradients", &[&gradients[..], &[target.layer, offsets]].concat())?
            } else {
                target.sample_at(b, offsets, target.call(b, "level_of_detail", &gradients)?[0])?
            }
        }
    };
    write_texel(b, i, result, &texel)
}

pub fn tld4(b: &Builder, i: &mut Instruction) -> Result<()> {
    let channel = b.u32(i.required(&[("r", 0), ("g", 1), ("b", 2), ("a", 3)])?);
    let (result, coordinate) = (result_type(i)?, i.ty_among(&[F32])?);
    let target = Target::take(b, i, 1, coordinate)?;
    if target.geometry.axes == 1 || target.geometry.shape == "3d" {
        return Err(i.invalid("gathers only from planes and cubes"));
    }
    let offsets = target.offsets(b, i, 2, 6)?;
    write_texel(b, i, result, &target.call(b, "gather", &[target.layer, offsets, channel])?)
}

/// In the order of `enum Query` in the library.
const QUERIES: [&str; 6] =
    ["width", "height", "depth", "array_size", "num_mipmap_levels", "normalized_coords"];

/// `txq` and `suq`.
pub fn query(b: &Builder, i: &mut Instruction) -> Result<()> {
    let level = if i.flag("level") { i.read(2, S32)? } else { b.u32(0) };
    let query =
        i.take(|word| QUERIES.iter().position(|&query| query == word)).ok_or_else(|| i.unsupported())? as u32;
    let ty = i.ty_among(&[B32])?;
    let [handle] = bracketed(i, 1)? else { return Err(i.invalid("needs a handle in brackets")) };
    let answer = library::call(b, "texture_query", &[read_handle(b, i, handle)?, b.u32(query), level])?[0];
    i.write(ty, answer)
}

/// An object is no reference.
pub fn istypep(b: &Builder, i: &mut Instruction) -> Result<()> {
    let (ty, handle) = (i.ty_among(&[TexRef, SamplerRef, SurfRef])?, i.read(1, U64)?);
    let wanted = match ty {
        TexRef => Flags::REFERENCE,
        SurfRef => Flags::REFERENCE | Flags::SURFACE,
        _ => return i.write(Pred, b.bool(false)),
    };
    let flags = library::call(b, "texture_flags", &[handle])?[0];
    i.write(Pred, b.eq(b.and(flags, (Flags::REFERENCE | Flags::SURFACE).bits()), wanted.bits()))
}
