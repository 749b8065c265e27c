// Multiplies every column of an opaque picture by a banded matrix. A thread computes a group of four
// outputs in one column, so each pixel that it reads serves all four. To filter the rows next, the
// output is stored transposed. Twin: `src/gpu/ops/factored.rs`.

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

// Four pixels in levels. No branch comes between their reads, so those overlap.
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
        output_words[at] = packed(levels);
    } else {
        for (var i = 0u; i < 3u; i++) { // unroll
            output_words[at + i * params.output.plane] = bitcast<u32>(levels[i] / 255.0);
        }
    }
}

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = pixel_in(vec2(params.columns, (params.outputs + 3u) / 4u), params.groups, id, thread);
    if 4u * place.y >= params.outputs {
        return;
    }
    let group = groups[place.y];
    var sums = mat4x3f();
    for (var tap = 0u; tap < group.z; tap += 4u) {
        let rows = min(group.x + tap + vec4(0u, 1u, 2u, 3u), vec4(params.inputs - 1u));
        let first = group.y + tap;
        let band = mat4x4(weights[first], weights[first + 1u], weights[first + 2u], weights[first + 3u]);
        sums += read(params.input.first + place.x + rows * params.input.pitch) * transpose(band);
    }
    let steps = select(vec2(1u, params.output.pitch), vec2(params.output.pitch, 1u), params.transposes != 0u);
    for (var i = 0u; i < 4u; i++) { // unroll
        if 4u * place.y + i < params.outputs {
            write(params.output.first + place.x * steps.x + (4u * place.y + i) * steps.y, sums[i]);
        }
    }
}
