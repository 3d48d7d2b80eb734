//! Separates a module's code from its memory.

use wasm_encoder::reencode::{self, Reencode, RoundtripReencoder};
use wasm_encoder::{
    ConstExpr, DataSection, ExportKind, ExportSection, ImportSection, MemorySection, MemoryType, Module, RawSection,
};
use wasmparser::{BinaryReaderError, DataKind, Parser, Payload};

/// The name under which the one half exports the memory and the other imports it.
pub const MEMORY: &str = "memory";

const PAGE_BYTES: usize = 1 << 16;

const fn memory_type(pages: u64) -> MemoryType {
    MemoryType { minimum: pages, maximum: None, memory64: false, shared: false, page_size_log2: None }
}

pub struct Halves {
    /// The module without its data, importing its memory.
    pub code: Vec<u8>,
    /// A module that exports the memory as it is before anything has run.
    pub memory: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum SplitError {
    #[error(transparent)]
    Malformed(#[from] BinaryReaderError),
    #[error(transparent)]
    Reencode(#[from] reencode::Error),
    #[error("it has {0}, which a snapshot of its memory would not capture")]
    HiddenState(&'static str),
}

pub fn split(wasm: &[u8]) -> Result<Halves, SplitError> {
    let mut code = Module::new();
    let mut data = DataSection::new();
    let mut pages = 0;
    for payload in Parser::new(0).parse_all(wasm) {
        let payload = payload?;
        refuse_hidden_state(&payload)?;
        match payload {
            Payload::ImportSection(section) => {
                // Memories are numbered apart from functions, so no index in the code changes.
                let mut imports = ImportSection::new();
                RoundtripReencoder.parse_import_section(&mut imports, section)?;
                code.section(imports.import("snapshot", MEMORY, memory_type(0)));
            }
            Payload::MemorySection(section) => {
                pages = section.into_iter().next().transpose()?.map_or(0, |memory| memory.initial);
            }
            Payload::DataSection(section) => RoundtripReencoder.parse_data_section(&mut data, section)?,
            Payload::DataCountSection { .. } | Payload::CustomSection(_) => {}
            other => {
                if let Some((id, range)) = other.as_section() {
                    code.section(&RawSection { id, data: &wasm[range] });
                }
            }
        }
    }
    Ok(Halves { code: code.finish(), memory: exporting(pages, &data) })
}

fn refuse_hidden_state(payload: &Payload) -> Result<(), SplitError> {
    let found = match payload {
        Payload::StartSection { .. } => "a start function",
        Payload::MemorySection(memories) if memories.count() > 1 => "several memories",
        // The one that is allowed is the stack pointer, which is back at its initial value between calls.
        Payload::GlobalSection(globals)
            if globals.clone().into_iter().flatten().filter(|global| global.ty.mutable).count() > 1 =>
        {
            "several mutable globals"
        }
        Payload::DataSection(data)
            if data.clone().into_iter().flatten().any(|segment| matches!(segment.kind, DataKind::Passive)) =>
        {
            "passive data"
        }
        _ => return Ok(()),
    };
    Err(SplitError::HiddenState(found))
}

/// A module that exports a copy of `memory`.
pub fn memory_module(memory: &[u8]) -> Vec<u8> {
    // The unused stack and heap are left out, so that they need not be stored or checksummed.
    let start = memory.iter().position(|&byte| byte != 0).unwrap_or(0);
    let end = memory.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    let mut data = DataSection::new();
    data.active(0, &ConstExpr::i32_const((start as u32).cast_signed()), memory[start..end].iter().copied());
    exporting((memory.len() / PAGE_BYTES) as u64, &data)
}

fn exporting(pages: u64, data: &DataSection) -> Vec<u8> {
    let mut module = Module::new();
    module
        .section(MemorySection::new().memory(memory_type(pages)))
        .section(ExportSection::new().export(MEMORY, ExportKind::Memory, 0))
        .section(data);
    module.finish()
}
