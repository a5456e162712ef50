//! Tests that need the engine's insides. The rest are in `tests/`.

use std::sync::LazyLock;

use pollster::block_on;
use wgpu::naga;

use super::{layout::Layout, shaders::Variant, *};
use crate::{
    Overrides, Scene, grid,
    model::{Atom, Inner, SPEED_BINS, Segment, Sprite, Start},
};

static GPU: LazyLock<Gpu> = LazyLock::new(|| block_on(Gpu::open()).expect("the GPU tests need an adapter"));

fn start(settings: &[&str]) -> Start {
    let set = settings.iter().map(|setting| setting.to_string()).collect();
    Scene::load("fluid", &Overrides { set, ..Overrides::default() }).unwrap().start().unwrap()
}

async fn squeezed(gpu: &Gpu, start: &Start, adjust: fn(&mut Layout)) -> Result<GpuEngine> {
    let Start { model, atoms, trails, .. } = start;
    let mut inner = Inner { spins: start.spins.clone(), on_edge: Vec::new() };
    grid::bind_placed(model, atoms, 0, &mut inner.on_edge);
    let segment = Segment {
        model,
        atoms,
        inner: &inner,
        trails,
        time: 0.0,
        frame: model.container,
        crowding: grid::crowding(&model.container, atoms),
        top_speed: atoms.iter().map(|atom| atom.velocity.length()).fold(0.0, f64::max),
        speed_limit: f64::INFINITY,
        seed: 1,
    };
    GpuEngine::with_layout(gpu, &segment, adjust).await
}

async fn engine(start: &Start) -> Result<GpuEngine> {
    squeezed(&GPU, start, |_| {}).await
}

const PLAIN: Variant = Variant {
    group: 64,
    walls: false,
    mixed: false,
    narrow: false,
    thin: false,
    parts: false,
    wells: false,
    rotors: false,
};

#[test]
fn records_have_the_same_layout_on_both_sides() {
    let sources = [
        &shaders::POSE.wgsl(PLAIN),
        &shaders::TRACK.wgsl(PLAIN),
        &shaders::SERIAL.wgsl(PLAIN),
        crate::render::SPHERES,
        crate::render::LINES,
        crate::render::FACES,
    ];
    let modules = sources.map(|source| naga::front::wgsl::parse_str(source).unwrap());
    let sprite =
        ("Sprite", size_of::<Sprite>(), &[("position", 0), ("style", std::mem::offset_of!(Sprite, style))][..]);
    for &(name, size, fields) in records::LAYOUTS.iter().chain([&sprite]) {
        let mut types = modules.iter().flat_map(|module| module.types.iter());
        let found = types.find(|(_, found)| found.name.as_deref() == Some(name)).expect(name).1;
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("{name} is no struct") };
        let members: Vec<_> =
            members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        assert_eq!((*span as usize, &members[..]), (size, fields), "{name}");
    }
}

