//! The command line: all printing, blocking and exit statuses live here.

mod args;
mod bench;
mod compare;
mod progress;
mod report;
mod table;

use std::{io::Write, process::ExitCode};

use args::{Cli, Command, ReportArgs, SceneArgs};
use clap::Parser;
use gasbox::{Engine, Error, Gpu, Overrides, Result, Scene, Simulation, scene};
use pollster::block_on;
use progress::Progress;

/// What a command has to say on standard output, and whether it found all well.
struct Outcome {
    text: String,
    success: bool,
}

impl Outcome {
    fn text(text: String) -> Self {
        Self { text, success: true }
    }

    /// `value` as JSON if that was asked for, and otherwise the text.
    fn either(json: bool, value: &impl serde::Serialize, text: impl FnOnce() -> String) -> Self {
        Self::text(if json { format!("{:#}\n", serde_json::json!(value)) } else { text() })
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = match cli.command.unwrap_or(Command::View(SceneArgs { scene: "helium".into(), options: cli.options }))
    {
        Command::View(args) => view(&args),
        Command::Run(ReportArgs { scene, json }) => {
            load(&scene).and_then(|loaded| run(&loaded, scene.options.engine, json))
        }
        Command::Compare(args) => compare(&args),
        Command::Bench(args) => bench::bench(&args),
        Command::Scenes { name } => scenes(name.as_deref()),
    };
    match outcome.map(|outcome| (std::io::stdout().write_all(outcome.text.as_bytes()), outcome.success)) {
        Ok((Err(error), _)) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            eprintln!("Error: cannot write the result: {error}");
            ExitCode::FAILURE
        }
        Ok((_, success)) => ExitCode::from(u8::from(!success)),
        Err(error) => {
            let status = if matches!(error, Error::Input(_)) { 2 } else { 1 };
            // Unwrapped lines keep a message whole for scripts that search it.
            _ = miette::set_hook(Box::new(|_| Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())));
            eprintln!("Error: {:?}", miette::Report::new(error));
            ExitCode::from(status)
        }
    }
}

fn load(args: &SceneArgs) -> Result<Scene> {
    Scene::load(&args.scene, &args.options.overrides())
}

fn view(args: &SceneArgs) -> Result<Outcome> {
    let scene = load(args)?;
    match gasbox::viewer::open(&scene, args.options.engine) {
        Err(why @ (Error::NoWindow(_) | Error::NoAdapter)) => {
            eprintln!("Running in the terminal, because {why}.");
            run(&scene, args.options.engine, false)
        }
        closed => closed.map(|()| Outcome::text(String::new())),
    }
}

fn run(scene: &Scene, engine: Engine, json: bool) -> Result<Outcome> {
    let mut simulation = block_on(Simulation::for_run(scene, engine))?;
    if let Some(why) = simulation.why_cpu() {
        eprintln!("Using the CPU engine: {why}.");
    }
    let progress = Progress::new(scene.units);
    let summary = block_on(gasbox::run(scene, &mut simulation, |event| progress.show("running", event)))?;
    Ok(Outcome::either(json, &summary, || report::summary(scene, &summary)))
}

fn compare(args: &ReportArgs) -> Result<Outcome> {
    if args.scene.options.engine != Engine::Auto {
        return Err(Error::input("`compare` always runs both engines, so it takes no --engine"));
    }
    let scene = load(&args.scene)?;
    let gpu = block_on(Gpu::open())?;
    let progress = Progress::new(scene.units);
    let comparison = block_on(gasbox::run::compare::compare(&scene, &gpu, |engine, event| match engine {
        Engine::Auto => progress.show("hit for hit", event),
        Engine::Cpu => progress.show("CPU engine", event),
        Engine::Gpu => progress.show("GPU engine", event),
    }))?;
    Ok(Outcome {
        success: comparison.agree,
        ..Outcome::either(args.json, &comparison, || compare::text(&scene, &comparison))
    })
}

fn scenes(name: Option<&str>) -> Result<Outcome> {
    if let Some(name) = name {
        return Ok(Outcome::text(scene::built_in(name)?.into()));
    }
    let mut table = table::Table::new("<<");
    for &(name, _) in scene::BUILT_IN {
        table.row([name.into(), Scene::load(name, &Overrides::default())?.lesson]);
    }
    Ok(Outcome::text(table.to_string()))
}
