//! Programs that are compiled in several ways, linked and run, and must print what their `OUT` lines say.

use crate::directives::TestFile;
use crate::shell::Shell;

/// `NAME.helper.c` is compiled by the system's compiler and linked with the test `NAME`.
pub const COMPANION_SUFFIX: &str = ".helper.c";

const CLANG: &str = "clang-22";

pub struct Target {
    /// The architecture, as triples, cross compilers and QEMU name it.
    pub name: &'static str,
}

pub static TARGETS: &[Target] = &[Target { name: "x86_64" }, Target { name: "aarch64" }];

struct Configuration {
    flags: &'static str,
    /// The output, whose extension tells the system's compiler whether to assemble it.
    file: &'static str,
    link_flags: &'static str,
}

const CONFIGURATIONS: &[Configuration] = &[
    Configuration { flags: "-O0 -filetype=obj -relocation-model=pic", file: "test.o", link_flags: "-pie" },
    Configuration { flags: "-O3 -filetype=obj -relocation-model=pic", file: "test.o", link_flags: "-pie" },
    Configuration { flags: "-O3 -filetype=asm", file: "test.s", link_flags: "-no-pie" },
    Configuration {
        flags: "-O2 -filetype=obj -minimal-limits -j2 \
            -enable-pass=early-ifcvt,machine-combiner,lrshrink,machine-scheduler,post-RA-sched,postmisched,break-false-deps",
        file: "test.o",
        link_flags: "-no-pie",
    },
];

/// Those that no level chooses. A test gets one of them, by its name, unless it asks for more.
const OTHER_ALLOCATORS: [&str; 3] = ["basic", "pbqp", "ion"];
const WITH_OTHER_ALLOCATOR: Configuration =
    Configuration { flags: "-O2 -filetype=obj -relocation-model=pic", file: "test.o", link_flags: "-pie" };

impl Target {
    pub fn takes(&self, file: &TestFile) -> bool {
        let only = file.words("TARGET");
        only.is_empty() || only.iter().any(|name| name == self.name)
    }

    pub fn requirements(&self, file: &TestFile) -> Vec<String> {
        let mut programs = vec![self.compiler()];
        programs.extend(self.emulator());
        programs.extend(is_c(file).then(|| CLANG.to_owned()));
        programs.extend(file.words("REQUIRES"));
        programs
    }

    fn is_host(&self) -> bool {
        self.name == std::env::consts::ARCH
    }

    fn compiler(&self) -> String {
        if self.is_host() { "cc".into() } else { format!("{}-linux-gnu-gcc", self.name) }
    }

    fn emulator(&self) -> Option<String> {
        (!self.is_host()).then(|| format!("qemu-{}", self.name))
    }
}

fn is_c(file: &TestFile) -> bool {
    file.path.extension().is_some_and(|extension| extension == "c")
}

/// The flags that choose the further allocators for a test. The targets take different ones.
fn other_allocators(file: &TestFile, target: &Target) -> Vec<String> {
    let mut names = file.words("ALLOCATORS");
    if names.is_empty() {
        let name = file.path.file_name().unwrap_or_default().as_encoded_bytes();
        let sum: usize = name.iter().map(|&byte| usize::from(byte)).sum();
        names.push(OTHER_ALLOCATORS[(sum + target.name.len()) % OTHER_ALLOCATORS.len()].into());
    }
    names.iter().map(|name| format!("-regalloc={name}")).collect()
}

