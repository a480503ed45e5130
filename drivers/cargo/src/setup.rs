//! What holds for a whole build. `cargo llc` works it out once, and its wrappers read it from the environment.

use std::env;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use llc_driver::{find_tool, own_executable};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::cache::Cache;
use crate::{OnFile, Result, config, variable, wrapper};

const SETUP_VARIABLE: &str = "CARGO_LLC_SETUP";

/// Changes with anything of ours that can change the code. A crate that we compiled depends on it.
pub const FINGERPRINT_VARIABLE: &str = "CARGO_LLC_FINGERPRINT";

const DEFAULT_CACHE_SIZE: u64 = 2 << 30;

/// A scratch folder that is this old was left by a build that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

pub struct Setup {
    pub compiler: Compiler,
    /// The user's own flags for llc-rs.
    pub flags: String,
    pub cache: Option<Cache>,
    pub log: Option<PathBuf>,
    /// Ours alone, inside the target directory.
    pub folder: PathBuf,
    /// The user's own, whose places we have taken.
    pub rustc_wrapper: Option<PathBuf>,
    pub rustdoc: Option<PathBuf>,
}

impl Setup {
    pub fn prepare(target: &Path, configs: &[OsString]) -> Result<Setup> {
        // A build script that runs `cargo llc` hands it our wrappers, and they must not run themselves.
        let users = |key, link, inherited: fn(Setup) -> Option<PathBuf>| match config::program(key, configs) {
            Some(program) if program.ends_with(link) => Setup::import().ok().and_then(inherited),
            program => program,
        };
        let setup = Setup {
            compiler: Compiler::identify(find_tool("llc-rs")?)?,
            flags: chosen_flags()?,
            cache: chosen_cache()?,
            log: path_in("CARGO_LLC_LOG"),
            folder: target.join(".driver"),
            rustc_wrapper: users("rustc-wrapper", wrapper::RUSTC_LINK, |outer| outer.rustc_wrapper),
            rustdoc: users("rustdoc", wrapper::RUSTDOC_LINK, |outer| outer.rustdoc),
        };
        target.parent().into_iter().chain([target]).try_for_each(create_expendable)?;
        fs::create_dir_all(setup.scratch_root()).on("create", &setup.scratch_root())?;
        setup.remove_abandoned_scratch();
        Ok(setup)
    }

    pub fn export(&self, cargo: &mut Command) -> Result<()> {
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let Compiler { path, digest, stamp } = &self.compiler;
        let fields = json!({
            "compiler": text(path),
            "digest": digest,
            "stamp": stamp,
            "flags": self.flags,
            "cache": self.cache.as_ref().map(|cache| text(&cache.folder)),
            "cache-size": self.cache.as_ref().map(|cache| cache.bound),
            "log": self.log.as_ref().map(text),
            "folder": text(&self.folder),
            "rustc-wrapper": self.rustc_wrapper.as_ref().map(text),
            "rustdoc": self.rustdoc.as_ref().map(text),
        });
        let settings = format!("{digest} {} {}", llc_driver::uses_own_optimizer()?, self.flags);
        let fingerprint = hash_file(&own_executable()?)?.update(settings.as_bytes()).finalize();
        cargo.env(SETUP_VARIABLE, fields.to_string()).env(FINGERPRINT_VARIABLE, &fingerprint.to_hex()[..32]);
        Ok(())
    }

    pub fn import() -> Result<Setup> {
        let parse = || {
            let fields: Value = env::var(SETUP_VARIABLE).ok()?.parse().ok()?;
            let text = |key: &str| fields[key].as_str().map(String::from);
            let path = |key: &str| text(key).map(PathBuf::from);
            Some(Setup {
                compiler: Compiler { path: path("compiler")?, digest: text("digest")?, stamp: text("stamp")? },
                flags: text("flags")?,
                cache: path("cache").zip(fields["cache-size"].as_u64()).map(|(folder, bound)| Cache { folder, bound }),
                log: path("log"),
                folder: path("folder")?,
                rustc_wrapper: path("rustc-wrapper"),
                rustdoc: path("rustdoc"),
            })
        };
        parse().ok_or_else(|| "this wrapper works only under `cargo llc`".into())
    }

