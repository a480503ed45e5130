//! Which blocks of a function have their address taken.
//!
//! A body is read on its own, but must label its blocks for `blockaddress` constants anywhere in the file. Those of the
//! module level are known beforehand, and its own are in its pool. The rare ones in other functions are found by one
//! scan of all function blocks, which runs only once some function shows that there are any.

use std::sync::OnceLock;

use cranelift_entity::EntityRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::codes::{block, constant, function};
use super::constants::block_address;
use super::module::Bodies;
use super::record::Fields;
use super::stream::{Entry, Span, malformed};
use crate::{Block, BlockLabel, Body, Constant, ConstantPool, GlobalId, Module, Result};

/// From this version on, a function's block says whether other functions take the addresses of its blocks.
const FIRST_VERSION_WITH_USERS: u32 = 15;

type Labels = FxHashMap<GlobalId, Vec<BlockLabel>>;

pub struct BlockAddresses {
    in_module: Labels,
    in_functions: OnceLock<Result<Scan>>,
}

#[derive(Default)]
struct Scan {
    labels: Labels,
    with_users: FxHashSet<GlobalId>,
}

impl BlockAddresses {
    pub fn of_module(module: &Module) -> BlockAddresses {
        let mut in_module = Labels::default();
        addresses_in(&module.constants)
            .for_each(|(function, label)| in_module.entry(function).or_default().push(label));
        BlockAddresses { in_module, in_functions: OnceLock::new() }
    }
}

fn addresses_in(pool: &ConstantPool) -> impl Iterator<Item = (GlobalId, BlockLabel)> + '_ {
    pool.ids().filter_map(|id| match pool[id] {
        Constant::BlockAddress { function, label } => Some((function, label)),
        _ => None,
    })
}

impl Bodies {
    /// Labels the blocks of a body that has just been read.
    pub fn label_blocks(&self, body: &mut Body, has_users: bool) -> Result<()> {
        let own = body.function();
        let is_old = self.producer.version().is_some_and(|version| version < FIRST_VERSION_WITH_USERS);
        let mut labels = self.block_addresses.in_module.get(&own).cloned().unwrap_or_default();
        if has_users || is_old {
            labels.extend(self.scan()?.labels.get(&own).into_iter().flatten());
        }
        for (function, label) in addresses_in(&body.constants) {
            let is_in_module = || self.block_addresses.in_module.get(&function).is_some_and(|all| all.contains(&label));
            if function == own {
                labels.push(label);
            } else if !is_old && !self.scan()?.with_users.contains(&function) && !is_in_module() {
                return Err(malformed("a block address is unknown to the function of its block"));
            }
        }
        for label in labels {
            if label.index() >= body.block_count() {
                return Err(malformed("a block address names no block"));
            }
            body.set_label(Block::new(label.index()), Some(label));
        }
        Ok(())
    }

    fn scan(&self) -> Result<&Scan> {
        let scan_all = || {
            let mut scan = Scan::default();
            let mut functions = self.spans.iter().filter_map(|(function, &span)| Some((function, span?)));
            functions.try_for_each(|(function, span)| self.scan_function(function, span, &mut scan)).map(|()| scan)
        };
        self.block_addresses.in_functions.get_or_init(scan_all).as_ref().map_err(Clone::clone)
    }

    fn scan_function(&self, function: GlobalId, span: Span, scan: &mut Scan) -> Result<()> {
        let (mut cursor, mut record) = (self.input.open(span), Vec::new());
        loop {
            match cursor.next(&mut record)? {
                Entry::Record(function::BLOCK_ADDRESS_USERS) => _ = scan.with_users.insert(function),
                Entry::Block(span) if span.id == block::CONSTANTS => {
                    let mut constants = self.input.open(span);
                    while let Some(code) = constants.next_record(&mut record)? {
                        if code == constant::BLOCK_ADDRESS {
                            let (owner, label) = block_address(&self.tables.values, Fields(&record))?;
                            scan.labels.entry(owner).or_default().push(label);
                        }
                    }
                }
                Entry::End => return Ok(()),
                _ => {}
            }
        }
    }
}