#[test]
fn constants_have_the_same_value_on_both_sides() {
    use records::*;
    let module = naga::front::wgsl::parse_str(&shaders::JUDGE.wgsl(PLAIN)).unwrap();
    let value = |name| {
        let constant =
            module.constants.iter().find(|(_, constant)| constant.name.as_deref() == Some(name)).expect(name).1;
        match module.global_expressions[constant.init] {
            naga::Expression::Literal(naga::Literal::U32(value)) => value as usize,
            ref other => panic!("{name} is {other:?}"),
        }
    };
    let words = [
        ("BLOCK", BLOCK),
        ("HEAP", HEAP),
        ("MAX_ROUNDS", MAX_ROUNDS),
        ("MAX_LEGS", MAX_LEGS),
        ("HAS_TRAIL", HAS_TRAIL),
        ("NEAR_WALL", NEAR_WALL),
    ];
    let counters = [
        ("DIGITS", DIGITS),
        ("PAIR_BOUNCES", PAIR_BOUNCES),
        ("WALL_BOUNCES", WALL_BOUNCES),
        ("GUARDED_BOUNCES", GUARDED_BOUNCES),
        ("VIRIAL", VIRIAL),
        ("EDGE_EVENTS", EDGE_EVENTS),
        ("WELL_ENERGY", WELL_ENERGY),
        ("BATH_HEAT", BATH_HEAT),
        ("ROTATIONAL_ENERGY", ROTATIONAL_ENERGY),
        ("MAX_WELLS", crate::model::MAX_WELLS),
        ("WALL_HEAT", WALL_HEAT),
        ("WALL_WORK", WALL_WORK),
        ("DISSIPATED", DISSIPATED),
        ("BALL_ENERGY", BALL_ENERGY),
        ("MASS_MOMENT", MASS_MOMENT),
        ("TOP_SPEED", TOP_SPEED),
        ("WALL_IMPULSE", WALL_IMPULSE),
        ("CLOCK", CLOCK),
        ("ENERGY", ENERGY),
        ("MOMENTUM", MOMENTUM),
        ("SPEEDS", SPEEDS),
        ("SPEED_BINS", SPEED_BINS),
        ("PAGE", PAGE),
        ("SPECIES_PUSH", SPECIES_PUSH),
        ("CHAMBER_IMPULSE", CHAMBER_IMPULSE),
        ("SPECIES_ENERGY", SPECIES_ENERGY),
        ("CHAMBER_ENERGY", CHAMBER_ENERGY),
        ("CHAMBER_ATOMS", CHAMBER_ATOMS),
        ("VIRIAL_TENSOR", VIRIAL_TENSOR),
        ("OUTFLOW", OUTFLOW),
        ("SPEED_SUM", SPEED_SUM),
        ("KINETIC_TENSOR", KINETIC_TENSOR),
        ("SLAB_COUNTERS", SLAB_COUNTERS),
        ("SLABS", crate::model::SLABS),
        ("PAIR_BINS", crate::model::PAIR_BINS),
        ("TRACK_GROUPS", crate::model::TRACK_GROUPS),
    ];
    for (name, expected) in words.map(|(name, word)| (name, word as usize)).into_iter().chain(counters) {
        assert_eq!(value(name), expected, "{name}");
    }
}

/// Solves window after window, and replays each with the serial loop. Returns the pair collisions.
async fn match_serial_loop(start: &Start, windows: usize, adjust: fn(&mut Layout)) -> Result<u64> {
    let mut engine = squeezed(&GPU, start, adjust).await?;
    for window in 0..windows {
        assert_eq!(engine.replay_window().await?.1, 0, "in window {window}");
    }
    Ok(engine.read(1.0).await?.tally.pair_collisions)
}

#[test]
fn relaxation_matches_the_serial_loop_bit_for_bit() {
    let heavy = "gas.1={count=30,mass=7,radius=0.8,temperature=1}";
    for settings in [
        &["gas.0.count=108", "box.packing=0.45"][..],
        &["gas.0.count=200", "box.packing=0.05"],
        &["gas.0.count=70", heavy, "box.boundary=walls"],
        &["gas.0.count=100", heavy, "box.boundary=walls", "box.packing=0.07"],
        &[
            "gas.0.count=70",
            heavy,
            "box.boundary=walls",
            "box.gravity=[0,-2,0]",
            "collisions.restitution=0.6",
            "wall.0={side='y-',temperature=2}",
            "wall.1={side='x+',velocity=-0.2}",
        ],
    ] {
        // In the second, most atoms outrun their leashes.
        for adjust in [|_: &mut Layout| {}, |layout: &mut Layout| layout.setup.strays = 300.0] {
            assert!(block_on(match_serial_loop(&start(settings), 10, adjust)).unwrap() > 50, "{settings:?}");
        }
    }
}

#[test]
fn relaxation_matches_the_serial_loop_with_wells_and_rotation() {
    let (well, rotates) = ("gas.0.well_depth=1", "gas.0.rotates=true");
    let shoulder = "gas.1={count=40,mass=7,radius=0.6,temperature=1,well_depth=-2,well_range=1.2}";
    let (pair, hot) = ("pair={gases=[0,1],well_depth=3}", "wall.0={side='y-',temperature=2}");
    for settings in [
        &["gas.0.count=200", "box.packing=0.4", well][..],
        &["gas.0.count=200", "box.packing=0.05", well],
        &["gas.0.count=200", "box.packing=0.3", rotates],
        &["gas.0.count=90", well, rotates, shoulder, pair, "box.boundary=walls", "box.gravity=[0,-2,0]", hot],
    ] {
        for adjust in [|_: &mut Layout| {}, |layout: &mut Layout| layout.setup.strays = 300.0] {
            assert!(block_on(match_serial_loop(&start(settings), 8, adjust)).unwrap() > 50, "{settings:?}");
        }
    }
}

