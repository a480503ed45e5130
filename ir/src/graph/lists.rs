//! A list for each of a range of keys, all in one array.

/// Immutable lists, indexed by a dense key.
#[derive(Clone, Debug)]
pub struct Lists<T> {
    /// The list of `key` is `items[starts[key]..starts[key + 1]]`.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    pub fn empty() -> Lists<T> {
        Lists { starts: Vec::new(), items: Vec::new() }
    }

    /// Groups `pairs` by key with a counting sort, which keeps their order within a list.
    pub fn group(key_count: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) -> Lists<T> {
        // Counts sit two places up, so that filling moves each start down into its final place.
        let mut starts = vec![0u32; key_count + 2];
        let mut filler = None;
        pairs.clone().for_each(|(key, item)| {
            starts[key + 2] += 1;
            filler = Some(item);
        });
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut items = filler.map_or(Vec::new(), |filler| vec![filler; total as usize]);
        pairs.for_each(|(key, item)| {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        });
        Lists { starts, items }
    }

    /// The list of `key`. It is empty for a key out of range.
    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        match self.starts.get(key..key + 2) {
            Some(&[start, end]) => &self.items[start as usize..end as usize],
            _ => &[],
        }
    }
}
