// Each retrace has one thread. `subgroup.wgsl` is the other choice.

struct Lane { @builtin(global_invocation_id) thread: vec3<u32> }

fn largest_team(lane: Lane) -> u32 { return 1u; }

fn from_teammate(value: vec4<u32>, distance: u32) -> vec4<u32> { return value; }
