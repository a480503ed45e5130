//! The functions of the C and C++ libraries whose meaning passes may rely on: their types and what they do.

use llc_ir::AttributeKind::{self, *};
use llc_ir::{
    Attribute, AttributeList, AttributeSet, Builder, CallSite, CallingConvention, Constant, FunctionType, Global,
    MemoryEffects, Module, Type, Value,
};
use smallvec::SmallVec;

use crate::attributes::{self, NO_CAPTURE, Region};
use crate::{Effect, View};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Behaviour {
    /// Touches no memory.
    Pure,
    /// Only sets `errno`.
    Maths,
    ReadsArguments,
    UsesArguments,
    /// Also reads such things as the locale.
    Reads,
    /// Does anything but throw and free.
    Plain,
    /// May call back or be cancelled.
    Open,
    Allocates,
    Reallocates,
    Frees,
    /// The operators, which a program may replace. They count only for a call that is marked `builtin`.
    New,
    Delete,
}

/// A signature is the result and the parameters, a letter each: `v`oid, `i`nt, `l`ong, `f`loat, `d`ouble, `.` for more,
/// and for pointers `p` if nothing is known, `r`ead, `w`ritten or `m`odified without being kept, `R` for one that is read
/// and may be kept, and `S` for one that is the result too.
macro_rules! library {
    ($($behaviour:ident { $($variant:ident $name:literal $signature:literal),* $(,)? })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Library { $($($variant,)*)* }

        impl Library {
            pub fn from_name(name: &[u8]) -> Option<Library> {
                match name { $($(_ if name == $name.as_bytes() => Some(Library::$variant),)*)* _ => None }
            }

            const fn row(self) -> (&'static str, &'static str, Behaviour) {
                match self { $($(Library::$variant => ($name, $signature, Behaviour::$behaviour),)*)* }
            }
        }
    };
}