    /// A link to this executable, which `name` gives a role. Its path stays the same, as cargo caches by it.
    pub fn link_to_self(&self, name: &str) -> Result<PathBuf> {
        let executable = own_executable()?;
        let folder = self.folder.join(&blake3::hash(executable.as_os_str().as_encoded_bytes()).to_hex()[..16]);
        let link = folder.join(name);
        match fs::create_dir_all(&folder).and_then(|()| symlink(executable, &link)) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error).on("create", &link),
            _ => Ok(link),
        }
    }

    pub fn scratch(&self) -> Result<TempDir> {
        TempDir::with_prefix_in("", self.scratch_root()).on("create a folder in", &self.scratch_root())
    }

    fn scratch_root(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    fn remove_abandoned_scratch(&self) {
        let age = |entry: &fs::DirEntry| entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        for entry in self.scratch_root().read_dir().into_iter().flatten().flatten() {
            if age(&entry).is_some_and(|age| age > ABANDONED_AFTER) {
                _ = fs::remove_dir_all(entry.path());
            }
        }
    }
}

/// The llc-rs of this build.
pub struct Compiler {
    pub path: PathBuf,
    /// Of its bytes, and of the version that it reports, in case it is a script around the real one.
    pub digest: String,
    stamp: String,
}

impl Compiler {
    fn identify(path: PathBuf) -> Result<Compiler> {
        let stamp = stamp(&path)?;
        let version = Command::new(&path).arg("-version").output().on("run", &path)?;
        if !version.status.success() {
            return Err(format!("'{} -version' failed ({})", path.display(), version.status));
        }
        let digest = hash_file(&path)?.update(&version.stdout).finalize().to_string();
        Ok(Compiler { path, digest, stamp })
    }

    /// The objects of another compiler must not be cached under this one's digest.
    pub fn check_unchanged(&self) -> Result<()> {
        if stamp(&self.path)? == self.stamp {
            return Ok(());
        }
        Err(format!("'{}' was replaced during the build; build again", self.path.display()))
    }
}

fn stamp(path: &Path) -> Result<String> {
    let file = path.metadata().on("read", path)?;
    Ok(format!("{}:{}:{}.{}", file.ino(), file.len(), file.mtime(), file.mtime_nsec()))
}

fn hash_file(path: &Path) -> Result<blake3::Hasher> {
    let mut hasher = blake3::Hasher::new();
    hasher.update_reader(File::open(path).on("read", path)?).on("read", path)?;
    Ok(hasher)
}

/// Absolute, because cargo runs the wrappers in other directories.
fn path_in(name: &str) -> Option<PathBuf> {
    path::absolute(variable(name)?).ok()
}

/// The text of the flags must say all that they mean, since it alone tells whether an object is stale.
fn chosen_flags() -> Result<String> {
    let flags = variable("CARGO_LLC_FLAGS").unwrap_or_default().to_string_lossy().into_owned();
    if let Some(word) = flags.split_whitespace().find(|word| word.starts_with('@') || word.ends_with("native")) {
        return Err(format!("CARGO_LLC_FLAGS cannot hold '{word}', whose meaning may change; spell it out"));
    }
    Ok(flags)
}

fn chosen_cache() -> Result<Option<Cache>> {
    let bound = match variable("CARGO_LLC_CACHE_SIZE") {
        Some(size) => (size.to_str().and_then(parse_size))
            .ok_or_else(|| format!("CARGO_LLC_CACHE_SIZE is '{}', which is no size such as 500M", size.display()))?,
        None => DEFAULT_CACHE_SIZE,
    };
    if bound == 0 {
        return Ok(None);
    }
    let caches = || path_in("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = path_in("CARGO_LLC_CACHE_DIR").or_else(|| Some(caches()?.join("cargo-llc")));
    let advice = |error| format!("{error}; set CARGO_LLC_CACHE_DIR, or turn the cache off with CARGO_LLC_CACHE_SIZE=0");
    let folder = folder.ok_or_else(|| advice("there is no home directory".into()))?;
    create_expendable(&folder).map_err(advice)?;
    Ok(Some(Cache { folder, bound }))
}

fn parse_size(text: &str) -> Option<u64> {
    let scaled = |(unit, shift)| Some((text.strip_suffix(unit)?, shift));
    let (number, shift) = [('K', 10), ('M', 20), ('G', 30)].into_iter().find_map(scaled).unwrap_or((text, 0));
    number.parse::<u64>().ok()?.checked_mul(1 << shift)
}

/// Creates a folder that backups skip. Cargo marks its own so, but only if it is the one to create them.
fn create_expendable(folder: &Path) -> Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    fs::create_dir_all(folder)
        .and_then(|()| fs::write(folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n"))
        .on("create", folder)
}
