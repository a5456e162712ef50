//! Holds both engines against published and derived values, and writes `docs/validation.md`.
//!
//! `cargo run --release --example validate` takes about a quarter of an hour, and fails if any value disagrees.

use std::{f64::consts::PI, process::ExitCode};

use gasbox::{Engine, Gpu, Overrides, Result, Scene, Simulation, Summary, statistics::Average};

const KLM: &str = "Kolafa, Labík and Malijevský 2004";
const MAXWELL: &str = "Maxwell, less 1/2N for the fixed centre of mass";
const AT_REST: f64 = 1.0 - 0.5 / 2000.0;
const DERIVED: &str = "Derived";

/// Takes a value and its error from a run.
type Take = Box<dyn Fn(&Summary) -> Option<[f64; 2]>>;

struct Value {
    name: String,
    take: Take,
    /// What it should be, and how far off that may be.
    reference: [f64; 2],
    source: &'static str,
}

/// One run on each engine. One with `collisions` lasts for about so many on the CPU engine, and fewer on the GPU engine.
struct Case {
    scene: &'static str,
    set: Vec<String>,
    collisions: Option<f64>,
    values: Vec<Value>,
}

fn case(scene: &'static str, set: &str, collisions: Option<f64>, values: impl IntoIterator<Item = Value>) -> Case {
    Case {
        scene,
        set: set.split_terminator(';').map(String::from).collect(),
        collisions,
        values: Vec::from_iter(values),
    }
}

fn value(name: impl Into<String>, take: Take, reference: [f64; 2], source: &'static str) -> Value {
    Value { name: name.into(), take, reference, source }
}

fn average(of: fn(&Summary) -> Option<Average>, factor: f64) -> Take {
    Box::new(move |run| of(run).map(|own| [factor * own.value, factor * own.error]))
}

fn z() -> Take {
    average(|run| run.compressibility, 1.0)
}

/// The first figure or measurement whose name holds these words.
fn named(words: &'static str, factor: f64) -> Take {
    Box::new(move |run| {
        let own =
            run.figures.iter().chain(run.measurements.iter().map(|own| &own.1)).find(|own| own.name.contains(words))?;
        Some([factor * own.value?, factor * own.error.unwrap_or(0.0)])
    })
}

/// The path over the time. The counts of collisions cancel, so its error is that of a mean of the sampled speeds.
/// `spread` is the part of their scatter that the fixed energy leaves.
fn mean_speed(spread: f64) -> Take {
    Box::new(move |run| {
        Some([
            named("free_path", 1.0)(run)?[0] / named("free_time", 1.0)(run)?[0],
            spread / (run.speeds[0].total() as f64).sqrt(),
        ])
    })
}

fn fluids() -> Vec<Case> {
    let mut cases = Vec::new();
    for (packing, bulk, c, rate) in [
        (0.01, 1.041019, 0.040, 0.13885),
        (0.05, 1.227485, 0.196, 0.77007),
        (0.1, 1.521647, 0.386, 1.76585),
        (0.3, 3.983985, 1.188, 10.1012),
        (0.45, 9.404139, 2.003, 28.4492),
    ] {
        let rate = rate * (1.0 - c / 2000.0 / (bulk - 1.0));
        let mut values = vec![
            value(format!("Z, φ = {packing}, N = 2,000"), z(), [bulk - c / 2000.0, 4e-5], KLM),
            value(
                "Collisions of an atom in unit time",
                average(|run| run.collision_rate, 1e-3),
                [rate, 1e-4 * rate],
                "Derived from that",
            ),
        ];
        if packing == 0.1 {
            values.push(value("Mean free path", named("free_path", 1.0), [1.595769 / rate, 2e-4], DERIVED));
            values.push(value("Mean speed", mean_speed(0.171), [1.595769 * AT_REST, 1e-4], MAXWELL));
        }
        cases.push(case(
            "fluid",
            &format!("box.packing={packing};gas.0.count=2000;run.measure=free_path"),
            Some(2e7 * f64::sqrt(packing)),
            values,
        ));
        // The next term is of order 1/N², and a dense fluid this small feels the shape of its box.
        let small = [bulk - c / 256.0, 0.2 * c / 256.0];
        let values = [value("Z, N = 256, which is less by C/N", z(), small, "Derived from that")];
        cases.push(case(
            "fluid",
            &format!("box.packing={packing};gas.0.count=256"),
            Some(1e7 * f64::sqrt(packing)),
            values,
        ));
    }
    for (packing, bulk) in [(0.01, 1.020317), (0.05, 1.108388), (0.1, 1.236144), (0.3, 2.063261)] {
        // The allowance covers the finite size.
        let mut values = vec![value(
            format!("Z of disks, φ = {packing}, N = 2,000"),
            z(),
            [bulk, (bulk - 1.0) / 2000.0],
            "Kolafa and Rottner 2006",
        )];
        values.extend(
            (packing == 0.1)
                .then(|| value("Mean speed of disks", mean_speed(0.191), [1.253314 * AT_REST, 1e-4], MAXWELL)),
        );
        cases.push(case(
            "fluid",
            &format!("box.packing={packing};box.dimensions=2;gas.0.count=2000;run.measure=free_path"),
            Some(5e6),
            values,
        ));
    }
    cases
}

