//! Many runs of one scene, with keys varied and seeds repeated, as the rows of one table.

use crate::{
    Engine, Error, Gpu, Overrides, Result, Scene, Summary,
    output::{Axis, Chart, Series, Sheet, Style},
    scene::parse_count,
    theory,
    units::{Quantity, Units, split_unit},
};

const MAX_RUNS: usize = 100_000;
/// The points of a theory's curve.
const CURVE: usize = 64;
/// The last column, which tells a run from any other.
const FINGERPRINT: &str = "run";

/// One key, and the values that it takes, as they would follow `--set KEY=`.
#[derive(Clone, Debug)]
pub struct Variation {
    pub key: String,
    pub values: Vec<String>,
}

/// Splits at the commas that are in no brackets.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    text.split(move |c| {
        depth += i32::from("[{".contains(c)) - i32::from("]}".contains(c));
        c == ',' && depth == 0
    })
}

/// `count` even steps between two values that have the same unit; with `log`, even in their logarithm.
fn steps(from: &str, to: &str, count: usize, log: bool) -> Option<Vec<String>> {
    let ((from, own), (to, unit)) = (split_unit(from)?, split_unit(to)?);
    let value = |k: usize| {
        let along = k as f64 / (count - 1) as f64;
        let exact = if log { from * (to / from).powf(along) } else { from + (to - from) * along };
        // Twelve digits give 0.15, where all of them would give 0.15000000000000002.
        let rounded: f64 = format!("{exact:.11e}").parse().unwrap_or(exact);
        format!("{} {unit}", format!("{rounded:?}").trim_end_matches(".0")).trim_end().to_string()
    };
    ((own == unit || own.is_empty()) && (2..=MAX_RUNS).contains(&count) && (!log || from * to > 0.0))
        .then(|| (0..count).map(value).collect())
}

impl std::str::FromStr for Variation {
    type Err = Error;

    /// Reads `KEY=A,B,C`. Any of the values may be a range, `FROM..TO:COUNT` or `FROM..TO:COUNT:log`.
    fn from_str(text: &str) -> Result<Self> {
        let wrong = |why: &str| Error::input(format!("--vary {text}: {why}"));
        let (key, list) = text.split_once('=').ok_or_else(|| wrong("write KEY=A,B,C or KEY=FROM..TO:COUNT"))?;
        let (key, mut values) = (key.trim().to_lowercase(), Vec::new());
        for item in items(list).map(str::trim) {
            let Some((from, rest)) = item.split_once("..").filter(|range| split_unit(range.0).is_some()) else {
                values.push(
                    Some(item.to_string())
                        .filter(|item| !item.is_empty())
                        .ok_or_else(|| wrong("a value is missing"))?,
                );
                continue;
            };
            let (rest, log) = rest.strip_suffix(":log").map_or((rest, false), |rest| (rest, true));
            let range = rest.split_once(':').and_then(|(to, count)| steps(from, to, count.trim().parse().ok()?, log));
            let range = range.ok_or_else(|| {
                wrong("a range is FROM..TO:COUNT with one unit and at least 2 values, as in 0.05..0.45:9")
            })?;
            let is_count = key == "atoms" || key.ends_with("count");
            values.extend(range.into_iter().map(|value| {
                value.parse::<f64>().ok().filter(|_| is_count).map_or(value, |count| count.round().to_string())
            }));
        }
        let mut seen = std::collections::HashSet::new();
        match values.iter().find(|value| !seen.insert(*value)) {
            Some(twice) => {
                Err(wrong(&format!("{twice} comes twice; values are parted by commas, and decimals take a point")))
            }
            None => Ok(Self { key, values }),
        }
    }
}

/// One run of a sweep.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Job {
    /// One for each variation.
    pub values: Vec<String>,
    pub scene: Scene,
}

impl Job {
    /// Changes with anything that could change the run's result.
    pub fn fingerprint(&self, engine: Engine) -> String {
        let stored = postcard::to_allocvec(&(self, engine)).unwrap_or_default();
        format!("r{:08x}{:08x}", crc32fast::hash(&stored[..stored.len() / 2]), crc32fast::hash(&stored))
    }
}

/// Which runs go to which engine.
pub struct Shares {
    /// For each run. Those on the GPU take turns.
    pub on_gpu: Vec<bool>,
    pub gpu: Option<Gpu>,
    /// How many can run on the CPU engine at once.
    pub cpu_runs: usize,
}

