//! What an instruction does. Everything here is small and `Copy`; operands and blocks are kept by the body.

use cranelift_entity::entity_impl;

use crate::keyword::keywords;
use crate::{Align, ConstantId, Type};

/// What defines a value. Each comment lists the operands and, after a semicolon, the blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    Argument(u32),
    /// An entry of the body's own pool.
    Constant(ConstantId),
    /// A value that a reader has seen used and not yet defined. None is left in a body that was read.
    Placeholder,

    /// left, right
    Binary(BinaryOp),
    /// value
    FNeg,
    /// value
    Cast(CastOp),
    /// left, right
    ICmp(IntPredicate),
    /// left, right
    FCmp(FloatPredicate),
    /// condition, if true, if false
    Select,
    /// value
    Freeze,
    /// incoming values; their blocks, one for each edge
    Phi,

    /// count (`i32 1` if the text has none)
    Alloca {
        allocated: Type,
        align: Align,
        is_inalloca: bool,
        is_swifterror: bool,
    },
    /// pointer
    Load(Access),
    /// value, pointer
    Store(Access),
    /// pointer, indices
    GetElementPtr {
        source: Type,
    },
    Fence {
        ordering: Ordering,
        scope: SyncScope,
    },
    /// pointer, expected, new
    CmpXchg {
        access: Access,
        failure: Ordering,
        is_weak: bool,
    },
    /// pointer, value
    AtomicRmw(AtomicOp, Access),

    /// vector, index
    ExtractElement,
    /// vector, element, index
    InsertElement,
    /// first, second, constant mask (see [`Body::shuffle_mask`](crate::Body::shuffle_mask))
    ShuffleVector,
    /// aggregate
    ExtractValue(IndexList),
    /// aggregate, member
    InsertValue(IndexList),

    /// callee, arguments, bundle operands
    Call(CallSiteId),
    /// list
    VaArg,
    /// clauses: one of array type is a filter, any other a catch
    LandingPad {
        is_cleanup: bool,
    },
    /// parent pad, arguments
    CatchPad,
    /// parent pad, arguments
    CleanupPad,

    /// the result, if there is one
    Return,
    /// ; destination
    Jump,
    /// condition; if true, if false
    Branch,
    /// condition, case constants; default, case destinations
    Switch,
    /// address; possible destinations
    IndirectBr,
    /// as a call; normal, unwind
    Invoke(CallSiteId),
    /// as a call; fall-through, indirect destinations
    CallBr(CallSiteId),
    /// exception
    Resume,
    /// parent pad; handlers, then the unwind destination if there is one
    CatchSwitch {
        has_unwind: bool,
    },
    /// pad; destination
    CatchRet,
    /// pad; the unwind destination, if there is one
    CleanupRet,
    Unreachable,
}

impl Operation {
    #[inline]
    pub const fn is_instruction(self) -> bool {
        !matches!(self, Self::Argument(_) | Self::Constant(_) | Self::Placeholder)
    }

    #[inline]
    pub const fn is_terminator(self) -> bool {
        self.opcode() as u8 >= Opcode::Return as u8
    }

    /// Whether this must come first in a block that only unwinding reaches.
    pub const fn is_exception_pad(self) -> bool {
        matches!(self, Self::LandingPad { .. } | Self::CatchPad | Self::CleanupPad | Self::CatchSwitch { .. })
    }

    /// The site of a `call`, `invoke` or `callbr`.
    #[inline]
    pub const fn call_site(self) -> Option<CallSiteId> {
        if let Self::Call(site) | Self::Invoke(site) | Self::CallBr(site) = self { Some(site) } else { None }
    }

    /// How a `load`, `store`, `cmpxchg` or `atomicrmw` touches memory.
    #[inline]
    pub const fn access(self) -> Option<Access> {
        match self {
            Self::Load(access) | Self::Store(access) | Self::CmpXchg { access, .. } | Self::AtomicRmw(_, access) => {
                Some(access)
            }
            _ => None,
        }
    }