library! {
    Pure {
        Abs "abs" "ii", Labs "labs" "ll", Llabs "llabs" "ll", Ffs "ffs" "ii", IsDigit "isdigit" "ii",
        IsAscii "isascii" "ii", ToAscii "toascii" "ii", Fabs "fabs" "dd", Fabsf "fabsf" "ff", Floor "floor" "dd",
        Floorf "floorf" "ff", Ceil "ceil" "dd", Ceilf "ceilf" "ff", Trunc "trunc" "dd", Truncf "truncf" "ff",
        Round "round" "dd", Roundf "roundf" "ff", Rint "rint" "dd", Rintf "rintf" "ff", NearbyInt "nearbyint" "dd",
        NearbyIntf "nearbyintf" "ff", CopySign "copysign" "ddd", CopySignf "copysignf" "fff", Fmin "fmin" "ddd",
        Fminf "fminf" "fff", Fmax "fmax" "ddd", Fmaxf "fmaxf" "fff",
    }
    Maths {
        Sqrt "sqrt" "dd", Sqrtf "sqrtf" "ff", Cbrt "cbrt" "dd", Cbrtf "cbrtf" "ff", Pow "pow" "ddd", Powf "powf" "fff",
        Exp "exp" "dd", Expf "expf" "ff", Exp2 "exp2" "dd", Exp2f "exp2f" "ff", Expm1 "expm1" "dd",
        Expm1f "expm1f" "ff", Log "log" "dd", Logf "logf" "ff", Log2 "log2" "dd", Log2f "log2f" "ff",
        Log10 "log10" "dd", Log10f "log10f" "ff", Log1p "log1p" "dd", Log1pf "log1pf" "ff", Sin "sin" "dd",
        Sinf "sinf" "ff", Cos "cos" "dd", Cosf "cosf" "ff", Tan "tan" "dd", Tanf "tanf" "ff", Asin "asin" "dd",
        Asinf "asinf" "ff", Acos "acos" "dd", Acosf "acosf" "ff", Atan "atan" "dd", Atanf "atanf" "ff",
        Atan2 "atan2" "ddd", Atan2f "atan2f" "fff", Sinh "sinh" "dd", Sinhf "sinhf" "ff", Cosh "cosh" "dd",
        Coshf "coshf" "ff", Tanh "tanh" "dd", Tanhf "tanhf" "ff", Asinh "asinh" "dd", Asinhf "asinhf" "ff",
        Acosh "acosh" "dd", Acoshf "acoshf" "ff", Atanh "atanh" "dd", Atanhf "atanhf" "ff", Fmod "fmod" "ddd",
        Fmodf "fmodf" "fff", Hypot "hypot" "ddd", Hypotf "hypotf" "fff", Ldexp "ldexp" "ddi", Ldexpf "ldexpf" "ffi",
    }
    ReadsArguments {
        Strlen "strlen" "lr", Strnlen "strnlen" "lrl", Wcslen "wcslen" "lr", Strcmp "strcmp" "irr",
        Strncmp "strncmp" "irrl", Strchr "strchr" "pRi", Strrchr "strrchr" "pRi", Strstr "strstr" "pRr",
        Strpbrk "strpbrk" "pRr", Strspn "strspn" "lrr", Strcspn "strcspn" "lrr", Memcmp "memcmp" "irrl",
        Bcmp "bcmp" "irrl", Memchr "memchr" "pRil", Memrchr "memrchr" "pRil",
    }
    UsesArguments {
        Memcpy "memcpy" "pSrl", Memmove "memmove" "pSrl", Mempcpy "mempcpy" "pprl", Memset "memset" "pSil",
        Bzero "bzero" "vwl", Strcpy "strcpy" "pSr", Stpcpy "stpcpy" "ppr", Strncpy "strncpy" "pSrl",
        Strcat "strcat" "pSr", Strncat "strncat" "pSrl", Frexp "frexp" "ddw", Frexpf "frexpf" "ffw", Modf "modf" "ddw",
        Modff "modff" "ffw",
    }
    Reads {
        Strcasecmp "strcasecmp" "irr", Strncasecmp "strncasecmp" "irrl", Strcoll "strcoll" "irr", Getenv "getenv" "pr",
        Atoi "atoi" "ir", Atol "atol" "lr", Atoll "atoll" "lr", Atof "atof" "dr",
    }
    Plain {
        Printf "printf" "ir.", Fprintf "fprintf" "imr.", Sprintf "sprintf" "iwr.", Snprintf "snprintf" "iwlr.",
        Vprintf "vprintf" "irp", Vfprintf "vfprintf" "imrp", Vsnprintf "vsnprintf" "iwlrp", Sscanf "sscanf" "irr.",
        Puts "puts" "ir", Putchar "putchar" "ii", Fputs "fputs" "irm", Fputc "fputc" "iim", Putc "putc" "iim",
        Fwrite "fwrite" "lrllm", Fread "fread" "lmllm", Fgets "fgets" "ppim", Fgetc "fgetc" "im", Getc "getc" "im",
        Fflush "fflush" "im", Feof "feof" "im", Ferror "ferror" "im", Fseek "fseek" "imli", Ftell "ftell" "lm",
        Fopen "fopen" "prr", Strtol "strtol" "lRmi", Strtoul "strtoul" "lRmi", Strtoll "strtoll" "lRmi",
        Strtoull "strtoull" "lRmi", Strtod "strtod" "dRm", Strtof "strtof" "fRm", Strdup "strdup" "pr",
        MemcpyChk "__memcpy_chk" "ppRll", MemmoveChk "__memmove_chk" "ppRll", MemsetChk "__memset_chk" "ppill",
        StrcpyChk "__strcpy_chk" "ppRl",
    }
    Open { Read "read" "liml", Write "write" "lirl", CxaAtExit "__cxa_atexit" "ippp" }
    Allocates { Malloc "malloc" "pl", Calloc "calloc" "pll", AlignedAlloc "aligned_alloc" "pll" }
    Reallocates { Realloc "realloc" "ppl" }
    Frees { Free "free" "vm" }
    New { New "_Znwm" "pl", NewArray "_Znam" "pl" }
    Delete {
        Delete "_ZdlPv" "vp", DeleteArray "_ZdaPv" "vp", SizedDelete "_ZdlPvm" "vpl", SizedDeleteArray "_ZdaPvm" "vpl",
    }
}

/// The bits of `allockind`.
const ALLOCATES: u64 = 1;
const REALLOCATES: u64 = 2;
const FREES: u64 = 4;
const UNINITIALIZED: u64 = 8;
const ZEROED: u64 = 16;
/// In the low half of `allocsize`: there is no second factor.
const NO_COUNT: u64 = u32::MAX as u64;

impl Library {
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    /// The function that `global` is, going by its name and type.
    pub fn of_global(module: &Module, global: &Global) -> Option<Library> {
        let library = Library::from_name(global.name()).filter(|_| !global.linkage.is_local())?;
        library.has_type(module.types.as_function(global.value_type)?).then_some(library)
    }

