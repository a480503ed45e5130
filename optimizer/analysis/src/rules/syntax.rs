//! Reads rules. They are part of the program, so a fault in one is a panic.

use llc_ir::{BinaryOp, CastOp, Flags, IntPredicate, Intrinsic};
use smallvec::SmallVec;

use super::{Application, Fact, Kind, Literal, MAX_NODES, Node, Rule, Term};

/// No name starts with an earlier one.
const LISTS: &[(&str, &str)] = &[
    ("cmp", "eq ne ugt uge ult ule sgt sge slt sle"),
    ("swapped", "eq ne ult ule ugt uge slt sle sgt sge"),
    ("inverse", "ne eq ule ult uge ugt sle slt sge sgt"),
    ("unsigned", "eq ne ugt uge ult ule"),
    ("signed", "eq ne sgt sge slt sle"),
    ("eq", "eq ne"),
    ("ne", "ne eq"),
    ("logic", "and or xor"),
    ("shift", "shl lshr ashr"),
    ("minmax", "smin smax umin umax"),
    ("maxmin", "smax smin umax umin"),
];

/// Each with its precedence. No spelling starts with an earlier one.
const OPERATORS: &[(&str, u8, &str)] = &[
    ("||", 1, ""),
    ("&&", 2, ""),
    ("<<", 7, "shl"),
    (">>s", 7, "ashr"),
    (">>", 7, "lshr"),
    ("==", 3, "eq"),
    ("!=", 3, "ne"),
    ("<=s", 3, "sle"),
    (">=s", 3, "sge"),
    ("<s", 3, "slt"),
    (">s", 3, "sgt"),
    ("<=", 3, "ule"),
    (">=", 3, "uge"),
    ("<", 3, "ult"),
    (">", 3, "ugt"),
    ("|", 4, "or"),
    ("^", 5, "xor"),
    ("&", 6, "and"),
    ("+", 8, "add"),
    ("-", 8, "sub"),
    ("*", 9, "mul"),
    ("/", 9, "udiv"),
    ("%", 9, "urem"),
];

pub(super) fn rules(file: &'static str) -> impl Iterator<Item = Rule> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.flat_map(|line| {
        (0..).map_while(move |variant| {
            let text = expand(line, variant)?;
            Some(Parser { line, rest: &text, pattern: Vec::with_capacity(8), names: SmallVec::new() }.rule())
        })
    })
}

/// The line with one word of each list, if they have so many.
fn expand(line: &str, variant: usize) -> Option<String> {
    let (mut text, mut rest) = (String::with_capacity(line.len()), line);
    while let Some(start) = rest.bytes().position(|byte| byte == b'{' || byte == b'$') {
        text.push_str(&rest[..start]);
        let named = |tail| LISTS.iter().find_map(|&(name, words)| Some((words, str::strip_prefix(tail, name)?)));
        let list = rest[start..].strip_prefix('$').map_or_else(|| rest[start + 1..].split_once('}'), named);
        let (words, tail) = list.unwrap_or_else(|| panic!("'{line}' has an unknown list"));
        text.push_str(words.split(' ').nth(variant)?);
        rest = tail;
    }
    (variant == 0 || !text.is_empty()).then(|| text + rest)
}

