//! Mapping symbols, by which some targets' linkers and disassemblers tell instructions from the data among them.

use super::{Location, ObjectFile};

impl ObjectFile<'_> {
    pub(super) fn add_mapping_symbols(&mut self) {
        let Some([code, data]) = self.context.info.mapping_symbols else { return };
        for (section, contents) in self.sections.iter().filter(|(_, contents)| contents.section.is_executable()) {
            let mut mark = |name, offset| self.symbols.add_marker(name, Location { section, offset });
            let mut end_of_data = 0;
            for run in contents.data.iter().filter(|run| !run.is_empty()) {
                if run.start > end_of_data {
                    mark(code, end_of_data);
                }
                if run.start > end_of_data || run.start == 0 {
                    mark(data, run.start);
                }
                end_of_data = run.end;
            }
            if end_of_data < contents.size {
                mark(code, end_of_data);
            }
        }
    }
}
