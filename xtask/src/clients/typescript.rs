//! Writes the actions and settings in TypeScript.

use heck::{ToLowerCamelCase, ToUpperCamelCase};

use super::{
    NOTICE,
    description::{Action, Kind, Schema, Setting, Shape},
    quoted,
};

const CLASS_HEAD: &str = "\
/** A method for each action. It takes its main arguments by position, and then an object with any others. */
export abstract class Actions {
  protected abstract act(action: string, positionals: string[], given: unknown[]): Promise<Result>;
";

pub(super) fn actions(actions: &[Action]) -> String {
    let interface = |action: &Action| {
        let name = arguments_name(action);
        format!("export interface {name} extends Abortable {{\n{}}}\n\n", members(&action.schema, "  "))
    };
    format!(
        "// {NOTICE}\n\nimport type {{ Abortable, Result }} from './results.js';\n\n{}{CLASS_HEAD}{}}}\n",
        actions.iter().map(interface).collect::<String>(),
        actions.iter().map(method).collect::<String>(),
    )
}

fn arguments_name(action: &Action) -> String {
    format!("{}Arguments", action.name.to_upper_camel_case())
}

fn method(action: &Action) -> String {
    let (Action { name, schema, .. }, arguments) = (action, arguments_name(action));
    // An object in a position could not be told from the object of named arguments.
    let is_no_object = |of: &Schema| !of.kinds.is_empty() && !of.kinds.contains(&Kind::Object);
    let positionals: Vec<_> =
        action.positionals.iter().take_while(|it| schema.property(it).is_some_and(is_no_object)).collect();
    let form = |count: usize| {
        let placed = &positionals[..count];
        let needs_more = schema.properties.iter().any(|(it, _)| schema.requires(it) && !placed.contains(&it));
        let values: String = placed.iter().map(|it| format!("{it}: {arguments}[{}], ", quoted(it))).collect();
        let taken = placed.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" | ");
        let rest = if count == 0 { arguments.clone() } else { format!("Omit<{arguments}, {taken}>") };
        format!("[{values}options{}: {rest}]", if needs_more { "" } else { "?" })
    };
    format!(
        "\n  {}\n  {}(...given: {}): Promise<Result> {{\n    return this.act({}, [{}], given);\n  }}\n",
        comment(&schema.description),
        name.to_lower_camel_case(),
        (0..=positionals.len()).map(form).collect::<Vec<_>>().join(" | "),
        quoted(name),
        positionals.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", "),
    )
}

fn members(object: &Schema, indent: &str) -> String {
    let member = |(name, of): &(String, Schema)| {
        let help =
            if of.description.is_empty() { String::new() } else { format!("{indent}{}\n", comment(&of.description)) };
        format!("{help}{indent}{name}{}: {};\n", if object.requires(name) { "" } else { "?" }, annotation(of, indent))
    };
    object.properties.iter().map(member).collect()
}

fn annotation(schema: &Schema, indent: &str) -> String {
    if !schema.choices.is_empty() {
        return schema.choices.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" | ");
    }
    let of_kind = |kind: &Kind| match kind {
        Kind::String => "string".to_owned(),
        Kind::Integer | Kind::Number => "number".to_owned(),
        Kind::Boolean => "boolean".to_owned(),
        Kind::Array => {
            let item = schema.items.as_deref().map_or_else(|| "unknown".to_owned(), |item| annotation(item, indent));
            format!("ReadonlyArray<{item}>")
        }
        Kind::Object if schema.properties.is_empty() => "Record<string, unknown>".to_owned(),
        Kind::Object => format!("{{\n{}{indent}}}", members(schema, &format!("{indent}  "))),
    };
    let kinds: Vec<_> = schema.kinds.iter().map(of_kind).collect();
    if kinds.is_empty() { "unknown".to_owned() } else { kinds.join(" | ") }
}

pub(super) fn settings(settings: &[Setting]) -> String {
    let (mut fields, mut variables, mut flags) = (String::new(), String::new(), String::new());
    for Setting { key, flag, variable, shape, help } in settings {
        let annotation = match shape {
            Shape::Switch => "boolean",
            Shape::Number => "number",
            Shape::Word | Shape::Path | Shape::Program => "string",
            Shape::Names | Shape::Folders | Shape::Arguments | Shape::Secrets => "readonly string[]",
            Shape::Table => "Record<string, unknown>",
        };
        fields += &format!("  {}\n  {key}?: {annotation};\n", comment(&format!("{help}.")));
        match shape.repeats_flag() {
            Some(repeats) => flags += &format!("  ['{key}', {{ flag: '--{flag}', isRepeated: {repeats} }}],\n"),
            None => variables += &format!("  ['{key}', '{variable}'],\n"),
        }
    }
    format!(
        "// {NOTICE}\n\n/** The settings that a browser can be given. */\nexport interface Settings {{\n{fields}}}\n\n\
         export const VARIABLES = new Map<string, string>([\n{variables}]);\n\n\
         /** The flag of each list, and whether it is given once for each item. */\n\
         export const FLAGS = new Map<string, {{ flag: string; isRepeated: boolean }}>([\n{flags}]);\n"
    )
}

fn comment(text: &str) -> String {
    format!("/** {} */", text.replace("*/", r"*\/"))
}
