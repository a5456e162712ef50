//! `gasbox sweep`: runs on all cores, a row for each as it finishes, and plots at the end.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use gasbox::{
    Error, Result, Scene, Summary, formats,
    run::Source,
    sweep::{Job, Rows, Schedule, Sweep, chart_name},
    units::Units,
};
use pollster::block_on;

use super::{Outcome, args::SweepArgs, progress::Progress, report::printable, signals};

const TABLE: &str = "sweep.csv";

/// The table so far, and where it goes.
struct Output {
    rows: Rows,
    path: Option<PathBuf>,
    /// For each run, whether it has ended.
    ended: Vec<bool>,
    /// How many have gone to standard output, which gets them in order.
    printed: usize,
    has_header: bool,
}

impl Output {
    fn rewrite(&self) -> Result<()> {
        self.path.iter().try_for_each(|path| formats::write_whole(path, &self.rows.text()))
    }

    fn add(&mut self, place: usize, job: &Job, engine: gasbox::Engine, summary: &Summary) -> Result<()> {
        let is_first = self.rows.header().is_empty();
        if self.rows.add(place, job, engine, summary) || is_first {
            return self.rewrite();
        }
        let append = |path: &PathBuf| {
            let mut file = std::fs::File::options().append(true).open(path)?;
            file.write_all(&self.rows.line(place)).and_then(|()| file.sync_data())
        };
        self.path.iter().try_for_each(|path| append(path).map_err(|error| Error::output(path, error)))
    }

    /// Prints the rows up to the first run that has not ended.
    fn print(&mut self) -> Result<()> {
        let mut text = Vec::new();
        while self.ended.get(self.printed) == Some(&true) {
            if self.rows.has(self.printed) && !std::mem::replace(&mut self.has_header, true) {
                text = self.rows.header();
            }
            text.extend(self.rows.line(self.printed));
            self.printed += 1;
        }
        // With no file, a reader that has gone leaves nothing to run for.
        match std::io::stdout().write_all(&text) {
            Err(error) if self.path.is_none() => Err(Error::output("the result".as_ref(), error)),
            _ => Ok(()),
        }
    }
}

fn plot_path(out: &Path, chart: &str) -> PathBuf {
    out.join(format!("sweep_{chart}.svg"))
}

/// Removes the plots of the table that is in a folder. They would not match the one that is about to be written.
fn remove_plots(out: &Path) -> Result<()> {
    let header = csv::Reader::from_path(out.join(TABLE)).and_then(|mut table| table.headers().cloned());
    let mut plots =
        header.iter().flatten().map(|heading| plot_path(out, &chart_name(heading))).filter(|path| path.exists());
    plots.try_for_each(|path| std::fs::remove_file(&path).map_err(|error| Error::output(&path, error)))
}

pub fn sweep(args: &SweepArgs) -> Result<Outcome> {
    let (name, engine) = (&args.scene.scene, args.scene.options.engine);
    let sweep = Sweep {
        overrides: args.measure.added_to(args.scene.options.overrides()),
        variations: args.vary.clone(),
        repeats: args.repeats,
    };
    let load = |overrides: &_| Source::load(name, overrides)?.fresh();
    let jobs = sweep.jobs(&load)?;
    let path = args.out.as_ref().map(|out| out.join(TABLE));
    let mut rows = Rows::new(&sweep);
    if let Some(path) = path.as_ref().filter(|path| path.exists() && !args.overwrite) {
        let text =
            std::fs::read(path).map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
        if !rows.resume(&text, &jobs, engine) {
            let message = format!(
                "{} holds runs that are not in this sweep: of other values, options or --engine",
                path.display()
            );
            return Err(Error::input(message).with_help("choose another folder, or pass --overwrite to replace it"));
        }
        eprintln!(
            "Resuming: {} of {} runs are done.",
            (0..jobs.len()).filter(|&place| rows.has(place)).count(),
            jobs.len()
        );
    }
    let left: Vec<_> = (0..jobs.len()).filter(|&place| !rows.has(place)).collect();
    let scenes: Vec<&Scene> = left.iter().map(|&place| &jobs[place].scene).collect();
    let mut schedule = block_on(Schedule::new(&scenes, engine))?;
    schedule.cpu_runs = args.jobs.map_or(schedule.cpu_runs, |jobs| jobs.get());
    if let Some(out) = &args.out {
        std::fs::create_dir_all(out).map_err(|error| Error::output(out, error))?;
        remove_plots(out)?;
    }
    let ended = (0..jobs.len()).map(|place| rows.has(place)).collect();
    let mut output = Output { rows, path, ended, printed: 0, has_header: false };
    output.rewrite()?;

    // A row can be printed at once only if no later run can bring another column.
    let shape = |scene: &Scene| {
        (scene.units, scene.model().container.dimensions, scene.figures.len() + scene.measure.wanted.len())
    };
    let streams =
        left.len() == jobs.len() && scenes.iter().all(|scene| shape(scene) == shape(scenes[0]) && shape(scene).2 == 0);
    let (progress, mut done, mut outcome) = (Progress::new(Units::Reduced), jobs.len() - left.len(), Ok(()));
    signals::catch();
    schedule.run(|finished| {
        if let Some((k, summary)) = finished {
            let (place, job) = (left[k], &jobs[left[k]]);
            (output.ended[place], done) = (true, done + 1);
            match summary {
                Ok(summary) => outcome = output.add(place, job, engine, &summary),
                Err(error) => {
                    let (values, why) = (printable(&job.values.join(", ")), printable(&error.in_one_line()));
                    progress.suspend(|| eprintln!("The run at {values} with seed {} failed: {why}", job.scene.seed));
                }
            }
            if streams && outcome.is_ok() {
                outcome = progress.suspend(|| output.print());
            }
        }
        progress.set("sweeping", done as f64 / jobs.len() as f64, || format!("{done} of {} runs", jobs.len()));
        outcome.is_ok() && !signals::was_interrupted()
    });
    drop(progress);
    output.rows.sort_columns();
    output.ended.fill(true);
    outcome.and(output.rewrite()).and(output.print())?;
    if done < jobs.len() {
        eprintln!("Stopped after {done} of {} runs.", jobs.len());
    } else if let Some(out) = &args.out {
        for chart in sweep.charts(&load, &output.rows) {
            formats::write_whole(&plot_path(out, &chart.name), chart.to_svg(Units::Reduced)?.as_bytes())?;
        }
    }
    Ok(Outcome { success: (0..jobs.len()).all(|place| output.rows.has(place)), ..Outcome::text(String::new()) })
}
