//! Runs machine functions, to see that sequences, relocations and far branches do what they should.

use std::fs;

use llc_assembly_tests::run;
use llc_emit::{Context, Emitter, FileType, OutputFile};
use llc_ir::Body;
use llc_machine_ir::Operand::{Block, Imm};
use llc_machine_ir::{
    AssemblyOperand, AssemblyOperandKind, InlineAssembly, MachineFunction, Opcode, Operand, Point, Reference,
    RelocationModel, Symbol, SymbolRef, op,
};

use crate::condition::Condition;
use crate::frame::pseudos;
use crate::opcodes::*;
use crate::registers::{D, LINK, SP, V, X};
use crate::{AArch64, features, system};

const MODULE: &str = "
    @plain = hidden global i64 10
    @foreign = external global i64
    @first = hidden thread_local global i64 100
    @second = hidden thread_local global i64 1000
    define i64 @compute(i64) { unreachable }";

const MAIN: &str = r#"
    #include <stdio.h>
    long compute(long), foreign = 1;
    int main(void) { for (long x = 0; x < 4; x++) printf("%lx ", compute(x)); }"#;

struct Builder<'a> {
    function: MachineFunction,
    module: &'a llc_ir::Module,
    block: llc_ir::Block,
}

impl Builder<'_> {
    fn add(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.function.insert(Point::End(self.block), opcode, operands);
    }

    fn add_move(&mut self, opcode: Opcode, operands: &[Operand]) {
        let inst = self.function.insert(Point::End(self.block), opcode, operands);
        self.function[inst].bytes = 8;
        pseudos::expand(&mut self.function, inst);
    }

    fn add_assembly(&mut self, template: &str, operands: &[Operand]) {
        let describe = |(index, operand): (u16, &Operand)| match operand {
            Imm(_) => AssemblyOperand { index, kind: AssemblyOperandKind::Immediate },
            _ => AssemblyOperand { index, kind: AssemblyOperandKind::Register { bits: 64 } },
        };
        let described = (1..).zip(operands).map(describe).collect();
        let assembly =
            InlineAssembly { template: template.into(), is_intel_dialect: false, operands: described, position: None };
        let id = self.function.inline_assembly.push(assembly);
        self.add(op::INLINE_ASM, &[&[Imm(id.as_u32().into())], operands].concat());
    }

    fn symbol(&self, name: &str, reference: Reference) -> Operand {
        Operand::Symbol(SymbolRef::new(Symbol::Global(self.module.find_global(name).unwrap()), reference))
    }
}

/// What `compute` returns for 0 to 3, from its object and from its text, in a program or in a shared library.
fn results(is_shared: bool, build: impl Fn(&mut Builder)) -> Vec<String> {
    let module = llc_ir::read(MODULE.as_bytes()).unwrap();
    let outputs = [(FileType::Object, "compute.o"), (FileType::Assembly, "compute.s")];
    let result = |(file_type, name): (FileType, &str)| {
        let options = llc_machine_ir::Options { features: features::BASELINE, ..Default::default() };
        let mut function = MachineFunction::new(&AArch64, module.find_global("compute").unwrap(), options);
        let mut builder = Builder { block: function.new_block(), function, module: &module };
        build(&mut builder);

        let options = llc_emit::Options { file_type, relocation_model: RelocationModel::Pic, ..Default::default() };
        let context = Context::new(&module, &AArch64, options).unwrap();
        let (mut emitter, mut file) = (Emitter::new(&context), OutputFile::new(&context).unwrap());
        emitter.encode(&mut builder.function, &Body::default()).unwrap();
        file.append(emitter.finish(&builder.function, &Body::default()).unwrap()).unwrap();
        file.append(emitter.data().unwrap()).unwrap();

        let directory = tempfile::tempdir().unwrap();
        let run = |command: &str| run(directory.path(), &command.split(' ').collect::<Vec<_>>());
        fs::write(directory.path().join(name), file.finish().unwrap()).unwrap();
        fs::write(directory.path().join("main.c"), MAIN).unwrap();
        if is_shared {
            run(&format!("aarch64-linux-gnu-gcc -shared {name} -o library.so"))?;
        }
        run(&format!("aarch64-linux-gnu-gcc main.c ./{} -o main", if is_shared { "library.so" } else { name }))?;
        run("qemu-aarch64 -L /usr/aarch64-linux-gnu ./main")
    };
    outputs.into_iter().filter_map(result).collect()
}

