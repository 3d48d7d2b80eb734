//! The operating system that the guest sees: WASI preview 1.
//!
//! wasmtime-wasi would not do: its files and clocks are the host's, have no quota and really sleep, and its state cannot
//! be copied.

mod clock;
mod files;
mod memory;
mod paths;

use std::io::Cursor;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use wasmtime::{Caller, Engine, Linker, Memory, StoreLimits, Trap};

use super::fs::{Descriptors, Errno, FileSystem, Result};
use super::protocol::Request;
use super::recorder::Recorder;
use crate::limits::{Limits, Timer};
use clock::Clock;
use memory::GuestMemory;

const MODULE: &str = "wasi_snapshot_preview1";

/// Everything outside the guest's memory that one instance can reach.
#[derive(Clone)]
pub struct Host {
    pub recorder: Recorder,
    request: Cursor<Vec<u8>>,
    files: FileSystem,
    descriptors: Descriptors,
    clock: Clock,
    /// These feed `os.urandom` and `/dev/urandom`.
    entropy: Xoshiro256PlusPlus,
    random: Xoshiro256PlusPlus,
}

/// A [`Host`], and what ties it to one store.
pub struct StoreData {
    pub host: Host,
    pub limiter: StoreLimits,
    pub timer: Timer,
    memory: Option<Memory>,
    fuel_limit: u64,
}

/// How `proc_exit` ends a run.
#[derive(Debug, thiserror::Error)]
#[error("the program exited with status {0}")]
pub struct Exit(pub i32);

impl Host {
    pub fn new(mut files: FileSystem, request: Option<&Request>, limits: &Limits) -> Self {
        Self {
            recorder: Recorder::new(
                request.map(Request::lines).unwrap_or_default(),
                request.and_then(Request::snippet).unwrap_or_default(),
                limits,
            ),
            request: Cursor::default(),
            descriptors: Descriptors::new(&mut files, limits),
            files,
            clock: Clock::default(),
            entropy: Xoshiro256PlusPlus::seed_from_u64(0),
            random: Xoshiro256PlusPlus::seed_from_u64(1),
        }
    }

    /// Gives the harness something to read from its channel.
    pub fn post(&mut self, messages: Vec<u8>) {
        self.request = Cursor::new(messages);
    }

    pub fn into_recorder(self) -> Recorder {
        let Self { mut recorder, files, .. } = self;
        recorder.add_contents(files.into_written());
        recorder
    }

    pub fn fault(&self) -> Option<&str> {
        self.files.fault.as_deref()
    }

    /// What a copy would take, near enough.
    pub fn bytes(&self) -> usize {
        self.recorder.bytes() + self.files.bytes()
    }
}

impl StoreData {
    pub fn new(host: Host, limits: &Limits) -> Self {
        let (limiter, timer) = (StoreLimits::default(), Timer::start(limits));
        Self { host, limiter, timer, memory: None, fuel_limit: limits.fuel }
    }

    /// Supplies what can only be made once the store exists.
    pub fn attach(&mut self, memory: Memory, limiter: StoreLimits) {
        (self.memory, self.limiter) = (Some(memory), limiter);
    }

    pub fn fuel_used(&self, left: wasmtime::Result<u64>) -> u64 {
        self.fuel_limit.saturating_sub(left.unwrap_or(0))
    }
}

/// One call from the guest. Its methods have the names and parameters that WASI gives them.
struct Call<'a> {
    memory: GuestMemory<'a>,
    host: &'a mut Host,
    /// Used so far.
    fuel: u64,
}

impl Call<'_> {
    fn random_get(&mut self, buffer: u32, length: u32) -> Result<()> {
        self.memory.slice_mut(buffer, length)?.fill_with(|| self.host.entropy.random());
        self.host.files.work += u64::from(length);
        Ok(())
    }

    /// Of the arguments and of the environment: there are none.
    fn no_sizes(&mut self, count: u32, bytes: u32) -> Result<()> {
        self.memory.write_size(count, 0).and_then(|()| self.memory.write_size(bytes, 0))
    }

    fn no_socket(&mut self, fd: u32) -> Result<()> {
        self.host.descriptors.get(fd).and(Err(Errno::NotSocket))
    }
}

