//! When a row shows another record, and when it does not.

use crate::page::Page;

const ITEM: &str = "<li>$1 <button>Open</button></li>";
const TABLE: &str = "<tr><td>$1</td><td>$2</td><td><button>Open</button></td></tr>";
const CARD: &str = "<div><h3>$1</h3><p>$2</p><div><button>Open</button></div></div>";
const BUTTON: &str = "<button>$1</button>";
const DELETE: &str = "<div><span>$1</span><button>Delete</button></div>";

/// Draws one row for each of the records, which are set apart by `;` and their fields by `|`.
fn list(template: &str, records: &str) -> String {
    let row = |record: &str| {
        let fill = |row: String, (at, field)| row.replace(&format!("${at}"), field);
        (1..).zip(record.split('|')).fold(template.to_owned(), fill)
    };
    format!("<main>{}</main><button>Elsewhere</button>", records.split(';').map(row).collect::<String>())
}

/// What becomes of the rows' refs when the list is redrawn, after an action on the ref at an index.
#[track_caller]
fn check(template: &str, before: &str, after: &str, acted_on: Option<usize>, expected: &str) {
    let mut page = Page::new(&list(template, before));
    let refs = page.refs();
    page.show(&list(template, after), acted_on.map(|at| refs[at]).as_slice());
    assert_eq!(page.fates(&refs), format!("{expected}L"), "{template}: {before} → {after}");
}

#[test]
fn a_row_with_another_record_is_stale() {
    for template in [ITEM, TABLE, CARD, DELETE] {
        check(template, "Ada|Oslo;Grace|Rome", "Alan|Oslo;Grace|Rome", None, "RL");
        check(template, "Ada|Oslo;Grace|Rome", "Grace|Rome;Ada|Oslo", None, "RR");
        check(template, "Ada|Oslo;Grace|Rome", "Alan|Oslo", None, "RG");
        check(template, "Order 7|Paid;Order 8|Paid", "Order 27|Paid;Order 8|Paid", None, "RL");
        check(template, "Ticket 7|Paid;Ticket 3|Paid", "Ticket 8|Paid;Ticket 3|Paid", None, "RL");
        check(template, "1001|Paid;1002|Paid", "1003|Paid;1002|Paid", None, "RL");
        check(template, "Ada|Oslo", "Grace|Rome;Ada|Oslo", None, "R");
    }
    check(TABLE, "1|Ada;2|Grace", "1|Alan;2|Edsger", None, "RR");
    check(TABLE, "Rank 1|Ada;Rank 2|Grace", "Rank 1|Grace;Rank 2|Ada", None, "RR");
    check(TABLE, "Acme|INV-1001;Initech|INV-1002", "Acme|INV-1101;Initech|INV-1002", None, "RL");
    check(TABLE, "09:00|;10:00|", "14:00|;15:00|", None, "RR");
    check("<li data-id='$1'>Untitled <button>Open</button></li>", "1;2", "3;2", None, "RL");
    check("<li><a href='$1'>Untitled</a><button>Open</button></li>", "1;2", "3;2", None, "GRLL");
}

#[test]
fn rows_that_differ_only_after_hundreds_of_texts_are_told_apart() {
    let long = format!("<tr>{}<td>$1</td><td><button>Open</button></td></tr>", "<td>yes</td>".repeat(500));
    check(&long, "Ada;Grace", "Alan;Grace", None, "RL");
    check(&long, "Ada;Grace", "Ada;Grace", None, "LL");
}

#[test]
fn the_panel_around_the_main_content_is_no_row() {
    let panels = |text| {
        let panel = |content: &str| format!("<div class='panel'>{content}<button>Close</button></div>");
        format!("<div>{}{}</div>", panel(&format!("<div><main>{text}</main></div>")), panel("<div><p>Files</p></div>"))
    };
    let mut page = Page::new(&panels("Launcher"));
    let refs = page.refs();
    page.show(&panels("Privacy policy"), &[]);
    assert_eq!(page.fates(&refs), "LL");
}

