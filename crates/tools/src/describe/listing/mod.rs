//! Describes the actions as tools for a model, in as few tokens as possible.

mod flat;
mod shape;
mod split;
#[cfg(test)]
mod tests;
mod words;

use serde_json::{Map, Value, json};
use tabwire_engine::{Error, Result};
use tabwire_policy::Tier;

use crate::{
    arguments::invalid,
    catalog,
    spec::{ActionInfo, Group},
};
use shape::shape;

/// The argument that picks a client's session on a server with many.
const HANDLE: &str = "handle";

/// How the actions are divided among tools. Every action can be reached in each set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolSet {
    /// One tool with the everyday actions and their arguments. The others are named, and `help` explains them.
    #[default]
    Core,
    /// One tool with every argument in its schema.
    Full,
    /// The smallest list: one tool that leaves nearly everything to `help`.
    Lazy,
    /// One small tool for each everyday action, and one for the rest.
    Split,
    /// One tool for each tier, so that a host can approve reads alone.
    Tiers,
}

/// The options that decide which tools a model is offered and how they are described. Start from `Default`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Offer {
    /// How the actions are divided among tools.
    pub set: ToolSet,
    /// Which browser is driven, in a few words.
    pub browser: String,
    /// Whether the session has a chat model, which the `ai_*` actions need.
    pub has_chat_model: bool,
    /// The highest tier that a call may use.
    pub allow: Tier,
    /// Whether each call names its session with `handle`, which the host takes out of the action.
    pub has_handles: bool,
}

/// A tool as a model's API or an MCP server lists it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Listing {
    /// The tool's name.
    pub name: &'static str,
    /// The description that tells a model how to use the tool.
    pub description: String,
    /// A flat JSON Schema: some clients drop a tool whose root is a union.
    pub input_schema: Map<String, Value>,
    /// The highest tier that a call of this tool may use. Pass it to [`Context::allow`](crate::Context::allow).
    pub tier: Tier,
    route: Route,
}

/// How a tool's arguments become an action.
#[derive(Clone, Copy, Debug)]
enum Route {
    AsGiven,
    /// The `action` argument is given without its `ai_` prefix.
    Ai,

    Only(&'static str),
}

/// The tool `browse` of the default [`Offer`]. Its arguments go to [`Tools::call`](crate::Tools::call) as they are.
pub fn browse_tool() -> Listing {
    let offer = Offer::default();
    offer.introduce(offer.browse())
}

impl Default for Offer {
    fn default() -> Self {
        let browser = "local Chromium".to_owned();
        Self { set: ToolSet::Core, browser, has_chat_model: false, allow: Tier::Exec, has_handles: false }
    }
}

impl Offer {
    /// The tools to list. A call of one goes through [`Listing::action`].
    pub fn tools(&self) -> Vec<Listing> {
        let browse_ai = self.has_chat_model.then(|| self.browse_ai());
        let is_allowed = |tool: &Listing| tool.tier <= self.allow;
        let mut tools: Vec<_> = match self.set {
            ToolSet::Core | ToolSet::Full => [self.browse()].into_iter().chain(browse_ai).collect(),
            ToolSet::Lazy => vec![self.nested(words::LAZY_INTRODUCTION)],
            ToolSet::Split => {
                split::tools().filter(is_allowed).chain([self.nested(words::REST_INTRODUCTION)]).collect()
            }
            ToolSet::Tiers => Tier::ALL.into_iter().map(|tier| self.of_tier(tier)).filter(is_allowed).collect(),
        };
        if let Some(first) = tools.first_mut() {
            *first = self.introduce(first.clone());
        }
        tools.iter_mut().filter(|_| self.has_handles).for_each(Listing::add_handle);
        tools
    }

    fn introduce(&self, mut tool: Listing) -> Listing {
        let purpose = words::purpose(&self.browser, self.has_handles);
        tool.description = match tool.route {
            Route::Only(_) => format!("{purpose}\n{}\n{}", split::INTRODUCTION, tool.description),
            _ => format!("{purpose}\n{}", tool.description),
        };
        tool
    }

    fn browse(&self) -> Listing {
        let actions: Vec<_> =
            catalog::actions().iter().copied().filter(|action| action.spec().group != Group::Ai).collect();
        let is_full = self.set == ToolSet::Full;
        let lines = if is_full { flat::whole_signatures(&actions) } else { flat::signatures(&actions, Tier::Exec) };
        let is_listed =
            |action: &ActionInfo, argument: &str| is_full || flat::is_in_schema(action, argument, Tier::Exec);
        let mut input_schema = flat::schema(&actions, |action| action.name, is_listed);
        if is_full {
            flat::explain(&mut input_schema, &actions);
        }
        Listing {
            name: "browse",
            description: format!("{}{lines}", words::INTRODUCTION),
            input_schema,
            tier: self.allow,
            route: Route::AsGiven,
        }
    }

