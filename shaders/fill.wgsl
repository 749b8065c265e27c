// Paints a fill into planes that a blur or a pixelation is about to read, so that nothing under the
// fill can leak out through them. Or else it weights the planes by the mask.

#import dispatch
#import mask
#import planes
#import store

struct Params {
    groups: Groups,
    mask: Mask,
    planes: Planes,
    colour: vec3f,
    // 0 for a fill.
    least_weight: f32,
    // The corner of the mask's area.
    in_planes: vec2u,
}

@group(0) @binding(0) var<uniform> params: Params;

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let offset = pixel_in(params.mask.size, params.groups, id, thread);
    let cover = cover_at(params.mask, offset).x;
    let cell = params.in_planes + offset;
    if params.least_weight == 0.0 {
        if cover > 0.0 {
            store(params.planes, cell, vec4(params.colour, 1.0));
        }
    } else if cover < 1.0 && offset.y < params.mask.size.y {
        let at = places_of(params.planes, cell);
        let value = vec4(output[at.r], output[at.g], output[at.b], output[at.a]);
        store(params.planes, cell, value * max(cover, params.least_weight));
    }
}
