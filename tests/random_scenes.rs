//! Every theory that is shown, held against its measurement in scenes drawn at random.

use gasbox::{Engine, Overrides, Scene, Simulation, Summary, analysis::Bound};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use statrs::distribution::{ContinuousCDF, DiscreteCDF, Poisson, StudentsT};

/// A scene is drawn again if its atoms would make more flights than this.
const MOST_FLIGHTS: f64 = 2e6;

struct Dice(ChaCha8Rng);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    /// Even in the logarithm.
    fn spread(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.0.random_bool(chance)
    }
}

/// A box and its gas, to which each kind of scene adds its own.
struct Draft {
    atoms: usize,
    size: Vec<f64>,
    /// Of each gas: its count, its mass and its radius.
    gases: Vec<(usize, f64, f64)>,
}

impl Draft {
    fn new(dice: &mut Dice, packing: f64, species: usize, flat: f64) -> Self {
        let (dimensions, atoms) = (if dice.chance(flat) { 2 } else { 3 }, dice.spread(40.0, 20_000.0) as usize);
        let gas = |k| match k {
            0 => (atoms, 1.0, 0.5),
            _ => (
                (atoms as f64 * dice.spread(0.03, 1.0)) as usize + 1,
                dice.spread(1.0, 1e4),
                if dice.chance(0.5) { 0.5 } else { dice.between(0.3, 1.2) },
            ),
        };
        let gases = Vec::from_iter((0..species).map(gas));
        let filled: f64 = gases.iter().map(|gas| gas.0 as f64 * gasbox::model::ball_volume(gas.2, dimensions)).sum();
        let shape = Vec::from_iter((0..dimensions).map(|_| dice.spread(1.0, 2.5)));
        let side = (filled / packing / shape.iter().product::<f64>()).powf(1.0 / dimensions as f64);
        Self { atoms, size: shape.iter().map(|own| own * side).collect(), gases }
    }

    /// `more` gives further keys for each gas. The first `walled` axes have walls, and the others may.
    fn text(&self, dice: &mut Dice, walled: usize, more: impl Fn(usize) -> String) -> String {
        let periodic = [0.0, 0.5, 1.0][dice.0.random_range(0..3)];
        let boundary = Vec::from_iter(
            (0..self.size.len()).map(|axis| if axis >= walled && dice.chance(periodic) { "periodic" } else { "walls" }),
        );
        let gas = |(k, (count, mass, radius)): (usize, &(usize, f64, f64))| {
            format!("{{count={count},mass={mass},radius={radius},{}}},", more(k))
        };
        format!(
            "box.size={:?}\nbox.boundary={boundary:?}\ngas=[{}]\n",
            self.size,
            self.gases.iter().enumerate().map(gas).collect::<String>()
        )
    }

    /// The part of the box between two shares of its length.
    fn region(&self, from: f64, to: f64) -> String {
        let corner = |share: f64, rest: f64| {
            Vec::from_iter(self.size.iter().enumerate().map(|(axis, side)| side * if axis == 0 { share } else { rest }))
        };
        format!("temperature=1,region=[{:?},{:?}]", corner(from, 0.0), corner(to, 1.0))
    }

    fn along(&self, axis: usize, value: f64) -> Vec<f64> {
        (0..self.size.len()).map(|own| if own == axis { value } else { 0.0 }).collect()
    }
}

fn plain(_: usize) -> String {
    "temperature=1".into()
}