/// The density in the middle of a slab of liquid, or of its vapour.
fn of_slab(is_liquid: bool) -> Take {
    Box::new(move |run| {
        let density = run.curves.first()?.columns.iter().find(|column| column.name == "density")?;
        let around = |middle: usize, half: usize| (middle + 32 - half..=middle + 32 + half).map(|slab| slab % 32);
        let mass = |middle: &usize| (1e6 * around(*middle, 3).map(|slab| density.values[slab]).sum::<f64>()) as u64;
        let middle = (0..32).max_by_key(mass)?;
        let slabs = Vec::from_iter(if is_liquid { around(middle, 2) } else { around(middle + 16, 6) });
        // Neighbouring slabs vary together.
        Some(
            [&density.values, &density.errors]
                .map(|own| slabs.iter().map(|&slab| own[slab]).sum::<f64>() / slabs.len() as f64),
        )
    })
}

fn real_gases() -> Vec<Case> {
    const MONTE_CARLO: &str = "Our own Monte Carlo run of 500 atoms, ± 3.5 errors";
    const EOS: &str = "Espíndola-Heredia, del Río and Malijevský 2009";
    let mut cases = Vec::new();
    for (dimensions, density, kt, energy, z_value) in [
        (3, 0.1, 1.5, [-0.9219, 0.0015], [0.776, 0.003]),
        (3, 0.5, 2.0, [-3.6586, 0.0011], [1.345, 0.006]),
        (3, 0.8, 1.5, [-5.9437, 0.0019], [4.384, 0.014]),
        (2, 0.5, 1.2, [-1.7316, 0.0017], [1.230, 0.006]),
    ] {
        let packing = density * gasbox::model::ball_volume(0.5, dimensions);
        let set = format!(
            "box.dimensions={dimensions};box.packing={packing};gas.0.well_depth=1;gas.0.temperature={kt};thermostat={{temperature={kt},time=0.3}}"
        );
        let name = format!("Square wells in {dimensions}D, n = {density}, kT = {kt}: energy of an atom");
        let values = [
            value(name, average(|run| run.well_energy, 1.0), [energy[0], 3.5 * energy[1]], MONTE_CARLO),
            value("Z", z(), [z_value[0], 3.5 * z_value[1]], MONTE_CARLO),
        ];
        cases.push(case("fluid", &set, Some(8e5), values));
    }
    let slab = "box.size=[48,9,9];gas.0={count=900,mass=1,radius=0.5,temperature=1,well_depth=1,region=[[15.5,0,0],[32.5,9,9]]};\
        thermostat={temperature=1,time=0.3};run={warm_up=100,until=400,measure=['profiles','pressure_tensor']}";
    let values = [
        value("A slab of that liquid at kT = 1: its density", of_slab(true), [0.62, 0.031], EOS),
        value("That of its vapour", of_slab(false), [0.031, 0.0062], EOS),
        value("The vapour pressure", named("pressure_xx", 1.0), [0.0254, 0.0013], "Singh, Kofke and Errington 2003"),
    ];
    cases.push(case("fluid", slab, None, values));
    let gamma = value("Nitrogen's γ, from a slow adiabat", named("exponent", 1.0), [1.4, 0.014], DERIVED);
    cases.push(case("piston", "box={size=['150 nm','10 nm','10 nm'],boundary=['walls','periodic','periodic']};gas.0={name='N2',count=1000,temperature=300};wall.0={side='x+',velocity='-3 m/s'};run.until=25 ns", None, [gamma]));
    cases
}