fn dispatch(caller: &mut Caller<StoreData>, function: impl FnOnce(&mut Call) -> Result<()>) -> wasmtime::Result<u32> {
    let fuel = caller.data().fuel_used(caller.get_fuel());
    let Some(memory) = caller.data().memory else { return Ok(Errno::Fault as u32) };
    let (memory, StoreData { host, .. }) = memory.data_and_store_mut(&mut *caller);
    host.files.now = host.clock.time_of_day(fuel);
    let result = function(&mut Call { memory: GuestMemory(memory), host, fuel });
    // Unpaid, the host's work could make every run of a search last until just before the timeout.
    if let work @ 1.. = std::mem::take(&mut caller.data_mut().host.files.work) {
        caller.set_fuel(caller.get_fuel()?.saturating_sub(work))?;
        // That has put off the next pause, and a loop of such calls would never come to one.
        if caller.data().timer.has_run_out() {
            return Err(Trap::Interrupt.into());
        }
    }
    Ok(result.map_or_else(|errno| errno as u32, |()| 0))
}

pub fn linker(engine: &Engine) -> wasmtime::Result<Linker<StoreData>> {
    let mut linker = Linker::new(engine);
    linker.func_wrap(MODULE, "proc_exit", |status: i32| -> wasmtime::Result<()> { Err(Exit(status & 0xff).into()) })?;
    linker.func_wrap(MODULE, "proc_raise", |_signal: u32| Errno::NotSupported as u32)?;
    linker.func_wrap(MODULE, "sched_yield", || 0)?;
    linker.func_wrap(MODULE, "args_get", |_pointers: u32, _buffer: u32| 0)?;
    linker.func_wrap(MODULE, "environ_get", |_pointers: u32, _buffer: u32| 0)?;

    // The science interpreter can call tools that its host offers. This host offers none.
    linker.func_wrap("host", "call", |_request: u32, _length: u32, _reply: u32, _reply_length: u32| -1)?;

    /// Each is served by the method of its name, or by the call after `=>`.
    macro_rules! serve {
        ($($name:ident($($argument:ident $(: $type:ty)?),*) $(=> $method:ident($($passed:ident),*))?;)*) => {$(
            linker.func_wrap(MODULE, stringify!($name), |mut caller: Caller<'_, StoreData>, $($argument $(: $type)?),*| {
                dispatch(&mut caller, |call| serve!(@ call, $($method($($passed),*),)? $name($($argument),*)))
            })?;
        )*};
        (@ $call:ident, $method:ident($($passed:ident),*) $($unused:tt)*) => { $call.$method($($passed),*) };
    }
    serve! {
        args_sizes_get(count, bytes) => no_sizes(count, bytes);
        environ_sizes_get(count, bytes) => no_sizes(count, bytes);
        sock_accept(fd, _flags: u32, _out: u32) => no_socket(fd);
        sock_recv(fd, _vectors: u32, _count: u32, _flags: u32, _out: u32, _out_flags: u32) => no_socket(fd);
        sock_send(fd, _vectors: u32, _count: u32, _flags: u32, _out: u32) => no_socket(fd);
        sock_shutdown(fd, _how: u32) => no_socket(fd);

        clock_res_get(id, out);
        clock_time_get(id, precision, out);
        poll_oneoff(subscriptions, events, count, out);
        random_get(buffer, length);

        fd_advise(fd, offset, length, advice);
        fd_allocate(fd, offset, length);
        fd_close(fd);
        fd_datasync(fd);
        fd_fdstat_get(fd, out);
        fd_fdstat_set_flags(fd, flags);
        fd_fdstat_set_rights(fd, base, inheriting);
        fd_filestat_get(fd, out);
        fd_filestat_set_size(fd, size);
        fd_filestat_set_times(fd, accessed, modified, flags);
        fd_pread(fd, vectors, count, offset, out);
        fd_pwrite(fd, vectors, count, offset, out);
        fd_read(fd, vectors, count, out);
        fd_renumber(from, to);
        fd_seek(fd, offset, whence, out);
        fd_sync(fd);
        fd_tell(fd, out);
        fd_write(fd, vectors, count, out);

        fd_prestat_dir_name(fd, buffer, length);
        fd_prestat_get(fd, out);
        fd_readdir(fd, buffer, length, cookie, out);
        path_create_directory(fd, path, length);
        path_filestat_get(fd, lookup, path, length, out);
        path_filestat_set_times(fd, lookup, path, length, accessed, modified, flags);
        path_link(fd, lookup, path, length, new_fd, new_path, new_length);
        path_open(fd, lookup, path, length, open_flags, rights, inheriting, fd_flags, out);
        path_readlink(fd, path, length, buffer, capacity, out);
        path_remove_directory(fd, path, length);
        path_rename(fd, path, length, new_fd, new_path, new_length);
        path_symlink(target, target_length, fd, path, length);
        path_unlink_file(fd, path, length);
    }
    Ok(linker)
}
