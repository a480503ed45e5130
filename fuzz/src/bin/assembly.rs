//! Fuzzes the assembler: the input is the assembly of a module, and then a template of inline assembly.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let quoted: String = input.iter().map(|byte| format!("\\{byte:02X}")).collect();
    let globals = "@g = global i32 0\n@t = thread_local global i32 0\n";
    let module = format!("{globals}module asm \"{quoted}\"");
    llc_fuzz::compile_for_each_target(module.as_bytes(), |_| Vec::new());
    llc_fuzz::compile_for_each_target(module.as_bytes(), |_| vec!["-filetype=asm"]);

    let dialect = if input.len().is_multiple_of(2) { "" } else { "inteldialect" };
    let function = format!(
        "{globals}define i64 @f(i32 %n, ptr %p) {{\n\
           %r = call i64 asm sideeffect {dialect} \"{quoted}\", \"=r,r,*m,i,i\"(i32 %n, ptr elementtype(i64) %p, i32 8, ptr @f)\n\
           ret i64 %r\n\
         }}"
    );
    llc_fuzz::compile_for_each_target(function.as_bytes(), |_| vec!["-O0"]);
});
