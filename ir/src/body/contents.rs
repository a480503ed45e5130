//! Which operations occur in a body, so that a pass with nothing to do costs one test.

use crate::{CallSite, Constant, Intrinsic, Opcode, Operation, TailKind, Type};

bitflags::bitflags! {
    /// What an opcode does not tell.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Features: u16 {
        /// A fence or any atomic access.
        const ATOMIC = 1 << 0;
        /// A value of fixed vector type.
        const VECTOR = 1 << 1;
        /// A value whose integers have more than 128 bits.
        const HUGE_INTEGER = 1 << 2;
        /// A value of compound type.
        const COMPOUND = 1 << 3;
        /// An operand that is itself a constant expression.
        const CONSTANT_EXPRESSION = 1 << 4;
        const INLINE_ASM = 1 << 5;
        const INTRINSIC = 1 << 6;
        /// A call to anything but an intrinsic.
        const PLAIN_CALL = 1 << 7;
        const MUST_TAIL = 1 << 8;
        const BUNDLES = 1 << 9;
        /// A pointer into an address space other than 0.
        const ADDRESS_SPACE = 1 << 10;
    }
}

const INTRINSIC_WORDS: usize = Intrinsic::ALL.len().div_ceil(64);

/// A set of opcodes, intrinsics and features. A pass builds the one that it cares about as a `const`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contents {
    opcodes: [u64; 2],
    intrinsics: [u64; INTRINSIC_WORDS],
    features: Features,
}

const fn insert(words: &mut [u64], bit: usize) {
    words[bit / 64] |= 1 << (bit % 64);
}

const fn contains(words: &[u64], bit: usize) -> bool {
    words[bit / 64] >> (bit % 64) & 1 != 0
}

impl Contents {
    pub const NONE: Contents =
        Contents { opcodes: [0; 2], intrinsics: [0; INTRINSIC_WORDS], features: Features::empty() };

    pub const fn with_opcodes(mut self, mut opcodes: &[Opcode]) -> Contents {
        while let [opcode, rest @ ..] = opcodes {
            insert(&mut self.opcodes, *opcode as usize);
            opcodes = rest;
        }
        self
    }

    pub const fn with_intrinsics(mut self, mut intrinsics: &[Intrinsic]) -> Contents {
        while let [intrinsic, rest @ ..] = intrinsics {
            insert(&mut self.intrinsics, *intrinsic as usize);
            intrinsics = rest;
        }
        self
    }

    pub const fn with_features(mut self, features: Features) -> Contents {
        self.features = self.features.union(features);
        self
    }

    pub const fn has(&self, opcode: Opcode) -> bool {
        contains(&self.opcodes, opcode as usize)
    }

    pub const fn has_intrinsic(&self, intrinsic: Intrinsic) -> bool {
        contains(&self.intrinsics, intrinsic as usize)
    }

    /// Whether any of `features` occurs.
    pub const fn has_feature(&self, features: Features) -> bool {
        self.features.intersects(features)
    }

    #[inline]
    pub fn intersects(&self, other: &Contents) -> bool {
        let overlap = |left: &[u64], right: &[u64]| left.iter().zip(right).any(|(left, right)| left & right != 0);
        self.has_feature(other.features)
            || overlap(&self.opcodes, &other.opcodes)
            || overlap(&self.intrinsics, &other.intrinsics)
    }

    #[inline]
    pub(super) fn note(&mut self, operation: Operation, ty: Type) {
        insert(&mut self.opcodes, operation.opcode() as usize);
        if operation.access().map_or(matches!(operation, Operation::Fence { .. }), |access| access.is_atomic()) {
            self.features |= Features::ATOMIC;
        }
        if ty.is_vector() {
            self.features |= Features::VECTOR;
        } else if ty.as_compound().is_some() {
            self.features |= Features::COMPOUND;
        } else if ty.is_pointer() && ty != Type::PTR {
            self.features |= Features::ADDRESS_SPACE;
        }
        if ty.element_bits() > 128 {
            self.features |= Features::HUGE_INTEGER;
        }
    }

    pub(super) fn note_constant(&mut self, constant: &Constant) {
        match constant {
            Constant::Expression(_) => self.features |= Features::CONSTANT_EXPRESSION,
            Constant::InlineAsm(_) => self.features |= Features::INLINE_ASM,
            Constant::Intrinsic(intrinsic) => self.note_intrinsic(*intrinsic),
            _ => {}
        }
    }

    fn note_intrinsic(&mut self, intrinsic: Intrinsic) {
        insert(&mut self.intrinsics, intrinsic as usize);
        self.features |= Features::INTRINSIC;
    }

    pub(super) fn note_call(&mut self, intrinsic: Option<Intrinsic>, site: &CallSite) {
        match intrinsic {
            Some(intrinsic) => self.note_intrinsic(intrinsic),
            None => self.features |= Features::PLAIN_CALL,
        }
        if site.tail == TailKind::MustTail {
            self.features |= Features::MUST_TAIL;
        }
        if !site.bundles.is_empty() {
            self.features |= Features::BUNDLES;
        }
    }
}
