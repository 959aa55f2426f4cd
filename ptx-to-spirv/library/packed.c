// One texel of a packed format, as the plain channels that its descriptor states. Where BC1 to BC5 leave the
// rounding open, it is that of NVIDIA's hardware.

#include "texture.h"

typedef u64 u64x2 __attribute__((ext_vector_type(2)));
typedef const GLOBAL u32 *Table;

// ---- BC1 to BC5 ----

// Two colours of 5:6:5 bits, and two more between them. BC1 may have one between, and transparent black.
INLINE u32x4 colour(u64 block, u32 place, bool may_cut_out) {
  u32 ends[2] = {block & 0xffff, block >> 16 & 0xffff}, choice = block >> (32 + 2 * place) & 3;
  bool has_middle = may_cut_out && ends[0] <= ends[1];
  u32 near = choice & 1 ? ends[1] : ends[0], far = choice < 2 ? near : choice & 1 ? ends[0] : ends[1];
  u32x2 a = {near >> 11, near & 31}, b = {far >> 11, far & 31};
  u32x2 red_blue = has_middle ? (a + b) * 33 >> 3 : (2 * a + b) * 22 >> 3;
  int green = (near >> 5 & 63) * 65 >> 4, step = ((far >> 5 & 63) * 65 >> 4) - green;
  green = (256 * green + step / 4 + step * (has_middle ? 128 : 80) + 128) >> 8;
  return has_middle && choice == 3 ? 0 : (u32x4){red_blue.x, green, red_blue.y, 255};
}

// Two bytes and six values between them, or four and both extremes. Gives 16 bits, or the 8 of BC3's alpha.
INLINE u32 ramp(u64 block, u32 place, bool is_signed, bool is_alpha) {
  int first = is_signed ? (signed char)block : (u8)block, last = is_signed ? (signed char)(block >> 8) : (u8)(block >> 8);
  int most = is_alpha ? 255 : is_signed ? 32767 : 65535;
  u32 choice = block >> (16 + 3 * place) & 7;
  bool has_six = first > last;
  if (!has_six && choice >= 6) return choice == 7 ? most : is_signed ? -most : 0;
  // Each value is one, two or four steps from one of the ends.
  bool from_last = (has_six ? 0xd2 : 0x32) >> choice & 1;
  int steps = (has_six ? 0x12442100 : 0x122100) >> 4 * choice & 15;
  int start = max(from_last ? last : first, -127), span = max(from_last ? first : last, -127) - start;
  int step = span * (has_six ? 36 : 48);
  if (is_alpha) return start + ((steps * (step + (span >> 3)) + 128) >> 8);
  return (is_signed ? start * 258 + (start >= 64) - (start <= -64) : start * 257) + steps * step;
}

// ---- BC6H and BC7 ----

// Up to 32 bits of a block.
INLINE u32 field(u64x2 block, u32 start, u32 length) {
  u64 from = start >= 64 ? block.y >> (start - 64) : block.x >> start | block.y << 1 << (63 - start);
  return from & ((1ull << length) - 1);
}

// Which of a block's lines of colours a texel is on, and which texels have an index that is one bit shorter.
typedef struct {
  u32 subset, anchors;
} Part;

INLINE Part part_at(Table tables, u32 subsets, u32 partition, u32 place) {
  if (subsets == 1) return (Part){0, 1};
  Table entry = tables + 2 * (64 * (subsets - 2) + partition);
  return (Part){entry[0] >> 2 * place & 3, entry[1]};
}

// The far end's share, out of 64, by the texel's index among those that start at `start`.
INLINE int weight_at(u64x2 block, u32 start, u32 bits, u32 anchors, u32 place) {
  u32 index = field(block, start + bits * place - __builtin_popcount(anchors & ((1 << place) - 1)), bits - (anchors >> place & 1));
  return (index * (bits == 2 ? 5461 : bits == 3 ? 2341 : 1092) + 128) >> 8;
}

INLINE int between(int near, int far, int weight) { return (near * (64 - weight) + far * weight + 32) >> 6; }

