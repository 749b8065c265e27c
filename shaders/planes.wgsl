// What `unpack.wgsl` and `pack.wgsl` share: a box of an image, and its planes of floats.

// Twin: `Transfer` in `src/gpu/planes.rs`.
struct Transfer {
    // The box's corner in the image and in the planes, and its size.
    in_image: vec2u,
    in_planes: vec2u,
    size: vec2u,
    image_height: u32,
    pitch: u32,
    plane_length: u32,
    colours: u32,
    filters_alpha: u32,
    is_linear: u32,
    // The shares of red, green and blue in a lone colour plane.
    luma: vec3f,
    clear_alpha: f32,
}

struct Params {
    groups: Groups,
    band: Band,
    transfer: Transfer,
}

@group(0) @binding(0) var<uniform> params: Params;

struct Place {
    exists: bool,
    word: u32,
    cell: u32,
}

// A thread's pixel in the band and its cell in the first plane. The box may wrap round the image.
fn place_of(id: vec3u, thread: u32) -> Place {
    let transfer = params.transfer;
    let group = group_number(params.groups, id);
    let number = group * THREADS + thread;
    let offset = vec2(number % transfer.size.x, number / transfer.size.x);
    let image_size = vec2(params.band.width, transfer.image_height);
    let unwrapped = transfer.in_image + offset;
    let pixel = select(unwrapped, unwrapped - image_size, unwrapped >= image_size);
    let cell = transfer.in_planes + offset;
    return Place(
        group < params.groups.end && offset.y < transfer.size.y && holds_row(params.band, pixel.y),
        word_of(params.band, pixel.x, pixel.y),
        cell.y * transfer.pitch + cell.x,
    );
}
