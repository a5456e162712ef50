//! `gasbox render`: the window's picture as a file.

use gasbox::{
    Error, Gpu, Result,
    formats::Video,
    palette,
    run::Source,
    scene::Plot,
    show::{Film, Framing, Look},
    units::Quantity,
};
use pollster::block_on;

use super::{Outcome, args::RenderArgs, progress::Progress};

/// The seconds of a film, unless it is told or runs to `--until`.
const DURATION: f64 = 8.0;
const MAX_FRAMES: f64 = 1e6;
/// On its way to a still picture, a run is looked at this often for the plots, and less if it is large.
const STILL_LOOKS: f64 = 400.0;
const STILL_ATOM_LOOKS: f64 = 2e7;

pub fn render(args: &RenderArgs) -> Result<Outcome> {
    let options = &args.scene.options;
    let source = Source::load(&args.scene.scene, &options.overrides())?;
    let framing = Framing { pixels: args.size, with_plots: args.histogram || args.plots };
    framing.check()?;
    let mut look = Look::of(source.scene(), if args.theme == "light" { &palette::LIGHT } else { &palette::DARK });
    if args.histogram && source.scene().is_mechanics() {
        return Err(Error::input("a few balls have no histogram of speeds")
            .with_help("--plots draws the plots that the scene does have"));
    }
    if args.histogram {
        look.plots.retain(|&plot| args.plots && plot != Plot::Speeds);
        look.plots.insert(0, Plot::Speeds);
    }
    if args.output.exists() && !args.overwrite {
        return Err(Error::exists(&args.output));
    }
    let mut video = Video::create(&args.output, args.size, args.fps)?;

    let start = if let Source::Checkpoint(checkpoint) = &source { checkpoint.time() } else { 0.0 };
    let to_until = options.until.as_ref().map(|_| source.scene().until() - start);
    // A checkpoint's picture is of its own moment.
    let usual = if video.is_still() && start > 0.0 { 0.0 } else { DURATION };
    let seconds =
        args.duration.map(|own| own.as_secs_f64()).or(to_until.map(|span| span / look.time_speed)).unwrap_or(usual);
    let span = to_until.unwrap_or(seconds * look.time_speed);
    let looks = (STILL_ATOM_LOOKS / source.scene().model().atoms() as f64).clamp(20.0, STILL_LOOKS);
    let steps = if video.is_still() {
        looks.round() * f64::from(span > 0.0)
    } else {
        (seconds * args.fps).round().max(1.0) - 1.0
    };
    if steps >= MAX_FRAMES {
        return Err(Error::input(format!("a film has at most {MAX_FRAMES:e} frames: shorten it with --duration")));
    }

    let gpu = block_on(Gpu::open())?;
    let (scene, mut simulation) = block_on(source.simulation(options.engine, Some(&gpu)))?;
    let (mut film, progress) = (block_on(Film::new(&gpu, &scene, &mut simulation, look))?, Progress::new(scene.units));
    for step in 0..=steps as u32 {
        let time = start + span * (f64::from(step) / steps.max(1.0));
        progress.set("drawing", f64::from(step) / steps.max(1.0), || scene.units.show(time, Quantity::Time));
        if step > 0 {
            block_on(film.advance(&mut simulation, time))?;
            block_on(film.watch(&mut simulation, seconds / steps))?;
        }
        if !video.is_still() || step == steps as u32 {
            video.add(block_on(film.draw(framing))?)?;
        }
    }
    video.finish().map(|()| Outcome::text(String::new()))
}
