//! Random programs as a C front end writes them: variables in stack slots, counted loops over arrays, conditions that
//! repeat, and small local functions. These are what the optimizer's passes look for.

mod statements;
mod values;

use fastrand::Rng;

use crate::expression::Writer;
use crate::program;
use crate::types::{Scalar, Subset, Type, pick};

const HELPER_COUNT: usize = 6;
const FUNCTION_COUNT: usize = 6;
const CALLS_OF_EACH: usize = 4;

/// A counter stays within `0..=MAX_COUNT`. An index may double it, and add less than `MAX_OFFSET`.
const MAX_COUNT: u32 = 40;
const MAX_OFFSET: u32 = 8;
const ARRAY_LENGTH: u32 = 2 * MAX_COUNT + MAX_OFFSET;
/// A pointer argument starts up to so many elements into a global array, so that two may overlap.
const SLACK: u32 = 8;

const ELEMENTS: [Type; 6] =
    [Type::I32, Type::I32, Type::I64, Type::integer(8), Type::integer(16), Type { scalar: Scalar::Float, lanes: None }];

const DIGEST: &str = r"
define i64 @digest(ptr %bytes, i64 %count, i64 %start) noinline {
entry:
  br label %loop
loop:
  %index = phi i64 [0, %entry], [%next, %loop]
  %hash = phi i64 [%start, %entry], [%mixed, %loop]
  %address = getelementptr i8, ptr %bytes, i64 %index
  %byte = load i8, ptr %address
  %word = zext i8 %byte to i64
  %scaled = mul i64 %hash, 1000003
  %mixed = add i64 %scaled, %word
  %next = add i64 %index, 1
  %is_done = icmp eq i64 %next, %count
  br i1 %is_done, label %done, label %loop
done:
  ret i64 %mixed
}
";

/// A scalar, or the first element of an array.
#[derive(Clone)]
struct Place {
    ty: Type,
    address: String,
}

/// A function takes a depth for recursion, scalars and pointers to arrays, and returns a hash and a flag.
struct Signature {
    name: String,
    scalars: Vec<Type>,
    arrays: Vec<Type>,
}

struct Function<'a> {
    writer: Writer<'a>,
    callees: &'a [Signature],
    variables: Vec<Place>,
    arrays: Vec<Place>,
    /// Of the loops around the statement in hand.
    counters: Vec<Place>,
    /// Where `break` and `continue` go.
    exits: Vec<[String; 2]>,
    /// Variables and what they have been compared with.
    tests: Vec<(Place, String)>,
    /// The stack slots, which go to the entry block.
    slots: String,
}

pub fn generate(seed: u64, subset: Subset) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut text = program::prelude(&mut rng) + DIGEST;
    let (variables, arrays) = globals(&mut rng, &mut text);
    let mut signatures: Vec<Signature> = Vec::new();
    for index in 0..HELPER_COUNT + FUNCTION_COUNT {
        let is_helper = index < HELPER_COUNT;
        let scalars = (0..rng.u32(1..4)).map(|_| scalar_type(&mut rng, subset)).collect();
        let pointers = (0..rng.u32(..3)).map(|_| pick(&mut rng, &ELEMENTS)).collect();
        let signature = Signature { name: format!("f{index}"), scalars, arrays: pointers };
        let function = Function {
            writer: Writer { rng: &mut rng, subset, text: String::new(), available: Vec::new(), value_count: 0 },
            callees: if is_helper { &[] } else { &signatures[..HELPER_COUNT] },
            variables: variables.clone(),
            arrays: arrays.clone(),
            counters: Vec::new(),
            exits: Vec::new(),
            tests: Vec::new(),
            slots: String::new(),
        };
        text += &function.write(&signature, is_helper);
        signatures.push(signature);
    }
    text + &main(&mut rng, subset, &signatures[HELPER_COUNT..], &arrays)
}

fn scalar_type(rng: &mut Rng, subset: Subset) -> Type {
    if rng.bool() { Type::I32 } else { Type::random(rng, subset) }
}

