//! The commands and their options.

use clap::{Args, Parser, Subcommand, builder::TypedValueParser};
use gasbox::{Engine, Overrides, scene::parse_count};

const EXAMPLES: &str = "Examples:
  gasbox                            watch 50 helium atoms find Maxwell's distribution
  gasbox --atoms 1e6                the same with a million
  gasbox view carnot                open another scene; `gasbox scenes` lists them
  gasbox run helium --set gas.0.temperature=\"77 K\"
  gasbox compare helium             check the GPU engine against the CPU engine
  gasbox scenes helium > my.toml    start a scene of your own";

/// An exact hard-sphere gas on the GPU. With no command, opens the helium scene.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub options: SceneOptions,
}

#[derive(Subcommand)]
pub enum Command {
    /// Open a scene in a window
    View(SceneArgs),
    /// Run a scene in the terminal, and show each measurement beside its theory
    Run(ReportArgs),
    /// Run a scene on both engines, and check that they agree
    Compare(ReportArgs),
    /// Time the engines on this machine
    Bench(BenchArgs),
    /// List the built-in scenes, or print one as a file to start from
    Scenes {
        /// The scene to print
        name: Option<String>,
    },
}

#[derive(Args)]
pub struct SceneArgs {
    /// The name of a built-in scene, or a TOML file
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
    /// Seconds to time each row for, after as long a warm-up
    #[arg(long, default_value = "2", value_parser = seconds)]
    pub seconds: std::time::Duration,
    /// Print one JSON object in place of the text
    #[arg(long)]
    pub json: bool,
}

fn engine() -> impl TypedValueParser<Value = Engine> {
    clap::builder::PossibleValuesParser::new(["auto", "gpu", "cpu"]).map(|name| match name.to_lowercase().as_str() {
        "gpu" => Engine::Gpu,
        "cpu" => Engine::Cpu,
        _ => Engine::Auto,
    })
}

fn count_or_max(text: &str) -> Result<Option<u64>, String> {
    (!text.eq_ignore_ascii_case("max")).then(|| parse_count(text)).transpose()
}

fn seconds(text: &str) -> Result<std::time::Duration, Box<dyn std::error::Error + Send + Sync>> {
    Ok(std::time::Duration::try_from_secs_f64(text.parse()?)?)
}
