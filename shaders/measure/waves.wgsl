// Adds up the cosine and the sine of each wave's phase at every atom of a periodic box. `snapshot` must have run.

@group(0) @binding(14) var<storage, read> wave_numbers: array<vec4<u32>>; // whole waves across the box

const LANES = 64u;
const PER_COUNT = 1048576.0;

@compute @workgroup_size(LANES)
fn waves(thread: Thread) {
    let first = atom_index(thread) - thread.lane;
    for (var wave = thread.lane; wave < order.probe.bins; wave += LANES) {
        let numbers = wave_numbers[wave].xyz;
        var sum = vec2(0.0);
        for (var i = first; i < min(first + GROUP, setup.atoms); i++) {
            // Positions span all 32 bits, so whole turns overflow and the rest is exact.
            let turns = numbers * moved[i].position;
            let phase = f32(bitcast<i32>(turns.x + turns.y + turns.z)) * (3.14159265 / 2147483648.0);
            sum += vec2(cos(phase), sin(phase));
        }
        let counts = vec2<i32>(round(sum * PER_COUNT));
        credit(PAGE + 2u * wave, counts.x);
        credit(PAGE + 2u * wave + 1u, counts.y);
    }
}