#[test]
fn relaxation_breaks_ties_as_the_serial_loop_does() {
    // A cube of touching balls, each moving along an axis, has nearly all its hits on shared ticks.
    let mut start = start(&["gas.0.count=64", "box.size=8", "box.boundary=walls"]);
    for (k, atom) in start.atoms.iter_mut().enumerate() {
        atom.position = glam::DVec3::new((k % 4) as f64, (k / 4 % 4) as f64, (k / 16) as f64) + 0.5;
        atom.velocity = glam::DVec3::AXES[k % 3] * [1.0, -1.0, 0.5, -1.0, 0.0][k % 5];
    }
    assert!(block_on(match_serial_loop(&start, 6, |_| {})).unwrap() > 100);
}

/// Runs with a layout that is too tight, and checks that this cost time and nothing else.
fn survives(start: &Start, until: f64, squeeze: fn(&mut Layout)) {
    block_on(async {
        let mut engine = squeezed(&GPU, start, squeeze).await.unwrap();
        let before = engine.read(1.0).await.unwrap();
        engine.advance(until, Halt::default()).await.unwrap();
        let after = engine.read(1.0).await.unwrap();
        assert!(engine.control.drops > 0 && after.tally.pair_collisions > 500);
        assert!(after.drift_since(&before).abs() < 1e-6);
        assert!(grid::max_overlap(&start.model, &engine.atoms(|atom| atom).await.unwrap()) < 1e-4);
    });
}

#[test]
fn a_full_pool_of_neighbours_drops_the_window_and_shortens_the_leash() {
    survives(&start(&["gas.0.count=256", "box.packing=0.7"]), 0.05, |layout| {
        (layout.setup.leash, layout.setup.range, layout.setup.list_room) = (0.55, 0.55, 100);
    });
}

#[test]
fn a_full_pool_of_legs_drops_the_window() {
    survives(&start(&["gas.0.count=256", "box.packing=0.45"]), 0.5, |layout| {
        (layout.setup.leash, layout.setup.range, layout.setup.leg_room) = (0.4, 0.8, 256);
    });
}

#[test]
fn a_loop_that_the_driver_cuts_short_is_noticed() {
    let engine = block_on(engine(&start(&[]))).unwrap();
    let commands = engine.passes.commands(&engine.passes.single(&shaders::LONG_LOOP, None));
    let control = block_on(engine.passes.control(GPU.queue.submit(commands))).unwrap();
    assert_eq!(control.dropped == 1, control.legs < 100_000, "after {} turns", control.legs);
}

#[test]
fn windows_that_are_all_dropped_end_in_an_error() {
    let no_room = |layout: &mut Layout| (layout.setup.row, layout.setup.list_room) = (2, 0);
    let start = start(&["gas.0.count=32", "box.packing=0.74"]);
    let mut engine = block_on(squeezed(&GPU, &start, no_room)).unwrap();
    assert!(block_on(engine.advance(1.0, Halt::default())).unwrap_err().to_string().contains("crowd"));
    assert_eq!(engine.window_start(), 0.0);
}

#[test]
fn windows_follow_the_horizon_in_a_jammed_crystal() {
    let mut engine = block_on(engine(&start(&["gas.0.count=256", "box.packing=0.73"]))).unwrap();
    block_on(engine.advance(0.05, Halt::default())).unwrap();
    let collisions = block_on(engine.read(1.0)).unwrap().tally.pair_collisions;
    // A collision takes two traces at the least. Tracing whole windows to keep 8% of each would take dozens.
    assert!(
        u64::from(engine.control.traces) < 12 * collisions,
        "{} traces, {collisions} collisions",
        engine.control.traces
    );
}

