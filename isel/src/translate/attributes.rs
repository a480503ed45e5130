//! What a function's attributes ask of its code. One that would change the code and is not implemented is refused.

use llc_ir::{Align, AttachmentKind, Attribute, AttributeKind, AttributeSet, Body, Error, Module, Result};
use llc_machine_ir::records::PcSection;
use llc_machine_ir::{FunctionAttributes, MachineFunction};

const BY_KIND: [(AttributeKind, FunctionAttributes); 7] = [
    (AttributeKind::OptSize, FunctionAttributes::OPTIMIZE_FOR_SIZE),
    (AttributeKind::MinSize, FunctionAttributes::MINIMIZE_SIZE),
    (AttributeKind::Naked, FunctionAttributes::NAKED),
    (AttributeKind::NoRedZone, FunctionAttributes::NO_RED_ZONE),
    (AttributeKind::UwTable, FunctionAttributes::UNWIND_TABLE),
    (AttributeKind::AlignStack, FunctionAttributes::REALIGN_STACK),
    (AttributeKind::NoImplicitFloat, FunctionAttributes::NO_IMPLICIT_FLOAT),
];

const UNSUPPORTED_KINDS: [AttributeKind; 4] = [
    AttributeKind::ShadowCallStack,
    AttributeKind::SpeculativeLoadHardening,
    AttributeKind::FnRetThunkExtern,
    AttributeKind::PresplitCoroutine,
];

const USUAL_STACK_ALIGN: Align = Align::at_least(16);

pub(super) fn apply(module: &Module, body: &Body, function: &mut MachineFunction) -> Result<()> {
    let attributes = &module.attributes_of(body.function()).function;
    if let Some(kind) = UNSUPPORTED_KINDS.into_iter().find(|&kind| attributes.has(kind)) {
        return Err(Error::unsupported(format_args!("the attribute '{kind}'")));
    }
    let details = module.globals[body.function()].as_function();
    function.attributes = BY_KIND.into_iter().filter(|&(kind, _)| attributes.has(kind)).map(|(_, flag)| flag).collect();
    if !attributes.has(AttributeKind::NoUnwind) || details.is_some_and(|function| function.personality.is_some()) {
        function.attributes |= FunctionAttributes::UNWIND_TABLE;
    }
    if let Some(node) = body.function_attachment(AttachmentKind::PC_SECTIONS)
        && PcSection::of_node(module, body, node)?.iter().any(PcSection::wants_argument_size)
    {
        function.attributes |= FunctionAttributes::RECORDS_ARGUMENT_SIZE;
    }
    if let Some(align) = attributes.integer(AttributeKind::AlignStack).and_then(Align::from_bytes) {
        function.frame.reserve_outgoing(0, align);
    }
    // Either way the function aligns the stack by itself, and so suits callers and callees of both kinds.
    match module.integer_flag("override-stack-alignment").and_then(Align::from_bytes) {
        Some(align) if align < USUAL_STACK_ALIGN => function.attributes |= FunctionAttributes::REALIGN_STACK,
        Some(align) if align > USUAL_STACK_ALIGN => _ = function.frame.reserve_outgoing(0, align),
        _ => {}
    }
    // Their entries have 32 bits.
    if function.options.code_model.is_large() {
        function.attributes |= FunctionAttributes::NO_JUMP_TABLES;
    }
    if !attributes.has(AttributeKind::Naked) {
        function.attributes |= default_protection(module, attributes);
    }
    for attribute in attributes.as_slice() {
        if let Attribute::String { key, value } = attribute {
            function.attributes |= of_string(key, value)?;
        }
    }
    Ok(())
}

/// Before LLVM 19, the module's flags protected every function that did not say otherwise. Since LLVM 22 they have the
/// value 2, and only sum the functions up. The object claims the protection either way.
fn default_protection(module: &Module, attributes: &AttributeSet) -> FunctionAttributes {
    let is_set = |flag| module.integer_flag(flag) == Some(1);
    let is_default = |name| is_set(name) && attributes.string(name).is_none();
    let mut protection = FunctionAttributes::empty();
    protection.set(FunctionAttributes::MARK_BRANCH_TARGETS, is_default("branch-target-enforcement"));
    if is_default("sign-return-address") {
        protection |= FunctionAttributes::SIGN_SAVED_RETURN_ADDRESS;
        protection.set(FunctionAttributes::SIGN_RETURN_ADDRESS, is_set("sign-return-address-all"));
        protection.set(FunctionAttributes::SIGN_WITH_SECOND_KEY, is_set("sign-return-address-with-bkey"));
    }
    protection
}

fn of_string(key: &[u8], value: &[u8]) -> Result<FunctionAttributes> {
    match (key, value) {
        (b"stackrealign", _) => Ok(FunctionAttributes::REALIGN_STACK),
        (b"probe-stack", b"inline-asm") => Ok(FunctionAttributes::PROBE_STACK),
        (b"sign-return-address", b"non-leaf") => Ok(FunctionAttributes::SIGN_SAVED_RETURN_ADDRESS),
        (b"sign-return-address", b"all") => Ok(FunctionAttributes::SIGN_RETURN_ADDRESS),
        (b"branch-target-enforcement", b"" | b"true") => Ok(FunctionAttributes::MARK_BRANCH_TARGETS),
        (b"stack-probe-size", _) if is_below_page(value) => {
            Err(Error::unsupported("stack probes less than 4096 bytes apart"))
        }
        (b"no-jump-tables", b"true") => Ok(FunctionAttributes::NO_JUMP_TABLES),
        (b"disable-tail-calls", b"true") => Ok(FunctionAttributes::NO_TAIL_CALLS),
        (b"sign-return-address-key", b"b_key") => Ok(FunctionAttributes::SIGN_WITH_SECOND_KEY),
        (b"fentry-call", b"true") => Ok(FunctionAttributes::CALLS_ENTRY_HOOK),
        (b"function-instrument", b"xray-always") | (b"xray-instruction-threshold", _) => {
            Ok(FunctionAttributes::MAY_BE_TRACED)
        }
        (b"function-instrument", b"xray-never") | (b"zero-call-used-regs", b"skip") => Ok(FunctionAttributes::empty()),
        (b"use-soft-float", b"true")
        | (
            b"branch-protection-pauth-lr" | b"ptrauth-returns" | b"ptrauth-calls" | b"ptrauth-indirect-gotos",
            b"" | b"true",
        )
        | (
            b"probe-stack"
            | b"split-stack"
            | b"patchable-function"
            | b"function-instrument"
            | b"no_caller_saved_registers"
            | b"no_callee_saved_registers"
            | b"zero-call-used-regs",
            _,
        ) => Err(Error::unsupported(format_args!("the attribute '{}'", key.escape_ascii()))),
        _ => Ok(FunctionAttributes::empty()),
    }
}

/// Probes lie a page apart, which also serves a guard that is larger.
fn is_below_page(bytes: &[u8]) -> bool {
    str::from_utf8(bytes).ok().and_then(|bytes| bytes.parse::<u64>().ok()).is_some_and(|bytes| bytes < 4096)
}
