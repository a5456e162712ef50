//! The program on a system that does not go along: a lost device, a hang-up, too little memory.

use std::process::{Command, Stdio};

use crate::{
    cli::{command, json, output},
    rig::*,
};

const GASBOX: &str = env!("CARGO_BIN_EXE_gasbox");

#[test]
fn a_lost_device_is_a_message_and_the_last_checkpoint_goes_on() {
    let (folder, source) = (Folder::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/drivers/losing.rs"));
    output(
        Command::new("rustc").args(["--edition=2024", "--crate-type=cdylib", source, "--out-dir", &folder.path("")]),
        0,
    );
    let driver = folder.write("losing.json", include_str!("drivers/losing.json"));
    for call in ["wait", "submit"] {
        let (out, checkpoint) = (folder.path(call), folder.path(&format!("{call}/checkpoint.gasbox")));
        let mut run =
            command(&["run", "fluid", "--engine", "gpu", "--until", "1e5", "--checkpoint-every", "0", "--out", &out]);
        run.envs([("VK_ICD_FILENAMES", &driver), ("VK_DRIVER_FILES", &driver), ("LOSE_AFTER", &checkpoint)]);
        let message = output(run.env("LOSE_IN", call), 1).1;
        assert!(message.contains("the device was lost") && !message.contains("panicked"), "{message}");
        assert_eq!(json(&["run", &checkpoint, "--engine", "cpu", "--until", "60"])["time"], 60.0);
    }
}

#[test]
fn a_hang_up_stops_a_run_with_a_checkpoint_but_not_under_nohup() {
    for (launcher, finishes) in [(&["nohup"][..], true), (&["env", "--default-signal=HUP"], false)] {
        let folder = Folder::new();
        let mut run = Command::new(launcher[0]);
        run.args(&launcher[1..]).args([GASBOX, "run", "fluid", "--until", "400", "--out", &folder.path("")]);
        let mut child = run.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| folder.has("scene.toml"));
        output(Command::new("kill").args(["-HUP", &child.id().to_string()]), 0);
        assert_eq!((child.wait().unwrap().success(), folder.has("summary.json")), (finishes, finishes));
        assert!(folder.has("checkpoint.gasbox"));
    }
}

#[test]
fn a_gas_that_ulimit_has_no_room_for_is_refused() {
    for limit in ["-v", "-d"] {
        let script = format!("ulimit {limit} 4000000; exec \"$0\" run fluid --atoms 4e7 --engine cpu");
        let message = output(Command::new("sh").args(["-c", &script, GASBOX]), 2).1;
        assert!(message.contains("40,000,000 atoms need") && message.contains("ulimit"), "{message}");
    }
}
