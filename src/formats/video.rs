//! Pictures and films as files: PNG, GIF, and MP4 through ffmpeg.

use std::{
    collections::HashMap,
    fs::File,
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
};

use glam::UVec2;

use crate::{Error, Result};

/// A GIF's delays are in hundredths of a second, and viewers stretch any below two.
const GIF_RATE: f64 = 50.0;
/// A frame's commonest colours are kept exactly, or flat areas would show where atoms had been.
const EXACT_COLORS: usize = 16;
const CLEAR: u8 = 255;

/// A PNG file of RGBA pixels, row by row from the top.
pub fn png(pixels: &[[u8; 4]], size: UVec2) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    let rgb: Vec<u8> = pixels.iter().flat_map(|pixel| &pixel[..3]).copied().collect();
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&rgb));
    written.map(|()| bytes).map_err(|error| Error::output("the picture".as_ref(), error))
}

enum Encoder {
    /// It keeps only the last frame.
    Png,
    Gif(gif::Encoder<BufWriter<File>>),
    Mp4(Child),
}

/// A file that takes frame after frame. It gets its name only once it is whole.
pub struct Video {
    path: PathBuf,
    size: UVec2,
    rate: f64,
    encoder: Option<Encoder>,
    frames: u32,
    last: Vec<[u8; 4]>,
}

impl Video {
    /// The ending picks the format. `rate` is in frames a second.
    pub fn create(path: &Path, size: UVec2, rate: f64) -> Result<Self> {
        let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
        if !["png", "gif", "mp4"].iter().any(|known| ending == *known) {
            return Err(Error::input(format!("{}: the file must end in .png, .gif or .mp4", path.display())));
        }
        if ending == "gif" && rate > GIF_RATE {
            return Err(Error::input(format!("a GIF cannot show more than {GIF_RATE} frames a second")));
        }
        let file = File::create(super::partial(path)).map_err(|error| Error::output(path, error))?;
        let mut video = Self { path: path.into(), size, rate, encoder: None, frames: 0, last: Vec::new() };
        video.encoder = Some(if ending == "gif" {
            let encoder = gif::Encoder::new(BufWriter::new(file), size.x as u16, size.y as u16, &[]);
            let looped = encoder.and_then(|mut encoder| encoder.set_repeat(gif::Repeat::Infinite).map(|()| encoder));
            Encoder::Gif(looped.map_err(|error| Error::output(path, error))?)
        } else if ending == "mp4" {
            Encoder::Mp4(video.start_ffmpeg()?)
        } else {
            Encoder::Png
        });
        Ok(video)
    }

    /// Whether it shows only the last frame.
    pub fn is_still(&self) -> bool {
        matches!(self.encoder, Some(Encoder::Png))
    }

    fn start_ffmpeg(&self) -> Result<Child> {
        // Without the prefix, ffmpeg would take a name with a colon for a protocol, and one with a dash for an option.
        let mut target = std::ffi::OsString::from("file:");
        target.push(super::partial(&self.path));
        let (size, rate) = (format!("{}x{}", self.size.x, self.size.y), self.rate.to_string());
        let mut command = Command::new("ffmpeg");
        command.args([
            "-loglevel",
            "error",
            "-y",
            "-f",
            "rawvideo",
            "-pixel_format",
            "rgba",
            "-video_size",
            &size,
            "-framerate",
            &rate,
            "-i",
            "-",
        ]);
        // Players want this format of pixels, and it wants an even size. Without the tags they would guess the colours.
        command.args(["-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv"]);
        command.args(["-crf", "18", "-movflags", "+faststart", "-f", "mp4"]);
        command.arg(target).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().map_err(
            |error| match error.kind() {
                std::io::ErrorKind::NotFound => Error::output(
                    &self.path,
                    "MP4 needs the program ffmpeg, which was not found; install it, or write a .gif",
                ),
                _ => Error::output(&self.path, format!("ffmpeg does not start: {error}")),
            },
        )
    }