/// Chooses each scene's engine as a single run would, and refuses any that does not fit.
pub async fn share_out(scenes: &[&Scene], engine: Engine) -> Result<Shares> {
    let own = |scene: &Scene| if engine.is_short_run(scene) { Engine::Cpu } else { engine };
    let largest = scenes.iter().filter(|scene| own(scene) != Engine::Cpu).max_by_key(|scene| scene.model().atoms());
    let gpu = match largest {
        Some(scene) => engine.open_gpu(scene).await?,
        None => None,
    };
    let on_gpu: Vec<_> =
        scenes.iter().map(|scene| Ok(own(scene).choose(scene, gpu.as_ref())?.0.is_some())).collect::<Result<_>>()?;
    let most_atoms = scenes.iter().map(|scene| scene.model().atoms()).max().unwrap_or(0);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    Ok(Shares { on_gpu, gpu, cpu_runs: cores.min(crate::simulation::copies_that_fit(most_atoms)).max(1) })
}

/// Makes a scene from its overrides.
pub type Load<'a> = &'a dyn Fn(&Overrides) -> Result<Scene>;

#[derive(Clone, Debug)]
pub struct Sweep {
    pub overrides: Overrides,
    pub variations: Vec<Variation>,
    /// Runs of each combination, with the scene's seed and those that follow it.
    pub repeats: u64,
}

impl Sweep {
    fn scene(&self, load: Load, values: &[String]) -> Result<Scene> {
        let mut overrides = self.overrides.clone();
        for (Variation { key, .. }, value) in self.variations.iter().zip(values) {
            let count = || parse_count(value).map_err(|why| Error::input(format!("--vary {key}: {why}")));
            match key.as_str() {
                "atoms" => overrides.atoms = Some(count()?),
                "seed" => overrides.seed = Some(count()?),
                "until" | "run.until" => overrides.until = Some(value.clone()),
                _ => overrides.set.push(format!("{key}={value}")),
            }
        }
        load(&overrides)
    }

    /// Every run, each of which has been checked. The first key changes fastest.
    pub fn jobs(&self, load: Load) -> Result<Vec<Job>> {
        let combinations = self.variations.iter().fold(1_usize, |count, own| count.saturating_mul(own.values.len()));
        if !(1..=MAX_RUNS as u64).contains(&self.repeats.saturating_mul(combinations as u64)) {
            return Err(Error::input(format!("a sweep has from 1 to {MAX_RUNS} runs")));
        }
        if let Some(own) =
            self.variations.iter().find(|own| self.variations.iter().filter(|other| other.key == own.key).count() > 1)
        {
            return Err(Error::input(format!("{} is varied twice", own.key)));
        }
        let first = |mut combination: usize| {
            let pick = |own: &Variation| {
                own.values[(combination % own.values.len(), combination /= own.values.len()).0].clone()
            };
            let values: Vec<_> = self.variations.iter().map(pick).collect();
            Ok(Job { scene: self.scene(load, &values)?, values })
        };
        let firsts: Vec<Job> = (0..combinations).map(first).collect::<Result<_>>()?;
        let repeat = |turn: u64, mut job: Job| (job.scene.seed = job.scene.seed.wrapping_add(turn), job).1;
        Ok((0..self.repeats).flat_map(|turn| firsts.iter().map(move |job| repeat(turn, job.clone()))).collect())
    }

    /// The header that suits a run's summary.
    pub fn header(&self, summary: &Summary) -> Vec<String> {
        let fixed = ["seed", "engine", "atoms", "packing", "pair_collisions", "energy_drift"];
        let keys = self
            .variations
            .iter()
            .map(|own| if fixed.contains(&&*own.key) { format!("varied_{}", own.key) } else { own.key.clone() });
        keys.chain(fixed.map(String::from))
            .chain(values(summary).map(|value| value.0))
            .chain([FINGERPRINT.into()])
            .collect()
    }

    /// A run's line of CSV, under this header.
    pub fn row(&self, header: &[String], job: &Job, engine: Engine, summary: &Summary) -> Vec<u8> {
        let (mut sheet, found) = (Sheet::default(), Vec::from_iter(values(summary)));
        job.values.iter().fold(&mut sheet, |sheet, value| sheet.text(value)).text(&summary.seed.to_string());
        sheet.text(summary.engine.name()).number(summary.atoms as f64).number(summary.packing);
        sheet.number(summary.pair_collisions as f64).number(summary.energy_drift);
        for name in header.get(job.values.len() + 6..header.len() - 1).unwrap_or_default() {
            sheet.number(found.iter().find(|value| value.0 == *name).and_then(|value| value.1));
        }
        sheet.text(&job.fingerprint(engine)).end_row();
        sheet.finish()
    }

