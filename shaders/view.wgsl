// Draws the rows of a view that fall on one band of an image, as 8-bit sRGB. The arithmetic must
// match `src/cpu/view.rs`.

#import dispatch
#import pixels

struct View {
    size: vec2u,
    origin: vec2f,
    // Picture pixels per bitmap pixel.
    stride: f32,
    split: u32,
    // Samples along each side of a bitmap pixel.
    samples: u32,
    pitch: u32,
    // The columns of the matrix from the profile's linear light to sRGB's.
    to_srgb: mat3x3f,
    has_profile: u32,
    premultiplies: u32,
    // The colour that is drawn black, and the factor for what lies above it.
    stretch: vec2f,
}

struct Params {
    groups: Groups,
    band: Band,
    view: View,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(2) var<storage> result: array<u32>;
// The profile's linear light for each 8-bit level of red, green and blue.
@group(0) @binding(3) var<storage> curves: array<f32>;
@group(0) @binding(5) var<storage, read_write> bitmap: array<u32>;

fn pixel_at(position: vec2f, shows_original: bool) -> vec4f {
    let band = params.band;
    let first = vec2(0, i32(band.first_row));
    let pixel = vec2u(clamp(vec2i(floor(position)), first, first + vec2i(vec2(band.width, band.rows)) - 1));
    let word = word_of(band, pixel.x, pixel.y);
    if shows_original {
        return original_at(band, word);
    }
    return unpacked(band, result[word], result[word + band.is_16_bit]);
}

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let view = params.view;
    let at = pixel_in(view.size, params.groups, id, thread);
    let centre = view.origin + (vec2f(at) + 0.5) * view.stride;
    let is_inside = all(centre >= vec2f()) && u32(centre.x) < params.band.width && holds_row(params.band, u32(centre.y));
    if at.y >= view.size.y || !is_inside {
        return;
    }

    var sum = vec4f();
    for (var i = 0u; i < view.samples * view.samples; i++) {
        let within = (vec2f(vec2(i % view.samples, i / view.samples)) + 0.5) / f32(view.samples) - 0.5;
        let pixel = pixel_at(centre + within * view.stride, at.x < view.split);
        sum += vec4(pixel.rgb * pixel.a, pixel.a);
    }
    let alpha = sum.a / f32(view.samples * view.samples);
    var colour = (sum.rgb / max(sum.a, 1e-9) - view.stretch.x) * view.stretch.y;
    if view.has_profile != 0u {
        let levels = vec3u(saturate(colour) * 255.0 + 0.5);
        let light = vec3(curves[levels.r], curves[256u + levels.g], curves[512u + levels.b]);
        colour = linear_to_srgb(view.to_srgb * light);
    }
    if view.premultiplies != 0u {
        colour = saturate(colour) * alpha;
    }
    bitmap[at.y * view.pitch + at.x] = pack4x8unorm(vec4(colour, alpha));
}
