//! `gasbox sweep`: runs on all cores, a row for each as it finishes, and plots at the end.

use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
    sync::{Mutex, mpsc},
};

use gasbox::{
    Error, Gpu, Result, Scene, Simulation, Summary,
    output::{self, Sheet},
    run::{
        Source,
        sweep::{Job, Sweep, chart_name, share_out},
    },
    units::Units,
};
use pollster::block_on;

use super::{Outcome, args::SweepArgs, progress::Progress, report::printable};

const TABLE: &str = "sweep.csv";

/// The table so far, and its file if it has one.
struct Rows {
    path: Option<PathBuf>,
    header: Vec<String>,
    /// By the run's place in the sweep. One that failed has none.
    lines: BTreeMap<usize, Option<Vec<u8>>>,
    /// How many have gone to standard output, which gets them in order.
    printed: usize,
}

fn line_of(cells: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<u8> {
    let mut sheet = Sheet::default();
    cells.into_iter().fold(&mut sheet, |sheet, cell| sheet.text(cell.as_ref())).end_row();
    sheet.finish()
}

fn cells(text: &[u8]) -> Vec<Vec<String>> {
    let records = csv::ReaderBuilder::new().has_headers(false).flexible(true).from_reader(text).into_records();
    records.flatten().map(|record| record.iter().map(String::from).collect()).collect()
}

impl Rows {
    /// Takes up the rows that an earlier try at this sweep left in its file.
    fn resume(&mut self, path: &Path, fingerprints: &[String]) -> Result<()> {
        let text =
            std::fs::read(path).map_err(|error| Error::input(format!("cannot read {}: {error}", path.display())))?;
        let mut rows = cells(&text).into_iter();
        self.header = rows.next().unwrap_or_default();
        let places: BTreeMap<_, _> = fingerprints.iter().zip(0..).collect();
        let foreign = || {
            Error::input(format!(
                "{} holds runs that are not in this sweep: of other values, options or --engine",
                path.display()
            ))
            .with_help("choose another folder, or pass --overwrite to replace it")
        };
        if !text.is_empty() && self.header.last().is_none_or(|last| last != "run") {
            return Err(foreign());
        }
        while let Some(row) = rows.next() {
            match row.last().and_then(|own| places.get(own)).filter(|_| row.len() == self.header.len()) {
                Some(&place) => _ = self.lines.insert(place, Some(line_of(row))),
                // The process was killed while it wrote this one.
                None if rows.len() == 0 && !text.ends_with(b"\n") => {}
                None => return Err(foreign()),
            }
        }
        Ok(())
    }

    fn text(&self) -> Vec<u8> {
        let header = (!self.header.is_empty()).then(|| line_of(&self.header));
        header.iter().chain(self.lines.values().flatten()).flatten().copied().collect()
    }

    fn rewrite(&self) -> Result<()> {
        self.path.iter().try_for_each(|path| output::write_whole(path, &self.text()))
    }

    fn add(&mut self, place: usize, line: Vec<u8>) -> Result<()> {
        if let Some(path) = &self.path {
            let append = || {
                std::fs::File::options()
                    .append(true)
                    .open(path)
                    .and_then(|mut file| file.write_all(&line).and_then(|()| file.sync_data()))
            };
            append().map_err(|error| Error::output(path, error))?;
        }
        self.lines.insert(place, Some(line));
        Ok(())
    }

    fn print(&mut self) -> std::io::Result<()> {
        let mut out = std::io::stdout().lock();
        while let Some(line) = self.lines.get(&self.printed).filter(|_| !self.header.is_empty()) {
            let header = (self.printed == 0).then(|| line_of(&self.header));
            header.iter().chain(line).try_for_each(|bytes| out.write_all(bytes))?;
            self.printed += 1;
        }
        out.flush()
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

fn run(job: &Job, gpu: Option<&Gpu>) -> Result<Summary> {
    block_on(async {
        gasbox::run(&job.scene, &mut Simulation::from_start(&job.scene.start()?, gpu).await?, |_| {}).await
    })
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
    let mut rows = Rows { path: path.clone(), header: Vec::new(), lines: BTreeMap::new(), printed: 0 };
    if let Some(path) = path.filter(|path| path.exists() && !args.overwrite) {
        rows.resume(&path, &Vec::from_iter(jobs.iter().map(|job| job.fingerprint(engine))))?;
        eprintln!("Resuming: {} of {} runs are done.", rows.lines.len(), jobs.len());
    }
    let left: Vec<_> = (0..jobs.len()).filter(|place| !rows.lines.contains_key(place)).collect();
    let scenes: Vec<&Scene> = left.iter().map(|&place| &jobs[place].scene).collect();
    let shares = block_on(share_out(&scenes, engine))?;
    if let Some(out) = &args.out {
        std::fs::create_dir_all(out).map_err(|error| Error::output(out, error))?;
        remove_plots(out)?;
    }
    rows.rewrite()?;

    let queue = |on_gpu: bool| {
        Mutex::new(Vec::from_iter(
            left.iter().zip(&shares.on_gpu).rev().filter(|own| *own.1 == on_gpu).map(|own| *own.0),
        ))
    };
    let (queues, progress, (sender, finished)) =
        ([false, true].map(queue), Progress::new(Units::Reduced), mpsc::channel());
    let threads = args.jobs.map_or(shares.cpu_runs, |jobs| jobs.get());
    std::thread::scope(|scope| {
        for gpu in std::iter::repeat_n(None, threads.min(left.len())).chain(shares.gpu.iter().map(Some)) {
            let (queue, sender, jobs) = (&queues[usize::from(gpu.is_some())], sender.clone(), &jobs);
            let next = move || queue.lock().ok()?.pop();
            scope.spawn(move || {
                std::iter::from_fn(next).try_for_each(|place| sender.send((place, run(&jobs[place], gpu))).ok())
            });
        }
        drop(sender);
        let mut finished = finished.into_iter();
        loop {
            progress.set("sweeping", rows.lines.len() as f64 / jobs.len() as f64, || {
                format!("{} of {} runs", rows.lines.len(), jobs.len())
            });
            // With no file, a reader that has gone leaves nothing to run for.
            progress.suspend(|| rows.print()).or_else(|error| {
                if rows.path.is_some() { Ok(()) } else { Err(Error::output("the result".as_ref(), error)) }
            })?;
            let Some((place, summary)) = finished.next() else { return Ok(()) };
            let job = &jobs[place];
            match summary {
                Ok(summary) => {
                    if rows.header.is_empty() {
                        rows.header = cells(&line_of(sweep.header(&summary))).concat();
                        rows.rewrite()?;
                    }
                    rows.add(place, sweep.row(&rows.header, job, engine, &summary))?;
                }
                Err(error) => {
                    let (values, why) = (printable(&job.values.join(", ")), printable(&error.in_one_line()));
                    progress.suspend(|| eprintln!("The run at {values} with seed {} failed: {why}", job.scene.seed));
                    rows.lines.insert(place, None);
                }
            }
        }
    })?;

    rows.rewrite()?;
    if let Some(out) = &args.out {
        let table: Vec<_> = cells(&rows.text()).into_iter().skip(1).collect();
        for chart in sweep.charts(&load, &rows.header, &table) {
            output::write_whole(&plot_path(out, &chart.name), chart.to_svg(Units::Reduced)?.as_bytes())?;
        }
    }
    Ok(Outcome { text: String::new(), success: rows.lines.values().all(Option::is_some) })
}