    /// Adds a frame of RGBA pixels.
    pub fn add(&mut self, pixels: Vec<[u8; 4]>) -> Result<()> {
        let hundredths = |frames: u32| (100.0 * f64::from(frames) / self.rate).round();
        match &mut self.encoder {
            Some(Encoder::Gif(encoder)) => {
                let delay = (hundredths(self.frames + 1) - hundredths(self.frames)) as u16;
                let frame =
                    gif::Frame { delay, dispose: gif::DisposalMethod::Keep, ..changes(&self.last, &pixels, self.size) };
                encoder.write_frame(&frame).map_err(|error| Error::output(&self.path, error))?;
            }
            Some(Encoder::Mp4(ffmpeg)) => {
                // If ffmpeg has stopped, its own message says why.
                if let Some(Err(error)) = ffmpeg.stdin.as_mut().map(|pipe| pipe.write_all(pixels.as_flattened())) {
                    return self.close().and(Err(Error::output(&self.path, error)));
                }
            }
            _ => {}
        }
        (self.frames, self.last) = (self.frames + 1, pixels);
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        let failed = |error: &dyn std::fmt::Display| Error::output(&self.path, error);
        match self.encoder.take() {
            Some(Encoder::Png) => {
                std::fs::write(super::partial(&self.path), png(&self.last, self.size)?).map_err(|error| failed(&error))
            }
            Some(Encoder::Gif(encoder)) => {
                encoder.into_inner().map_err(|error| failed(&error))?.flush().map_err(|error| failed(&error))
            }
            Some(Encoder::Mp4(ffmpeg)) => match ffmpeg.wait_with_output().map_err(|error| failed(&error))? {
                output if output.status.success() => Ok(()),
                output => Err(failed(&format!("ffmpeg failed: {}", String::from_utf8_lossy(&output.stderr).trim()))),
            },
            None => Ok(()),
        }
    }

    /// Ends the film, and gives the file its name.
    pub fn finish(mut self) -> Result<()> {
        self.close()?;
        std::fs::rename(super::partial(&self.path), &self.path).map_err(|error| Error::output(&self.path, error))
    }
}

impl Drop for Video {
    fn drop(&mut self) {
        if let Some(Encoder::Mp4(mut ffmpeg)) = self.encoder.take() {
            _ = ffmpeg.kill().and_then(|()| ffmpeg.wait());
        }
        _ = std::fs::remove_file(super::partial(&self.path));
    }
}

/// A GIF frame that is clear wherever the picture has stayed the same, with a palette for the rest.
fn changes(before: &[[u8; 4]], now: &[[u8; 4]], size: UVec2) -> gif::Frame<'static> {
    let is_new = |k: usize| before.get(k) != Some(&now[k]);
    let mut counts = HashMap::<[u8; 4], u32>::new();
    (0..now.len()).filter(|&k| is_new(k)).for_each(|k| *counts.entry(now[k]).or_default() += 1);
    let mut colors = Vec::from_iter(counts);
    colors.sort_unstable_by_key(|&(color, count)| (std::cmp::Reverse(count), color));
    let exact = if colors.len() <= usize::from(CLEAR) { colors.len() } else { EXACT_COLORS };
    let mut palette: Vec<u8> = colors[..exact].iter().flat_map(|color| &color.0[..3]).copied().collect();
    let mut places: HashMap<_, _> = colors[..exact].iter().map(|color| color.0).zip(0..).collect();
    if exact < colors.len() {
        let rest: Vec<u8> = colors[exact..].iter().flat_map(|color| color.0).collect();
        // The network needs some thousands of samples to settle.
        let network = color_quant::NeuQuant::new(1, usize::from(CLEAR) - exact, &rest.repeat(1 + 40_000 / rest.len()));
        palette.extend(network.color_map_rgb());
        places.extend(colors[exact..].iter().map(|color| (color.0, (exact + network.index_of(&color.0)) as u8)));
    }
    palette.resize(3 * 256, 0);
    let indices: Vec<u8> = (0..now.len()).map(|k| if is_new(k) { places[&now[k]] } else { CLEAR }).collect();
    gif::Frame::from_palette_pixels(size.x as u16, size.y as u16, indices, palette, Some(CLEAR))
}
