// Samples tiles from the levels of a picture's pyramid, and makes those levels. The arithmetic must
// match `src/detect/pyramid.rs`.
//
// A workgroup takes one square of a tile.

#import dispatch

struct Params {
    groups: Groups,
    // The first workgroup's entry in `squares`.
    first_square: u32,
    // Whether the samples go into the pyramid, and not into the output.
    is_level: u32,
    _padding: vec2u,
}

const SQUARE = 32u;
const THREADS = 256u;
const FRACTION_BITS = 16u;
// In place of a level's offset: the picture itself.
const PICTURE = 0xffffffffu;

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage> picture: array<u32>;
// Four vectors for each tile, as `Placed` in `src/gpu/resample.rs` has them.
@group(0) @binding(3) var<storage> tiles: array<vec4u>;
// A tile's number, and the square's number in that tile.
@group(0) @binding(4) var<storage> squares: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> output: array<u32>;
@group(0) @binding(6) var<storage, read_write> pyramid: array<u32>;

// `level` has the width, the height and the offset.
fn colour_at(level: vec3u, pixel: vec2i) -> vec3u {
    let at = vec2u(clamp(pixel, vec2(), vec2i(level.xy) - 1));
    let number = at.y * level.x + at.x;
    var word = 0u;
    if level.z == PICTURE {
        word = picture[number];
    } else {
        word = pyramid[level.z + number];
    }
    return (vec3(word) >> vec3(0u, 8u, 16u)) & vec3(255u);
}

fn mixed(a: vec3u, b: vec3u, share: u32) -> vec3u {
    return (a * (256u - share) + b * share + 128u) >> vec3(8u);
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let group = group_number(params.groups, id);
    if group >= params.groups.end {
        return;
    }
    let square = squares[params.first_square + group];
    let start = bitcast<vec4i>(tiles[4u * square.x]);
    let steps = bitcast<vec4i>(tiles[4u * square.x + 1u]);
    let level = tiles[4u * square.x + 2u];
    let sizes = tiles[4u * square.x + 3u];
    let across = (sizes.z + SQUARE - 1u) / SQUARE;
    let corner = SQUARE * vec2(square.y % across, square.y / across);
    for (var number = thread; number < SQUARE * SQUARE; number += THREADS) {
        let at = corner + vec2(number % SQUARE, number / SQUARE);
        var pixel = 2 * vec2i(at);
        var share = vec2(128u);
        if params.is_level == 0u {
            let place = start.zw + i32(at.x) * steps.xy + i32(at.y) * steps.zw;
            pixel = start.xy + (place >> vec2(FRACTION_BITS));
            share = vec2u((place >> vec2(FRACTION_BITS - 8u)) & vec2(255));
        }
        let a = colour_at(level.xyz, pixel);
        let b = colour_at(level.xyz, pixel + vec2(1, 0));
        let c = colour_at(level.xyz, pixel + vec2(0, 1));
        let d = colour_at(level.xyz, pixel + 1);
        let blend = mixed(mixed(a, b, share.x), mixed(c, d, share.x), share.y);
        let colour = select(blend, (a + b + c + d + 2u) / 4u, params.is_level != 0u);
        // The padding is black.
        let word = select(0u, colour.x | (colour.y << 8u) | (colour.z << 16u), all(at < sizes.xy));
        if all(at < sizes.zw) {
            let offset = level.w + at.y * sizes.z + at.x;
            if params.is_level == 0u {
                output[offset] = word;
            } else {
                pyramid[offset] = word;
            }
        }
    }
}