#[test]
fn recycled_controls_are_stale() {
    check(BUTTON, "Void invoice 1001;Void invoice 1002", "Void invoice 1101;Void invoice 1102", None, "RR");
    check(BUTTON, "Void invoice 1001;Void invoice 1002", "Void invoice 1003;Void invoice 1002", None, "RL");
    check(BUTTON, "Row 1;Row 2;Row 3", "Row 2;Row 3;Row 4", None, "RRR");
    check(BUTTON, "Ada;Grace;Alan", "Edsger;Barbara;Donald", None, "RRR");
    check(BUTTON, "Ada;Grace;Alan", "Edsger", None, "RGG");
    check(BUTTON, "Call Ada;Call Grace", "Call Alan;Call Grace", None, "RL");
    check("<div onclick=''><b>$1</b><p>$2</p></div>", "Ada|Hello;Grace|Lunch", "Alan|Notes;Grace|Lunch", None, "RL");
    check("<button top='$2'>$1</button>", "Ada|10;Grace|30;Alan|50", "Edsger|70;Grace|30;Alan|50", None, "RLL");
}

#[test]
fn details_may_change() {
    for template in [TABLE, CARD] {
        check(template, "Backup|Running;Import|Queued", "Backup|Done;Import|Running", None, "LL");
        check(template, "Running|Backup;Queued|Import", "Done|Backup;Running|Import", None, "LL");
        check(template, "Ada|vor 3 Minuten;Bo|gerade eben", "Ada|vor 9 Minuten;Bo|vor 6 Minuten", None, "LL");
        check(template, "59秒前|山田;3分前|佐藤", "1分前|山田;4分前|佐藤", Some(1), "LL");
        check(template, "Ada|0:58;Bo|12:00:01", "Ada|1:03;Bo|12:00:06", None, "LL");
        check(template, "Job 1|Running;Job 2|Queued", "Job 1|Done;Job 2|Running", None, "LL");
        check(template, "just now|Ada;3 min ago|Grace", "3 min ago|Ada;6 min ago|Grace", None, "LL");
        check(template, "1 vote|Ada;12 votes|Grace", "2 votes|Ada;13 votes|Grace", None, "LL");
    }
    check(ITEM, "Ada wrote 3 min ago;Bo wrote 5 min ago", "Ada wrote 4 min ago;Bo wrote an hour ago", None, "LL");
    check(ITEM, "Inbox (3);Spam", "Inbox (4);Spam (1)", None, "LL");
    check("<li key='$2'>$1. $2 <button>Open</button></li>", "1|Ada;2|Grace;3|Alan", "1|Grace;2|Alan", None, "GLL");
}

#[test]
fn labels_may_move_on() {
    for template in [BUTTON, "<li><button>$1</button></li>"] {
        check(template, "Play;Mute", "Pause;Unmute", None, "LL");
        check(template, "Follow;Follow", "Following;Following", None, "LL");
        check(template, "Likes 3;Shares 7", "Likes 4;Shares 8", None, "LL");
        check(template, "Dark theme;Show details", "Light theme;Hide details", Some(0), "LL");
    }
    check(BUTTON, "Dark theme;Show details", "Light theme;Hide details", None, "LL");
    check(BUTTON, "Abspielen;Teilen", "Anhalten;Teilen", None, "LL");
    check(BUTTON, "Score 120;Lives 3", "Score 480;Lives 1", None, "LL");
    check(BUTTON, "Back;Next", "Back;Finish", Some(1), "LL");
    check("<li>$1 <button>$2</button></li>", "Ada|Folgen;Bo|Gefolgt", "Ada|Gefolgt;Bo|Folgen", None, "LL");
}

#[test]
fn forms_and_sections_are_not_lists_of_records() {
    let group = "<div class='field'><label>$1 <input></label><p>$2</p></div>";
    check(group, "Email|;Phone|", "Email|Enter an address;Phone|Enter a number", None, "LL");
    check(group, "Line 1|Too short;Line 2|Too long", "Line 1|;Line 2|", None, "LL");
    let dropdown = "<div class='field'><div role='combobox' tabindex='0'>$1</div></div>";
    check(dropdown, "Small;Red", "Large;Blue", None, "LL");
    let section = "<div><p>$1</p><button>$2</button></div>";
    check(section, "Hello guest|Account;No items|Checkout", "Hello Ada|Account;Two pears|Checkout", None, "LL");
}

