//! What Ctrl-C and its kin do to a command that has something to save.

use std::sync::atomic::{AtomicBool, Ordering};

static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The first signal asks it to save and stop, and a second one will not wait for that.
pub fn catch() {
    let handler = || {
        if IS_INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1)
        }
    };
    // SAFETY: ignoring a signal runs no code.
    #[cfg(unix)]
    let ignore_hang_ups = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    #[cfg(unix)]
    let is_under_nohup = ignore_hang_ups() == libc::SIG_IGN;
    ctrlc::set_handler(handler).unwrap_or_else(|error| eprintln!("Ctrl-C will not save anything: {error}."));
    #[cfg(unix)]
    if is_under_nohup {
        ignore_hang_ups();
    }
}

pub fn was_interrupted() -> bool {
    IS_INTERRUPTED.load(Ordering::Relaxed)
}
