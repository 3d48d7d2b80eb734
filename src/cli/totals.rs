//! What is gathered from many results.

use crate::report::Summary;
use crate::schema::Entry;

#[derive(Default)]
pub struct Totals {
    pub summary: Summary,
}

impl Totals {
    pub fn add(&mut self, entry: &Entry) {
        self.summary.add(entry);
    }
}
