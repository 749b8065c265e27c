// Packed pixels. An image is stored in bands of rows, as RGBA of 8 bits (one word) or 16 (two).

struct Band {
    width: u32,
    first_row: u32,
    rows: u32,
    is_16_bit: u32,
}

@group(0) @binding(1) var<storage> original: array<u32>;

// The Rec. 709 weights of red, green and blue in luma. They must match `LUMA` in
// `src/plan/planes.rs`.
const LUMA = vec3(0.2126, 0.7152, 0.0722);

// The first word of a pixel in its band.
fn word_of(band: Band, x: u32, y: u32) -> u32 {
    return ((y - band.first_row) * band.width + x) << band.is_16_bit;
}

fn holds_row(band: Band, y: u32) -> bool {
    return y - band.first_row < band.rows;
}

// A pixel's values from its first and last words, which for 8 bits are the same.
fn unpacked(band: Band, first: u32, last: u32) -> vec4f {
    return select(unpack4x8unorm(first), vec4(unpack2x16unorm(first), unpack2x16unorm(last)), band.is_16_bit != 0u);
}

fn original_at(band: Band, word: u32) -> vec4f {
    return unpacked(band, original[word], original[word + band.is_16_bit]);
}

fn srgb_to_linear(stored: vec3f) -> vec3f {
    return select(pow((stored + 0.055) / 1.055, vec3(2.4)), stored / 12.92, stored <= vec3(0.04045));
}

fn linear_to_srgb(light: vec3f) -> vec3f {
    let knee = vec3(0.0031308);
    return select(1.055 * pow(max(light, knee), vec3(1.0 / 2.4)) - 0.055, light * 12.92, light <= knee);
}

// A stored pixel as the values that are averaged, with colour weighted by alpha.
fn weighted(stored: vec4f, is_linear: bool) -> vec4f {
    var colour = stored.rgb;
    if is_linear {
        colour = srgb_to_linear(colour);
    }
    return vec4(colour * stored.a, stored.a);
}
