//! `gasbox bench`: times each engine on each size and packing.

use gasbox::{
    Engine, Error, Gpu, Overrides, Result, Scene,
    bench::{Row, most_atoms, plain_gas, time, time_growth, time_tasks, variants},
    units::{Units, grouped, significant},
};
use pollster::block_on;

use super::{Outcome, args::BenchArgs, progress::Progress, report::printable, table::Table};

const SIZES: [u64; 4] = [50, 4000, 131_072, 1_048_576];
/// The GPU engine goes on through these, and then to the most that fit.
const GPU_SIZES: [u64; 2] = [4_194_304, 10_000_000];
const VARIANT_SIZES: [u64; 2] = [777, 300_007];
const TASK_SIZES: [Option<u64>; 2] = [Some(10_000), Some(1_000_000)];
const PACKINGS: [f64; 2] = [0.003, 0.3];

pub fn bench(args: &BenchArgs) -> Result<Outcome> {
    let gpu = match (args.engine, block_on(Gpu::open())) {
        (Engine::Auto, Err(Error::NoAdapter)) => {
            eprintln!("No graphics adapter was found, so only the CPU engine is timed.");
            None
        }
        (Engine::Cpu, gpu) => gpu.ok(),
        (_, gpu) => Some(gpu?),
    };
    let mut engines = vec![(Engine::Cpu, None)];
    engines.extend(gpu.as_ref().map(|gpu| (Engine::Gpu, Some(gpu))));
    engines.retain(|own| [Engine::Auto, own.0].contains(&args.engine));
    if args.tasks {
        return tasks(args, &engines);
    }
    let mut runs = Vec::new();
    for (engine, gpu) in engines {
        runs.extend(cases(args, gpu)?.into_iter().map(|case| (engine, case)));
    }
    let progress = Progress::new(Units::Reduced);
    let mut rows = Vec::new();
    for (done, (engine, (label, scene))) in runs.iter().enumerate() {
        let atoms = scene.model().atoms() as u64;
        let message = || format!("{label}, {} atoms, on the {}", grouped(atoms), name(*engine));
        progress.set("timing", done as f64 / runs.len() as f64, message);
        // Each row has a device of its own, whose timers nothing has disturbed.
        let gpu = gpu.as_ref().map(|_| block_on(Gpu::open())).transpose()?;
        let mut row = block_on(time(label, scene, *engine, gpu.as_ref(), args.seconds));
        // An adapter does not tell how much memory it has, so a size that nobody named is cut down until it fits.
        let mut fewer = atoms;
        while matches!(row, Err(Error::Input(_))) && !args.atoms.contains(&Some(atoms)) && fewer > SIZES[3] {
            fewer = fewer * 3 / 4;
            row = block_on(time(label, &scene.with_atoms(fewer)?, *engine, gpu.as_ref(), args.seconds));
        }
        rows.push(row?);
    }
    let adapter = gpu.as_ref().map(Gpu::name);
    let json = serde_json::json!({ "adapter": adapter, "rows": rows });
    let outcome =
        Outcome::either(args.json, &json, || speeds(&rows) + &waits(&rows) + &work(&rows, adapter.as_deref()));
    Ok(Outcome { success: rows.iter().all(|row| row.faults.is_empty()), ..outcome })
}

fn tasks(args: &BenchArgs, engines: &[(Engine, Option<&Gpu>)]) -> Result<Outcome> {
    let sizes = if args.atoms.is_empty() { &TASK_SIZES[..] } else { &args.atoms };
    let (mut columns, mut titles, progress) = (Vec::new(), vec!["ms".to_string()], Progress::new(Units::Reduced));
    for &(engine, gpu) in engines {
        for atoms in sizes.iter().map(|atoms| atoms.unwrap_or(most_atoms(gpu))) {
            let title = format!("{} {}", name(engine), grouped(atoms));
            progress.set("timing", columns.len() as f64 / (engines.len() * sizes.len()) as f64, || title.clone());
            columns.push(block_on(time_tasks(atoms, engine, gpu))?);
            titles.push(title);
        }
    }
    let mut table = Table::new("<");
    table.row(titles);
    for (k, task) in columns[0].seconds.iter().enumerate() {
        table.row([task.0.into()].into_iter().chain(columns.iter().map(|own| milliseconds(own.seconds[k].1))));
    }
    let (mut jobs, scale) = (Vec::new(), columns[0].atoms as f64 / TASK_SIZES[0].unwrap_or(1) as f64);
    for &(engine, gpu) in engines {
        progress.set("timing", 1.0, || format!("larger jobs on the {}", name(engine)));
        jobs.extend(block_on(time_growth(scale, gpu))?);
    }
    let mut growth = Table::headed(
        "<<>>>>>",
        ["more of", "engine", "count", "ms", "at 10 times that", "growth", "a collision, over plain"],
    );
    for job in &jobs {
        let ([few, many], ratio) = (job.seconds, |own: f64| format!("× {}", significant(own, 2)));
        let (count, over_plain) = (grouped(job.sizes[0] as u64), job.over_plain.map_or(String::new(), ratio));
        growth.row([
            job.name.into(),
            name(job.engine).into(),
            count,
            milliseconds(few),
            milliseconds(many),
            ratio(many / few),
            over_plain,
        ]);
    }
    Ok(Outcome::either(args.json, &serde_json::json!({ "tasks": columns, "growth": jobs }), || {
        format!("{table}\n{growth}")
    }))
}

