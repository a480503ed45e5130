//! What the flags that start with `-polly` ask for, and the passes that follow from it.

use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    /// Before inlining, when loops still are as they were written.
    Early,
    BeforeVectorizer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Generation {
    Full,
    Ast,
    None,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub is_enabled: bool,
    /// Without one, the later position takes the nests that could not be modelled at the earlier.
    pub position: Option<Position>,
    pub only_detects: bool,
    pub processes_unprofitable: bool,
    /// Of isl operations for a region; zero for none.
    pub budget: u64,

    pub simplifies: bool,
    pub forwards_trees: bool,
    pub maps_scalars: bool,
    pub removes_dead_iterations: bool,
    pub expands_maximally: bool,
    pub prunes: bool,

    pub schedules: bool,
    pub tiles: bool,
    /// From the outermost loop of a band on. The last holds for the rest.
    pub tile_sizes: Vec<i64>,
    pub strip_mines: bool,
    pub parallelizes: bool,
    pub generation: Generation,

    pub exports: bool,
    pub imports: bool,
    pub jscop_folder: PathBuf,
    pub import_suffix: String,
    /// The passes that draw pictures, in the order of their flags.
    pub pictures: Vec<&'static str>,
    pub views_result: bool,
    /// Before and after: whether the module is written under its own name, and the other files for it.
    pub dumps: [(bool, Vec<PathBuf>); 2],
}

impl Default for Options {
    fn default() -> Options {
        Options {
            is_enabled: false,
            position: None,
            only_detects: false,
            processes_unprofitable: false,
            budget: 3_000_000,
            simplifies: true,
            forwards_trees: true,
            maps_scalars: true,
            removes_dead_iterations: false,
            expands_maximally: false,
            prunes: true,
            schedules: true,
            tiles: true,
            tile_sizes: Vec::new(),
            strip_mines: false,
            parallelizes: false,
            generation: Generation::Full,
            exports: false,
            imports: false,
            jscop_folder: ".".into(),
            import_suffix: String::new(),
            pictures: Vec::new(),
            views_result: false,
            dumps: Default::default(),
        }
    }
}

impl Options {
    /// Asking for a file or a picture is enough to have the nests analysed.
    pub fn is_wanted(&self) -> bool {
        self.is_enabled || self.has_files()
    }

    /// Whether models or pictures are read or written, under names that do not tell the positions apart.
    fn has_files(&self) -> bool {
        self.exports || self.imports || self.views_result || !self.pictures.is_empty()
    }

    fn has_dump(&self, side: usize) -> bool {
        self.dumps[side].0 || !self.dumps[side].1.is_empty()
    }

    fn generates_code(&self) -> bool {
        (self.is_enabled || self.imports) && !self.only_detects && self.generation == Generation::Full
    }

    fn positions(&self) -> &'static [Position] {
        match self.position {
            _ if !self.is_wanted() => &[],
            Some(Position::BeforeVectorizer) => &[Position::BeforeVectorizer],
            None if self.generates_code() && !self.has_files() => &[Position::Early, Position::BeforeVectorizer],
            _ => &[Position::Early],
        }
    }

    /// The module passes for one place in a level's pipeline.
    pub fn pipeline_at(&self, position: Position) -> Option<String> {
        let positions = self.positions();
        let is_late = position == Position::BeforeVectorizer;
        positions.contains(&position).then(|| {
            list(&[
                // The selects that simplifycfg has just made are yet to become minima and maxima.
                (!is_late, "function(instcombine)"),
                (self.has_dump(0) && positions.first() == Some(&position), "polly-dump-before"),
                (true, &self.stages()),
                (is_late && self.generates_code(), "function(early-cse,licm)"),
                (self.has_dump(1) && positions.last() == Some(&position), "polly-dump-after"),
            ])
        })
    }

    /// The passes for a place that the user has chosen.
    pub fn pipeline(&self) -> String {
        list(&[(self.has_dump(0), "polly-dump-before"), (true, &self.stages()), (self.has_dump(1), "polly-dump-after")])
    }

    /// All that the flags ask for.
    fn stages(&self) -> String {
        let (models, generates) = (!self.only_detects, self.generates_code());
        let optimizes = models && (self.is_enabled || self.imports);
        let reorders = optimizes && self.schedules && !self.imports;
        let stages = list(&[
            (true, "polly-prepare,polly-detect"),
            (!self.pictures.is_empty(), &self.pictures.join(",")),
            (models, "polly-scops"),
            (models && self.simplifies, "polly-simplify"),
            (models && self.forwards_trees, "polly-optree"),
            (models && self.simplifies && self.forwards_trees, "polly-simplify"),
            (models && self.maps_scalars, "polly-delicm"),
            (models && self.simplifies && self.maps_scalars, "polly-simplify"),
            (models && self.removes_dead_iterations, "polly-dce"),
            (models && self.expands_maximally, "polly-mse"),
            (models && self.exports, "polly-export-jscop"),
            (models && self.imports, "polly-import-jscop"),
            (reorders && self.prunes, "polly-prune-unprofitable"),
            (reorders, "polly-privatize,polly-dependences,polly-opt-isl"),
            (optimizes && self.generation != Generation::None, "polly-ast"),
            (generates, "polly-codegen"),
            (self.views_result, "polly-view-cfg"),
        ]);
        list(&[(true, &format!("function({stages})")), (generates && self.parallelizes, "polly-outline")])
    }
}

fn list(parts: &[(bool, &str)]) -> String {
    parts.iter().filter(|part| part.0).map(|part| part.1).collect::<Vec<_>>().join(",")
}
