//! The links from an opcode to those that do the same with other kinds of operands.

use llc_machine_ir::Opcode;

use super::{CALL_M64, CALL_R64, JMP_M64, JMP_R64, generated};

/// What is known of a generated opcode beyond its row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Details {
    pub(super) first_candidate: u16,
    pub(super) candidate_count: u8,
    /// For each [`Link`], one more than the row that it leads to, or zero.
    pub(super) links: [u16; 6],
    /// The uses that the two load forms replace.
    pub(super) load_operands: [u8; 2],
    pub(super) commutable: Option<(u8, u8)>,
    pub(super) alignment: u8,
    /// For each field of its forms, the index of the operand that fills it.
    pub sources: [u8; 4],
    /// For arithmetic on the lowest lane, that lane's size; else zero. The other lanes come from the first use.
    pub scalar_bytes: u8,
    pub has_condition: bool,
    pub is_locked: bool,
}

#[derive(Clone, Copy)]
enum Link {
    Load,
    OtherLoad,
    Store,
    Immediate,
    Vex,
    Wide,
}

impl Details {
    #[inline]
    pub fn of(opcode: Opcode) -> Option<&'static Details> {
        generated::DETAILS.get(opcode.target_index()?)
    }

    /// The indices of its forms: the shortest first, or one for each condition.
    #[inline]
    pub fn candidates(&self) -> &'static [u16] {
        &generated::CANDIDATES[usize::from(self.first_candidate)..][..usize::from(self.candidate_count)]
    }

    /// Whether its two sources may change places whatever the registers hold.
    #[inline]
    pub fn is_symmetric(&self) -> bool {
        self.commutable == Some((1, 2)) && self.scalar_bytes == 0
    }

    #[inline]
    fn follow(&self, link: Link) -> Option<Opcode> {
        self.links[link as usize].checked_sub(1).map(Opcode::target)
    }
}

/// An opcode's relatives, each found in constant time.
pub trait Forms: Copy {
    /// The opcode that reads memory in place of a register, and the index of that use. The four operands of the address
    /// take its place. The memory may be narrower than the register: see `memory_bytes`.
    fn load_form(self) -> Option<(Opcode, usize)>;

    /// The same for one use. Only a compare has two that can be memory.
    fn load_form_at(self, operand: usize) -> Option<Opcode>;

    /// The opcode that has an address in place of the definition, or of the definition and its tied use.
    fn store_form(self) -> Option<Opcode>;

    /// The opcode that has an immediate in place of the last use.
    fn immediate_form(self) -> Option<Opcode>;

    /// The AVX opcode with the same operands, but no tie.
    fn vex_form(self) -> Option<Opcode>;

    /// The AVX opcode that does the same with `ymm` registers.
    fn wide_form(self) -> Option<Opcode>;

    /// The indices of two uses that may change places. `CMOVCC` then needs the inverse condition, and scalar arithmetic
    /// passes on the upper lanes of the other use.
    fn commutable_uses(self) -> Option<(usize, usize)>;

    /// What its address must be a multiple of: 16 for most SSE instructions on whole vectors, else mostly 1.
    fn required_alignment(self) -> u64;
}

impl Forms for Opcode {
    #[inline]
    fn load_form(self) -> Option<(Opcode, usize)> {
        match self {
            CALL_R64 => Some((CALL_M64, 0)),
            JMP_R64 => Some((JMP_M64, 0)),
            _ => Details::of(self)
                .and_then(|details| Some((details.follow(Link::Load)?, details.load_operands[0].into()))),
        }
    }

    #[inline]
    fn load_form_at(self, operand: usize) -> Option<Opcode> {
        match self.load_form()? {
            (opcode, index) if index == operand => Some(opcode),
            _ => Details::of(self)
                .filter(|details| usize::from(details.load_operands[1]) == operand)?
                .follow(Link::OtherLoad),
        }
    }

    #[inline]
    fn store_form(self) -> Option<Opcode> {
        Details::of(self)?.follow(Link::Store)
    }

    #[inline]
    fn immediate_form(self) -> Option<Opcode> {
        Details::of(self)?.follow(Link::Immediate)
    }

    #[inline]
    fn vex_form(self) -> Option<Opcode> {
        Details::of(self)?.follow(Link::Vex)
    }

    #[inline]
    fn wide_form(self) -> Option<Opcode> {
        Details::of(self)?.follow(Link::Wide)
    }

    #[inline]
    fn commutable_uses(self) -> Option<(usize, usize)> {
        Details::of(self)?.commutable.map(|(first, second)| (first.into(), second.into()))
    }

    #[inline]
    fn required_alignment(self) -> u64 {
        Details::of(self).map_or(1, |details| details.alignment.into())
    }
}
