//! What is known of intrinsics. A call that a pass makes has no declaration, and one in written IR often no attributes.

use llc_ir::Intrinsic::{self, *};
use llc_ir::{MemoryEffects, Type, TypeTable};

use crate::Effect;
use crate::attributes::Region;

/// `None` leaves it to the declaration. The others also return, and neither throw, free, synchronize nor call back.
pub fn effects(intrinsic: Intrinsic) -> Option<MemoryEffects> {
    Some(match intrinsic {
        _ if is_speculatable(intrinsic) => MemoryEffects::NONE,
        Expect | ExpectWithProbability | IsConstant | ObjectSize | DoNothing | EhTypeIdFor => MemoryEffects::NONE,
        Memset | MemsetInline | MaskedStore => Region::Arguments.with(Effect::WRITE),
        MaskedLoad | LoadRelative => Region::Arguments.with(Effect::READ),
        Memcpy | MemcpyInline | Memmove | LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd => {
            Region::Arguments.with(Effect::BOTH)
        }
        Assume | NoAliasScopeDecl | SideEffect => Region::Inaccessible.with(Effect::BOTH),
        _ => return None,
    })
}

/// Whether it is a mere function of its operands, defined for all of them.
pub fn is_speculatable(intrinsic: Intrinsic) -> bool {
    [Abs..=UMulFixSat, Sqrt..=ConvertFromFp16, VectorReduceAdd..=StepVector].iter().any(|it| it.contains(&intrinsic))
        || matches!(intrinsic, PtrMask | ThreadLocalAddress)
}

/// Whether it makes no code.
pub fn is_marker(intrinsic: Intrinsic) -> bool {
    (LifetimeStart..=InvariantEnd).contains(&intrinsic)
        || matches!(intrinsic, Assume | NoAliasScopeDecl | SideEffect | DoNothing | PseudoProbe)
}

/// Whether it takes a destination, a source or a byte, a length, and whether it is volatile.
pub fn is_bulk_access(intrinsic: Intrinsic) -> bool {
    matches!(intrinsic, Memcpy | MemcpyInline | Memmove | Memset | MemsetInline)
}

pub(crate) fn captures_nothing(intrinsic: Intrinsic) -> bool {
    is_bulk_access(intrinsic) || matches!(intrinsic, LifetimeStart | LifetimeEnd | MaskedLoad | ObjectSize | Prefetch)
}

pub(crate) fn argument_effect(intrinsic: Intrinsic, index: usize) -> Effect {
    match index {
        _ if !is_bulk_access(intrinsic) => Effect::BOTH,
        0 => Effect::WRITE,
        _ => Effect::READ,
    }
}

/// Whether argument `index` must stay a constant if it is one.
pub fn is_immediate(intrinsic: Intrinsic, index: usize) -> bool {
    match intrinsic {
        Memcpy | Memmove | Memset => index == 3,
        Abs | Ctlz | Cttz | IsFpClass => index == 1,
        _ if (SMulFix..=UMulFixSat).contains(&intrinsic) => index == 2,
        FpTruncRound | ThreadLocalAddress => true,
        _ => !is_speculatable(intrinsic) || intrinsic >= VectorInsert,
    }
}

/// The types that the name of a declaration spells out, for the intrinsics that passes make calls to.
pub fn overloaded_types(types: &TypeTable, intrinsic: Intrinsic, result: Type, parameters: &[Type]) -> Vec<Type> {
    match intrinsic {
        Memcpy | MemcpyInline | Memmove => parameters[..3].to_vec(),
        Memset | MemsetInline => vec![parameters[0], parameters[2]],
        MaskedStore | MaskedScatter => parameters[..2].to_vec(),
        LifetimeStart | LifetimeEnd | StackRestore | IsFpClass | IsConstant | Prefetch => vec![parameters[0]],
        _ if (SAddWithOverflow..=UMulWithOverflow).contains(&intrinsic) => vec![parameters[0]],
        _ if (VectorReduceAdd..=VectorReduceFMinimum).contains(&intrinsic) => vec![parameters[parameters.len() - 1]],
        Frexp => (0..2).filter_map(|index| types.member(result, index)).collect(),
        SinCos | SinCosPi | Modf | TestStartLoopIterations => types.member(result, 0).into_iter().collect(),
        _ if (VectorDeinterleave2..=VectorDeinterleave8).contains(&intrinsic) => {
            parameters.iter().copied().take(1).collect()
        }
        Powi | Ldexp | PtrMask => vec![result, parameters[1]],
        SCmp | UCmp | FpToSiSat | FpToUiSat | Lround | Llround | Lrint | Llrint | ObjectSize | MaskedLoad
        | MaskedGather | GetActiveLaneMask => vec![result, parameters[0]],
        // These have one type only, and LLVM would not know them with a suffix.
        AllowRuntimeCheck
        | AllowUbsanCheck
        | WidenableCondition
        | GetRounding
        | ReturnAddress
        | LocalRecover
        | LocalAddress
        | ReadCycleCounter
        | ReadSteadyCounter
        | StackGuard
        | AdjustTrampoline
        | CallPreallocatedSetup
        | CallPreallocatedArg
        | EhDwarfCfa
        | EhExceptionCode
        | EhRecoverFp
        | EhSjljSetjmp
        | EhSjljLsda
        | GcRead
        | TypeTest
        | PublicTypeTest
        | TypeCheckedLoad
        | TypeCheckedLoadRelative => Vec::new(),
        _ if result == Type::VOID => Vec::new(),
        _ => vec![result],
    }
}

/// For an intrinsic that gives a result and whether it overflowed: its operation, and whether that is signed.
pub fn checked_operation(intrinsic: Intrinsic) -> Option<(llc_ir::BinaryOp, bool)> {
    use llc_ir::BinaryOp::{Add, Mul, Sub};
    Some(match intrinsic {
        SAddWithOverflow | UAddWithOverflow => (Add, intrinsic == SAddWithOverflow),
        SSubWithOverflow | USubWithOverflow => (Sub, intrinsic == SSubWithOverflow),
        SMulWithOverflow | UMulWithOverflow => (Mul, intrinsic == SMulWithOverflow),
        _ => return None,
    })
}
