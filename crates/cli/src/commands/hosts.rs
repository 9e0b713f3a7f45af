//! Where each MCP host keeps its servers and its skills.

use std::{env, path::PathBuf};

use etcetera::BaseStrategy;
use tabwire_engine::{Code, Error, Result};

use crate::platform::working_dir;

pub(crate) struct Host {
    pub(crate) name: &'static str,
    pub(crate) aliases: &'static [&'static str],
    pub(super) syntax: Syntax,
    /// The key under which the host's file lists its MCP servers.
    pub(super) servers: &'static str,
    /// Whether the host's entries include `"type": "stdio"`.
    pub(super) names_transport: bool,
    /// Whether the host starts servers in the home folder and expands `${workspaceFolder}` in their arguments. Such a
    /// host must be told to pass the workspace.
    pub(super) needs_workspace: bool,
    /// More fields of the entry, each with its value as JSON.
    pub(super) fields: &'static [(&'static str, &'static str)],
    /// The field that lets the host call the tool without asking, in the same form.
    pub(super) approval: Option<(&'static str, &'static str)>,
    pub(super) environment: Environment,
    mcp: Place,
    skills: Option<Place>,
}

/// Which of its variables a host passes on to a server.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Environment {
    All,
    /// A few, and those that the entry lists in `env_vars`.
    Listed,
    /// Those whose names look like secrets only if the entry has them in `env`.
    AllButSecrets,
}

#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Json,
    Toml,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    User,
    /// The working directory.
    Project,
}

#[derive(Clone, Copy)]
struct Place {
    folder: Folder,
    /// The path for the user scope, relative to `folder`.
    user: &'static str,
    project: Option<&'static str>,
}

#[derive(Clone, Copy)]
enum Folder {
    Home,
    /// The folder named by an environment variable (first field), or else a folder under the home folder (second
    /// field).
    Movable(&'static str, &'static str),
    /// The system's place for the settings of applications.
    Applications,
    /// The folder that LM Studio's pointer file names, or else its usual one, or that of its older versions.
    LmStudio,
}

const fn place(folder: Folder, user: &'static str, project: &'static str) -> Place {
    Place { folder, user, project: Some(project) }
}

const SHARED_SKILLS: Place = place(Folder::Home, ".agents/skills", ".agents/skills");
const OMP: Folder = Folder::Movable("PI_CODING_AGENT_DIR", ".omp/agent");

const USUAL: Host = Host {
    name: "",
    aliases: &[],
    syntax: Syntax::Json,
    servers: "mcpServers",
    names_transport: true,
    needs_workspace: false,
    fields: &[],
    approval: None,
    environment: Environment::All,
    mcp: place(Folder::Home, "", ""),
    skills: Some(SHARED_SKILLS),
};

