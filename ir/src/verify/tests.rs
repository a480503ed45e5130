use crate::{Body, Result};

fn verify(text: &str) -> Result<()> {
    let module = crate::read(text.as_bytes())?;
    super::module(&module)?;
    let mut body = Body::default();
    module.definitions().try_for_each(|function| {
        module.load_body(function, &mut body)?;
        super::body(&module, &body)
    })
}

fn function(body: &str) -> String {
    format!(
        "define i32 @f(i1 %c, i32 %x, ptr %p, float %r, <4 x i32> %v) personality ptr @g {{\n{body}\n}}
         declare i32 @g()"
    )
}

/// In each text, `^` marks where the error must point.
#[track_caller]
fn assert_refused(cases: &[(&str, &str)], complete: impl Fn(&str) -> String) {
    for &(text, message) in cases {
        let marked = complete(text);
        let error = verify(&marked.replace('^', "")).expect_err(text);
        assert!(error.message().contains(message), "{text}\n{error}");
        assert_eq!(error.position().map(|position| position.0 as usize), marked.find('^'), "{text}\n{error}");
    }
}

#[test]
fn instructions_need_the_right_types() {
    let cases = [
        ("^%a = add float %r, %r", "does not apply to 'float'"),
        ("^%a = fneg i32 %x", "does not apply to 'i32'"),
        ("^%a = trunc i32 %x to i64", "cannot convert 'i32' to 'i64'"),
        ("^%a = zext <4 x i32> %v to <2 x i64>", "cannot convert"),
        ("^%a = bitcast ptr %p to i64", "cannot convert"),
        ("^%a = icmp eq float %r, %r", "does not apply"),
        ("^%a = select i32 %x, i32 1, i32 2", "the condition has type 'i32', not 'i1'"),
        ("^%a = load i32, i32 %x", "must be a pointer"),
        ("^%a = load atomic i24, ptr %p acquire, align 4", "cannot be atomic"),
        ("^store atomic i32 %x, ptr %p acquire, align 4", "cannot acquire"),
        ("^%a = atomicrmw fadd ptr %p, i32 %x seq_cst", "'fadd' does not apply"),
        ("^%a = alloca [9223372036854775807 x i64]", "too large"),
        ("^%a = getelementptr { i8, i8 }, ptr %p, i32 0, i32 2", "no member"),
        ("^%a = getelementptr { i8, i8 }, ptr %p, i32 0, i32 %x", "no member"),
        ("^%a = shufflevector <4 x i32> %v, <4 x i32> %v, <2 x i32> <i32 0, i32 8>", "pick lanes"),
        ("^%a = load <vscale x 4 x i32>, ptr %p", "a scalable vector is not supported"),
        ("^store i8 trunc (i1 ptrtoint (ptr @g to i1) to i8), ptr %p", "constant 'trunc'"),
    ];
    assert_refused(&cases, |text| function(&format!("{text}\nret i32 0")));
}

#[test]
fn calls_match_what_they_call() {
    let cases = [
        ("^call void %p(float signext %r)", "do not apply to 'float'"),
        ("^call void %p(i32 byval(i32) %x)", "'byval' does not apply"),
        ("^%a = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)", "argument 2 of 'llvm.ctlz' must be a constant"),
        ("^%a = call i32 @llvm.smax.i32(i32 %x)", "takes 2 arguments, not 1"),
        ("^%a = call i32 @llvm.sqrt.i32(i32 %x)", "the result of 'llvm.sqrt'"),
        ("^%a = call i8 @llvm.bswap.i8(i8 1)", "pairs of bytes"),
        ("^%a = call ptr @llvm.threadlocal.address.p0(ptr %p)", "must be a thread-local global"),
        ("^%a = call ptr @llvm.threadlocal.address.p0(ptr @g)", "must be a thread-local global"),
        ("^%a = call <2 x i32> @llvm.vector.extract(<4 x i32> %v, i64 4)", "has no part"),
        ("^%a = call i32 asm \"\", \"r\"(i32 %x)", "output constraints"),
        ("^call void asm \"\", \"r,r\"(i32 %x)", "more input constraints"),
        ("^%a = musttail call i32 @g()", "followed by a 'ret'"),
        ("^%a = musttail call i32 @g()\nret i32 %a\nrest:", "parameter types"),
    ];
    assert_refused(&cases, |text| function(&format!("{text}\nret i32 0")));
}

