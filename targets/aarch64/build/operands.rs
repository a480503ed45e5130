//! Turns the operands of a form into the encoder's fields and the machine instruction's operands.
//!
//! | Notation | Operand |
//! |---|---|
//! | `Vn` | a register in the row's shape, in the bits of `d` or `t` (0), `n` (5), `a` or `u` (10), `m` or `s` (16) |
//! | `Ln`, `Pn` | with elements twice as wide: a full register, or one of the same size |
//! | `En`, `Fn` | a scalar of one element, or of twice that |
//! | `Rn` | the general register that holds an element |
//! | `Wn`, `Sn`, `Vn.16B` | a register in this shape |
//! | `Xn/sp`, `Xn/named` | the last register is the stack pointer, or is refused; otherwise it is the zero register |
//! | `R/next` | the odd register after the one before it |
//! | `Vn.E<Copy>`, `{Vt}` | one lane; a list |
//! | `+Vd`, `&Ws`, `@Xn` | read and written; written early; may be a slot. Otherwise `d`, and what is loaded, is written |
//! | `[n`, `]`, `]!` | the base of an address, and its end |
//! | `#`, `%`, `?` | a `Number`, a `Modifier`, one of `Names`; `#=1` is that number and no operand |
//! | `>`, `^` | a block or a symbol, with its `Reach` |

use crate::shapes::Shape;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It is only text.
    None,
    Use,
    Def,
    EarlyDef,
    Tied,
    Address,
    Immediate,
    Block,
}

struct Part {
    /// As Rust source.
    field: String,
    role: Role,
    /// What the documentation calls it.
    name: String,
    bank: Option<&'static str>,
    count: usize,
}

impl Part {
    fn new(field: impl Into<String>, role: Role, name: &str) -> Part {
        Part { field: field.into(), role, name: name.to_owned(), bank: None, count: 1 }
    }

    fn text(field: impl Into<String>) -> Part {
        Part::new(field, Role::None, "")
    }

    fn is_written(&self) -> bool {
        matches!(self.role, Role::Def | Role::EarlyDef | Role::Tied)
    }
}

pub struct Reader {
    pub shape: Shape,
    pub list_length: usize,
    pub is_load: bool,
}

/// All but `summary` is Rust source.
#[derive(Default)]
pub struct Operands {
    pub layout: String,
    pub kinds: Vec<String>,
    pub summary: Vec<String>,
    pub defines_word_first: bool,
}

impl Reader {
    pub fn read(&self, text: &str) -> Operands {
        let mut parts = Vec::new();
        for token in text.split(", ").filter(|token| !token.is_empty()) {
            let operand = token.trim_end_matches([']', '!']);
            match operand.strip_prefix('[') {
                Some(base) => {
                    parts.push(Part::text("Open"));
                    self.operand(&base.replace('n', "Xn/sp"), &mut parts);
                }
                None => self.operand(operand, &mut parts),
            }
            let closers = token[operand.len()..].chars();
            parts.extend(closers.map(|closer| Part::text(if closer == ']' { "Close" } else { "WriteBack" })));
        }
        arrange(&parts)
    }

    fn operand(&self, token: &str, parts: &mut Vec<Part>) {
        let (mark, rest) = token.split_at(1);
        let name = rest.split(['(', ',']).next().unwrap_or_default();
        let is_offset = parts.last().is_some_and(|part| part.role == Role::Address);
        let number_role = if is_offset { Role::Address } else { Role::Immediate };
        parts.push(match mark {
            "#" if rest == "0.0" => Part::text("FloatZero"),
            "#" if rest.starts_with('=') => Part::text(format!("Exactly({})", &rest[1..])),
            "%" if rest == "Twelve" => Part::text("Twelve"),
            "#" => Part::new(format!("Field::Number(Number::{rest})"), number_role, name),
            "%" => Part::new(format!("Field::Modifier(Modifier::{rest})"), Role::Immediate, "shift"),
            "?" => Part::new(format!("Name(Names::{rest})"), Role::Immediate, name),
            ">" => Part::new(format!("Label(Reach::{rest})"), Role::Block, "block"),
            "^" => Part::new(format!("Label(Reach::{rest})"), Role::Immediate, "symbol"),
            _ => return self.register_and_lane(token, parts),
        });
    }

    fn register_and_lane(&self, token: &str, parts: &mut Vec<Part>) {
        let Some((register, lane)) = token.split_once('<') else { return parts.push(self.register(token)) };
        let (lane, log) = (lane.trim_end_matches('>'), self.shape.log);
        // The number of a lane of 16 bits takes a bit from that of its register.
        parts.push(self.register(&format!("{register}{}", if (lane, log) == ("Factor", 1) { "/low" } else { "" })));
        parts.push(Part::new(format!("Field::Lane(Lane::{lane},{log})"), Role::Immediate, "lane"));
    }