    fn types(self) -> impl Iterator<Item = Type> {
        self.row().1.bytes().filter(|&letter| letter != b'.').map(|letter| match letter {
            b'v' => Type::VOID,
            b'i' => Type::I32,
            b'l' => Type::I64,
            b'f' => Type::F32,
            b'd' => Type::F64,
            _ => Type::PTR,
        })
    }

    fn is_variadic(self) -> bool {
        self.row().1.ends_with('.')
    }

    fn has_type(self, ty: &FunctionType) -> bool {
        ty.is_variadic == self.is_variadic() && self.types().eq([ty.result].iter().chain(&ty.parameters).copied())
    }

    /// What holds for every call.
    pub fn attributes(self) -> AttributeList {
        let parameters = self.row().1.bytes().skip(1).map(|letter| match letter {
            b'r' => vec![NO_CAPTURE, Attribute::flag(ReadOnly)],
            b'w' => vec![NO_CAPTURE, Attribute::flag(WriteOnly)],
            b'm' if self == Library::Free => vec![NO_CAPTURE, Attribute::flag(AllocPtr)],
            b'm' => vec![NO_CAPTURE],
            b'R' => vec![Attribute::flag(ReadOnly)],
            b'S' => vec![Attribute::flag(Returned)],
            b'p' if self == Library::Realloc => vec![Attribute::flag(AllocPtr)],
            _ => Vec::new(),
        });
        let is_fresh = matches!(self.row().2, Behaviour::Allocates | Behaviour::Reallocates) || self == Library::Strdup;
        AttributeList {
            function: AttributeSet::new(self.function_attributes()),
            result: AttributeSet::new(is_fresh.then(|| Attribute::flag(NoAlias)).into_iter().collect()),
            parameters: parameters.map(AttributeSet::new).collect(),
        }
    }

    fn function_attributes(self) -> Vec<Attribute> {
        let flags = |kinds: &[AttributeKind]| kinds.iter().map(|&kind| Attribute::flag(kind)).collect::<Vec<_>>();
        let memory = |effects: u64| Attribute::integer(Memory, effects);
        let tame = |effects: MemoryEffects| {
            [flags(&[NoUnwind, WillReturn, NoFree, NoSync, NoCallback]), vec![memory(effects.0)]].concat()
        };
        let heap = Region::Inaccessible.with(Effect::BOTH).0;
        let (errno, arguments) = (Region::Errno.with(Effect::WRITE).0, Region::Arguments.with(Effect::BOTH).0);
        let allocator = |kind, effects, size: Option<u64>| {
            let more =
                [memory(effects), Attribute::integer(AllocKind, kind), attributes::string("alloc-family", "malloc")];
            let size = size.map(|size| Attribute::integer(AllocSize, size));
            flags(&[NoUnwind, WillReturn]).into_iter().chain(more).chain(size).collect()
        };
        match self.row().2 {
            Behaviour::Pure => tame(MemoryEffects::NONE),
            Behaviour::Maths => tame(MemoryEffects(errno)),
            Behaviour::ReadsArguments => tame(Region::Arguments.with(Effect::READ)),
            Behaviour::UsesArguments => tame(MemoryEffects(arguments)),
            Behaviour::Reads => tame(MemoryEffects::READ),
            Behaviour::Plain => flags(&[NoUnwind, NoFree]),
            Behaviour::Open => flags(&[NoFree]),
            Behaviour::Allocates => match self {
                Library::Calloc => allocator(ALLOCATES | ZEROED, heap | errno, Some(1)),
                Library::Malloc => allocator(ALLOCATES | UNINITIALIZED, heap | errno, Some(NO_COUNT)),
                _ => allocator(ALLOCATES | UNINITIALIZED, heap | errno, Some(1 << 32 | NO_COUNT)),
            },
            Behaviour::Reallocates => allocator(REALLOCATES, heap | errno | arguments, Some(1 << 32 | NO_COUNT)),
            Behaviour::Frees => allocator(FREES, heap | arguments, None),
            Behaviour::New | Behaviour::Delete => Vec::new(),
        }
    }

    /// Adds a call. Ask [`View::may_call`] first.
    pub fn call(self, builder: &mut Builder, arguments: &[Value]) -> Value {
        let (module, types) = (builder.module, self.types().collect::<SmallVec<[Type; 6]>>());
        let site = CallSite::new(module.types.function(types[0], &types[1..], self.is_variadic()));
        let callee = builder.body.external(module, self.name());
        builder.call_with(
            CallSite { attributes: module.attributes.intern(self.attributes()), ..site },
            callee,
            arguments,
        )
    }
}

/// What fresh memory holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocation {
    Uninitialized,
    Zeroed,
    Unknown,
}

