// Filtered planes to packed pixels: the one place where levels are rounded.
// Twin: `src/gpu/planes.rs`.

@group(0) @binding(2) var<storage> planes: array<f32>;
@group(0) @binding(5) var<storage, read_write> result: array<u32>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let place = place_of(id, thread);
    if !place.exists {
        return;
    }
    let transfer = params.transfer;
    var colour = vec3(planes[place.cell]);
    if transfer.colours == 3u {
        colour.g = planes[place.cell + transfer.plane_length];
        colour.b = planes[place.cell + 2u * transfer.plane_length];
    }
    var alpha: f32;
    if transfer.filters_alpha != 0u {
        alpha = planes[place.cell + transfer.colours * transfer.plane_length];
    } else {
        alpha = original_at(params.band, place.word).a;
    }
    colour = select(vec3f(), colour / max(alpha, transfer.clear_alpha), alpha > transfer.clear_alpha);
    if transfer.is_linear != 0u {
        colour = linear_to_srgb(colour);
    }

    // The built-in packing functions round differently from one driver to the next.
    let is_16_bit = params.band.is_16_bit != 0u;
    let levels = vec4u(saturate(vec4(colour, alpha)) * select(255.0, 65535.0, is_16_bit) + 0.5);
    if is_16_bit {
        result[place.word] = levels.r | (levels.g << 16u);
        result[place.word + 1u] = levels.b | (levels.a << 16u);
    } else {
        result[place.word] = levels.r | (levels.g << 8u) | (levels.b << 16u) | (levels.a << 24u);
    }
}
