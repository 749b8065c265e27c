// Opaque pixels in a buffer, for the passes that take them whole.

struct Raster {
    format: u32,
    // The first pixel's index, and the distance from one row to the next.
    first: u32,
    pitch: u32,
    // The distance from one plane to the next; 0 if there is only one.
    plane: u32,
}

// The formats: a word of 8-bit RGBA, a float in each plane, or a `vec4f`.
const PACKED = 0u;
const PLANES = 1u;
const VECTORS = 2u;

// Packs values of 0 to 1. The built-in packing rounds differently from one driver to the next.
fn packed(colour: vec3f) -> u32 {
    let levels = vec3u(fma(saturate(colour), vec3(255.0), vec3(0.5)));
    return levels.r + levels.g * 0x100u + levels.b * 0x10000u + 0xff000000u;
}
