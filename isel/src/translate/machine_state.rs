//! The intrinsics that reach the stack, the frame, named registers and the floating-point environment.

use llc_ir::{Error, Intrinsic, Result, Value};
use llc_machine_ir::{AccessFlags, Align, Leaf, MemoryAccess, Operand, PhysReg, SlotKind, Type, VReg, op};
use smallvec::smallvec;

use super::Translator;
use crate::Results;
use crate::call::incoming_slot;

const WORD: MemoryAccess = MemoryAccess::unknown(8, Align::at_least(8));

/// No C library has a larger `fenv_t`.
const ENVIRONMENT_BYTES: u32 = 32;

impl Translator<'_> {
    /// The intrinsics on the stack and other machine state that are the same for all targets.
    pub(super) fn machine_intrinsic(&mut self, intrinsic: Intrinsic, operands: &[VReg]) -> Result<Option<Results>> {
        let builder = &mut self.builder;
        let registers = builder.function.registers;
        let number = |index: usize| builder.function.constant(operands[index]).unwrap_or(0);
        match intrinsic {
            Intrinsic::Trap => _ = builder.emit(op::TRAP, &[]),
            Intrinsic::DebugTrap => _ = builder.emit(op::DEBUG_TRAP, &[]),
            Intrinsic::UbsanTrap => {
                let kind = Operand::Imm(number(0));
                builder.emit(op::SANITIZER_TRAP, &[kind]);
            }
            Intrinsic::Prefetch => {
                let hints = [1, 2, 3].map(|index| Operand::Imm(number(index)));
                builder.emit(op::PREFETCH, &[operands[0].into(), hints[0], hints[1], hints[2]]);
            }
            Intrinsic::StackSave | Intrinsic::StackAddress => {
                return Ok(Some(smallvec![self.read_register(registers.stack_pointer)]));
            }
            Intrinsic::StackRestore => self.write_register(registers.stack_pointer, operands[0]),
            Intrinsic::GetDynamicAreaOffset => return Ok(Some(smallvec![self.dynamic_area_offset()])),
            // Zero is what a target without such a counter gives.
            Intrinsic::ReadSteadyCounter => return Ok(Some(smallvec![builder.constant(Type::I64, 0)])),
            Intrinsic::FrameAddress => {
                let depth = number(0);
                return Ok(Some(smallvec![self.frame_address(depth)?]));
            }
            Intrinsic::ReturnAddress if number(0) != 0 => {
                let depth = number(0);
                let frame = self.frame_address(depth)?;
                let address = self.builder.offset(frame, 8);
                let saved = self.builder.load(Type::I64, address, WORD);
                return Ok(Some(smallvec![self.target.plain_return_address(&mut self.builder, saved)]));
            }
            Intrinsic::EhDwarfCfa => {
                let first_argument = incoming_slot(builder, 0, 0, false);
                let (start, offset) =
                    (builder.slot_address(first_argument, 0), builder.resize(op::SEXT, Type::I64, operands[0]));
                return Ok(Some(smallvec![builder.add(start, offset)]));
            }
            Intrinsic::EhUnwindInit => builder.function.frame.saves_all_registers = true,
            Intrinsic::StackProtector => {
                let Some(Leaf::Slot(slot, 0)) = builder.function.leaf(operands[1]) else {
                    return Err(Error::new("'llvm.stackprotector' needs an 'alloca' of the entry block"));
                };
                builder.function.frame.slots[slot].kind = SlotKind::Canary;
                let access = MemoryAccess { flags: AccessFlags::VOLATILE, ..builder.function.slot_access(slot, 0, 8) };
                builder.store(operands[0], operands[1], access);
            }
            Intrinsic::VaStart => self.start_variadic_list(operands[0])?,
            Intrinsic::VaCopy => self.copy_variadic_list(operands[0], operands[1]),
            _ => return Ok(None),
        }
        Ok(Some(Results::new()))
    }

    fn read_register(&mut self, register: PhysReg) -> VReg {
        self.builder.function.frame.needs_frame_pointer |= register == self.builder.function.registers.frame_pointer;
        self.builder.value(op::READ_REGISTER, Type::I64, &[register.into()])
    }

    fn write_register(&mut self, register: PhysReg, value: VReg) {
        self.builder.function.frame.has_dynamic_size = true;
        self.builder.emit(op::WRITE_REGISTER, &[Operand::def(register), value.into()]);
    }

    /// The outgoing arguments lie between the stack pointer and the latest allocation, and their size is not known yet.
    fn dynamic_area_offset(&mut self) -> VReg {
        self.builder.function.frame.has_dynamic_size = true;
        let nothing = self.builder.constant(Type::I64, 0);
        let area = self.builder.value(op::DYNAMIC_ALLOCA, Type::I64, &[nothing.into(), Operand::Imm(1)]);
        let stack_pointer = self.read_register(self.builder.function.registers.stack_pointer);
        self.builder.sub(area, stack_pointer)
    }

    /// Each frame starts with a pointer to that of its caller.
    fn frame_address(&mut self, depth: i64) -> Result<VReg> {
        const MAX_DEPTH: i64 = 0xffff;
        if !(0..=MAX_DEPTH).contains(&depth) {
            return Err(Error::unsupported(format_args!("a frame more than {MAX_DEPTH} calls up")));
        }
        let own = self.read_register(self.builder.function.registers.frame_pointer);
        Ok((0..depth).fold(own, |frame, _| self.builder.load(Type::I64, frame, WORD)))
    }

    /// A system register or a global register variable, which only the stack and frame pointers can be.
    pub(super) fn named_register(&mut self, call: Value, arguments: &[Value]) -> Result<Results> {
        let (metadata, registers) = (self.body.metadata(self.module), self.builder.function.registers);
        let name = match self.body.as_constant(arguments[0]) {
            Some(&llc_ir::Constant::Metadata(node)) => {
                metadata.operands(node).first().and_then(|&name| metadata.string(name))
            }
            _ => None,
        };
        let name = String::from_utf8_lossy(name.unwrap_or_default());
        let name = name.trim_end_matches('\0');
        let written = arguments.get(1).map(|&value| self.one(value)).transpose()?;
        let written = written.map(|value| self.builder.resize(op::ZEXT, Type::I64, value));
        let is_pointer = |it: &PhysReg| [registers.stack_pointer, registers.frame_pointer].contains(it);
        let words = match (self.target.register_named(name).filter(is_pointer), written) {
            (Some(register), None) => smallvec![self.read_register(register)],
            (Some(register), Some(value)) => {
                self.write_register(register, value);
                Results::new()
            }
            (None, _) => (self.type_of(*arguments.get(1).unwrap_or(&call))?.bits() <= 64)
                .then(|| self.target.access_system_register(&mut self.builder, name, written))
                .flatten()
                .ok_or_else(|| Error::unsupported(format_args!("access to the register '{name}'")))?,
        };
        words.into_iter().map(|word| Ok(self.builder.resize(op::ZEXT, self.type_of(call)?, word))).collect()
    }

    /// The environment and its modes are whatever the C library says they are.
    pub(super) fn environment_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        operands: &[VReg],
        types: &[Type],
    ) -> Result<Option<Results>> {
        let name = match intrinsic {
            Intrinsic::GetFpEnv => "fegetenv",
            Intrinsic::SetFpEnv | Intrinsic::ResetFpEnv => "fesetenv",
            Intrinsic::GetFpMode => "fegetmode",
            Intrinsic::SetFpMode | Intrinsic::ResetFpMode => "fesetmode",
            _ => return Ok(None),
        };
        let Some(ty) = types.first().copied().or(operands.first().map(|&state| self.builder.ty(state))) else {
            let default = self.builder.constant(Type::I64, -1);
            return self.library_call(name, &[default], Type::VOID).map(|_| Some(Results::new()));
        };
        let bytes = ty.bytes().max(ENVIRONMENT_BYTES);
        let slot = self.builder.function.frame.add_slot(SlotKind::Local, bytes.into(), Align::at_least(16));
        if let Some(&state) = operands.first() {
            let whole = self.builder.convert(op::ZEXT, Type::integer(8 * bytes), state);
            self.builder.store_slot(whole, slot, 0);
        }
        let address = self.builder.slot_address(slot, 0);
        self.library_call(name, &[address], Type::VOID)?;
        Ok(Some(types.iter().map(|&ty| self.builder.load_slot(ty, slot, 0)).collect()))
    }
}
