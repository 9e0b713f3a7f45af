//! Checks the order of the modules inside a crate, which keeps its folders out of import cycles.

use std::{fs, path::Path};

use anyhow::{Result, anyhow};

use super::imports::{self, ModulePath};

/// A folder under `crates`, and its modules from the lowest up. A module may import only from those before it.
const ORDERS: &[(&str, &str)] = &[
    ("engine/src", "text types files input secrets network artifacts driver page session"),
    ("engine/src/driver", "state page_size inline_upload script capabilities traits cdp webdriver fake"),
    ("engine/src/driver/cdp", "failures state client streams page network storage devtools targets events link driver"),
    ("engine/src/page", "navigation_error consent tab capture wait locate interact report run widgets actions"),
    (
        "engine/src/session",
        "browser collections sequence live_view lifecycle recordings unsaved recovery run api ai tests",
    ),
    ("providers/src", "dirs http browser model"),
    ("targeting/src", "text words icons vectors network t5 notation order paging target hosted ask"),
    ("tools/src", "reply arguments recording spec actions catalog describe context dispatch"),
    ("cli/src", "platform json output log edit profiles settings sessions mcp commands args"),
];

pub(super) fn faults() -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for (folder, order) in ORDERS {
        let parent: ModulePath = folder.split('/').skip(2).map(str::to_owned).collect();
        let order = Order { parent: &parent, modules: order.split(' ').collect() };
        order.check_folder(&crate::root().join("crates").join(folder), &parent, &mut faults)?;
    }
    faults.dedup();
    Ok(faults)
}

struct Order<'a> {
    parent: &'a [String],
    modules: Vec<&'a str>,
}

impl Order<'_> {
    fn check_folder(&self, folder: &Path, module: &[String], faults: &mut Vec<String>) -> Result<()> {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let is_root = ["mod", "lib", "main"].contains(&name.as_str());
            let own = if is_root { module.to_vec() } else { [module, &[name]].concat() };
            if path.is_dir() {
                self.check_folder(&path, &own, faults)?;
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let shown = path.strip_prefix(crate::root()).unwrap_or(&path).display();
                let source = fs::read_to_string(&path)?.parse().map_err(|error| anyhow!("{shown}: {error}"))?;
                let found = self.file_faults(&own, &imports::of(source, &own));
                faults.extend(found.into_iter().map(|fault| format!("{shown}: {fault}")));
            }
        }
        Ok(())
    }

    fn file_faults(&self, file: &[String], imports: &[ModulePath]) -> Vec<String> {
        let child = |path: &[String]| path.strip_prefix(self.parent)?.first().cloned();
        let place = |name: &str| self.modules.iter().position(|module| *module == name);
        // The folder's own `mod.rs` stands above all of its modules.
        let Some(user) = child(file) else { return Vec::new() };
        let Some(own_place) = place(&user) else {
            return vec![format!("{user} has no place in the order in xtask/src/tidy/folders.rs")];
        };
        let fault = |used: String| match place(&used) {
            Some(used_place) => {
                (used_place > own_place).then(|| format!("{user} may not import {used}, which is later"))
            }
            None => Some(format!("import {used} from the module that defines it, not from the folder's root")),
        };
        imports.iter().filter_map(|path| child(path)).filter_map(fault).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_module_imports_only_from_earlier_ones_and_never_through_the_root() {
        let path = |text: &str| text.split("::").map(str::to_owned).collect::<Vec<_>>();
        let order = Order { parent: &path("page"), modules: vec!["capture", "locate"] };
        let faults = |file, import| order.file_faults(&path(file), &[path(import)]).len();
        assert_eq!(faults("page::locate::target", "page::capture::Cache"), 0);
        assert_eq!(faults("page::locate::target", "page::locate::Found"), 0);
        assert_eq!(faults("page::capture", "types::Error"), 0);
        assert_eq!(faults("page::capture::cache", "page::locate::Found"), 1);
        assert_eq!(faults("page::capture::cache", "page::Found"), 1);
        assert_eq!(faults("page::unheard_of", "types::Error"), 1);
    }
}
