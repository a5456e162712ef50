//! Remembers verdicts: in the process, and in the user's cache folder or the browser's storage.

use std::collections::BTreeMap;

use async_lock::Mutex;

use super::Verdict;
use crate::{Gpu, Result};

/// It stays locked during a check, so that two cannot spoil each other's timings.
static KNOWN: Mutex<BTreeMap<String, Verdict>> = Mutex::new(BTreeMap::new());

/// The verdict that is remembered, unless a `fresh` one is wanted; or else the one that `examine` finds.
pub async fn recall_or(gpu: &Gpu, fresh: bool, examine: impl AsyncFnOnce(&Gpu) -> Result<Verdict>) -> Result<Verdict> {
    let (name, mut known) = (format!("check-{:08x}.json", gpu.fingerprint()), KNOWN.lock().await);
    let is_sound = |verdict: &Verdict| verdict.tuning.is_sound() && verdict.passed == verdict.fault.is_none();
    let stored = || serde_json::from_str(&place::load(&name)?).ok().filter(is_sound);
    let verdict = match known.get(&name).cloned().or_else(stored).filter(|_| !fresh) {
        Some(verdict) => verdict,
        None => {
            let verdict = Box::pin(examine(gpu)).await?;
            // Where nothing can be stored, each process checks for itself.
            place::save(&name, &serde_json::json!(verdict).to_string());
            verdict
        }
    };
    known.insert(name, verdict.clone());
    Ok(verdict)
}

#[cfg(not(target_family = "wasm"))]
mod place {
    use std::path::PathBuf;

    fn folder() -> Option<PathBuf> {
        std::env::var_os("GASBOX_CACHE").map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("gasbox")))
    }

    pub fn load(name: &str) -> Option<String> {
        std::fs::read_to_string(folder()?.join(name)).ok()
    }

    pub fn save(name: &str, text: &str) -> Option<()> {
        std::fs::create_dir_all(folder()?).ok()?;
        crate::formats::write_whole(&folder()?.join(name), text.as_bytes()).ok()
    }
}

#[cfg(target_family = "wasm")]
mod place {
    fn storage() -> Option<web_sys::Storage> {
        web_sys::window()?.local_storage().ok()?
    }

    pub fn load(name: &str) -> Option<String> {
        storage()?.get_item(&format!("gasbox/{name}")).ok()?
    }

    pub fn save(name: &str, text: &str) -> Option<()> {
        storage()?.set_item(&format!("gasbox/{name}"), text).ok()
    }
}
