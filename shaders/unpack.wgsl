// Packed pixels to planes of floats, with colour weighted by alpha. Twin: `src/gpu/planes.rs`.

@group(0) @binding(5) var<storage, read_write> planes: array<f32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = place_of(id, thread);
    if !place.exists {
        return;
    }
    let transfer = params.transfer;
    let pixel = original_at(params.band, place.word);
    var colour = pixel.rgb;
    if transfer.is_linear != 0u {
        colour = srgb_to_linear(colour);
    }
    colour *= pixel.a;

    if transfer.colours == 1u {
        planes[place.cell] = dot(colour, transfer.luma);
    } else {
        for (var i = 0u; i < 3u; i++) { // unroll
            planes[place.cell + i * transfer.plane_length] = colour[i];
        }
    }
    if transfer.filters_alpha != 0u {
        planes[place.cell + transfer.colours * transfer.plane_length] = pixel.a;
    }
}
