use super::*;

/// A scratch folder with `work/a.txt`, `extra/b.txt` and, outside the folders, `work-other/c.txt`.
fn scratch() -> (tempfile::TempDir, PathBuf, Folders) {
    let dir = tempfile::tempdir().unwrap();
    let root = resolve(dir.path()).unwrap().path;
    for (folder, file) in [("work", "a.txt"), ("extra", "b.txt"), ("work-other", "c.txt")] {
        fs::create_dir(root.join(folder)).unwrap();
        fs::write(root.join(folder).join(file), "x").unwrap();
    }
    let folders = Folders::new(root.join("work"), Some(root.join("out")), vec!["../extra".into()]);
    (dir, root, folders)
}

#[test]
fn reads_only_files_inside() {
    let (_dir, root, folders) = scratch();
    let read = |path: &str| folders.readable(Path::new(path));
    assert_eq!(read("./a.txt").unwrap(), root.join("work/a.txt"));
    assert_eq!(read("../extra/b.txt").unwrap(), root.join("extra/b.txt"));
    assert!(matches!(read("../work-other/c.txt"), Err(PathError::Outside { .. })));
    assert!(matches!(read("../work-other/missing"), Err(PathError::Outside { .. })));
    assert!(matches!(read("missing"), Err(PathError::NotFound { .. })));
    assert!(matches!(read(""), Err(PathError::NotAFile { .. })));
    assert!(matches!(read("a\0b"), Err(PathError::Io { .. })));
}

#[test]
fn writes_where_nothing_exists_yet() {
    let (_dir, root, folders) = scratch();
    let write = |path: &str| folders.writable(Path::new(path));
    assert_eq!(write("new/deep/../x.png").unwrap(), root.join("work/new/x.png"));
    assert_eq!(folders.writable(&folders.output_dir().join("x")).unwrap(), root.join("out/x"));
    assert!(matches!(write("new/../../x"), Err(PathError::Outside { .. })));
    assert!(matches!(write("new/"), Err(PathError::NotAFile { .. })));
    assert_eq!(Folders::new(root.clone(), None, vec![]).output_dir(), root);
}

#[cfg(unix)]
#[test]
fn links_cannot_lead_out() {
    let (_dir, root, folders) = scratch();
    let link = |name: &str, target: &Path| std::os::unix::fs::symlink(target, root.join(name)).unwrap();
    link("work/folder", &root.join("work-other"));
    link("work/dangling", Path::new("../work-other/new"));
    link("work/inside", Path::new("a.txt"));
    link("work/loop", Path::new("loop"));
    link("alias", Path::new("work"));
    for path in ["folder/c.txt", "folder/new/x", "folder/../x", "dangling", "dangling/x", "none/../folder/x"] {
        assert!(matches!(folders.writable(Path::new(path)), Err(PathError::Outside { .. })), "{path}");
    }
    assert!(matches!(folders.writable(Path::new("loop")), Err(PathError::Io { .. })));
    let through_alias = Folders::new(root.join("alias"), None, vec![]);
    assert_eq!(through_alias.readable(Path::new("inside")).unwrap(), root.join("work/a.txt"));
}

