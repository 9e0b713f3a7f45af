//! Reads and writes files for calls. Files stay inside the allowed folders, are written atomically, and replace an
//! existing file only on request.

mod format;
mod part;
pub(crate) mod rows;
mod text_file;

use std::{
    fs,
    io::{self, Read, Seek, Write},
    path::{Path, PathBuf},
};

use tabwire_policy::{Folders, PathError, safe_file_name};

pub use self::text_file::TextFile;
use crate::types::{Code, Error, Result, SaveAs, SavedFile};

const MAX_NAMESAKES: u32 = 10_000;
const MAX_FOLDER_ENTRIES: usize = 20_000;
/// Hidden names that tools leave in a folder, and that hold nothing private.
const HARMLESS_NAMES: [&str; 5] = [".DS_Store", ".gitattributes", ".gitignore", ".gitkeep", ".vite"];

fn refused(folders: &Folders, error: PathError) -> Error {
    let refusal = Error::new(Code::PathRefused, error.to_string());
    let refusal = match error {
        PathError::Outside { .. } => {
            let roots: Vec<_> = folders.roots().map(|root| root.display().to_string()).collect();
            let why =
                if folders.allows_working_dir() { "" } else { "the home folder and those above it are not allowed; " };
            let advice = format!("{why}use a path under {}", roots.join(" or "));
            Error::new(Code::PathRefused, format!("{error}: {}", roots.join(", ")))
                .hint(format!("{advice}; only the user can add a folder, with --allowed-folder"))
        }
        PathError::Reserved { .. } => refusal.hint("choose another file"),
        PathError::Hidden { .. } | PathError::PrivateKey { .. } => {
            refusal.hint("choose another file; only the user can allow that name, with the setting allowedHidden")
        }
        _ => Error::new(Code::FileError, error.to_string()),
    };
    refusal.caused_by(error)
}

/// Resolves a folder and checks that it is writable, by checking the path of a hypothetical file inside it.
fn writable_folder(folders: &Folders, folder: &Path) -> Result<PathBuf> {
    let inside = folders.writable(&folder.join("tabwire-file")).map_err(|error| {
        let path = folder.to_owned();
        let error = match error {
            PathError::Outside { .. } => PathError::Outside { path },
            PathError::Hidden { name, .. } => PathError::Hidden { path, name },
            other => other,
        };
        refused(folders, error)
    })?;
    Ok(inside.parent().unwrap_or(&inside).to_owned())
}

fn failed(path: &Path, error: io::Error) -> Error {
    Error::new(Code::FileError, format!("cannot write {}: {error}", path.display())).caused_by(error)
}

fn exists(path: &Path) -> Error {
    Error::new(Code::FileExists, format!("{} exists", path.display()))
}

pub(crate) fn readable(folders: &Folders, path: &Path) -> Result<PathBuf> {
    folders.readable(path).map_err(|error| refused(folders, error))
}

/// Resolves the folder `path`, which must contain the file `marker`. Every file in it must be readable under the folder
/// rules, including the targets of symbolic links.
pub(crate) fn readable_folder(folders: &Folders, path: &Path, marker: &str) -> Result<PathBuf> {
    let marker = readable(folders, &path.join(marker)).map_err(|error| match error.code {
        Code::FileError => error.hint(format!("name a folder that holds {marker}")),
        _ => error,
    })?;
    let root = marker.parent().unwrap_or(&marker);
    // The extension's own scripts can read every file in its folder.
    check_contents(folders, root).map(|_| root.to_owned())
}

/// Resolves a file or a folder to upload. A folder goes whole, so every file in it must be readable.
pub(crate) fn uploadable(folders: &Folders, path: &Path) -> Result<PathBuf> {
    match folders.readable(path) {
        Err(error @ PathError::NotAFile { .. }) => {
            let root = writable_folder(folders, path).ok().filter(|root| root.is_dir());
            let root = root.ok_or_else(|| refused(folders, error))?;
            match check_contents(folders, &root)? {
                0 => Err(Error::new(Code::FileError, format!("{} holds no files", path.display()))),
                _ => Ok(root),
            }
        }
        file => file.map_err(|error| refused(folders, error)),
    }
}

