//! The files of a run: its folder of results, its checkpoints and its trajectories.

use std::{
    fs::File,
    path::{Component, Path, PathBuf},
};

use web_time::{Duration, Instant};

use super::{
    Event, Session,
    images::Images,
    trajectory::{Trajectory, Written, with_frame},
};
use crate::{
    Engine, Error, Result, Summary,
    formats::{self, Chart, Format, Frame},
    scene::Measurement,
};

const CHECKPOINT: &str = "checkpoint.gasbox";
const SUMMARY: &str = "summary.json";
const SCENE: &str = "scene.toml";
/// Tells that file from one of the user's.
const SCENE_HEADING: &str = "# The scene of the run in this folder, as gasbox resolved it.\n";
const START: &str = "start.csv";
/// What a folder holds besides those, and besides a table for each measurement. The plots are in a folder of their own.
const RESULTS: [&str; 4] = ["series.csv", "speeds.csv", "growth.csv", "final.xyz"];
const PLOTS: &str = "plots";
const CHECKPOINT_EVERY: Duration = Duration::from_secs(300);
/// Unless told otherwise, a trajectory has this many frames after the first. It may not have more than the limit.
const FRAMES: f64 = 100.0;
const MAX_FRAMES: f64 = 1e8;

/// What to write.
#[derive(Clone, Debug, Default)]
pub struct Files {
    /// A folder for the scene, the results and their plots.
    pub out: Option<PathBuf>,
    /// The ending of each picks its format.
    pub trajectories: Vec<PathBuf>,
    /// The simulated time between their frames.
    pub every: Option<f64>,
    /// Spaces them logarithmically, with so many for each factor of ten in time. `every` is then the first gap.
    pub per_decade: Option<u32>,
    /// A CSV file for the log of every event.
    pub events: Option<PathBuf>,
    /// The wall-clock time between checkpoints in `out`, if not five minutes.
    pub checkpoint_every: Option<Duration>,
    /// Whether files that exist may be replaced.
    pub overwrite: bool,
    /// The checkpoint that the run was resumed from.
    pub resumed_from: Option<PathBuf>,
}

impl Files {
    /// The engine to take for a choice. Only the CPU engine keeps a log of events.
    pub fn engine(&self, choice: Engine) -> Engine {
        if self.events.is_some() && choice == Engine::Auto { Engine::Cpu } else { choice }
    }

    /// Whether the run was resumed from the checkpoint in `out`.
    fn is_at_home(&self) -> bool {
        let own = self.out.as_ref().and_then(|out| out.join(CHECKPOINT).canonicalize().ok());
        own.is_some() && own == self.resumed_from.as_ref().and_then(|from| from.canonicalize().ok())
    }

    /// Whether a run that was interrupted, or that stopped early, is going on in its own folder.
    fn goes_on(&self) -> bool {
        let has_stopped = |bytes: Vec<u8>| {
            serde_json::from_slice::<serde_json::Value>(&bytes).is_ok_and(|json| json["stopped"].is_string())
        };
        self.is_at_home()
            && self.out.as_ref().is_some_and(|out| std::fs::read(out.join(SUMMARY)).ok().is_none_or(has_stopped))
    }
}

/// What all the paths to one file have in common, whether or not it and its folders exist yet.
fn identity(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        match part {
            Component::ParentDir => _ = resolved.pop(),
            _ => resolved.push(part),
        }
        resolved = resolved.canonicalize().unwrap_or(resolved);
    }
    // The usual file systems there take no notice of case.
    if cfg!(any(windows, target_os = "macos")) { resolved.as_os_str().to_ascii_lowercase().into() } else { resolved }
}

/// A run that writes its files as it goes.
pub struct Recording {
    /// The run that is being recorded.
    pub session: Session,
    files: Files,
    trajectories: Vec<Trajectory>,
    /// Kept for trajectories of a periodic box.
    images: Option<Images>,
    saved_at: Instant,
}

