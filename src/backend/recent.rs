//! A small cache that drops what was used longest ago.

/// At most `CAPACITY` values, the one used last at the end.
pub(super) struct Recent<K, V, const CAPACITY: usize>(Vec<(K, V)>);

impl<K, V, const CAPACITY: usize> Default for Recent<K, V, CAPACITY> {
    fn default() -> Self {
        Self(Vec::with_capacity(CAPACITY))
    }
}

impl<K: PartialEq, V, const CAPACITY: usize> Recent<K, V, CAPACITY> {
    pub(super) fn contains(&self, key: &K) -> bool {
        self.0.iter().any(|(known, _)| known == key)
    }

    /// The value for `key`, made now if it isn't kept.
    pub(super) fn get_or_make<E>(&mut self, key: K, make: impl FnOnce() -> Result<V, E>) -> Result<&V, E> {
        let entry = match self.0.iter().position(|(known, _)| *known == key) {
            Some(index) => self.0.remove(index),
            None => (key, make()?),
        };
        if self.0.len() == CAPACITY {
            self.0.remove(0);
        }
        Ok(&self.0.push_mut(entry).1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_value_used_longest_ago_makes_room() {
        let mut recent = Recent::<char, usize, 2>::default();
        let made = "abacab".chars().enumerate();
        let made = made.map(|(turn, key)| *recent.get_or_make(key, || Ok::<_, ()>(turn)).unwrap());
        assert_eq!(made.collect::<Vec<_>>(), [0, 1, 0, 3, 0, 5]);
    }
}
