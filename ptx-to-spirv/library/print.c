// `printf` and `assert`: each posts a message, which the driver formats. See `abi::Fifo`.
// No thread ever waits for another here.

#include "device.h"

// The offsets of `abi::Fifo`'s fields.
enum { CAPACITY = 0, LONG_BYTES = 4, TAKEN = 8, CLAIMED = 128, PLACED = 132, LOST = 136, RING = 256 };
// `abi::Message` and `abi::Item`.
enum Message { PRINT = 1, ASSERT };
enum Item { NUMBER, TEXT };

INLINE u64 fifo(void) {
    u64 address;
    __asm__("mov.u64 %0, %%fifo;" : "=l"(address));
    return address;
}

// A message is composed twice: with no room, to measure it, and then in the ring.
typedef struct {
    u32 start, room, length;
} Writer;

INLINE u64 in_ring(u32 position) { return fifo() + RING + 4 * (position & (setting(fifo() + CAPACITY) - 1)); }

INLINE void put(Writer* writer, u32 word) {
    if (writer->length < writer->room) store(in_ring(writer->start + writer->length), word);
    writer->length++;
}

INLINE void put_number(Writer* writer, u32 low, u32 high) {
    put(writer, NUMBER);
    put(writer, low);
    put(writer, high);
}

// With a limit, the text need not end in NUL.
INLINE void put_text(Writer* writer, const unsigned char* text, u32 limit) {
    put(writer, TEXT);
    for (u32 index = 0, word = 0, byte = 1; byte != 0; index++) {
        byte = index < limit ? text[index] : 0;
        word |= byte << index % 4 * 8;
        if (byte == 0 || index % 4 == 3) put(writer, word), word = 0;
    }
}

// Gives a measured message its room in the ring, if there is any.
INLINE bool claim(Writer* writer) {
    // A claim can be taken back, unlike a place, so the ring has no holes.
    u32 length = writer->length, taken = load(fifo() + TAKEN);
    __nvvm_membar_gl();
    if (fetch_add(fifo() + CLAIMED, length) + length - taken > setting(fifo() + CAPACITY)) {
        fetch_add(fifo() + CLAIMED, -length);
        fetch_add(fifo() + LOST, 1);
        return false;
    }
    *writer = (Writer){fetch_add(fifo() + PLACED, length), length, 1};
    return true;
}

INLINE void publish(Writer* writer, enum Message message) {
    __nvvm_membar_gl();
    store(in_ring(writer->start), writer->room << 2 | message);
}

// Call it after each composition. Returns whether another is due.
INLINE bool advance(Writer* writer, enum Message message) {
    if (writer->room == 0) return claim(writer);
    publish(writer, message);
    return false;
}

// Whether a character from 'A' to 'z' is in a set.
#define BIT(letter) (1ull << ((letter) - 'A'))
INLINE bool is_among(u32 character, u64 set) { return character - 'A' < 64 && (set >> (character - 'A') & 1); }

static const u64 INTEGERS = BIT('c') | BIT('d') | BIT('i') | BIT('o') | BIT('u') | BIT('x') | BIT('X');
static const u64 FLOATS = BIT('a') | BIT('A') | BIT('e') | BIT('E') | BIT('f') | BIT('F') | BIT('g') | BIT('G');
static const u64 LENGTHS = BIT('h') | BIT('l') | BIT('j') | BIT('t') | BIT('z');

// Puts the arguments that the format asks for, and returns their number.
INLINE int put_arguments(Writer* writer, const unsigned char* format, const u32* arguments) {
    int count = 0;
    bool in_conversion = false;
    u32 next = 0, longs = 0, precision = ~0u;
    for (u32 character; (character = *format) != 0; format++) {
        if (!in_conversion) {
            in_conversion = character == '%', longs = 0, precision = ~0u;
            continue;
        }
        if (character == '.') precision = 0;
        if (character - '0' < 10 && precision != ~0u) precision = precision * 10 + character - '0';
        if (is_among(character, LENGTHS & ~BIT('h'))) longs += character == 'l' ? 1 : 2;
        in_conversion = (character < 'A' && character != '%') || is_among(character, LENGTHS);
        if (character != '*' && !is_among(character, INTEGERS | FLOATS | BIT('p') | BIT('s'))) continue;

        bool is_long = longs > 1 || (longs == 1 && setting(fifo() + LONG_BYTES) == 8);
        bool is_wide = character != '*' && character != 'c' && (is_long || !is_among(character, INTEGERS));
        next += is_wide & next;
        u32 low = arguments[next], high = is_wide ? arguments[next + 1] : 0;
        next += 1 + is_wide;
        count++;
        if (character == '*' && precision != ~0u) precision = low;
        if (character == 's' && (low | high) != 0) put_text(writer, (const unsigned char*)((u64)high << 32 | low), precision);
        else put_number(writer, low, high);
    }
    return count;
}

int vprintf(const unsigned char* format, const u32* arguments) {
    if (!format) return -1;
    Writer writer = {.length = 1};
    int count;
    do {
        put_text(&writer, format, ~0u);
        count = put_arguments(&writer, format, arguments);
    } while (advance(&writer, PRINT));
    return count;
}

// For a format that the translator has read. It takes `count` numbers, and those in the mask `wide` have 64 bits.
int print_numbers(const unsigned char* format, u32 length, const u32* arguments, u32 count, u32 wide) {
    Writer writer = {.length = 3 + length / 4 + 3 * count};
    if (!claim(&writer)) return count;
    put_text(&writer, format, length);
    for (u32 index = 0, next = 0; index < count; index++) {
        u32 is_wide = wide >> index & 1;
        next += is_wide & next;
        put_number(&writer, arguments[next], is_wide ? arguments[next + 1] : 0);
        next += 1 + is_wide;
    }
    publish(&writer, PRINT);
    return count;
}

void __assertfail(const unsigned char* condition, const unsigned char* file, u32 line, const unsigned char* function,
                  [[maybe_unused]] u64 character_bytes) {
    u32 thread = __nvvm_read_ptx_sreg_tid_x() | __nvvm_read_ptx_sreg_tid_y() << 10 | __nvvm_read_ptx_sreg_tid_z() << 20;
    Writer writer = {.length = 1};
    do {
        put_number(&writer, line, thread);
        put_number(&writer, __nvvm_read_ptx_sreg_ctaid_x(), __nvvm_read_ptx_sreg_ctaid_y() | __nvvm_read_ptx_sreg_ctaid_z() << 16);
        for (u32 index = 0; index < 3; index++) {
            const unsigned char* text = index == 0 ? file : index == 1 ? function : condition;
            put_text(&writer, text, text ? ~0u : 0);
        }
    } while (advance(&writer, ASSERT));
    __asm__ volatile("trap.assert;");
}
