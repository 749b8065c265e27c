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

// The upper 64 bits of a product of unsigned numbers, rounded to the nearest.
//
// It is long multiplication in digits of 16 bits, whose columns are numbered from 0. The low word may wrap
// round. The high word is only estimated, which is exact once the low word is taken off and it is rounded.
fn upper_product(a: Wide, b: Wide) -> Wide {
    let x = vec4(a.x & 0xffffu, a.x >> 16u, a.y & 0xffffu, a.y >> 16u);
    let y = vec4(b.x & 0xffffu, b.x >> 16u, b.y & 0xffffu, b.y >> 16u);
    // Each product of column 3 gives up two bits, so that their sum fits a word.
    let third = (x.wzy * y.xyz + ((x.zyx * y.xyz) >> vec3(16u))) >> vec3(2u);
    let carry = (third.x + third.y + third.z + ((x.x * y.w + 0x8000u) >> 2u)) >> 14u;
    let low = a.y * b.y + x.w * y.y + x.y * y.w + carry;
    // These count in units of 2^18.
    let fourth = (x.wzy * y.yzw) >> vec3(18u);
    let fifth = (x.wz * y.zw) >> vec2(2u);
    let rest = fifth.x + fifth.y + fourth.x + fourth.y + fourth.z + 0x2000u - (low >> 18u);
    return Wide(low, x.w * y.w + (rest >> 14u));
}

fn times(a: Wide, factor: Factor) -> Wide {
    return with_sign(upper_product(shifted_left(magnitude(a), factor.z), factor.xy), (a.y >> 31u) ^ factor.w);
}

// The same for a factor from 0 to below 1.
fn times_fraction(a: Wide, factor: Factor) -> Wide {
    return with_sign(upper_product(magnitude(a), factor.xy), a.y >> 31u);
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
