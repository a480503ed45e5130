//! The functions of `string.h`.

use llc_ir::{Access, Align, BinaryOp, CastOp, Flags, IntPredicate, Intrinsic, Operation, Type, Value};
use llc_opt_analysis::fold;
use llc_opt_analysis::simplify::Comparison;
use llc_opt_core::Library::{self, *};

use crate::instcombine::Combiner;

/// Longer constants are not compared or searched.
const MAX_BYTES: u64 = 1 << 12;

impl Combiner<'_> {
    pub(super) fn string(&self, pointer: Value) -> Option<Vec<u8>> {
        fold::string(self.view(), pointer)
    }

    /// Exactly so many bytes of a constant.
    fn bytes(&self, pointer: Value, count: Value) -> Option<Vec<u8>> {
        let count = self.function.as_integer(count).filter(|&count| count <= MAX_BYTES)? as usize;
        fold::bytes(self.view(), pointer, count).filter(|bytes| bytes.len() == count)
    }

    pub(super) fn length(&mut self, count: usize) -> Value {
        self.function.integer(Type::I64, count as u64)
    }

    fn make_bulk_access(&mut self, intrinsic: Intrinsic, destination: Value, source: Value, length: Value) -> Value {
        let is_volatile = self.function.boolean(false);
        self.make_intrinsic(intrinsic, Flags::empty(), Type::VOID, &[destination, source, length, is_volatile]);
        destination
    }

    pub(super) fn make_copy(&mut self, destination: Value, source: Value, count: usize) -> Value {
        let length = self.length(count);
        self.make_bulk_access(Intrinsic::Memcpy, destination, source, length)
    }

    fn make_advance(&mut self, pointer: Value, bytes: Value) -> Value {
        self.make(
            Operation::GetElementPtr { source: Type::I8 },
            Flags::INBOUNDS | Flags::NUSW,
            Type::PTR,
            &[pointer, bytes],
        )
    }

    /// The address of a byte of a string, or null.
    fn make_place(&mut self, start: Value, place: Option<usize>) -> Value {
        match place {
            Some(place) => self.make_offset(Flags::INBOUNDS | Flags::NUSW, start, place as i64),
            None => self.function.zero(Type::PTR),
        }
    }

    fn make_unaligned_load(&mut self, ty: Type, pointer: Value) -> Value {
        self.insert(Operation::Load(Access::plain(Align::ONE)), Flags::empty(), ty, &[pointer])
    }

    fn make_first_byte(&mut self, pointer: Value, ty: Type) -> Value {
        let byte = self.make_unaligned_load(Type::I8, pointer);
        self.make_cast(CastOp::ZExt, byte, ty)
    }

    fn is_only_tested_for_zero(&self, call: Value) -> bool {
        let tests = |it: Comparison| it.predicate.is_equality() && self.function.is_zero(it.right);
        self.function.users(call).all(|user| Comparison::of(self.function, user).is_some_and(tests))
    }

    pub(super) fn copying_call(&mut self, library: Library, arguments: &[Value]) -> Option<Value> {
        let number = |value| self.function.as_integer(value);
        let fits = |length, room| {
            number(room).is_some_and(|room| room == u64::MAX || number(length).is_some_and(|length| length <= room))
        };
        Some(match (library, arguments) {
            (MemcpyChk | MemmoveChk | MemsetChk, &[_, _, length, room]) if !fits(length, room) && length != room => {
                return None;
            }
            (Memcpy | MemcpyChk, &[to, from, length, ..]) => self.make_bulk_access(Intrinsic::Memcpy, to, from, length),
            (Memmove | MemmoveChk, &[to, from, length, ..]) => {
                self.make_bulk_access(Intrinsic::Memmove, to, from, length)
            }
            (Memset | MemsetChk, &[to, value, length, ..]) => {
                let byte = self.make_cast(CastOp::Trunc, value, Type::I8);
                self.make_bulk_access(Intrinsic::Memset, to, byte, length)
            }
            (Mempcpy, &[to, from, length]) => {
                self.make_bulk_access(Intrinsic::Memcpy, to, from, length);
                self.make_advance(to, length)
            }
            (Bzero, &[to, length]) => {
                let zero = self.function.zero(Type::I8);
                self.make_bulk_access(Intrinsic::Memset, to, zero, length)
            }
            (StrcpyChk, &[to, from, room]) if number(room) == Some(u64::MAX) => {
                self.make_library_call(Strcpy, &[to, from])?
            }
            (StrcpyChk, &[to, from, room]) => {
                let count = self
                    .string(from)
                    .map(|string| string.len() + 1)
                    .filter(|&count| number(room).is_some_and(|room| count as u64 <= room))?;
                self.make_copy(to, from, count)
            }
            (Strcpy | Stpcpy, &[to, from]) => {
                let count = self.string(from)?.len();
                self.make_copy(to, from, count + 1);
                self.make_place(to, Some(if library == Stpcpy { count } else { 0 }))
            }
            (Strncpy, &[to, from, length]) => {
                let (available, count) = (self.string(from)?.len() + 1, number(length)?);
                (count <= available as u64).then(|| self.make_copy(to, from, count as usize))?
            }
            (Strcat, &[to, from]) => {
                let count = self.string(from)?.len();
                let length = self.make_library_call(Strlen, &[to])?;
                let end = self.make_advance(to, length);
                self.make_copy(end, from, count + 1);
                to
            }
            _ => return None,
        })
    }

    pub(super) fn searching_call(&mut self, it: Value, library: Library, arguments: &[Value]) -> Option<Value> {
        let character = |value| Some(self.function.as_integer(value)? as u8);
        let (start, place) = match (library, arguments) {
            (Strlen, &[string]) => return self.string_length(it, string),
            (Strcmp | Strncmp | Memcmp | Bcmp, &[left, right, ..]) => {
                return self.comparison(it, library, left, right, arguments.get(2).copied());
            }
            (Strchr | Strrchr, &[start, wanted]) => match (character(wanted)?, self.string(start)) {
                (0, Some(string)) => (start, Some(string.len())),
                (0, None) => {
                    return self.make_library_call(Strlen, &[start]).map(|length| self.make_advance(start, length));
                }
                (wanted, string) if library == Strchr => (start, string?.iter().position(|&byte| byte == wanted)),
                (wanted, string) => (start, string?.iter().rposition(|&byte| byte == wanted)),
            },
            (Memchr, &[start, _, length]) if self.function.is_zero(length) => (start, None),
            (Memchr, &[start, wanted, length]) => {
                let wanted = character(wanted)?;
                (start, self.bytes(start, length)?.iter().position(|&byte| byte == wanted))
            }
            (Strstr, &[start, wanted]) => match (&self.string(wanted)?[..], self.string(start)) {
                ([], _) => (start, Some(0)),
                (wanted, Some(string)) => (start, string.windows(wanted.len()).position(|window| window == wanted)),
                (&[single], None) => {
                    let wanted = self.function.integer(Type::I32, single.into());
                    return self.make_library_call(Strchr, &[start, wanted]);
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(self.make_place(start, place))
    }

    fn string_length(&mut self, it: Value, string: Value) -> Option<Value> {
        if let Some(string) = self.string(string) {
            return Some(self.length(string.len()));
        }
        if self.function.operation(string) == Operation::Select
            && let [_, Some(first), Some(second)] = self.operands(string).map(|arm| self.string(arm))
        {
            let [first, second] = [first, second].map(|string| self.length(string.len()));
            return Some(self.make_select_like(string, first, second));
        }
        self.is_only_tested_for_zero(it).then(|| self.make_first_byte(string, Type::I64))
    }

    fn comparison(
        &mut self,
        it: Value,
        library: Library,
        left: Value,
        right: Value,
        length: Option<Value>,
    ) -> Option<Value> {
        let (count, is_string) = (
            length.map_or(Some(u64::MAX), |length| self.function.as_integer(length)),
            matches!(library, Strcmp | Strncmp),
        );
        if left == right || count == Some(0) {
            return Some(self.function.zero(Type::I32));
        }
        let contents = [left, right].map(|pointer| match is_string {
            true => Some(self.string(pointer)?.into_iter().take(count? as usize).collect()),
            false => self.bytes(pointer, length?),
        });
        if let [Some(first), Some(second)] = &contents {
            return Some(self.function.signed(Type::I32, first.cmp(second) as i64));
        }
        if count == Some(1) || is_string && contents.iter().flatten().any(Vec::is_empty) {
            let [first, second] = [left, right].map(|pointer| self.make_first_byte(pointer, Type::I32));
            return Some(self.make_binary(BinaryOp::Sub, Flags::NSW, first, second));
        }
        (!is_string && self.is_only_tested_for_zero(it)).then_some(())?;
        let Some(bytes @ (2 | 4 | 8)) = count else {
            return (library == Memcmp && self.has_bcmp())
                .then(|| self.make_library_call(Bcmp, &[left, right, length?]))?;
        };
        let [first, second] =
            [left, right].map(|pointer| self.make_unaligned_load(Type::integer(8 * bytes as u32), pointer));
        let differ = self.make_compare(IntPredicate::Ne, first, second);
        Some(self.make_cast(CastOp::ZExt, differ, Type::I32))
    }

    fn has_bcmp(&self) -> bool {
        self.module.triple.contains("linux") && !self.module.triple.contains("android")
    }
}
