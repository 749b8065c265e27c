// The smallest discrete Fourier transforms. `src/gpu/shader/dft.rs` builds the larger ones from them.

// A point is two complex numbers: their real parts, then their imaginary parts.
fn times(point: vec4f, factor: vec2f) -> vec4f {
    return point * factor.x + vec4(-point.zw, point.xy) * factor.y;
}

fn times_minus_i(point: vec4f) -> vec4f {
    return vec4(point.zw, -point.xy);
}

fn dft2(x: array<vec4f, 2>) -> array<vec4f, 2> {
    return array(x[0] + x[1], x[0] - x[1]);
}

fn dft3(x: array<vec4f, 3>) -> array<vec4f, 3> {
    const SIN_120 = 0.8660254037844386;
    let sum = x[1] + x[2];
    let even = x[0] - 0.5 * sum;
    let odd = times_minus_i(x[1] - x[2]) * SIN_120;
    return array(x[0] + sum, even + odd, even - odd);
}

fn dft4(x: array<vec4f, 4>) -> array<vec4f, 4> {
    let even = dft2(array(x[0], x[2]));
    let odd = dft2(array(x[1], x[3]));
    let turned = times_minus_i(odd[1]);
    return array(even[0] + odd[0], even[1] + turned, even[0] - odd[0], even[1] - turned);
}

fn dft5(x: array<vec4f, 5>) -> array<vec4f, 5> {
    const COS_72 = 0.30901699437494745;
    const COS_144 = -0.8090169943749475;
    const SIN_72 = 0.9510565162951535;
    const SIN_144 = 0.5877852522924731;
    let outer = dft2(array(x[1], x[4]));
    let inner = dft2(array(x[2], x[3]));
    let even1 = x[0] + outer[0] * COS_72 + inner[0] * COS_144;
    let even2 = x[0] + outer[0] * COS_144 + inner[0] * COS_72;
    let odd1 = times_minus_i(outer[1] * SIN_72 + inner[1] * SIN_144);
    let odd2 = times_minus_i(outer[1] * SIN_144 - inner[1] * SIN_72);
    return array(x[0] + outer[0] + inner[0], even1 + odd1, even2 + odd2, even2 - odd2, even1 - odd1);
}
