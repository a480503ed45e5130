//! Output whose format is trivial. The simpler functions return something else, so most of this needs an unused result.

use llc_ir::{Constant, Type, Value};
use llc_opt_core::Library::{self, *};

use crate::instcombine::Combiner;

impl Combiner<'_> {
    pub(super) fn output_call(&mut self, it: Value, library: Library, arguments: &[Value]) -> Option<Value> {
        match (library, arguments) {
            (Sprintf, &[buffer, format, ref rest @ ..]) => self.print_to_buffer(it, buffer, None, format, rest),
            (Snprintf, &[buffer, room, format, ref rest @ ..]) => {
                self.print_to_buffer(it, buffer, Some(self.function.as_integer(room)?), format, rest)
            }
            _ if self.function.is_used(it) => None,
            (Printf, &[format, ref rest @ ..]) => match (&self.string(format)?[..], rest) {
                (b"%c", &[character]) if self.function.ty(character) == Type::I32 => {
                    self.make_library_call(Putchar, rest)
                }
                (b"%s\n", &[string]) if self.function.ty(string) == Type::PTR => self.make_library_call(Puts, rest),
                (b"%s", &[string]) => self.print_text(it, &self.string(string)?),
                (text, _) => (!text.contains(&b'%')).then(|| self.print_text(it, text))?,
            },
            (Puts, &[string]) => self.string(string)?.is_empty().then(|| self.print_text(it, b"\n"))?,
            (Fprintf, &[stream, format, ref rest @ ..]) => match (&self.string(format)?[..], rest) {
                (b"%c", &[character]) if self.function.ty(character) == Type::I32 => {
                    self.make_library_call(Fputc, &[character, stream])
                }
                (b"%s", &[string]) if self.function.ty(string) == Type::PTR => {
                    self.make_library_call(Fputs, &[string, stream])
                }
                (text, _) => (!text.contains(&b'%')).then(|| self.write_text(it, text, format, stream))?,
            },
            (Fputs, &[string, stream]) if !self.view().optimizes_for_size() => {
                self.write_text(it, &self.string(string)?, string, stream)
            }
            (Fwrite, &[_, size, count, _]) => {
                (self.function.is_zero(size) || self.function.is_zero(count)).then_some(it)
            }
            _ => None,
        }
    }

    fn print_text(&mut self, it: Value, text: &[u8]) -> Option<Value> {
        match *text {
            [] => Some(it),
            [character] => {
                let character = self.function.integer(Type::I32, character.into());
                self.make_library_call(Putchar, &[character])
            }
            [ref line @ .., b'\n'] if self.view().may_call(Puts) => {
                let ty = self.module.types.array(Type::I8, text.len() as u64);
                let content = self.function.constants_mut().intern(ty, Constant::Data([line, &[0]].concat().into()));
                let line = self.function.constant(Type::PTR, Constant::Literal(content));
                self.make_library_call(Puts, &[line])
            }
            _ => None,
        }
    }

    fn write_text(&mut self, it: Value, text: &[u8], string: Value, stream: Value) -> Option<Value> {
        match *text {
            [] => Some(it),
            [character] => {
                let character = self.function.integer(Type::I32, character.into());
                self.make_library_call(Fputc, &[character, stream])
            }
            _ => {
                let (size, count) = (self.length(text.len()), self.length(1));
                self.make_library_call(Fwrite, &[string, size, count, stream])
            }
        }
    }

    fn print_to_buffer(
        &mut self,
        it: Value,
        buffer: Value,
        room: Option<u64>,
        format: Value,
        rest: &[Value],
    ) -> Option<Value> {
        let source = match (&self.string(format)?[..], rest) {
            (b"%s", &[string]) if self.function.ty(string) == Type::PTR => string,
            (text, _) => (!text.contains(&b'%')).then_some(format)?,
        };
        let Some(text) = self.string(source) else {
            return (room.is_none() && !self.function.is_used(it))
                .then(|| self.make_library_call(Strcpy, &[buffer, source]))?;
        };
        room.is_none_or(|room| room > text.len() as u64).then_some(())?;
        self.make_copy(buffer, source, text.len() + 1);
        Some(self.function.integer(Type::I32, text.len() as u64))
    }
}
