// Direct convolution by symmetric weights from opaque 8-bit pixels to the same, unrolled for one
// small radius. A thread goes down a strip one pixel wide, and trades pixels with its neighbours. It
// multiplies each input row once by each line of the weights, and the output that far above the row
// and the one that far below share the product. Twin: `src/gpu/ops/packed.rs`.

#import dispatch
#import grid
#import raster

struct Params {
    groups: Groups,
    grid: Grid,
    input: Raster,
    output: Raster,
    // The outputs that are wanted: their corner in the grid, and their size.
    corner: vec2i,
    size: vec2u,
    // Rows in a strip.
    rows: u32,
    // LINES lines of TERMS. If separable: a factor for each line, then the one line that they scale.
    weights: array<vec4f, WEIGHT_QUADS>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> input: array<u32>;
@group(0) @binding(3) var<storage> reciprocals: array<f32>;
@group(0) @binding(5) var<storage, read_write> output: array<u32>;

const RX = TERMS - 1;
const RY = LINES - 1;

// The outputs that are begun, lowest first. The last is finished.
var<private> sums: array<vec3f, HEIGHT>;
var<workgroup> traded: array<u32, BATCH * THREADS>;

fn weight(index: i32) -> f32 {
    return params.weights[index / 4][index % 4];
}

// The pixel seen in a row and a column, and a mask that clears it if the edge rule makes it zeros.
// To apply that at once would be to wait for the read.
fn read(y: i32, column: i32) -> vec2u {
    let row = source(Y, y);
    let place = params.input.first + u32(max(row, 0)) * params.input.pitch + u32(max(column, 0));
    return vec2(input[place], ~u32((row | column) >> 31u));
}

// Moves a pixel's colours 10 bits apart, so that two pixels are added in one go.
fn spread(word: u32) -> u32 {
    return (word & 0xffu) | ((word & 0xff00u) << 2u) | ((word & 0xff0000u) << 4u);
}

// Green and blue stay 2^10 and 2^20 times too large until the end.
fn colours(sum: u32) -> vec3f {
    return vec3f(vec3(sum) & vec3(0x3ffu, 0xffc00u, 0x3ff00000u));
}

// Takes in the row whose window starts at this place among the traded pixels.
fn take_row(first: u32) {
    var terms: array<vec3f, TERMS>;
    terms[0] = colours(traded[first + RX]);
    for (var i = 1u; i < TERMS; i++) { // unroll
        terms[i] = colours(traded[first + RX - i] + traded[first + RX + i]);
    }
    var products: array<vec3f, LINES>;
    for (var line = 0; line < STORED_LINES; line++) { // unroll
        products[line] = terms[0] * weight(FACTORS + line * TERMS);
        for (var i = 1; i < TERMS; i++) { // unroll
            products[line] = fma(terms[i], vec3(weight(FACTORS + line * TERMS + i)), products[line]);
        }
    }
    let across = products[0];
    for (var line = 0; line < FACTORS; line++) { // unroll
        products[line] = across * weight(line);
    }
    for (var i = 1; i < HEIGHT; i++) { // unroll
        sums[HEIGHT - i] = sums[HEIGHT - i - 1] + products[abs(RY + 1 - i)];
    }
    sums[0] = products[RY];
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    if group >= params.groups.end {
        return;
    }
    // Every thread reads a column. The last few have no output, as their windows would pass the end.
    let across = (params.size.x + OUTPUTS - 1u) / OUTPUTS;
    let top = group / across * params.rows;
    let place = vec2(group % across * OUTPUTS + thread, top);
    let at = params.corner + vec2i(place);
    let rows = i32(min(params.rows, params.size.y - top));
    let wanted_rows = select(0u, u32(rows), thread < OUTPUTS && place.x < params.size.x);
    let column = source(X, at.x - RX);
    let is_cut = params.grid.renormalizes != 0u
        && (any(at < vec2(RX, RY)) || any(at + vec2(RX + 1, rows + RY) > params.grid.size.xy));
    let first_output = params.output.first + place.y * params.output.pitch + place.x;

    // A batch of rows is on its way from memory while the one before it is summed.
    var ahead: array<vec2u, BATCH>;
    for (var step = 0; step < BATCH; step++) { // unroll
        ahead[step] = read(at.y - RY + step, column);
    }
    for (var next = -RY; next < rows + RY; next += BATCH) {
        workgroupBarrier();
        for (var step = 0u; step < BATCH; step++) { // unroll
            traded[step * THREADS + min(thread, THREADS - 1u)] = spread(ahead[step].x & ahead[step].y);
        }
        workgroupBarrier();
        if next + BATCH < rows + RY {
            for (var step = 0; step < BATCH; step++) { // unroll
                ahead[step] = read(at.y + next + BATCH + step, column);
            }
        }
        for (var step = 0; step < BATCH; step++) { // unroll
            take_row(u32(step) * THREADS + min(thread, OUTPUTS - 1u));
            let row = next + step - RY;
            if u32(row) < wanted_rows {
                var levels = sums[HEIGHT - 1] / vec3(1.0, 1024.0, 1048576.0);
                if is_cut {
                    levels *= reciprocals[divisor_row(0, at.y + row) + divisor_class(X, at.x)];
                }
                output[first_output + u32(row) * params.output.pitch] = packed(levels);
            }
        }
    }
}