impl<'a> View<'a> {
    /// The library function that `value` calls or invokes, with the right types, unless `-fno-builtin` forbids.
    pub fn library_call(self, value: Value) -> Option<Library> {
        self.operation(value).call_site()?;
        let library = match *self.as_constant(self.callee(value))? {
            Constant::Global(global) => Library::of_global(self.module, &self.module.globals[global])?,
            Constant::External(name) => Library::from_name(name.as_bytes())?,
            _ => return None,
        };
        let (site, has) = (self.call_site(value), |kind| self.call_has(self.module, value, kind));
        let is_plain = site.convention == CallingConvention::C
            && site.bundles.is_empty()
            && library.has_type(self.module.types.as_function(site.function_type)?)
            && !(has(StrictFp) || self.is_must_tail_call(value));
        (is_plain && (has(Builtin) || !has(NoBuiltin) && self.allows(library))).then_some(library)
    }

    fn allows(self, library: Library) -> bool {
        let forbids = |attribute: &Attribute| match attribute {
            Attribute::String { key, .. } => key
                .strip_prefix(b"no-builtin")
                .is_some_and(|rest| rest == b"s" || rest.strip_prefix(b"-") == Some(library.name().as_bytes())),
            Attribute::Known(..) => false,
        };
        !self.attributes().function.as_slice().iter().any(forbids)
    }

    /// Whether a pass may add a call to `library`, or to an intrinsic that becomes one.
    pub fn may_call(self, library: Library) -> bool {
        let is_that =
            |id| id != self.function.function() && Library::of_global(self.module, &self.module.globals[id]).is_some();
        self.allows(library) && self.module.find_global(library.name()).is_none_or(is_that)
    }

    fn allocator_attribute(self, call: Value, kind: AttributeKind) -> Option<u64> {
        self.operation(call).call_site()?;
        let value = self.call_attributes(self.module, call).iter().find_map(|list| list.function.integer(kind))?;
        (self.call_has(self.module, call, Builtin) || !self.call_has(self.module, call, NoBuiltin)).then_some(value)
    }

    fn is_operator(self, call: Value, behaviour: Behaviour) -> bool {
        self.operation(call).call_site().is_some()
            && self.call_has(self.module, call, Builtin)
            && self.library_call(call).is_some_and(|library| library.row().2 == behaviour)
    }

    /// Whether `value` is a call that only allocates, and so may be left out together with what frees the memory.
    pub fn allocation(self, value: Value) -> Option<Allocation> {
        match self.allocator_attribute(value, AllocKind).filter(|kind| kind & ALLOCATES != 0) {
            Some(kind) if kind & UNINITIALIZED != 0 => Some(Allocation::Uninitialized),
            Some(kind) if kind & ZEROED != 0 => Some(Allocation::Zeroed),
            Some(_) => Some(Allocation::Unknown),
            None => self.is_operator(value, Behaviour::New).then_some(Allocation::Uninitialized),
        }
    }

    /// The constant size of what a call allocates.
    pub fn allocated_bytes(self, value: Value) -> Option<u64> {
        let packed = self.allocator_attribute(value, AllocSize)?;
        let factor = |index: u64| self.as_integer(*self.arguments_of(value).get(index as usize)?);
        let count = if packed & NO_COUNT == NO_COUNT { 1 } else { factor(packed & NO_COUNT)? };
        factor(packed >> 32)?.checked_mul(count)
    }

    /// Whether two calls go to one allocator. Only such a pair may be left out: `new` may count what `malloc` does not.
    pub fn is_same_allocator(self, one: Value, other: Value) -> bool {
        let family = |call: Value| {
            self.operation(call).call_site()?;
            let lists = self.call_attributes(self.module, call);
            lists.iter().find_map(|list| list.function.string("alloc-family")).or_else(|| {
                Some(match self.library_call(call)? {
                    Library::NewArray | Library::DeleteArray | Library::SizedDeleteArray => "_Znam",
                    _ => "_Znwm",
                })
            })
        };
        family(one).is_some() && family(one) == family(other)
    }

    /// The pointer that `value` frees, if it is a call that does nothing else.
    pub fn freed_pointer(self, value: Value) -> Option<Value> {
        let index = match self.allocator_attribute(value, AllocKind).filter(|kind| kind & FREES != 0) {
            Some(_) => (0..self.arguments_of(value).len()).find(|&index| self.argument_has(value, index, AllocPtr))?,
            None => self.is_operator(value, Behaviour::Delete).then_some(0)?,
        };
        Some(self.arguments_of(value)[index])
    }
}
