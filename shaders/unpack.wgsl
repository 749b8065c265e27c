// Packed pixels to planes of floats.

#import dispatch
#import pixels
#import planes
#import store

struct Params {
    groups: Groups,
    band: Band,
    planes: Planes,
    // The box's corner in the image, its size, and its corner in the planes.
    in_image: vec2u,
    size: vec2u,
    in_planes: vec2u,
    is_linear: u32,
    is_weighted: u32,
}

@group(0) @binding(0) var<uniform> params: Params;

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let offset = pixel_in(params.size, params.groups, id, thread);
    if offset.y >= params.size.y {
        return;
    }
    let pixel = params.in_image + offset;
    let stored = original_at(params.band, word_of(params.band, pixel.x, pixel.y));
    let weight = select(1.0, stored.a, params.is_weighted != 0u);
    var value = vec4(weighted(vec4(stored.rgb, weight), params.is_linear != 0u).rgb, stored.a);
    if params.planes.colours == 1u {
        value.r = dot(value.rgb, LUMA);
    }
    store(params.planes, params.in_planes + offset, value);
}
