//! The facts about an action that its argument type cannot carry.

use serde_json::{Map, Value};
use tabwire_policy::Tier;

/// Everything that the rest of tabwire knows about an action, apart from its arguments.
///
/// The tier, the needs and the replay rule have no default, because a wrong guess at one is a fault in safety.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spec {
    pub(crate) name: &'static str,
    pub(crate) group: Group,
    /// The lowest tier that any call of the action needs.
    pub(crate) tier: Tier,
    pub(crate) needs: Needs,
    pub(crate) replay: Replay,
    pub(crate) shared: SharedArguments,
    pub(crate) positionals: &'static [&'static str],
    pub(crate) aliases: &'static [&'static str],
    pub(crate) raises: &'static [(When, Tier)],
    pub(crate) remark: Option<&'static str>,
    pub(crate) own_tool: Option<OwnTool>,
    pub(crate) listed_arguments: Option<&'static [&'static str]>,
    pub(crate) unrecorded_arguments: &'static [&'static str],
    pub(crate) stored_logins: &'static [When],
    pub(crate) ends_session: Option<When>,
    pub(crate) is_everyday: bool,
    pub(crate) can_be_step: bool,
    pub(crate) has_steps: bool,
    pub(crate) returns_image: bool,
    pub(crate) returns_script_values: bool,
}

/// What must exist before an action can run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needs {
    /// The action runs even without a session.
    Nothing,
    /// A session, whose browser need not run.
    Session,
    /// A browser, which may be newly started for the action.
    Browser,
    /// The pages that earlier calls opened. The action must not run in a new browser.
    OpenPage,
}

/// Whether `--record` writes an action to the script.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Replay {
    Recorded,
    RecordedWhen(When),
    /// The action only reads, or only contains other actions, which are recorded individually.
    Skipped,
}

/// A condition on the arguments of a call. An argument that is `null` counts as absent.
#[derive(Clone, Copy, Debug)]
pub(crate) enum When {
    Always,
    Given(&'static str),
    Is(&'static str, &'static str),
    /// The argument is given, and has another value than this.
    IsNot(&'static str, &'static str),
    /// The argument is given, and has none of these values.
    IsNoneOf(&'static str, &'static [&'static str]),
    Absent(&'static str),
}

/// The heading under which help and the manual list an action, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Navigation,
    Reading,
    Input,
    Files,
    Flow,
    Scripts,
    Tab,
    /// These need a chat model. Over MCP they are a tool of their own.
    Ai,
    Network,
    Debugging,
    Logins,
    Cloud,
    Browser,
}

/// Which of `tabId`, `timeoutMs` and `changes` an action takes.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SharedArguments {
    None,
    Timeout,
    TimeoutAndChanges,
    TabAndTimeout,
    All,
}

/// The small tool that stands for an action in the `split` tool set.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OwnTool {
    pub(crate) name: &'static str,
    pub(crate) required: &'static [&'static str],
    pub(crate) optional: &'static [&'static str],
    /// Replaces the action's description, where that speaks of arguments which the tool lacks.
    pub(crate) description: Option<&'static str>,
}

impl Spec {
    /// An action that takes all the shared arguments, and can be a step of a batch.
    pub(crate) const fn new(name: &'static str, group: Group, tier: Tier, needs: Needs, replay: Replay) -> Self {
        Self {
            name,
            group,
            tier,
            needs,
            replay,
            shared: SharedArguments::All,
            positionals: &[],
            aliases: &[],
            raises: &[],
            remark: None,
            own_tool: None,
            listed_arguments: None,
            unrecorded_arguments: &[],
            stored_logins: &[],
            ends_session: None,
            is_everyday: !matches!(group, Group::Network | Group::Debugging | Group::Logins | Group::Cloud),
            can_be_step: true,
            has_steps: false,
            returns_image: false,
            returns_script_values: false,
        }
    }

    pub(crate) const fn shared(self, shared: SharedArguments) -> Self {
        Self { shared, ..self }
    }