fn dense_matter() -> Vec<Case> {
    let mut cases = Vec::new();
    for (packing, viscosity, conductivity) in [(0.1, 0.2231, 0.9517), (0.25, 0.5130, 2.2033)] {
        let enskog = |name, words, own: f64| value(name, named(words, 1.0), [own, 0.03 * own], "Enskog's theory");
        let values = [
            enskog(format!("Viscosity, φ = {packing}, N = 500"), "viscosity", viscosity),
            enskog("Its thermal conductivity".into(), "conductivity", conductivity),
        ];
        let set = format!("box.packing={packing};run.measure=['viscosity','conductivity']");
        cases.push(case("fluid", &set, Some(2.5e7), values));
    }
    let limit = value(
        "S(k → 0), φ = 0.45, N = 2,000",
        named("at_zero", 1.0),
        [0.0281, 0.0005],
        "The compressibility, from Z above",
    );
    cases.push(case("fluid", "box.packing=0.45;gas.0.count=2000;run.measure=structure_factor", Some(2e7), [limit]));
    let polydisperse = value(
        "Z of uniform diameters with a spread of 30%, φ = 0.3",
        z(),
        [3.5738, 0.011],
        "BMCSL, which is about 0.3% low",
    );
    let set = "gas.0.count=2048;gas.0.polydispersity=0.3;gas.0.size_distribution=uniform";
    cases.push(case("fluid", set, Some(5e6), [polydisperse]));
    let jam = [
        value(
            "`jamming`: the packing of 1,000 spheres",
            named("packing", 1.0),
            [0.6425, 0.0075],
            "Random close packing",
        ),
        value("The contacts of each that is held", named("contacts", 1.0), [6.0, 0.1], "Maxwell's count"),
    ];
    cases.push(case("jamming", "gas.0.count=1000", None, jam));
    cases
}

