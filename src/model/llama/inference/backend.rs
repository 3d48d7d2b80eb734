//! Starts llama.cpp, and keeps its log off standard error.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::fmt::Display;
use std::sync::LazyLock;

use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_sys_2::{GGML_LOG_LEVEL_ERROR, ggml_log_level, llama_log_set};

thread_local! {
    /// The first error logged names the cause; those after it only say what failed as a result.
    static FIRST_ERROR: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub fn get() -> Result<&'static LlamaBackend, String> {
    static BACKEND: LazyLock<Result<LlamaBackend, String>> = LazyLock::new(|| {
        // SAFETY: `log` lives for ever and ignores its data, and no other thread is in llama.cpp until this returns.
        unsafe { llama_log_set(Some(log), std::ptr::null_mut()) };
        LlamaBackend::init().map_err(|error| error.to_string())
    });
    BACKEND.as_ref().map_err(String::clone)
}

/// Makes a call, and on failure gives the reason. llama.cpp returns only a null or a number, and logs the rest.
pub fn explained<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    FIRST_ERROR.take();
    call().map_err(|error| FIRST_ERROR.take().unwrap_or_else(|| error.to_string()))
}

unsafe extern "C" fn log(level: ggml_log_level, text: *const c_char, _: *mut c_void) {
    if level == GGML_LOG_LEVEL_ERROR && !text.is_null() {
        // SAFETY: llama.cpp passes a C string that lasts for the call.
        let line = unsafe { CStr::from_ptr(text) }.to_string_lossy();
        // A line starts with the name of the function that logs it.
        let message = line.split_once(": ").map_or(&*line, |(_, message)| message);
        _ = FIRST_ERROR.try_with(|first| _ = first.borrow_mut().get_or_insert_with(|| message.trim().to_owned()));
    }
}