impl Recording {
    /// Refuses before it changes anything, if a file is in the way.
    pub fn new(mut session: Session, files: Files) -> Result<Self> {
        if files.events.is_some() && session.simulation.gpu().is_some() {
            return Err(Error::input("only the CPU engine keeps a log of events"));
        }
        let paths = Vec::from_iter(files.trajectories.iter().chain(&files.events));
        let (now, until) = (session.simulation.time(), session.end());
        let per_decade = files.per_decade.or(session.trajectories.first().and_then(|own| own.per_decade));
        if per_decade.is_some_and(|frames| !(1..=1000).contains(&frames)) {
            return Err(Error::input("there can be from 1 to 1,000 frames for each factor of ten in time"));
        }
        let usual = per_decade
            .map_or(until / FRAMES, |_| (0.1 * session.scene.flight_time()).clamp(until / MAX_FRAMES, until / FRAMES));
        let every =
            files.every.or(session.trajectories.first().map(|own| own.every)).unwrap_or(usual).max(f64::MIN_POSITIVE);
        if !files.trajectories.is_empty()
            && (until > MAX_FRAMES * every || files.every.is_some_and(|every| every <= 0.0))
        {
            return Err(Error::input(format!(
                "the time between frames must be more than zero, and leave at most {MAX_FRAMES:e} frames"
            )));
        }
        let stale = files.out.as_ref().map(|out| stale_results(out, &files)).transpose()?.unwrap_or_default();
        let mut parts = Vec::new();
        for (k, path) in paths.iter().enumerate() {
            let format = (k < files.trajectories.len()).then(|| Format::of(path)).transpose()?;
            let own = Trajectory::continued(path, &session);
            let is_result =
                files.out.iter().any(|out| result_names().any(|name| identity(&out.join(name)) == identity(path)));
            if is_result || paths[..k].iter().any(|other| identity(other) == identity(path)) {
                return Err(Error::input(format!("{} would be written twice", path.display())));
            }
            match own {
                Some(own) if format.is_some() && (own.every, own.per_decade) != (every, per_decade) => {
                    return Err(Error::input("a trajectory that is continued keeps its time between frames"));
                }
                Some(own)
                    if !(files.overwrite || files.goes_on())
                        && path.metadata().is_ok_and(|facts| facts.len() > own.bytes) =>
                {
                    return Err(Error::input(format!("{} has frames from after the checkpoint", path.display()))
                        .with_help("choose another name, or use `overwrite` to write them anew"));
                }
                None if path.exists() && !files.overwrite => return Err(Error::exists(path)),
                _ => parts.push((format, own.unwrap_or_else(|| Written::new(every, per_decade, now)))),
            }
        }
        files.out.iter().try_for_each(|out| std::fs::create_dir_all(out).map_err(|error| Error::output(out, error)))?;
        for path in &paths {
            File::options().append(true).create(true).open(path).map_err(|error| Error::output(path, error))?;
        }
        if let Some(out) = &files.out {
            stale.iter().try_for_each(|path| std::fs::remove_file(path).map_err(|error| Error::output(path, error)))?;
            formats::write_whole(
                &out.join(SCENE),
                (SCENE_HEADING.to_string() + &session.scene.to_toml(Some(START))).as_bytes(),
            )?;
            if session.scene.has_given_atoms() {
                formats::write_whole(
                    &out.join(START),
                    &formats::start_csv(&session.scene.start()?, session.scene.units),
                )?;
            }
        }
        if let (Some(_), Some((_, log))) = (&files.events, parts.last()) {
            session.simulation.log_hits(log.bytes == 0 || session.is_exact != Some(true));
        }
        let open = |(path, (format, own)): (&&PathBuf, _)| Trajectory::open(path, format, own);
        let trajectories = paths.iter().zip(parts).map(open).collect::<Result<_>>()?;
        let is_periodic = session.simulation.model().container.periodic_axes().count() > 0;
        let counts = session.trajectories.first().map_or(Vec::new(), |own| own.images.clone());
        let images = (is_periodic && !files.trajectories.is_empty()).then(|| Images::new(counts, now));
        Ok(Self { session, files, trajectories, images, saved_at: Instant::now() })
    }

    /// Goes on for a moment of wall-clock time, and writes what is due. Returns whether the run has reached its end.
    pub async fn step(&mut self, report: impl FnMut(Event)) -> Result<bool> {
        let until = self.session.end();
        let next = self.trajectories.iter().map(|own| own.next_time(until)).fold(f64::INFINITY, f64::min);
        let next = self.images.as_ref().map_or(next, |images| next.min(images.next));
        let is_there = self.session.step(next, report).await;
        for own in &mut self.trajectories {
            own.add_events(&mut self.session).map_err(|error| Error::output(&own.path, error))?;
        }
        let is_there = is_there?;
        if is_there && next <= until.min(self.session.end()) {
            let Session { scene, simulation, .. } = &self.session;
            let atoms = simulation.atoms().await?;
            let images = &self.images.as_mut().map_or(Vec::new(), |own| own.look(scene, simulation, &atoms));
            with_frame(scene, simulation, &atoms, |frame| {
                let frame = &Frame { images, ..*frame };
                let mut due = self.trajectories.iter_mut().filter(|own| own.next_time(until) == next);
                due.try_for_each(|own| own.add(frame).map_err(|error| Error::output(&own.path, error)))
            })?;
        }
        if self.saved_at.elapsed() >= self.files.checkpoint_every.unwrap_or(CHECKPOINT_EVERY) {
            self.save().await?;
        }
        Ok(is_there && next > until && self.session.end() == until)
    }

