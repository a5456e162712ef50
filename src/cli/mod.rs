//! The command line: all printing, blocking and exit statuses live here.

mod args;
mod bench;
mod check;
mod compare;
mod progress;
mod render;
mod report;
mod run;
mod signals;
mod sweep;
mod table;

use std::{io::Write, process::ExitCode};

use args::{Cli, Command, ReportArgs, SceneArgs};
use clap::{CommandFactory, Parser};
use gasbox::{
    Engine, Error, Gpu, Overrides, Result, Scene,
    run::{Files, Source},
    scene,
    viewer::{self, Origin},
};
use pollster::block_on;
use progress::Progress;

/// What a command has to say on standard output, and whether it found all well.
struct Outcome {
    text: String,
    success: bool,
    /// What cut it short, after it had found that much.
    fault: Option<Error>,
}

impl Outcome {
    fn text(text: String) -> Self {
        Self { text, success: true, fault: None }
    }

    /// `value` as JSON if that was asked for, and otherwise the text.
    fn either(json: bool, value: &impl serde::Serialize, text: impl FnOnce() -> String) -> Self {
        Self::text(if json { format!("{:#}\n", serde_json::json!(value)) } else { text() })
    }
}

pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let outcome = cli.adapter.iter().try_for_each(|choice| block_on(Gpu::choose_adapter(choice))).and_then(|()| {
        match cli.command.unwrap_or(Command::View(SceneArgs { scene: "helium".into(), options: cli.options })) {
            Command::View(args) => view(&args),
            Command::Run(args) => run::run(&args),
            Command::Compare(args) => compare(&args),
            Command::Render(args) => render::render(&args),
            Command::Sweep(args) => sweep::sweep(&args),
            Command::Check { json } => check::check(json),
            Command::Bench(args) => bench::bench(&args),
            Command::Scenes { name } => scenes(name.as_deref()),
            Command::Adapters => adapters(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "gasbox", &mut script);
                Ok(Outcome::text(String::from_utf8_lossy(&script).into()))
            }
            Command::Other(words) => Err(unknown_command(&words[0])),
        }
    });
    match outcome.map(|outcome| (std::io::stdout().write_all(outcome.text.as_bytes()), outcome.success, outcome.fault))
    {
        Ok((Err(error), _, None)) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            eprintln!("Error: cannot write the result: {error}");
            ExitCode::FAILURE
        }
        Ok((_, success, None)) => ExitCode::from(u8::from(!success)),
        Err(error) | Ok((_, _, Some(error))) => {
            let status = if matches!(error, Error::Input(_)) { 2 } else { 1 };
            // Unwrapped lines keep a message whole for scripts that search it.
            _ = miette::set_hook(Box::new(|_| Box::new(miette::MietteHandlerOpts::new().wrap_lines(false).build())));
            eprintln!("Error: {:?}", miette::Report::new(with_flags(error)));
            ExitCode::from(status)
        }
    }
}

/// Spells the library's options as the command line does.
fn with_flags(mut error: Error) -> Error {
    if let Error::Input(input) = &mut error {
        for text in std::iter::once(&mut input.message).chain(&mut input.help) {
            *text = text.replace("`overwrite`", "--overwrite");
        }
    }
    error
}

fn unknown_command(word: &str) -> Error {
    let help = match scene::built_in(word).is_ok() || std::path::Path::new(word).is_file() {
        true => format!("to watch it: gasbox view {word}; to measure it: gasbox run {word}"),
        false => {
            scene::suggestion(word, &Vec::from_iter(Cli::command().get_subcommands().map(clap::Command::get_name)))
        }
    };
    Error::input(format!("there is no command `{word}`")).with_help(help)
}

fn view(SceneArgs { scene: name, options }: &SceneArgs) -> Result<Outcome> {
    match viewer::open(Origin { name: name.clone(), overrides: options.overrides() }, options.engine) {
        Err(why @ (Error::NoWindow(_) | Error::NoAdapter)) => {
            let source = Source::load(name, &options.overrides())?;
            eprintln!("Running in the terminal, because {why}.");
            run::measure(source, options.engine, Files::default(), false)
        }
        closed => closed.map(|()| Outcome::text(String::new())),
    }
}

fn adapters() -> Result<Outcome> {
    let lines: String =
        (0..).zip(block_on(Gpu::adapters())).map(|(number, line)| format!("{number}  {line}\n")).collect();
    if lines.is_empty() { Err(Error::NoAdapter) } else { Ok(Outcome::text(lines)) }
}

fn compare(args: &ReportArgs) -> Result<Outcome> {
    if args.scene.options.engine != Engine::Auto {
        return Err(Error::input("`compare` always runs both engines, so it takes no --engine"));
    }
    let scene = Source::load(&args.scene.scene, &args.scene.options.overrides())?.fresh()?;
    let gpu = block_on(Gpu::open())?;
    let progress = Progress::new(scene.units);
    let comparison = block_on(gasbox::compare::compare(&scene, &gpu, |engine, event| match engine {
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