    /// The arguments that a command line takes without their names, in order.
    pub(crate) const fn positionals(self, positionals: &'static [&'static str]) -> Self {
        Self { positionals, ..self }
    }

    /// What other tools call it, in lower case and without punctuation. An alias is suggested, never run.
    pub(crate) const fn aliases(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// Declares the arguments that raise the tier that a call needs.
    pub(crate) const fn raises(self, raises: &'static [(When, Tier)]) -> Self {
        Self { raises, ..self }
    }

    /// A few words for the tool list, which say what the name and the arguments do not.
    pub(crate) const fn remark(self, remark: &'static str) -> Self {
        Self { remark: Some(remark), ..self }
    }

    pub(crate) const fn own_tool(self, tool: OwnTool) -> Self {
        Self { own_tool: Some(tool), ..self }
    }

    /// Keeps every other argument out of the default tool's schema, to save tokens.
    pub(crate) const fn lists_only(self, arguments: &'static [&'static str]) -> Self {
        Self { listed_arguments: Some(arguments), ..self }
    }

    /// Arguments that hold credentials, and so are left out of a recorded script.
    pub(crate) const fn unrecorded(self, unrecorded_arguments: &'static [&'static str]) -> Self {
        Self { unrecorded_arguments, ..self }
    }

    /// The calls that reach logins which outlast the session. A server with many clients refuses them.
    pub(crate) const fn stored_logins(self, stored_logins: &'static [When]) -> Self {
        Self { stored_logins, ..self }
    }

    pub(crate) const fn ends_session(self, when: When) -> Self {
        Self { ends_session: Some(when), ..self }
    }

    /// Makes the default tool list show only the action's name, and leave its arguments to `help`.
    pub(crate) const fn rarely_used(self) -> Self {
        Self { is_everyday: false, ..self }
    }

    /// Forbids the action in a batch, because it starts or ends the browser, or has steps of its own.
    pub(crate) const fn never_a_step(self) -> Self {
        Self { can_be_step: false, ..self }
    }

    /// Declares that it runs other actions, whose tiers count as its own. So do their needs, if `actions` lists them.
    pub(crate) const fn has_steps(self) -> Self {
        Self { has_steps: true, ..self }
    }

    /// Declares that the action returns an image. Saving that to a file, for a caller that cannot take images, needs
    /// the `write` tier.
    pub(crate) const fn returns_image(self) -> Self {
        Self { returns_image: true, ..self }
    }

    /// Declares that the result comes from the caller's own script, so passwords that the caller typed are not masked.
    pub(crate) const fn returns_script_values(self) -> Self {
        Self { returns_script_values: true, ..self }
    }

    pub(crate) fn is_recorded(&self, arguments: &Map<String, Value>) -> bool {
        match self.replay {
            Replay::Recorded => true,
            Replay::RecordedWhen(when) => when.holds(arguments),
            Replay::Skipped => false,
        }
    }

    /// Whether some call of the action needs exactly this tier.
    pub(crate) fn reaches(&self, tier: Tier) -> bool {
        self.has_steps || self.tier == tier || self.raises.iter().any(|(_, raised)| *raised == tier)
    }

    /// The lowest tier that a call with this argument needs, whatever the argument's value.
    pub(crate) fn tier_with(&self, argument: &str) -> Tier {
        let raise = self.raises.iter().find(|(when, _)| matches!(when, When::Given(name) if *name == argument));
        raise.map_or(self.tier, |(_, tier)| *tier)
    }
}

impl When {
    pub(crate) fn argument(self) -> Option<&'static str> {
        match self {
            Self::Always => None,
            Self::Given(name)
            | Self::Is(name, _)
            | Self::IsNot(name, _)
            | Self::IsNoneOf(name, _)
            | Self::Absent(name) => Some(name),
        }
    }

    pub(crate) fn holds(self, arguments: &Map<String, Value>) -> bool {
        let given = self.argument().and_then(|name| arguments.get(name)).filter(|value| !value.is_null());
        match self {
            Self::Always => true,
            Self::Given(_) => given.is_some(),
            Self::Is(_, wanted) => given.is_some_and(|value| value == wanted),
            Self::IsNot(_, harmless) => given.is_some_and(|value| value != harmless),
            Self::IsNoneOf(_, harmless) => given.is_some_and(|value| harmless.iter().all(|other| value != other)),
            Self::Absent(_) => given.is_none(),
        }
    }
}

impl Group {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Navigation => "navigation",
            Self::Reading => "reading",
            Self::Input => "input",
            Self::Files => "files",
            Self::Flow => "flow",
            Self::Scripts => "scripts",
            Self::Tab => "tab",
            Self::Ai => "ai",
            Self::Network => "network",
            Self::Debugging => "debugging",
            Self::Logins => "logins",
            Self::Cloud => "cloud",
            Self::Browser => "browser",
        }
    }
}

impl SharedArguments {
    pub(crate) fn names(self) -> &'static [&'static str] {
        match self {
            Self::None => &[],
            Self::Timeout => &["timeoutMs"],
            Self::TimeoutAndChanges => &["timeoutMs", "changes"],
            Self::TabAndTimeout => &["tabId", "timeoutMs"],
            Self::All => &["tabId", "timeoutMs", "changes"],
        }
    }
}

impl OwnTool {
    pub(crate) const fn new(
        name: &'static str,
        required: &'static [&'static str],
        optional: &'static [&'static str],
    ) -> Self {
        Self { name, required, optional, description: None }
    }

    pub(crate) const fn described(self, description: &'static str) -> Self {
        Self { description: Some(description), ..self }
    }
}