pub fn run(file: &TestFile, target: &Target) -> Result<(), String> {
    file.allow_only(&["OUT", "EXIT"])?;
    let shell = Shell::new(&file.path);
    let triple = format!("{}-unknown-linux-gnu", target.name);
    let [flags, c_flags, mut link_inputs] = ["FLAGS", "CFLAGS", "LINK"].map(|key| file.words(key).join(" "));

    let companion = file.path.with_extension(&COMPANION_SUFFIX[1..]);
    if let Some(name) = companion.file_name().filter(|_| companion.exists()) {
        shell.run(&format!("{} -O1 -fPIC -c %S/{} -o helper.o", target.compiler(), name.display()), 0)?;
        link_inputs.insert_str(0, "helper.o ");
    }
    let mut modules = vec![("%s".to_owned(), CONFIGURATIONS)];
    if is_c(file) {
        modules.clear();
        for (level, configurations) in [("O0", &CONFIGURATIONS[..2]), ("O2", CONFIGURATIONS)] {
            shell.run(&format!("{CLANG} --target={triple} -{level} -w {c_flags} -emit-llvm -c %s -o {level}.bc"), 0)?;
            modules.push((format!("{level}.bc"), configurations));
        }
    }
    let allocators = other_allocators(file, target);
    for (index, (module, configurations)) in modules.iter().enumerate() {
        let others =
            allocators.iter().filter(|_| index + 1 == modules.len()).map(|it| (&WITH_OTHER_ALLOCATOR, &it[..]));
        for (configuration, allocator) in configurations.iter().map(|it| (it, "")).chain(others) {
            let Configuration { flags: way, file: output, link_flags } = configuration;
            let way = format!("{way} {allocator}");
            let compile = format!("llc-rs -mtriple={triple} -verify-machineinstrs {way} {flags} {module} -o {output}");
            let link = format!("{} {link_flags} {output} {link_inputs} -lm -pthread -o test", target.compiler());
            shell.run(&compile, 0)?;
            let outcome = shell.run(&link, 0).and_then(|_| run_program(&shell, file, target));
            outcome.map_err(|reason| format!("{}\n$ {compile}\n{reason}", file.path.display()))?;
        }
    }
    Ok(())
}

/// The program as it is, and after each of the levels and of its own pipelines.
pub fn run_optimized(file: &TestFile, target: &Target) -> Result<(), String> {
    file.allow_only(&["OUT", "EXIT", "PASSES"])?;
    let (shell, triple) = (Shell::new(&file.path), format!("{}-unknown-linux-gnu", target.name));
    let [flags, c_flags, link_inputs] = ["FLAGS", "CFLAGS", "LINK"].map(|key| file.words(key).join(" "));
    if is_c(file) {
        shell.run(
            &format!(
                "{CLANG} --target={triple} -O3 -Xclang -disable-llvm-passes -w {c_flags} -emit-llvm -c %s -o raw.bc"
            ),
            0,
        )?;
    }
    let module = if is_c(file) { "raw.bc" } else { "%s" };
    let pipelines = file.values("PASSES").map(|passes| format!("'-passes={passes}'"));
    for way in ["", "-O3", "-Oz", "-O2 -minimal-limits"].map(String::from).into_iter().chain(pipelines) {
        let optimize = format!("opt-rs -mtriple={triple} -verify-each {way} {flags} {module}");
        shell.run(&format!("{optimize} | llc-rs -O0 -filetype=obj -relocation-model=pic -o test.o"), 0)?;
        shell.run(&format!("{} test.o {link_inputs} -lm -o test", target.compiler()), 0)?;
        run_program(&shell, file, target).map_err(|reason| format!("$ {optimize}\n{reason}"))?;
    }
    Ok(())
}

fn run_program(shell: &Shell, file: &TestFile, target: &Target) -> Result<(), String> {
    let status = file.values("EXIT").next().unwrap_or("0");
    let status = status.parse().map_err(|_| format!("'{status}' is no exit status"))?;
    let emulator =
        target.emulator().map(|qemu| format!("{qemu} -L /usr/{}-linux-gnu", target.name)).unwrap_or_default();
    let output = shell.run(&format!("exec 2>/dev/null; {emulator} ./test"), status)?;
    let (mut expected, mut printed) = (file.values("OUT"), output.lines().map(str::trim_end));
    for line in 1.. {
        match (expected.next(), printed.next()) {
            (None, None) => break,
            (expected, printed) if expected == printed => {}
            (expected, printed) => {
                let [expected, printed] = [expected, printed].map(|text| text.unwrap_or("(nothing)"));
                return Err(format!("line {line} of the output differs\nexpected: {expected}\n printed: {printed}"));
            }
        }
    }
    Ok(())
}
