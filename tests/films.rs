//! `gasbox render`.

use std::{fs::File, io::BufReader, process::Command};

use crate::{
    cli::{command, output},
    rig::*,
};

/// A PNG's width and its pixels as RGB.
fn picture(path: &str) -> (usize, Vec<u8>) {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut pixels).unwrap().width as usize, pixels)
}

#[test]
fn a_png_has_its_size_the_gas_and_the_histogram_if_asked() {
    let folder = Folder::new();
    let colored = |options: &[&str]| {
        let path = folder.path("a.png");
        output(command(&["render", "helium", "-o", &path, "--size", "801x400", "--until", "1 ns"]).args(options), 0);
        let (width, pixels) = picture(&path);
        assert_eq!((width, pixels.len()), (801, 3 * 801 * 400));
        let is_colored = |pixel: &&[u8]| pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 70;
        [0..500, 620..801].map(|columns| {
            pixels
                .chunks(3 * width)
                .flat_map(|row| row[3 * columns.start..3 * columns.end].chunks(3))
                .filter(is_colored)
                .count()
        })
    };
    let (plain, with_histogram) =
        (colored(&[]), colored(&["--overwrite", "--histogram", "--theme", "light", "--engine", "gpu"]));
    assert!(
        plain[0] > 1500 && plain[1] > 500 && with_histogram[0] > 1500 && with_histogram[1] > plain[1] + 3000,
        "{plain:?} {with_histogram:?}"
    );
}

#[test]
fn a_gif_lasts_as_long_as_asked_and_ends_on_the_same_picture_as_a_png() {
    let folder = Folder::new();
    for name in ["a.gif", "a.png"] {
        let options = ["--size", "320x240", "--duration", "1", "--fps", "15", "--until", "2"];
        output(command(&["render", "oblique", "-o", &folder.path(name)]).args(options), 0);
    }
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames: Vec<_> =
        options.read_info(File::open(folder.path("a.gif")).unwrap()).unwrap().into_iter().map(Result::unwrap).collect();
    assert_eq!((frames.len(), frames.iter().map(|frame| frame.delay).sum::<u16>()), (15, 100));
    for (k, expected) in picture(&folder.path("a.png")).1.chunks(3).enumerate() {
        let shown = frames.iter().rev().map(|frame| &frame.buffer[4 * k..][..4]).find(|pixel| pixel[3] > 0).unwrap();
        assert!(shown.iter().zip(expected).all(|(a, b)| a.abs_diff(*b) < 48), "pixel {k}: {shown:?} {expected:?}");
    }
}

#[test]
fn an_mp4_comes_through_ffmpeg_and_its_absence_is_named() {
    let folder = Folder::new();
    let path = folder.path("-odd: name.mp4");
    let render =
        || command(&["render", "bounce", "-o", &path, "--size", "321x241", "--duration", "0.5", "--fps", "20"]);
    assert!(output(render().env("PATH", ""), 1).1.contains("needs the program ffmpeg"));
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
    output(&mut render(), 0);
    let probe = ["-v", "error", "-show_entries", "stream=width,height,nb_frames,r_frame_rate", "-of", "csv=p=0", &path];
    assert_eq!(output(Command::new("ffprobe").args(probe), 0).0.trim(), "322,242,20/1,10");
}

#[test]
fn an_mp4_is_tagged_and_has_the_colours_of_the_picture() {
    let folder = Folder::new();
    let [film, still] = ["a.mp4", "a.png"].map(|name| folder.path(name));
    for path in [&film, &still] {
        output(
            &mut command(&[
                "render",
                "oblique",
                "-o",
                path,
                "--size",
                "640x480",
                "--until",
                "0.01",
                "--duration",
                "0.04",
            ]),
            0,
        );
    }
    let entries = "stream=color_range,color_space,color_transfer,color_primaries";
    let tags =
        output(Command::new("ffprobe").args(["-v", "error", "-show_entries", entries, "-of", "csv=p=0", &film]), 0).0;
    assert_eq!(tags.trim(), "tv,bt709,bt709,bt709");
    let decode = [
        "-v",
        "error",
        "-i",
        &film,
        "-sws_flags",
        "accurate_rnd+full_chroma_int",
        "-pix_fmt",
        "rgb24",
        "-f",
        "rawvideo",
        "-",
    ];
    let (shown, expected) = (Command::new("ffmpeg").args(decode).output().unwrap().stdout, picture(&still).1);
    let is_vivid = |pixel: &[u8]| pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 80;
    let pairs = expected.chunks(3).zip(shown[shown.len() - expected.len()..].chunks(3)).filter(|pair| is_vivid(pair.0));
    let mut errors: Vec<_> = pairs.filter_map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b)).max()).collect();
    errors.sort_unstable();
    // BT.601 would put them 10 or more out.
    assert!(errors.len() > 500 && errors[errors.len() / 2] <= 4, "{}", errors[errors.len() / 2]);
}

#[test]
fn a_file_that_exists_is_kept() {
    let folder = Folder::new();
    let message = output(&mut command(&["render", "helium", "-o", &folder.write("a.png", "mine")]), 2).1;
    assert!(message.contains("--overwrite") && folder.text("a.png") == "mine", "{message}");
}

#[test]
fn what_cannot_be_drawn_is_refused_at_once() {
    let folder = Folder::new();
    for (name, options, cause) in [
        ("a.jpg", &[][..], ".png, .gif or .mp4"),
        ("a.png", &["--size", "20000x100"], "8192"),
        ("a.gif", &["--fps", "60"], "50 frames"),
        ("a.gif", &["--duration", "1e9"], "at most"),
    ] {
        assert!(output(command(&["render", "helium", "-o", &folder.path(name)]).args(options), 2).1.contains(cause));
    }
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 0);
}
