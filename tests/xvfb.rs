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

#[test]
fn the_window_draws_answers_keys_and_survives_resizing_and_hiding() {
    let folder = Folder::new();
    let mut xvfb = Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-noreset", "-screen", "0", "1400x840x24", "-fbdir", &folder.path("")]);
    let mut xvfb = Killed(xvfb.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("this test needs Xvfb"));
    let display = format!(":{}", BufReader::new(xvfb.0.stdout.take().unwrap()).lines().next().unwrap().unwrap());
    let mut gasbox = Killed(command(&["view", "helium", "--engine", "gpu"]).env("DISPLAY", &display).spawn().unwrap());
    let xdotool = |args: &[&str]| {
        let mut xdotool = Command::new("xdotool");
        xdotool
            .env("DISPLAY", &display)
            .args(["search", "--name", "Helium"])
            .args(args)
            .output()
            .expect("this test needs xdotool")
            .status
            .success()
    };
    // The screen's file ends in its pixels, as blue, green, red and a spare byte.
    let pixels = |is_meant: fn(&[u8]) -> bool| {
        let screen = std::fs::read(folder.path("Xvfb_screen0")).unwrap();
        screen[screen.len() - 4 * 1400 * 840..].chunks(4).filter(|pixel| is_meant(pixel)).count()
    };
    let (atoms, white) =
        (|| pixels(|pixel| pixel[2] > 150 && pixel[1] < 110), || pixels(|pixel| pixel[..3] == [255; 3]));
    wait_until(|| atoms() > 3000 && xdotool(&["windowfocus"]));
    assert!(white() < 1000);
    assert!(xdotool(&["mousemove", "500", "100", "key", "--window", "0", "d"]));
    wait_until(|| white() > 200_000);
    assert!(xdotool(&["windowsize", "700", "450"]));
    wait_until(|| (10_000..200_000).contains(&white()));
    assert!(xdotool(&["windowunmap"]));
    wait_until(|| white() == 0);
    assert!(xdotool(&["windowmap", "windowsize", "1300", "800"]));
    wait_until(|| white() > 200_000 && atoms() > 1000);
    assert!(gasbox.0.try_wait().unwrap().is_none());
}
