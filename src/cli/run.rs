//! `gasbox run`: one measured run, its files, and what Ctrl-C does to it.

use gasbox::{
    Engine, Error, Result,
    run::{Files, Recording, Session, Source},
    units::Quantity,
};
use pollster::block_on;

use super::{Outcome, args::RunArgs, progress::Progress, report, signals};

pub fn run(args: &RunArgs) -> Result<Outcome> {
    let (name, options) = (&args.report.scene.scene, &args.report.scene.options);
    let source = Source::load(name, &args.measure.added_to(options.overrides()))?;
    let time = |text: &String| {
        source.scene().units.parse(text, Quantity::Time).map_err(|why| Error::input(format!("--every: {why}")))
    };
    let files = Files {
        out: args.out.clone(),
        trajectories: args.trajectory.clone(),
        every: args.every.as_ref().map(time).transpose()?,
        per_decade: args.per_decade,
        events: args.events.clone(),
        checkpoint_every: args.checkpoint_every,
        overwrite: args.overwrite,
        resumed_from: matches!(source, Source::Checkpoint(_)).then(|| name.into()),
    };
    measure(source, options.engine, files, args.report.json)
}

pub fn measure(source: Source, engine: Engine, files: Files, json: bool) -> Result<Outcome> {
    if files.out.is_some() {
        signals::catch();
    }
    let mut recording = Recording::new(block_on(Session::new(source, files.engine(engine)))?, files.clone())?;
    let Session { scene, simulation, is_exact, .. } = &recording.session;
    let (scene, now) = (scene.clone(), scene.units.show(simulation.time(), Quantity::Time));
    match (is_exact, simulation.why_cpu()) {
        (Some(true), _) => eprintln!("Resuming at time {now}."),
        (Some(false), _) => eprintln!("Resuming at time {now}, on another engine or release, so not bit for bit."),
        (None, Some(why)) => eprintln!("Using the CPU engine: {why}."),
        _ => {}
    }
    let progress = Progress::new(scene.units);
    let stepped = loop {
        match block_on(recording.step(|event| progress.show("running", event))) {
            Ok(false) if !signals::was_interrupted() => {}
            stepped => break stepped,
        }
    };
    drop(progress);
    let (summary, fault) = match stepped {
        Ok(false) => return interrupted(&mut recording, &files),
        Ok(true) => (block_on(recording.finish())?, None),
        Err(error @ Error::Output { .. }) => return Err(error),
        Err(error) => (block_on(recording.abandon(&error))?, Some(error)),
    };
    Ok(Outcome { fault, ..Outcome::either(json, &summary, || report::summary(&scene, &summary)) })
}

fn interrupted(recording: &mut Recording, files: &Files) -> Result<Outcome> {
    let (checkpoint, session) = (block_on(recording.save())?.unwrap_or_default(), &recording.session);
    let quoted = |path: &std::path::PathBuf| {
        let path = path.to_string_lossy();
        shlex::try_quote(&path).map_or(path.to_string(), String::from)
    };
    let options =
        files.out.iter().map(|out| ("out", out)).chain(files.trajectories.iter().map(|path| ("trajectory", path)));
    let options = options.chain(files.events.iter().map(|path| ("events", path)));
    let options: String = options.map(|(option, path)| format!(" --{option} {}", quoted(path))).collect();
    let time = session.scene.units.show(session.simulation.time(), Quantity::Time);
    eprintln!("Stopped at time {time}. To go on:\n  gasbox run {}{options}", quoted(&checkpoint));
    Ok(Outcome { success: false, ..Outcome::text(String::new()) })
}
