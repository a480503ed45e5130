//! One instruction of the processor: a form and its arguments.

use llc_emit::Value;

use super::form::Form;

const MAX_FIELDS: usize = 7;

#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub form: &'static Form,
    /// One for each field. Registers are [numbered](crate::registers::number_of) within their bank.
    pub values: [i64; MAX_FIELDS],
    /// The field whose value only the layout or the linker tells, and that value.
    pub symbol: Option<(usize, Value)>,
}

impl Instruction {
    #[inline]
    pub fn new(form: &'static Form) -> Instruction {
        Instruction { form, values: [0; MAX_FIELDS], symbol: None }
    }

    #[inline]
    pub fn symbol_at(&self, index: usize) -> Option<&Value> {
        self.symbol.as_ref().filter(|(field, _)| *field == index).map(|(_, value)| value)
    }
}
