// Finding and formatting the texels of surfaces, and answering `txq` and `suq`.

#include "texture.h"

// Where an access of `bytes` at byte `x` of a row goes. Null if that is outside, and isn't to be clamped.
u64 surface_address(Texture surface, int x, int y, int z, int bytes, u32 clamps) {
  Level level = surface->level[0];
  int last[3] = {(level.extent.w & -bytes) - bytes, level.extent[1] - 1, level.extent[2] - 1};
  // Layers have no sign.
  if (z < 0 && surface->format.flags & (LAYERED | CUBE)) z = last[2] + 1;
  int at[3] = {clamp(x, 0, last[0]), clamp(y, 0, last[1]), clamp(z, 0, last[2])};
  bool inside = clamps | ((x == at[0]) & (y == at[1]) & (z == at[2]));
  return inside && last[0] >= 0 ? row_address(level, at[1], at[2]) + (u32)(at[0] & -bytes) : 0;
}

u32 surface_texel_bytes(Texture surface) { return surface->format.texel_bytes; }
u32 surface_is_signed(Texture surface) { return surface->format.encoding == SIGNED; }
u32 texture_flags(Texture texture) { return texture->format.flags; }

INLINE u16 half_towards_zero(float x) {
  u16 half;
  __asm__("cvt.rz.f16.f32 %0, %1;" : "=h"(half) : "f"(x));
  return half;
}

// A fraction as so many bits of magnitude. NVIDIA's hardware cuts it to four more, and a tie goes towards zero.
INLINE int fraction_in(u32 bits, u32 value, bool is_signed) {
  float x = as_float(value) == as_float(value) ? as_float(value) : 0;
  u32 cut = __nvvm_f2i_rz_ftz(mul(__nvvm_fmin_ftz_f(__builtin_fabsf(x), 1), 16 << bits));
  int size = (((u64)cut << bits) - cut + (8 << bits) - 1) >> (bits + 4);
  return x >= 0 ? size : is_signed ? -size : 0;
}

// One channel in a format of 8 or 16 bits.
INLINE u32 narrow(Format format, u32 value) {
  u32 most = (1 << format.channel_bits) - 1;
  switch (format.encoding) {
    case UNSIGNED: return value < most ? value : most;
    case SIGNED: return clamp(value, ~(most / 2), most / 2) & most;
    case UNORM: return fraction_in(format.channel_bits, value, false);
    case SNORM: return fraction_in(format.channel_bits - 1, value, true) & most;
    default: return half_towards_zero(as_float(value));
  }
}

void surface_store(Texture surface, u64 address, u32 r, u32 g, u32 b, u32 a) {
  Format format = surface->format;
  u32x4 channels = {r, g, b, a};
  if (packing(format) == RGB10_A2) {
    // Alpha goes by way of ten bits and then four.
    u32 word = (u32)((fraction_in(10, a, false) >> 6) + 2) / 5 << 30;
    EACH(c, 3) word |= fraction_in(10, channels[c], false) << 10 * c;
    *(GLOBAL u32 *)address = word;
    return;
  }
  for (u32 left = surface->channels; left > 0; left--) {
    if (format.channel_bits == 32) *(GLOBAL u32 *)address = channels.x;
    else if (format.channel_bits == 16) *(GLOBAL u16 *)address = narrow(format, channels.x);
    else *(GLOBAL u8 *)address = narrow(format, channels.x);
    channels = channels.yzww;
    address += format.channel_bits / 8;
  }
}

// In the order of `frontend::texture::QUERIES`.
enum Query { WIDTH, HEIGHT, DEPTH, ARRAY_SIZE, LEVELS, IS_NORMALISED };

// As on NVIDIA's hardware, the layers are the size along the first axis that the texture itself lacks.
u32 texture_query(Texture t, enum Query query, u32 index) {
  if (index >= t->levels) return 0;
  u32 flags = t->format.flags;
  u32x4 extent = t->level[index].extent;
  u32 slices = flags & CUBE && !(flags & SURFACE) ? extent.z / 6 : extent.z;
  switch (query) {
    case WIDTH: return extent.x;
    case HEIGHT: return !(flags & LINE) ? extent.y : flags & LAYERED ? slices : !(flags & (BUFFER | SURFACE));
    case DEPTH: return !(flags & LINE) && (flags & (VOLUME | LAYERED) || slices > 1) ? slices : 0;
    case ARRAY_SIZE: return flags & LAYERED ? slices : 0;
    case LEVELS: return t->levels;
    case IS_NORMALISED: return flags & NORMALISED;
  }
}
