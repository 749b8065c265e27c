// Adds one piece of the picture to the means of the blocks that it touches. A team of threads sums
// each block.

#import dispatch
#import planes
#import store

struct Params {
    groups: Groups,
    piece: Planes,
    means: Planes,
    // The piece's box in the picture.
    corner: vec2u,
    size: vec2u,
    // The box of the blocks that it touches.
    first_block: vec2u,
    blocks: vec2u,
    // Threads in a team: a power of two.
    team: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(2) var<storage> input: array<f32>;
// The bounds of the blocks: those between columns, then those between rows.
@group(0) @binding(3) var<storage> lines: array<u32>;

var<workgroup> sums: array<vec4f, PIXEL_THREADS>;

// Pixels in a partial sum. Adding partial sums keeps the rounding of a long sum small.
const RUN = 64u;

// The sum of every `params.team`th pixel of a box in the piece, from pixel `member` on.
fn share_of(corner: vec2u, size: vec2u, member: u32) -> vec4f {
    let count = size.x * size.y;
    var total = vec4f();
    for (var first = member; first < count; first += RUN * params.team) {
        var partial = vec4f();
        for (var i = first; i < min(first + RUN * params.team, count); i += params.team) {
            let places = places_of(params.piece, corner + vec2(i % size.x, i / size.x));
            partial += vec4(input[places.r], input[places.g], input[places.b], input[places.a]);
        }
        total += partial;
    }
    return total;
}

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    if group >= params.groups.end {
        return;
    }
    let member = thread % params.team;
    let number = group * (PIXEL_THREADS / params.team) + thread / params.team;
    let exists = number < params.blocks.x * params.blocks.y;
    let block = params.first_block + select(vec2u(), vec2(number % params.blocks.x, number / params.blocks.x), exists);
    let line = block + vec2(0u, params.means.pitch + 1u);
    let start = vec2(lines[line.x], lines[line.y]);
    let end = vec2(lines[line.x + 1u], lines[line.y + 1u]);
    let first = max(start, params.corner);
    let size = select(vec2u(), min(end, params.corner + params.size) - first, exists);

    sums[thread] = share_of(first - params.corner, size, member);
    for (var half_team = params.team / 2u; half_team > 0u; half_team /= 2u) {
        workgroupBarrier();
        if member < half_team {
            sums[thread] += sums[thread + half_team];
        }
    }
    if !exists || member != 0u {
        return;
    }
    var mean = sums[thread] / (f32(end.x - start.x) * f32(end.y - start.y));
    // Pieces come in row-major order, so the one with a block's top left pixel is its first.
    if any(first != start) {
        let places = places_of(params.means, block);
        mean += vec4(output[places.r], output[places.g], output[places.b], output[places.a]);
    }
    store(params.means, block, mean);
}
