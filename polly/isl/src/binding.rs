//! Finds isl's functions, and keeps to its rules of ownership.
//!
//! Every call goes through [`bind`], whose rows repeat the declarations of isl's headers. isl checks positions and
//! spaces itself and takes null for any object, so a call is sound if its row is right.

use std::ffi::{CStr, c_char, c_int, c_long, c_uint, c_ulong, c_void};
use std::fmt;
use std::rc::Rc;
use std::sync::OnceLock;

use libloading::Library;

/// The name that versions 0.23 to 0.27 share.
const LIBRARY: &str = "libisl.so.23";
/// Names another file.
const LIBRARY_VARIABLE: &str = "LLC_RS_ISL";

const ON_ERROR_CONTINUE: i32 = 1;
const ERROR_QUOTA: c_int = 6;

pub(crate) type Raw = *mut c_void;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    OverBudget,
    /// isl refused an operation, or its answer has no form here, as a number of more than 64 bits has none.
    Failed,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Error::OverBudget => "it takes more than the budget of isl operations",
            Error::Failed => "isl cannot work it out",
        })
    }
}

pub type Result<T> = std::result::Result<T, Error>;

fn library() -> &'static std::result::Result<Library, String> {
    static LOADED: OnceLock<std::result::Result<Library, String>> = OnceLock::new();
    LOADED.get_or_init(|| {
        let name = std::env::var_os(LIBRARY_VARIABLE).unwrap_or_else(|| LIBRARY.into());
        // SAFETY: neither isl nor GMP runs anything when it is loaded.
        let library = unsafe { Library::new(&name) }.map_err(|_| format!("cannot load '{}'", name.display()))?;
        // SAFETY: the address is not used. This is the youngest function that is called.
        let is_recent = unsafe { library.get::<Raw>(b"isl_set_dim_min_val\0".as_slice()) }.is_ok();
        is_recent.then_some(library).ok_or_else(|| format!("'{}' is not isl 0.23 or later", name.display()))
    })
}

/// Must have succeeded before a [`Context`] is made.
pub fn load() -> std::result::Result<(), String> {
    library().as_ref().map(drop).map_err(String::clone)
}

/// # Safety
/// `F` is the type of the function `name`.
pub(crate) unsafe fn find<F: Copy>(name: &str) -> F {
    let library = library().as_ref().expect("isl has been loaded");
    // SAFETY: the caller knows the type, and the library is never unloaded.
    *unsafe { library.get::<F>(name.as_bytes()) }.unwrap_or_else(|_| panic!("isl has no function {name}"))
}

/// Calls a function of isl, with each argument's C type.
macro_rules! call {
    ($symbol:expr, ($($argument:expr => $ty:ty),*) -> $result:ty) => {{
        type Function = unsafe extern "C" fn($($ty),*) -> $result;
        static FUNCTION: std::sync::OnceLock<Function> = std::sync::OnceLock::new();
        // SAFETY: see the module's description.
        unsafe { FUNCTION.get_or_init(|| $crate::binding::find($symbol))($($argument),*) }
    }};
}

