//! Splits a batch between machines.

use std::str::FromStr;

use xxhash_rust::xxh3::xxh3_64;

/// One of several parts of the input. Which part a snippet is in depends on its id alone.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub fn has(self, id: &str) -> bool {
        xxh3_64(id.as_bytes()) % self.count == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    /// Schedulers count from 0 or from 1, and both work: shard `N/N` is shard `0/N`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(index, count)| (index.parse::<u64>(), count.parse())) {
            Some((Ok(index), Ok(count @ 1..))) if index <= count => Ok(Self { index: index % count, count }),
            _ => Err("expected I/N, such as 3/8, with N at least 1 and I at most N"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shards that were begun with one version may be finished with the next.
    #[test]
    fn the_split_is_fixed() {
        let shard_of = |id| (0..1000).find(|&index| Shard { index, count: 1000 }.has(id));
        assert_eq!(
            [shard_of(""), shard_of("a")],
            [Some(0x2d06_8005_38d3_94c2 % 1000), Some(0xe6c6_32b6_1e96_4e1f % 1000)]
        );
    }
}
