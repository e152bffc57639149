//! Finds the name that a misspelt one was meant to be.

/// How many names on each side of a misspelt one are compared with it.
const NEIGHBOURS: usize = 8;

/// The nearest of `known`, if it is a near miss for `name`.
pub(super) fn nearest<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let name: String = name.to_lowercase().chars().take(64).collect();
    let most = 1 + name.len() / 4;
    let length = name.chars().count();
    let candidates = known
        .into_iter()
        .filter(|known| known.chars().count().abs_diff(length) <= most);
    let distance = |known: &str| strsim::osa_distance(&name, &known.to_lowercase());
    let (distance, nearest) = candidates.map(|known| (distance(known), known)).min()?;
    (distance <= most).then_some(nearest)
}

/// Names to search many times, at a cost that does not grow with their number.
///
/// A slip leaves a long beginning or a long ending as it was, so the right name sorts close by in
/// one of two orders.
pub(crate) struct NameIndex<'k> {
    orders: [Vec<(String, &'k str)>; 2],
}

fn sort_keys(name: &str) -> [String; 2] {
    let forwards = name.to_lowercase();
    let backwards = forwards.chars().rev().collect();
    [forwards, backwards]
}

impl<'k> NameIndex<'k> {
    pub(crate) fn new(names: impl IntoIterator<Item = &'k str>) -> Self {
        let mut orders = [Vec::new(), Vec::new()];
        for name in names {
            for (order, key) in orders.iter_mut().zip(sort_keys(name)) {
                order.push((key, name));
            }
        }
        for order in &mut orders {
            order.sort_unstable();
        }
        Self { orders }
    }

    /// The few names that `name` is most likely a slip for.
    pub(crate) fn candidates(&self, name: &str) -> impl Iterator<Item = &'k str> {
        let searches = self.orders.iter().zip(sort_keys(name));
        searches.flat_map(|(order, key)| {
            let place = order.partition_point(|(other, _)| *other < key);
            let around = order[place.saturating_sub(NEIGHBOURS)..].iter();
            around.take(2 * NEIGHBOURS).map(|&(_, name)| name)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_at_either_end_is_found_among_many_names_by_looking_at_few() {
        let names: Vec<_> = (0..5000).map(|n| format!("quest_{n}_seen")).collect();
        let index = NameIndex::new(names.iter().map(String::as_str));
        for slip in ["uqest_4321_seen", "quest_4321_sene", "Quest_4321_seen"] {
            assert!(index.candidates(slip).count() <= 4 * NEIGHBOURS);
            assert_eq!(
                nearest(slip, index.candidates(slip)),
                Some("quest_4321_seen")
            );
        }
    }
}
