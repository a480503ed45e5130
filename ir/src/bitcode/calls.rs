//! The records of `call`, `invoke` and `callbr`, and of their operand bundles.

use super::body::BodyReader;
use super::codes::bundle::METADATA_MARKER;
use super::codes::call::{HAS_FAST_MATH, MUST_TAIL, NO_TAIL, STATES_TYPE, TAIL};
use super::codes::invoke;
use super::instructions::{Decoded, plain};
use super::metadata::{self, Item};
use super::operators;
use super::record::{Fields, look_up};
use super::stream::malformed;
use crate::{
    AttributeListId, Bundle, CallSite, CallSiteId, CallingConvention, Constant, Error, FunctionType, Operation, Result,
    TailKind, Type,
};

const CONVENTION_MASK: u64 = 0x3ff;

impl<'a> BodyReader<'a> {
    /// `None` if the call is how an older version wrote a debug record.
    #[inline]
    pub fn call(&mut self, fields: &mut Fields) -> Result<Option<Decoded>> {
        let (attributes, bits) = (self.attributes(fields)?, fields.next()?);
        let flags = operators::fast_math(if bits & HAS_FAST_MATH != 0 { fields.next()? } else { 0 });
        let (function_type, signature) = self.callee(fields, bits & STATES_TYPE != 0)?;
        if signature.parameters.first() == Some(&Type::METADATA) && self.debug_intrinsic(*fields)? {
            return Ok(None);
        }
        let tail = match bits {
            _ if bits & NO_TAIL != 0 => TailKind::NoTail,
            _ if bits & MUST_TAIL != 0 => TailKind::MustTail,
            _ if bits & TAIL != 0 => TailKind::Tail,
            _ => TailKind::None,
        };
        let site = CallSite { attributes, convention: convention(bits >> 1), tail, ..CallSite::new(function_type) };
        Ok(Some(((Operation::Call(self.arguments(fields, signature, site)?), flags), signature.result)))
    }

    pub fn invoke(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let (attributes, bits) = (self.attributes(fields)?, fields.next()?);
        self.all_block_operands(fields.take(2)?)?;
        let (function_type, signature) = self.callee(fields, bits & invoke::STATES_TYPE != 0)?;
        let site = CallSite { attributes, convention: convention(bits), ..CallSite::new(function_type) };
        plain(Operation::Invoke(self.arguments(fields, signature, site)?), signature.result)
    }

    pub fn call_branch(&mut self, fields: &mut Fields) -> Result<Decoded> {
        let (attributes, bits) = (self.attributes(fields)?, fields.next()?);
        self.block_operand(fields)?;
        let indirect_count = fields.next()?;
        self.all_block_operands(fields.take(indirect_count)?)?;
        let (function_type, signature) = self.callee(fields, bits & STATES_TYPE != 0)?;
        let site = CallSite { attributes, convention: convention(bits >> 1), ..CallSite::new(function_type) };
        plain(Operation::CallBr(self.arguments(fields, signature, site)?), signature.result)
    }

    #[inline]
    fn attributes(&self, fields: &mut Fields) -> Result<AttributeListId> {
        fields.choice(&self.tables.attribute_lists, "attribute list")
    }

    /// Collects the callee, and returns the function type of the call.
    #[inline]
    fn callee(&mut self, fields: &mut Fields, states_type: bool) -> Result<(Type, &'a FunctionType)> {
        let ty = self.ty(fields)?;
        let signature = self.module.types.as_function(ty).filter(|_| states_type);
        let signature = signature.ok_or_else(|| malformed("a call has no function type"))?;
        self.operand(fields).map(|_| (ty, signature))
    }

    /// Collects the arguments and the operands of waiting bundles, and adds the site.
    #[inline]
    fn arguments(&mut self, fields: &mut Fields, signature: &FunctionType, mut site: CallSite) -> Result<CallSiteId> {
        for &parameter in &signature.parameters {
            match parameter {
                Type::METADATA => self.metadata_operand(fields)?,
                Type::LABEL => return Err(Error::unsupported("a label as an argument")),
                _ => self.operand_of_type(fields, parameter)?,
            }
        }
        self.all_operands(fields)?;
        if !self.bundles.is_empty() {
            site.bundles = std::mem::take(&mut self.bundles);
            self.operands.append(&mut self.bundle_operands);
        }
        Ok(self.body.add_call_site(self.module, self.operands[0], site))
    }

    /// The id of a metadata argument, which is counted back from the next value id although it is no value.
    pub fn metadata_id(&self, fields: &mut Fields) -> Result<u64> {
        Ok(self.relative_id(fields.next()?).into())
    }

    fn metadata_operand(&mut self, fields: &mut Fields) -> Result<()> {
        let metadata = match *self.metadata().get(self.metadata_id(fields)?)? {
            Item::Plain(metadata) => metadata,
            Item::Value { id, .. } if (id as usize) < self.tables.values.len() => {
                metadata::wrap_constant(self.tables, self.module, id, &mut self.body.local_metadata)?
            }
            _ => return Err(Error::unsupported("a local value as a metadata argument")),
        };
        self.operands.push(self.body.constant(Type::METADATA, Constant::Metadata(metadata)));
        Ok(())
    }

    pub fn bundle(&mut self, mut fields: Fields) -> Result<()> {
        let tag = look_up(&self.tables.bundle_tags, fields.next()?, "bundle tag")?.clone();
        while let Some(&first) = fields.0.first() {
            if first == METADATA_MARKER {
                fields.next()?;
                self.metadata_operand(&mut fields)?;
            } else {
                self.operand(&mut fields)?;
            }
        }
        self.bundles.push(Bundle { tag, operand_count: self.operands.len() as u32 });
        self.bundle_operands.append(&mut self.operands);
        Ok(())
    }
}

fn convention(bits: u64) -> CallingConvention {
    CallingConvention((bits & CONVENTION_MASK) as u16)
}
