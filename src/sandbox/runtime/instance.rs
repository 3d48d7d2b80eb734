//! One live interpreter.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use wasmtime::{
    Linker, Memory, Module, Result, Store, StoreLimitsBuilder, Trap, TypedFunc, WasmParams, WasmResults, format_err,
};

use super::engine::Permit;
use super::split::MEMORY;
use crate::limits::Limits;
use crate::sandbox::Error;
use crate::sandbox::recorder::{Ending, Recorder};
use crate::sandbox::wasi::{Exit, Host, StoreData};

/// A run pauses after so much fuel, some 10 ms, for a look at the wall clock. Epochs would do that too, but their checks
/// in every loop of the interpreter cost a seventh of its speed.
const FUEL_BETWEEN_PAUSES: u64 = 25_000_000;

pub struct Instance<'a> {
    store: Store<StoreData>,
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
        linker: &Linker<StoreData>,
        code: &Module,
        snapshot: &Module,
        host: Host,
        limits: &Limits,
    ) -> Result<Self> {
        let mut store = Store::new(linker.engine(), StoreData::new(host, limits));
        // Instantiation can run code, which is not the guest's to pay for.
        store.set_fuel(u64::MAX)?;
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
        let constructors = self.interpreter.get_typed_func::<(), ()>(&mut self.store, "_initialize")?;
        call(&mut self.store, &constructors, ())
    }

    /// Runs Python in the harness's namespace.
    pub fn turn(&mut self, source: &str) -> Ending {
        let error = match self.try_turn(source) {
            Ok(0) => return Ending::Returned,
            Ok(_) => return Ending::Crashed("the harness could not carry on".to_owned()),
            Err(error) => error,
        };
        match (error.downcast_ref::<Exit>(), error.downcast_ref::<Trap>()) {
            (Some(exit), _) => Ending::Exited(exit.0),
            (_, Some(Trap::OutOfFuel)) => Ending::OutOfFuel,
            (_, Some(Trap::Interrupt)) => Ending::TimedOut,
            (_, Some(Trap::UnreachableCodeReached)) => Ending::Crashed("the interpreter aborted".to_owned()),
            _ => Ending::Crashed(error.root_cause().to_string()),
        }
    }

    fn try_turn(&mut self, source: &str) -> Result<i32> {
        let length = u32::try_from(source.len())?;
        let address = call(&mut self.store, &self.host_alloc, length)?;
        if address == 0 {
            return Err(format_err!("the interpreter is out of memory"));
        }
        self.memory.write(&mut self.store, address as usize, source.as_bytes())?;
        call(&mut self.store, &self.turn, (address, length))
    }

    pub fn memory(&self) -> &[u8] {
        self.memory.data(&self.store)
    }

    /// The memory, once it has grown to so many bytes.
    pub fn memory_of_size(&mut self, bytes: usize) -> Result<&mut [u8]> {
        let pages = bytes.saturating_sub(self.memory().len()) as u64 / self.memory.page_size(&self.store);
        self.memory.grow(&mut self.store, pages)?;
        Ok(self.memory.data_mut(&mut self.store))
    }

    pub fn host(&mut self) -> &mut Host {
        &mut self.store.data_mut().host
    }

    pub fn fuel_used(&self) -> u64 {
        self.store.data().fuel_used(self.store.get_fuel())
    }

    /// Takes the fuel for work that was done elsewhere.
    pub fn charge(&mut self, fuel: u64) -> Result<()> {
        self.store.set_fuel(self.store.get_fuel()?.saturating_sub(fuel))
    }

    /// Fails if the host could not give the guest a file that it should have had.
    pub fn check(&self) -> Result<(), Error> {
        self.store.data().host.fault().map_or(Ok(()), |fault| Err(Error::Library(fault.to_owned())))
    }

    pub fn finish(self, ending: Ending) -> Recorder {
        let fuel = self.fuel_used();
        let mut recorder = self.store.into_data().host.into_recorder();
        recorder.end(ending, fuel);
        recorder
    }
}

/// Starts the count of fuel and memory.
fn enforce(limits: &Limits, store: &mut Store<StoreData>, memory: Memory) -> Result<()> {
    store.set_fuel(limits.fuel)?;
    store.fuel_async_yield_interval(Some(FUEL_BETWEEN_PAUSES))?;

    let cap = memory.data_size(&*store).saturating_add((limits.memory_mib as usize).saturating_mul(1 << 20));
    store.data_mut().attach(memory, StoreLimitsBuilder::new().memory_size(cap).build());
    store.limiter(|data| &mut data.limiter);
    Ok(())
}

/// The guest waits for nothing, so a call that is pending has only paused. To drop it then is to end it.
fn call<P, R>(store: &mut Store<StoreData>, function: &TypedFunc<P, R>, arguments: P) -> Result<R>
where
    P: WasmParams + Sync,
    R: WasmResults + Sync,
{
    let timer = store.data().timer.clone();
    let mut under_way = pin!(function.call_async(store, arguments));
    loop {
        match under_way.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(result) => return result,
            Poll::Pending if timer.has_run_out() => return Err(Trap::Interrupt.into()),
            Poll::Pending => {}
        }
    }
}