/// Fails unless every file in a folder may be read. Returns how many there are.
fn check_contents(folders: &Folders, root: &Path) -> Result<usize> {
    let folders = folders.clone().allowing_names(&HARMLESS_NAMES.map(str::to_owned));
    let readable = folders.reader();
    let (mut open, mut seen, mut files) = (vec![root.to_owned()], 0, 0);
    while let Some(folder) = open.pop() {
        let unreadable = |error| Error::new(Code::FileError, format!("cannot read {}: {error}", folder.display()));
        for entry in fs::read_dir(&folder).map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?.path();
            match readable(&entry) {
                Err(PathError::NotAFile { .. }) if entry.is_dir() => open.push(entry),
                Ok(_) => files += 1,
                Err(PathError::NotAFile { .. } | PathError::NotFound { .. }) => {}
                Err(error) => return Err(refused(&folders, error)),
            }
            seen += 1;
            if seen > MAX_FOLDER_ENTRIES {
                return Err(Error::new(Code::LimitExceeded, format!("{} holds over 20,000 files", root.display()))
                    .hint("name a smaller folder"));
            }
        }
    }
    Ok(files)
}

/// Where a file will go, checked before the browser is touched.
#[derive(Clone, Debug)]
pub(crate) struct Destination {
    folder: PathBuf,
    /// The path that the caller chose. It is `None` if the caller named only a folder, so that the suggested name is
    /// used.
    file: Option<PathBuf>,
    overwrite: bool,
    /// The content and the suggested name come from a site, and so are untrusted.
    is_download: bool,
    folders: Folders,
}

impl Destination {
    /// For a file that tabwire makes.
    pub(crate) fn check(folders: &Folders, save: &SaveAs) -> Result<Self> {
        if !folders.takes_writes() {
            return Err(Error::new(Code::NotPermitted, "writing a file needs the tier write")
                .hint("only the user can permit it, with --allow write"));
        }
        let overwrite = save.overwrite;
        let output_dir = || writable_folder(folders, &std::path::absolute(folders.output_dir()).unwrap_or_default());
        let (folder, file) = match save.path.as_ref().map(|given| (given, folders.writable(given))) {
            None => (output_dir()?, None),
            Some((_, Ok(file))) => (file.parent().unwrap_or(&file).to_owned(), Some(file)),
            Some((given, Err(PathError::NotAFile { .. }))) => (writable_folder(folders, given)?, None),
            Some((_, Err(error))) => return Err(refused(folders, error)),
        };
        if let Some(file) = file.as_ref().filter(|file| !overwrite && file.exists()) {
            return Err(exists(file));
        }
        if !save.mkdir && !folder.is_dir() && output_dir().ok().as_ref() != Some(&folder) {
            return Err(Error::new(Code::FileError, format!("there is no folder {}", folder.display()))
                .hint("set mkdir to create it"));
        }
        Ok(Self { folder, file, overwrite, is_download: false, folders: folders.clone() })
    }

    /// For a file that a site sends.
    pub(crate) fn for_download(folders: &Folders, save: &SaveAs) -> Result<Self> {
        Ok(Self { is_download: true, ..Self::check(folders, save)? })
    }

    /// For a file that a page sent without a `download` action.
    pub(crate) fn unasked(folders: &Folders) -> Result<Self> {
        Self::for_download(folders, &SaveAs::default())
    }

    /// Refuses a path whose extension is that of another format than `usual_name` has.
    pub(crate) fn fitting(self, usual_name: &str) -> Result<Self> {
        self.file.as_ref().map_or(Ok(()), |file| format::check(file, usual_name)).map(|()| self)
    }

    /// What `save` asked for, in a form that means the same from another working directory.
    pub(crate) fn for_later(self, save: &SaveAs) -> SaveAs {
        let path = save.path.as_ref().map(|_| self.file.unwrap_or_else(|| self.folder.join("")));
        SaveAs { path, ..save.clone() }
    }

    /// The extension that the caller chose, in lower case.
    pub(crate) fn extension(&self) -> Option<String> {
        format::extension(self.file.as_ref()?)
    }

    /// Starts the file, which gets its name once it is whole.
    pub(crate) fn begin(self) -> Result<Part> {
        self.begin_part(false)
    }

    /// Like `begin`, for a file that holds credentials. Only its owner can read it, from the first byte on.
    pub(crate) fn begin_private(self) -> Result<Part> {
        self.begin_part(true)
    }

    fn begin_part(self, is_private: bool) -> Result<Part> {
        let file = part::create(&self.folder, is_private).map_err(|error| failed(&self.folder, error))?;
        Ok(Part { file, is_private, destination: self })
    }

    /// The folder for a file that brings this name.
    fn folder_for(&self, name: &str) -> Result<PathBuf> {
        if !self.is_download {
            return Ok(self.folder.clone());
        }
        let wanted = self.folders.download_dir(&self.folder, name);
        let folder = writable_folder(&self.folders, &wanted)?;
        if folder != wanted && self.folders.download_dir(&folder, name) != folder {
            return Err(Error::new(Code::PathRefused, format!("{} is a link to a project's files", wanted.display()))
                .hint("give a path with a file name"));
        }
        Ok(folder)
    }