    /// For each measured column, its mean over the repeats against the first key, over its theory.
    pub fn charts(&self, load: Load, header: &[String], rows: &[Vec<String>]) -> Vec<Chart> {
        let Some((first, keys)) = self.variations.first().map(|first| (first, self.variations.len())) else {
            return Vec::new();
        };
        // Values that are not numbers in one unit are plotted by their place in the list.
        let units: Option<Vec<_>> = first.values.iter().map(|value| split_unit(value).map(|own| own.1)).collect();
        let unit = units.filter(|units| units.iter().all(|unit| *unit == units[0])).map(|units| units[0]);
        let x = |value: &str| match unit {
            Some(_) => split_unit(value).map_or(f64::NAN, |own| own.0),
            None => first.values.iter().position(|own| own == value).map_or(f64::NAN, |place| place as f64),
        };
        let label = match unit {
            Some("") => first.key.clone(),
            Some(unit) => format!("{}, {unit}", first.key),
            None => format!("{}: {}", first.key, first.values.join(" | ")),
        };
        let typed = |cell: &String| cell.trim_start_matches('\'').to_string();
        let mut families: Vec<Vec<String>> = rows.iter().map(|row| row[1..keys].iter().map(typed).collect()).collect();
        families.sort();
        families.dedup();
        let mut order: Vec<_> = first.values.iter().collect();
        order.sort_by(|a, b| x(a).total_cmp(&x(b)));

        let chart = |column: usize| {
            let (name, mut series) = (header[column].split(" (").next().unwrap_or_default(), Vec::new());
            for (color, family) in families.iter().enumerate() {
                let point = |value: &&String| {
                    let own = rows.iter().filter(|row| {
                        typed(&row[0]) == **value && row[1..keys].iter().map(typed).eq(family.iter().cloned())
                    });
                    let runs: Vec<_> =
                        own.map(|row| [0, 1, 2].map(|k| row[column + k].parse().unwrap_or(f64::NAN))).collect();
                    let (count, sum) = (runs.len() as f64, |of: fn(&[f64; 3]) -> f64| runs.iter().map(of).sum::<f64>());
                    [
                        x(value),
                        sum(|run| run[0]) / count,
                        sum(|run| run[1] * run[1]).sqrt() / count,
                        sum(|run| run[2]) / count,
                    ]
                };
                let points: Vec<_> = order.iter().map(point).collect();
                let names =
                    self.variations[1..].iter().zip(family).map(|(own, value)| format!("{} = {value}", own.key));
                let title = if family.is_empty() { "measured".into() } else { Vec::from_iter(names).join(", ") };
                let mut curve: Vec<_> =
                    points.iter().map(|point| [point[0], point[3]]).filter(|point| point[1].is_finite()).collect();
                if let (Some(unit), [[from, _], .., [to, _]]) = (unit, &curve[..]) {
                    let between = steps(&from.to_string(), &format!("{to} {unit}"), CURVE, false).unwrap_or_default();
                    curve = self.smooth_theory(load, name, &between, family).unwrap_or(curve);
                }
                series.push(Series::new(if color == 0 { "theory" } else { "" }, Style::Theory, None, curve));
                series.push(Series::measured(title, color, points.iter().map(|point| [point[0], point[1], point[2]])));
            }
            let file: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
            Chart::new(file, Axis::new(&label, Quantity::Number), Axis::new(&header[column], Quantity::Number), series)
        };
        (keys + 6..header.len().saturating_sub(3))
            .step_by(3)
            .map(chart)
            .filter(|chart| !chart.series.is_empty())
            .collect()
    }

    /// The equation of state of a plain gas at these values of the first key, which need no run.
    fn smooth_theory(&self, load: Load, name: &str, values: &[String], others: &[String]) -> Option<Vec<[f64; 2]>> {
        let point = |value: &String| {
            let scene = self.scene(load, &[std::slice::from_ref(value), others].concat()).ok()?;
            (scene.model().is_plain() && scene.actions().is_empty()).then_some(())?;
            let gas = theory::equilibrium(scene.model(), scene.thermal_energy());
            let y = match name {
                "pressure" => gas.map(|gas| gas.pressure),
                "compressibility" => gas.map(|gas| gas.compressibility),
                "collision_rate" => gas.map(|gas| gas.collision_rate),
                _ => return None,
            };
            Some([split_unit(value)?.0, y.ok()?])
        };
        values.iter().map(point).collect()
    }
}

/// Each measured value of a run, its error and its theory, with their headings.
fn values(summary: &Summary) -> impl Iterator<Item = (String, Option<f64>)> {
    let averages = summary.averages().into_iter().map(|(name, _, quantity, own)| {
        (name, quantity, [own.map(|own| own.value), own.map(|own| own.error), own.and_then(|own| own.theory.ok())])
    });
    let figures = summary.measurements.iter().map(|own| &own.1).chain(&summary.figures);
    let units: Units = summary.units;
    let all =
        averages.chain(figures.map(|own| (own.name.as_str(), own.quantity, [own.value, own.error, own.theory.ok()])));
    all.flat_map(move |(name, quantity, parts)| {
        ["", "_error", "_theory"]
            .into_iter()
            .zip(parts)
            .map(move |(ending, part)| (format!("{name}{ending}{}", units.header(quantity)), part))
    })
}