/// A gas that is left alone, and whether it starts in equilibrium or is given the time to find that.
fn left_alone(dice: &mut Dice) -> (String, bool) {
    let (packing, species) = (
        if dice.chance(0.6) { dice.spread(1e-6, 0.3) } else { dice.between(0.05, 0.6) },
        [1, 1, 2, 3][dice.0.random_range(0..4)],
    );
    let (draft, hotter) =
        (Draft::new(dice, packing, species, 0.4), if dice.chance(0.25) { dice.spread(0.3, 3.0) } else { 1.0 });
    let (speeds, bath) = (if dice.chance(0.15) { "equal" } else { "maxwell" }, dice.chance(0.25));
    let (rotates, depth) =
        (dice.chance(0.2), if packing < 0.02 && dice.chance(0.4) { dice.between(-1.0, 1.2) } else { 0.0 });
    let real = format!("rotates={rotates},well_depth={depth},well_range={}", dice.between(1.1, 2.0));
    let mut text = draft.text(dice, bath.into(), |k| {
        format!("temperature={},speeds='{speeds}',{real}", if k == 1 { hotter } else { 1.0 })
    });
    text += if !bath && dice.chance(0.15) { "thermostat.temperature=1\n" } else { "" };
    text += &if bath {
        format!("wall={{side='x-',temperature={}}}\n", if species == 1 { hotter } else { 1.0 })
    } else {
        String::new()
    };
    text += if dice.chance(0.3) && draft.atoms < 3000 { "run.measure='all'\n" } else { "" };
    let is_hurried = dice.chance(0.2);
    text += &if is_hurried { format!("run.warm_up={}\n", dice.spread(0.01, 100.0)) } else { String::new() };
    (text, !is_hurried)
}