/// Methods. `take` consumes the receiver and gives isl references of its own to the arguments; `lend` does the latter
/// only; `keep` does neither.
macro_rules! bind {
    ($owner:ident { $($(#[$note:meta])* $mode:ident $visible:vis fn $name:ident($($parameter:ident: $ty:ty),*)
        -> $result:ty = $symbol:ident;)* }) => {
        impl $owner {
            $(bind!(@$mode $(#[$note])* $visible $name [$($parameter: $ty),*] $result, $symbol);)*
        }
    };
    (@take $(#[$note:meta])* $visible:vis $name:ident [$($parameter:ident: $ty:ty),*] $result:ty, $symbol:ident) => {
        $(#[$note])* $visible fn $name(self, $($parameter: $ty),*) -> $result {
            let (receiver, context) = self.into_parts();
            bind!(@call $symbol, receiver, &context, given, [$($parameter: $ty),*] $result)
        }
    };
    (@lend $(#[$note:meta])* $visible:vis $name:ident [$($parameter:ident: $ty:ty),*] $result:ty, $symbol:ident) => {
        $(#[$note])* $visible fn $name(&self, $($parameter: $ty),*) -> $result {
            bind!(@call $symbol, self.raw(), self.context(), given, [$($parameter: $ty),*] $result)
        }
    };
    (@keep $(#[$note:meta])* $visible:vis $name:ident [$($parameter:ident: $ty:ty),*] $result:ty, $symbol:ident) => {
        $(#[$note])* $visible fn $name(&self, $($parameter: $ty),*) -> $result {
            bind!(@call $symbol, self.raw(), self.context(), kept, [$($parameter: $ty),*] $result)
        }
    };
    (@call $symbol:ident, $receiver:expr, $context:expr, $how:ident, [$($parameter:ident: $ty:ty),*] $result:ty) => {{
        use $crate::binding::{Outcome, Raw};
        let raw = $crate::binding::call!(stringify!($symbol), ($receiver => Raw
            $(, $crate::binding::Argument::$how($parameter) => <$ty as $crate::binding::Argument>::Raw)*)
            -> <$result as Outcome>::Raw);
        <$result as Outcome>::wrap(raw, $context)
    }};
}

/// Types that own one reference to an object of isl, or are empty.
macro_rules! objects {
    ($($(#[$note:meta])* $visible:vis $name:ident = $prefix:literal;)*) => {$(
        $(#[$note])*
        $visible struct $name {
            raw: $crate::binding::Raw,
            context: $crate::Context,
        }

        #[allow(dead_code, reason = "not every type has every kind of method")]
        impl $name {
            pub(crate) fn raw(&self) -> $crate::binding::Raw {
                self.raw
            }

            pub fn context(&self) -> &$crate::Context {
                &self.context
            }

            pub(crate) fn into_parts(mut self) -> ($crate::binding::Raw, $crate::Context) {
                (std::mem::replace(&mut self.raw, std::ptr::null_mut()), self.context.clone())
            }
        }

        impl Drop for $name {
            fn drop(&mut self) {
                use $crate::binding::{Raw, call};
                if !self.raw.is_null() {
                    call!(concat!($prefix, "_free"), (self.raw => Raw) -> Raw);
                }
            }
        }

        impl Clone for $name {
            fn clone(&self) -> $name {
                $name { raw: $crate::binding::Argument::given(self), context: self.context.clone() }
            }
        }

        impl $crate::binding::Argument for &$name {
            type Raw = $crate::binding::Raw;

            fn kept(self) -> Self::Raw {
                self.raw
            }

            fn given(self) -> Self::Raw {
                use $crate::binding::{Raw, call};
                call!(concat!($prefix, "_copy"), (self.raw => Raw) -> Raw)
            }
        }

        impl $crate::binding::Outcome for $name {
            type Raw = $crate::binding::Raw;

            fn wrap(raw: Self::Raw, context: &$crate::Context) -> $name {
                $name { raw, context: context.clone() }
            }
        }
    )*};
}

pub(crate) use {bind, call, objects};

pub(crate) trait Argument: Sized {
    type Raw;

    fn kept(self) -> Self::Raw;

    fn given(self) -> Self::Raw {
        self.kept()
    }
}

macro_rules! plain_arguments {
    ($($ty:ty => $raw:ty),*) => {$(
        impl Argument for $ty {
            type Raw = $raw;

            fn kept(self) -> $raw {
                self as $raw
            }
        }
    )*};
}

plain_arguments!(usize => c_uint, i32 => c_int, i64 => c_long, u64 => c_ulong, Dimension => c_int);

impl Argument for &CStr {
    type Raw = *const c_char;

    fn kept(self) -> *const c_char {
        self.as_ptr()
    }
}

pub(crate) trait Outcome {
    type Raw;

    fn wrap(raw: Self::Raw, context: &Context) -> Self;
}

impl Outcome for () {
    type Raw = ();

    fn wrap((): (), _: &Context) {}
}

impl Outcome for i64 {
    type Raw = c_long;

    fn wrap(raw: c_long, _: &Context) -> i64 {
        raw
    }
}

/// A size, or a member of an enumeration.
impl Outcome for Result<usize> {
    type Raw = c_int;

    fn wrap(raw: c_int, context: &Context) -> Self {
        context.check().and(usize::try_from(raw).map_err(|_| Error::Failed))
    }
}

impl Outcome for Result<bool> {
    type Raw = c_int;

    fn wrap(raw: c_int, context: &Context) -> Self {
        Result::<usize>::wrap(raw, context).map(|answer| answer > 0)
    }
}

/// A string that stays isl's.
impl Outcome for Result<String> {
    type Raw = *const c_char;

    fn wrap(raw: *const c_char, context: &Context) -> Self {
        // SAFETY: it is a C string, and its owner is alive.
        let text = (!raw.is_null()).then(|| unsafe { CStr::from_ptr(raw) }.to_string_lossy().into_owned());
        context.check().and(text.ok_or(Error::Failed))
    }
}

unsafe extern "C" {
    /// That of the process, like the `malloc` that isl calls. A search from isl would miss a preloaded allocator.
    fn free(pointer: *mut c_void);
}

/// The text of an object, which the caller must free.
impl Outcome for String {
    type Raw = *mut c_char;

    fn wrap(raw: *mut c_char, context: &Context) -> String {
        let text = Result::<String>::wrap(raw, context).unwrap_or_else(|_| "?".into());
        // SAFETY: it is null or comes from `malloc`, and is not used again.
        unsafe { free(raw.cast()) };
        text
    }
}

/// A kind of variable. Those of a set count as outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dimension {
    Constant,
    Parameter,
    In,
    Out,
    /// One that is existentially quantified.
    Local,
}

/// What objects that are used together share. It lives as long as any of them.
#[derive(Clone)]
pub struct Context(Rc<Owner>);

struct Owner(Raw);

impl Drop for Owner {
    fn drop(&mut self) {
        call!("isl_ctx_free", (self.0 => Raw) -> ());
    }
}

bind!(Context {
    keep fn on_error(action: i32) -> () = isl_options_set_on_error;
    keep fn set_budget(operations: u64) -> () = isl_ctx_set_max_operations;
    keep fn reset_error() -> () = isl_ctx_reset_error;
});

impl Context {
    /// isl counts allocations and pivots, so the same work has the same cost in each new context. A budget of zero is
    /// none.
    pub fn new(budget: u64) -> Context {
        let context = Context(Rc::new(Owner(call!("isl_ctx_alloc", () -> Raw))));
        assert!(!context.raw().is_null(), "there is memory for isl");
        context.on_error(ON_ERROR_CONTINUE);
        context.set_budget(budget);
        context
    }

    pub(crate) fn raw(&self) -> Raw {
        self.0.0
    }

    pub(crate) fn context(&self) -> &Context {
        self
    }

    /// Whether all has gone well so far.
    pub fn check(&self) -> Result<()> {
        match call!("isl_ctx_last_error", (self.raw() => Raw) -> c_int) {
            0 => Ok(()),
            ERROR_QUOTA => Err(Error::OverBudget),
            _ => Err(Error::Failed),
        }
    }

    /// Runs something that may fail without harm to what follows, unless it spends the budget.
    pub fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        self.check()?;
        match work() {
            Err(Error::Failed) => {
                self.reset_error();
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}
