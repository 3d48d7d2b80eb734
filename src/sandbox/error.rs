use std::io;

/// A failure of the sandbox itself. Nothing that Python code does gives one.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the WebAssembly engine failed: {0:#}")]
    Engine(wasmtime::Error),
    #[error("the interpreter cannot be used: {0}")]
    Interpreter(String),
    #[error("the interpreter failed while {step}: {output}")]
    Setup { step: String, output: String, answer: Vec<u8> },
    #[error("a library cannot be read: {0}")]
    Library(String),
    #[error("the address space is limited to {kib} KiB (ulimit -v), and the sandbox needs at least {needed_kib}")]
    AddressSpace { kib: u64, needed_kib: u64 },
    #[error(
        "the address space is limited to {kib} KiB (ulimit -v), which is too little to compile the interpreter; \
        run `partex doctor` once under `ulimit -v {needed_kib}`"
    )]
    AddressSpaceToCompile { kib: u64, needed_kib: u64 },
    #[error("the deadline has passed")]
    Deadline,
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
}

impl From<wasmtime::Error> for Error {
    fn from(error: wasmtime::Error) -> Self {
        Self::Engine(error)
    }
}
