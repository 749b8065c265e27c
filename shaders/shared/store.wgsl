// Writing a cell of planes.

#import planes

@group(0) @binding(5) var<storage, read_write> output: array<f32>;

// Grey planes take the red.
fn store(planes: Planes, cell: vec2u, value: vec4f) {
    let places = places_of(planes, cell);
    output[places.r] = value.r;
    if planes.colours == 3u {
        output[places.g] = value.g;
        output[places.b] = value.b;
    }
    if planes.has_alpha != 0u {
        output[places.a] = value.a;
    }
}
