//! Bodies as an optimizer leaves them, which no input file can give.

use llc_ir::{Body, Module, Type, Value, print};

fn load(bytes: &[u8]) -> (Module, Vec<Body>) {
    let module = llc_ir::read(bytes).unwrap();
    let load_body = |function| {
        let mut body = Body::default();
        module.load_body(function, &mut body).unwrap();
        body
    };
    let bodies = module.definitions().map(load_body).collect();
    (module, bodies)
}

fn write(module: &Module, bodies: &[Body]) -> llc_ir::Result<Vec<u8>> {
    llc_bitcode::write(module, &bodies.iter().collect::<Vec<_>>(), 1)
}

fn text_after_writing(module: &Module, bodies: &[Body]) -> String {
    print::module(&llc_ir::read(write(module, bodies).unwrap()).unwrap()).unwrap()
}

fn named(body: &Body, name: &str) -> Value {
    body.values().find(|&value| body.name(value) == name.as_bytes()).unwrap()
}

#[test]
fn records_of_removed_instructions_name_poison() {
    let (module, mut bodies) = load(
        b"define void @f(i7 %a) {
            %gone = zext i7 %a to i9
            #dbg_value(i9 %gone, !0, !DIExpression(), !1)
            #dbg_value(!DIArgList(i7 %a, i9 %gone), !0, !DIExpression(), !1)
            ret void
          }
          !0 = !DILocalVariable(scope: !2)
          !1 = !DILocation(scope: !2)
          !2 = distinct !DISubprogram()",
    );
    let gone = named(&bodies[0], "gone");
    bodies[0].remove(gone);
    let text = text_after_writing(&module, &bodies);
    assert!(text.contains("#dbg_value(i9 poison,") && text.contains("!DIArgList(i7 %a, i9 poison)"), "{text}");
}

#[test]
fn the_address_of_a_removed_block_is_not_null() {
    let (module, mut bodies) = load(
        b"@table = global [2 x ptr] [ptr blockaddress(@f, %gone), ptr blockaddress(@f, %kept)]
          define void @f() { ret void  gone: ret void  kept: ret void }",
    );
    let gone = bodies[0].blocks().nth(1).unwrap();
    bodies[0].remove_block(gone);
    let text = text_after_writing(&module, &bodies);
    assert!(text.contains("[ptr inttoptr (i32 1 to ptr), ptr blockaddress(@f, %kept)]"), "{text}");
}

#[test]
fn a_use_of_a_removed_instruction_is_an_error() {
    let (module, mut bodies) = load(b"define i8 @f(i8 %a) { %gone = add i8 %a, 1  ret i8 %gone }");
    let gone = named(&bodies[0], "gone");
    bodies[0].remove(gone);
    assert!(write(&module, &bodies).unwrap_err().message().contains("not in the function"));
    assert!(write(&module, &[]).unwrap_err().message().contains("has no body"));
}

#[test]
fn what_is_unused_leaves_no_trace() {
    let (module, bodies) = load(b"define i8 @f() { ret i8 2 }");
    let (other, mut edited) = load(
        b"%unused = type { i3 }
          $unused = comdat any
          define i8 @f() { %gone = call i5 inttoptr (i6 1 to ptr)(%unused poison) cold, !note !0  ret i8 2 }
          !0 = !{!\"unused\", i4 1}",
    );
    let gone = named(&edited[0], "gone");
    edited[0].remove(gone);
    edited[0].integer(Type::I64, 9);
    assert_eq!(write(&module, &bodies), write(&other, &edited));
}

#[test]
fn bytes_depend_neither_on_threads_nor_on_the_order_of_loading() {
    let function = |number| {
        let call = format!("call void @f0([{number} x i8] poison) \"key{number}\", !kind{number} !{{i32 {number}}}\n");
        format!("define void @f{number}() {{\n{}ret void }}\n", call.repeat(500))
    };
    let text: String = (0..80).map(function).collect();
    let (module, bodies) = load(text.as_bytes());
    let other = llc_ir::read(text.as_bytes()).unwrap();
    let mut backwards = vec![Body::default(); bodies.len()];
    for (body, original) in backwards.iter_mut().zip(bodies.iter().rev()) {
        other.load_body(original.function(), body).unwrap();
    }
    assert!(write(&module, &bodies) == llc_bitcode::write(&other, &backwards.iter().collect::<Vec<_>>(), 3));
}
