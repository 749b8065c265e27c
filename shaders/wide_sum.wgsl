// Direct convolution in wide numbers, and their conversion from and to floats.
//
// The array is first copied with a halo, so that the sums meet no edge. Taps that share a weight are
// added up before their one multiplication, which in fixed point costs as much as eight taps.

#import wide

// The values of `params.kind`. Each launch has a thread for ROWS cells of a column in `params.extent`.
const WIDEN = 0u;
const NARROW = 1u;
const PAD = 2u;
const SUM = 3u;
const ROWS = 4u;

// For WIDEN, the same buffer as `input`. For SUM, each term's number of taps and then their offsets.
@group(0) @binding(4) var<storage> words: array<u32>;
@group(0) @binding(6) var<storage, read_write> singles: array<u32>;

// Makes one cell of the box that begins at `params.corner`.
fn convert(within: vec3i) {
    let index = index_in(params.extent, within);
    let at = params.corner + within;
    if params.kind == PAD {
        output[index] = seen_at(at);
    } else if params.kind == NARROW && params.is_double != 0u {
        output[index] = to_double(input[index_in(params.grid.size, at)], params.exponent);
    } else if params.kind == NARROW {
        singles[index] = to_single(input[index_in(params.grid.size, at)], params.exponent);
    } else if params.is_double != 0u {
        output[index] = from_double(input[index], params.exponent);
    } else {
        output[index] = from_single(words[row_start(at.z, at.y) + at.x], params.exponent);
    }
}

fn sum_column(top: vec3i) {
    let padded = params.grid.size + 2 * params.grid.radius;
    var firsts: array<u32, ROWS>;
    var totals: array<Wide, ROWS>;
    for (var row = 0; row < 4; row++) { // unroll
        firsts[row] = index_in(padded, min(top + vec3(0, row, 0), params.grid.size - 1));
    }
    var next = 0u;
    for (var term = 0u; term < params.count; term++) {
        let end = next + 1u + words[next];
        var sums: array<Wide, ROWS>;
        for (var tap = next + 1u; tap < end; tap++) {
            let offset = words[tap];
            for (var row = 0; row < 4; row++) { // unroll
                sums[row] = plus(sums[row], input[firsts[row] + offset]);
            }
        }
        next = end;
        let weight = factors[OWN + term];
        for (var row = 0; row < 4; row++) { // unroll
            totals[row] = plus(totals[row], times(sums[row], weight));
            sums[row] = Wide();
        }
    }
    for (var row = 0; row < 4; row++) { // unroll
        finish(top + vec3(0, row, 0), totals[row]);
    }
}

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let extent = vec3u(params.extent);
    let down = (extent.y + ROWS - 1u) / ROWS;
    let block = pixel_in(vec2(extent.x, down * extent.z), params.groups, id, thread);
    let top = vec3i(vec3(block.x, block.y % down * ROWS, block.y / down));
    if top.z >= params.extent.z {
        return;
    }
    if params.kind == SUM {
        sum_column(top);
        return;
    }
    for (var y = top.y; y < min(top.y + i32(ROWS), params.extent.y); y++) {
        convert(vec3(top.x, y, top.z));
    }
}
