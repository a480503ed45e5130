//! Finds the forms that a mnemonic may mean, under all the names that assemblers have come to accept.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::encoding::form::{FORMS, Form};

type Index = FxHashMap<&'static str, SmallVec<[u16; 8]>>;

static ATT: LazyLock<Index> = LazyLock::new(|| {
    index(|form| {
        // Intel's names serve too, except where AT&T has given them to other instructions.
        let is_swapped = form.intel_name().starts_with("fsub") || form.intel_name().starts_with("fdiv");
        [form.att_name(), form.att_stem(), if is_swapped { form.att_stem() } else { form.intel_name() }]
    })
});

static INTEL: LazyLock<Index> = LazyLock::new(|| {
    index(|form| [form.intel_name(), if form.is_string_instruction() { form.att_stem() } else { form.intel_name() }])
});

fn index<const N: usize>(names: impl Fn(&Form) -> [&'static str; N]) -> Index {
    let mut index = Index::with_capacity_and_hasher(FORMS.len(), Default::default());
    for (number, form) in (0..).zip(&FORMS) {
        let names = names(form);
        for (position, name) in names.into_iter().enumerate() {
            if !names[..position].contains(&name) {
                index.entry(name).or_default().push(number);
            }
        }
    }
    index
}

pub fn forms(name: &str, is_intel: bool) -> impl Iterator<Item = &'static Form> + use<> {
    let index: &'static Index = if is_intel { &INTEL } else { &ATT };
    index.get(name).into_iter().flatten().map(|&number| &FORMS[usize::from(number)])
}

/// Pairs of a name and what to try if it fits no form.
const SYNONYMS: &str = "mov movabs  movq movabsq  movl movabsl  movw movabsw  movb movabsb  movd movq  vmovd vmovq  \
    movsx movsxd  movsxb movsb  movsxw movsw  movsxl movslq  movzxb movzb  movzxw movzw  jmpq jmp  retn ret  \
    pushf pushfq  popf popfq  fwait wait  ud2a ud2  xlat xlatb  loopz loope  loopnz loopne  fcompi fcomip  \
    fucompi fucomip  fildq fildll  fistpq fistpll  fisttpq fisttpll  fadd faddp  fmul fmulp  fsub fsubp  \
    fsubr fsubrp  fdiv fdivp  fdivr fdivrp  fcmovnae fcmovb  fcmovna fcmovbe  fcmovae fcmovnb  fcmova fcmovnbe  \
    fnstsww fnstsw  fstsww fstsw  fnstcww fnstcw  fstcww fstcw  fldcww fldcw  lgdtq lgdt  lidtq lidt  sgdtq sgdt  \
    sidtq sidt  fxsaveq fxsave64  fxrstorq fxrstor64  xsaveq xsave64  xrstorq xrstor64  xsaveoptq xsaveopt64";

/// The same for conditions.
const CONDITIONS: &str = "c b  nae b  nb ae  nc ae  z e  nz ne  na be  nbe a  pe p  po np  nge l  nl ge  ng le  nle g";

/// The predicates of floating-point compares, by number. SSE has the first eight.
const FLOAT_PREDICATES: &str = "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true eq_os lt_oq le_oq \
    unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us";
const INTEGER_PREDICATES: &str = "eq lt le false neq nlt nle true";

fn pairs(list: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    list.split("  ").filter_map(|pair| pair.split_once(' '))
}

/// The other mnemonics that `name` may stand for, each with the immediate that the name implies.
pub fn aliases(name: &str) -> Vec<(String, Option<i64>)> {
    let synonyms = pairs(SYNONYMS).filter(|(alias, _)| *alias == name).map(|(_, meaning)| meaning.to_owned());
    let shift = name.strip_prefix("sal").map(|suffix| format!("shl{suffix}"));
    let plain = synonyms.chain(shift).chain(with_usual_condition(name)).map(|meaning| (meaning, None));
    plain
        .chain(compare(name).or_else(|| carryless_multiply(name)).map(|(meaning, number)| (meaning, Some(number))))
        .collect()
}

fn with_usual_condition(name: &str) -> impl Iterator<Item = String> {
    let family = ["j", "set", "cmov"].into_iter().find_map(|stem| Some((stem, name.strip_prefix(stem)?)));
    family.into_iter().flat_map(|(stem, rest)| {
        pairs(CONDITIONS).filter_map(move |(alias, usual)| {
            let suffix = rest.strip_prefix(alias)?;
            let is_size =
                if stem == "cmov" { matches!(suffix, "w" | "l" | "q") } else { stem == "set" && suffix == "b" };
            (suffix.is_empty() || is_size).then(|| format!("{stem}{usual}{suffix}"))
        })
    })
}

/// `cmpltps` is `cmpps` with 1, and `vpcmpnequb` is `vpcmpub` with 4.
fn compare(name: &str) -> Option<(String, i64)> {
    let families = [("cmp", FLOAT_PREDICATES, 8), ("vcmp", FLOAT_PREDICATES, 32), ("vpcmp", INTEGER_PREDICATES, 8)];
    families.into_iter().find_map(|(stem, predicates, count)| {
        let rest = name.strip_prefix(stem)?;
        let types = if stem == "vpcmp" { "b w d q ub uw ud uq" } else { "ps pd ss sd ph sh" };
        (0..count).zip(predicates.split(' ')).find_map(|(number, predicate)| {
            let ty = rest.strip_prefix(predicate)?;
            types.split(' ').any(|known| known == ty).then(|| (format!("{stem}{ty}"), number))
        })
    })
}

/// `pclmulhqlqdq` is `pclmulqdq` with the choice of halves in its immediate.
fn carryless_multiply(name: &str) -> Option<(String, i64)> {
    let (prefix, rest) = name.split_once("pclmul")?;
    let choices = [("lqlqdq", 0x00), ("hqlqdq", 0x01), ("lqhqdq", 0x10), ("hqhqdq", 0x11)];
    choices.into_iter().find(|(halves, _)| *halves == rest).map(|(_, number)| (format!("{prefix}pclmulqdq"), number))
}
