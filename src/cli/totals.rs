//! What is gathered from many results: their figures, their page and their LCOV.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use super::error::CommandError;
use super::flags::PageFlags;
use super::output::{check_apart, unwritable};
use super::tracefile::Tracefile;
use crate::report::Summary;
use crate::report::html::Index;
use crate::schema::ResultLine;

pub struct Totals {
    summary: Summary,
    html: Option<(Draft, Index)>,
    lcov: Option<(Draft, Tracefile)>,
}

impl Totals {
    /// Neither file may be one of `in_use`.
    pub fn new(pages: &PageFlags, in_use: &[PathBuf]) -> Result<Self, CommandError> {
        let draft = |path: &Option<PathBuf>| path.as_deref().map(|path| Draft::new(path, in_use)).transpose();
        let mut html = draft(&pages.html)?;
        html.iter_mut().for_each(|draft| draft.add(&Index::start()));
        Ok(Self {
            summary: Summary::default(),
            html: html.map(|draft| (draft, Index::default())),
            lcov: draft(&pages.lcov)?.map(|draft| (draft, Tracefile::default())),
        })
    }

    pub fn add(&mut self, entry: &ResultLine) {
        self.summary.add(entry);
        if let Some((draft, index)) = &mut self.html {
            draft.add(&index.add(entry));
        }
        if let (Some((_, tracefile)), Some(report)) = (&mut self.lcov, entry.report()) {
            tracefile.add(report);
        }
    }

    pub fn so_far(&self) -> &Summary {
        &self.summary
    }

    /// Writes the files.
    pub fn finish(self) -> Result<Summary, CommandError> {
        if let Some((mut draft, index)) = self.html {
            draft.add(&index.finish(&self.summary));
            draft.publish()?;
        }
        if let Some((mut draft, tracefile)) = self.lcov {
            draft.add(&tracefile.finish());
            draft.publish()?;
        }
        Ok(self.summary)
    }
}

/// A file's contents, kept in one with no name until they are whole. Trouble with it must not stop a batch, so it is
/// reported at the end.
struct Draft {
    path: PathBuf,
    contents: io::Result<BufWriter<File>>,
}

impl Draft {
    fn new(path: &Path, in_use: &[PathBuf]) -> Result<Self, CommandError> {
        check_apart(path, in_use)?;
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let file = std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder));
        Ok(Self {
            path: path.to_owned(),
            contents: Ok(BufWriter::new(file.map_err(|error| unwritable(path, &error))?)),
        })
    }

    fn add(&mut self, text: &str) {
        if let Ok(Err(error)) = self.contents.as_mut().map(|contents| contents.write_all(text.as_bytes())) {
            self.contents = Err(error);
        }
    }

    fn publish(self) -> Result<(), CommandError> {
        let copy = |contents: BufWriter<File>| {
            let mut contents = contents.into_inner()?;
            contents.rewind()?;
            io::copy(&mut contents, &mut File::create(&self.path)?)
        };
        self.contents.and_then(copy).map(drop).map_err(|error| unwritable(&self.path, &error))
    }
}
