//! The commands and their options.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use clap::{Args, Parser, Subcommand, builder::TypedValueParser};
use gasbox::{
    Engine, Overrides,
    scene::parse_count,
    sweep::Variation,
    units::{Quantity, Units},
};

const EXAMPLES: &str = "Examples:
  gasbox                            watch 50 helium atoms find Maxwell's distribution
  gasbox --atoms 1e6                the same with a million
  gasbox view carnot                open another scene; `gasbox scenes` lists them
  gasbox run helium --set gas.0.temperature=\"77 K\"
  gasbox check                      test this machine's GPU
  gasbox compare helium             check the GPU engine against the CPU engine
  gasbox render shock --plots -o shock.mp4
  gasbox run fluid --measure all --out results
  gasbox sweep fluid --vary box.packing=0.05..0.45:9 --out z
  gasbox scenes helium > my.toml    start a scene of your own";

/// An exact hard-sphere gas on the GPU. With no command, opens the helium scene.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: SceneOptions,
    /// Use this graphics adapter: its number or a part of its name, as `gasbox adapters` lists them
    #[arg(long, global = true, value_name = "ADAPTER")]
    pub adapter: Option<String>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open a scene in a window
    View(SceneArgs),
    /// Run a scene in the terminal, and show each measurement beside its theory
    Run(RunArgs),
    /// Run a scene on both engines, and check that they agree
    Compare(ReportArgs),
    /// Draw a scene as a picture or a film, with no display
    Render(RenderArgs),
    /// Run a scene for each of several values, and print one row of CSV for each run
    Sweep(SweepArgs),
    /// Test whether the graphics adapter computes rightly, and tune the GPU engine for it
    Check {
        /// Print one JSON object in place of the text
        #[arg(long)]
        json: bool,
    },
    /// Time the engines on this machine
    Bench(BenchArgs),
    /// List the built-in scenes, or print one as a file to start from
    Scenes {
        /// The scene to print
        name: Option<String>,
    },
    /// List the graphics adapters
    Adapters,
    /// Print a script that completes gasbox's commands in a shell
    Completions { shell: clap_complete::Shell },
    #[command(external_subcommand)]
    Other(Vec<String>),
}

#[derive(Args)]
pub struct SceneArgs {
    /// The name of a built-in scene, a TOML file, a file of atoms such as XYZ or GSD, or for view, run and render a checkpoint
    pub scene: String,
    #[command(flatten)]
    pub options: SceneOptions,
}

#[derive(Args)]
pub struct ReportArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// Print one JSON object in place of the text
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct SceneOptions {
    /// `auto` takes the faster engine; `gpu` also accepts a software adapter
    #[arg(long, default_value = "auto", value_parser = engine(), ignore_case = true)]
    pub engine: Engine,
    /// Resize the gas to N atoms (50, 1e6, 1_000_000), and the box to keep its density
    #[arg(long, value_name = "N", value_parser = parse_count, allow_hyphen_values = true)]
    pub atoms: Option<u64>,
    /// End at this simulated time, such as "2 ns"
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub until: Option<String>,
    /// Seed the random start
    #[arg(long, value_name = "N", value_parser = parse_count, allow_hyphen_values = true)]
    pub seed: Option<u64>,
    /// Override any key of the scene, such as box.packing=0.4; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl SceneOptions {
    pub fn overrides(&self) -> Overrides {
        Overrides { set: self.set.clone(), until: self.until.clone(), seed: self.seed, atoms: self.atoms }
    }
}

#[derive(Args)]
pub struct MeasureArgs {
    /// What else to measure: pressure_tensor, free_path, pair_correlation, diffusion, profiles, boltzmann_h,
    /// heat_capacity, clusters, viscosity, conductivity, structure_factor, bond_order, self_scattering,
    /// velocity_correlation, or all
    #[arg(long, value_name = "NAME,NAME")]
    measure: Vec<String>,
}

impl MeasureArgs {
    pub fn added_to(&self, mut overrides: Overrides) -> Overrides {
        overrides.set.extend((!self.measure.is_empty()).then(|| format!("run.measure=[{}]", self.measure.join(","))));
        overrides
    }
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub measure: MeasureArgs,
    /// Write the results, their plots, the scene and checkpoints into this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Write frames as the run goes on: extended XYZ (.xyz), GSD (.gsd) or a LAMMPS dump (.dump); may be repeated
    #[arg(long, value_name = "FILE")]
    pub trajectory: Vec<PathBuf>,
    /// The simulated time between frames [default: a hundredth of the run]
    #[arg(long, value_name = "TIME", requires = "trajectory", allow_hyphen_values = true)]
    pub every: Option<String>,
    /// Space the frames logarithmically, with so many for each factor of ten in time; --every is then the first gap
    #[arg(long, value_name = "FRAMES", requires = "trajectory")]
    pub per_decade: Option<u32>,
    /// Write every event into this CSV file: its time, kind, atoms and impulse. It takes the CPU engine
    #[arg(long, value_name = "FILE")]
    pub events: Option<PathBuf>,
    /// The wall-clock time between checkpoints [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, requires = "out")]
    pub checkpoint_every: Option<Duration>,
    /// Replace results and trajectories that exist
    #[arg(long)]
    pub overwrite: bool,
}

