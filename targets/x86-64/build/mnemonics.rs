//! Names each form in Intel's syntax and in AT&T's, where a suffix tells the size of the operands.

use std::collections::HashMap;

use iced_x86::{Code, MemorySize, Mnemonic};

use crate::forms::Source;
use crate::shape::{Class, Field, Shape, SuffixUse};

/// Those that are always written with a suffix. Not every assembler takes one on the rest.
const SUFFIXED: &str = "adc adcx add adox and andn bextr blsi blsmsk blsr bsf bsr bswap bt btc btr bts bzhi call cmp \
    cmpxchg crc32 dec div idiv imul in inc jmp lea lzcnt mov movbe movnti mul mulx neg nop not or out pdep pext pop \
    popcnt push rcl rcr ret rol ror rorx sar sarx sbb shl shld shlx shr shrd shrx sub test tzcnt ud1 xadd xchg xor";

pub fn name_all(forms: &mut [Source]) {
    let mut memory_sizes: HashMap<String, Vec<u16>> = HashMap::new();
    for form in forms.iter() {
        memory_sizes.entry(text_with_memory(form)).or_default().push(form.shape.memory_bytes);
    }
    for form in forms {
        form.intel_name = intel_name(form.code);
        let is_ambiguous = memory_sizes[&text_with_memory(form)].iter().any(|&bytes| bytes != form.shape.memory_bytes);
        let (stem, suffix, suffix_use) = irregular_name(form).unwrap_or_else(|| {
            let (suffix, suffix_use) = regular_suffix(form, is_ambiguous);
            (form.intel_name.clone(), suffix, suffix_use)
        });
        form.att_name = stem + suffix;
        (form.shape.suffix_length, form.shape.suffix_use) = (suffix.len() as u8, suffix_use);
    }
}

/// All that AT&T text without a suffix tells of the form when it has a memory operand.
fn text_with_memory(form: &Source) -> String {
    let operand = |field: Field| match field {
        Field::RmOrMemory(_) | Field::Memory => "memory".to_owned(),
        _ => format!("{:?}", field.class()),
    };
    format!("{:?} {:?}", form.code.mnemonic(), form.fields().map(operand).collect::<Vec<_>>())
}

fn intel_name(code: Code) -> String {
    match code {
        Code::Mov_r64_imm64 => "movabs".to_owned(),
        _ if code.op_code().op_kinds().contains(&iced_x86::OpCodeOperandKind::mem_offs) => "movabs".to_owned(),
        Code::Call_m1616 | Code::Call_m1632 | Code::Call_m1664 => "lcall".to_owned(),
        Code::Jmp_m1616 | Code::Jmp_m1632 | Code::Jmp_m1664 => "ljmp".to_owned(),
        Code::Pushfw => "pushfw".to_owned(),
        Code::Popfw => "popfw".to_owned(),
        Code::Retfq | Code::Retfq_imm16 => "retfq".to_owned(),
        _ => format!("{:?}", code.mnemonic()).to_lowercase(),
    }
}

fn letter(bytes: u16) -> &'static str {
    match bytes {
        1 => "b",
        2 => "w",
        4 => "l",
        8 => "q",
        16 => "x",
        32 => "y",
        64 => "z",
        _ => "",
    }
}

fn general_letter(field: Field) -> Option<&'static str> {
    field.class()?.general_bytes().map(letter)
}

fn irregular_name(form: &Source) -> Option<(String, &'static str, SuffixUse)> {
    use Mnemonic::*;
    let (name, fields) = (form.intel_name.as_str(), form.shape.fields);
    let by_operand_size = letter(form.code.op_code().operand_size() as u16 / 8);
    let (stem, suffix) = match form.code.mnemonic() {
        Cbw => ("cbtw", ""),
        Cwde => ("cwtl", ""),
        Cdqe => ("cltq", ""),
        Cwd => ("cwtd", ""),
        Cdq => ("cltd", ""),
        Cqo => ("cqto", ""),
        Movzx | Movsx | Movsxd => {
            let stem = format!("{}{}", &name[..4], general_letter(fields[1])?);
            return Some((stem, general_letter(fields[0])?, SuffixUse::Always));
        }
        Mov if name == "movabs" => (name, by_operand_size.get(..1).unwrap_or("b")),
        Retf => ("lret", by_operand_size),
        Jmp if !form.shape.has(Shape::INDIRECT) => (name, ""),
        Call | Jmp | Ret | Push | Pop => (name, by_operand_size),
        Iret | Iretd | Iretq => ("iret", by_operand_size),
        Pushf | Pushfq => ("pushf", by_operand_size),
        Popf | Popfq => ("popf", by_operand_size),
        Sysret | Sysretq => ("sysret", if form.shape.has(Shape::WIDE) { "q" } else { "l" }),
        Sysexit | Sysexitq => ("sysexit", if form.shape.has(Shape::WIDE) { "q" } else { "l" }),
        Leave | Enter => {
            let suffix_use = if form.shape.has(Shape::DEFAULT_SIZE) { SuffixUse::Never } else { SuffixUse::Always };
            return Some((name.to_owned(), by_operand_size, suffix_use));
        }
        Crc32 => (name, general_letter(fields[1])?),
        Out => (name, general_letter(fields[1])?),
        Xlatb => ("xlat", "b"),
        _ if form.code.is_string_instruction() => (&name[..name.len() - 1], letter(form.shape.memory_bytes)),
        // AT&T's first assembler swapped these when the result is not the top of the stack, and all have since.
        Fsub | Fsubr | Fsubp | Fsubrp | Fdiv | Fdivr | Fdivp | Fdivrp if fields[0] == Field::InOpcode(Class::X87) => {
            let rest = name[4..].strip_prefix('r').map_or_else(|| format!("r{}", &name[4..]), str::to_owned);
            return Some((format!("{}{rest}", &name[..4]), "", SuffixUse::Never));
        }
        _ if form.shape.map == 0 && (0xd8..=0xdf).contains(&form.opcode) => (name, x87_suffix(form)),
        _ => return None,
    };
    Some((stem.to_owned(), suffix, SuffixUse::Always))
}

fn x87_suffix(form: &Source) -> &'static str {
    match form.code.op_code().memory_size() {
        MemorySize::Float32 | MemorySize::Int16 => "s",
        MemorySize::Float64 | MemorySize::Int32 => "l",
        MemorySize::Int64 => "ll",
        MemorySize::Float80 => "t",
        _ => "",
    }
}

fn regular_suffix(form: &Source, is_ambiguous: bool) -> (&'static str, SuffixUse) {
    let name = form.intel_name.as_str();
    let has_vectors = form.fields().filter_map(Field::class).any(|class| {
        matches!(class, Class::Xmm | Class::Ymm | Class::Zmm | Class::Mmx | Class::Mask | Class::Tile | Class::Bound)
    });
    let general = form.fields().find_map(general_letter).filter(|_| !has_vectors || name.contains("cvt"));
    if is_ambiguous && (has_vectors || name == "ptwrite") {
        return (letter(form.shape.memory_bytes), SuffixUse::WithMemory);
    }
    let has_segment = form.fields().any(|field| field.class() == Some(Class::Segment));
    let is_suffixed = name.starts_with("cmov") || SUFFIXED.split_whitespace().any(|suffixed| suffixed == name);
    (general.unwrap_or(""), if is_suffixed && !has_segment { SuffixUse::Always } else { SuffixUse::Never })
}
