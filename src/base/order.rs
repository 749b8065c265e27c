//! Sorting by a float. Each type that `sort_by` is used on adds 2 kB to the page's download.

/// The items from the least key to the greatest. Those with equal keys keep their order.
pub fn sorted_by<T>(items: Vec<T>, key: impl Fn(&T) -> f64) -> Vec<T> {
    let order = order_of(items.iter().map(key).zip(0..).collect());
    let mut items: Vec<_> = items.into_iter().map(Some).collect();
    order.into_iter().filter_map(|(_, place)| items[place].take()).collect()
}

#[inline(never)]
fn order_of(mut keys: Vec<(f64, usize)>) -> Vec<(f64, usize)> {
    keys.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    keys
}
