// Exact totals. Floats are summed as integers, so a total does not depend on the order of the threads.

// A float as three signed 16-bit digits of a fixed-point number whose lowest digit counts 2^-64.
struct Digits { first: u32, values: vec3<i32> }

fn digits_of(value: f32) -> Digits {
    // DirectX's older compiler makes invalid code of the bits of a bare `abs`.
    let bits = bitcast<u32>(min(abs(value), 3e38));
    let place = i32((bits >> 23u) & 255u) - 86;
    let mantissa = ((bits & 0x7fffffu) | 0x800000u) >> u32(clamp(-place, 0, 31));
    let shift = u32(max(place, 0)) % 16u;
    let values = vec3<i32>(vec3(mantissa << shift, mantissa >> (16u - shift), (mantissa >> 16u) >> (16u - shift)) & vec3(0xffffu));
    return Digits(u32(max(place, 0)) / 16u, select(values, -values, value < 0.0));
}

// Adds to a 64-bit counter with 32-bit atomics.
fn credit(counter: u32, amount: i32) {
    let low = bitcast<u32>(amount);
    let before = atomicAdd(&control.counters[2u * counter], low);
    let high = u32(before + low < before) - u32(amount < 0);
    if high != 0u { atomicAdd(&control.counters[2u * counter + 1u], high); }
}
