//! Calls to libatomic, for atomic operations that are too wide for the target or are misaligned.
//!
//! The library has a function for each size that takes values, which assumes natural alignment, and a general one that
//! takes a size and pointers to copies.

use llc_ir::{Access, AtomicOp, Builder, CastOp, Ordering, Type, Value};

/// The names of one function for 1, 2, 4, 8 and 16 bytes.
macro_rules! sized {
    ($name:literal) => {
        sized!($name, 1 2 4 8 16)
    };
    ($name:literal, $($bytes:literal)*) => {
        [$(concat!("__atomic_", $name, "_", $bytes)),*]
    };
}

/// An integer of type `ty` that is accessed through the library.
#[derive(Clone, Copy)]
pub struct Library {
    pub pointer: Value,
    pub access: Access,
    pub ty: Type,
}

impl Library {
    pub fn load(self, builder: &mut Builder) -> Value {
        if let Some(name) = self.pick(sized!("load")) {
            return self.call(builder, name, self.ty, &[], None);
        }
        let result = self.temporary(builder, None);
        self.call(builder, "__atomic_load", Type::VOID, &[result], None);
        self.read(builder, result)
    }

    pub fn store(self, builder: &mut Builder, value: Value) {
        let value = self.argument(builder, value);
        self.call(builder, self.pick(sized!("store")).unwrap_or("__atomic_store"), Type::VOID, &[value], None);
    }

    /// The old value, or `None` if the library has no such function.
    pub fn update(self, builder: &mut Builder, op: AtomicOp, operand: Value) -> Option<Value> {
        let names = match op {
            AtomicOp::Xchg => sized!("exchange"),
            AtomicOp::Add => sized!("fetch_add"),
            AtomicOp::Sub => sized!("fetch_sub"),
            AtomicOp::And => sized!("fetch_and"),
            AtomicOp::Or => sized!("fetch_or"),
            AtomicOp::Xor => sized!("fetch_xor"),
            AtomicOp::Nand => sized!("fetch_nand"),
            _ => return None,
        };
        let name = self.pick(names)?;
        let operand = self.argument(builder, operand);
        Some(self.call(builder, name, self.ty, &[operand], None))
    }

    /// The old value, and whether it was the one expected.
    pub fn compare_exchange(
        self,
        builder: &mut Builder,
        expected: Value,
        new: Value,
        failure: Ordering,
    ) -> (Value, Value) {
        let name = self.pick(sized!("compare_exchange")).unwrap_or("__atomic_compare_exchange");
        let arguments = [self.temporary(builder, Some(expected)), self.argument(builder, new)];
        let succeeded = self.call(builder, name, Type::I1, &arguments, Some(failure));
        (self.read(builder, arguments[0]), succeeded)
    }

    fn is_sized(self) -> bool {
        let bytes = u64::from(self.ty.bytes());
        bytes.is_power_of_two() && bytes <= 16 && self.access.align.bytes() >= bytes
    }

    fn pick(self, names: [&'static str; 5]) -> Option<&'static str> {
        self.is_sized().then(|| names[self.ty.bytes().ilog2() as usize])
    }

    /// `value` as the function takes it.
    fn argument(self, builder: &mut Builder, value: Value) -> Value {
        match self.is_sized() {
            true if self.ty.bits() < 32 => builder.cast(CastOp::ZExt, value, Type::I32),
            true => value,
            false => self.temporary(builder, Some(value)),
        }
    }

    fn temporary(self, builder: &mut Builder, contents: Option<Value>) -> Value {
        let align = builder.module.align_of(self.ty);
        let slot = builder.entry_alloca(self.ty, align);
        if let Some(value) = contents {
            builder.store(value, slot, Access::plain(align));
        }
        slot
    }

    fn read(self, builder: &mut Builder, temporary: Value) -> Value {
        builder.load(self.ty, temporary, Access::plain(builder.module.align_of(self.ty)))
    }

    /// Puts the size and the address before `values`, and the orderings behind them.
    fn call(
        self,
        builder: &mut Builder,
        name: &'static str,
        result: Type,
        values: &[Value],
        failure: Option<Ordering>,
    ) -> Value {
        let mut arguments = Vec::new();
        if !self.is_sized() {
            let size_type = Type::integer(builder.module.layout().pointer_bits(0));
            arguments.push(builder.body.integer(size_type, self.ty.bytes().into()));
        }
        arguments.push(builder.cast(CastOp::AddrSpaceCast, self.pointer, Type::PTR));
        arguments.extend(values);
        for ordering in std::iter::once(self.access.ordering).chain(failure) {
            arguments.push(builder.body.integer(Type::I32, memory_order(ordering)));
        }
        builder.call_external(name, result, &arguments)
    }
}

/// The value of C's `memory_order`.
fn memory_order(ordering: Ordering) -> u64 {
    match ordering {
        Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic => 0,
        Ordering::Acquire => 2,
        Ordering::Release => 3,
        Ordering::AcqRel => 4,
        Ordering::SeqCst => 5,
    }
}