    /// Moves a finished file here, from any file system.
    pub(crate) async fn adopt(self, source: PathBuf, suggested_name: String) -> Result<PathBuf> {
        let copy = tokio::task::spawn_blocking(move || {
            let mut part = self.begin()?;
            let copied = fs::File::open(&source).and_then(|mut source| io::copy(&mut source, &mut part.file));
            let _ = fs::remove_file(&source);
            copied.map_err(|error| failed(&part.destination.folder, error))?;
            part.finish(&suggested_name)
        });
        copy.await.map_err(|error| Error::new(Code::Internal, error.to_string()))?
    }
}

/// A file that is being written. Dropping it leaves nothing behind.
pub(crate) struct Part {
    file: fs::File,
    is_private: bool,
    destination: Destination,
}

impl Part {
    pub(crate) fn file(&mut self) -> &mut fs::File {
        &mut self.file
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.write_all(bytes).map_err(|error| failed(&self.destination.folder, error))
    }

    /// As `finish`, with the file's size.
    pub(crate) fn save(mut self, suggested_name: &str) -> Result<SavedFile> {
        let bytes = self.file().metadata().map_err(|error| failed(&self.destination.folder, error))?.len();
        Ok(SavedFile { path: self.finish(suggested_name)?, bytes })
    }

    /// Gives the file the caller's name, which must fit its format. Without one it gets `suggested_name`.
    pub(crate) fn finish(mut self, suggested_name: &str) -> Result<PathBuf> {
        let Some(path) = self.destination.file.clone() else { return self.finish_numbered(suggested_name) };
        if !self.destination.is_download {
            format::check(&path, suggested_name)?;
        } else if let Some(actual) = format::correction(&path, &self.start()?) {
            // The file is kept under the right extension rather than discarded, because a site may offer it only once.
            self.destination.overwrite = false;
            let name = path.with_extension(actual);
            let folder = self.destination.folder.clone();
            let kept = self.persist_numbered(&folder, &name.file_name().unwrap_or_default().to_string_lossy())?;
            let message = format!("the site sent a .{actual} file, so it is saved as {}", kept.display());
            return Err(Error::new(Code::FileError, format!("{message} and not as {}", path.display()))
                .hint("use that file; there is no need to download it again"));
        }
        let staged = part::stage(&mut self.file, &self.destination.folder, self.is_private);
        let staged = staged.map_err(|error| failed(&path, error))?;
        match if self.destination.overwrite { staged.persist(&path) } else { staged.persist_noclobber(&path) } {
            Ok(_) => Ok(path),
            Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => Err(exists(&path)),
            Err(refusal) => Err(failed(&path, refusal.error)),
        }
    }

    /// Enough of the file to hold a format's signature.
    fn start(&mut self) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        let read = self.file.rewind().and_then(|()| (&self.file).take(8).read_to_end(&mut start));
        read.map(|_| start).map_err(|error| failed(&self.destination.folder, error))
    }

    fn finish_numbered(self, suggested_name: &str) -> Result<PathBuf> {
        let name = safe_file_name(suggested_name);
        let folder = self.destination.folder_for(&name)?;
        self.persist_numbered(&folder, &name)
    }

    /// A name that is taken or reserved gets a number.
    fn persist_numbered(mut self, folder: &Path, name: &str) -> Result<PathBuf> {
        let mut staged = part::stage(&mut self.file, folder, self.is_private).map_err(|error| failed(folder, error))?;
        let (stem, extension) = name.split_at(name.find('.').unwrap_or(name.len()));
        for number in 1..=MAX_NAMESAKES {
            let path = folder.join(if number == 1 { name.to_owned() } else { format!("{stem}-{number}{extension}") });
            let is_taken = path.symlink_metadata().is_ok();
            if is_taken && !self.destination.overwrite {
                continue;
            }
            match self.destination.folders.writable(&path) {
                Ok(_) => {}
                // A download that is named like a private key is saved if it replaces nothing, because a site may issue
                // a key only once.
                Err(PathError::PrivateKey { .. }) if !is_taken => {}
                Err(PathError::Reserved { .. }) => continue,
                Err(_) if is_taken => continue,
                Err(error) => return Err(refused(&self.destination.folders, error)),
            }
            match if is_taken { staged.persist(&path) } else { staged.persist_noclobber(&path) } {
                Ok(_) => return Ok(path),
                Err(refusal) if refusal.error.kind() == io::ErrorKind::AlreadyExists => staged = refusal.file,
                Err(refusal) => return Err(failed(&path, refusal.error)),
            }
        }
        Err(exists(&folder.join(name)))
    }
}
