//! The intrinsic functions, by family: the name without `llvm.` and without type suffixes.
//!
//! A declaration is resolved once, when it is named. The types of an overloaded intrinsic are those of the call.

use crate::keyword::keywords;

keywords! {
    pub enum Intrinsic {
        // Memory
        Memcpy = "memcpy", MemcpyInline = "memcpy.inline", Memmove = "memmove", Memset = "memset",
        MemsetInline = "memset.inline", MemsetPattern = "experimental.memset.pattern",
        MemcpyElementUnorderedAtomic = "memcpy.element.unordered.atomic",
        MemmoveElementUnorderedAtomic = "memmove.element.unordered.atomic",
        MemsetElementUnorderedAtomic = "memset.element.unordered.atomic", Prefetch = "prefetch",
        ClearCache = "clear_cache", LoadRelative = "load.relative", PtrMask = "ptrmask",
        ThreadLocalAddress = "threadlocal.address",

        // Markers and hints
        LifetimeStart = "lifetime.start", LifetimeEnd = "lifetime.end", InvariantStart = "invariant.start",
        InvariantEnd = "invariant.end", LaunderInvariantGroup = "launder.invariant.group",
        StripInvariantGroup = "strip.invariant.group", Assume = "assume", Expect = "expect",
        ExpectWithProbability = "expect.with.probability", NoAliasScopeDecl = "experimental.noalias.scope.decl",
        SideEffect = "sideeffect", DoNothing = "donothing", FakeUse = "fake.use", PseudoProbe = "pseudoprobe",
        Annotation = "annotation", VarAnnotation = "var.annotation", PtrAnnotation = "ptr.annotation",
        CodeviewAnnotation = "codeview.annotation", IsConstant = "is.constant", ObjectSize = "objectsize",
        SsaCopy = "ssa.copy", ArithmeticFence = "arithmetic.fence", AllowRuntimeCheck = "allow.runtime.check",
        AllowUbsanCheck = "allow.ubsan.check", WidenableCondition = "experimental.widenable.condition",
        PreserveArrayAccessIndex = "preserve.array.access.index",
        PreserveStructAccessIndex = "preserve.struct.access.index",
        PreserveUnionAccessIndex = "preserve.union.access.index", RelocNone = "reloc.none", DbgDeclare = "dbg.declare",
        DbgValue = "dbg.value", DbgAssign = "dbg.assign", DbgLabel = "dbg.label", DbgAddr = "dbg.addr",

        // Integers
        Abs = "abs", SMax = "smax", SMin = "smin", UMax = "umax", UMin = "umin", SCmp = "scmp", UCmp = "ucmp",
        BitReverse = "bitreverse", Bswap = "bswap", Ctpop = "ctpop", Ctlz = "ctlz", Cttz = "cttz", Fshl = "fshl",
        Fshr = "fshr", Clmul = "clmul", SAddWithOverflow = "sadd.with.overflow",
        UAddWithOverflow = "uadd.with.overflow", SSubWithOverflow = "ssub.with.overflow",
        USubWithOverflow = "usub.with.overflow", SMulWithOverflow = "smul.with.overflow",
        UMulWithOverflow = "umul.with.overflow", SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat",
        USubSat = "usub.sat", SShlSat = "sshl.sat", UShlSat = "ushl.sat", SMulFix = "smul.fix", UMulFix = "umul.fix",
        SMulFixSat = "smul.fix.sat", UMulFixSat = "umul.fix.sat", SDivFix = "sdiv.fix", UDivFix = "udiv.fix",
        SDivFixSat = "sdiv.fix.sat", UDivFixSat = "udiv.fix.sat",

        // Floats
        Sqrt = "sqrt", Powi = "powi", Pow = "pow", Sin = "sin", Cos = "cos", Tan = "tan", Asin = "asin", Acos = "acos",
        Atan = "atan", Atan2 = "atan2", Sinh = "sinh", Cosh = "cosh", Tanh = "tanh", SinCos = "sincos",
        SinCosPi = "sincospi", Modf = "modf", Exp = "exp", Exp2 = "exp2", Exp10 = "exp10", Ldexp = "ldexp",
        Frexp = "frexp", Log = "log", Log2 = "log2", Log10 = "log10", Fma = "fma", FMulAdd = "fmuladd", Fabs = "fabs",
        CopySign = "copysign", MinNum = "minnum", MaxNum = "maxnum", Minimum = "minimum", Maximum = "maximum",
        MinimumNum = "minimumnum", MaximumNum = "maximumnum", Floor = "floor", Ceil = "ceil", Trunc = "trunc",
        Rint = "rint", NearbyInt = "nearbyint", Round = "round", RoundEven = "roundeven", Lround = "lround",
        Llround = "llround", Lrint = "lrint", Llrint = "llrint", Canonicalize = "canonicalize",
        IsFpClass = "is.fpclass", FpToSiSat = "fptosi.sat", FpToUiSat = "fptoui.sat", FpTruncRound = "fptrunc.round",
        ConvertToFp16 = "convert.to.fp16", ConvertFromFp16 = "convert.from.fp16",

        // The floating-point environment
        GetRounding = "get.rounding", SetRounding = "set.rounding", GetFpEnv = "get.fpenv", SetFpEnv = "set.fpenv",
        ResetFpEnv = "reset.fpenv", GetFpMode = "get.fpmode", SetFpMode = "set.fpmode", ResetFpMode = "reset.fpmode",

        // Constrained floats
        ConstrainedFAdd = "experimental.constrained.fadd", ConstrainedFSub = "experimental.constrained.fsub",
        ConstrainedFMul = "experimental.constrained.fmul", ConstrainedFDiv = "experimental.constrained.fdiv",
        ConstrainedFRem = "experimental.constrained.frem", ConstrainedFma = "experimental.constrained.fma",
        ConstrainedFMulAdd = "experimental.constrained.fmuladd", ConstrainedFpToUi = "experimental.constrained.fptoui",
        ConstrainedFpToSi = "experimental.constrained.fptosi", ConstrainedUiToFp = "experimental.constrained.uitofp",
        ConstrainedSiToFp = "experimental.constrained.sitofp", ConstrainedFpTrunc = "experimental.constrained.fptrunc",
        ConstrainedFpExt = "experimental.constrained.fpext", ConstrainedFCmp = "experimental.constrained.fcmp",
        ConstrainedFCmps = "experimental.constrained.fcmps", ConstrainedSqrt = "experimental.constrained.sqrt",
        ConstrainedPow = "experimental.constrained.pow", ConstrainedPowi = "experimental.constrained.powi",
        ConstrainedLdexp = "experimental.constrained.ldexp", ConstrainedSin = "experimental.constrained.sin",
        ConstrainedCos = "experimental.constrained.cos", ConstrainedTan = "experimental.constrained.tan",
        ConstrainedAsin = "experimental.constrained.asin", ConstrainedAcos = "experimental.constrained.acos",
        ConstrainedAtan = "experimental.constrained.atan", ConstrainedAtan2 = "experimental.constrained.atan2",
        ConstrainedSinh = "experimental.constrained.sinh", ConstrainedCosh = "experimental.constrained.cosh",
        ConstrainedTanh = "experimental.constrained.tanh", ConstrainedExp = "experimental.constrained.exp",
        ConstrainedExp2 = "experimental.constrained.exp2", ConstrainedLog = "experimental.constrained.log",
        ConstrainedLog10 = "experimental.constrained.log10", ConstrainedLog2 = "experimental.constrained.log2",
        ConstrainedRint = "experimental.constrained.rint", ConstrainedLrint = "experimental.constrained.lrint",
        ConstrainedLlrint = "experimental.constrained.llrint",
        ConstrainedNearbyInt = "experimental.constrained.nearbyint",
        ConstrainedMaxNum = "experimental.constrained.maxnum", ConstrainedMinNum = "experimental.constrained.minnum",
        ConstrainedMaximum = "experimental.constrained.maximum",
        ConstrainedMinimum = "experimental.constrained.minimum", ConstrainedCeil = "experimental.constrained.ceil",
        ConstrainedFloor = "experimental.constrained.floor", ConstrainedRound = "experimental.constrained.round",
        ConstrainedRoundEven = "experimental.constrained.roundeven",
        ConstrainedLround = "experimental.constrained.lround", ConstrainedLlround = "experimental.constrained.llround",
        ConstrainedTrunc = "experimental.constrained.trunc",

        // Vectors
        VectorReduceAdd = "vector.reduce.add", VectorReduceMul = "vector.reduce.mul",
        VectorReduceAnd = "vector.reduce.and", VectorReduceOr = "vector.reduce.or",
        VectorReduceXor = "vector.reduce.xor", VectorReduceSMax = "vector.reduce.smax",
        VectorReduceSMin = "vector.reduce.smin", VectorReduceUMax = "vector.reduce.umax",
        VectorReduceUMin = "vector.reduce.umin", VectorReduceFAdd = "vector.reduce.fadd",
        VectorReduceFMul = "vector.reduce.fmul", VectorReduceFMax = "vector.reduce.fmax",
        VectorReduceFMin = "vector.reduce.fmin", VectorReduceFMaximum = "vector.reduce.fmaximum",
        VectorReduceFMinimum = "vector.reduce.fminimum", VectorInsert = "vector.insert",
        VectorExtract = "vector.extract", VectorReverse = "vector.reverse", VectorSplice = "vector.splice",
        VectorSpliceLeft = "vector.splice.left", VectorSpliceRight = "vector.splice.right",
        VectorInterleave2 = "vector.interleave2", VectorInterleave3 = "vector.interleave3",
        VectorInterleave4 = "vector.interleave4", VectorInterleave5 = "vector.interleave5",
        VectorInterleave6 = "vector.interleave6", VectorInterleave7 = "vector.interleave7",
        VectorInterleave8 = "vector.interleave8", VectorDeinterleave2 = "vector.deinterleave2",
        VectorDeinterleave3 = "vector.deinterleave3", VectorDeinterleave4 = "vector.deinterleave4",
        VectorDeinterleave5 = "vector.deinterleave5", VectorDeinterleave6 = "vector.deinterleave6",
        VectorDeinterleave7 = "vector.deinterleave7", VectorDeinterleave8 = "vector.deinterleave8",
        VectorPartialReduceAdd = "vector.partial.reduce.add", VectorPartialReduceFAdd = "vector.partial.reduce.fadd",
        StepVector = "stepvector", VScale = "vscale", GetActiveLaneMask = "get.active.lane.mask",
        CttzElts = "experimental.cttz.elts", GetVectorLength = "experimental.get.vector.length",
        VectorCompress = "experimental.vector.compress", VectorMatch = "experimental.vector.match",
        VectorExtractLastActive = "experimental.vector.extract.last.active",
        VectorHistogram = "experimental.vector.histogram", LoopDependenceWarMask = "loop.dependence.war.mask",
        LoopDependenceRawMask = "loop.dependence.raw.mask", MaskedLoad = "masked.load", MaskedStore = "masked.store",
        MaskedGather = "masked.gather", MaskedScatter = "masked.scatter", MaskedExpandLoad = "masked.expandload",
        MaskedCompressStore = "masked.compressstore", MatrixMultiply = "matrix.multiply",
        MatrixTranspose = "matrix.transpose", MatrixColumnMajorLoad = "matrix.column.major.load",
        MatrixColumnMajorStore = "matrix.column.major.store",

        // Frames and machine state
        VaStart = "va_start", VaEnd = "va_end", VaCopy = "va_copy", ReturnAddress = "returnaddress",
        AddressOfReturnAddress = "addressofreturnaddress", FrameAddress = "frameaddress", SpOnEntry = "sponentry",
        StackAddress = "stackaddress", StackSave = "stacksave", StackRestore = "stackrestore",
        GetDynamicAreaOffset = "get.dynamic.area.offset", LocalEscape = "localescape", LocalRecover = "localrecover",
        LocalAddress = "localaddress", ReadRegister = "read_register", ReadVolatileRegister = "read_volatile_register",
        WriteRegister = "write_register", ReadCycleCounter = "readcyclecounter",
        ReadSteadyCounter = "readsteadycounter", ThreadPointer = "thread.pointer", PcMarker = "pcmarker",
        StackProtector = "stackprotector", StackGuard = "stackguard", Trap = "trap", DebugTrap = "debugtrap",
        UbsanTrap = "ubsantrap", InitTrampoline = "init.trampoline", AdjustTrampoline = "adjust.trampoline",
        CallPreallocatedSetup = "call.preallocated.setup", CallPreallocatedArg = "call.preallocated.arg",
        CallPreallocatedTeardown = "call.preallocated.teardown",

        // Exceptions
        EhTypeIdFor = "eh.typeid.for", EhReturn = "eh.return", EhUnwindInit = "eh.unwind.init",
        EhDwarfCfa = "eh.dwarf.cfa", EhExceptionPointer = "eh.exceptionpointer", EhExceptionCode = "eh.exceptioncode",
        EhRecoverFp = "eh.recoverfp", EhSjljSetjmp = "eh.sjlj.setjmp", EhSjljLongjmp = "eh.sjlj.longjmp",
        EhSjljLsda = "eh.sjlj.lsda", EhSjljCallSite = "eh.sjlj.callsite",
        EhSjljFunctionContext = "eh.sjlj.functioncontext", EhSjljSetupDispatch = "eh.sjlj.setup.dispatch",
        SehTryBegin = "seh.try.begin", SehTryEnd = "seh.try.end", SehScopeBegin = "seh.scope.begin",
        SehScopeEnd = "seh.scope.end", CallBrLandingPad = "callbr.landingpad",

        // Run-time systems
        GcRoot = "gcroot", GcRead = "gcread", GcWrite = "gcwrite", GcStatepoint = "experimental.gc.statepoint",
        GcResult = "experimental.gc.result", GcRelocate = "experimental.gc.relocate",
        GcGetPointerBase = "experimental.gc.get.pointer.base",
        GcGetPointerOffset = "experimental.gc.get.pointer.offset", StackMap = "experimental.stackmap",
        Patchpoint = "experimental.patchpoint", Deoptimize = "experimental.deoptimize", Guard = "experimental.guard",
        TypeTest = "type.test", PublicTypeTest = "public.type.test", TypeCheckedLoad = "type.checked.load",
        TypeCheckedLoadRelative = "type.checked.load.relative", IcallBranchFunnel = "icall.branch.funnel",
        XrayCustomEvent = "xray.customevent", XrayTypedEvent = "xray.typedevent",
        SetLoopIterations = "set.loop.iterations", StartLoopIterations = "start.loop.iterations",
        TestSetLoopIterations = "test.set.loop.iterations", TestStartLoopIterations = "test.start.loop.iterations",
        LoopDecrement = "loop.decrement", LoopDecrementReg = "loop.decrement.reg",

        // Whole families, whose members the name tells apart
        Vp = "vp", ExperimentalVp = "experimental.vp", Coro = "coro", Objc = "objc", InstrProf = "instrprof",
        PtrAuth = "ptrauth", Convergence = "experimental.convergence",

        /// An intrinsic of one architecture. The global has its name.
        Target = "<target>",
        /// Any other name that starts with `llvm.`.
        Unknown = "<unknown>",
    }
}