const INVOKE: &str = "%i = invoke i32 @g() to label %normal unwind label %pad";

#[test]
fn control_flow_is_consistent() {
    let cases = [
        ("^ret i64 0", "the returned value"),
        ("e: ^br label %e", "entry block"),
        ("^switch i32 %x, label %a [i32 1, label %a i32 1, label %a] a: ret i32 0", "same value"),
        ("^%a = add i32 %b, 1\n%b = add i32 1, 1\nret i32 %a", "'%b' is not defined on every path"),
        ("br label %l l: ^%a = add i32 %a, 1\nbr label %l", "'%a' is not defined"),
        ("br i1 %c, label %a, label %b a: %y = add i32 1, 1 br label %b b: ^ret i32 %y", "'%y' is not defined"),
        ("br i1 %c, label %a, label %b a: br label %b b: ^%y = phi i32 [1, %a] ret i32 %y", "2, not 1"),
        ("e: br label %b b: ^%y = phi i32 [1, %b] ret i32 %y", "not the predecessors"),
        ("e: br i1 %c, label %b, label %b b: ^%y = phi i32 [1, %e], [2, %e] ret i32 %y", "two values"),
        ("e: br label %b b: %z = add i32 1, 1 ^%y = phi i32 [1, %e] ret i32 %y", "only phis"),
        ("^INVOKE normal: ret i32 0 pad: ret i32 0", "must unwind to an exception pad"),
        ("^br label %pad pad: %l = landingpad i8 cleanup ret i32 0", "only unwinding"),
        ("INVOKE normal: ret i32 0 pad: %l = landingpad i8 cleanup ^ret i32 %i", "'%i' is not defined"),
        ("INVOKE pad: %l = landingpad i8 cleanup br label %normal normal: ^ret i32 %i", "'%i' is not defined"),
        ("e: INVOKE normal: ret i32 0 pad: ^%y = phi i32 [%i, %e] %l = landingpad i8 cleanup ret i32 0", "unwinds"),
    ];
    assert_refused(&cases, |text| function(&text.replace("INVOKE", INVOKE)));
}

#[test]
fn globals_are_consistent() {
    let cases = [
        ("^@a = alias i8, ptr @b\n@b = alias i8, ptr getelementptr (i8, ptr @a, i64 1)", "cycle"),
        ("^@a = alias i8, ptr @b\n@b = external global i8", "'@b', which is not defined"),
        ("^@a = common global i8 1", "must be zero"),
        ("^@a = global [9223372036854775807 x i64] zeroinitializer", "too large"),
        ("%t = type opaque\n^@a = global %t undef", "no size"),
        ("^@llvm.global_ctors = appending global [1 x i8] zeroinitializer", "must be an array of"),
        ("^@a = ifunc void (), ptr @b\n@b = global i8 0", "resolver"),
        ("declare void ^@f(ptr sret(i8), ptr sret(i8))", "only one parameter"),
        ("define void ^@llvm.trap() { ret void }", "cannot be defined"),
    ];
    assert_refused(&cases, str::to_owned);
}

#[test]
fn odd_but_valid_functions_pass() {
    for text in [
        "ret i32 0 dead: %a = add i32 %b, %a\n%b = add i32 %a, 1\nbr label %dead",
        "br label %b a: ret i32 %y b: %y = add i32 1, 1 br label %a",
        "e: br i1 %c, label %b, label %b dead: br label %b b: %y = phi i32 [1, %e], [%y, %dead], [1, %e] ret i32 %y",
        "INVOKE normal: %y = add i32 %i, 1 br label %normal pad: %l = landingpad i8 cleanup resume i8 %l",
        "e: INVOKE pad: %l = landingpad i8 cleanup br label %normal normal: %y = phi i32 [%i, %e], [0, %pad] ret i32 %y",
        "%a = getelementptr { i8, [2 x i8] }, ptr %p, <4 x i32> %v, <4 x i32> splat (i32 1), i8 9 ret i32 0",
        "%a = bitcast ptr %p to <1 x ptr> ret i32 0",
    ] {
        assert_eq!(verify(&function(&text.replace("INVOKE", INVOKE))), Ok(()), "{text}");
    }
}
