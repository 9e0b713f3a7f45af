//! What a page draws rather than writes: canvases, SVG, icons, spans and PDFs.

use serde_json::json;

use crate::harness::{Agent, assert_has, assert_lacks, text};

const CANVAS: &str = "<canvas id=sheet width=400 height=120></canvas>
    <script>const pen = sheet.getContext('2d'); pen.font = '16px monospace';
    sheet.ondblclick = event => log.push([Math.floor(event.offsetY / 30), Math.floor(event.offsetX / 150)]);
    const rows = [['Fruit', 'Kilos'], ['Plum', '8'], ['Pear', '8']];
    rows.forEach((row, y) => row.forEach((cell, x) => pen.fillText(cell, 10 + x * 150, 20 + y * 30)))</script>";

#[test]
fn text_on_a_canvas_is_read_as_it_stands_now_and_can_be_clicked() {
    let agent = Agent::on(CANVAS);
    assert_eq!(agent.snapshot(), "canvas\n Fruit | Kilos\n Plum | 8\n Pear | 8");
    agent.ok(json!({"action": "click", "selector": "text=Pear", "clickCount": 2}));
    assert_eq!(agent.log(), json!([[2, 0]]));
    agent.click_fails("ambiguous_selector", "text=8");
    assert_has(&agent.ok(json!({"action": "snapshot", "boxes": true}))["text"], "\n Kilos box=168,");

    // One row is cleared, one is painted over by a path, and one text has the colour of its background.
    agent.js("pen.clearRect(0, 30, 400, 30); pen.fillText('Fig', 10, 50); pen.fillStyle = '#fff';
        pen.roundRect(0, 60, 400, 60, 2); pen.fill(); pen.fillText('unseen', 10, 110)");
    assert_eq!(agent.snapshot(), "canvas\n Fruit | Kilos\n Fig");
}

#[test]
fn a_blank_cell_of_a_drawn_grid_keeps_its_place() {
    let agent = Agent::new();
    // With rules the heads are on the left of their cells and the values on the right, so that the two never overlap.
    for has_rules in [false, true] {
        agent.open(&format!(
            "<canvas id=sheet width=600 height=120></canvas><script>const pen = sheet.getContext('2d'); pen.font = '14px serif';
            [['', 'Town', 'Note', 'Rain'], ['1', 'Oslo', '', '57'], ['2', '', '', '8']].forEach((row, y) => row.forEach((cell, x) => {{
              const isRight = {has_rules} && y > 0;
              pen.textAlign = isRight ? 'right' : 'left';
              pen.fillText(cell, x * 150 + (isRight ? 140 : 10), 20 + y * 30);
              if ({has_rules}) pen.fillRect(x * 150, 0, 1, 120);
            }}))</script>"
        ));
        assert_eq!(agent.snapshot(), "canvas\n | Town | Note | Rain\n 1 | Oslo | | 57\n 2 | | | 8", "{has_rules}");
    }
}

#[test]
fn glyphs_that_come_from_an_atlas_are_joined_into_lines() {
    let agent = Agent::on(
        "<canvas id=term width=400 height=60></canvas><script>
        const [cell, atlas] = [0, 0].map(() => new OffscreenCanvas(400, 20).getContext('2d', {willReadFrequently: true}));
        cell.font = '16px monospace';
        const step = cell.measureText('m').width;
        [...'ls: no file_a.txt'].forEach((glyph, at) => {
          cell.save(); cell.globalCompositeOperation = 'copy'; cell.fillStyle = '#0000'; cell.fillRect(0, 0, 20, 20);
          cell.restore(); cell.fillText(glyph, 0, 14);
          atlas.putImageData(cell.getImageData(0, 0, 12, 20), at * 20, 0);
          term.getContext('2d').drawImage(atlas.canvas, at * 20, 0, 12, 20, at * step, 10, 12, 20);
        })</script>",
    );
    assert_eq!(agent.snapshot(), "canvas\n ls: no file_a.txt");
}

#[test]
fn fallback_content_stands_for_a_canvas_and_a_cell_is_found_by_its_row() {
    let table =
        "<table aria-rowcount=90><tr><th>Fruit<th>Kilos<tr><td>Plum<td>8<tr><td>Pear<td id=pears>8</table></canvas>";
    let agent = Agent::on(&CANVAS.replace("</canvas>", table));
    assert_eq!(agent.snapshot(), "canvas\n table partial total=89\n  Fruit | Kilos\n  Plum | 8\n  Pear | 8");
    agent.ok(json!({"action": "click", "selector": "#pears", "clickCount": 2}));
    assert_eq!(agent.log(), json!([[2, 1]]));
    agent.open("<canvas width=200 height=200>Your browser is too old</canvas>");
    assert_eq!(agent.snapshot(), "canvas");
}

#[test]
fn a_change_of_pixels_alone_is_no_lack_of_effect() {
    let agent = Agent::on(
        "<style>button:hover { background: pink }</style><canvas id=pad></canvas><p id=lamp style='height: 9px'></p>
        <button onclick='pad.getContext(`2d`).fillRect(0, 0, 9, 9)'>Draw</button>
        <button onclick='lamp.style.background = `gold`'>Light</button><button onclick='lamp.dataset.seen = 1'>Idle</button>",
    );
    for (button, said) in [("text=Draw", "a canvas was redrawn"), ("text=Light", "looks different")] {
        let result = agent.click(button);
        assert_has(&result["notes"], said);
        assert_lacks(&result, "noEffect");
    }
    assert_eq!(agent.click("text=Idle")["noEffect"], true);
}

#[test]
fn a_diagram_has_its_words_and_marks_and_its_strokes_take_clicks() {
    let agent = Agent::on(
        "<svg width=500 height=300 role=group aria-label=Routes onclick='log.push(event.target.id)'>
        <line id=ferry role=button aria-label=Ferry x1=20 y1=20 x2=20 y2=200 stroke=navy stroke-width=3 />
        <path id=rail role=button aria-label=Rail d='M60 20 Q 400 20 400 280' fill=none stroke=red stroke-width=3 />
        <rect role=graphics-symbol aria-label='May: 14 trips' x=440 y=20 width=20 height=90 />
        <g><rect id=port x=80 y=150 width=90 height=40 /><text x=90 y=175 fill=white pointer-events=none>Bergen</text></g></svg>
        <svg width=90 height=30><title>Key</title><text y=20>Night line</text></svg>",
    );
    for selector in ["button \"Ferry\"", "button \"Rail\"", "text=Bergen"] {
        agent.click(selector);
    }
    assert_eq!(agent.log(), json!(["ferry", "rail", "port"]));
    for action in ["snapshot", "read"] {
        let result = agent.ok(json!({"action": action}));
        for words in ["May: 14 trips", "Bergen", "Night line"] {
            assert_has(&result["text"], words);
        }
    }
}

#[test]
fn the_lines_of_an_svg_text_stay_apart_and_definitions_are_left_out() {
    let agent = Agent::on(
        "<svg><defs><text y=20>unseen</text></defs><text y=20><tspan x=0>Seats</tspan><tspan x=0 dy=20>12</tspan></text></svg>
        <canvas id=pad></canvas><script>Object.assign(pad.getContext('2d'), {fillStyle: 'white'}).fillText('unseen', 9, 20)</script>",
    );
    assert_eq!(agent.snapshot(), "Seats\n12\ncanvas");
}

#[test]
fn a_terminal_gets_the_text_once_and_no_shortcuts() {
    let agent = Agent::on(
        "<div class=terminal style='height: 200px'>$ <textarea style='position: absolute; opacity: 0; width: 2px'
        onkeydown='event.preventDefault(); log.push(event.key)'></textarea></div>",
    );
    agent.ok(json!({"action": "read"}));
    agent.fill("textarea", "ls");
    agent.fails("invalid_arguments", json!({"action": "fill", "selector": "textarea", "value": "a\nb"}));
    assert_eq!(agent.log(), json!(["l", "s"]));
}

#[test]
fn cells_stay_in_their_columns_and_keep_what_only_a_label_says() {
    let agent = Agent::on(
        "<table><tr><th rowspan=2>Day<th colspan=2>Bus<th>Tram<tr><th>Out<th>Back<th>Both
        <tr><td rowspan=2>Monday<td>7<td aria-label=Cancelled>✗<td rowspan=2>9<tr><td>8<td aria-label=unseen><b></b></table>",
    );
    let rows = "table\n Day | Bus | | Tram\n Day | Out | Back | Both\n Monday | 7 | Cancelled | 9\n Monday | 8 | | 9";
    assert_eq!(agent.snapshot(), rows);
    assert_has(&agent.ok(json!({"action": "read"}))["text"], "| Monday | 7 | Cancelled | 9 |");
}

#[test]
fn names_come_from_alternative_content_and_from_a_file_inputs_title() {
    let agent = Agent::on(
        r#"<style>button::after { content: "\2715" / "Close \"Tips\"" }</style><button></button><input type=file title=Payslip>"#,
    );
    assert_eq!(agent.snapshot(), "button \"Close \\\"Tips\\\"\" @e1\nbutton \"Payslip\" @e2 type=file");
}

#[test]
fn a_pdf_in_the_tab_is_read_and_asked() {
    let agent = Agent::on(
        "<h1>Invoice for Søren</h1><table style='width: 500px'><tr><td>Total due<td>41.50</table><p>Entries<p style='color: white'>unseen
        <table style='width: 500px'><tr><td>Item<td>Debit<td>Credit<tr><td>Pay<td><td>900</table>
        <p style='break-before: page'>Terms: pay within thirty days.",
    );
    let printed = agent.ok(json!({"action": "pdf"}));
    let url = agent.site.file("/bill", "application/pdf", std::fs::read(text(&printed["path"])).unwrap());
    agent.ok(json!({"action": "open", "url": url}));
    let expected = "## Page 1\n\nInvoice for Søren\n\nTotal due | 41.50\n\nEntries\n\nItem | Debit | Credit\nPay |  | 900\n\n## Page 2\n\nTerms: pay within thirty days.";
    assert_eq!(agent.ok(json!({"action": "read"}))["text"], expected);
    let ask = json!({"action": "ask", "fields": {"total": {"type": "number", "instructions": "Total due"}}});
    assert_eq!(agent.ok(ask)["answers"]["total"]["value"], 41.5);

    agent.open("<button onclick='fetch(`/bill`).then(it => it.blob()).then(it => window.open(window.URL.createObjectURL(it)))'>View</button>");
    let saved = agent.ok(json!({"action": "download", "selector": "button", "path": "copy.pdf"}));
    assert_eq!(saved["bytes"], printed["bytes"]);
    assert_eq!(agent.ok(json!({"action": "read", "tabId": saved["newTabs"][0]["id"]}))["text"], expected);

    agent.ok(json!({"action": "open", "url": agent.site.file("/torn", "application/pdf", "%PDF-1.7 torn")}));
    agent.fails("unsupported", json!({"action": "read"}));
}
