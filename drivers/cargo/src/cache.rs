//! Objects by the hash of all that made them, shared between projects and bounded in size.
//!
//! Readers take no lock: an entry appears by a rename, and ends in a checksum that catches what a crash has torn.
//! Writers take turns under a file lock, which the system releases if one is killed. Each adds to the recorded total
//! before it writes, so the total may be too high but never too low, and the folder is scanned only when it seems full.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::SystemTime;

use blake3::Hash;

/// Eviction goes down to this share of the bound, so that it is rare.
const KEPT_PERCENT: u64 = 75;

pub struct Cache {
    pub folder: PathBuf,
    /// In bytes.
    pub bound: u64,
}

impl Cache {
    pub fn get(&self, key: Hash) -> Option<Vec<u8>> {
        let path = self.entry(key);
        let mut bytes = fs::read(&path).ok()?;
        let (object, stored) = bytes.split_last_chunk()?;
        if checksum(key, object) != *stored {
            return None;
        }
        bytes.truncate(object.len());
        // Eviction goes by this time. A cache that cannot be written can still be read.
        _ = File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(bytes)
    }

    pub fn put(&self, key: Hash, object: &[u8]) -> io::Result<()> {
        let size = (object.len() + blake3::OUT_LEN) as u64;
        if size > self.bound {
            return Ok(());
        }
        fs::create_dir_all(self.objects())?;
        let ledger =
            File::options().read(true).write(true).create(true).truncate(false).open(self.folder.join("total"))?;
        ledger.lock()?;
        let mut recorded = [0; 8];
        let total = match ledger.read_exact_at(&mut recorded, 0).map(|()| u64::from_le_bytes(recorded)) {
            Ok(total) if total <= self.bound - size => total,
            _ => self.shrink_to((self.bound / 100 * KEPT_PERCENT).min(self.bound - size))?,
        };
        ledger.write_all_at(&(total + size).to_le_bytes(), 0)?;
        // There is one writer at a time, so killed ones leave one such file between them.
        let incoming = self.folder.join("incoming");
        fs::write(&incoming, [object, checksum(key, object).as_bytes()].concat())?;
        fs::rename(incoming, self.entry(key))
    }

    /// Removes the entries that were used longest ago, and returns the size of the rest.
    fn shrink_to(&self, limit: u64) -> io::Result<u64> {
        let mut entries = Vec::new();
        for entry in self.objects().read_dir()? {
            let entry = entry?;
            if Hash::from_hex(entry.file_name().as_encoded_bytes()).is_ok() {
                let file = entry.metadata()?;
                entries.push((file.modified()?, file.len(), entry.path()));
            }
        }
        entries.sort();
        let mut total = entries.iter().map(|(_, size, _)| size).sum();
        for (_, size, path) in entries {
            if total <= limit {
                break;
            }
            fs::remove_file(path)?;
            total -= size;
        }
        Ok(total)
    }

    fn objects(&self) -> PathBuf {
        self.folder.join("objects")
    }

    fn entry(&self, key: Hash) -> PathBuf {
        self.objects().join(key.to_string())
    }
}

fn checksum(key: Hash, object: &[u8]) -> Hash {
    blake3::keyed_hash(key.as_bytes(), object)
}

#[cfg(test)]
mod tests {
    use std::thread;
    use std::time::Duration;

    use tempfile::TempDir;

    use super::*;

    /// With its checksum, an entry takes 100 bytes.
    fn object(number: u8) -> Vec<u8> {
        vec![number; 68]
    }

    fn key(number: u8) -> Hash {
        blake3::hash(&[number])
    }

    fn cache(bound: u64) -> (TempDir, Cache) {
        let folder = TempDir::new().unwrap();
        let cache = Cache { folder: folder.path().into(), bound };
        (folder, cache)
    }

    fn size(cache: &Cache) -> u64 {
        cache.shrink_to(u64::MAX).unwrap()
    }

    #[test]
    fn what_was_used_longest_ago_goes_first() {
        let (_folder, cache) = cache(400);
        for number in 0..4 {
            cache.put(key(number), &object(number)).unwrap();
            let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(number.into());
            File::open(cache.entry(key(number))).unwrap().set_modified(long_ago).unwrap();
        }
        assert_eq!(cache.get(key(0)), Some(object(0)));
        cache.put(key(4), &object(4)).unwrap();
        assert_eq!((0..5).filter(|&number| cache.get(key(number)).is_some()).collect::<Vec<_>>(), [0, 2, 3, 4]);

        cache.put(key(5), &[0; 400]).unwrap();
        assert_eq!((cache.get(key(5)), size(&cache)), (None, 400));
    }

    #[test]
    fn a_damaged_entry_is_a_miss() {
        let (_folder, cache) = cache(1000);
        cache.put(key(0), &object(0)).unwrap();
        let entry = fs::read(cache.entry(key(0))).unwrap();
        for damaged in [&[], &entry[..50], &[&[1], &entry[1..]].concat()[..]] {
            fs::write(cache.entry(key(0)), damaged).unwrap();
            assert_eq!(cache.get(key(0)), None);
        }
        fs::write(cache.entry(key(1)), entry).unwrap();
        assert_eq!(cache.get(key(1)), None);
    }

    #[test]
    fn what_a_killed_writer_leaves_does_no_harm() {
        let (_folder, cache) = cache(300);
        for number in 0..9 {
            fs::write(cache.folder.join("incoming"), [9; 200]).unwrap();
            fs::write(cache.folder.join("total"), &[0xff; 8][..number.into()]).unwrap();
            cache.put(key(number), &object(number)).unwrap();
            assert_eq!(cache.get(key(number)), Some(object(number)));
            assert!(size(&cache) <= 300);
        }
    }

    #[test]
    fn writers_and_readers_at_once_keep_the_bound_and_the_contents() {
        let (_folder, cache) = cache(1000);
        thread::scope(|scope| {
            for step in [1, 3, 7, 9] {
                let cache = &cache;
                scope.spawn(move || {
                    for number in (0..400u32).map(|round| (round * step % 20) as u8) {
                        match cache.get(key(number)) {
                            Some(found) => assert_eq!(found, object(number)),
                            None => cache.put(key(number), &object(number)).unwrap(),
                        }
                    }
                });
            }
        });
        assert!((100..=1000).contains(&size(&cache)));
    }
}
