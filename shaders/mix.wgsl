// Lays paint over a tile, as far as a mask covers it. A tile's first mix reads the original, and
// its last one packs the result, which is the one place where levels are rounded. In between, the
// tile is a canvas of floats. The arithmetic must match `src/cpu/canvas.rs`.

#import dispatch
#import mask
#import pixels
#import planes

struct Mix {
    colour: vec3f,
    paint: u32,
    // The box of this launch: its corner in the image, and its size.
    in_image: vec2u,
    size: vec2u,
    // The box's corner in the mask's area and in the canvas.
    in_area: vec2u,
    in_canvas: vec2u,
    // The area's corner in the planes.
    in_planes: vec2u,
    canvas_width: u32,
    is_first: u32,
    is_last: u32,
    is_opaque: u32,
    is_linear: u32,
    is_grey: u32,
    clears_invisible: u32,
    clear_alpha: f32,
    // Whether the paint's colour is yet to be weighted by alpha, and whether it never is.
    weighs_paint: u32,
    is_unweighted: u32,
    // Whether the paint's alpha is only a sum of weights.
    is_isolated: u32,
}

struct Params {
    groups: Groups,
    band: Band,
    mask: Mask,
    planes: Planes,
    mix: Mix,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(2) var<storage> input: array<f32>;
// For BLOCKS: the block of each column of the area, then that of each row.
@group(0) @binding(4) var<storage> blocks: array<u32>;
@group(0) @binding(5) var<storage, read_write> result: array<u32>;
@group(0) @binding(6) var<storage, read_write> canvas: array<vec4f>;

// The kinds of paint.
const COLOUR = 0u;
const PLANES = 1u;
const BLOCKS = 2u;
// A pixel of the canvas that no layer has covered, and that keeps every bit of the original.
const UNTOUCHED = vec4(-1.0);

// `own_alpha` is the pixel's alpha in the original.
fn paint_at(in_area: vec2u, own_alpha: f32) -> vec4f {
    if params.mix.paint == COLOUR {
        return vec4(params.mix.colour, 1.0);
    }
    var cell = params.mix.in_planes + in_area;
    if params.mix.paint == BLOCKS {
        cell = vec2(blocks[in_area.x], blocks[params.mask.size.x + in_area.y]);
    }
    let places = places_of(params.planes, cell);
    var alpha = 1.0;
    if params.planes.has_alpha != 0u {
        alpha = max(input[places.a], 0.0);
    } else if params.mix.is_opaque == 0u {
        alpha = own_alpha;
    }
    var colour = vec3(input[places.r], input[places.g], input[places.b]) * select(1.0, alpha, params.mix.weighs_paint != 0u);
    if params.mix.is_isolated != 0u {
        colour *= own_alpha / max(alpha, 1e-20);
        alpha = own_alpha;
    }
    // A kernel with negative weights can give values outside a pixel's range.
    let most = select(alpha, 1.0, params.mix.is_unweighted != 0u);
    return vec4(clamp(colour, vec3(), vec3(most)), alpha) / max(alpha, 1.0);
}

fn pack(value: vec4f, word: u32) {
    let clear = params.mix.clear_alpha;
    var colour = select(vec3f(), value.rgb / max(value.a, clear), value.a > clear);
    if params.mix.is_unweighted != 0u && (value.a > clear || params.mix.clears_invisible == 0u) {
        colour = value.rgb;
    }
    if params.mix.is_grey != 0u {
        colour = vec3(dot(colour, LUMA));
    }
    if params.mix.is_linear != 0u {
        colour = linear_to_srgb(colour);
    }
    // The built-in packing functions round differently from one driver to the next.
    let is_16_bit = params.band.is_16_bit != 0u;
    let levels = vec4u(saturate(vec4(colour, value.a)) * select(255.0, 65535.0, is_16_bit) + 0.5);
    if is_16_bit {
        result[word] = levels.r | (levels.g << 16u);
        result[word + 1u] = levels.b | (levels.a << 16u);
    } else {
        result[word] = levels.r | (levels.g << 8u) | (levels.b << 16u) | (levels.a << 24u);
    }
}

fn keep_original(word: u32, alpha: f32) {
    let is_cleared = params.mix.clears_invisible != 0u && alpha == 0.0;
    let last = word + params.band.is_16_bit;
    result[word] = select(original[word], 0u, is_cleared);
    result[last] = select(original[last], 0u, is_cleared);
}

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let offset = pixel_in(params.mix.size, params.groups, id, thread);
    if offset.y >= params.mix.size.y {
        return;
    }
    let in_image = params.mix.in_image + offset;
    let in_area = params.mix.in_area + offset;
    let in_canvas = params.mix.in_canvas + offset;
    let word = word_of(params.band, in_image.x, in_image.y);
    let cell = in_canvas.y * params.mix.canvas_width + in_canvas.x;

    let cover = cover_at(params.mask, in_area);
    var pixel = UNTOUCHED;
    if params.mix.is_first == 0u && cover.y > 0.0 {
        pixel = canvas[cell];
    }
    // Each function is called in one place only, since the compile grows with every call.
    var stored = vec4(1.0);
    if cover.y > 0.0 || params.mix.is_opaque == 0u {
        stored = original_at(params.band, word);
    }
    let is_untouched = pixel.a < 0.0 && cover.x == 0.0;
    if pixel.a < 0.0 && cover.y > 0.0 {
        pixel = weighted(stored, params.mix.is_linear != 0u);
    }
    if cover.x > 0.0 {
        pixel = paint_at(in_area, stored.a) * cover.x + pixel * cover.y;
    }

    if params.mix.is_last == 0u {
        canvas[cell] = select(pixel, UNTOUCHED, is_untouched);
    } else if is_untouched && params.mix.is_grey == 0u {
        keep_original(word, stored.a);
    } else {
        pack(pixel, word);
    }
}