    fn browse_ai(&self) -> Listing {
        let is_listed = |action: &ActionInfo, argument: &str| {
            self.set == ToolSet::Full || flat::is_in_schema(action, argument, Tier::Exec)
        };
        Listing {
            name: "browse_ai",
            description: words::AI_INTRODUCTION.to_owned(),
            input_schema: flat::schema(&ai_actions().collect::<Vec<_>>(), unprefixed, is_listed),
            tier: self.allow,
            route: Route::Ai,
        }
    }

    fn nested(&self, description: &str) -> Listing {
        Listing {
            name: "browse",
            description: description.to_owned(),
            input_schema: shape::any_action(),
            tier: self.allow,
            route: Route::AsGiven,
        }
    }

    fn of_tier(&self, tier: Tier) -> Listing {
        let (name, introduction) = match tier {
            Tier::Read => ("browse_read", words::READ_INTRODUCTION),
            Tier::Write => ("browse_write", words::WRITE_INTRODUCTION),
            Tier::Exec => ("browse_exec", words::EXEC_INTRODUCTION),
        };
        let belongs = |action: &&ActionInfo| {
            action.spec().reaches(tier) && (self.has_chat_model || action.spec().group != Group::Ai)
        };
        let actions: Vec<_> = catalog::actions().iter().copied().filter(belongs).collect();
        let is_listed = |action: &ActionInfo, argument: &str| flat::is_in_schema(action, argument, tier);
        Listing {
            name,
            description: format!("{introduction}{}", flat::signatures(&actions, tier)),
            input_schema: flat::schema(&actions, |action| action.name, is_listed),
            tier,
            route: Route::AsGiven,
        }
    }
}

impl Listing {
    /// The action for [`Tools::call`](crate::Tools::call) that a call of this tool stands for.
    pub fn action(&self, mut arguments: Map<String, Value>) -> Result<Value, Error> {
        flatten(&mut arguments)?;
        let given = arguments.get("action").filter(|given| !given.is_null());
        match self.route {
            Route::AsGiven => {}
            Route::Ai => {
                let is_meant =
                    |action: &&ActionInfo| given.is_some_and(|it| it == unprefixed(action) || it == action.name);
                let Some(action) = ai_actions().find(is_meant) else {
                    let names: Vec<_> = ai_actions().map(unprefixed).collect();
                    let message = format!("action must be one of {}", names.join(", "));
                    return Err(invalid(message).hint("other actions belong to browse"));
                };
                arguments.insert("action".to_owned(), action.name.into());
            }
            Route::Only(action) if given.is_some_and(|given| given != action) => {
                return Err(invalid(format!("{} takes no action", self.name)).hint("other actions belong to browse"));
            }
            Route::Only(action) => drop(arguments.insert("action".to_owned(), action.into())),
        }
        Ok(arguments.into())
    }

    fn add_handle(&mut self) {
        self.description = format!("{}\n{}", words::HANDLES, self.description);
        if let Some(Value::Object(properties)) = self.input_schema.get_mut("properties") {
            properties.shift_insert(properties.len().min(1), HANDLE.to_owned(), json!({"type": "string"}));
        }
    }
}

/// Moves what is in `arguments` up beside `action`.
fn flatten(call: &mut Map<String, Value>) -> Result<(), Error> {
    let refusal =
        |message: String| invalid(message).hint(r#"such as {"action":"help","arguments":"{\"topic\":\"click\"}"}"#);
    let inner = match call.shift_remove("arguments") {
        None | Some(Value::Null) => Some(Map::new()),
        Some(Value::String(text)) if text.trim().is_empty() => Some(Map::new()),
        Some(Value::Object(inner)) => Some(inner),
        Some(Value::String(text)) => crate::arguments::parse(&text).ok(),
        Some(_) => None,
    };
    for (name, value) in inner.ok_or_else(|| refusal("arguments must be an object, or one as JSON text".to_owned()))? {
        if call.get(&name).is_some_and(|outer| !outer.is_null() && *outer != value) {
            return Err(refusal(format!("{} is given twice", crate::arguments::quote(&name))));
        }
        call.insert(name, value);
    }
    // The steps of a batch take `arguments` too.
    if let Some(Value::Array(steps)) = call.get_mut("actions") {
        steps.iter_mut().filter_map(Value::as_object_mut).try_for_each(flatten)?;
    }
    Ok(())
}

fn ai_actions() -> impl Iterator<Item = &'static ActionInfo> {
    catalog::actions().iter().copied().filter(|action| action.spec().group == Group::Ai)
}

fn unprefixed(action: &ActionInfo) -> &'static str {
    action.name.trim_start_matches("ai_")
}
