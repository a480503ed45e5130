//! Loops that visit the points of a schedule in order, as plain data.

use std::fmt;

use crate::binding::{Context, Error, Result, bind, objects};
use crate::sets::Number;
use crate::{Piecewise, Schedule, Set, UnionMap};

/// A parameter, a statement, a label, or with the letter `c` a counter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Name(pub char, pub usize);

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expression {
    Number(i64),
    Name(Name),
    Operation(Operator, Vec<Expression>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
    /// Of two or more operands.
    Maximum,
    Minimum,
    Negate,
    Add,
    Subtract,
    Multiply,
    /// Rounds down. Divisors are positive numbers.
    Quotient,
    /// Of a dividend that is not negative, or else only compared with zero.
    Remainder,
    Select,
    Equal,
    LessOrEqual,
    Less,
    GreaterOrEqual,
    Greater,
}

#[derive(Clone, Debug)]
pub enum Node {
    Block(Vec<Node>),
    For(Box<For>),
    If(Expression, Box<Node>, Option<Box<Node>>),
    Statement(Name, Vec<Expression>),
}

#[derive(Clone, Debug)]
pub struct For {
    /// That of the [loop of the schedule](Schedule::labelled) that it stands for. The number of its counter does not
    /// tell which that is, for isl adds dimensions of its own.
    pub label: Option<Name>,
    pub counter: Name,
    pub first: Expression,
    /// The counter does not pass it.
    pub last: Expression,
    pub step: i64,
    pub body: Node,
}

objects! {
    /// Writes code for where something is known of the parameters.
    pub Generator = "isl_ast_build";
    RawNode = "isl_ast_node";
    RawNodes = "isl_ast_node_list";
    RawExpression = "isl_ast_expr";
    pub(crate) Identifier = "isl_id";
}

bind!(Context {
    keep fn atomic_upper_bound(is_on: i32) -> () = isl_options_set_ast_build_atomic_upper_bound;
    keep fn detect_min_max(is_on: i32) -> () = isl_options_set_ast_build_detect_min_max;
});

bind!(Set {
    take fn into_generator() -> Generator = isl_ast_build_from_context;
});

bind!(Generator {
    lend fn raw_tree(schedule: &Schedule) -> RawNode = isl_ast_build_node_from_schedule;
    lend fn raw_tree_of_map(schedule: &UnionMap) -> RawNode = isl_ast_build_node_from_schedule_map;
    lend fn raw_condition(set: &Set) -> RawExpression = isl_ast_build_expr_from_set;
    lend fn raw_value(function: &Piecewise) -> RawExpression = isl_ast_build_expr_from_pw_aff;
});

bind!(RawNode {
    keep fn kind() -> Result<usize> = isl_ast_node_get_type;
    keep fn counter() -> RawExpression = isl_ast_node_for_get_iterator;
    keep fn first() -> RawExpression = isl_ast_node_for_get_init;
    keep fn bound() -> RawExpression = isl_ast_node_for_get_cond;
    keep fn step() -> RawExpression = isl_ast_node_for_get_inc;
    keep fn body() -> RawNode = isl_ast_node_for_get_body;
    keep fn condition() -> RawExpression = isl_ast_node_if_get_cond;
    keep fn if_true() -> RawNode = isl_ast_node_if_get_then;
    keep fn has_else() -> Result<bool> = isl_ast_node_if_has_else;
    keep fn if_false() -> RawNode = isl_ast_node_if_get_else;
    keep fn children() -> RawNodes = isl_ast_node_block_get_children;
    keep fn label() -> Identifier = isl_ast_node_mark_get_id;
    keep fn labelled() -> RawNode = isl_ast_node_mark_get_node;
    keep fn call() -> RawExpression = isl_ast_node_user_get_expr;
});

bind!(RawNodes {
    keep fn len() -> Result<usize> = isl_ast_node_list_size;
    keep fn get(index: usize) -> RawNode = isl_ast_node_list_get_at;
});

bind!(RawExpression {
    keep fn kind() -> Result<usize> = isl_ast_expr_get_type;
    keep fn number() -> Number = isl_ast_expr_get_val;
    keep fn identifier() -> Identifier = isl_ast_expr_get_id;
    keep fn operator() -> Result<usize> = isl_ast_expr_get_op_type;
    keep fn operand_count() -> Result<usize> = isl_ast_expr_get_op_n_arg;
    keep fn operand(index: usize) -> RawExpression = isl_ast_expr_get_op_arg;
});

bind!(Identifier {
    keep fn text() -> Result<String> = isl_id_get_name;
});

impl Identifier {
    fn name(&self) -> Result<Name> {
        let text = self.text()?;
        let mut characters = text.chars();
        characters.next().zip(characters.as_str().parse().ok()).map(|it| Name(it.0, it.1)).ok_or(Error::Failed)
    }
}

impl Generator {
    pub fn new(known: Set) -> Generator {
        known.context().atomic_upper_bound(1);
        known.context().detect_min_max(1);
        known.into_generator()
    }

    pub fn tree(&self, schedule: &Schedule) -> Result<Node> {
        self.raw_tree(schedule).convert(None)
    }

    /// For a relation from the statements to times.
    pub fn tree_of_map(&self, schedule: &UnionMap) -> Result<Node> {
        self.raw_tree_of_map(schedule).convert(None)
    }

    pub fn condition(&self, parameters: &Set) -> Result<Expression> {
        self.raw_condition(parameters).convert()
    }

    /// It has some value where the function has none.
    pub fn value(&self, function: &Piecewise) -> Result<Expression> {
        self.raw_value(function).convert()
    }
}

impl RawNode {
    /// `label` is the nearest above it. Its loop may have become several, or none.
    fn convert(&self, label: Option<Name>) -> Result<Node> {
        const FOR: usize = 1;
        const IF: usize = 2;
        const BLOCK: usize = 3;
        const MARK: usize = 4;
        const USER: usize = 5;
        match self.kind()? {
            FOR => self.convert_loop(label),
            IF => {
                let if_false = self.has_else()?.then(|| self.if_false().convert(label).map(Box::new)).transpose()?;
                Ok(Node::If(self.condition().convert()?, Box::new(self.if_true().convert(label)?), if_false))
            }
            BLOCK => {
                let children = self.children();
                let parts = (0..children.len()?).map(|index| children.get(index).convert(label));
                parts.collect::<Result<_>>().map(Node::Block)
            }
            MARK => self.labelled().convert(Some(self.label().name()?)),
            USER => {
                let call = self.call();
                Ok(Node::Statement(call.operand(0).identifier().name()?, call.operands_from(1)?))
            }
            _ => Err(Error::Failed),
        }
    }

    fn convert_loop(&self, label: Option<Name>) -> Result<Node> {
        let counter = self.counter().identifier().name()?;
        let Expression::Operation(comparison, operands) = self.bound().convert()? else { return Err(Error::Failed) };
        let last = match (comparison, &operands[..]) {
            (_, [left, _]) if *left != Expression::Name(counter) => return Err(Error::Failed),
            (Operator::LessOrEqual, [_, bound]) => bound.clone(),
            (Operator::Less, [_, bound]) => {
                Expression::Operation(Operator::Subtract, vec![bound.clone(), Expression::Number(1)])
            }
            _ => return Err(Error::Failed),
        };
        let (first, step) = (self.first().convert()?, self.step().number().require()?);
        Ok(Node::For(Box::new(For { label, counter, first, last, step, body: self.body().convert(None)? })))
    }
}

impl RawExpression {
    fn convert(&self) -> Result<Expression> {
        use Operator::*;
        const OPERATION: usize = 0;
        const IDENTIFIER: usize = 1;
        /// In the order of isl's own, some of which differ only in what is known or need be evaluated.
        const OPERATORS: [Operator; 22] = [
            And,
            And,
            Or,
            Or,
            Maximum,
            Minimum,
            Negate,
            Add,
            Subtract,
            Multiply,
            Quotient,
            Quotient,
            Quotient,
            Remainder,
            Remainder,
            Select,
            Select,
            Equal,
            LessOrEqual,
            Less,
            GreaterOrEqual,
            Greater,
        ];
        Ok(match self.kind()? {
            OPERATION => {
                Expression::Operation(*OPERATORS.get(self.operator()?).ok_or(Error::Failed)?, self.operands_from(0)?)
            }
            IDENTIFIER => Expression::Name(self.identifier().name()?),
            _ => Expression::Number(self.number().require()?),
        })
    }

    fn operands_from(&self, first: usize) -> Result<Vec<Expression>> {
        (first..self.operand_count()?).map(|index| self.operand(index).convert()).collect()
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", self.0, self.1)
    }
}

impl Operator {
    /// Its spelling in C, and how tightly it binds. Those that are written as calls bind most tightly.
    fn spelling(self) -> (&'static str, u8) {
        match self {
            Operator::Or => ("||", 1),
            Operator::And => ("&&", 2),
            Operator::Equal => ("==", 3),
            Operator::LessOrEqual => ("<=", 3),
            Operator::Less => ("<", 3),
            Operator::GreaterOrEqual => (">=", 3),
            Operator::Greater => (">", 3),
            Operator::Add => ("+", 4),
            Operator::Subtract => ("-", 4),
            Operator::Multiply => ("*", 5),
            Operator::Remainder => ("%", 5),
            Operator::Negate => ("-", 6),
            Operator::Maximum => ("max", u8::MAX),
            Operator::Minimum => ("min", u8::MAX),
            Operator::Quotient => ("floord", u8::MAX),
            Operator::Select => ("select", u8::MAX),
        }
    }
}

impl Expression {
    /// In parentheses, unless it binds at least so tightly.
    fn text(&self, tightness: u8) -> String {
        let (operator, operands) = match self {
            Expression::Number(number) => return number.to_string(),
            Expression::Name(name) => return name.to_string(),
            Expression::Operation(operator, operands) => (operator, operands),
        };
        let (symbol, own) = operator.spelling();
        let text = match &operands[..] {
            _ if own == u8::MAX => {
                format!("{symbol}({})", operands.iter().map(|it| it.text(0)).collect::<Vec<_>>().join(", "))
            }
            [left, right] => format!("{} {symbol} {}", left.text(own), right.text(own + 1)),
            _ => format!("{symbol}{}", operands[0].text(own + 1)),
        };
        if own < tightness { format!("({text})") } else { text }
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text(0))
    }
}