#[derive(Args)]
pub struct RenderArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    /// The file to write: .png, .gif, or .mp4 (which needs ffmpeg)
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// In pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = size)]
    pub size: glam::UVec2,
    /// Seconds of film; a PNG shows their end [default: 8, or as long as the window would take to --until]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub duration: Option<Duration>,
    /// Frames a second
    #[arg(long, default_value = "25", value_parser = rate)]
    pub fps: f64,
    /// Draw the histogram of speeds beside the gas
    #[arg(long)]
    pub histogram: bool,
    /// Draw the plots that the scene opens with beside the gas
    #[arg(long)]
    pub plots: bool,
    #[arg(long, default_value = "dark", ignore_case = true, value_parser = names(["dark", "light"]))]
    pub theme: String,
    /// Replace the file if it exists
    #[arg(long)]
    pub overwrite: bool,
}

#[derive(Args)]
pub struct SweepArgs {
    #[command(flatten)]
    pub scene: SceneArgs,
    #[command(flatten)]
    pub measure: MeasureArgs,
    /// A key of the scene, or `atoms`, and its values: A,B,C or FROM..TO:COUNT[:log]; repeat it for every combination
    #[arg(long, value_name = "KEY=VALUES", required_unless_present = "repeats")]
    pub vary: Vec<Variation>,
    /// Run each combination this often, with one seed after another
    #[arg(long, value_name = "N", default_value = "1", value_parser = parse_count)]
    pub repeats: u64,
    /// Also write sweep.csv and its plots into this folder, and resume what is there
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Start afresh, and replace what is in the folder
    #[arg(long, requires = "out")]
    pub overwrite: bool,
    /// Runs of the CPU engine at once [default: one for each core]
    #[arg(long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Args)]
pub struct BenchArgs {
    /// Time only this engine; `auto` times both
    #[arg(long, default_value = "auto", value_parser = engine(), ignore_case = true)]
    pub engine: Engine,
    /// The numbers of atoms to time; `max` is the most that fit [default: from 50 up]
    #[arg(long, value_name = "N,N", value_delimiter = ',', value_parser = count_or_max)]
    pub atoms: Vec<std::option::Option<u64>>,
    /// Time only the plain gas, at these packing fractions [default: 0.003,0.3, and other gases]
    #[arg(long, value_name = "φ,φ", value_delimiter = ',')]
    pub packing: Vec<f64>,
    /// Time these scenes, each beside a plain gas of its packing, in place of the packings
    #[arg(long, value_name = "SCENE,SCENE", value_delimiter = ',', conflicts_with = "packing")]
    pub scenes: Vec<String>,
    /// Time each measurement, writer, reader and action, in place of the engines [default sizes: 1e4,1e6]
    #[arg(long, conflicts_with_all = ["packing", "scenes"])]
    pub tasks: bool,
    /// Seconds to time each row for, after as long a warm-up
    #[arg(long, default_value = "2", value_parser = seconds)]
    pub seconds: Duration,
    /// Print one JSON object in place of the text
    #[arg(long)]
    pub json: bool,
}

fn names<const N: usize>(names: [&'static str; N]) -> impl TypedValueParser<Value = String> {
    clap::builder::PossibleValuesParser::new(names).map(|name| name.to_lowercase())
}

fn size(text: &str) -> Result<glam::UVec2, &'static str> {
    let sides =
        text.split_once(['x', 'X', '×']).and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    sides.map(glam::UVec2::from).ok_or("write it as 1280x720")
}

fn rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|rate| (0.1..=240.0).contains(rate)).ok_or("it must be a number from 0.1 to 240")
}

fn engine() -> impl TypedValueParser<Value = Engine> {
    names(["auto", "gpu", "cpu"]).try_map(|name| name.parse())
}

fn count_or_max(text: &str) -> Result<Option<u64>, String> {
    (!text.eq_ignore_ascii_case("max")).then(|| parse_count(text)).transpose()
}

/// A bare number of seconds, or a time with a unit.
fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = Units::Si.parse(text, Quantity::Time)?;
    Duration::try_from_secs_f64(seconds).map_err(|_| format!("{text} is negative, or too long"))
}
