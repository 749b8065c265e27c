// Paints a fill into planes that a blur or a pixelation is about to read, so that nothing under the
// fill can leak out through them.

#import dispatch
#import mask
#import planes
#import store

struct Params {
    groups: Groups,
    mask: Mask,
    planes: Planes,
    colour: vec3f,
    // The corner of the mask's area.
    in_planes: vec2u,
}

@group(0) @binding(0) var<uniform> params: Params;

@compute @workgroup_size(PIXEL_THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let offset = pixel_in(params.mask.size, params.groups, id, thread);
    if cover_at(params.mask, offset).x > 0.0 {
        store(params.planes, params.in_planes + offset, vec4(params.colour, 1.0));
    }
}