#[test]
fn symbols_are_reached_in_every_model() {
    let [x0, x1, sum, thread] = [0, 1, 2, 3].map(|number| Operand::from(X[number]));
    for is_shared in [false, true] {
        let results = results(is_shared, |code| {
            let add_from = |code: &mut Builder, opcode, address: &[Operand]| {
                code.add(opcode, &[&[x1], address].concat());
                code.add(ADD_X, &[sum, sum, x1]);
            };
            let add_offset_of_second = |code: &mut Builder, base, reference| {
                code.add(ADD_HIGH_X, &[x0, base, code.symbol("second", reference)]);
                code.add(ADD_IMM_X, &[x0, x0, code.symbol("second", reference)]);
            };
            code.add(STR_PRE_X, &[SP.into(), LINK.into(), SP.into(), Imm(-16)]);
            code.add(MOV_X, &[sum, x0]);
            code.add(ADRP, &[x0, code.symbol("plain", Reference::Direct)]);
            add_from(code, LDR_X, &[x0, code.symbol("plain", Reference::Direct)]);
            for (name, reference) in [("plain", Reference::Direct), ("foreign", Reference::Got)] {
                code.add(ADDRESS, &[x0, code.symbol(name, reference)]);
                add_from(code, LDR_X, &[x0, Imm(0)]);
            }
            code.add(MRS_PURE, &[thread, Imm(system::THREAD_POINTER)]);
            code.add(TLS_DESCRIPTOR_CALL, &[code.symbol("first", Reference::TlsGeneralDynamic)]);
            add_from(code, LDR_INDEX_X, &[thread, x0, Imm(0)]);
            code.add(TLS_DESCRIPTOR_CALL, &[code.symbol("second", Reference::TlsGeneralDynamic)]);
            add_from(code, LDR_INDEX_X, &[thread, x0, Imm(0)]);
            code.add(ADDRESS, &[x0, code.symbol("first", Reference::TlsInitialExec)]);
            add_from(code, LDR_INDEX_X, &[thread, x0, Imm(0)]);
            if !is_shared {
                add_offset_of_second(code, thread, Reference::TlsLocalExec);
                add_from(code, LDR_X, &[x0, Imm(0)]);
            }
            code.add(MOV_X, &[x0, sum]);
            code.add(LDR_POST_X, &[LINK.into(), SP.into(), SP.into(), Imm(16)]);
            code.add(RET, &[]);
        });
        let expected: String = (0..4).map(|x| format!("{:x} ", x + if is_shared { 1221 } else { 2221 })).collect();
        results.iter().for_each(|result| assert_eq!(*result, expected));
    }
}

#[test]
fn branches_reach_over_any_distance() {
    let x0 = Operand::from(X[0]);
    let results = results(false, |code| {
        let [near, filler, zero, far, one, huge, two] = [(); 7].map(|()| code.function.new_block());
        let leave = |code: &mut Builder, block, opcode, number: u64| {
            code.block = block;
            code.add(opcode, &[x0, Imm(number as i64)]);
            code.add(RET, &[]);
        };
        code.add(CBZ_X, &[x0, Block(zero)]);
        code.add(TBZ_X, &[x0, Imm(1), Block(one)]);
        code.add(CMP_IMM_X, &[x0, Imm(2)]);
        code.add(B_IF, &[Condition::Equal.into(), Block(two)]);
        code.add(op::JUMP, &[Block(far)]);
        leave(code, near, CONSTANT_X, 0x1234_5678_9abc_def0);
        code.block = filler;
        (0..9000).for_each(|_| code.add(BRK, &[Imm(1)]));
        leave(code, zero, CONSTANT_W, 0xffff_ffff_8765_4321);
        code.block = far;
        code.add(TBNZ_W, &[x0, Imm(0), Block(near)]);
        code.add(BRK, &[Imm(2)]);
        leave(code, one, CONSTANT_X, 0xaaaa_aaaa_aaaa_aaab);
        code.block = huge;
        code.add_assembly(".space 1 << 20", &[]);
        leave(code, two, CONSTANT_X, 0xffff_1234_ffff_5678);
    });
    let expected = "87654321 aaaaaaaaaaaaaaab ffff1234ffff5678 123456789abcdef0 ";
    results.iter().for_each(|result| assert_eq!(result, expected));
}

#[test]
fn values_pass_through_moves_and_inline_assembly() {
    let (x0, sp, first, second) = (Operand::from(X[0]), SP.into(), V[1].into(), D[2].into());
    let results = results(false, |code| {
        code.add(SUB_IMM_X, &[sp, sp, Imm(16)]);
        code.add_move(op::SPILL, &[sp, Imm(8), x0]);
        code.add_move(op::RELOAD, &[first, sp, Imm(8)]);
        code.add_move(op::COPY, &[second, first]);
        code.add_assembly(
            "shl ${1:d}, ${1:d}, $2; mov $0, $1.d[0]; orn ${0:w}, ${3:w}, ${0:w}",
            &[x0, second, Imm(4), Imm(0)],
        );
        code.add(ADD_IMM_X, &[sp, sp, Imm(16)]);
        code.add(RET, &[]);
    });
    results.iter().for_each(|result| assert_eq!(result, "ffffffff ffffffef ffffffdf ffffffcf "));
}
