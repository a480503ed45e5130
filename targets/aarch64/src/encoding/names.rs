//! The names of registers, and of the operands that are written as words.

use std::fmt;

use super::form::View;
use crate::registers::{FRAME_POINTER, LINK, SP, XZR};
use crate::system::{self, system};

const SIZES: [char; 5] = ['b', 'h', 's', 'd', 'q'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register {
    pub view: View,
    pub number: u8,
}

fn decimal(digits: &str, limit: u8) -> Option<u8> {
    let is_plain = digits == "0" || digits.starts_with(['1', '2', '3', '4', '5', '6', '7', '8', '9']);
    digits.parse().ok().filter(|&number| is_plain && number < limit)
}

impl Register {
    /// Takes a name in lower case.
    pub fn from_name(name: &str) -> Option<Register> {
        let size = |letter: &str| SIZES.iter().position(|size| letter.chars().eq([*size])).map(|size| size as u8);
        let (view, number) = match (name, name.split_at_checked(1)?) {
            ("sp", _) => (View::X, SP.0),
            ("wsp", _) => (View::W, SP.0),
            ("xzr", _) => (View::X, XZR.0),
            ("wzr", _) => (View::W, XZR.0),
            ("fp", _) => (View::X, FRAME_POINTER.0),
            ("lr", _) => (View::X, LINK.0),
            ("ip0", _) => (View::X, 16),
            ("ip1", _) => (View::X, 17),
            (_, ("x", digits)) => (View::X, decimal(digits, 31)?),
            (_, ("w", digits)) => (View::W, decimal(digits, 31)?),
            (_, ("v", rest)) => {
                let (digits, arrangement) = rest.split_once('.')?;
                let (lanes, letter) = arrangement.split_at_checked(arrangement.len().checked_sub(1)?)?;
                let size = size(letter)?;
                let view = if lanes.is_empty() { View::Element(size) } else { View::Vector(decimal(lanes, 17)?, size) };
                (view, decimal(digits, 32)?)
            }
            (_, (letter, digits)) => (View::Scalar(size(letter)?), decimal(digits, 32)?),
        };
        Some(Register { view, number })
    }
}

impl fmt::Display for Register {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (number, letter) = (self.number, |size: u8| SIZES[usize::from(size)]);
        match self.view {
            View::X if number == SP.0 => out.write_str("sp"),
            View::W if number == SP.0 => out.write_str("wsp"),
            View::X if number == XZR.0 => out.write_str("xzr"),
            View::W if number == XZR.0 => out.write_str("wzr"),
            View::X => write!(out, "x{number}"),
            View::W => write!(out, "w{number}"),
            View::Scalar(size) => write!(out, "{}{number}", letter(size)),
            View::Vector(lanes, size) => write!(out, "v{number}.{lanes}{}", letter(size)),
            View::Element(size) => write!(out, "v{number}.{}", letter(size)),
        }
    }
}

/// A set of words that stand for numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Names {
    Condition,
    /// A condition that is encoded as its inverse.
    InverseCondition,
    Barrier,
    InstructionBarrier,
    Prefetch,
    BranchTarget,
    SystemRegister,
    ProcessorState,
    InterruptMask,
    DataCache,
    InstructionCache,
    WholeInstructionCache,
    Translation,
    Tlb,
    WholeTlb,
    /// `c0` to `c15`
    Control,
}

type Table = &'static [(&'static str, i64)];

#[rustfmt::skip]
const CONDITIONS: Table = &[
    ("eq", 0), ("ne", 1), ("hs", 2), ("lo", 3), ("mi", 4), ("pl", 5), ("vs", 6), ("vc", 7), ("hi", 8), ("ls", 9),
    ("ge", 10), ("lt", 11), ("gt", 12), ("le", 13), ("cs", 2), ("cc", 3), ("al", 14), ("nv", 15),
];

