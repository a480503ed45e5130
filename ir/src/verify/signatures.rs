//! The types that intrinsics take and return.
//!
//! A signature lists the result and then the arguments, and its slots refer to each other by those places. The readers
//! have turned earlier forms into these.

use crate::{Intrinsic, Type};

#[derive(Clone, Copy)]
pub enum Class {
    Bit,
    Integer,
    Float,
    Pointer,
    Any,
}

impl Class {
    #[inline]
    pub fn holds(self, scalar: Type) -> bool {
        match self {
            Class::Bit => scalar == Type::I1,
            Class::Integer => scalar.is_integer(),
            Class::Float => scalar.is_float(),
            Class::Pointer => scalar.is_pointer(),
            Class::Any => true,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Slot {
    Is(Type),
    /// An integer constant, and its largest value.
    Constant(Type, u64),
    /// Any type of value.
    Data,
    Scalar(Class),
    Vector(Class),
    /// A scalar or a vector.
    Lanes(Class),
    Same(usize),
    ElementOf(usize),
    /// A scalar if that place has one, and otherwise a vector of its length.
    ShapedAs(usize, Class),
    /// A structure of two.
    Pair(&'static [Slot; 2]),
}

use Class::{Any, Bit, Float, Integer, Pointer};
use Slot::{Constant, Data, ElementOf, Is, Lanes, Pair, Same, Scalar, ShapedAs, Vector};

const VOID: Slot = Is(Type::VOID);
const I1: Slot = Is(Type::I1);
const I32: Slot = Is(Type::I32);
const I64: Slot = Is(Type::I64);
const METADATA: Slot = Is(Type::METADATA);
const INTEGER: Slot = Scalar(Integer);
const POINTER: Slot = Scalar(Pointer);
const INTEGERS: Slot = Lanes(Integer);
const FLOATS: Slot = Lanes(Float);
const FLAG: Slot = Constant(Type::I1, 1);
const NUMBER32: Slot = Constant(Type::I32, u64::MAX);
const NUMBER64: Slot = Constant(Type::I64, u64::MAX);
/// The type of the result.
const T: Slot = Same(0);

/// `None` for a family that has no signature here. What lowers such an intrinsic must check its operands itself.
pub fn of(intrinsic: Intrinsic) -> Option<&'static [Slot]> {
    use Intrinsic::*;
    Some(match intrinsic {
        Memcpy | MemcpyInline | Memmove => &[VOID, POINTER, POINTER, INTEGER, FLAG],
        Memset | MemsetInline => &[VOID, POINTER, Is(Type::I8), INTEGER, FLAG],
        MemsetPattern => &[VOID, POINTER, Data, INTEGER, FLAG],
        MemcpyElementUnorderedAtomic | MemmoveElementUnorderedAtomic => &[VOID, POINTER, POINTER, INTEGER, NUMBER32],
        MemsetElementUnorderedAtomic => &[VOID, POINTER, Is(Type::I8), INTEGER, NUMBER32],
        Prefetch => &[VOID, POINTER, Constant(Type::I32, 1), Constant(Type::I32, 3), Constant(Type::I32, 1)],
        LoadRelative => &[POINTER, POINTER, INTEGER],
        PtrMask => &[Lanes(Pointer), T, ShapedAs(0, Integer)],
        ThreadLocalAddress | LaunderInvariantGroup | StripInvariantGroup | AdjustTrampoline => &[POINTER, T],
        LifetimeStart | LifetimeEnd => &[VOID, POINTER],
        InvariantStart => &[POINTER, NUMBER64, POINTER],
        InvariantEnd => &[VOID, POINTER, NUMBER64, POINTER],
        Assume => &[VOID, I1],
        Expect => &[INTEGERS, T, T],
        ExpectWithProbability => &[INTEGERS, T, T, Is(Type::F64)],
        NoAliasScopeDecl | CodeviewAnnotation => &[VOID, METADATA],
        Annotation => &[INTEGER, T, POINTER, POINTER, I32],
        VarAnnotation => &[VOID, POINTER, POINTER, POINTER, I32, POINTER],
        PtrAnnotation => &[POINTER, T, POINTER, POINTER, I32, POINTER],
        PseudoProbe => &[VOID, I64, I64, I32, I64],
        IsConstant => &[I1, Data],
        ObjectSize => &[INTEGER, POINTER, FLAG, FLAG, FLAG],
        SsaCopy => &[Data, T],
        AllowRuntimeCheck => &[I1, METADATA],
        AllowUbsanCheck => &[I1, Constant(Type::I8, u64::MAX)],
        WidenableCondition => &[I1],

        BitReverse | Bswap | Ctpop => &[INTEGERS, T],
        Abs | Ctlz | Cttz => &[INTEGERS, T, FLAG],
        SMax | SMin | UMax | UMin | Clmul | SAddSat | UAddSat | SSubSat | USubSat | SShlSat | UShlSat => {
            &[INTEGERS, T, T]
        }
        Fshl | Fshr => &[INTEGERS, T, T, T],
        SCmp | UCmp => &[ShapedAs(1, Integer), INTEGERS, Same(1)],
        SAddWithOverflow | UAddWithOverflow | SSubWithOverflow | USubWithOverflow | SMulWithOverflow
        | UMulWithOverflow => &[Pair(&[Same(1), ShapedAs(1, Bit)]), INTEGERS, Same(1)],
        SMulFix | UMulFix | SMulFixSat | UMulFixSat | SDivFix | UDivFix | SDivFixSat | UDivFixSat => {
            &[INTEGERS, T, T, NUMBER32]
        }

        Sqrt | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Exp | Exp2 | Exp10 | Log | Log2 | Log10
        | Fabs | Floor | Ceil | Trunc | Rint | NearbyInt | Round | RoundEven | Canonicalize | ArithmeticFence => {
            &[FLOATS, T]
        }
        Pow | Atan2 | CopySign | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum => &[FLOATS, T, T],
        Fma | FMulAdd => &[FLOATS, T, T, T],
        Powi => &[FLOATS, T, INTEGER],
        Ldexp => &[FLOATS, T, ShapedAs(0, Integer)],
        Frexp => &[Pair(&[Same(1), ShapedAs(1, Integer)]), FLOATS],
        SinCos | SinCosPi | Modf => &[Pair(&[Same(1), Same(1)]), FLOATS],
        Lround | Llround | Lrint | Llrint | FpToSiSat | FpToUiSat => &[ShapedAs(1, Integer), FLOATS],
        IsFpClass => &[ShapedAs(1, Bit), FLOATS, Constant(Type::I32, 0x3ff)],
        FpTruncRound => &[ShapedAs(1, Float), FLOATS, METADATA],
        ConvertToFp16 => &[Is(Type::I16), Scalar(Float)],
        ConvertFromFp16 => &[Scalar(Float), Is(Type::I16)],
        GetRounding => &[I32],
        SetRounding | PcMarker => &[VOID, I32],
        GetFpEnv | GetFpMode | GetDynamicAreaOffset | VScale => &[INTEGER],
        SetFpEnv | SetFpMode => &[VOID, INTEGER],

        ConstrainedFAdd | ConstrainedFSub | ConstrainedFMul | ConstrainedFDiv | ConstrainedFRem | ConstrainedPow
        | ConstrainedAtan2 => &[FLOATS, T, T, METADATA, METADATA],
        ConstrainedFma | ConstrainedFMulAdd => &[FLOATS, T, T, T, METADATA, METADATA],
        ConstrainedSqrt | ConstrainedSin | ConstrainedCos | ConstrainedTan | ConstrainedAsin | ConstrainedAcos
        | ConstrainedAtan | ConstrainedSinh | ConstrainedCosh | ConstrainedTanh | ConstrainedExp | ConstrainedExp2
        | ConstrainedLog | ConstrainedLog10 | ConstrainedLog2 | ConstrainedRint | ConstrainedNearbyInt => {
            &[FLOATS, T, METADATA, METADATA]
        }
        ConstrainedCeil | ConstrainedFloor | ConstrainedRound | ConstrainedRoundEven | ConstrainedTrunc => {
            &[FLOATS, T, METADATA]
        }
        ConstrainedMaxNum | ConstrainedMinNum | ConstrainedMaximum | ConstrainedMinimum => &[FLOATS, T, T, METADATA],
        ConstrainedPowi | ConstrainedLdexp => &[FLOATS, T, INTEGERS, METADATA, METADATA],
        ConstrainedFpToUi | ConstrainedFpToSi | ConstrainedLround | ConstrainedLlround => {
            &[ShapedAs(1, Integer), FLOATS, METADATA]
        }
        ConstrainedLrint | ConstrainedLlrint => &[ShapedAs(1, Integer), FLOATS, METADATA, METADATA],
        ConstrainedUiToFp | ConstrainedSiToFp => &[ShapedAs(1, Float), INTEGERS, METADATA, METADATA],
        ConstrainedFpTrunc => &[ShapedAs(1, Float), FLOATS, METADATA, METADATA],
        ConstrainedFpExt => &[ShapedAs(1, Float), FLOATS, METADATA],
        ConstrainedFCmp | ConstrainedFCmps => &[ShapedAs(1, Bit), FLOATS, Same(1), METADATA, METADATA],

        VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor | VectorReduceSMax
        | VectorReduceSMin | VectorReduceUMax | VectorReduceUMin => &[ElementOf(1), Vector(Integer)],
        VectorReduceFAdd | VectorReduceFMul => &[ElementOf(2), T, Vector(Float)],
        VectorReduceFMax | VectorReduceFMin | VectorReduceFMaximum | VectorReduceFMinimum => {
            &[ElementOf(1), Vector(Float)]
        }
        VectorInsert => &[Vector(Any), T, Vector(Any), NUMBER64],
        VectorExtract => &[Vector(Any), Vector(Any), NUMBER64],
        VectorReverse => &[Vector(Any), T],
        VectorSplice | VectorSpliceLeft | VectorSpliceRight => &[Vector(Any), T, T, I32],
        StepVector => &[Vector(Integer)],
        GetActiveLaneMask => &[Vector(Bit), INTEGER, Same(1)],
        CttzElts => &[INTEGER, Vector(Integer), FLAG],
        VectorCompress => &[Vector(Any), T, ShapedAs(0, Bit), T],
        VectorPartialReduceAdd => &[Vector(Integer), T, Vector(Integer)],
        VectorPartialReduceFAdd => &[Vector(Float), T, Vector(Float)],
        GetVectorLength => &[I32, INTEGER, NUMBER32, FLAG],
        LoopDependenceWarMask | LoopDependenceRawMask => &[Vector(Bit), POINTER, POINTER, NUMBER64],
        VectorExtractLastActive => &[ElementOf(1), Vector(Any), ShapedAs(1, Bit), T],
        VectorMatch => &[ShapedAs(1, Bit), Vector(Integer), Vector(Integer), T],
        MaskedLoad | MaskedExpandLoad => &[Vector(Any), POINTER, ShapedAs(0, Bit), T],
        MaskedStore | MaskedCompressStore => &[VOID, Vector(Any), POINTER, ShapedAs(1, Bit)],
        MaskedGather => &[Vector(Any), ShapedAs(0, Pointer), ShapedAs(0, Bit), T],
        MaskedScatter => &[VOID, Vector(Any), ShapedAs(1, Pointer), ShapedAs(1, Bit)],

        SideEffect | DoNothing | Trap | DebugTrap | EhUnwindInit | ResetFpEnv | ResetFpMode => &[VOID],
        VaStart | VaEnd | StackRestore | EhSjljLongjmp => &[VOID, POINTER],
        VaCopy | ClearCache | StackProtector | GcRoot => &[VOID, POINTER, POINTER],
        InitTrampoline | GcWrite => &[VOID, POINTER, POINTER, POINTER],
        GcRead => &[POINTER, POINTER, POINTER],
        AddressOfReturnAddress
        | SpOnEntry
        | StackAddress
        | StackSave
        | LocalAddress
        | ThreadPointer
        | StackGuard
        | EhSjljLsda => &[POINTER],
        ReturnAddress | FrameAddress => &[POINTER, NUMBER32],
        ReadRegister | ReadVolatileRegister => &[INTEGER, METADATA],
        WriteRegister => &[VOID, METADATA, INTEGER],
        ReadCycleCounter | ReadSteadyCounter => &[I64],
        UbsanTrap => &[VOID, Constant(Type::I8, u64::MAX)],
        EhTypeIdFor | EhSjljSetjmp => &[I32, POINTER],
        EhReturn => &[VOID, INTEGER, POINTER],
        EhDwarfCfa => &[POINTER, I32],
        _ => return None,
    })
}