fn others() -> Vec<Case> {
    let exact = |value: f64| [value, 3e-6 * value.abs().max(1.0)];
    let velocity =
        |ball: usize, axis: usize| -> Take { Box::new(move |run| Some([run.balls[ball].velocity[axis], 0.0])) };
    let oblique = |mass: &str, expected: [f64; 4]| {
        let part = |k: usize| {
            value(
                format!("Oblique hit, masses 1 and {mass}: v{} of ball {}", ["x", "y"][k % 2], k / 2),
                velocity(k / 2, k % 2),
                exact(expected[k]),
                DERIVED,
            )
        };
        case("oblique", &format!("ball.1.mass={mass};run.until=2.5"), None, (0..4).map(part))
    };
    let adiabat = |atoms: f64, packing: f64, speed: f64, heating: f64| {
        // In a free time the piston moves about a thousandth of the box. That adds about 0.2%, and so does the finite N.
        let side = (atoms * PI / 6.0 / packing).cbrt();
        let set = format!(
            "box={{size={side},boundary=['walls','periodic','periodic']}};gas.0.count={atoms};run={{until={},figures='adiabat'}};wall.0={{side='x+',velocity=-{speed},to={}}}",
            0.5 * (side - 1.0) / speed,
            0.5 * (side + 1.0)
        );
        case(
            "fluid",
            &set,
            None,
            [value(
                format!("Heating by halving the volume, from φ = {packing}"),
                named("final temperature", 1.0),
                [heating, 0.005 * heating],
                DERIVED,
            )],
        )
    };
    let wall_hits: Take = Box::new(|run| {
        Some(
            [run.wall_collisions as f64, (run.wall_collisions as f64).sqrt()]
                .map(|hits| 1e-12 * hits / (run.time - run.warm_up)),
        )
    });
    vec![
        case(
            "fluid",
            "box.packing=0.65;box.dimensions=2;gas.0.count=72",
            Some(3e7),
            [value(
                "Pσ²/kT of 72 disks, φ = 0.65",
                average(|run| run.pressure, 1.0),
                [6.901074, 7e-5],
                "Li et al. 2022",
            )],
        ),
        case(
            "fluid",
            "box.packing=0.6;gas.0.count=2048",
            Some(8e6),
            [value("Z of the fcc crystal, φ = 0.6, N = 2,048", z(), [15.522, 0.012], "Speedy 1998")],
        ),
        case(
            "fluid",
            "gas.0.count=1000;gas.1={count=1000,mass=1,radius=1,temperature=1}",
            Some(8e6),
            [value("Z of a 2:1 mixture, φ = 0.3", z(), [3.506, 0.011], "BMCSL, which is about 0.3% low")],
        ),
        case(
            "fluid",
            "box.packing=0.2617994;gas.0.count=1372;run.measure=['diffusion','free_path']",
            Some(1.5e7),
            [
                value("Self-diffusion, n = 0.5, N = 1,372", named("diffusion", 1.0), [0.247, 0.001], "Lue 2005"),
                value("Its mean free time", named("free_time", 1.0), [0.1303, 1e-4], "Lue 2005"),
            ],
        ),
        case(
            "helium",
            "run.measure=free_path",
            Some(5e5),
            [
                value("`helium`: pressure, kPa", average(|run| run.pressure, 1e-3), [107.8, 0.05], DERIVED),
                value("`helium`: collisions in a ps", average(|run| run.collision_rate, 1e-12), [1.40, 0.005], DERIVED),
                value("`helium`: wall hits in a ps", wall_hits, [7.92, 0.01], DERIVED),
                value("`helium`: mean free path, nm", named("free_path", 1e9), [22.4, 0.05], DERIVED),
            ],
        ),
        case(
            "helium",
            "wall.0={side='y-',temperature=400}",
            Some(5e5),
            [value("Temperature at a wall of 400 K", average(|run| run.temperature, 1.0), [400.0, 0.0], DERIVED)],
        ),
        adiabat(2000.0, 0.01, 0.01, 1.632),
        adiabat(300.0, 0.0003, 0.0005, 1.587),
        case(
            "atmosphere",
            "",
            None,
            [
                value(
                    "`atmosphere`: floor's force less the lid's, over the weight",
                    named("force", 1.0 / 48.0),
                    [1.0, 0.0],
                    DERIVED,
                ),
                value(
                    "`atmosphere`: mean height",
                    named("height", 1.0),
                    [23.884, 0.005],
                    "The barometric law gives 23.576, and the second virial term the rest",
                ),
            ],
        ),
        case(
            "effusion",
            "",
            None,
            [value(
                "`effusion`: helium's rate over argon's",
                named("ratio", 1.0),
                [3.221, 0.001],
                "Graham's law gives 3.159, and the room that each size has the rest",
            )],
        ),
        case(
            "granular",
            "gas.0.count=2500",
            None,
            [value(
                "`granular`: T/T₀ at time 90",
                // The error is the scatter among twelve seeds.
                Box::new(|run| Some([named("final", 1.0)(run)?[0], 0.0009])),
                [0.0980, 0.0005],
                "Haff's law",
            )],
        ),
        case(
            "shock",
            "",
            None,
            [
                value("`shock`: rise of pressure", named("pressure", 1.0), [11.0, 0.01], DERIVED),
                value(
                    "`shock`: rise of density",
                    named("density", 1.0),
                    [2.933, 0.001],
                    "An ideal gas gives 3, and the atoms' own volume takes the rest",
                ),
            ],
        ),
        oblique("1", [-0.05, 0.086603, -0.15, -0.086603]),
        oblique("5", [0.05, 0.144338, -0.05, -0.028868]),
        case(
            "pendulum",
            "",
            None,
            [
                value("Ballistic pendulum: swing, degrees", named("swing", 1.0), exact(64.3351), DERIVED),
                value("Its period, s", named("period", 1.0), exact(2.177717), DERIVED),
            ],
        ),
        case(
            "drop",
            "ball.1.drag=0;collisions.rest_speed=1e-4;run.until=8.6",
            None,
            [
                value("Bouncing ball: rebound height", named("rebound", 1.0), exact(0.81), DERIVED),
                value(
                    "It rests after, s; the cut-off takes the last hops",
                    named("rest", 1.0),
                    [8.583325, 5e-4],
                    DERIVED,
                ),
            ],
        ),
        case(
            "galperin",
            "ball.1.mass=100;run.until=20",
            None,
            [value("Galperin's collisions, masses 1 and 100", named("collisions", 1.0), [31.0, 0.0], DERIVED)],
        ),
        case("galperin", "", None, [value("The same, 1 and 10,000", named("collisions", 1.0), [314.0, 0.0], DERIVED)]),
    ]
}