#[test]
fn an_action_may_change_its_own_row() {
    check(ITEM, "Sketch;Notes", "Final report;Notes", Some(0), "LL");
    check(ITEM, "Sketch;Notes", "Final report;Notes", Some(1), "RL");
    let editable = "<li><span>$1</span><input value='$2'></li>";
    check(editable, "Ada|Ada;Bo|Bo", "Grace|Grace;Bo|Bo", Some(0), "LL");
    // A list that moves as a whole was not edited.
    check(ITEM, "Ada;Grace", "Alan;Edsger", Some(0), "RR");
    check(TABLE, "Ada|Oslo;Grace|Rome", "Alan|Bern;Grace|Rome", Some(0), "RL");
}

#[test]
fn a_row_that_takes_over_from_a_deleted_one_is_stale() {
    for template in [ITEM, DELETE, BUTTON] {
        check(template, "Apples;Bread;Cheese", "Bread;Cheese", Some(0), "RRG");
        check(template, "Apples;Bread", "Bread", Some(0), "RG");
    }
    check(DELETE, "Apples;Bread", "Apples;Cheese", Some(1), "LR");
    check(DELETE, "Milk;Milk", "Milk", Some(0), "RG");
    let guest = "<div><label>Guest $1 <input value='$2'></label><button>Drop</button></div>";
    check(guest, "1|Ada;2|Grace", "1|Grace", Some(1), "RRGG");
    check("<div><input value='$1'><button>Drop</button></div>", "Ada;Grace", "Grace", Some(1), "RRGG");
}

#[test]
fn a_late_change_is_excused_until_the_next_action_elsewhere() {
    for (moves_on, after, expected) in [
        (false, "Skizze|fertig;Notiz|offen", "LLL"),
        (true, "Skizze|fertig;Notiz|offen", "RLL"),
        (false, "Bericht|offen;Notiz|offen", "RLL"),
        (false, "Notiz|offen", "RGL"),
        (false, "Ada|offen;Grace|offen", "RRL"),
    ] {
        let before = list(TABLE, "Skizze|offen;Notiz|offen");
        let mut page = Page::new(&before);
        let refs = page.refs();
        page.show(&before, &refs[..1]);
        page.show(&before, if moves_on { &refs[2..] } else { &[] });
        page.show(&list(TABLE, after), &[]);
        assert_eq!(page.fates(&refs), expected, "{after}");
    }
}

#[test]
fn a_list_that_shrank_to_one_row_is_still_a_list() {
    for template in [DELETE, "<button>Void invoice $1</button>"] {
        let mut page = Page::new(&list(template, "1001;1002"));
        let refs = page.refs();
        page.show(&list(template, "1001"), &[]);
        assert_eq!(page.fates(&refs), "LGL");
        page.show(&list(template, "2077"), &[]);
        assert_eq!(page.fates(&refs), "RGL");
    }
}

#[test]
fn a_hidden_row_is_judged_when_it_is_back() {
    let template = "<li $2>$1 <button>Open</button></li>";
    let mut page = Page::new(&list(template, "Ada|;Grace|"));
    let refs = page.refs();
    page.show(&list(template, "Ada|hidden='';Alan|hidden=''"), &[]);
    assert_eq!(page.fates(&refs), "LLL");
    page.show(&list(template, "Ada|;Alan|"), &[]);
    assert_eq!(page.fates(&refs), "LRL");
}

#[test]
fn a_list_inside_a_row_does_not_name_that_row() {
    let column = "<div><ul>$1</ul><button>Add card</button></div>";
    let card = |name: &str| format!("<li key='{name}'>{name} <button>Open</button></li>");
    let before = format!("{}{};{}", card("Plan"), card("Build"), card("Ship"));
    let after = format!("{};{}{}", card("Build"), card("Plan"), card("Ship"));
    check(column, &before, &after, None, "GLLLL");
}