    fn register(&self, token: &str) -> Part {
        let (name, range) = token.split_once('/').unwrap_or((token, ""));
        let name = name.trim_matches(['+', '&', '@', '{', '}']);
        let (name, arrangement) = name.split_once('.').unwrap_or((name, ""));
        let (kind, letters) = name.split_at(1);
        let view = self.view(kind, arrangement);
        let places: u32 = letters.chars().map(|letter| 1 << position(letter)).sum();
        let field = match range {
            _ if token.contains('{') => format!("List({view},{places},{})", self.list_length),
            "next" => format!("Successor({view})"),
            "sp" => format!("Register({view},{places},Range::WithStack)"),
            "named" => format!("Register({view},{places},Range::Named)"),
            "low" => format!("Register({view},{places},Range::Low)"),
            _ => format!("Register({view},{places},Range::All)"),
        };
        let role = match &token[..1] {
            "+" => Role::Tied,
            "&" => Role::EarlyDef,
            "@" => Role::Address,
            _ if letters == "d" || (self.is_load && matches!(letters, "t" | "u")) => Role::Def,
            _ => Role::Use,
        };
        let bank = Some(if matches!(view.as_str(), "W" | "X") { "GENERAL" } else { "VECTOR" });
        let count = if token.contains('{') { self.list_length } else { 1 };
        Part { bank, count, ..Part::new(field, role, if letters.is_empty() { "next" } else { &letters[..1] }) }
    }

    fn view(&self, kind: &str, arrangement: &str) -> String {
        let Shape { log, lanes, .. } = self.shape;
        let shape = match (kind, arrangement) {
            (_, "E") => return format!("Element({log})"),
            ("V", "") => self.shape,
            ("V", _) => Shape::named(arrangement),
            ("R", _) => Shape { is_general: true, ..self.shape },
            ("L", _) => Shape { log: log + 1, lanes: if lanes == 0 { 0 } else { 8 >> log }, ..self.shape },
            ("P", _) => Shape { log: log + 1, lanes: lanes / 2, ..self.shape },
            ("E", _) => Shape { lanes: 0, ..self.shape },
            ("F", _) => Shape { log: log + 1, lanes: 0, ..self.shape },
            _ => Shape::named(kind),
        };
        match shape {
            Shape { is_general: true, log, .. } => (if log == 3 { "X" } else { "W" }).to_owned(),
            Shape { lanes: 0, log, .. } => format!("Scalar({log})"),
            Shape { lanes, log, .. } => format!("Vector({lanes},{log})"),
        }
    }
}

fn position(letter: char) -> u32 {
    match letter {
        'd' | 't' => 0,
        'n' => 5,
        'a' | 'u' => 10,
        'm' | 's' => 16,
        _ => panic!("'{letter}' is no place of a register"),
    }
}

/// Whether the architecture leaves the result open if both are one register.
fn conflicts(written: &Part, other: &Part) -> bool {
    let is_new_base = written.role == Role::Tied && written.name == "n";
    let are_both_loaded = written.role == Role::Def && other.role == Role::Def;
    written.bank == other.bank
        && (are_both_loaded || written.role == Role::EarlyDef || (is_new_base && matches!(&*other.name, "t" | "u")))
}

/// Definitions come first, and then the uses, each in the order of the text.
fn arrange(parts: &[Part]) -> Operands {
    let pairs = (0..parts.len()).flat_map(|one| (0..parts.len()).map(move |other| (one, other)));
    let distinct: Vec<_> =
        pairs.filter(|&(one, other)| one != other && conflicts(&parts[one], &parts[other])).collect();
    let mut operands = Operands::default();
    let mut sources = vec![usize::from(u8::MAX); parts.len()];
    for (index, part) in parts.iter().enumerate().filter(|(_, part)| part.is_written()) {
        let is_early = distinct.iter().any(|&(one, other)| one == index && !parts[other].is_written());
        let kind = format!("{}({})", if is_early { "EarlyDef" } else { "Def" }, part.bank.unwrap_or_default());
        operands.defines_word_first |= operands.kinds.is_empty() && part.field.starts_with("Register(W");
        sources[index] = operands.kinds.len();
        operands.kinds.extend(vec![kind; part.count]);
        operands.summary.extend(vec![format!("={}", part.name); part.count]);
    }
    for (part, source) in parts.iter().zip(&mut sources) {
        let (bank, first) = (part.bank.unwrap_or_default(), operands.kinds.len());
        for offset in 0..part.count {
            operands.kinds.push(match part.role {
                Role::None | Role::Def | Role::EarlyDef => break,
                Role::Use => format!("Use({bank})"),
                Role::Tied => format!("Tied({bank},{})", *source + offset),
                Role::Address => "Address".to_owned(),
                Role::Immediate => "Immediate".to_owned(),
                Role::Block => "Block".to_owned(),
            });
            operands.summary.push(part.name.clone());
            *source = first.min(*source);
        }
    }
    let fields: Vec<_> = parts.iter().zip(sources).map(|(part, source)| format!("({},{source})", part.field)).collect();
    operands.layout = format!("Layout{{fields:&[{}],distinct:&{distinct:?}}}", fields.join(","));
    operands
}
