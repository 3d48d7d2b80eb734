//! Where partex keeps what it makes and downloads.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// `PARTEX_HOME`, or else partex's folder in the platform's cache, if the user has one.
pub fn folder() -> Option<PathBuf> {
    match std::env::var_os("PARTEX_HOME").filter(|home| !home.is_empty()) {
        Some(home) => Some(PathBuf::from(home)),
        None => Some(etcetera::base_strategy::choose_native_strategy().ok()?.cache_dir().join("partex")),
    }
}
