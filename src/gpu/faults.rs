//! Turns a device's faults into errors. Left to itself, wgpu panics.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Once,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::{Mutex, ReentrantMutex};

use crate::{Error, Result};

#[derive(Default)]
pub struct Faults {
    first: Mutex<Option<String>>,
    is_lost: AtomicBool,
    /// While a thread holds this, no other submits. A window's surface can be configured only then.
    pub quiet: ReentrantMutex<()>,
    /// Set when a surface has to be configured again, in quiet.
    pub is_surface_stale: AtomicBool,
}

thread_local! {
    /// The faults of the device whose panics this thread is catching.
    static CONTAINING: Cell<Option<Arc<Faults>>> = const { Cell::new(None) };
}

impl Faults {
    /// Keeps the device's first fault for the next call to report.
    pub fn watch(device: &wgpu::Device) -> Arc<Self> {
        let faults = Arc::new(Self::default());
        let (on_error, on_loss) = (Arc::clone(&faults), Arc::clone(&faults));
        device.on_uncaptured_error(Arc::new(move |error| on_error.note(error.to_string())));
        device.set_device_lost_callback(move |_, why| on_loss.note_loss(&why));
        faults
    }

    fn note(&self, fault: String) {
        // egui configures a surface by itself when the system asks for that, and the old one stands if it fails.
        if fault.contains("Surface::configure") && !self.quiet.is_owned_by_current_thread() {
            self.is_surface_stale.store(true, Ordering::Relaxed);
        } else {
            self.first.lock().get_or_insert(fault);
        }
    }

    fn note_loss(&self, why: &str) {
        self.is_lost.store(true, Ordering::Relaxed);
        self.note(format!("the device was lost ({why})"));
    }

    /// Forgets the faults so far, and fails if the device is lost.
    pub fn forgive(&self) -> Result<()> {
        self.first.lock().take_if(|_| !self.is_lost.load(Ordering::Relaxed));
        self.check()
    }

    pub fn check(&self) -> Result<()> {
        self.first.lock().clone().map_or(Ok(()), |fault| Err(Error::Device(fault)))
    }

    /// Makes calls that panic if the device is lost, and fails in place of that. Any other panic goes its way.
    pub fn contain<T>(self: &Arc<Self>, calls: impl FnOnce() -> T) -> Result<T> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let usual = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                let faults = CONTAINING.try_with(Cell::take).ok().flatten();
                let lost = panic.payload_as_str().filter(|message| message.starts_with("Error in Device::poll"));
                if let (Some(faults), Some(message)) = (&faults, lost) {
                    faults.note_loss(message.lines().last().unwrap_or_default().trim());
                }
                if faults.is_none_or(|faults| faults.check().is_ok()) {
                    usual(panic);
                }
            }));
        });
        let outer = CONTAINING.replace(Some(Arc::clone(self)));
        let outcome = panic::catch_unwind(AssertUnwindSafe(calls));
        CONTAINING.set(outer);
        self.check()?;
        Ok(outcome.unwrap_or_else(|panic| panic::resume_unwind(panic)))
    }
}