    /// Writes a checkpoint if there is a folder for it, and returns its path.
    pub async fn save(&mut self) -> Result<Option<PathBuf>> {
        let Some(path) = self.files.out.as_ref().map(|out| out.join(CHECKPOINT)) else { return Ok(None) };
        let sync = |own: &mut Trajectory| own.sync().map_err(|error| Error::output(&own.path, error));
        if !self.trajectories.is_empty() {
            self.session.trajectories = self.trajectories.iter_mut().map(sync).collect::<Result<_>>()?;
        }
        if let (Some(images), Session { scene, simulation, trajectories, .. }) = (&mut self.images, &mut self.session) {
            images.look(scene, simulation, &simulation.atoms().await?);
            trajectories[0].images.clone_from(&images.counts);
        }
        self.session.save(&path).await?;
        self.saved_at = Instant::now();
        Ok(Some(path))
    }

    /// Call at the end. The summary is written last, so a folder that has one is whole.
    pub async fn finish(&mut self) -> Result<Summary> {
        self.save().await?;
        let summary = self.session.summary().await?;
        self.write_results(summary).await
    }

    /// Call in place of [`finish`](Self::finish) after a step has failed. It writes all that was found up to then,
    /// and leaves the last checkpoint as it is.
    pub async fn abandon(&mut self, error: &Error) -> Result<Summary> {
        let summary = self.session.summary_up_to(error).await?;
        self.write_results(summary).await
    }

    async fn write_results(&self, summary: Summary) -> Result<Summary> {
        let Some(out) = &self.files.out else { return Ok(summary) };
        let Session { scene, simulation, .. } = &self.session;
        let write = |name: &str, bytes: &[u8]| formats::write_whole(&out.join(name), bytes);
        match simulation.atoms().await {
            Ok(atoms) => with_frame(scene, simulation, &atoms, |frame| {
                formats::write_with(&out.join("final.xyz"), |file| frame.write(Format::Xyz, 0, file))
            })?,
            Err(_) if summary.stopped.is_some() => {}
            Err(error) => return Err(error),
        }
        write("speeds.csv", &formats::speeds_csv(&summary.speeds, scene.units))?;
        for &measurement in &scene.measure.wanted {
            let own = summary.measurements.iter().filter(|own| own.0 == measurement).map(|own| &own.1);
            let values = own.map(|own| (own.name.as_str(), own.quantity, own.numbers()));
            write(&format!("{}.csv", measurement.name()), &formats::values_csv(values, scene.units))?;
        }
        std::fs::create_dir_all(out.join(PLOTS)).map_err(|error| Error::output(out, error))?;
        let mut charts = Vec::from_iter(Chart::of_speeds(&summary.speeds));
        // A curve takes its measurement's file, whose single values are in the summary.
        for table in summary.curves.iter().chain([&summary.series]) {
            write(&format!("{}.csv", table.name), &formats::table_csv(table, scene.units))?;
            charts.extend(Chart::of_table(table));
        }
        for chart in charts {
            write(&format!("{PLOTS}/{}.svg", chart.name), chart.to_svg(scene.units)?.as_bytes())?;
        }
        write(SUMMARY, format!("{:#}\n", serde_json::json!(summary)).as_bytes()).map(|()| summary)
    }
}

/// The files that a run may write into its folder.
fn result_names() -> impl Iterator<Item = String> {
    let tables = Measurement::NAMES.iter().map(|named| format!("{}.csv", named.0));
    [SUMMARY, CHECKPOINT, SCENE, START].into_iter().chain(RESULTS).map(String::from).chain(tables)
}

/// The files of an earlier run that are to go, if they may.
fn stale_results(out: &Path, files: &Files) -> Result<Vec<PathBuf>> {
    let plots = std::fs::read_dir(out.join(PLOTS)).into_iter().flatten().flatten().map(|entry| entry.path());
    let plots = plots.filter(|path| {
        Chart::is_own_name(path, Measurement::NAMES.iter().map(|named| named.0).chain(["series", "speeds", "growth"]))
    });
    let found: Vec<_> = result_names().map(|name| out.join(name)).chain(plots).filter(|path| path.exists()).collect();
    let scene = std::fs::read(out.join(SCENE)).ok().filter(|text| text.starts_with(SCENE_HEADING.as_bytes()));
    let has_start = scene.as_ref().is_some_and(|text| String::from_utf8_lossy(text).contains("\nstart = "));
    let is_users =
        |path: &&PathBuf| (path.ends_with(SCENE) && scene.is_none()) || (path.ends_with(START) && !has_start);
    match (found.iter().find(is_users), found.first()) {
        (Some(path), _) => Err(Error::input(format!("{} is in the way, and no run wrote it", path.display()))
            .with_help("choose another folder")),
        (_, Some(path)) if !(files.overwrite || files.goes_on()) => Err(Error::exists(path)),
        _ => Ok(found.into_iter().filter(|path| !(files.is_at_home() && path.ends_with(CHECKPOINT))).collect()),
    }
}
