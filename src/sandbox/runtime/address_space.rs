//! How many instances fit where the address space is limited, as clusters do with `ulimit -v`.
//!
//! With room to spare, each memory has 4 GiB and guard pages around it, so the code need not check its accesses. Under
//! a limit it reserves only what a run is likely to use, and the code checks them.

use crate::sandbox::Error;

const MIB: u64 = 1 << 20;

/// From here on there is room for a pool of instances with their 4 GiB.
const AMPLE: u64 = 1 << 40;

/// What a memory may grow by without moving: a little more than a run may allocate by default.
pub const GROWTH: u64 = 288 * MIB;

/// For partex itself, the interpreter's code, snapshots, and the instance that compiles for the others.
const SHARED: u64 = 1100 * MIB;

/// For one job: an instance, and the stacks and heaps of its threads.
const PER_JOB: u64 = 640 * MIB;

/// What it takes to compile one byte of WebAssembly, and then to start the interpreter.
const PER_BYTE_COMPILED: u64 = 28;

/// A limit on the address space that leaves no room for a pool.
#[derive(Clone, Copy, Debug)]
pub struct AddressLimit {
    pub bytes: u64,
}

impl AddressLimit {
    pub fn of_this_process() -> Option<Self> {
        #[cfg(unix)]
        let limit = rlimit::Resource::AS.get_soft().ok();
        #[cfg(not(unix))]
        let limit = None;
        limit.filter(|&bytes| bytes < AMPLE).map(|bytes| Self { bytes })
    }

    /// How many jobs fit, which may be none.
    pub fn jobs(self) -> usize {
        (self.bytes.saturating_sub(SHARED) / PER_JOB) as usize
    }

    pub(super) fn check(self) -> Result<Self, Error> {
        let too_low = Error::AddressSpace { kib: self.bytes >> 10, needed_kib: (SHARED + PER_JOB) >> 10 };
        if self.jobs() > 0 { Ok(self) } else { Err(too_low) }
    }

    /// Where an allocation fails, the compiler aborts, and that may be minutes later.
    pub(super) fn check_for_compiling(self, wasm_bytes: usize) -> Result<(), Error> {
        let needed = SHARED + wasm_bytes as u64 * PER_BYTE_COMPILED;
        let (kib, needed_kib) = (self.bytes >> 10, needed.div_ceil(1024).next_multiple_of(100_000));
        if self.bytes >= needed { Ok(()) } else { Err(Error::AddressSpaceToCompile { kib, needed_kib }) }
    }
}

#[test]
fn two_gigabytes_compile_a_small_interpreter_and_not_a_large_one() {
    let limit = AddressLimit { bytes: 2_000_000 << 10 };
    assert!(limit.check_for_compiling(8 << 20).is_ok());
    let refusal = limit.check_for_compiling(100 << 20).unwrap_err().to_string();
    assert!(refusal.contains("limited to 2000000 KiB") && refusal.contains("`ulimit -v 4000000`"), "{refusal}");
}