INLINE u32x4 bc7(Table tables, u64x2 block, u32 place) {
  if ((u8)block.x == 0) return 0;
  u32 mode = __builtin_ctz(block.x);
// A hexadecimal digit for each mode, from the last to the first.
#define BY_MODE(digits) (digits >> 4 * mode & 15)
  u32 subsets = BY_MODE(0x21112323), partition_bits = BY_MODE(0x60006664), turn_bits = BY_MODE(0x00220000);
  u32 colour_bits = BY_MODE(0x57757564), alpha_bits = BY_MODE(0x57860000), low_bits = BY_MODE(0x42004026);
  u32 index_bits = BY_MODE(0x24222233), other_index_bits = BY_MODE(0x00230000);
  u32 header = field(block, mode + 1, 6), ends = 2 * subsets;
  Part part = part_at(tables, subsets, header & ((1 << partition_bits) - 1), place);

  u32 colours = mode + 1 + partition_bits + turn_bits + (mode == 4);
  u32 lows = colours + ends * (3 * colour_bits + alpha_bits), indices = lows + low_bits;
  int weight = weight_at(block, indices, index_bits, part.anchors, place);
  int other = turn_bits ? weight_at(block, indices + 16 * index_bits - 1, other_index_bits, 1, place) : weight;
  bool swapped = mode == 4 && header & 4;
  // Each end may have one more bit for all its channels. In mode 1 the two ends share it.
  u32 low = mode == 1 ? field(block, lows + part.subset, 1) * 3 : field(block, lows + 2 * part.subset, 2);

  u32x4 texel;
  EACH(c, 4) {
    u32 bits = c < 3 ? colour_bits : alpha_bits;
    u32 both = field(block, colours + c * ends * colour_bits + 2 * part.subset * bits, 2 * bits);
    u32x2 pair = {both & ((1 << bits) - 1), both >> bits};
    if (low_bits) pair = pair << 1 | (u32x2){low & 1, low >> 1}, bits++;
    pair = pair << (8 - bits);
    pair |= pair >> bits;
    texel[c] = c == 3 && !alpha_bits ? 255 : between(pair.x, pair.y, (c == 3) != swapped ? other : weight);
  }
  u32 turn = turn_bits ? header & 3 : 0;
  return turn == 0 ? texel : turn == 1 ? texel.wyzx : turn == 2 ? texel.xwzy : texel.xywz;
}

INLINE int extend(u32 value, u32 bits) { return (int)(value << (32 - bits)) >> (32 - bits); }

// An end of `bits`, stretched over 16.
INLINE int stretch(u32 end, u32 bits, bool is_signed) {
  int value = is_signed ? extend(end, bits) : end & ((1 << bits) - 1), size = __builtin_abs(value);
  int most = (1 << (bits - is_signed)) - 1;
  size = bits == 16 || size == 0 ? size : size >= most ? 0xffff >> is_signed : ((size << 16) + 0x8000) >> bits;
  return value < 0 ? -size : size;
}

// Gives half floats.
INLINE u32x4 bc6h(Table tables, u64x2 block, u32 place, bool is_signed) {
  u32 code = block.x & 31, mode = code & 2 ? (code & 1 ? 10 : 2) + (code >> 2) : code & 1;
  if (mode >= 14) return 0;
  Table layout = tables + PARTITION_WORDS + mode * LAYOUT_WORDS;
  // Each channel's four ends, of 16 bits each, are scattered in runs.
  u64 scattered[3] = {};
  u32 widths = *layout++, start = mode < 2 ? 2 : 5;
  for (u32 run; (run = *layout++); start += (u8)run) {
    u64 bits = (u64)field(block, start, (u8)run) << (run >> 8 & 63);
    EACH(c, 3) scattered[c] |= run >> 16 == (u32)c ? bits : 0;
  }
  bool is_split = mode < 10;
  Part part = part_at(tables, is_split ? 2 : 1, field(block, 77, 5), place);
  int weight = weight_at(block, is_split ? 82 : 65, is_split ? 3 : 4, part.anchors, place);

  u32x4 texel = 0;
  EACH(c, 3) {
    u32 bits = (u8)widths, step_bits = (u8)(widths >> 8 * (c + 1));
    u32 first = (u16)scattered[c], pair = scattered[c] >> 32 * part.subset;
    u32 near = (u16)pair, far = pair >> 16;
    // Narrower ends are steps from the first.
    if (step_bits < bits) near = part.subset ? first + extend(near, step_bits) : first, far = first + extend(far, step_bits);
    int value = between(stretch(near, bits, is_signed), stretch(far, bits, is_signed), weight);
    u32 size = __builtin_abs(value) * 31 >> (6 - is_signed);
    texel[c] = size | (value < 0 && size ? 0x8000 : 0);
  }
  return texel;
}

// `place` counts along the block's rows. A table follows the descriptor's curve for BC6H and BC7.
u32x4 unpack(Texture t, u32x4 words, u64 address, u32 place) {
  Format format = __builtin_bit_cast(Format, words);
  enum Packing kind = packing(format);
  if (kind == RGB10_A2) {
    u32 word = *(const GLOBAL u32 *)address;
    u32x4 tens = (u32x4){word, word >> 10, word >> 20} & 1023;
    return tens << 6 | tens >> 4 | (u32x4){0, 0, 0, (word >> 30) * 0x5555};
  }
  bool is_signed = format.encoding == SNORM;
  u64x2 block = {*(const GLOBAL u64 *)address};
  if (block_bytes(kind) == 16) block.y = *(const GLOBAL u64 *)(address + 8);
  Table tables = curve(t) + (format.flags & SRGB ? 256 : 0);
  if (kind == BC7) return bc7(tables, block, place);
  if (kind >= BC6H) return bc6h(tables, block, place, kind == SIGNED_BC6H);
  u32 first = ramp(block.x, place, is_signed, kind == BC3);
  if (kind >= BC4) return (u32x4){first, kind == BC5 ? ramp(block.y, place, is_signed, false) : 0};
  u32x4 texel = colour(kind == BC1 ? block.x : block.y, place, kind == BC1);
  if (kind != BC1) texel.w = kind == BC2 ? (block.x >> 4 * place & 15) * 17 : first;
  return texel;
}