/// `None` if the engine does not have all the scene's parts.
fn run(case: &Case, engine: Engine, gpu: &Gpu) -> Result<Option<Summary>> {
    let mut overrides = Overrides { set: case.set.clone(), ..Overrides::default() };
    let mut scene = Scene::load(case.scene, &overrides)?;
    if let Some(collisions) = case.collisions {
        // A software adapter is slower than the CPU engine, and far slower with few atoms.
        let share = if engine == Engine::Gpu && gpu.is_software() {
            if scene.model().atoms() < 1000 { 0.02 } else { 0.06 }
        } else {
            1.0
        };
        let (warm_up, flights) = (60.0 * scene.flight_time(), 2.0 * share * collisions / scene.model().atoms() as f64);
        let free_time = gasbox::theory::mean_free_time(scene.model(), scene.thermal_energy());
        let warm_up = warm_up * if scene.model().parts.has_thermal_wall() { 5.0 } else { 1.0 };
        overrides
            .set
            .extend([format!("run.warm_up={warm_up:e}"), format!("run.until={:e}", warm_up + flights * free_time)]);
        scene = Scene::load(case.scene, &overrides)?;
    }
    if engine == Engine::Gpu && scene.model().cpu_only_part().is_some() {
        return Ok(None);
    }
    pollster::block_on(async {
        gasbox::run(&scene, &mut Simulation::with_gpu(&scene, engine, Some(gpu)).await?, |_| {}).await.map(Some)
    })
}

/// A value to the second digit of its uncertainty.
fn shown([value, error]: [f64; 2]) -> String {
    let decimals = (1.0 - error.log10().floor()).clamp(0.0, 6.0) as usize;
    if error >= 1e-6 {
        format!("{value:.decimals$} ± {error:.decimals$}")
    } else {
        format!("{}", (value * 1e6).round() / 1e6)
    }
}

fn main() -> Result<ExitCode> {
    let (gpu, mut rows, mut faults) = (pollster::block_on(Gpu::open())?, String::new(), 0);
    for case in fluids().into_iter().chain(real_gases()).chain(dense_matter()).chain(others()) {
        let runs = [run(&case, Engine::Cpu, &gpu)?, run(&case, Engine::Gpu, &gpu)?];
        for Value { name, take, reference, source } in &case.values {
            let [cpu, gpu] = runs.each_ref().map(|run| {
                let Some(run) = run else { return "CPU engine only".into() };
                let found = take(run).unwrap_or([f64::NAN; 2]);
                let agrees = (found[0] - reference[0]).abs() <= 3.5 * found[1] + reference[1];
                faults += usize::from(!agrees);
                if agrees { shown(found) } else { format!("**{}, which disagrees**", shown(found)) }
            });
            let row = format!("| {name} | {} | {cpu} | {gpu} | {source} |\n", shown(*reference));
            eprint!("{row}");
            rows += &row;
        }
    }
    let text = format!(
        "# Validation\n\n`cargo run --release --example validate` writes this page. The GPU engine ran on {}.\n\n\
         Units are reduced (σ = m = kT = 1) unless they are shown. Our errors are one standard error. A reference's ± is how far\n\
         off it may be, through rounding or through what it leaves out. A value *agrees* if it is within that and 3.5 of its\n\
         errors. Values that disagree: {faults}. The published coefficients come from public transcriptions, checked numerically.\n\n\
         | Value | Reference | CPU engine | GPU engine | Source |\n|---|---|---|---|---|\n{rows}",
        gpu.name()
    );
    gasbox::formats::write_whole(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/validation.md").as_ref(), text.as_bytes())?;
    Ok(ExitCode::from(u8::from(faults > 0)))
}