fn with_law(dice: &mut Dice, law: &str) -> String {
    let (packing, species) = (dice.spread(1e-4, 0.2), if dice.chance(0.25) { 2 } else { 1 });
    let draft = Draft::new(dice, packing, species, 0.3);
    let (length, side) = (draft.size[0], ["x-", "x+"][dice.0.random_range(0..2)]);
    let inwards = if side == "x-" { 1.0 } else { -1.0 };
    let text = match law {
        "adiabat" | "isotherm" => {
            let (speed, way) = (dice.spread(3e-4, 0.1), dice.between(-0.5, 0.5));
            let bath = if law == "isotherm" { "{side='y-',temperature=1},{side='y+',temperature=1}" } else { "" };
            let wall = format!("wall=[{{side='{side}',velocity={}}},{bath}]", inwards * speed * way.signum());
            let rotates = format!("temperature=1,rotates={}", dice.chance(0.4));
            format!("{}{wall}\nrun.until={}", draft.text(dice, 2, |_| rotates.clone()), way.abs() * length / speed)
        }
        "carnot" => {
            let (time, hot) = (length * dice.spread(3.0, 100.0), dice.spread(1.2, 4.0));
            let stroke = |at: f64, what: String| format!("{{at={},every={},{what}}},", at * time, 2.0 * time);
            let actions = [
                stroke(0.0, format!("wall='x+',velocity={}", -0.6 * length / time)),
                stroke(1.0, format!("wall='x+',velocity={}", 0.6 * length / time)),
                stroke(0.0, "wall='y-',temperature=1".into()),
                stroke(1.0, format!("wall='y-',temperature={hot}")),
            ];
            format!(
                "{}action=[{}]\nrun.until={}",
                draft.text(dice, 2, plain),
                actions.concat(),
                time * dice.between(2.0, 10.0)
            )
        }
        "shock" => {
            let (packing, speed) = (dice.spread(0.01, 0.1), dice.spread(0.3, 6.0));
            let mut draft = Draft::new(dice, packing, 1, 0.5);
            let thinner = 0.35_f64.powf(1.0 / (draft.size.len() - 1) as f64);
            draft
                .size
                .iter_mut()
                .enumerate()
                .for_each(|(axis, own)| *own *= if axis == 0 { 1.0 / 0.35 } else { thinner });
            let until = dice.between(0.3, 1.1) * draft.size[0] / (1.4 + 1.3 * speed);
            let wall = format!("wall={{side='{side}',velocity={}}}", inwards * speed);
            format!(
                "{}{wall}\nrun.until={until}\nrun.warm_up={}",
                draft.text(dice, 1, plain),
                until * dice.between(0.0, 0.5)
            )
        }
        "spreading" | "reversal" => {
            let (share, time) = (dice.between(0.3, 0.7), length * dice.spread(0.1, 100.0));
            let text =
                draft.text(dice, 1, |k| if k == 0 { draft.region(0.0, share) } else { draft.region(share, 1.0) });
            let action =
                if law == "reversal" { format!("action={{at={},reverse=true}}", 0.02 * time) } else { String::new() };
            format!("{text}{action}\nrun.until={}", if law == "reversal" { 0.041 * time } else { time })
        }
        "effusion" => {
            let (share, opening) = (dice.between(0.3, 0.7), dice.between(0.05, 0.35));
            let width = opening * draft.size[1..].iter().copied().fold(f64::INFINITY, f64::min);
            let parts = format!(
                "partition={{axis='x',position={},opening={width}}}\nwall=[{{side='y-',temperature=1}},{{side='y+',temperature=1}}]",
                share * length
            );
            let until = dice.spread(0.1, 2.0) * length / opening.powi(draft.size.len() as i32 - 1);
            format!("{}{parts}\nrun.until={until}", draft.text(dice, 3, |_| draft.region(0.0, share)))
        }
        "atmosphere" => {
            let (axis, heaviest) = (dice.0.random_range(0..2), draft.gases.iter().map(|gas| gas.1).fold(0.0, f64::max));
            let gravity = draft.along(axis, inwards * dice.spread(0.3, 8.0) / (heaviest * draft.size[axis]));
            let bath = if dice.chance(0.5) {
                format!("wall={{side='y-',temperature={}}}", dice.spread(0.5, 2.0))
            } else {
                String::new()
            };
            format!("{}box.gravity={gravity:?}\n{bath}", draft.text(dice, 2, plain))
        }
        "brownian" => {
            let (mass, packing) = (dice.spread(0.01, 100.0), dice.spread(1e-3, 0.02));
            let mut draft = Draft::new(dice, packing, 1, 0.1);
            draft.gases[0].0 = draft.atoms.min(300);
            draft.size = vec![(draft.gases[0].0 as f64 * 0.52 / packing).cbrt(); draft.size.len()];
            let ball = format!(
                "ball={{position={:?},mass={mass},radius={}}}",
                vec![5.0; draft.size.len()],
                dice.spread(0.5, 3.0)
            );
            format!("{}{ball}\nrun.until={}", draft.text(dice, 0, plain), dice.spread(100.0, 600.0) / packing)
        }
        "conduction" => {
            let (packing, hot) = (dice.spread(0.01, 0.12), dice.spread(1.2, 30.0));
            let mut draft = Draft::new(dice, packing, 1, 0.0);
            draft.size = vec![draft.size[0] * 4.0, draft.size[1] / 2.0, draft.size[2] / 2.0];
            format!("{}wall=[{{side='x-',temperature={hot}}},{{side='x+',temperature=1}}]", draft.text(dice, 1, plain))
        }
        "haff" => format!(
            "{}collisions.restitution={}\nrun.until={}",
            draft.text(dice, 0, plain),
            1.0 - dice.spread(0.002, 0.5),
            dice.spread(1.0, 1e5) / packing
        ),
        "order" => format!(
            "box.packing={}\nbox.dimensions=2\ngas={{count=400,mass=1,radius=0.5,temperature=1}}\nrun.until=5",
            dice.between(0.3, 0.8)
        ),
        "heat_capacity" => {
            let (heat, time) = (draft.atoms as f64 * dice.spread(0.01, 1.0), dice.spread(0.1, 100.0) / packing);
            let rotates = format!("temperature=1,rotates={}", dice.chance(0.7));
            format!(
                "{}action={{at={time},every={time},heat={heat},gas=0}}\nrun.until={}",
                draft.text(dice, 0, |_| rotates.clone()),
                4.5 * time
            )
        }
        "joule" => {
            let (share, depth, time) =
                (dice.between(0.2, 0.7), dice.between(-0.5, 1.0), length * dice.spread(1.0, 100.0));
            let parts = format!(
                "partition={{axis='x',position={}}}\naction={{at={},partition=0,open=true}}",
                share * length,
                0.1 * time
            );
            format!(
                "{}{parts}\nrun.until={time}",
                draft.text(dice, 1, |_| format!("{},well_depth={depth}", draft.region(0.0, share)))
            )
        }
        "condensation" | "demixing" => {
            let packing = dice.spread(0.01, 0.2);
            let (draft, kt) =
                (Draft::new(dice, packing, 1 + usize::from(law == "demixing"), 0.1), dice.between(0.68, 1.1));
            format!(
                "{}thermostat.temperature={kt}\nrun.until={}",
                draft.text(dice, 0, |_| "temperature=1,well_depth=1".into()),
                dice.spread(10.0, 300.0)
            )
        }
        "boiling" => {
            let (time, load) = (dice.spread(100.0, 600.0), dice.between(0.02, 0.05));
            let liquid = "box={size=[11,8,8],boundary=['walls','periodic','periodic']}\ngas={count=400,mass=1,radius=0.5,temperature=0.5,well_depth=1}";
            format!(
                "{liquid}\nwall={{side='x+',mass=200,load={load}}}\naction={{at=0,every={},heat=25,liquid=true}}\nrun.until={time}",
                time / 100.0
            )
        }
        "maxwell" | "equipartition" => {
            let (share, hot) = (dice.between(0.3, 0.7), dice.spread(0.2, 8.0));
            let draft = Draft::new(dice, packing / 3.0, 2, 0.3);
            let (parted, speeds) = (dice.chance(0.5), if dice.chance(0.5) { "equal" } else { "maxwell" });
            let gas = |k: usize| {
                let region = if parted { draft.region([0.0, share][k], [share, 1.0][k]) } else { plain(k) };
                format!("speeds='{speeds}',{}", region.replacen("=1", &format!("={}", [1.0, hot][k]), 1))
            };
            let partition = format!("partition={{axis='x',position={}}}\n", share * draft.size[0]);
            let until = dice.spread(1.0, 200.0) / packing;
            format!(
                "{}{}run.warm_up={}\nrun.until={until}",
                draft.text(dice, 1, gas),
                if parted { &partition } else { "" },
                until * dice.between(0.0, 0.5)
            )
        }
        "charles" | "gay_lussac" => {
            let (time, hot) = (length * dice.spread(3.0, 1000.0), dice.spread(0.5, 4.0));
            let atoms = draft.gases.iter().map(|gas| gas.0 as f64).sum::<f64>();
            let load = atoms / draft.size.iter().product::<f64>() * dice.spread(0.7, 1.5);
            let piston = format!("{{side='{side}',mass={},load={load}}}", atoms * dice.spread(0.1, 3.0));
            format!(
                "{}wall=[{{side='y-',temperature=1}},{}]\naction={{at={time},wall='y-',temperature={hot}}}\nrun.until={}",
                draft.text(dice, 2, plain),
                if law == "charles" { &piston } else { "" },
                2.0 * time
            )
        }
        "sound" => {
            let (packing, speed) = (dice.spread(0.003, 0.2), dice.spread(0.05, 0.6));
            let draft = Draft::new(dice, packing, 1, 0.6);
            format!(
                "{}wall={{side='x-',velocity={speed},to={}}}\nrun.until={}",
                draft.text(dice, 1, plain),
                draft.size[0] * dice.between(0.02, 0.08),
                draft.size[0] * dice.between(0.5, 3.0)
            )
        }
        "jamming" | "caging" => {
            let gas = format!(
                "box.boundary='periodic'\ngas={{count={},mass=1,radius=0.5,temperature=1,polydispersity={}}}",
                dice.0.random_range(100..400),
                if dice.chance(0.5) { 0.0 } else { dice.between(0.02, 0.2) }
            );
            if law == "jamming" {
                format!("{gas}\nbox.packing=0.3\ngrowth.rate={}", dice.spread(0.003, 0.1))
            } else {
                format!("{gas}\nbox.packing={}\nrun.until={}", dice.between(0.3, 0.6), dice.spread(3.0, 30.0))
            }
        }
        _ => mechanics(dice, law),
    };
    format!("run.figures='{law}'\n{text}")
}

