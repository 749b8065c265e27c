// Opaque pixels in a buffer, for the passes that take them whole.

// Twin: `Raster::uniform` in `src/gpu/ops/raster.rs`.
struct Raster {
    format: u32,
    // The first pixel's index, and the distance from one row to the next.
    first: u32,
    pitch: u32,
    // From one plane to the next; 0 if there is only one.
    plane: u32,
}

// The formats: a word of 8-bit RGBA, a float in each plane, or a `vec4f`.
const PACKED = 0u;
const PLANES = 1u;
const VECTORS = 2u;

// From levels, which may be a little outside their range.
fn packed(levels: vec3f) -> u32 {
    let whole = min(vec3u(levels + 0.5), vec3(255u));
    return whole.r | (whole.g << 8u) | (whole.b << 16u) | 0xff000000u;
}