#[rustfmt::skip]
const BARRIERS: Table = &[
    ("sy", 15), ("st", 14), ("ld", 13), ("ish", system::INNER_SHAREABLE), ("ishst", 10),
    ("ishld", system::INNER_SHAREABLE_LOADS), ("nsh", 7), ("nshst", 6), ("nshld", 5), ("osh", 3), ("oshst", 2),
    ("oshld", 1),
];

#[rustfmt::skip]
const PREFETCHES: Table = &[
    ("pldl1keep", 0), ("pldl1strm", 1), ("pldl2keep", 2), ("pldl2strm", 3), ("pldl3keep", 4), ("pldl3strm", 5),
    ("plil1keep", 8), ("plil1strm", 9), ("plil2keep", 10), ("plil2strm", 11), ("plil3keep", 12), ("plil3strm", 13),
    ("pstl1keep", 16), ("pstl1strm", 17), ("pstl2keep", 18), ("pstl2strm", 19), ("pstl3keep", 20), ("pstl3strm", 21),
];

/// Those that programs can reach, and the usual ones of kernels. Any other is written as `s3_0_c15_c2_0`.
#[rustfmt::skip]
const SYSTEM_REGISTERS: Table = &[
    ("tpidr_el0", system::THREAD_POINTER), ("tpidrro_el0", system(3, 3, 13, 0, 3)),
    ("fpcr", system::FLOAT_CONTROL), ("fpsr", system::FLOAT_STATUS),
    ("nzcv", system(3, 3, 4, 2, 0)), ("daif", system(3, 3, 4, 2, 1)), ("dit", system(3, 3, 4, 2, 5)),
    ("ssbs", system(3, 3, 4, 2, 6)), ("tco", system(3, 3, 4, 2, 7)), ("ctr_el0", system(3, 3, 0, 0, 1)),
    ("dczid_el0", system(3, 3, 0, 0, 7)), ("rndr", system(3, 3, 2, 4, 0)), ("rndrrs", system(3, 3, 2, 4, 1)),
    ("cntfrq_el0", system(3, 3, 14, 0, 0)), ("cntpct_el0", system(3, 3, 14, 0, 1)),
    ("cntvct_el0", system::VIRTUAL_COUNTER), ("cntp_tval_el0", system(3, 3, 14, 2, 0)),
    ("cntp_ctl_el0", system(3, 3, 14, 2, 1)), ("cntp_cval_el0", system(3, 3, 14, 2, 2)),
    ("cntv_tval_el0", system(3, 3, 14, 3, 0)), ("cntv_ctl_el0", system(3, 3, 14, 3, 1)),
    ("cntv_cval_el0", system(3, 3, 14, 3, 2)), ("pmcr_el0", system(3, 3, 9, 12, 0)),
    ("pmcntenset_el0", system(3, 3, 9, 12, 1)), ("pmccntr_el0", system(3, 3, 9, 13, 0)),
    ("pmuserenr_el0", system(3, 3, 9, 14, 0)), ("midr_el1", system(3, 0, 0, 0, 0)),
    ("mpidr_el1", system(3, 0, 0, 0, 5)), ("revidr_el1", system(3, 0, 0, 0, 6)),
    ("id_aa64pfr0_el1", system(3, 0, 0, 4, 0)), ("id_aa64pfr1_el1", system(3, 0, 0, 4, 1)),
    ("id_aa64dfr0_el1", system(3, 0, 0, 5, 0)),
    ("id_aa64isar0_el1", system(3, 0, 0, 6, 0)), ("id_aa64isar1_el1", system(3, 0, 0, 6, 1)),
    ("id_aa64isar2_el1", system(3, 0, 0, 6, 2)), ("id_aa64mmfr0_el1", system(3, 0, 0, 7, 0)),
    ("id_aa64mmfr1_el1", system(3, 0, 0, 7, 1)), ("id_aa64mmfr2_el1", system(3, 0, 0, 7, 2)),
    ("sctlr_el1", system(3, 0, 1, 0, 0)), ("cpacr_el1", system(3, 0, 1, 0, 2)), ("ttbr0_el1", system(3, 0, 2, 0, 0)),
    ("ttbr1_el1", system(3, 0, 2, 0, 1)), ("tcr_el1", system(3, 0, 2, 0, 2)), ("spsr_el1", system(3, 0, 4, 0, 0)),
    ("elr_el1", system(3, 0, 4, 0, 1)), ("sp_el0", system(3, 0, 4, 1, 0)), ("spsel", system(3, 0, 4, 2, 0)),
    ("currentel", system(3, 0, 4, 2, 2)), ("esr_el1", system(3, 0, 5, 2, 0)), ("far_el1", system(3, 0, 6, 0, 0)),
    ("par_el1", system(3, 0, 7, 4, 0)), ("mair_el1", system(3, 0, 10, 2, 0)), ("vbar_el1", system(3, 0, 12, 0, 0)),
    ("contextidr_el1", system(3, 0, 13, 0, 1)), ("tpidr_el1", system(3, 0, 13, 0, 4)),
    ("ccsidr_el1", system(3, 1, 0, 0, 0)), ("clidr_el1", system(3, 1, 0, 0, 1)), ("csselr_el1", system(3, 2, 0, 0, 0)),
    ("sctlr_el2", system(3, 4, 1, 0, 0)), ("hcr_el2", system(3, 4, 1, 1, 0)), ("spsr_el2", system(3, 4, 4, 0, 0)),
    ("elr_el2", system(3, 4, 4, 0, 1)), ("sp_el1", system(3, 4, 4, 1, 0)), ("esr_el2", system(3, 4, 5, 2, 0)),
    ("vbar_el2", system(3, 4, 12, 0, 0)), ("tpidr_el2", system(3, 4, 13, 0, 2)),
];

