//! A list of short lists, read into one buffer.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use serde::de::{DeserializeSeed, Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

#[derive(Clone, Default)]
pub(super) struct Lists<T> {
    items: Vec<T>,
    spans: Vec<Range<u32>>,
}

impl<T> Lists<T> {
    /// Empty past the end.
    pub(super) fn get(&self, index: usize) -> &[T] {
        self.spans
            .get(index)
            .and_then(|span| self.items.get(span.start as usize..span.end as usize))
            .unwrap_or_default()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[T]> {
        (0..self.spans.len()).map(|index| self.get(index))
    }
}

impl Lists<i32> {
    /// Keeps the items of equal lists only once.
    pub(super) fn sharing_repeats<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut known = foldhash::HashMap::<Vec<i32>, Range<u32>>::default();
        let earlier = |items: &[i32], span: Range<u32>| {
            let found = known.get(items).cloned();
            if found.is_none() {
                known.insert(items.to_vec(), span);
            }
            found
        };
        deserializer.deserialize_seq(Outer(earlier, PhantomData))
    }
}

impl<T: Serialize> Serialize for Lists<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Lists<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Outer(|_: &[T], _: Range<u32>| None, PhantomData))
    }
}

/// Reads the lists. Its function is given each, and may name an equal one that came earlier.
struct Outer<F, T>(F, PhantomData<T>);

impl<'de, T: Deserialize<'de>, F: FnMut(&[T], Range<u32>) -> Option<Range<u32>>> Visitor<'de> for Outer<F, T> {
    type Value = Lists<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of lists")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut lists: A) -> Result<Lists<T>, A::Error> {
        let (mut items, mut spans, mut start) = (Vec::new(), Vec::new(), 0);
        while lists.next_element_seed(Inner(&mut items))?.is_some() {
            let end = u32::try_from(items.len()).map_err(A::Error::custom)?;
            let earlier = (self.0)(&items[start as usize..], start..end);
            spans.push(earlier.clone().unwrap_or(start..end));
            if earlier.is_some() { items.truncate(start as usize) } else { start = end }
        }
        items.shrink_to_fit();
        Ok(Lists { items, spans })
    }
}

/// Appends one list.
struct Inner<'a, T>(&'a mut Vec<T>);

impl<'de, T: Deserialize<'de>> DeserializeSeed<'de> for Inner<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_seq(self)
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Inner<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        while let Some(item) = list.next_element()? {
            self.0.push(item);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_lists_share_their_items_and_read_back_whole() {
        let text = "[[1,2],[],[3],[1,2],[1],[3]]";
        let lists = Lists::sharing_repeats(&mut serde_json::Deserializer::from_str(text)).unwrap();
        assert_eq!(lists.items, [1, 2, 3, 1]);
        assert_eq!(serde_json::to_string(&lists).unwrap(), text);
        assert!(lists.get(6).is_empty());
    }
}
