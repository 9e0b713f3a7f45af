//! Writes the actions and settings in Python.

use heck::ToSnakeCase;

use super::{
    NOTICE,
    description::{Action, Kind, Schema, Setting, Shape},
    quoted,
};

const ACTIONS_HEAD: &str = r#"from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Generic, Literal, TypeVar

from ._settings import StrPath

R = TypeVar("R")


class Actions(ABC, Generic[R]):
    """A method for each action. `R` is its result, or a coroutine that gives it."""

    @abstractmethod
    def call(self, action: Mapping[str, object]) -> R: ...

    def _act(self, action: dict[str, object]) -> R:
        return self.call({name: value for name, value in action.items() if value is not None})
"#;

const SETTINGS_HEAD: &str = r#"import os
from collections.abc import Mapping, Sequence
from typing import TypeAlias, TypedDict

StrPath: TypeAlias = str | os.PathLike[str]


class Settings(TypedDict, total=False):
    """The settings that a browser can be given."""

"#;

pub(super) fn actions(actions: &[Action]) -> String {
    format!("# {NOTICE}\n\n{ACTIONS_HEAD}{}", actions.iter().map(method).collect::<String>())
}

fn method(Action { name, positionals, schema }: &Action) -> String {
    let parameter = |argument: &str, of: &Schema, is_required: bool| {
        let is_file = matches!(argument, "path" | "paths");
        let annotation = if is_file { annotation(of).replace("str", "StrPath") } else { annotation(of) };
        format!("{}: {annotation}{}", identifier(argument), if is_required { "" } else { " | None = None" })
    };
    let mut parameters = vec!["self".to_owned()];
    // Python allows no required parameter after an optional one, so the program reports those that are missing.
    let mut all_required = true;
    for (argument, of) in positionals.iter().filter_map(|argument| Some((argument, schema.property(argument)?))) {
        all_required &= schema.requires(argument);
        parameters.push(parameter(argument, of, all_required));
    }
    let mut named = schema.properties.iter().filter(|(argument, _)| !positionals.contains(argument)).peekable();
    parameters.extend(named.peek().map(|_| "*".to_owned()));
    parameters.extend(named.map(|(argument, of)| parameter(argument, of, schema.requires(argument))));

    let (mut help, mut fields) = (schema.description.clone(), format!("\"action\": {}", quoted(name)));
    if !schema.properties.is_empty() {
        help += "\n\n        Args:";
    }
    for (argument, of) in &schema.properties {
        help += &format!("\n            {}: {}", identifier(argument), of.description);
        fields += &format!(", {}: {}", quoted(argument), identifier(argument));
    }
    format!(
        "\n    def {name}(\n        {},\n    ) -> R:\n        {}\n        return self._act({{{fields}}})\n",
        parameters.join(",\n        "),
        docstring(&format!("{help}\n        ")),
    )
}

fn annotation(schema: &Schema) -> String {
    if !schema.choices.is_empty() {
        return format!("Literal[{}]", schema.choices.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", "));
    }
    let of_kind = |kind: &Kind| match kind {
        Kind::String => "str".to_owned(),
        Kind::Integer => "int".to_owned(),
        Kind::Number => "float".to_owned(),
        Kind::Boolean => "bool".to_owned(),
        Kind::Array => format!("Sequence[{}]", schema.items.as_deref().map_or_else(|| "object".to_owned(), annotation)),
        Kind::Object => "Mapping[str, object]".to_owned(),
    };
    let kinds: Vec<_> = schema.kinds.iter().map(of_kind).collect();
    if kinds.is_empty() { "object".to_owned() } else { kinds.join(" | ") }
}

pub(super) fn settings(settings: &[Setting]) -> String {
    let (mut fields, mut variables, mut flags) = (String::new(), String::new(), String::new());
    for Setting { key, flag, variable, shape, help } in settings {
        let annotation = match shape {
            Shape::Switch => "bool",
            Shape::Number => "float",
            Shape::Word => "str",
            Shape::Path | Shape::Program => "StrPath",
            Shape::Folders => "Sequence[StrPath]",
            Shape::Names | Shape::Arguments | Shape::Secrets => "Sequence[str]",
            Shape::Table => "Mapping[str, object]",
        };
        let name = identifier(key);
        fields += &format!("    {name}: {annotation}\n    {}\n", docstring(&format!("{help}.")));
        match shape.repeats_flag() {
            Some(true) => flags += &format!("    \"{name}\": (\"--{flag}\", True),\n"),
            Some(false) => flags += &format!("    \"{name}\": (\"--{flag}\", False),\n"),
            None => variables += &format!("    \"{name}\": \"{variable}\",\n"),
        }
    }
    format!(
        "# {NOTICE}\n\n{SETTINGS_HEAD}{fields}\n\nVARIABLES = {{\n{variables}}}\n\n\
         # The flag of each list, and whether it is given once for each item.\nFLAGS = {{\n{flags}}}\n"
    )
}

fn identifier(name: &str) -> String {
    let is_keyword = ["as", "class", "for", "from", "if", "in", "is", "not", "with"].contains(&name);
    name.to_snake_case() + if is_keyword { "_" } else { "" }
}

fn docstring(text: &str) -> String {
    format!("\"\"\"{}\"\"\"", text.replace('\\', r"\\").replace("\"\"", r#""\""#))
}