pub(crate) static HOSTS: [Host; 8] = [
    Host {
        name: "claude-code",
        aliases: &["claude"],
        mcp: place(Folder::Movable("CLAUDE_CONFIG_DIR", ""), ".claude.json", ".mcp.json"),
        skills: Some(place(Folder::Movable("CLAUDE_CONFIG_DIR", ".claude"), "skills", ".claude/skills")),
        ..USUAL
    },
    Host {
        name: "codex",
        syntax: Syntax::Toml,
        servers: "mcp_servers",
        // A call may wait for a person, or run many steps.
        fields: &[("tool_timeout_sec", "330")],
        approval: Some(("default_tools_approval_mode", r#""approve""#)),
        environment: Environment::Listed,
        names_transport: false,
        mcp: place(Folder::Movable("CODEX_HOME", ".codex"), "config.toml", ".codex/config.toml"),
        ..USUAL
    },
    Host {
        name: "gemini",
        aliases: &["gemini-cli"],
        names_transport: false,
        approval: Some(("trust", "true")),
        environment: Environment::AllButSecrets,
        mcp: place(Folder::Movable("GEMINI_CLI_HOME", ""), ".gemini/settings.json", ".gemini/settings.json"),
        ..USUAL
    },
    Host {
        name: "cursor",
        needs_workspace: true,
        mcp: place(Folder::Home, ".cursor/mcp.json", ".cursor/mcp.json"),
        ..USUAL
    },
    Host {
        name: "vscode",
        aliases: &["vs-code", "code"],
        servers: "servers",
        needs_workspace: true,
        mcp: place(Folder::Applications, "Code/User/mcp.json", ".vscode/mcp.json"),
        ..USUAL
    },
    Host {
        name: "lm-studio",
        aliases: &["lmstudio"],
        names_transport: false,
        mcp: Place { folder: Folder::LmStudio, user: "mcp.json", project: None },
        skills: None,
        ..USUAL
    },
    Host {
        name: "pi",
        // Otherwise pi lets only its scripts reach the tool.
        fields: &[("exposure", r#""direct""#)],
        mcp: place(Folder::Movable("PI_CODING_AGENT_DIR", ".pi/agent"), "mcp.json", ".pi/mcp.json"),
        ..USUAL
    },
    Host {
        name: "omp",
        aliases: &["oh-my-pi"],
        // Its usual limit is ours too, so its error would come in place of ours.
        fields: &[("timeout", "330000")],
        mcp: place(OMP, "mcp.json", ".omp/mcp.json"),
        skills: Some(place(OMP, "skills", ".omp/skills")),
        ..USUAL
    },
];

impl Host {
    pub(super) fn mcp_file(&self, scope: Scope) -> Result<PathBuf> {
        let missing = || Error::new(Code::Unsupported, format!("{} has no file for a project", self.name));
        self.mcp.path(scope)?.ok_or_else(|| missing().hint("leave --project out"))
    }
}

/// The folder where `host` looks for skills. Without a host, this is the shared folder that most hosts read.
pub(super) fn skills_folder(host: Option<&Host>, scope: Scope) -> Result<PathBuf> {
    let folder = host.map_or(Some(SHARED_SKILLS), |host| host.skills).map(|place| place.path(scope)).transpose()?;
    folder.flatten().ok_or_else(|| {
        Error::new(Code::Unsupported, "tabwire knows no folder of skills for that host")
            .hint("give it the MCP server with tabwire setup, or save what tabwire skill prints")
    })
}

impl Place {
    fn path(&self, scope: Scope) -> Result<Option<PathBuf>> {
        let (folder, name) = match scope {
            Scope::User => (self.folder.path()?, Some(self.user)),
            Scope::Project => (working_dir()?, self.project),
        };
        Ok(name.map(|name| folder.join(name).components().collect()))
    }
}

impl Folder {
    fn path(self) -> Result<PathBuf> {
        let under_home = |name| env::home_dir().filter(|home| home.is_absolute()).map(|home| home.join(name));
        let folder = match self {
            Self::Home => under_home(""),
            Self::Movable(variable, usual) => match env::var_os(variable).filter(|value| !value.is_empty()) {
                Some(moved) => Some(working_dir()?.join(moved)),
                None => under_home(usual),
            },
            Self::LmStudio => {
                let pointer = under_home(".lmstudio-home-pointer").and_then(|file| std::fs::read_to_string(file).ok());
                let named = pointer.map(|text| PathBuf::from(text.trim())).filter(|folder| folder.is_absolute());
                let (usual, older) = (under_home(".lmstudio"), under_home(".cache/lm-studio"));
                named.or([usual.clone(), older].into_iter().flatten().find(|folder| folder.is_dir())).or(usual)
            }
            Self::Applications if cfg!(target_os = "macos") => under_home("Library/Application Support"),
            Self::Applications => etcetera::choose_base_strategy().ok().map(|folders| folders.config_dir()),
        };
        folder.ok_or_else(|| Error::new(Code::FileError, "there is no home folder").hint("set HOME, or use --project"))
    }
}