/// What to time on this GPU, or on the CPU engine if there is none.
fn cases(args: &BenchArgs, gpu: Option<&Gpu>) -> Result<Vec<(String, Scene)>> {
    let most = most_atoms(gpu);
    let mut sizes: Vec<_> = args.atoms.iter().map(|atoms| atoms.unwrap_or(most)).collect();
    if sizes.is_empty() {
        let larger = GPU_SIZES.into_iter().filter(|&atoms| atoms < most).chain([most]);
        sizes = SIZES.into_iter().chain(larger.filter(|_| gpu.is_some() && args.scenes.is_empty())).collect();
    }
    let mut cases = Vec::new();
    let packings = if args.packing.is_empty() { &PACKINGS[..] } else { &args.packing };
    for &packing in packings.iter().filter(|_| args.scenes.is_empty()) {
        for &atoms in &sizes {
            cases.push(("plain".into(), plain_gas(atoms, packing, 3)?));
        }
    }
    for (name, &atoms) in args.scenes.iter().flat_map(|name| sizes.iter().map(move |atoms| (name, atoms))) {
        let scene = Scene::load(name, &Overrides { atoms: Some(atoms), ..Overrides::default() })?;
        let plain = plain_gas(atoms, scene.model().packing(), scene.model().container.dimensions)?;
        cases.extend([(printable(name), scene), ("plain".into(), plain)]);
    }
    if args.scenes.is_empty() && args.packing.is_empty() {
        for &atoms in if args.atoms.is_empty() { &VARIANT_SIZES[..] } else { &sizes } {
            let can_run = |case: &(String, Scene)| gpu.is_none() || case.1.model().cpu_only_part().is_none();
            cases.extend(variants(atoms)?.into_iter().filter(can_run));
        }
    }
    Ok(cases)
}

fn name(engine: Engine) -> &'static str {
    if engine == Engine::Gpu { "GPU" } else { "CPU" }
}

/// A table whose rows start with what was timed.
fn table<'a, const N: usize>(header: [&str; N], rows: impl Iterator<Item = (&'a Row, [String; N])>) -> Table {
    let mut table = Table::new(if header[N - 1].ends_with("stage") { "<<>>>>>><" } else { "<<>>>>>>>>>" });
    table.row(["scene", "engine", "atoms", "packing"].into_iter().chain(header).map(String::from));
    for (row, cells) in rows {
        let engine = format!("{}{}", name(row.engine), if row.is_auto { "*" } else { "" });
        let case = [row.scene.clone(), engine, grouped(row.atoms as u64), significant(row.packing, 3)];
        table.row(case.into_iter().chain(cells));
    }
    table
}

fn speeds(rows: &[Row]) -> String {
    let cells = |row: &Row| {
        [
            format!("{:.2e}", row.collisions_per_second),
            significant(row.warm_up_collisions_per_atom, 2),
            format!("{:.4}", row.compressibility),
            row.compressibility_theory.map_or("none".into(), |z| format!("{z:.4}")),
            format!("{:.0e}", row.energy_drift),
            format!("{:.0e}", row.max_overlap),
            if row.faults.is_empty() { "pass".into() } else { format!("FAIL: {}", row.faults.join(", ")) },
        ]
    };
    let header = ["collisions/s", "warm-up", "Z", "theory", "drift", "overlap", "checks"];
    format!(
        "{}  A plain gas is equal atoms in a periodic box. * marks the engine that `auto` takes.\n  \
         Warm-up is in collisions for each atom. Below 10 the start shows in the Z of a dense gas, which is then not judged.\n",
        table(header, rows.iter().map(|row| (row, cells(row))))
    )
}

fn milliseconds(seconds: f64) -> String {
    significant(1e3 * seconds, 2)
}

fn waits(rows: &[Row]) -> String {
    let cells = |row: &Row| {
        let [start, reading, fetching] = [row.start_up, row.reading, row.fetching].map(milliseconds);
        let [plain, shaded] = [row.drawing, row.shaded_drawing].map(|own| own.map_or("none".into(), milliseconds));
        [significant(row.bytes_per_atom, 2), start, reading, fetching, plain, shaded]
    };
    let header = ["bytes/atom", "start", "measure", "fetch atoms", "draw at 1080p", "with shadows"];
    format!("\nMemory, and other waits in ms\n{}", table(header, rows.iter().map(|row| (row, cells(row)))))
}

fn work(rows: &[Row], adapter: Option<&str>) -> String {
    let profiles = || rows.iter().filter_map(|row| Some((row, row.profile.as_ref()?)));
    let (Some(adapter), 1..) = (adapter, profiles().count()) else { return String::new() };
    let cells = profiles().map(|(row, profile)| {
        let stages = profile.stages.iter().map(|&(name, seconds)| format!("{name} {}", milliseconds(seconds)));
        let [hits, rounds, traces] =
            [profile.collisions_per_window, profile.rounds_per_window, profile.traces_per_collision]
                .map(|figure| significant(figure, 2));
        (row, [hits, profile.dispatches_per_window.to_string(), rounds, traces, stages.collect::<Vec<_>>().join(", ")])
    });
    let header = ["collisions", "dispatches", "rounds", "traces/hit", "ms in each stage"];
    format!("\nOne window of the GPU engine on {adapter}\n{}", table(header, cells))
}
