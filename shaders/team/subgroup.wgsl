// Neighbouring lanes of a subgroup may share a retrace. `alone.wgsl` is the other choice.

struct Lane { @builtin(global_invocation_id) thread: vec3<u32>, @builtin(subgroup_size) width: u32 }

fn largest_team(lane: Lane) -> u32 { return min(setup.team, lane.width); }

fn from_teammate(value: vec4<u32>, distance: u32) -> vec4<u32> { return subgroupShuffleXor(value, distance); }