fn bytes_of(element: Type, length: u32) -> u32 {
    element.element_bits() / 8 * length
}

fn globals(rng: &mut Rng, text: &mut String) -> (Vec<Place>, Vec<Place>) {
    let mut define = |name: String, ty: Type, length: Option<u32>| {
        let element = |_| format!("{ty} {}", ty.random_number(rng));
        let elements = (0..length.unwrap_or(1)).map(element).collect::<Vec<_>>().join(", ");
        let contents = length.map_or(elements.clone(), |length| format!("[{length} x {ty}] [{elements}]"));
        *text += &format!("@{name} = {} global {contents}\n", pick(rng, &["internal", "dso_local"]));
        Place { ty, address: format!("@{name}") }
    };
    let variables = (0..2).map(|index| define(format!("g{index}"), Type::I32, None)).collect();
    let array = |(index, &ty)| define(format!("a{index}"), ty, Some(ARRAY_LENGTH + SLACK));
    (variables, ELEMENTS.iter().enumerate().map(array).collect())
}

fn main(rng: &mut Rng, subset: Subset, functions: &[Signature], arrays: &[Place]) -> String {
    let text = "\ndefine i32 @main() {\n".into();
    let mut writer = Writer { rng, subset, text, available: Vec::new(), value_count: 0 };
    for (index, signature) in (HELPER_COUNT..).zip(functions).cycle().take(FUNCTION_COUNT * CALLS_OF_EACH) {
        let mut arguments = vec![format!("i32 {}", writer.rng.u32(..5))];
        arguments.extend(signature.scalars.iter().map(|ty| format!("{ty} {}", ty.random_constant(writer.rng))));
        for &ty in &signature.arrays {
            let array = pick(writer.rng, &arrays.iter().filter(|it| it.ty == ty).collect::<Vec<_>>());
            arguments.push(format!("ptr getelementptr ({ty}, ptr {}, i64 {})", array.address, writer.rng.u32(..SLACK)));
        }
        let pair = writer.value(format!("call {{i64, i1}} @{}({})", signature.name, arguments.join(", ")));
        let mut hash = writer.value(format!("extractvalue {{i64, i1}} {pair}, 0"));
        for Place { ty, address } in arrays {
            let bytes = bytes_of(*ty, ARRAY_LENGTH + SLACK);
            hash = writer.value(format!("call i64 @digest(ptr {address}, i64 {bytes}, i64 {hash})"));
        }
        writer.line(format!("  call void @report(i32 {index}, i64 {hash})"));
    }
    writer.text + "  ret i32 0\n}\n"
}

