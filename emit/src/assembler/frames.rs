//! The `.cfi_*` directives.

use llc_ir::{Error, Result};

use super::Parser;
use super::lexer::Token;
use crate::Label;
use crate::stream::Item;
use crate::unwind::{Cfi, OMITTED, TOGGLE_SIGNED_RETURN_ADDRESS, pointer_format};

pub(super) fn directive(name: &str, parser: &mut Parser) -> Result<bool> {
    let Some(name) = name.strip_prefix(".cfi_") else { return Ok(false) };
    let cfi = match name {
        "startproc" => Cfi::Start { is_simple: parser.peek() == Token::Name("simple") && parser.name().is_ok() },
        "endproc" => Cfi::End,
        "personality" | "lsda" => match pointer(parser)? {
            Some((encoding, label)) if name == "lsda" => Cfi::Lsda(encoding, label),
            Some((encoding, label)) => Cfi::Personality(encoding, label),
            None => return Ok(true),
        },
        "b_key_frame" => Cfi::SecondKey,
        "signal_frame" => Cfi::SignalFrame,
        "return_column" => Cfi::ReturnColumn(register(parser)?),
        "def_cfa" => Cfi::Frame(first_register(parser)?, parser.number()?),
        "def_cfa_register" => Cfi::FrameRegister(register(parser)?),
        "def_cfa_offset" => Cfi::FrameOffset(parser.number()?),
        "adjust_cfa_offset" => Cfi::AdjustFrameOffset(parser.number()?),
        "offset" => Cfi::Saved(first_register(parser)?, parser.number()?),
        "rel_offset" => Cfi::SavedFromBase(first_register(parser)?, parser.number()?),
        "register" => Cfi::SavedInRegister(first_register(parser)?, register(parser)?),
        "negate_ra_state" | "window_save" => Cfi::Escape(TOGGLE_SIGNED_RETURN_ADDRESS),
        "remember_state" => Cfi::RememberState,
        "restore_state" => Cfi::RestoreState,
        "restore" => return add_each(parser, |parser| register(parser).map(Cfi::Restore)),
        "undefined" => return add_each(parser, |parser| register(parser).map(Cfi::Undefined)),
        "same_value" => return add_each(parser, |parser| register(parser).map(Cfi::SameValue)),
        "escape" => return add_each(parser, |parser| Ok(Cfi::Escape(parser.number()? as u8))),
        // The table always goes in `.eh_frame`, which debuggers read too.
        "sections" => return parser.list(|parser| parser.name().map(drop)).map(|()| true),
        _ => return Ok(false),
    };
    add(parser, cfi).map(|()| true)
}

fn add_each(parser: &mut Parser, read: fn(&mut Parser) -> Result<Cfi>) -> Result<bool> {
    parser.list(|parser| read(parser).and_then(|cfi| add(parser, cfi))).map(|()| true)
}

fn add(parser: &mut Parser, cfi: Cfi) -> Result<()> {
    match (cfi, parser.stream.is_in_frame()) {
        (Cfi::Start { .. }, true) => return Err(Error::new("the entry before this one has no '.cfi_endproc'")),
        (Cfi::Start { .. }, false) | (_, true) => parser.stream.push(Item::Cfi(cfi)),
        // Inline assembly cannot know that its function has no unwind table.
        _ if parser.scope.is_inline => {}
        _ => return Err(Error::new("the directive must follow '.cfi_startproc'")),
    }
    Ok(())
}

fn pointer(parser: &mut Parser) -> Result<Option<(u8, Label)>> {
    let encoding = parser.number_as()?;
    if encoding == OMITTED {
        return Ok(None);
    }
    pointer_format(encoding).ok_or_else(|| Error::unsupported(format_args!("the pointer encoding {encoding:#x}")))?;
    parser.expect(b',')?;
    let value = parser.expression()?;
    let label = value.plus.filter(|&label| value == label.into()).ok_or_else(|| Error::new("expected a symbol"))?;
    Ok(Some((encoding, label)))
}

fn first_register(parser: &mut Parser) -> Result<u16> {
    let register = register(parser)?;
    parser.expect(b',').map(|()| register)
}

fn register(parser: &mut Parser) -> Result<u16> {
    let info = parser.stream.context().info;
    for byte in info.register_prefix.bytes() {
        parser.eat(byte);
    }
    match parser.peek() {
        Token::Name(name) if parser.scope.variable(name.as_bytes()).is_none() => {
            parser.advance();
            let known = info.dwarf_registers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
            known
                .map(|&(_, number)| number)
                .ok_or_else(|| Error::new(format!("'{name}' is no register of unwind tables")))
        }
        _ => parser.number_as(),
    }
}
