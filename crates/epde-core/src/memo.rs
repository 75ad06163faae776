//! Values that are computed once, within a budget of memory.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;

/// A cache that threads share. When it is full, the values that have gone unused longest make room.
///
/// No lock is held while a value is computed, so the computation may use rayon and the cache itself.
pub struct Memo<K, V> {
    budget: usize,
    bytes: fn(&V) -> usize,
    state: Mutex<State<K, V>>,
}

struct State<K, V> {
    /// Each value, with the time of its last use.
    entries: HashMap<K, (Arc<V>, u64)>,
    clock: u64,
    held: usize,
    computed: usize,
}

impl<K: Clone + Eq + Hash + Sync, V: Send + Sync> Memo<K, V> {
    /// A cache that keeps `budget` bytes, or what the last call returned if that is more.
    pub fn new(budget: usize, bytes: fn(&V) -> usize) -> Self {
        let state = State { entries: HashMap::default(), clock: 0, held: 0, computed: 0 };
        Self { budget, bytes, state: Mutex::new(state) }
    }

    /// How many values have been computed.
    pub fn computed(&self) -> usize {
        self.lock().computed
    }

    /// The value of each key. `compute` gets the positions of the distinct keys that have none, if there are any.
    pub fn all(&self, keys: &[K], compute: impl FnOnce(&[usize]) -> Vec<V>) -> Vec<Arc<V>> {
        let found: Vec<Option<Arc<V>>> = {
            let State { entries, clock, .. } = &mut *self.lock();
            *clock += 1;
            let touch = |(value, used): &mut (Arc<V>, u64)| {
                *used = *clock;
                value.clone()
            };
            keys.iter().map(|key| entries.get_mut(key).map(touch)).collect()
        };
        let (mut places, mut missing) = (HashMap::default(), Vec::new());
        for position in (0..keys.len()).filter(|&position| found[position].is_none()) {
            places.entry(&keys[position]).or_insert_with(|| {
                missing.push(position);
                missing.len() - 1
            });
        }
        if missing.is_empty() {
            return found.into_iter().flatten().collect();
        }
        let fresh: Vec<Arc<V>> = compute(&missing).into_iter().map(Arc::new).collect();
        self.keep(missing.iter().map(|&position| keys[position].clone()).zip(fresh.iter().cloned()));
        found
            .into_iter()
            .zip(keys)
            .map(|(old, key)| old.unwrap_or_else(|| fresh[places[key]].clone()))
            .collect()
    }

    /// The same, with each missing value computed on its own, in parallel.
    pub fn each(&self, keys: &[K], compute: impl Fn(usize) -> V + Sync) -> Vec<Arc<V>> {
        self.all(keys, |missing| missing.par_iter().map(|&position| compute(position)).collect())
    }

    fn keep(&self, fresh: impl Iterator<Item = (K, Arc<V>)>) {
        let State { entries, clock, held, computed } = &mut *self.lock();
        for (key, value) in fresh {
            (*held, *computed) = (*held + (self.bytes)(&value), *computed + 1);
            *held -= entries.insert(key, (value, *clock)).map_or(0, |(old, _)| (self.bytes)(&old));
        }
        if *held > self.budget {
            let mut uses: Vec<(u64, usize)> =
                entries.values().map(|(value, used)| (*used, (self.bytes)(value))).collect();
            uses.sort_unstable_by(|a, b| b.cmp(a));
            // A little more goes than must, so that the next value needs no sorting.
            let mut room = self.budget - self.budget / 8;
            let last = uses
                .into_iter()
                .find(|&(_, bytes)| room.checked_sub(bytes).map(|left| room = left).is_none());
            entries.retain(|_, (_, used)| *used == *clock || last.is_none_or(|(last, _)| *used > last));
            *held = entries.values().map(|(value, _)| (self.bytes)(value)).sum();
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<K, V>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
