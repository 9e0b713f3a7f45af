//! Reads the browser's own accessibility nodes.

use std::collections::HashMap;

use tabwire_cdp_wire::protocol::accessibility::{AxNode, AxPropertyName, AxValue};

use crate::analysis::Reported;
use crate::{Role, Toggle};

/// Collects the browser's reports by backend node id. Ignored nodes are skipped, because `aria-hidden` elements are
/// still visible to a person.
pub(super) fn read(nodes: &[AxNode]) -> HashMap<i64, Reported> {
    let heard = nodes.iter().filter(|node| !node.ignored);
    heard.filter_map(|node| Some((node.backend_dom_node_id?, report(node)))).collect()
}

fn text(value: &AxValue) -> Option<String> {
    let value = value.value.as_ref()?;
    Some(value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn report(node: &AxNode) -> Reported {
    // Keep our own role if the browser's is `generic` or specific to Chromium, such as `DisclosureTriangle`.
    let role =
        node.role.as_ref().and_then(text).and_then(|role| Role::parse(&role)).filter(|role| *role != Role::Generic);
    let (name, value) = (node.name.as_ref().and_then(text), node.value.as_ref().and_then(text));
    let mut reported = Reported { role, name, value, ..Reported::default() };
    for property in node.properties.iter().flatten() {
        let value = text(&property.value).unwrap_or_default();
        let is_true = value == "true";
        let toggle = Some(if value == "mixed" {
            Toggle::Mixed
        } else if is_true {
            Toggle::On
        } else {
            Toggle::Off
        });
        let states = &mut reported.states;
        match property.name {
            AxPropertyName::Checked => states.checked = toggle,
            AxPropertyName::Pressed => states.pressed = toggle,
            AxPropertyName::Expanded => states.expanded = Some(is_true),
            AxPropertyName::Selected => states.selected = is_true,
            AxPropertyName::Disabled => states.disabled = is_true,
            AxPropertyName::Required => states.required = is_true,
            AxPropertyName::Readonly => states.readonly = is_true,
            AxPropertyName::Invalid => states.invalid = value != "false",
            AxPropertyName::Multiselectable => states.multiple = is_true,
            AxPropertyName::Level => states.level = value.parse().ok(),
            AxPropertyName::Modal => reported.modal = is_true,
            _ => {}
        }
    }
    reported
}