/// The words after `llvm.` that IR reserves for architectures.
const TARGET_PREFIXES: &[&str] = &[
    "aarch64",
    "amdgcn",
    "arm",
    "bpf",
    "dx",
    "hexagon",
    "loongarch",
    "mips",
    "nvvm",
    "ppc",
    "r600",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];

/// No family has a longer name, which bounds the search.
const LONGEST_NAME: usize = 48;

impl Intrinsic {
    /// The family with the longest dotted prefix of `name`. `None` unless that starts with `llvm.`.
    pub fn of_symbol(name: &[u8]) -> Option<Intrinsic> {
        let name = name.strip_prefix(b"llvm.")?;
        let ends =
            (1..=name.len().min(LONGEST_NAME)).rev().filter(|&end| name.get(end).is_none_or(|&byte| byte == b'.'));
        let mut prefixes = ends.filter_map(|end| std::str::from_utf8(&name[..end]).ok());
        let family =
            prefixes.find_map(|prefix| Intrinsic::from_name(prefix).or_else(|| Intrinsic::from_other_name(prefix)));
        Some(family.unwrap_or(Intrinsic::Unknown))
    }

    /// Whether this stands for many operations, which only the name of the declaration tells apart.
    pub fn is_told_by_name(self) -> bool {
        self >= Intrinsic::Vp || self == Intrinsic::VectorHistogram
    }

    /// Architectures, and earlier spellings of families whose operands have not changed.
    fn from_other_name(name: &str) -> Option<Intrinsic> {
        match name.strip_prefix("experimental.") {
            Some("vector.reduce.v2.fadd") => Some(Intrinsic::VectorReduceFAdd),
            Some("vector.reduce.v2.fmul") => Some(Intrinsic::VectorReduceFMul),
            Some(rest) if rest.starts_with("vector.") || rest == "stepvector" => Intrinsic::from_name(rest),
            _ if name == "invariant.group.barrier" => Some(Intrinsic::LaunderInvariantGroup),
            _ if name == "flt.rounds" => Some(Intrinsic::GetRounding),
            _ => TARGET_PREFIXES.contains(&name).then_some(Intrinsic::Target),
        }
    }
}
