//! `gasbox run`: one measured run, its files, and what Ctrl-C does to it.

use std::sync::atomic::{AtomicBool, Ordering};

use gasbox::{
    Engine, Error, Result,
    run::{Files, Recording, Session, Source},
    units::Quantity,
};
use pollster::block_on;

use super::{Outcome, args::RunArgs, progress::Progress, report};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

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
        checkpoint_every: args.checkpoint_every,
        overwrite: args.overwrite,
        resumed_from: matches!(source, Source::Checkpoint(_)).then(|| name.into()),
    };
    measure(source, options.engine, files, args.report.json)
}

/// The first signal asks for a checkpoint, and a second one will not wait for that.
fn catch_signals() {
    let handler = || {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1)
        }
    };
    // SAFETY: ignoring a signal runs no code.
    #[cfg(unix)]
    let ignore_hang_ups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    #[cfg(unix)]
    let is_under_nohup = ignore_hang_ups() == libc::SIG_IGN;
    ctrlc::set_handler(handler).unwrap_or_else(|error| eprintln!("Ctrl-C will not write a checkpoint: {error}."));
    #[cfg(unix)]
    if is_under_nohup {
        ignore_hang_ups();
    }
}

pub fn measure(source: Source, engine: Engine, files: Files, json: bool) -> Result<Outcome> {
    if files.out.is_some() {
        catch_signals();
    }
    let mut recording = Recording::new(block_on(Session::new(source, engine))?, files.clone())?;
    let Session { scene, simulation, is_exact, .. } = &recording.session;
    let (scene, now) = (scene.clone(), scene.units.show(simulation.time(), Quantity::Time));
    match (is_exact, simulation.why_cpu()) {
        (Some(true), _) => eprintln!("Resuming at time {now}."),
        (Some(false), _) => eprintln!("Resuming at time {now}, on another engine or release, so not bit for bit."),
        (None, Some(why)) => eprintln!("Using the CPU engine: {why}."),
        _ => {}
    }
    let progress = Progress::new(scene.units);
    while !block_on(recording.step(|event| progress.show("running", event)))? {
        if IS_INTERRUPTED.load(Ordering::Relaxed) {
            drop(progress);
            return interrupted(&mut recording, &files);
        }
    }
    let summary = block_on(recording.finish())?;
    Ok(Outcome::either(json, &summary, || report::summary(&scene, &summary)))
}

fn interrupted(recording: &mut Recording, files: &Files) -> Result<Outcome> {
    let (checkpoint, session) = (block_on(recording.save())?.unwrap_or_default(), &recording.session);
    let quoted = |path: &std::path::PathBuf| {
        let path = path.to_string_lossy();
        shlex::try_quote(&path).map_or(path.to_string(), String::from)
    };
    let options =
        files.out.iter().map(|out| ("out", out)).chain(files.trajectories.iter().map(|path| ("trajectory", path)));
    let options: String = options.map(|(option, path)| format!(" --{option} {}", quoted(path))).collect();
    let time = session.scene.units.show(session.simulation.time(), Quantity::Time);
    eprintln!("Stopped at time {time}. To go on:\n  gasbox run {}{options}", quoted(&checkpoint));
    Ok(Outcome { text: String::new(), success: false })
}
