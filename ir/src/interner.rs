//! A table that numbers values through `&self`, so that workers can add to it while others read it without a lock.
//!
//! The numbers may depend on timing: never order anything by them.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

#[derive(Debug, Default)]
pub struct Interner<T> {
    values: boxcar::Vec<T>,
    numbers: Mutex<FxHashMap<T, u32>>,
}

impl<T: Eq + Hash> Interner<T> {
    pub fn intern<Key: Eq + Hash + ToOwned<Owned = T> + ?Sized>(&self, key: &Key) -> u32
    where
        T: Borrow<Key>,
    {
        let mut numbers = self.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        numbers.get(key).copied().unwrap_or_else(|| {
            let number = self.values.push(key.to_owned()) as u32;
            numbers.insert(key.to_owned(), number);
            number
        })
    }

    #[inline]
    pub fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        self.values.iter().map(|(number, value)| (number as u32, value))
    }
}
