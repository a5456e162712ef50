//! `gasbox bench`: times each engine on each size and packing.

use gasbox::{
    Engine, Error, Gpu, Result,
    run::bench::{Case, Row, time},
    units::{Units, grouped, significant},
};
use pollster::block_on;

use super::{Outcome, args::BenchArgs, progress::Progress, table::Table};

pub fn bench(args: &BenchArgs) -> Result<Outcome> {
    let gpu = match (args.engine, (args.engine != Engine::Cpu).then(|| block_on(Gpu::open()))) {
        (Engine::Auto, Some(Err(Error::NoAdapter))) => {
            eprintln!("No graphics adapter was found, so only the CPU engine is timed.");
            None
        }
        (_, gpu) => gpu.transpose()?,
    };
    let engines = [(args.engine != Engine::Gpu).then_some(Engine::Cpu), gpu.as_ref().map(|_| Engine::Gpu)];
    let mut cases = Vec::new();
    for engine in engines.into_iter().flatten() {
        for &packing in &args.packing {
            cases.extend(args.atoms.iter().map(|&atoms| Case { engine, atoms, packing }));
        }
    }
    let progress = Progress::new(Units::Reduced);
    let mut rows = Vec::new();
    for &case in &cases {
        let message =
            || format!("{} atoms at packing {} on the {}", grouped(case.atoms), case.packing, name(case.engine));
        progress.set("timing", rows.len() as f64 / cases.len() as f64, message);
        rows.push(block_on(time(case, gpu.as_ref(), args.seconds))?);
    }
    let adapter = gpu.as_ref().map(Gpu::name);
    Ok(Outcome::either(args.json, &serde_json::json!({ "adapter": adapter, "rows": rows }), || {
        text(&rows, adapter.as_deref())
    }))
}

fn name(engine: Engine) -> &'static str {
    if engine == Engine::Gpu { "GPU" } else { "CPU" }
}

fn text(rows: &[Row], adapter: Option<&str>) -> String {
    let header =
        ["engine", "atoms", "packing", "collisions/s", "start-up", "warm-up", "Z", "theory", "drift", "overlap"];
    let mut speeds = Table::headed("<>>>>>>>>>", header);
    let mut work = Table::headed(
        ">>>>><",
        ["atoms", "packing", "bytes/atom", "rounds", "traces/hit", "ms in each stage of a window"],
    );
    for row in rows {
        let [atoms, packing] = [grouped(row.case.atoms), row.case.packing.to_string()];
        speeds.row([
            name(row.case.engine).into(),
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
    let note = "  Warm-up is in collisions for each atom. Below about 10, the start still shows in Z.";
    let gpu = adapter.map_or(String::new(), |adapter| format!("\nThe GPU engine on {adapter}\n{work}"));
    format!("Equal spheres in a periodic cube\n{speeds}{note}\n{gpu}")
}