#[test]
fn any_cell_tells_in_any_language() {
    for template in [TABLE, CARD, "<div><span>$1</span> <span>$2</span><button>削除</button></div>"] {
        for (first, old, new) in [
            ("Ada", "Byron", "Yonath"),
            ("山田", "太郎", "花子"),
            ("Иван", "Петров", "Сидоров"),
            ("Acme", "120,00 €", "121,00 €"),
            ("Acme", "7", "8"),
            ("Acme", "2024-03-01", "2024-03-02"),
            ("Zahnarzt", "09:00", "09:30"),
        ] {
            check(template, &format!("{first}|{old};Bo|x"), &format!("{first}|{new};Bo|x"), None, "RL");
        }
        check(template, "Ada|Bo;Cy|Di", "Bo|Ada;Cy|Di", None, "RL");
        check(template, "Acme|Paid;Initech|Paid", "Acme|Overdue", None, "RG");
        check(template, "Acme|;Initech|", "Acme|Ltd;Initech|", Some(2), "RL");
    }
    check("<li>$1 <button>$2</button></li>", "Ada|Byron;Bo|Kay", "Ada|Yonath;Bo|Kay", None, "RL");
    check("<li><button>$1</button></li>", "Grace Hopper;Bo Kay", "Grace Kelly;Bo Kay", None, "RL");
    check("<li>$1 <input value='$2'></li>", "Ada|Byron;Bo|Kay", "Ada|Yonath;Bo|Kay", None, "RL");
    let verb_last = "<div><p>$1 $2</p><button>$1 löschen</button></div>";
    check(verb_last, "Ada|Byron;Bo|Kay", "Ada|Yonath;Bo|Kay", None, "RL");
    let wide = format!("<tr>{}<td>$1</td><td><button>Open</button></td></tr>", "<td>same</td>".repeat(100));
    check(&wide, "Ada;Bo", "Cy;Bo", None, "RL");
}

#[test]
fn markup_and_a_time_element_change_no_record() {
    check(TABLE, "Ada Byron|1002;Bo|7", "<mark>Ad</mark>a <b>Byron</b>|10<mark>02</mark>;Bo|7", Some(2), "LL");
    let dated = "<li>$1 <time datetime='$2'>$3</time><button>Open</button></li>";
    check(dated, "Ada|2030-01-01|sasa hivi", "Ada|2030-01-01|dakika 9 zilizopita", Some(1), "L");
    check(dated, "Ada|2030-01-01|hivi karibuni", "Ada|2030-01-02|hivi karibuni", None, "R");
}

#[test]
fn an_action_in_what_a_row_opened_is_an_action_on_that_row() {
    for (template, before, after) in [
        (TABLE, "Ada|Oslo;Bo|Rome", "Ada|Bern;Bo|Rome"),
        ("<div onclick=''>$1</div>", "Choose size;Choose colour", "Large;Choose colour"),
    ] {
        let mut page = Page::new(&list(template, before));
        let refs = page.refs();
        page.show(&format!("{}<aside><button>Apply</button></aside>", list(template, before)), &refs[..1]);
        let apply = page.refs()[3];
        page.show(&list(template, after), &[apply]);
        assert_eq!(page.fates(&refs), "LLL", "{after}");
    }
}

#[test]
fn a_removal_is_told_by_the_list_when_its_word_is_unknown() {
    let template = "<tr><td>$1</td><td>$2</td><td><button>Futa</button></td></tr>";
    check(template, "Ada|Byron;Ada|Yonath", "Ada|Yonath", Some(0), "RG");
    check(template, "Ada|Oslo;Bo|Rome", "Bo|Rome;Cy|Bern", Some(0), "RR");
    check(template, "Ada|Oslo;Bo|Rome", "Ada|Oslo;Cy|Bern", Some(1), "LR");
    check(template, "Milk|1;Milk|1", "Milk|1", Some(0), "RG");
}

#[test]
fn the_parts_of_a_page_are_no_rows_although_they_are_built_alike() {
    let shell = |roles: [&str; 2], title| {
        let [top, bottom] = roles;
        format!(
            "<div class='panel' role='{top}'><p>{title}</p><button>Help</button></div>
            <div class='panel' role='{bottom}'><p>Ready</p><button>Help</button></div>"
        )
    };
    for (roles, fates) in [(["banner", "contentinfo"], "LL"), (["banner", "banner"], "RL")] {
        let mut page = Page::new(&shell(roles, "Untitled"));
        let refs = page.refs();
        page.show(&shell(roles, "Rainfall"), &[]);
        assert_eq!(page.fates(&refs), fates, "{roles:?}");
    }
}
