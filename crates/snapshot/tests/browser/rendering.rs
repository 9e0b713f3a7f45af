use insta::assert_snapshot;
use tabwire_snapshot::{RenderOptions, Tree, describe};

use crate::support::{Tab, by_id, text, text_with};

#[tokio::test]
async fn fields_show_their_names_states_and_values() {
    let tree = Tab::showing(include_str!("pages/forms.html")).await.tree().await;
    let mut options = RenderOptions::default();
    options.scope = Some(by_id(&tree, "floors").id());
    assert!(text_with(&tree, &options).ends_with(r#""29" "30""#), "a select by itself lists every option");

    let rendered = text(&tree);
    assert!(!rendered.contains("unseen"), "{rendered}");
    assert_snapshot!("forms", rendered);
}

#[tokio::test]
async fn only_what_a_person_can_see_is_rendered() {
    let rendered = text(&Tab::showing(include_str!("pages/sight.html")).await.tree().await);
    assert!(!rendered.contains("unseen"), "{rendered}");
    assert_snapshot!("sight", rendered);
}

#[tokio::test]
async fn elements_without_a_role_or_name_get_refs_and_hints() {
    assert_snapshot!("clickables", text(&Tab::showing(include_str!("pages/clickables.html")).await.tree().await));
}

#[tokio::test]
async fn controls_that_a_style_sheet_draws_are_told_apart() {
    let page = "<style>b, i { display: inline-block; width: 16px; height: 16px; cursor: pointer }</style>
        <p>Report <b class=pin></b><b class='archive is-hover'></b><b class=css-1x9f></b>
        <button><i class='step-icon ui-icon ui-icon-caret-up'></i></button>
        <div role=menu><div role=menuitem aria-haspopup=true>Export</div></div>";
    let rendered = text(&Tab::showing(page).await.tree().await);
    for line in [
        r#"@e1 class="pin" near="Report""#,
        r#"@e2 class="archive" near="Report""#,
        r#"@e3 near="Report""#,
        "@e4 icon=caret-up",
        "@e5 submenu",
    ] {
        assert!(rendered.contains(line), "{line} is not in\n{rendered}");
    }
}

#[tokio::test]
async fn a_field_in_a_form_without_text_is_known_by_its_button() {
    let page = "<div>Version 4 <form><input><input type=submit value=Get></form>
        <form><input><button>Search</button></form><form>Town <input><button>Go</button></form></div>";
    let rendered = text(&Tab::showing(page).await.tree().await);
    let hints: Vec<_> = rendered.lines().filter_map(|line| Some(line.split_once(" near=")?.1)).collect();
    assert_eq!(hints, [r#""Get""#, r#""Search""#, r#""Town""#], "{rendered}");
}

#[tokio::test]
async fn a_clickable_keeps_text_that_repeats_its_name() {
    let log = "<div>ping 10.0.0.7</div><div>no answer came from that host in time</div>".repeat(6);
    let rendered = text(&Tab::showing(&format!("<div style='cursor:pointer'>{log}</div>")).await.tree().await);
    assert_eq!(rendered.matches("ping 10.0.0.7").count(), 6, "{rendered}");
}

#[tokio::test]
async fn structure_is_kept_in_few_lines_and_can_be_narrowed() {
    let tab = Tab::showing(include_str!("pages/structure.html")).await;
    let tree = tab.tree().await;
    assert_snapshot!("structure", text(&tree));

    let mut options = RenderOptions::default();
    (options.interactive, options.urls) = (true, true);
    assert_snapshot!("interactive", text_with(&tree, &options).replace(&tab.site.url("/"), "/"));

    let mut options = RenderOptions::default();
    options.depth = Some(1);
    assert_eq!(text_with(&tree, &options), "banner … 3 lines inside\nmain … 17 lines inside");

    let mut options = RenderOptions::default();
    options.scope = tree.children(by_id(&tree, "title").id()).next();
    assert_eq!(text_with(&tree, &options), "Stock", "text is shown when the heading that it names is out of scope");
}

#[tokio::test]
async fn names_are_those_of_chromium() {
    let tab = Tab::showing(include_str!("pages/names.html")).await;
    let labels = |tree: &Tree| {
        let nodes =
            tree.ids().map(|id| tree.node(id)).filter(|node| node.is_operable() || node.states().level.is_some());
        nodes.map(|node| format!("{} {:?}", node.role(), node.name())).collect::<Vec<_>>().join("\n")
    };
    let ours = labels(&tab.tree().await);
    assert_eq!(ours, labels(&Tree::build(tab.accessibility_capture().await)));
    assert_snapshot!("names", ours);
}

#[tokio::test]
async fn the_accessibility_capture_knows_what_the_dom_does_not() {
    let tab = Tab::showing("<p id=caption>Reflected</p><input type=checkbox id=box>").await;
    tab.run("box.indeterminate = true; box.ariaLabelledByElements = [caption]").await;
    let tree = Tree::build(tab.accessibility_capture().await);
    assert_eq!(text(&tree), "Reflected\ncheckbox \"Reflected\" @e1 mixed");
}

#[tokio::test]
async fn any_element_can_be_described() {
    let tab = Tab::showing("<div id=veil>We use <b>cookies</b></div><button id=buy disabled>Buy</button>").await;
    let tree = tab.tree().await;
    assert_eq!(describe(&tree, by_id(&tree, "veil").id(), Some(4)), "div#veil @e4: We use cookies");
    assert_eq!(describe(&tree, by_id(&tree, "buy").id(), None), "button \"Buy\" disabled");
}

#[tokio::test]
async fn skipped_content_is_a_gap_until_it_has_a_layout() {
    let page = "<div style='height:9000px'></div><div style='overflow:hidden'>
        <section id=late style='content-visibility:auto;contain-intrinsic-size:auto 10px'><p style='margin-top:90px'>Late";
    let tab = Tab::showing(page).await;
    assert_eq!(tab.gaps().await.skipped_content, [by_id(&tab.tree().await, "late").key().node]);
    tab.run("late.firstChild.getBoundingClientRect()").await;
    assert_eq!(text(&tab.tree().await), "Late");
}