struct Parser<'a> {
    line: &'static str,
    rest: &'a str,
    pattern: Vec<Node>,
    names: SmallVec<[(&'a str, u8); 8]>,
}

impl<'a> Parser<'a> {
    fn rule(mut self) -> Rule {
        self.node();
        self.expect("=>");
        let result = self.term(0);
        let condition = self.eat("if").then(|| self.term(0));
        if !self.rest.is_empty() || self.pattern.len() > MAX_NODES {
            self.fail();
        }
        Rule { text: self.line, pattern: self.pattern, result, condition }
    }

    fn fail(&self) -> ! {
        panic!("the rule '{}' is wrong before '{}'", self.line, self.rest)
    }

    #[inline]
    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).inspect(|rest| self.rest = rest.trim_ascii_start()).is_some()
    }

    fn expect(&mut self, text: &str) {
        if !self.eat(text) {
            self.fail();
        }
    }

    fn word(&mut self) -> &'a str {
        let is_part =
            |(place, byte): &(usize, u8)| byte.is_ascii_alphanumeric() || *byte == b'_' || (*place, *byte) == (0, b'-');
        let (word, rest) = self.rest.split_at(self.rest.bytes().enumerate().take_while(is_part).count());
        self.rest = rest.trim_ascii_start();
        word
    }

    fn named(&self, name: &str) -> Option<u8> {
        self.names.iter().find(|(known, _)| *known == name).map(|&(_, node)| node)
    }

    fn kind(&self, name: &str) -> Kind {
        let kind = match name {
            "not" => Some(Kind::Binary(BinaryOp::Xor)),
            "neg" => Some(Kind::Binary(BinaryOp::Sub)),
            "select" => Some(Kind::Select),
            _ => BinaryOp::from_name(name).map(Kind::Binary),
        };
        kind.or_else(|| IntPredicate::from_name(name).map(Kind::Compare))
            .or_else(|| CastOp::from_name(name).map(Kind::Cast))
            .or_else(|| Kind::of_intrinsic(Intrinsic::from_name(&name.replace('_', "."))?))
            .unwrap_or_else(|| self.fail())
    }

    /// An operation without operands.
    fn head(&mut self, name: &str) -> Application {
        let mut head = application(self.kind(name), Vec::new());
        while self.eat(".") {
            let flag = Flags::from_name(&self.word().to_ascii_uppercase()).unwrap_or_else(|| self.fail());
            *if self.eat("?") { &mut head.optional_flags } else { &mut head.flags } |= flag;
            if self.eat("[") {
                head.guards.push((flag, self.term(0)));
                self.expect("]");
            }
        }
        head
    }

    fn push(&mut self, node: Node) -> u8 {
        self.pattern.push(node);
        self.pattern.len() as u8 - 1
    }

    fn node(&mut self) -> u8 {
        let (word, place) = (self.word(), self.pattern.len() as u8);
        if let Some(literal) = literal(word) {
            return self.push(Node::Literal(literal));
        }
        if let Some(earlier) = self.named(word) {
            return self.push(Node::Same(earlier));
        }
        if word.len() > 1 {
            return self.operation_node(word);
        }
        self.names.push((word, place));
        match word {
            _ if self.eat(":") => self.node(),
            "x" | "y" | "z" | "w" => self.push(Node::Integer),
            "a" | "b" | "c" | "d" => self.push(Node::Boolean),
            "p" | "q" | "r" => self.push(Node::Anything),
            "C" | "D" | "E" | "F" => self.push(Node::Number),
            _ => self.fail(),
        }
    }

    fn operation_node(&mut self, name: &str) -> u8 {
        let Application { kind, flags, optional_flags, .. } = self.head(name);
        let (place, has_one_use) = (self.push(Node::Anything), self.eat("!"));
        self.expect("(");
        let mut operands = SmallVec::new();
        operands.extend((name == "neg").then(|| self.push(Node::Literal(Literal::Small(0)))));
        operands.push(self.node());
        while self.eat(",") {
            operands.push(self.node());
        }
        operands.extend((name == "not").then(|| self.push(Node::Literal(Literal::Small(-1)))));
        self.expect(")");
        self.pattern[place as usize] = Node::Operation { kind, flags, optional_flags, has_one_use, operands };
        place
    }

    /// Takes the operators that bind more tightly than `outer`.
    fn term(&mut self, outer: u8) -> Term {
        let mut left = self.primary();
        while !matches!(self.rest.bytes().next(), None | Some(b',' | b')'))
            && let Some(&(text, precedence, name)) = OPERATORS.iter().find(|(text, ..)| self.rest.starts_with(text))
            && precedence > outer
        {
            self.expect(text);
            let operands = [left, self.term(precedence)];
            left = match name {
                "" => Term::Logic(text == "&&", operands.into()),
                _ => self.finish(application(self.kind(name), operands.into())),
            };
        }
        left
    }

    fn primary(&mut self) -> Term {
        if self.eat("(") {
            let inner = self.term(0);
            self.expect(")");
            return inner;
        }
        if self.eat("~") {
            let operands = vec![self.primary(), Term::Literal(Literal::Small(-1))];
            return self.finish(application(Kind::Binary(BinaryOp::Xor), operands));
        }
        let word = self.word();
        if let Some(term) = literal(word).map(Term::Literal).or_else(|| self.named(word).map(Term::Node)) {
            return term;
        }
        let head = (fact(word).is_none() && !matches!(word, "width" | "like" | "fits")).then(|| self.head(word));
        self.expect("(");
        let mut operands = Vec::with_capacity(3);
        operands.extend((word == "neg").then_some(Term::Literal(Literal::Small(0))));
        operands.push(self.term(0));
        while self.eat(",") {
            operands.push(self.term(0));
        }
        operands.extend((word == "not").then_some(Term::Literal(Literal::Small(-1))));
        self.expect(")");
        match head {
            Some(head) => self.finish(Application { operands, ..head }),
            None => self.question(word, operands),
        }
    }

    fn question(&self, name: &str, operands: Vec<Term>) -> Term {
        let mut operands = operands.into_iter();
        match (name, operands.next(), operands.next().map(Box::new)) {
            ("fits", Some(term), None) => Term::Fits(term.into()),
            ("width", Some(Term::Node(node)), None) => Term::Width(node),
            ("like", Some(Term::Node(node)), Some(term)) => Term::Like(node, term),
            (_, Some(Term::Node(node)), other) => Term::Fact(fact(name).unwrap_or_else(|| self.fail()), node, other),
            _ => self.fail(),
        }
    }

    fn finish(&self, application: Application) -> Term {
        let is_number = application.operands.iter().all(|operand| self.is_number(operand));
        Term::Operation(Application { is_number, ..application }.into())
    }

    fn is_number(&self, term: &Term) -> bool {
        match term {
            Term::Node(node) => matches!(self.pattern[*node as usize], Node::Number),
            Term::Operation(application) => application.is_number,
            Term::Like(_, inner) => self.is_number(inner),
            _ => true,
        }
    }
}

fn application(kind: Kind, operands: Vec<Term>) -> Application {
    Application {
        kind,
        flags: Flags::empty(),
        optional_flags: Flags::empty(),
        guards: Vec::new(),
        operands,
        is_number: false,
    }
}

fn literal(word: &str) -> Option<Literal> {
    Some(match word {
        "min" => Literal::Min,
        "max" => Literal::Max,
        "top" => Literal::Top,
        "true" => Literal::Small(-1),
        "false" => Literal::Small(0),
        _ => Literal::Small(word.parse().ok()?),
    })
}

fn fact(word: &str) -> Option<Fact> {
    Some(match word {
        "nonneg" => Fact::NonNegative,
        "nonzero" => Fact::NonZero,
        "pow2" => Fact::PowerOfTwo,
        "clear" => Fact::Clear,
        "set" => Fact::Set,
        "signs" => Fact::Signs,
        "disjoint" => Fact::Disjoint,
        "below" => Fact::Below,
        "defined" => Fact::Defined,
        "poisons" => Fact::Poisons,
        "varies" => Fact::Varies,
        "suits" => Fact::Suits,
        _ => return None,
    })
}
