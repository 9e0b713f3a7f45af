//! Files that go to a drop zone, a folder input or a File System Access picker.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Agent, text};

fn agent_on(body: &str) -> Agent {
    let agent = Agent::on(body);
    fs::create_dir_all(agent.folder().join("trip/day1")).unwrap();
    fs::write(agent.folder().join("trip/day1/route.txt"), "north").unwrap();
    agent
}

fn upload(selector: &str, path: &str) -> Value {
    json!({"action": "upload", "selector": selector, "paths": [path], "timeoutMs": 5000})
}

const FILE: &str = "trip/day1/route.txt";

#[test]
fn a_drop_counts_only_where_the_page_takes_the_files() {
    let agent = agent_on(
        "<p id=zone>Put them here</p><p>Elsewhere</p><script>ondragover = ondrop = event => event.preventDefault();
        zone.ondrop = event => log.push(event.dataTransfer.items[0].webkitGetAsEntry().name)</script>",
    );
    agent.ok(upload("#zone", FILE));
    agent.ok(upload("#zone", "trip"));
    agent.fails("not_editable", upload("text=Elsewhere", FILE));
    assert_eq!(agent.log(), json!(["route.txt", "trip"]));
}

#[test]
fn a_folder_goes_only_to_a_folder_input_and_never_with_a_hidden_file() {
    let agent = agent_on(
        "<input id=many type=file webkitdirectory onchange='log.push(this.files[0].webkitRelativePath)'><input id=one type=file>",
    );
    agent.fails("invalid_arguments", upload("#many", FILE));
    agent.fails("invalid_arguments", upload("#one", "trip"));
    agent.ok(upload("#many", "trip"));
    fs::write(agent.folder().join("trip/day1/.env"), "KEY=1").unwrap();
    agent.fails("path_refused", upload("#many", "trip"));
    assert_eq!(agent.log(), json!([FILE]));
}

#[test]
fn the_pickers_take_uploads_and_give_downloads() {
    let agent = agent_on(
        "<button id=file>Open</button><button id=folder>Open all</button><button id=save>Save</button><script>
        file.onclick = async () => log.push(await (await (await showOpenFilePicker())[0].getFile()).text());
        folder.onclick = async () => {
          const day = await (await showDirectoryPicker()).getDirectoryHandle('day1');
          for await (const name of day.keys()) log.push(name);
        };
        save.onclick = async () => {
          const stream = await (await showSaveFilePicker({suggestedName: 'plan.txt'})).createWritable();
          await stream.write('go west now');
          await stream.write({type: 'write', position: 3, data: 'east'});
          await stream.truncate(7);
          await stream.close();
        }</script>",
    );
    agent.ok(upload("#file", FILE));
    assert_eq!(agent.log_of(1), json!(["north"]));
    agent.ok(upload("#folder", "trip"));
    assert_eq!(agent.log_of(2)[1], "route.txt");
    let saved = agent.ok(json!({"action": "download", "selector": "#save"}));
    assert!(text(&saved["path"]).ends_with("plan.txt"), "{saved}");
    assert_eq!(fs::read_to_string(text(&saved["path"])).unwrap(), "go east");
}