/// These are printed by number, since assemblers know them only along with scalable vectors.
const SCALABLE_REGISTERS: Table = &[
    ("tpidr2_el0", system(3, 3, 13, 0, 5)),
    ("id_aa64zfr0_el1", system(3, 0, 0, 4, 4)),
    ("id_aa64smfr0_el1", system(3, 0, 0, 4, 5)),
];

#[rustfmt::skip]
const PROCESSOR_STATES: Table = &[
    ("spsel", 5), ("pan", 4), ("uao", 3), ("ssbs", system(0, 3, 0, 0, 1)), ("dit", system(0, 3, 0, 0, 2)),
    ("tco", system(0, 3, 0, 0, 4)),
];

const INTERRUPT_MASKS: Table = &[("daifset", system(0, 3, 0, 0, 6)), ("daifclr", system(0, 3, 0, 0, 7))];

#[rustfmt::skip]
const DATA_CACHE: Table = &[
    ("zva", system(0, 3, 7, 4, 1)), ("cvac", system(0, 3, 7, 10, 1)), ("cvau", system(0, 3, 7, 11, 1)),
    ("cvap", system(0, 3, 7, 12, 1)), ("civac", system(0, 3, 7, 14, 1)), ("ivac", system(0, 0, 7, 6, 1)),
    ("isw", system(0, 0, 7, 6, 2)), ("csw", system(0, 0, 7, 10, 2)), ("cisw", system(0, 0, 7, 14, 2)),
];

#[rustfmt::skip]
const TRANSLATIONS: Table = &[
    ("s1e1r", system(0, 0, 7, 8, 0)), ("s1e1w", system(0, 0, 7, 8, 1)), ("s1e0r", system(0, 0, 7, 8, 2)),
    ("s1e0w", system(0, 0, 7, 8, 3)),
];

#[rustfmt::skip]
const TLB: Table = &[
    ("vae1is", system(0, 0, 8, 3, 1)), ("aside1is", system(0, 0, 8, 3, 2)), ("vaae1is", system(0, 0, 8, 3, 3)),
    ("vale1is", system(0, 0, 8, 3, 5)), ("vaale1is", system(0, 0, 8, 3, 7)), ("vae1", system(0, 0, 8, 7, 1)),
    ("aside1", system(0, 0, 8, 7, 2)), ("vaae1", system(0, 0, 8, 7, 3)), ("vale1", system(0, 0, 8, 7, 5)),
    ("vaale1", system(0, 0, 8, 7, 7)),
];

