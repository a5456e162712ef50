//! The real window, on a real X server.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
};

use crate::{cli::command, rig::*};

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// The window of `view helium --engine gpu`, on a screen of its own.
struct Desktop {
    gasbox: Killed,
    _xvfb: Killed,
    display: String,
    folder: Folder,
}

impl Desktop {
    fn open(atoms: &str) -> Self {
        let (folder, mut xvfb) = (Folder::new(), Command::new("Xvfb"));
        xvfb.args(["-displayfd", "1", "-noreset", "-screen", "0", "1400x840x24", "-fbdir", &folder.path("")]);
        let mut xvfb = Killed(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("this test needs Xvfb"));
        let display = format!(":{}", BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
        let mut gasbox = command(&["view", "helium", "--engine", "gpu", "--atoms", atoms]);
        let desktop =
            Self { gasbox: Killed(gasbox.env("DISPLAY", &display).spawn().unwrap()), _xvfb: xvfb, display, folder };
        wait_until(|| desktop.atoms() > 3000 && desktop.xdotool(&["windowfocus"]));
        assert!(desktop.white() < 1000);
        assert!(desktop.xdotool(&["mousemove", "500", "100", "key", "--window", "0", "d"]));
        wait_until(|| desktop.white() > 200_000);
        desktop
    }

    fn xdotool(&self, args: &[&str]) -> bool {
        let mut xdotool = Command::new("xdotool");
        xdotool.env("DISPLAY", &self.display).args(["search", "--name", "Helium"]).args(args);
        xdotool.output().expect("this test needs xdotool").status.success()
    }

    /// The screen's file ends in its pixels, as blue, green, red and a spare byte.
    fn pixels(&self, is_meant: fn(&[u8]) -> bool) -> usize {
        let screen = std::fs::read(self.folder.path("Xvfb_screen0")).unwrap();
        screen[screen.len() - 4 * 1400 * 840..].chunks(4).filter(|pixel| is_meant(pixel)).count()
    }

    fn atoms(&self) -> usize {
        self.pixels(|pixel| pixel[2] > 150 && pixel[1] < 110)
    }

    fn white(&self) -> usize {
        self.pixels(|pixel| pixel[..3] == [255; 3])
    }

    #[track_caller]
    fn waits_for(&mut self, is_done: fn(&Self) -> bool) {
        wait_until(|| self.gasbox.0.try_wait().unwrap().is_some() || is_done(self));
        assert_eq!(self.gasbox.0.try_wait().unwrap(), None);
    }
}

#[test]
fn the_window_draws_answers_keys_and_survives_hiding() {
    let mut desktop = Desktop::open("50");
    assert!(desktop.xdotool(&["windowunmap"]));
    desktop.waits_for(|desktop| desktop.white() == 0);
    assert!(desktop.xdotool(&["windowmap", "windowsize", "1300", "800"]));
    desktop.waits_for(|desktop| desktop.white() > 200_000 && desktop.atoms() > 1000);
}

#[test]
fn the_window_is_resized_while_the_gpu_engine_is_busy() {
    let mut desktop = Desktop::open("20000");
    for _ in 0..5 {
        assert!(desktop.xdotool(&["windowsize", "700", "450"]));
        desktop.waits_for(|desktop| (10_000..150_000).contains(&desktop.white()));
        // As a hand would, without waiting for a frame.
        assert!(desktop.xdotool(&[
            "windowsize",
            "900",
            "600",
            "windowsize",
            "1100",
            "700",
            "windowsize",
            "1390",
            "830"
        ]));
        desktop.waits_for(|desktop| desktop.white() > 200_000);
    }
}
