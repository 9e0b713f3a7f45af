use std::fs;

use tabwire_engine::DialogPolicy;

use super::{setting::Files, *};

/// A scratch folder with `home`, and `project/sub` as the working directory.
struct Scene(tempfile::TempDir);

impl Scene {
    fn new(user: &str, project: &str) -> Self {
        let scene = Self(tempfile::tempdir().unwrap());
        for folder in ["home", "project/sub"] {
            fs::create_dir_all(scene.path(folder)).unwrap();
        }
        fs::write(scene.path("home/config.toml"), user).unwrap();
        fs::write(scene.path("project/tabwire.toml"), project).unwrap();
        scene
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn load(&self, flags: &[(&str, &str)], variables: &[(&str, &str)]) -> Result<Settings> {
        let named = |flag| SETTINGS.iter().copied().find(|setting| setting.flag == flag).unwrap();
        let flags = flags.iter().map(|(flag, value)| (named(*flag), vec![value.into()])).collect();
        Settings::load_in(self.path("project/sub"), &flags, &|name| match name {
            "TABWIRE_HOME" => Some(self.path("home").into()),
            _ => variables.iter().find(|(set, _)| *set == name).map(|(_, value)| value.into()),
        })
    }
}

#[test]
fn the_tables_defaults_are_the_engines() {
    let settings = Settings::from_choices(Choices::default(), PathBuf::new()).unwrap();
    assert_eq!(format!("{:?}", settings.config), format!("{:?}", Config::default()));
}

#[test]
fn flags_beat_variables_beat_the_project_beats_the_user() {
    let (flag, variable) = ([("viewport", "4x4")], [("TABWIRE_VIEWPORT", "3x3")]);
    let scene = Scene::new("viewport = '1x1'", "viewport = '2x2'");
    assert_eq!(scene.load(&flag, &variable).unwrap().config.viewport, (4, 4));
    assert_eq!(scene.load(&[], &variable).unwrap().config.viewport, (3, 3));
    assert_eq!(scene.load(&[], &[("TABWIRE_VIEWPORT", "")]).unwrap().config.viewport, (2, 2));
    assert_eq!(Scene::new("viewport = '1x1'", "").load(&[], &[]).unwrap().config.viewport, (1, 1));
}

#[test]
fn a_file_from_windows_reads_and_its_paths_start_at_its_folder() {
    let user = "\u{feff}version = 1\r\ndialogPolicy = 'auto_accept'\r\ndialogTimeout = 1.5\r\noutputDir = 'out'\r\n\
                browserPath = 'chromium'\r\n";
    let scene = Scene::new(user, "");
    let settings = scene.load(&[("allowed-folder", "./data")], &[]).unwrap();
    assert_eq!(settings.config.dialog_policy, DialogPolicy::AutoAccept);
    assert_eq!(settings.config.dialog_timeout, Duration::from_millis(1500));
    assert_eq!(settings.config.launch.browser_path, Some("chromium".into()));
    assert_eq!(settings.output_dir, Some(scene.path("home/out")));
    assert_eq!(settings.allowed_folders, [scene.path("project/sub/data")]);
}

#[test]
fn a_named_file_replaces_both_usual_ones() {
    let scene = Scene::new("headless = false", "broken");
    fs::write(scene.path("project/sub/mine.toml"), "browserArgs = ['--a=1, 2']").unwrap();
    let launch = scene.load(&[("config", "mine.toml")], &[]).unwrap().config.launch;
    assert_eq!((launch.headless, launch.args), (true, vec!["--a=1, 2".to_owned()]));
    assert!(
        scene.load(&[("config", "absent.toml")], &[]).unwrap_err().message.contains("absent.toml: it cannot be read")
    );
}

#[test]
fn variables_hold_lists() {
    let scene = Scene::new("", "");
    for list in ["--rules=MAP * a, b --mute", r#"["--rules=MAP * a, b", "--mute"]"#] {
        let variables = [("TABWIRE_BROWSER_ARGS", list), ("TABWIRE_BROWSER_ENV_PASS", "B, A"), ("CHROME_PATH", "edge")];
        let launch = scene.load(&[], &variables).unwrap().config.launch;
        assert_eq!(launch.args, ["--rules=MAP * a, b", "--mute"]);
        assert_eq!(launch.env_pass, ["A", "B"]);
        assert_eq!(launch.browser_path, Some("edge".into()));
    }
}

#[test]
fn an_error_names_its_file_and_key_even_if_a_flag_overrides_it() {
    for (user, expected) in [
        ("viewport = 'big'", "viewport: it must be like 1280x800"),
        ("headless = 'false'", "headless: it must be true or false"),
        ("dialogTimeout = nan", "dialogTimeout: it must be a number of seconds"),
        ("allowedDomains = 'a.test'", "allowedDomains: it must be a list"),
        ("blockedDomains = ['https://a.test']", "blockedDomains: \"https://a.test\" is not a bare domain"),
        ("allowed_domains = []", "there is no setting \"allowed_domains\"; use allowedDomains"),
        ("session = 'a'", "session: no file can set it"),
        ("version = 2", "version: this tabwire reads only"),
        ("\nheadless = ", "line 2: "),
    ] {
        let scene = Scene::new(user, "");
        let message = scene.load(&[("viewport", "9x9")], &[]).unwrap_err().message.clone();
        let file = scene.path("home").join("config.toml");
        assert!(message.starts_with(&format!("{}: {expected}", file.display())), "{message}");
    }
}

#[test]
fn a_project_cannot_reach_outside_the_browser() {
    for line in [
        "browserPath = 'a'",
        "browserArgs = ['--a']",
        "browserEnvPass = ['A']",
        "browserEnvRemove = ['A']",
        "outputDir = 'a'",
        "allowedFolders = ['a']",
    ] {
        Scene::new(line, "").load(&[], &[]).unwrap();
        assert!(Scene::new("", line).load(&[], &[]).unwrap_err().message.contains("a project's file cannot set it"));
    }
    assert!(Scene::new("maxDownloadBytes = 9", "maxDownloadBytes = 10").load(&[], &[]).is_err());
}

#[test]
fn a_project_only_narrows_the_fence() {
    let user = "allowedDomains = ['a.test']\nblockedDomains = ['ads.a.test']";
    let scene = Scene::new(user, "allowedDomains = ['app.a.test']\nblockedDomains = []");
    let fence = scene.load(&[("blocked-domains", "b.test")], &[]).unwrap().config.fence;
    assert_eq!(fence.allowed().unwrap(), ["app.a.test"]);
    assert_eq!(fence.blocked(), ["ads.a.test", "b.test"]);
    let error = Scene::new(user, "allowedDomains = ['b.test']").load(&[], &[]).unwrap_err();
    assert_eq!(error.code, Code::DomainPolicyWidened);
    assert!(error.message.contains("tabwire.toml: allowedDomains: b.test"), "{error}");
}

#[test]
fn a_running_session_objects_only_to_what_it_cannot_honour() {
    let scene = Scene::new("viewport = '1x1'", "");
    let running = scene.load(&[("viewport", "2x2"), ("blocked-domains", "a.test,b.test")], &[]).unwrap().choices;
    let conflict = |flags: &[(&str, &str)]| running.conflict(&scene.load(flags, &[]).unwrap().choices, |_| false);
    assert_eq!(conflict(&[]), None);
    assert_eq!(conflict(&[("viewport", "2x2"), ("headless", "1"), ("blocked-domains", "b.test")]), None);
    assert_eq!(conflict(&[("output-dir", "elsewhere")]), None);
    assert_eq!(conflict(&[("viewport", "3x3")]).unwrap(), r#"runs with viewport "2x2", not "3x3" (--viewport)"#);
    for differing in [("headless", "false"), ("blocked-domains", "c.test"), ("allowed-domains", "a.test")] {
        assert!(conflict(&[differing]).is_some(), "{differing:?}");
    }
}

#[test]
fn a_project_only_tightens_the_guards() {
    for (tight, loose) in [
        ("allow = 'read'", "allow = 'write'"),
        ("privateNetwork = 'deny'", "privateNetwork = 'allow'"),
        ("restrictEvaluate = true", "restrictEvaluate = false"),
        ("allowedUrls = ['https://a.test/*']", "allowedUrls = ['https://a.test/*', 'https://b.test/*']"),
    ] {
        let config = |user, project| Scene::new(user, project).load(&[], &[]).map(|all| format!("{:?}", all.config));
        let without_home = |config: String| config.split_once("viewport").unwrap().1.to_owned();
        assert_eq!(without_home(config(loose, tight).unwrap()), without_home(config(tight, "").unwrap()));
        assert!(config(tight, loose).unwrap_err().message.contains("tabwire.toml"), "{loose}");
    }
    let scene = Scene::new("blockedUrls = ['https://a.test/*']", "blockedUrls = []");
    assert!(scene.load(&[], &[]).unwrap().config.fence.has_url_patterns());
}

#[test]
fn only_these_settings_are_open_to_a_project() {
    let open: Vec<_> = SETTINGS.iter().filter(|setting| setting.files == Files::Any).map(|it| it.key).collect();
    let harmless = "channel headless viewport capture dialogPolicy dialogTimeout allowedDomains blockedDomains \
                    maxDownloadBytes lexicalOnly timeout resultBytes idleTimeout allowedUrls blockedUrls \
                    privateNetwork allow restrictEvaluate siteConsent enabled";
    assert_eq!(open.join(" "), harmless, "a project must not name a program, an endpoint or a key");
}

#[test]
fn a_conflict_spells_no_value_that_may_hold_a_credential() {
    let scene = Scene::new("", "");
    let choices = |arg| scene.load(&[("browser-arg", arg)], &[]).unwrap().choices;
    let conflict = choices("--token=first").conflict(&choices("--token=second"), |_| false).unwrap();
    assert_eq!(conflict, "runs with another value of browserArgs than that of --browser-arg");
}