fn mechanics(dice: &mut Dice, law: &str) -> String {
    let (speed, mass, e, aim) =
        (dice.spread(0.1, 10.0), dice.spread(1.0, 1e4), dice.between(0.2, 0.95), dice.between(-0.9, 0.9));
    let ball = |x: f64, y: f64, velocity: [f64; 2], mass: f64, more: &str| {
        format!("{{position=[{x},{y}],velocity={velocity:?},mass={mass},radius=0.5,{more}}},")
    };
    let still = [0.0; 2];
    let (balls, rest, until) = match law {
        "free_flight" => (ball(7.0, 9.0, [speed, aim], 1.0, ""), String::new(), 100.0),
        "stopping" => (ball(7.0, 9.0, [speed, aim], mass, &format!("friction={e}")), String::new(), 60.0),
        "deflection" => (
            ball(15.0, 10.0, still, mass, "") + &ball(5.0, 10.0 + aim, [speed, 0.0], 10.0, ""),
            String::new(),
            12.0 / speed,
        ),
        "pendulum" => {
            (ball(15.0, 10.0, [speed, 0.0], mass, "tether=[15,15]"), format!("box.gravity=[0,-{}]", 10.0 * e), 30.0)
        }
        "center_of_mass" => (
            ball(15.0, 10.0, [aim, 1.0], mass, ""),
            format!("box.gravity=[0,-1]\naction={{at={e},burst=0,fragments=5,speed={speed}}}"),
            2.0,
        ),
        "bouncing" => (
            ball(15.0, 10.0, still, mass, if aim > 0.5 { "drag=0.3" } else { "" }),
            format!("box.gravity=[{},0]\nbox.restitution={e}", speed.copysign(aim)),
            900.0,
        ),
        "cradle" => {
            let row = ball(12.0, 10.0, still, 2.0, "")
                + &ball(14.0, 10.0, still, mass, "")
                + &ball(20.0, 10.0, [-speed, 0.0], 3.0, "");
            (row, format!("collisions.restitution={e}"), 3000.0 / speed)
        }
        "galperin" => {
            (ball(26.0, 10.0, [speed, 0.0], mass, "") + &ball(28.0, 10.0, still, 1.0, ""), String::new(), 20.0 / speed)
        }
        "speed" => (
            ball(15.0, 18.0, [speed, 0.0], mass, ""),
            "box.gravity=[0,-1]\nobstacle={position=[3,3],radius=1,repeat=[7,3],spacing=[4,4]}".into(),
            50.0,
        ),
        _ => panic!("no random scene has the law {law}"),
    };
    format!("box.size=[30,20]\nball=[{balls}]\n{rest}\nrun.until={until}")
}

