//! What code can refer to by address.
//!
//! All but the module's globals is local to the function, so that workers share nothing; emission merges it in function
//! order.

use std::borrow::Cow;

use cranelift_entity::entity_impl;
use llc_ir::GlobalId;
use smallvec::SmallVec;

use crate::{Align, Block, MachineFunction};

/// The name of a symbol that the module need not declare, such as a library function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NameId(u32);
entity_impl!(NameId, "name");

/// A block whose address is taken, perhaps of another function: see [`MachineFunction::labels`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LabelId(u32);
entity_impl!(LabelId, "label");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PoolId(u32);
entity_impl!(PoolId, "%const.");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct JumpTableId(u32);
entity_impl!(JumpTableId, "%jump-table.");

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Global(GlobalId),
    External(NameId),
    Pool(PoolId),
    JumpTable(JumpTableId),
    Label(LabelId),
    /// A word of data that holds the global's address.
    Stub(GlobalId),
}

/// What is wanted of a symbol. The opcode decides whether that is absolute or relative, and which bits of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reference {
    /// Its address, which the static linker knows. As the target of a call, any function: the linker may add a stub.
    Direct,
    /// The entry of the global offset table that holds its address.
    Got,
    /// Its distance from the start of the global offset table.
    FromGot,
    /// The distance of its entry from there.
    GotIndex,
    /// The entries that `__tls_get_addr` or a descriptor resolves to its address (general dynamic).
    TlsGeneralDynamic,
    /// The same for the start of its module's thread-local block (local dynamic).
    TlsLocalDynamic,
    /// Its offset in that block.
    TlsModuleOffset,
    /// The entry of the global offset table that holds its offset from the thread pointer (initial exec).
    TlsInitialExec,
    /// Its offset from the thread pointer (local exec).
    TlsLocalExec,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SymbolRef {
    pub symbol: Symbol,
    pub offset: i32,
    pub reference: Reference,
}

impl SymbolRef {
    pub fn new(symbol: Symbol, reference: Reference) -> SymbolRef {
        SymbolRef { symbol, offset: 0, reference }
    }

    pub fn direct(symbol: Symbol) -> SymbolRef {
        SymbolRef::new(symbol, Reference::Direct)
    }
}

/// Read-only data that the function's code loads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct PoolEntry {
    pub bytes: SmallVec<[u8; 16]>,
    pub align: Align,
}

/// Its entries are 32-bit distances from the table to each block in position-independent code, else addresses.
/// A table that no instruction names is not emitted.
#[derive(Clone, Debug)]
pub struct JumpTable {
    pub targets: Vec<Block>,
}

impl MachineFunction {
    pub fn external_symbol(&mut self, name: impl Into<Cow<'static, str>>) -> Symbol {
        let name = name.into();
        let known = self.names.iter().find_map(|(id, known)| (*known == name).then_some(id));
        Symbol::External(known.unwrap_or_else(|| self.names.push(name)))
    }

    /// Equal entries get the same symbol.
    pub fn pool_symbol(&mut self, bytes: &[u8], align: Align) -> Symbol {
        let entry = self.pool_index.entry(PoolEntry { bytes: bytes.into(), align });
        Symbol::Pool(*entry.or_insert_with_key(|entry| self.pool.push(entry.clone())))
    }
}
