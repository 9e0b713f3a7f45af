//! Browsers that are snaps, as on Ubuntu. A snap has a `/tmp` of its own, and cannot reach hidden folders in the home.

use std::{
    env,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
};

const COMMANDS: &str = "/snap/bin/";
const MAX_WRAPPER_BYTES: u64 = 16 << 10;

/// A program that runs confined.
pub(crate) struct Snap {
    pub(crate) name: String,
    home: PathBuf,
}

impl Snap {
    /// The snap that `program` starts, be it the snap's command, a link to that or a wrapper script.
    pub(crate) fn behind(program: &Path) -> Option<Self> {
        if !cfg!(target_os = "linux") {
            return None;
        }
        let linked = fs::read_link(program).ok().zip(program.parent()).map(|(target, folder)| folder.join(target));
        let by_path = [linked.as_deref(), Some(program)].into_iter().flatten().find_map(|it| named_in(it.to_str()?));
        let name = by_path.or_else(|| {
            let mut script = String::new();
            File::open(program).ok()?.take(MAX_WRAPPER_BYTES).read_to_string(&mut script).ok()?;
            named_in(script.strip_prefix("#!")?)
        })?;
        Some(Self { name, home: env::home_dir()? })
    }

    /// A folder that both we and the snap may use.
    pub(super) fn shared_dir(&self) -> PathBuf {
        self.home.join("snap").join(&self.name).join("common/tabwire")
    }

    /// `folder` if the snap can reach it, and otherwise a place of its own in the shared folder.
    pub(super) fn place_for(&self, folder: &Path) -> PathBuf {
        match folder.strip_prefix(&self.home) {
            Ok(inside) if !inside.as_os_str().as_encoded_bytes().starts_with(b".") => folder.to_owned(),
            Ok(inside) => self.shared_dir().join(inside),
            Err(_) => self.shared_dir().join(folder.strip_prefix("/").unwrap_or(folder)),
        }
    }
}

/// The snap whose command `text` mentions. A command is called `SNAP` or `SNAP.APP`.
fn named_in(text: &str) -> Option<String> {
    let command = text.split_once(COMMANDS)?.1.chars();
    Some(command.take_while(|it| it.is_ascii_alphanumeric() || *it == '-').collect())
        .filter(|it: &String| !it.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_names_its_snap() {
        assert_eq!(named_in("/snap/bin/firefox.geckodriver").unwrap(), "firefox");
        assert_eq!(named_in("/bin/sh\nif ! [ -x /snap/bin/chromium ]; then").unwrap(), "chromium");
        assert_eq!(named_in("/usr/bin/chromium"), None);
    }

    #[test]
    fn only_a_folder_out_of_reach_moves() {
        let snap = Snap { name: "chromium".into(), home: "/home/a".into() };
        for (folder, place) in [
            ("/home/a/work/p", "/home/a/work/p"),
            ("/home/a/.local/p", "/home/a/snap/chromium/common/tabwire/.local/p"),
            ("/srv/p", "/home/a/snap/chromium/common/tabwire/srv/p"),
        ] {
            assert_eq!(snap.place_for(Path::new(folder)), Path::new(place));
        }
    }
}