/// Two in five are a gas that is left alone, and the others take the laws in turn.
fn draw(seed: u64) -> (Scene, bool) {
    let (mut dice, laws) = (Dice(ChaCha8Rng::seed_from_u64(seed)), gasbox::scene::Law::NAMES);
    loop {
        let law = laws[(seed / 5 * 3 + seed % 5) as usize % laws.len()].0;
        let (text, settles) = if seed % 5 >= 3 { left_alone(&mut dice) } else { (with_law(&mut dice, law), false) };
        let Ok(scene) = Scene::parse(&format!("units='reduced'\nseed={seed}\n{text}"), "random", &Overrides::default())
        else {
            continue;
        };
        let most = MOST_FLIGHTS * scene.flight_time() / scene.model().atoms() as f64;
        if scene.until() < most && scene.start().is_ok() {
            // Most gases end where they first meant to, which bounds the time that this test takes.
            let until = format!("{:?}", scene.until());
            return (if seed % 25 == 3 { scene } else { scene.with_until(&until).unwrap() }, settles);
        }
    }
}

/// For each theory that a run shows: its name, and by how many combined errors the measurement is off.
fn deviations(run: &Summary) -> Vec<(String, f64)> {
    let species =
        run.species.iter().filter(|_| run.species.len() > 1).map(|own| ("a species' temperature", own.temperature));
    let averages = run.averages().into_iter().map(|own| (own.0, own.3)).chain(species).filter_map(|(name, own)| {
        let own = own.filter(|own| !own.is_too_short)?;
        Some((name.into(), own.value - own.theory.ok()?, own.error.hypot(own.theory_error)))
    });
    let figures = run.figures.iter().chain(run.measurements.iter().map(|own| &own.1)).filter_map(|own| {
        let off = own.value? - own.theory.ok()?;
        Some((
            own.key.clone(),
            if own.bound == Some(Bound::Upper) { off.max(0.0) } else { off },
            own.error.unwrap_or(0.0).hypot(own.theory_error),
        ))
    });
    averages.chain(figures).map(|(name, off, error)| (name, if off == 0.0 { 0.0 } else { off / error })).collect()
}