#[rustfmt::skip]
const WHOLE_TLB: Table = &[
    ("vmalle1is", system(0, 0, 8, 3, 0)), ("vmalle1", system(0, 0, 8, 7, 0)), ("alle1", system(0, 4, 8, 7, 4)),
    ("alle1is", system(0, 4, 8, 3, 4)), ("alle2", system(0, 4, 8, 7, 0)), ("alle2is", system(0, 4, 8, 3, 0)),
];

impl Names {
    /// The first name of a number is the one printed.
    pub fn table(self) -> Table {
        match self {
            Names::Condition => CONDITIONS,
            Names::InverseCondition => &CONDITIONS[..16],
            Names::Barrier => BARRIERS,
            Names::InstructionBarrier => &BARRIERS[..1],
            Names::Prefetch => PREFETCHES,
            Names::BranchTarget => &[("c", system::CALLS), ("j", system::JUMPS), ("jc", system::CALLS | system::JUMPS)],
            Names::SystemRegister => SYSTEM_REGISTERS,
            Names::ProcessorState => PROCESSOR_STATES,
            Names::InterruptMask => INTERRUPT_MASKS,
            Names::DataCache => DATA_CACHE,
            Names::InstructionCache => const { &[("ivau", system(0, 3, 7, 5, 1))] },
            Names::WholeInstructionCache => {
                const { &[("iallu", system(0, 0, 7, 5, 0)), ("ialluis", system(0, 0, 7, 1, 0))] }
            }
            Names::Translation => TRANSLATIONS,
            Names::Tlb => TLB,
            Names::WholeTlb => WHOLE_TLB,
            Names::Control => &[],
        }
    }

    /// Whether a number may be written in place of a name.
    pub fn takes_numbers(self) -> bool {
        matches!(self, Names::Barrier | Names::InstructionBarrier | Names::Prefetch)
    }

    #[inline]
    pub fn bits(self, value: i64) -> Option<u32> {
        let is_valid = match self {
            Names::Condition | Names::Barrier | Names::InstructionBarrier | Names::Control => (0..16).contains(&value),
            Names::InverseCondition => return (0..14).contains(&value).then_some(value as u32 ^ 1),
            Names::Prefetch => (0..32).contains(&value),
            Names::SystemRegister => matches!(value >> 14, 2 | 3),
            _ => self.table().iter().any(|&(_, known)| known == value),
        };
        is_valid.then_some(value as u32)
    }

    /// Takes a word in lower case.
    pub fn value_of(self, word: &str) -> Option<i64> {
        let unprinted = if self == Names::SystemRegister { SCALABLE_REGISTERS } else { &[] };
        let listed = self.table().iter().chain(unprinted).find(|(name, _)| *name == word).map(|&(_, value)| value);
        let part = |text: &str, prefix: &str, limit| decimal(text.strip_prefix(prefix)?, limit).map(i64::from);
        match self {
            Names::Control => part(word, "c", 16),
            Names::SystemRegister if listed.is_none() => {
                let [op0, op1, major, minor, op2] = word.split('_').collect::<Vec<_>>()[..] else { return None };
                let (major, minor) = (part(major, "c", 16)?, part(minor, "c", 16)?);
                Some(system(part(op0, "s", 4)?, part(op1, "", 8)?, major, minor, part(op2, "", 8)?))
            }
            _ => listed,
        }
    }

    pub fn show(self, value: i64) -> impl fmt::Display {
        fmt::from_fn(move |out| match (self.table().iter().find(|(_, known)| *known == value), self) {
            (Some((name, _)), _) => out.write_str(name),
            (None, Names::Control) => write!(out, "c{value}"),
            (None, Names::SystemRegister) => {
                let (op0, op1, op2) = (value >> 14, value >> 11 & 7, value & 7);
                write!(out, "s{op0}_{op1}_c{}_c{}_{op2}", value >> 7 & 15, value >> 3 & 15)
            }
            (None, _) => write!(out, "#{value}"),
        })
    }
}
