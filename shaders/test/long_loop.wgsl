// For tests: a loop of 100,000 turns, which lavapipe cuts short. It leaves the turns that it made in `control.legs`.

@compute @workgroup_size(1)
fn long_loop() {
    while atomicAdd(&control.legs, 1u) < 99999u {}
    drop_window_if_loops_were_cut();
}