pub fn theories_hold(scenes: u64) {
    let run = |seed| {
        let (scene, settles) = draw(seed);
        let mut simulation = pollster::block_on(Simulation::new(&scene, Engine::Cpu)).unwrap();
        let run = pollster::block_on(gasbox::run(&scene, &mut simulation, |_| {}))
            .unwrap_or_else(|why| panic!("{why}: {}", scene.to_toml(None)));
        assert!(run.energy_drift.abs() < 1e-4, "{}", scene.to_toml(None));
        let found = deviations(&run);
        for (name, off) in found.iter().filter(|own| own.1.abs() > 4.0) {
            println!("scene {seed}: {name} is {off:+.1} errors off\n{}", scene.to_toml(None).replace('\n', " "));
        }
        (found, settles.then(|| run.pressure.or(run.collision_rate).is_some_and(|own| own.theory.is_ok())))
    };
    let (next, all) = (std::sync::atomic::AtomicU64::new(0), std::sync::Mutex::new(Vec::new()));
    let seeds = || {
        std::iter::repeat_with(|| next.fetch_add(1, std::sync::atomic::Ordering::Relaxed))
            .take_while(|&seed| seed < scenes)
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| seeds().map(run).for_each(|own| all.lock().unwrap().push(own)));
        }
    });
    let all = all.into_inner().unwrap();
    let (found, settling) =
        (Vec::from_iter(all.iter().flat_map(|own| &own.0)), Vec::from_iter(all.iter().filter_map(|own| own.1)));
    let mut kinds = std::collections::BTreeMap::new();
    found.iter().for_each(|(name, off)| {
        kinds.entry(name.trim_end_matches(char::is_numeric)).or_insert_with(Vec::new).push(off * off)
    });
    kinds.iter().for_each(|(name, own)| {
        println!("{name}: {} shown, rms {:.2}", own.len(), (own.iter().sum::<f64>() / own.len() as f64).sqrt())
    });

    // An error comes from 8 to 32 blocks, and so is itself uncertain.
    let by_chance = 2.0 * StudentsT::new(0.0, 1.0, 15.0).unwrap().sf(4.0) * found.len() as f64;
    let (far, shown) =
        (found.iter().filter(|own| own.1.abs() > 4.0).count() as u64, settling.iter().filter(|&&shown| shown).count());
    println!(
        "{far} of {} theories are over 4 errors off; {shown} of {} gases that settle show one for their pressure",
        found.len(),
        settling.len()
    );
    assert!(far <= Poisson::new(by_chance).unwrap().inverse_cdf(0.999));
    assert!(3 * shown >= 2 * settling.len());
}
