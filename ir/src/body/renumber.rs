//! Follows changes to the ids that a body shares with its module.

use crate::{Body, Constant, GlobalNumbers, Metadata, MetadataTable, NodeId};

impl Body {
    /// Follows [`Module::retain_globals`](crate::Module::retain_globals), which has kept this function.
    pub fn renumber_globals(&mut self, numbers: &GlobalNumbers) {
        self.function = numbers[self.function].expect("the function is kept");
        // Only debug records can still name a lost global, and null would be a value for their variable.
        self.constants.renumber_globals(numbers, &Constant::Poison);
        self.local_metadata.renumber_globals(numbers);
    }

    /// Moves the body's own metadata to the module's table, so that code which is copied to other functions can go on
    /// naming the same scopes and variables.
    pub fn share_metadata(&mut self, table: &mut MetadataTable) {
        let moved = table.absorb(&mut self.local_metadata);
        let move_node = |node: &mut NodeId| *node = moved(Metadata::Node(*node)).as_node().expect("it stays a node");
        let attachments = self.annotations.attachments_mut().iter_mut().chain(&mut self.function_attachments);
        attachments.for_each(|attachment| move_node(&mut attachment.node));
        self.debug.map_nodes(move_node);
        self.constants.rewrite(|constant| match *constant {
            Constant::Metadata(metadata) => Some(Constant::Metadata(moved(metadata))),
            _ => None,
        });
    }
}