    #[inline]
    pub const fn opcode(self) -> Opcode {
        match self {
            Self::Argument(_) | Self::Constant(_) | Self::Placeholder => Opcode::None,
            Self::Binary(op) => op.opcode(),
            Self::Cast(op) => op.opcode(),
            Self::FNeg => Opcode::FNeg,
            Self::ICmp(_) => Opcode::ICmp,
            Self::FCmp(_) => Opcode::FCmp,
            Self::Select => Opcode::Select,
            Self::Freeze => Opcode::Freeze,
            Self::Phi => Opcode::Phi,
            Self::Alloca { .. } => Opcode::Alloca,
            Self::Load(_) => Opcode::Load,
            Self::Store(_) => Opcode::Store,
            Self::GetElementPtr { .. } => Opcode::GetElementPtr,
            Self::Fence { .. } => Opcode::Fence,
            Self::CmpXchg { .. } => Opcode::CmpXchg,
            Self::AtomicRmw(..) => Opcode::AtomicRmw,
            Self::ExtractElement => Opcode::ExtractElement,
            Self::InsertElement => Opcode::InsertElement,
            Self::ShuffleVector => Opcode::ShuffleVector,
            Self::ExtractValue(_) => Opcode::ExtractValue,
            Self::InsertValue(_) => Opcode::InsertValue,
            Self::Call(_) => Opcode::Call,
            Self::VaArg => Opcode::VaArg,
            Self::LandingPad { .. } => Opcode::LandingPad,
            Self::CatchPad => Opcode::CatchPad,
            Self::CleanupPad => Opcode::CleanupPad,
            Self::Return => Opcode::Return,
            Self::Jump | Self::Branch => Opcode::Br,
            Self::Switch => Opcode::Switch,
            Self::IndirectBr => Opcode::IndirectBr,
            Self::Invoke(_) => Opcode::Invoke,
            Self::CallBr(_) => Opcode::CallBr,
            Self::Resume => Opcode::Resume,
            Self::CatchSwitch { .. } => Opcode::CatchSwitch,
            Self::CatchRet => Opcode::CatchRet,
            Self::CleanupRet => Opcode::CleanupRet,
            Self::Unreachable => Opcode::Unreachable,
        }
    }
}

/// An entry of a body's call-site table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct CallSiteId(u32);
entity_impl!(CallSiteId, "site");

/// The indices of an `extractvalue` or `insertvalue`: see [`Body::indices`](crate::Body::indices).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IndexList(pub(crate) u32);

macro_rules! opcodes {
    (binary { $($binary:ident = $binary_text:literal),* } cast { $($cast:ident = $cast_text:literal),* }
     other { $($other:ident = $other_text:literal),* }) => {
        keywords! { pub enum BinaryOp { $($binary = $binary_text),* } }
        keywords! { pub enum CastOp { $($cast = $cast_text),* } }
        keywords! {
            /// An [`Operation`] without its payload. Terminators come last.
            pub enum Opcode { $($binary = $binary_text,)* $($cast = $cast_text,)* $($other = $other_text),* }
        }

        impl BinaryOp {
            pub const fn opcode(self) -> Opcode {
                match self { $(Self::$binary => Opcode::$binary),* }
            }
        }

        impl CastOp {
            pub const fn opcode(self) -> Opcode {
                match self { $(Self::$cast => Opcode::$cast),* }
            }
        }

        impl Opcode {
            pub const fn as_binary(self) -> Option<BinaryOp> {
                match self { $(Self::$binary => Some(BinaryOp::$binary),)* _ => None }
            }

            pub const fn as_cast(self) -> Option<CastOp> {
                match self { $(Self::$cast => Some(CastOp::$cast),)* _ => None }
            }
        }
    };
}

opcodes! {
    binary {
        Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem"
    }
    cast {
        Trunc = "trunc", ZExt = "zext", SExt = "sext", FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp",
        SiToFp = "sitofp", FpTrunc = "fptrunc", FpExt = "fpext", PtrToInt = "ptrtoint", IntToPtr = "inttoptr",
        BitCast = "bitcast", AddrSpaceCast = "addrspacecast", PtrToAddr = "ptrtoaddr"
    }
    other {
        None = "<value>", FNeg = "fneg", ICmp = "icmp", FCmp = "fcmp", Select = "select", Freeze = "freeze", Phi = "phi",
        Alloca = "alloca", Load = "load", Store = "store", GetElementPtr = "getelementptr", Fence = "fence",
        CmpXchg = "cmpxchg", AtomicRmw = "atomicrmw", ExtractElement = "extractelement",
        InsertElement = "insertelement", ShuffleVector = "shufflevector", ExtractValue = "extractvalue",
        InsertValue = "insertvalue", Call = "call", VaArg = "va_arg", LandingPad = "landingpad", CatchPad = "catchpad",
        CleanupPad = "cleanuppad", Return = "ret", Br = "br", Switch = "switch", IndirectBr = "indirectbr",
        Invoke = "invoke", CallBr = "callbr", Resume = "resume", CatchSwitch = "catchswitch", CatchRet = "catchret",
        CleanupRet = "cleanupret", Unreachable = "unreachable"
    }
}

