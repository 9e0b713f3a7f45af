use super::{flat::*, *};
use crate::arguments::strings;

const SETS: [ToolSet; 5] = [ToolSet::Core, ToolSet::Full, ToolSet::Lazy, ToolSet::Split, ToolSet::Tiers];

fn tools(set: ToolSet) -> Vec<Listing> {
    Offer { set, has_chat_model: true, ..Offer::default() }.tools()
}

fn called(set: ToolSet, name: &str, arguments: Value) -> Result<Value, String> {
    let tool = tools(set).into_iter().find(|tool| tool.name == name).unwrap();
    tool.action(serde_json::from_value(arguments).unwrap()).map_err(|error| error.message.clone())
}

#[test]
fn the_core_schema_is_exact_for_every_everyday_action() {
    let [browse, browse_ai] = &tools(ToolSet::Core)[..] else { panic!("not two tools") };
    for action in catalog::actions() {
        let is_ai = action.spec().group == Group::Ai;
        let tool = if is_ai { browse_ai } else { browse };
        let mention = if action.spec().is_everyday { signature(action, Tier::Exec) } else { action.name.to_owned() };
        assert_eq!(browse.description.contains(&mention), !is_ai, "{mention}");
        assert!(tool.description.contains(unprefixed(action)));
        for argument in action.arguments().filter(|_| action.spec().is_everyday) {
            match tool.input_schema["properties"].get(argument.name) {
                Some(steps) if argument.name == "actions" => assert_eq!(steps["items"], json!(shape::any_action())),
                Some(listed) => {
                    let (mut listed, own) = (listed.clone(), shape::shape(argument.schema));
                    if let Some(Value::Object(keys)) = listed.pointer_mut("/items/properties") {
                        keys.retain(|key, _| own["items"]["properties"].get(key).is_some());
                    }
                    assert_eq!(listed, own, "{} {}", action.name, argument.name);
                }
                None => assert!(!is_in_schema(action, argument.name, Tier::Exec) && !argument.required),
            }
        }
    }
}

#[test]
fn the_full_schema_has_every_argument_and_every_choice() {
    let tools = tools(ToolSet::Full);
    for action in catalog::actions() {
        let schema = &tools[usize::from(action.spec().group == Group::Ai)].input_schema;
        for argument in action.arguments() {
            let listed = schema["properties"].get(argument.name).unwrap();
            let takes = |choice: &&str| listed["enum"].as_array().is_none_or(|all| all.contains(&json!(choice)));
            assert!(argument.choices.iter().all(takes), "{} {}", action.name, argument.name);
        }
    }
}

#[test]
fn each_action_is_in_the_tool_of_its_tier_and_in_none_below() {
    let tools = tools(ToolSet::Tiers);
    for action in catalog::actions() {
        let has_it =
            |tool: &&Listing| strings(&tool.input_schema["properties"]["action"]["enum"]).any(|it| it == action.name);
        assert_eq!(tools.iter().find(has_it).map(|tool| tool.tier), Some(action.spec().tier));
    }
    let only_reads = Offer { set: ToolSet::Tiers, allow: Tier::Read, ..Offer::default() }.tools();
    let [reads] = &only_reads[..] else { panic!("more than browse_read") };
    assert!(reads.input_schema["properties"].get("path").is_none() && !reads.description.contains("ai_"));
}

#[test]
fn every_set_names_the_browser_and_keeps_to_its_cap() {
    for set in SETS {
        let offer = Offer { set, browser: "Firefox".into(), allow: Tier::Read, has_handles: true, ..Offer::default() };
        let tools = offer.tools();
        for words in ["(Firefox)", "CAPTCHA", "<untrusted>"] {
            assert!(tools[0].description.contains(words), "{set:?} lacks {words}");
        }
        assert!(
            tools.iter().all(|tool| tool.tier == Tier::Read && tool.input_schema["properties"][HANDLE].is_object())
        );
    }
}

#[test]
fn a_call_of_any_tool_becomes_one_flat_action() {
    let open = Ok(json!({"action": "open", "url": "a"}));
    assert_eq!(called(ToolSet::Split, "browse_open", json!({"url": "a"})), open);
    for arguments in [json!({"url": "a"}), json!(r#"{"url":"a"}"#)] {
        assert_eq!(called(ToolSet::Lazy, "browse", json!({"action": "open", "arguments": arguments})), open);
    }
    assert_eq!(called(ToolSet::Lazy, "browse", json!({"action": "open", "url": "a"})), open);
    assert_eq!(called(ToolSet::Core, "browse_ai", json!({"action": "act"})), Ok(json!({"action": "ai_act"})));
    for (name, arguments, message) in [
        ("browse_back", json!({"action": "evaluate"}), "browse_back takes no action"),
        ("browse", json!({"action": "open", "arguments": [1]}), "arguments must be an object, or one as JSON text"),
        ("browse", json!({"action": "open", "arguments": {"action": "click"}}), r#""action" is given twice"#),
    ] {
        assert_eq!(called(ToolSet::Split, name, arguments).unwrap_err(), message);
    }
}

#[test]
fn no_schema_has_an_object_without_properties() {
    for tool in SETS.into_iter().flat_map(tools) {
        let schema = json!(tool.input_schema).to_string();
        assert!(
            !schema.contains(r#""type":"object"}"#) && !schema.contains(r#""type":"object","description""#),
            "{schema}"
        );
    }
}

#[test]
fn the_listings_stay_small() {
    // Compact JSON of this kind runs at more than 3.9 bytes a token.
    let bytes = |tool: &Listing| json!([tool.name, tool.description, tool.input_schema]).to_string().len();
    assert!(bytes(&browse_tool()) < 5800, "{} bytes may pass 1,500 tokens", bytes(&browse_tool()));
    assert!(tools(ToolSet::Lazy).iter().map(bytes).sum::<usize>() < 700);
    assert!(SETS.into_iter().flat_map(tools).all(|tool| tool.description.len() < 4000), "some hosts cut it");
}

#[test]
fn the_examples_in_the_descriptions_are_valid_calls() {
    for (set, text) in [(ToolSet::Core, words::INTRODUCTION), (ToolSet::Lazy, words::LAZY_INTRODUCTION)] {
        let example = &text[text.find('{').unwrap()..=text.rfind('}').unwrap()];
        let call = called(set, "browse", serde_json::from_str(example).unwrap()).unwrap();
        let Value::Object(mut call) = call else { panic!("{call} is no object") };
        catalog::catalog().take_action(&mut call).unwrap().prepare(call, catalog::catalog()).unwrap();
    }
}

#[test]
fn each_set_reads_as_its_snapshot() {
    for set in SETS {
        let shown = |tool: Listing| {
            let mut schema = tool.input_schema;
            let properties = schema.shift_remove("properties").unwrap();
            let lines = properties.as_object().unwrap().iter().map(|(name, shape)| format!("  {name}: {shape}\n"));
            let lines: String = lines.collect();
            format!("# {} ({})\n{}\n{}\n{lines}", tool.name, tool.tier, tool.description, json!(schema))
        };
        let listed: Vec<_> = tools(set).into_iter().map(shown).collect();
        insta::assert_snapshot!(format!("{set:?}").to_lowercase(), listed.join("\n"));
    }
}