fn refusal(folders: &Folders, path: &str) -> Option<String> {
    match folders.writable(Path::new(path)) {
        Ok(_) => None,
        Err(PathError::Hidden { name, .. } | PathError::PrivateKey { name, .. }) => Some(name),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn hidden_files_and_keys_are_refused_unless_they_are_allowed_by_name() {
    let (_dir, root, folders) = scratch();
    for (path, name) in [(".env", ".env"), ("a/.git/hooks/x", ".git"), ("../extra/.a/", ".a"), ("a/id_rsa", "id_rsa")] {
        assert_eq!(refusal(&folders, path).as_deref(), Some(name));
    }
    let folders = folders.allowing_names(&[".ssh".into(), "test.key".into()]);
    assert_eq!((refusal(&folders, ".ssh/config"), refusal(&folders, "test.key")), (None, None));
    assert_eq!(refusal(&folders, ".ssh/id_rsa").as_deref(), Some("id_rsa"));

    let in_hidden = Folders::new(root.join(".trees/a"), Some(".out/shots".into()), vec![]);
    assert_eq!((refusal(&in_hidden, "x"), refusal(&in_hidden, ".out/shots/x")), (None, None));
    assert_eq!(refusal(&in_hidden, ".out/x").as_deref(), Some(".out"));
}

#[cfg(unix)]
#[test]
fn a_link_hides_nothing_in_either_direction() {
    let (_dir, root, folders) = scratch();
    let link = |name: &str, target: &str| std::os::unix::fs::symlink(target, root.join("work").join(name)).unwrap();
    link("notes.txt", ".env");
    link("hooks", ".git/hooks");
    link(".mcp.json", "config/servers.json");
    link(".shared", "../extra");
    link("photo.png", "id_rsa");
    link(".here", ".");
    for (path, name) in [
        ("notes.txt", ".env"),
        ("hooks/pre-commit", ".git"),
        (".mcp.json", ".mcp.json"),
        ("config/servers.json", ".mcp.json"),
        (".shared/b.txt", ".shared"),
        ("photo.png", "id_rsa"),
    ] {
        assert_eq!(refusal(&folders, path).as_deref(), Some(name), "{path}");
    }
    assert_eq!((refusal(&folders, "config/other.json"), refusal(&folders, "../extra/b.txt")), (None, None));
    assert_eq!(refusal(&Folders::new(root.join("work"), Some(".shared".into()), vec![]), ".shared/b.txt"), None);
}

#[test]
fn the_home_folder_is_allowed_only_on_purpose() {
    let (_dir, root, _) = scratch();
    let (home, own) = (root.join("work"), root.join("own"));
    let folders = |working_dir: &Path, output_dir: Option<&str>, allowed: &[&str]| {
        let allowed = allowed.iter().map(|name| root.join(name)).collect();
        Folders::with_home(working_dir.into(), output_dir.map(|name| root.join(name)), allowed, Some(&home))
            .with_fallback(|| Some(own.clone()))
    };
    for working_dir in [&home, &root, root.ancestors().last().unwrap(), &home.join("a/..")] {
        let folders = folders(working_dir, None, &[]);
        for path in [&home.join("a.txt"), Path::new("a.txt"), Path::new("work/a.txt")] {
            assert!(matches!(folders.readable(path), Err(PathError::Outside { .. })), "{}", path.display());
        }
        assert_eq!(folders.writable(Path::new("x.png")).unwrap(), own.join("x.png"));
    }
    assert_eq!(folders(&home, Some("out"), &[]).writable(Path::new("x")).unwrap(), root.join("out/x"));
    assert!(folders(&root, None, &["extra"]).readable(Path::new("extra/b.txt")).is_ok());
    assert!(folders(&home, None, &["work"]).readable(Path::new("a.txt")).is_ok());
    assert!(folders(&home.join("project"), None, &[]).allows_working_dir());
}

#[test]
fn a_name_from_a_site_stays_away_from_a_project() {
    let (_dir, root, folders) = scratch();
    let work = root.join("work");
    fs::create_dir(root.join("work-other/.git")).unwrap();
    for (output_dir, expected) in
        [(".", "work/downloads"), ("..", "downloads"), ("../work-other", "work-other/downloads"), ("../extra", "extra")]
    {
        let folders = Folders::new(work.clone(), Some(output_dir.into()), vec![]);
        assert_eq!(folders.download_dir(&resolve(folders.output_dir()).unwrap().path, "a.md"), root.join(expected));
    }
    for file in ["src/main.py", "bills/may.pdf", "Downloads/run.sh"] {
        fs::create_dir(work.join(file).parent().unwrap()).unwrap();
        fs::write(work.join(file), "x").unwrap();
    }
    for (folder, name, expected) in [
        ("", "a.pdf", "downloads"),
        ("src", "a.pdf", "src/downloads"),
        ("bills", "june.PDF", "bills"),
        ("bills", "setup.py", "bills/downloads"),
        ("Downloads", "setup.py", "Downloads"),
        ("new", "a.txt", "new"),
    ] {
        assert_eq!(folders.download_dir(&work.join(folder), name), work.join(expected));
    }
}

#[cfg(windows)]
#[test]
fn shares_devices_and_other_spellings_are_refused() {
    let (_dir, root, folders) = scratch();
    // The name cannot resolve, and the error shows that it was not even tried.
    for path in [r"\\host.invalid\share\a", "//host.invalid/share/a", r"\\?\UNC\host.invalid\share\a", r"\\.\pipe\a"] {
        let error = resolve_near(Path::new(path), folders.roots().collect::<Vec<_>>().into_iter()).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::HostUnreachable, "{path}");
        assert!(matches!(folders.readable(Path::new(path)), Err(PathError::Outside { .. })), "{path}");
        assert!(matches!(folders.writable(Path::new(path)), Err(PathError::Outside { .. })), "{path}");
    }
    let folders = folders.reserving(&[], &["own.toml"]);
    for path in ["own.toml.", "own.toml::$DATA", "OWN.TOML", "nul"] {
        assert!(folders.writable(Path::new(path)).is_err(), "{path}");
    }
    let file = root.join("work").join("a.txt");
    for spelling in [file.display().to_string().to_uppercase(), format!(r"\\?\{}", file.display())] {
        assert_eq!(folders.readable(Path::new(&spelling)).unwrap(), file);
    }
}
