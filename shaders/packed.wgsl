// Direct convolution by symmetric weights from opaque 8-bit pixels to the same, unrolled for one
// small radius. A thread goes down a strip one pixel wide. It multiplies each input row once by each
// line of the weights, and the output that far above the row and the one that far below share the
// product. Twin: `src/gpu/ops/packed.rs`.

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

fn weight(index: i32) -> f32 {
    return params.weights[index / 4][index % 4];
}

// The sum of two pixels. Red and blue are added in one go.
fn pair(left: u32, right: u32) -> vec3f {
    let outer = (left & 0xff00ffu) + (right & 0xff00ffu);
    return vec3f(vec3(outer & 0xffffu, ((left >> 8u) & 255u) + ((right >> 8u) & 255u), outer >> 16u));
}

fn take_row(words: array<u32, WIDTH>) {
    var terms: array<vec3f, TERMS>;
    terms[0] = pair(words[RX], 0u);
    for (var i = 1; i < TERMS; i++) { // unroll
        terms[i] = pair(words[RX - i], words[RX + i]);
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

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let strips = vec2(params.size.x, (params.size.y + params.rows - 1u) / params.rows);
    let place = pixel_in(strips, params.groups, id, thread) * vec2(1u, params.rows);
    if place.y >= params.size.y {
        return;
    }
    let at = params.corner + vec2i(place);
    let rows = i32(min(params.rows, params.size.y - place.y));
    // A pixel that the edge rule makes a zero is read all the same, and masked.
    var columns: array<u32, WIDTH>;
    var masks: array<u32, WIDTH>;
    for (var i = 0; i < WIDTH; i++) { // unroll
        let column = source(X, at.x + i - RX);
        columns[i] = params.input.first + u32(max(column, 0));
        masks[i] = select(0u, 0xffffffu, column >= 0);
    }
    let is_cut = params.grid.renormalizes != 0u
        && (any(at < vec2(RX, RY)) || any(at + vec2(RX + 1, rows + RY) > params.grid.size.xy));
    let first_output = params.output.first + place.y * params.output.pitch + place.x;

    for (var next = -RY; next < rows + RY; next += BATCH) {
        // Several rows are read before any is used, so that the waits for memory overlap.
        var words: array<array<u32, WIDTH>, BATCH>;
        for (var step = 0; step < BATCH; step++) { // unroll
            let row = source(Y, at.y + next + step);
            let mask = select(0u, 0xffffffu, row >= 0);
            for (var i = 0; i < WIDTH; i++) { // unroll
                words[step][i] = input[u32(max(row, 0)) * params.input.pitch + columns[i]] & masks[i] & mask;
            }
        }
        for (var step = 0; step < BATCH; step++) { // unroll
            take_row(words[step]);
            let row = next + step - RY;
            if u32(row) < u32(rows) {
                var levels = sums[HEIGHT - 1];
                if is_cut {
                    levels *= reciprocals[divisor_row(0, at.y + row) + divisor_class(X, at.x)];
                }
                output[first_output + u32(row) * params.output.pitch] = packed(levels);
            }
        }
    }
}
