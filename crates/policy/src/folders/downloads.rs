//! Chooses the folder for a file whose name a site chose. Next to a project's files, such a file could pose as
//! settings, code or instructions.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Folders, holds, links::resolve};

const DOWNLOADS: &str = "downloads";
const PROJECT_MARKERS: &str = ".git .hg .jj .svn tabwire.toml Cargo.toml package.json pyproject.toml go.mod pom.xml \
    Gemfile Makefile CLAUDE.md AGENTS.md";
/// Documents, media and archives, which no tool runs or obeys because of their name.
const DOCUMENT_EXTENSIONS: &str = "pdf csv tsv doc docx xls xlsx ppt pptx odt ods odp rtf epub ics png jpg jpeg gif \
    webp avif heic tif tiff mp3 wav ogg mp4 webm mov zip gz tgz tar 7z";

impl Folders {
    /// Where a file goes that a site calls `name`, when the caller asked for the resolved `folder`.
    ///
    /// That is `folder` itself if it is the output folder, is named `downloads` or is empty, or if a document joins other
    /// documents. Otherwise, and always in a project's root, it is `downloads` in it.
    pub fn download_dir(&self, folder: &Path, name: &str) -> PathBuf {
        let is_for_downloads =
            is_named_downloads(folder) || resolve(&self.output_dir).is_ok_and(|output_dir| output_dir.path == folder);
        let joins_its_kind = || {
            let mut others = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
            others.all(|other| other == ".DS_Store" || (is_document(other.as_ref()) && is_document(name.as_ref())))
        };
        if !self.is_project(folder) && (is_for_downloads || joins_its_kind()) {
            folder.to_owned()
        } else {
            folder.join(DOWNLOADS)
        }
    }

    /// Whether `folder` is the working directory, is above it, or looks like the root of another project.
    fn is_project(&self, folder: &Path) -> bool {
        let has_marker = || PROJECT_MARKERS.split(' ').any(|marker| folder.join(marker).exists());
        holds(folder, &self.working_dir) || (!is_named_downloads(folder) && has_marker())
    }
}

fn is_named_downloads(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case(DOWNLOADS))
}

fn is_document(name: &Path) -> bool {
    name.extension().is_some_and(|own| DOCUMENT_EXTENSIONS.split(' ').any(|it| own.eq_ignore_ascii_case(it)))
}
