//! Reads the files in `table/`.
//!
//! A group is some heading lines and then some indented form lines. It stands for every mnemonic in every form:
//!
//! ```text
//! add=0 sub=40000000 | sf:W/X                    MNEMONIC=BITS... | ATTRIBUTES
//!     _IMM 11000000 | Rd/sp, Rn/sp, #Addend      SUFFIX BITS ATTRIBUTES | OPERANDS
//! ```
//!
//! The bits of mnemonic, form, [shape](crate::shapes) and [operands](crate::operands) are combined by exclusive or.
//! Mnemonic and suffix (`-` for none) together name the family; all from the first `_` on is not part of the assembly
//! text. `times s*=0 u*=20000000` multiplies the mnemonics above it, and `all ATTRIBUTES` holds until the next `all`.
//!
//! | Attribute | Meaning |
//! |---|---|
//! | `rule:SHAPE/SHAPE` | the shapes, and how they are encoded |
//! | `READS_FLAGS` | a property |
//! | `+LSE` | a feature |
//! | `3` | the latency |
//! | `n=2` | how many registers it transfers, or has in its list |
//! | `bytes=1`, `by_element` | how much memory goes to each register, if not all of its shape |
//!
//! Where attributes disagree, the form's hold.

#[derive(Clone)]
pub struct Entry<'a> {
    /// As in `ld1_x2_POST`.
    pub name: String,
    pub bits: u32,
    attributes: Vec<&'a str>,
    pub operands: &'a str,
}

impl<'a> Entry<'a> {
    pub fn mnemonic(&self) -> &str {
        self.name.split('_').next().unwrap_or_default()
    }

    pub fn family(&self) -> String {
        self.name.to_uppercase().replace('.', "")
    }

    pub fn has(&self, attribute: &str) -> bool {
        self.attributes.contains(&attribute)
    }

    /// The last number that is stated after `prefix`.
    pub fn number(&self, prefix: &str) -> Option<u32> {
        self.attributes.iter().rev().find_map(|attribute| attribute.strip_prefix(prefix)?.parse().ok())
    }

    pub fn rule_and_shapes(&self) -> Option<(&'a str, &'a str)> {
        self.attributes.iter().rev().find_map(|attribute| attribute.split_once(':'))
    }

    pub fn properties(&self) -> impl Iterator<Item = &'a str> {
        self.attributes.iter().copied().filter(|attribute| attribute.starts_with(char::is_uppercase))
    }

    pub fn features(&self) -> impl Iterator<Item = &'a str> {
        self.attributes.iter().filter_map(|attribute| attribute.strip_prefix('+'))
    }
}

pub fn entries(text: &str) -> Vec<Entry<'_>> {
    let (mut entries, mut heading, mut common) = (Vec::new(), Vec::<Entry>::new(), Vec::new());
    let mut is_heading_over = false;
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (left, right) = line.split_once('|').unwrap_or((line, ""));
        let is_form = line.starts_with(' ');
        if std::mem::replace(&mut is_heading_over, is_form) && !is_form {
            heading.clear();
        }
        match left.split_whitespace().collect::<Vec<_>>()[..] {
            [suffix, bits, ref attributes @ ..] if is_form => entries.extend(heading.iter().map(|entry| Entry {
                name: format!("{}{}", entry.name, suffix.trim_matches('-')),
                bits: entry.bits ^ hexadecimal(bits),
                attributes: [&entry.attributes, attributes].concat(),
                operands: right.trim(),
            })),
            ["all", ref attributes @ ..] => common = attributes.to_vec(),
            ["times", ref factors @ ..] => heading = multiplied(&heading, factors),
            ref mnemonics => heading.extend(mnemonics.iter().map(|word| name_and_bits(word)).map(|(name, bits)| {
                let attributes = common.iter().copied().chain(right.split_whitespace()).collect();
                Entry { name: name.to_owned(), bits, attributes, operands: "" }
            })),
        }
    }
    entries
}

fn multiplied<'a>(heading: &[Entry<'a>], factors: &[&str]) -> Vec<Entry<'a>> {
    let product = |entry: &Entry<'a>, (pattern, bits): (&str, u32)| Entry {
        name: pattern.replace('*', &entry.name),
        bits: entry.bits ^ bits,
        ..entry.clone()
    };
    heading.iter().flat_map(|entry| factors.iter().map(|factor| product(entry, name_and_bits(factor)))).collect()
}

fn name_and_bits(word: &str) -> (&str, u32) {
    let (name, bits) = word.split_once('=').unwrap_or_else(|| panic!("'{word}' has no bits"));
    (name, hexadecimal(bits))
}

fn hexadecimal(digits: &str) -> u32 {
    u32::from_str_radix(digits, 16).unwrap_or_else(|_| panic!("'{digits}' is not hexadecimal"))
}