impl BinaryOp {
    pub const fn is_float(self) -> bool {
        self as u8 >= Self::FAdd as u8
    }

    pub const fn is_commutative(self) -> bool {
        matches!(self, Self::Add | Self::Mul | Self::And | Self::Or | Self::Xor | Self::FAdd | Self::FMul)
    }

    /// Whether this is an integer division or remainder, which may trap.
    pub const fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }
}

keywords! {
    /// In the order of their bitcode numbers, which start at 32.
    pub enum IntPredicate {
        Eq = "eq", Ne = "ne", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule",
        Sgt = "sgt", Sge = "sge", Slt = "slt", Sle = "sle",
    }
}

impl IntPredicate {
    /// The predicate that holds exactly when this one does not.
    pub const fn inverse(self) -> IntPredicate {
        use IntPredicate::*;
        [Ne, Eq, Ule, Ult, Uge, Ugt, Sle, Slt, Sge, Sgt][self as usize]
    }

    /// The predicate that gives the same answer for exchanged operands.
    pub const fn swapped(self) -> IntPredicate {
        use IntPredicate::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge][self as usize]
    }

    pub const fn is_signed(self) -> bool {
        self as u8 >= Self::Sgt as u8
    }

    /// The answer for operands that stand in this order, as signed or unsigned numbers, whichever it compares.
    pub const fn holds(self, order: std::cmp::Ordering) -> bool {
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Ugt | Self::Sgt => order.is_gt(),
            Self::Uge | Self::Sge => order.is_ge(),
            Self::Ult | Self::Slt => order.is_lt(),
            Self::Ule | Self::Sle => order.is_le(),
        }
    }

    pub const fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }
}

keywords! {
    /// In the order of their bitcode numbers, whose bits mean equal, greater, less and unordered.
    pub enum FloatPredicate {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
}

impl FloatPredicate {
    /// The predicate that holds exactly when this one does not.
    pub const fn inverse(self) -> FloatPredicate {
        Self::ALL[self as usize ^ 15]
    }

    /// The predicate that gives the same answer for exchanged operands.
    pub const fn swapped(self) -> FloatPredicate {
        let bits = self as usize;
        Self::ALL[bits & 9 | (bits & 2) << 1 | (bits & 4) >> 1]
    }
}

keywords! {
    /// In the order of their bitcode numbers.
    pub enum AtomicOp {
        Xchg = "xchg", Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        Max = "max", Min = "min", UMax = "umax", UMin = "umin", FAdd = "fadd", FSub = "fsub", FMax = "fmax",
        FMin = "fmin", UIncWrap = "uinc_wrap", UDecWrap = "udec_wrap", USubCond = "usub_cond", USubSat = "usub_sat",
        FMaximum = "fmaximum", FMinimum = "fminimum",
    }
}

impl AtomicOp {
    pub const fn is_float(self) -> bool {
        matches!(self, Self::FAdd | Self::FSub | Self::FMax | Self::FMin | Self::FMaximum | Self::FMinimum)
    }
}

keywords! {
    /// In the order of their bitcode numbers.
    #[derive(Default)]
    pub enum Ordering {
        #[default]
        NotAtomic = "notatomic",
        Unordered = "unordered", Monotonic = "monotonic", Acquire = "acquire", Release = "release",
        AcqRel = "acq_rel", SeqCst = "seq_cst",
    }
}

impl Ordering {
    pub const fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub const fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

/// The threads that an atomic operation synchronizes with. Numbers past these two index the module's own scopes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SyncScope(pub u8);

impl SyncScope {
    pub const SINGLE_THREAD: SyncScope = SyncScope(0);
    pub const SYSTEM: SyncScope = SyncScope(1);
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Align,
    pub is_volatile: bool,
    pub ordering: Ordering,
    pub scope: SyncScope,
}

impl Access {
    /// Neither volatile nor atomic.
    pub const fn plain(align: Align) -> Access {
        Access { align, is_volatile: false, ordering: Ordering::NotAtomic, scope: SyncScope::SYSTEM }
    }

    pub const fn is_atomic(self) -> bool {
        !matches!(self.ordering, Ordering::NotAtomic)
    }

    pub const fn is_plain(self) -> bool {
        !self.is_volatile && !self.is_atomic()
    }
}

bitflags::bitflags! {
    /// Promises that an instruction makes. Dropping any is always correct.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1 << 0;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        /// Readers set `NUSW` with it.
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
    }
}
