//! One live interpreter.

use std::time::Instant;

use wasmtime::{
    Linker, Memory, Module, Result, Store, StoreLimitsBuilder, Trap, TypedFunc, UpdateDeadline, format_err,
};
use wasmtime_wasi::I32Exit;

use super::engine::Permit;
use super::split::MEMORY;
use crate::limits::Limits;
use crate::sandbox::Error;
use crate::sandbox::recorder::{Ending, Recorder};
use crate::sandbox::wasi::Host;

pub struct Instance<'a> {
    store: Store<Host>,
    interpreter: wasmtime::Instance,
    memory: Memory,
    host_alloc: TypedFunc<u32, u32>,
    turn: TypedFunc<(u32, u32), i32>,
    /// Last, so that it is given up after the store's memory is.
    _permit: Permit<'a>,
}

impl<'a> Instance<'a> {
    pub fn new(
        permit: Permit<'a>,
        linker: &Linker<Host>,
        code: &Module,
        snapshot: &Module,
        host: Host,
        limits: &Limits,
    ) -> Result<Self> {
        let mut store = Store::new(linker.engine(), host);
        // Instantiation can run code, which is not the guest's to pay for.
        store.set_fuel(u64::MAX)?;
        store.epoch_deadline_callback(|_| Ok(UpdateDeadline::Continue(1)));
        let memory = wasmtime::Instance::new(&mut store, snapshot, &[])?
            .get_memory(&mut store, MEMORY)
            .ok_or_else(|| format_err!("the snapshot has no memory"))?;
        // An `InstancePre` cannot hold the memory, which belongs to this store.
        let imports = code.imports().map(|import| match import.name() {
            MEMORY => Ok(memory.into()),
            name => linker.get(&mut store, import.module(), name),
        });
        let imports = imports.collect::<Result<Vec<_>>>()?;
        let interpreter = wasmtime::Instance::new(&mut store, code, &imports)?;
        let host_alloc = interpreter.get_typed_func(&mut store, "host_alloc")?;
        let turn = interpreter.get_typed_func(&mut store, "turn")?;
        enforce(limits, &mut store, memory)?;
        Ok(Self { store, interpreter, memory, host_alloc, turn, _permit: permit })
    }

    /// Runs the C library's constructors, which must happen once, beneath the first snapshot.
    pub fn initialize(&mut self) -> Result<()> {
        self.interpreter.get_typed_func::<(), ()>(&mut self.store, "_initialize")?.call(&mut self.store, ())
    }

    /// Runs Python in the harness's namespace.
    pub fn turn(&mut self, source: &str) -> Ending {
        let error = match self.call(source) {
            Ok(0) => return Ending::Returned,
            Ok(_) => return Ending::Crashed("the harness could not carry on".to_owned()),
            Err(error) => error,
        };
        match (error.downcast_ref::<I32Exit>(), error.downcast_ref::<Trap>()) {
            (Some(exit), _) => Ending::Exited(exit.0),
            (_, Some(Trap::OutOfFuel)) => Ending::OutOfFuel,
            (_, Some(Trap::Interrupt)) => Ending::TimedOut,
            (_, Some(Trap::UnreachableCodeReached)) => Ending::Crashed("the interpreter aborted".to_owned()),
            _ => Ending::Crashed(error.root_cause().to_string()),
        }
    }

    fn call(&mut self, source: &str) -> Result<i32> {
        let length = u32::try_from(source.len())?;
        let address = self.host_alloc.call(&mut self.store, length)?;
        if address == 0 {
            return Err(format_err!("the interpreter is out of memory"));
        }
        self.memory.write(&mut self.store, address as usize, source.as_bytes())?;
        self.turn.call(&mut self.store, (address, length))
    }

    pub fn memory(&self) -> &[u8] {
        self.memory.data(&self.store)
    }

    /// Fails if the host could not give the guest a file that it should have had.
    pub fn check(&self) -> Result<(), Error> {
        self.store.data().fault().map_or(Ok(()), |fault| Err(Error::Library(fault.to_owned())))
    }

    pub fn finish(self, ending: Ending) -> Recorder {
        let fuel = self.store.data().fuel_used(self.store.get_fuel());
        let mut recorder = self.store.into_data().into_recorder();
        recorder.end(ending, fuel);
        recorder
    }
}

/// Starts the count of fuel, memory and wall time.
fn enforce(limits: &Limits, store: &mut Store<Host>, memory: Memory) -> Result<()> {
    store.set_fuel(limits.fuel)?;

    let cap = memory.data_size(&*store).saturating_add((limits.memory_mib as usize).saturating_mul(1 << 20));
    store.data_mut().attach(memory, StoreLimitsBuilder::new().memory_size(cap).build());
    store.limiter(|host| &mut host.limiter);

    let (started, timeout, cancellation) = (Instant::now(), limits.timeout, limits.cancellation.clone());
    store.set_epoch_deadline(1);
    store.epoch_deadline_callback(move |_| {
        let has_time = started.elapsed() < timeout && !cancellation.is_requested();
        Ok(if has_time { UpdateDeadline::Continue(1) } else { UpdateDeadline::Interrupt })
    });
    Ok(())
}
