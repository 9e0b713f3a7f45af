//! What the user does, in the words that Gitea 1.25 shows.

use anyhow::Result;

use super::checks;
use crate::eval::client::Action;

pub(super) const USER: &str = "alice";
pub(super) const PASSWORD: &str = "Journey-pass-1";
pub(super) const REPOSITORY: &str = "demo";
/// A file with indented lines, because a code editor adds indentation of its own when such text is typed.
pub(super) const PROGRAM: File = File {
    name: "hello.py",
    content: "def greet(name):\n    if name:\n        print(\"hi\", name)\n    return [1, 2]\n",
};
pub(super) const LABEL: &str = "crash";
pub(super) const COLOR: &str = "#ee0701";
pub(super) const TITLE: &str = "Greeter crashes on empty name";
pub(super) const BODY: &str = "Log attached.";
pub(super) const ATTACHMENT: File = File { name: "crash.txt", content: "stack trace: boom\n" };
pub(super) const QUERY: &str = "Greeter";
pub(super) const COMMENT: &str = "Fixed in main.";
pub(super) const ARCHIVE: &str = "demo.zip";

/// The top bar has a link of the same name.
const ISSUES_TAB: Action<'_> = Action::click(r#"main >> link "Issues""#);

pub(super) struct File {
    pub name: &'static str,
    pub content: &'static str,
}

pub(super) struct Step {
    pub title: &'static str,
    pub actions: &'static [Action<'static>],
    pub check: fn(&checks::Checker<'_>) -> Result<()>,
}

pub(super) const STEPS: &[Step] = &[
    Step {
        title: "register",
        actions: &[
            Action::click(r#"link "Register""#),
            Action::fill(r#"textbox "Username""#, USER),
            Action::fill(r#"textbox "Email Address""#, "alice@example.test"),
            Action::fill(r#"textbox "Password""#, PASSWORD),
            Action::fill(r#"textbox "Confirm Password""#, PASSWORD),
            Action::click(r#"button "Register Account""#),
        ],
        check: checks::registered,
    },
    Step {
        title: "sign out and in",
        actions: &[
            Action::click(r#"menu "Profile and Settings…""#),
            Action::click(r#"menuitem "Sign Out""#),
            Action::click(r#"link "Sign In""#),
            Action::fill(r#"textbox "Username or Email Address""#, USER),
            Action::fill(r#"textbox "Password""#, PASSWORD),
            Action::click(r#"button "Sign In""#),
        ],
        check: checks::signed_in_again,
    },
    Step {
        title: "create a repository",
        actions: &[
            Action::click(r#"link "New Repository""#),
            Action::fill(r#"textbox "Repository Name""#, REPOSITORY),
            Action::Select { selector: r#"combobox "License""#, values: &["MIT"] },
            Action::Check { selector: r#"checkbox "Initialize Repository (Adds .gitignore, License and README)""# },
            Action::click(r#"button "Create Repository""#),
        ],
        check: checks::repository_created,
    },
    Step {
        title: "commit a file",
        actions: &[
            Action::click(r#"menu "Add File""#),
            Action::click(r#"menuitem "New File""#),
            Action::fill(r#"textbox "Name your file…""#, PROGRAM.name),
            Action::fill(r#"textbox "Editor content""#, PROGRAM.content),
            Action::click(r#"button "Commit Changes""#),
        ],
        check: checks::file_committed,
    },
    Step {
        title: "create a label",
        actions: &[
            ISSUES_TAB,
            Action::click(r#"link "Labels""#),
            Action::click(r#"button "New Label""#),
            Action::fill(r#"textbox "Name""#, LABEL),
            Action::fill(r#"textbox "Color""#, COLOR),
            Action::click(r#"button "Save""#),
        ],
        check: checks::label_created,
    },
    Step {
        title: "open an issue",
        actions: &[
            ISSUES_TAB,
            Action::click(r#"link "New Issue""#),
            Action::fill(r#"textbox "Title""#, TITLE),
            Action::fill(r#"textbox "Leave a comment""#, BODY),
            Action::Upload { selector: r#"button "Drop files or click here to upload.""#, paths: &[ATTACHMENT.name] },
            Action::Select { selector: r#"combobox "Labels""#, values: &[LABEL] },
            Action::click(r#"button "Create Issue""#),
        ],
        check: checks::issue_opened,
    },
    Step {
        title: "search for it",
        actions: &[
            ISSUES_TAB,
            Action::Fill { selector: r#"searchbox "Search…""#, value: QUERY, submit: true },
            Action::click(r#"link "Greeter crashes on empty name""#),
        ],
        check: checks::searched,
    },
    Step {
        title: "close it with a comment",
        actions: &[
            Action::fill(r#"textbox "Leave a comment""#, COMMENT),
            Action::click(r#"button "Close with Comment""#),
        ],
        check: checks::issue_closed,
    },
    Step {
        title: "download the code",
        actions: &[
            Action::click(r#"link "Code""#),
            Action::click(r#"button "Code""#),
            Action::Download { selector: r#"link "Download ZIP""#, path: ARCHIVE },
        ],
        check: checks::archive_saved,
    },
    Step {
        title: "delete the repository",
        actions: &[
            Action::click(r#"link "Settings""#),
            Action::click(r#"button "Delete This Repository""#),
            Action::fill(r#"textbox "Repository Name""#, REPOSITORY),
            Action::click(r#"button "Delete Repository""#),
        ],
        check: checks::repository_deleted,
    },
];
