//! The words for enums, stated once for writing and reading. A variant that is missing here does not compile.

use llc_machine_ir::{EdgeKind, FramePointer, Reference, RelocationModel, SlotKind, Stage};

pub trait Keyword: Copy + 'static {
    const ALL: &'static [Self];

    fn word(self) -> &'static str;
}

macro_rules! keywords {
    ($($name:ident { $($variant:ident $({ $($fields:tt)* })? = $word:literal),* $(,)? })*) => {$(
        impl Keyword for $name {
            const ALL: &'static [$name] = &[$($name::$variant $({ $($fields)* })?),*];

            fn word(self) -> &'static str {
                match self {
                    $($name::$variant $({ $($fields)* })? => $word),*
                }
            }
        }
    )*};
}

keywords! {
    Stage {
        Translated = "translated", Legal = "legal", Classified = "classified", Selected = "selected",
        NoPhis = "no-phis", Tied = "tied", Assigned = "assigned", Allocated = "allocated", Framed = "framed",
        Expanded = "expanded",
    }
    SlotKind {
        Local = "local", Buffer = "buffer", Canary = "canary", Spill = "spill",
        Incoming { is_constant: false } = "incoming", Incoming { is_constant: true } = "incoming-constant",
        ReturnAddress = "return-address", Outgoing = "outgoing", Unused = "unused",
    }
    EdgeKind { Branch = "branch", Indirect = "indirect", Unwind = "unwind" }
    RelocationModel { Static = "static", Pie = "pie", Pic = "pic" }
    FramePointer { None = "none", NonLeaf = "non-leaf", All = "all" }
    // The text of an instruction has the names of these variants.
    Reference {
        Direct = "Direct", Got = "Got", TlsGeneralDynamic = "TlsGeneralDynamic", TlsLocalDynamic = "TlsLocalDynamic",
        TlsModuleOffset = "TlsModuleOffset", TlsInitialExec = "TlsInitialExec", TlsLocalExec = "TlsLocalExec",
        FromGot = "FromGot", GotIndex = "GotIndex",
    }
}

impl Keyword for bool {
    const ALL: &'static [bool] = &[false, true];

    fn word(self) -> &'static str {
        if self { "true" } else { "false" }
    }
}

/// The flag whose name, in lower case, is `word`.
pub fn flag<T: bitflags::Flags>(word: &str) -> Option<T> {
    T::from_name(&word.to_ascii_uppercase()).filter(|_| !word.bytes().any(|byte| byte.is_ascii_uppercase()))
}
