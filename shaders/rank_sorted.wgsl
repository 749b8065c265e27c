// The median of any values. A workgroup sorts the cells of a tile once. Each output then counts its
// way through them, 32 at a time, by bits that tell which are in its window.
// `src/cpu/rank/sorted.rs` uses the same algorithm.

#import rank

const THREADS = 256u;
const WORDS = 4096u;
// The position of a place that holds no cell, or a NaN.
const NOWHERE = -1;

// The end of this memory holds each place's position. The start holds the keys, and after the sort
// the lines: for each 32 places, a word for each column, row and slice of outputs.
var<workgroup> memory: array<i32, WORDS>;

fn position_at(place: u32) -> i32 {
    return memory[WORDS - params.places + place];
}

fn unpacked(position: i32) -> vec3i {
    return (vec3(position) >> vec3(0u, 10u, 20u)) & vec3(1023);
}

fn bits_in_tile(corner: vec3i, within: vec3i) -> i32 {
    let at = corner - params.grid.radius + within;
    return bits_at(far_row(at.z, at.y), far_source(X, at.x), outside_of(corner.z));
}

fn load(corner: vec3i, place: u32) {
    let padded = params.tile + 2 * params.grid.radius;
    let within = unflattened(place, padded);
    let bits = bits_in_tile(corner, within);
    let is_absent = within.z >= padded.z || (params.variant != 0 && is_nan(bits));
    memory[place] = select(flipped(bits), LAST, is_absent);
    memory[WORDS - params.places + place] = select(dot(within, vec3(1, 1 << 10u, 1 << 20u)), NOWHERE, is_absent);
}

// A compare-and-swap of a bitonic sort, in which runs of `length` places alternately rise and fall.
fn exchange(number: u32, length: u32, gap: u32) {
    let low = number + (number & ~(gap - 1u));
    let keys = vec2(memory[low], memory[low + gap]);
    if (keys.x > keys.y) == ((low & length) == 0u) {
        let positions = vec2(position_at(low), position_at(low + gap));
        memory[low] = keys.y;
        memory[low + gap] = keys.x;
        memory[WORDS - params.places + low] = positions.y;
        memory[WORDS - params.places + low + gap] = positions.x;
    }
}

// Where the lines of each axis start among the lines of one word.
fn first_lines() -> vec3i {
    return vec3(0, params.tile.x, params.tile.x + params.tile.y);
}

fn line_count() -> i32 {
    return params.tile.x + params.tile.y + params.tile.z;
}

// A bit is flipped where its cell comes into reach, and again where it leaves.
fn draw_lines(word: u32, axis: u32) {
    let first = i32(word) * line_count() + first_lines()[axis];
    let outputs = params.tile[axis];
    for (var line = 0; line < outputs; line++) {
        memory[first + line] = 0;
    }
    for (var turn = 0u; turn < 32u; turn++) {
        // Each thread starts at another bit, and so in another bank.
        let bit = (turn + word) & 31u;
        let position = position_at(32u * word + bit);
        let cell = unpacked(position)[axis];
        if position != NOWHERE {
            memory[first + max(cell - 2 * params.grid.radius[axis], 0)] ^= 1 << bit;
            if cell + 1 < outputs {
                memory[first + cell + 1] ^= 1 << bit;
            }
        }
    }
    for (var line = 1; line < outputs; line++) {
        memory[first + line] ^= memory[first + line - 1];
    }
}

// Which of a word's places are in an output's window.
fn window(within: vec3i, word: u32) -> u32 {
    let lines = i32(word) * line_count() + first_lines() + within;
    return u32(memory[lines.x] & memory[lines.y] & memory[lines.z]);
}

// The value in an output's window that has `rank` others before it.
fn nth(corner: vec3i, within: vec3i, rank: u32) -> i32 {
    var left = rank;
    var word = 0u;
    var bits = window(within, 0u);
    while countOneBits(bits) <= left && word + 1u < params.places / 32u {
        left -= countOneBits(bits);
        word++;
        bits = window(within, word);
    }
    for (var i = 0u; i < min(left, 31u); i++) {
        bits &= bits - 1u;
    }
    return bits_in_tile(corner, unpacked(position_at(32u * word + firstTrailingBit(bits))));
}

fn median(corner: vec3i, within: vec3i) -> i32 {
    let sides = vec3u(2 * params.grid.radius + 1);
    var count = sides.x * sides.y * sides.z;
    if params.variant != 0 {
        count = 0u;
        for (var word = 0u; word < params.places / 32u; word++) {
            count += countOneBits(window(within, word));
        }
    }
    if count == 0u {
        return LAST;
    }
    let upper = nth(corner, within, count / 2u);
    if count % 2u == 1u {
        return upper;
    }
    return bitcast<i32>(0.5 * bitcast<f32>(nth(corner, within, count / 2u - 1u)) + 0.5 * bitcast<f32>(upper));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let corner = tile_corner(id, 1u, 0u);
    if any(corner >= params.grid.size) {
        return;
    }
    for (var place = thread; place < params.places; place += THREADS) {
        load(corner, place);
    }
    for (var length = 2u; length <= params.places; length *= 2u) {
        for (var gap = length / 2u; gap > 0u; gap /= 2u) {
            workgroupBarrier();
            for (var number = thread; number < params.places / 2u; number += THREADS) {
                exchange(number, length, gap);
            }
        }
    }
    workgroupBarrier();
    let words = params.places / 32u;
    if thread < 3u * words {
        draw_lines(thread % words, thread / words);
    }
    workgroupBarrier();
    for (var number = thread; number < u32(params.tile.x * params.tile.y * params.tile.z); number += THREADS) {
        let within = unflattened(number, params.tile);
        if all(corner + within < params.grid.size) {
            store(corner + within, median(corner, within));
        }
    }
}
