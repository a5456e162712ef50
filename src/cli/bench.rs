//! `gasbox bench`: times each engine on each size and packing.

use gasbox::{
    Engine, Error, Gpu, Overrides, Result, Scene,
    run::bench::{Row, plain_gas, time},
    units::{Units, grouped, significant},
};
use pollster::block_on;

use super::{Outcome, args::BenchArgs, progress::Progress, report::printable, table::Table};

pub fn bench(args: &BenchArgs) -> Result<Outcome> {
    let gpu = match (args.engine, (args.engine != Engine::Cpu).then(|| block_on(Gpu::open()))) {
        (Engine::Auto, Some(Err(Error::NoAdapter))) => {
            eprintln!("No graphics adapter was found, so only the CPU engine is timed.");
            None
        }
        (_, gpu) => gpu.transpose()?,
    };
    let engines = [(args.engine != Engine::Gpu).then_some(Engine::Cpu), gpu.as_ref().map(|_| Engine::Gpu)];
    let cases = cases(args)?;
    let runs: Vec<_> =
        engines.into_iter().flatten().flat_map(|engine| cases.iter().map(move |case| (engine, case))).collect();
    let progress = Progress::new(Units::Reduced);
    let mut rows = Vec::new();
    for &(engine, (label, scene)) in &runs {
        let message = || format!("{label}, {} atoms, on the {}", grouped(scene.model().atoms() as u64), name(engine));
        progress.set("timing", rows.len() as f64 / runs.len() as f64, message);
        rows.push(block_on(time(label, scene, engine, gpu.as_ref(), args.seconds))?);
    }
    let adapter = gpu.as_ref().map(Gpu::name);
    Ok(Outcome::either(args.json, &serde_json::json!({ "adapter": adapter, "rows": rows }), || {
        text(&rows, adapter.as_deref())
    }))
}

fn cases(args: &BenchArgs) -> Result<Vec<(String, Scene)>> {
    let mut cases = Vec::new();
    for &packing in args.packing.iter().filter(|_| args.scenes.is_empty()) {
        for &atoms in &args.atoms {
            cases.push(("plain".into(), plain_gas(atoms, packing, 3)?));
        }
    }
    for (name, &atoms) in args.scenes.iter().flat_map(|name| args.atoms.iter().map(move |atoms| (name, atoms))) {
        let scene = Scene::load(name, &Overrides { atoms: Some(atoms), ..Overrides::default() })?;
        let plain = plain_gas(atoms, scene.model().packing(), scene.model().container.dimensions)?;
        cases.extend([(printable(name), scene), ("plain".into(), plain)]);
    }
    Ok(cases)
}

fn name(engine: Engine) -> &'static str {
    if engine == Engine::Gpu { "GPU" } else { "CPU" }
}

fn text(rows: &[Row], adapter: Option<&str>) -> String {
    let header = [
        "scene",
        "engine",
        "atoms",
        "packing",
        "collisions/s",
        "start-up",
        "warm-up",
        "Z",
        "theory",
        "drift",
        "overlap",
    ];
    let mut speeds = Table::headed("<<>>>>>>>>>", header);
    let mut work = Table::headed(
        ">>>>><",
        ["atoms", "packing", "bytes/atom", "rounds", "traces/hit", "ms in each stage of a window"],
    );
    for row in rows {
        let [atoms, packing] = [grouped(row.atoms as u64), significant(row.packing, 3)];
        speeds.row([
            row.scene.clone(),
            name(row.engine).into(),
            atoms.clone(),
            packing.clone(),
            format!("{:.2e}", row.collisions_per_second),
            format!("{:.2} s", row.start_up),
            significant(row.warm_up_collisions_per_atom, 2),
            format!("{:.4}", row.compressibility),
            row.compressibility_theory.map_or("none".into(), |z| format!("{z:.4}")),
            format!("{:.0e}", row.energy_drift),
            format!("{:.0e}", row.max_overlap),
        ]);
        if let Some(profile) = &row.profile {
            let stages: Vec<_> = profile
                .stages
                .iter()
                .map(|(name, seconds)| format!("{name} {}", significant(seconds * 1e3, 2)))
                .collect();
            let figures = [profile.bytes_per_atom, profile.rounds_per_window, profile.traces_per_collision];
            work.row(
                [atoms, packing]
                    .into_iter()
                    .chain(figures.map(|figure| significant(figure, 2)))
                    .chain([stages.join(", ")]),
            );
        }
    }
    let note = "  A plain gas is equal atoms in a periodic box.\n  Warm-up is in collisions for each atom. Below about 10, the start still shows in Z.";
    let gpu = adapter.map_or(String::new(), |adapter| format!("\nThe GPU engine on {adapter}\n{work}"));
    format!("{speeds}{note}\n{gpu}")
}
