// Wide numbers as real float64, which only a native GPU can offer. `fixed.wgsl` has the same
// functions. These numbers need no scaling, so the exponents go unused.

enable wgpu_f64;

alias Wide = f64;
// Only the first is used. The second makes it as long as a factor in fixed point.
alias Factor = vec2<f64>;

const ONE = 1.0lf;

fn plus(a: Wide, b: Wide) -> Wide {
    return a + b;
}

fn minus(a: Wide, b: Wide) -> Wide {
    return a - b;
}

fn halved(a: Wide) -> Wide {
    return 0.5lf * a;
}

fn times(a: Wide, factor: Factor) -> Wide {
    return a * factor.x;
}

fn times_fraction(a: Wide, factor: Factor) -> Wide {
    return times(a, factor);
}

fn factor_of(a: Wide, power: u32) -> Factor {
    return Factor(a * 0.0625lf * f64(1u << power));
}

fn from_single(bits: u32, exponent: i32) -> Wide {
    return f64(bitcast<f32>(bits));
}

fn to_single(a: Wide, exponent: i32) -> u32 {
    return bitcast<u32>(f32(a));
}

fn from_double(a: Wide, exponent: i32) -> Wide {
    return a;
}

fn to_double(a: Wide, exponent: i32) -> Wide {
    return a;
}
