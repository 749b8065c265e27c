// The work on words that would cost the host a pass over its data: moving rows, and finding the
// greatest of some bits.

#import dispatch

struct Params {
    groups: Groups,
    // The output of a move: the words from one row to the next, the rows in a slice, and the slices.
    size: vec3u,
    // The words that a move takes from each row. Zeros follow them. It is 0 for a survey.
    width: u32,
    // In the input of a move: the first word, and the words to the next row and to the next slice.
    source: vec3u,
    // The words that a survey looks at.
    count: u32,
    // For even and odd words, the bits that a survey compares, after it has flipped those in `flip`.
    mask: vec2u,
    flip: u32,
}

// The words that a thread of a survey looks at.
const WORDS = 32u;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> input: array<u32>;
@group(0) @binding(5) var<storage, read_write> output: array<u32>;
@group(0) @binding(6) var<storage, read_write> greatest: atomic<u32>;

fn survey(first: u32) {
    var most = 0u;
    for (var turn = 0u; turn < WORDS; turn++) {
        let word = input[min(first + turn * PIXEL_THREADS, params.count - 1u)];
        let is_inside = first + turn * PIXEL_THREADS < params.count;
        most = max(most, select(0u, word ^ params.flip, is_inside) & params.mask[first & 1u]);
    }
    if most > atomicLoad(&greatest) {
        atomicMax(&greatest, most);
    }
}

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    if params.width == 0u {
        survey(group_number(params.groups, id) * PIXEL_THREADS * WORDS + thread);
        return;
    }
    let rows = params.size.y * params.size.z;
    let at = pixel_in(vec2(params.size.x, rows), params.groups, id, thread);
    if at.y < rows {
        let row = dot(params.source, vec3(1u, at.y % params.size.y, at.y / params.size.y));
        output[at.y * params.size.x + at.x] = select(0u, input[row + min(at.x, params.width - 1u)], at.x < params.width);
    }
}
