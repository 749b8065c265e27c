// Multiplies every column of an opaque picture by a banded matrix. A thread computes a group of
// four outputs in one column, so each pixel that it reads serves all four. To filter the rows next,
// the output is stored transposed.

#import dispatch
#import raster

struct Params {
    groups: Groups,
    input: Raster,
    output: Raster,
    // The columns, and the rows of the input and of the output.
    columns: u32,
    inputs: u32,
    outputs: u32,
    transposes: u32,
    // The threads that share a group's taps: a power of two.
    slices: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage> vectors: array<vec4f>;
// For each group: its first input row, its first weight, and its taps, which are a multiple of 4.
@group(0) @binding(3) var<storage> groups: array<vec4u>;
// The weight of a tap in each of the four outputs.
@group(0) @binding(4) var<storage> weights: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> output_words: array<u32>;
@group(0) @binding(6) var<storage, read_write> output_vectors: array<vec4f>;

// A workgroup is this many columns wide, so that its groups find each other's rows in the cache.
const LANES = 32u;

var<workgroup> traded: array<vec3f, PIXEL_THREADS>;

// Reads four pixels, in levels. No branch comes between the reads, so they overlap.
fn read(at: vec4u) -> mat4x3f {
    var pixels: mat4x3f;
    if params.input.format == VECTORS {
        for (var i = 0; i < 4; i++) { // unroll
            pixels[i] = vectors[at[i]].rgb;
        }
    } else if params.input.format == PACKED {
        for (var i = 0; i < 4; i++) { // unroll
            pixels[i] = vec3f((vec3(words[at[i]]) >> vec3(0u, 8u, 16u)) & vec3(255u));
        }
    } else {
        for (var i = 0; i < 4; i++) { // unroll
            let places = at[i] + vec3(0u, 1u, 2u) * params.input.plane;
            pixels[i] = 255.0 * bitcast<vec3f>(vec3(words[places.r], words[places.g], words[places.b]));
        }
    }
    return pixels;
}

fn write(at: u32, levels: vec3f) {
    if params.output.format == VECTORS {
        output_vectors[at] = vec4(levels, 0.0);
    } else if params.output.format == PACKED {
        output_words[at] = packed(levels * (1.0 / 255.0));
    } else {
        for (var i = 0u; i < 3u; i++) { // unroll
            output_words[at + i * params.output.plane] = bitcast<u32>(levels[i] / 255.0);
        }
    }
}

// Adds the other slices' sums to the first slice's.
fn gather(sums: ptr<function, mat4x3f>, thread: u32, is_first: bool) {
    for (var i = 0; i < 4; i++) { // unroll
        traded[thread] = (*sums)[i];
        workgroupBarrier();
        for (var other = 1u; is_first && other < params.slices; other++) {
            (*sums)[i] += traded[thread + other * LANES];
        }
        workgroupBarrier();
    }
}

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let workgroup = group_number(params.groups, id);
    if workgroup >= params.groups.end {
        return;
    }
    let across = (params.columns + LANES - 1u) / LANES;
    let column = workgroup % across * LANES + thread % LANES;
    let team = workgroup / across * (PIXEL_THREADS / LANES) + thread / LANES;
    let number = team >> countTrailingZeros(params.slices);
    let slice = team & (params.slices - 1u);
    let is_wanted = column < params.columns && 4u * number < params.outputs;

    let group = select(vec4u(), groups[select(0u, number, is_wanted)], is_wanted);
    var sums = mat4x3f();
    for (var tap = 4u * slice; tap < group.z; tap += 4u * params.slices) {
        let rows = min(group.x + tap + vec4(0u, 1u, 2u, 3u), vec4(params.inputs - 1u));
        let first = group.y + tap;
        let band = mat4x4(weights[first], weights[first + 1u], weights[first + 2u], weights[first + 3u]);
        let pixels = read(params.input.first + column + rows * params.input.pitch);
        for (var i = 0; i < 4; i++) { // unroll
            for (var output = 0; output < 4; output++) { // unroll
                sums[output] = fma(pixels[i], vec3(band[i][output]), sums[output]);
            }
        }
    }
    if params.slices > 1u {
        gather(&sums, thread, slice == 0u);
    }
    let steps = select(vec2(1u, params.output.pitch), vec2(params.output.pitch, 1u), params.transposes != 0u);
    for (var i = 0u; i < 4u; i++) { // unroll
        if is_wanted && slice == 0u && 4u * number + i < params.outputs {
            write(params.output.first + column * steps.x + (4u * number + i) * steps.y, sums[i]);
        }
    }
}
