// Wide numbers as 64-bit fixed point, for a GPU that has no float64. No compiler can reorder the
// precision out of integers, as it can out of pairs of floats. `float64.wgsl` has the same functions.

// The low and the high word, in two's complement.
alias Wide = vec2u;
// A constant to multiply by: a fraction of 64 bits, a shift to the left, and whether it is negative.
alias Factor = vec4u;

// The bits after the point. Those before it hold a sum of 32 numbers below 1.
const POINT = 57u;
const ONE = Wide(0u, 1u << (POINT - 32u));

fn plus(a: Wide, b: Wide) -> Wide {
    let low = a.x + b.x;
    return Wide(low, a.y + b.y + u32(low < a.x));
}

fn minus(a: Wide, b: Wide) -> Wide {
    return Wide(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

// `sign` is 1 to negate, and else 0.
fn with_sign(a: Wide, sign: u32) -> Wide {
    return plus(a ^ Wide(0u - sign), Wide(sign, 0u));
}

fn magnitude(a: Wide) -> Wide {
    return with_sign(a, a.y >> 31u);
}

// A tie goes to the even neighbour, so that many halvings do not drift.
fn halved(a: Wide) -> Wide {
    let half = Wide((a.x >> 1u) | (a.y << 31u), u32(i32(a.y) >> 1u));
    return plus(half, Wide(a.x & half.x & 1u, 0u));
}

// `bits` is below 32.
fn shifted_left(a: Wide, bits: u32) -> Wide {
    return Wide(a.x << bits, (a.y << bits) | ((a.x >> 1u) >> (31u - bits)));
}

// A magnitude times 2 to this power, rounded down.
fn shifted(a: Wide, power: i32) -> Wide {
    let bits = u32(abs(power)) & 31u;
    let left = shifted_left(a, bits);
    let right = Wide((a.x >> bits) | ((a.y << 1u) << (31u - bits)), a.y >> bits);
    let near = select(right, left, power > 0);
    let far = select(Wide(right.y, 0u), Wide(0u, left.x), power > 0);
    return select(select(near, far, abs(power) >= 32), Wide(), abs(power) >= 64);
}

fn product(a: u32, b: u32) -> Wide {
    let first = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let second = (a & 0xffffu) * (b >> 16u) + (first & 0xffffu);
    return Wide(a * b, (a >> 16u) * (b >> 16u) + (first >> 16u) + (second >> 16u));
}

// Rounds to the nearest. Of the lowest partial product, only the top can bear on that.
fn times(a: Wide, factor: Factor) -> Wide {
    let size = shifted_left(magnitude(a), factor.z);
    let first = plus(product(size.y, factor.x), Wide((size.x >> 16u) * (factor.x >> 16u), 0u));
    let second = plus(product(size.x, factor.y), Wide(first.x, 0u));
    let high = plus(plus(product(size.y, factor.y), Wide(first.y, 0u)), Wide(second.y, 0u));
    return with_sign(plus(high, Wide(second.x >> 31u, 0u)), (a.y >> 31u) ^ factor.w);
}

// The factor `a / 16 * 2^power`, for an `a` of at most 16 in size.
fn factor_of(a: Wide, power: u32) -> Factor {
    return Factor(shifted_left(magnitude(a), 2u), power + 1u, a.y >> 31u);
}

// A finite float over 2^exponent, from its sign, and its other bits. A subnormal counts as 0.
fn from_float(sign: u32, bits: Wide, fraction_bits: i32, bias: i32, exponent: i32) -> Wide {
    let own = i32(shifted(bits, -fraction_bits).x);
    let mantissa = minus(bits, shifted(Wide(u32(max(own - 1, 0)), 0u), fraction_bits));
    let size = shifted(mantissa, own - bias - fraction_bits - exponent + i32(POINT));
    return select(with_sign(size, sign), Wide(), own == 0);
}

// The bits but for the sign of the float that is nearest to `a * 2^exponent`.
fn to_float(a: Wide, fraction_bits: i32, bias: i32, exponent: i32) -> Wide {
    let size = magnitude(a);
    let top = i32(select(firstLeadingBit(size.x), 32u + firstLeadingBit(size.y), size.y != 0u));
    let mantissa = shifted(plus(shifted(size, fraction_bits + 1 - top), Wide(1u, 0u)), -1);
    let own = top - i32(POINT) + exponent + bias;
    // The mantissa's leading bit adds 1 to the exponent's field.
    let bits = plus(mantissa, shifted(Wide(u32(own - 1), 0u), fraction_bits));
    return select(bits, Wide(), own < 1 || all(size == Wide()));
}

fn from_single(bits: u32, exponent: i32) -> Wide {
    return from_float(bits >> 31u, Wide(bits & 0x7fffffffu, 0u), 23, 127, exponent);
}

fn to_single(a: Wide, exponent: i32) -> u32 {
    return to_float(a, 23, 127, exponent).x | (a.y & 0x80000000u);
}

fn from_double(bits: Wide, exponent: i32) -> Wide {
    return from_float(bits.y >> 31u, Wide(bits.x, bits.y & 0x7fffffffu), 52, 1023, exponent);
}

fn to_double(a: Wide, exponent: i32) -> Wide {
    return to_float(a, 52, 1023, exponent) | Wide(0u, a.y & 0x80000000u);
}