impl Function<'_> {
    fn write(mut self, signature: &Signature, is_helper: bool) -> String {
        let mut parameters = vec!["i32 %depth".to_owned()];
        for (index, &ty) in signature.scalars.iter().enumerate() {
            parameters.push(format!("{ty} {}%s{index}", pick(self.writer.rng, &["", "noundef "])));
            self.declare(ty, &format!("%s{index}"));
        }
        for (index, &ty) in signature.arrays.iter().enumerate() {
            parameters.push(format!("ptr %p{index}"));
            self.arrays.extend(std::iter::repeat_n(Place { ty, address: format!("%p{index}") }, 3));
        }
        for _ in 0..self.writer.rng.u32(1..4) {
            let ty = scalar_type(self.writer.rng, self.writer.subset);
            let initial = ty.random_constant(self.writer.rng);
            self.declare(ty, &initial);
        }
        if !is_helper {
            self.declare_aggregates();
        }
        let (count, depth) = if is_helper { (self.writer.rng.u32(..3), 2) } else { (self.writer.rng.u32(3..9), 3) };
        (0..count).for_each(|_| self.statement(depth));
        self.enter("end");
        self.finish(signature, is_helper);
        let (linkage, hint) = if is_helper { ("internal", "") } else { ("dso_local", "noinline ") };
        let (name, parameters, slots, body) = (&signature.name, parameters.join(", "), self.slots, self.writer.text);
        format!("\ndefine {linkage} {{i64, i1}} @{name}({parameters}) {hint}{{\nentry:\n{slots}{body}}}\n")
    }

    fn slot(&mut self, ty: impl std::fmt::Display) -> String {
        let name = format!("%{}", self.label());
        self.slots += &format!("  {name} = alloca {ty}\n");
        name
    }

    fn declare(&mut self, ty: Type, initial: &str) {
        let place = Place { ty, address: self.slot(ty) };
        self.store(&place, initial);
        self.variables.push(place);
    }

    /// A structure whose fields are variables, and perhaps an array.
    fn declare_aggregates(&mut self) {
        let fields: Vec<Type> = (0..3).map(|_| Type::random_integer(self.writer.rng, Subset::Plain)).collect();
        let structure = format!("{{{}, {}, {}}}", fields[0], fields[1], fields[2]);
        let [first, second] = [(); 2].map(|()| self.slot(&structure));
        let size = format!("ptrtoint (ptr getelementptr ({structure}, ptr null, i64 1) to i64)");
        self.writer.line(format!("  call void @llvm.memcpy.p0.p0.i64(ptr {first}, ptr @memory, i64 {size}, i1 false)"));
        self.writer
            .line(format!("  call void @llvm.memcpy.p0.p0.i64(ptr {second}, ptr {first}, i64 {size}, i1 false)"));
        for (index, ty) in fields.into_iter().enumerate() {
            let base = pick(self.writer.rng, &[&first, &second]);
            let address =
                self.writer.value(format!("getelementptr inbounds {structure}, ptr {base}, i32 0, i32 {index}"));
            self.variables.push(Place { ty, address });
        }
        if self.writer.rng.bool() {
            let ty = pick(self.writer.rng, &ELEMENTS);
            let (address, bytes) = (self.slot(format!("[{ARRAY_LENGTH} x {ty}]")), bytes_of(ty, ARRAY_LENGTH));
            self.writer.line(format!("  call void @llvm.memset.p0.i64(ptr {address}, i8 1, i64 {bytes}, i1 false)"));
            self.arrays.extend(std::iter::repeat_n(Place { ty, address }, 3));
        }
    }

    /// Returns a hash of the variables. A helper may first call itself, with less depth.
    fn finish(&mut self, signature: &Signature, is_helper: bool) {
        let mut values = Vec::new();
        for place in self.variables.clone() {
            if !is_helper || self.writer.rng.u32(..3) == 0 {
                values.push((place.ty, self.load(&place)));
            }
        }
        let hash = program::hash_of(&mut self.writer, &values);
        if is_helper && self.writer.rng.u32(..3) == 0 {
            self.recur(signature);
        }
        let flag = self.condition();
        let pair = self.writer.value(format!("insertvalue {{i64, i1}} poison, i64 {hash}, 0"));
        let pair = self.writer.value(format!("insertvalue {{i64, i1}} {pair}, i1 {flag}, 1"));
        self.writer.line(format!("  ret {{i64, i1}} {pair}"));
    }

    fn recur(&mut self, signature: &Signature) {
        let is_deep = self.writer.value("icmp sgt i32 %depth, 0".into());
        let [again, done] = self.branch(&is_deep);
        self.writer.line(format!("{again}:"));
        let depth = self.writer.value("add nsw i32 %depth, -1".into());
        let pair = self.call(signature, &depth);
        self.writer.line(format!("  ret {{i64, i1}} {pair}\n{done}:"));
    }

    fn label(&mut self) -> String {
        self.writer.value_count += 1;
        format!("n{}", self.writer.value_count)
    }

    /// Jumps to a block, and starts it.
    fn enter(&mut self, label: &str) {
        self.writer.line(format!("  br label %{label}\n{label}:"));
    }

    /// Ends the block in a branch to two new labels.
    fn branch(&mut self, condition: &str) -> [String; 2] {
        let labels = [self.label(), self.label()];
        self.writer.line(format!("  br i1 {condition}, label %{}, label %{}", labels[0], labels[1]));
        labels
    }
}
