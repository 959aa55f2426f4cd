// Weighted sums of texels, which drop and round the bits that NVIDIA's hardware does. docs/textures.md has the rules.
#pragma once

#include "texture.h"

typedef long long i64;

// Positions and weights have 8 bits of fraction.
enum { ONE = 256 };

// A texel that was not read is negative zero, which changes no sum.
enum : u32 { SIGN = 0x80000000, WEIGHTLESS = SIGN, INFINITE = 0x7f800000 };

// Up to four texels of one slice of one level, as `read_texel` gives them.
typedef struct {
  u32x4 texel[4];
  i32x4 weight;
} Quad;

typedef struct {
  // The sum in floats. It is exact for normalised integers, and has any infinity, NaN or sign of zero.
  f32x4 rough;
  // The sum of other formats, in units that `scale` sets.
  i64 fixed[4];
  // The greatest biased exponent so far plus one, rounded up to a multiple of four. Past 256 if a texel wasn't finite.
  i32x4 scale;
} Blend;

#define NO_TEXELS (Blend){-0.f, {}, 0}

INLINE Blend only(u32x4 texel) { return (Blend){(f32x4)texel, {}, 0}; }

// The last of two or four channels is alpha, which is linear.
INLINE bool is_srgb_colour(Format format, int channel) {
  return format.flags & SRGB && (channel == 0 || (channel < 3 && format.texel_bytes == 4));
}

INLINE bool is_rough_enough(Format format) { return format.encoding >= UNORM && !(format.flags & SRGB); }

// How many bits of a quad's floats count, from the top of its largest.
INLINE int kept_bits(Format format) { return format.flags & SRGB ? 8 : format.channel_bits == 16 ? 15 : 28; }

INLINE Blend add_quad(Format format, Blend blend, Quad quad) {
  EACH(corner, 4) {
    float weight = mul(quad.weight[corner], 1.f / ONE);
    EACH(c, 4) blend.rough[c] = mad(as_float(quad.texel[corner][c]), weight, blend.rough[c]);
  }
  if (is_rough_enough(format)) return blend;

  bool is_integer = format.encoding < FLOAT;
  // Unsigned words are moved into the range of signed ones, and `total` moves their sum back.
  u32 flip = format.encoding == UNSIGNED ? SIGN : 0;
  float stretch = as_float((125 + kept_bits(format)) << 23);
  EACH(c, 4) {
    int largest = 0;
    EACH(corner, 4) largest = max(largest, quad.texel[corner][c] & ~SIGN);
    // The lowest bit of a value on the sRGB curve adds one to its exponent.
    int top = is_integer ? 127 : max((largest >> 23) + (largest & (format.flags & SRGB ? 1 : 0)), 1);
    i64 sum = 0;
    EACH(corner, 4) {
      u32 texel = quad.texel[corner][c];
      int cut = __nvvm_f2i_rz_ftz(mul(mul(as_float(texel), as_float((255 - top) << 23)), stretch));
      sum += (i64)(is_integer ? (int)(texel ^ flip) : cut) * quad.weight[corner];
    }
    int scale = max(blend.scale[c], (top + 4 + (top == 255)) & -4);
    blend.fixed[c] = (blend.fixed[c] >> min(scale - blend.scale[c], 63)) + (sum * 8 >> min(scale - 1 - top, 63));
    blend.scale[c] = scale;
  }
  return blend;
}

// One channel's float. A single is rounded, with ties away from zero, and one that is to be a half is cut.
INLINE u32 to_float(Format format, float rough, i64 fixed, int scale) {
  if (scale > 256) return rough == rough ? as_bits(rough) : ~SIGN;
  if (fixed == 0) return as_bits(rough) == SIGN ? SIGN : 0;
  u64 size = __builtin_llabs(fixed);
  int zeros = __builtin_clzll(size), exponent = scale + 52 - zeros - kept_bits(format);
  u32 digits = ((u32)(size << zeros >> 39) + (format.channel_bits == 32)) >> 1;
  return (fixed < 0 ? SIGN : 0) | (exponent > 0 ? ((exponent - 1) << 23) + digits : 0);
}

// The sum, in the form that its texels had.
INLINE u32x4 total(Format format, Blend blend) {
  u32x4 sum = (u32x4)blend.rough;
  if (is_rough_enough(format)) return sum;
  EACH(c, 4) {
    if (format.encoding < FLOAT) {
      // Narrow integers are rounded, and words are rounded down.
      sum[c] = (blend.fixed[c] + (format.channel_bits < 32 ? 4 * ONE : 0)) >> 11 ^ (format.encoding == UNSIGNED ? SIGN : 0);
    } else if (format.encoding == FLOAT || is_srgb_colour(format, c)) {
      sum[c] = to_float(format, blend.rough[c], blend.fixed[c], blend.scale[c]);
    }
  }
  return sum;
}