#[test]
fn the_shape_of_the_submits_does_not_change_the_result() {
    let start = start(&["gas.0.count=256"]);
    let run = |rounds| {
        let mut engine = block_on(engine(&start)).unwrap();
        while engine.window_end().is_none_or(|end| end < 0.5) {
            (engine.rounds, engine.prepared) = (rounds, None);
            block_on(engine.step(0.5)).unwrap();
        }
        block_on(engine.advance(0.5, Halt::default())).unwrap();
        block_on(engine.atoms(|atom| atom)).unwrap()
    };
    assert!(run(1) == run(MAX_ROUNDS) && run(2) == run(3) && run(1) == run(2));
}

#[test]
fn no_tuning_changes_a_bit() {
    let usual = Tuning::default();
    let mut tunings = vec![Tuning { group: 64, slice: 2048, seconds_per_atom: 1e-4, ..usual }];
    let teams = [(2, 1 << 16), (32, 2048)].map(|(team, team_threads)| Tuning { team, team_threads, ..usual });
    tunings.extend(teams.into_iter().filter(|_| GPU.has_subgroups()));
    let heavy = "gas.1={count=900,mass=7,radius=0.6,temperature=1}";
    for (settings, until) in [
        (&["gas.0.count=5000"][..], 0.4),
        (&["gas.0.count=5000", "box.packing=0.02", heavy, "box.boundary=walls"], 8.0),
        (&["gas.0.count=3000", "gas.0.well_depth=1", "gas.0.rotates=true"], 0.4),
    ] {
        let start = start(settings);
        let run = async |tuning| -> Result<Vec<Atom>> {
            let mut engine = squeezed(&GPU.tuned(tuning), &start, |_| {}).await?;
            engine.advance(until, Halt::default()).await?;
            assert!(engine.read(1.0).await?.tally.pair_collisions > 5000);
            engine.atoms(|atom| atom).await
        };
        let expected = block_on(run(usual)).unwrap();
        for &tuning in &tunings {
            assert!(block_on(run(tuning)).unwrap() == expected, "{tuning:?} with {settings:?}");
        }
    }
}

#[test]
fn a_slow_gpu_gets_submits_far_under_the_watchdogs_two_seconds() {
    // It would take 30 s over one window.
    let (atoms, seconds_per_atom) = (30_000_000, 1e-6);
    let (tuning, scene) =
        (Tuning::default().paced(seconds_per_atom, false), crate::bench::plain_gas(atoms, 0.3, 3).unwrap());
    let Layout { setup, slices, .. } =
        Layout::new(scene.model(), &scene.model().container, Default::default(), 1 << 31, &tuning).unwrap();
    assert!(u64::from(setup.slice * slices) >= atoms);
    assert!(tuning.dispatches(setup.slice) as f64 * f64::from(setup.slice) * seconds_per_atom < 0.25);
}

#[test]
fn fast_atoms_do_not_cut_the_windows_of_a_thin_gas_short() {
    let mut engine = block_on(engine(&start(&["gas.0.count=8000", "box.packing=0.003"]))).unwrap();
    block_on(engine.advance(40.0, Halt::default())).unwrap();
    let collisions = block_on(engine.read(1.0)).unwrap().tally.pair_collisions;
    // Were a window to end when the fastest atom had flown its leash, it would hold 1 collision for 55 atoms.
    assert!(collisions / u64::from(engine.windows()) > 8000 / 30);
}

#[test]
fn a_million_atoms_fit_the_default_limits_and_50_million_a_large_card_in_250_bytes_each() {
    let default = wgpu::Limits::default().max_storage_buffer_binding_size;
    for (atoms, buffer) in [(131_072, default), (1_048_576, default), (50_000_000, i32::MAX as u64)] {
        for (packing, dimensions) in [(0.003, 3), (0.3, 3), (0.49, 3), (0.5, 2)] {
            let scene = crate::bench::plain_gas(atoms, packing, dimensions).unwrap();
            let bytes =
                Layout::new(scene.model(), &scene.model().container, Default::default(), buffer, &Tuning::default())
                    .unwrap()
                    .bytes
                    .all();
            assert!(bytes.iter().all(|&size| size <= buffer) && bytes.iter().sum::<u64>() <= 250 * atoms);
        }
    }
}
