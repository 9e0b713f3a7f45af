//! Reads what a control near a list says that it does.

use tabwire_snapshot::{Node, icon_name};

use crate::census::{is_among, is_called};

const PAGE: &str = "page pages seite página pagina sida side strona stránka sivu sayfa страница страницу";
const NEXT: &str = "next older weiter nächste suivant suivante siguiente próxima próximo seguinte successiva successivo \
    avanti volgende nästa næste neste seuraava następna další sonraki далее следующая вперед вперёд 次へ 次 다음 下一页 下一頁";
const NEXT_PAGE: &str = "次のページ 次ページ 下一页 下一頁";
const PREVIOUS: &str = "previous prev newer zurück vorherige précédent précédente anterior precedente vorige föregående \
    forrige edellinen poprzednia předchozí önceki назад предыдущая 前へ 前 前のページ 이전 上一页 上一頁";
const FIRST: &str = "first erste première premier primera primeira prima eerste första первая 最初 처음 首页";
const MORE: &str =
    "more mehr weitere plus más mais altri meer fler więcej ещё еще больше もっと見る さらに表示 加载更多 更多 더보기";
const SHOW: &str = "show load view see display laden anzeigen afficher voir charger ver cargar mostrar carregar carica mostra \
    toon visa pokaż показать загрузить もっと見る さらに表示 加载更多 더보기";
/// Words that a label may have without meaning anything else.
const FILLERS: &str = "go to the zur zu a la à de results entries posts items rows records";
/// Parameters and path segments that choose a page.
const PAGE_PARAMETERS: &str =
    "p pg page paged pagenum pageno pagenumber pageindex seite pagina offset start skip from cursor after";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Next,
    /// An arrow alone. Of several, the one with the lower rank is more likely to lead one page on.
    Arrow(u8),
    Previous,
    First,
    More,
    Number(usize),
}

pub(super) struct Label {
    pub kind: Kind,
    /// The label alone shows that the control belongs to a list, as "Next page" and "Load more" do.
    pub is_plain: bool,
}

pub(super) fn label_of(control: Node<'_>) -> Option<Label> {
    let shown = || control.tree().visible_text(control.id(), 60);
    let texts = [control.name().to_owned(), shown(), control.filled("title").unwrap_or_default().to_owned()];
    let has_words = texts.iter().any(|text| text.contains(char::is_alphanumeric));
    let worded = texts.iter().filter(|text| text.len() <= 60).filter_map(|text| read(text));
    let unworded =
        || by_sign(control, texts.iter().map(|text| text.trim()).find(|text| !text.is_empty()).unwrap_or_default());
    worded.min_by_key(|label| !label.is_plain).or_else(|| unworded().filter(|_| !has_words))
}

fn read(text: &str) -> Option<Label> {
    let text = text.to_lowercase();
    let all: Vec<_> = text.split(|sign: char| !sign.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let has = |list: &str| all.iter().any(|word| is_among(list, word));
    let is_number = |word: &str| word.bytes().all(|byte| byte.is_ascii_digit());
    let own: Vec<_> = all.iter().copied().filter(|word| !is_among(PAGE, word) && !is_among(FILLERS, word)).collect();
    let label = |kind| Some(Label { kind, is_plain: has(PAGE) || has(NEXT_PAGE) });
    match own[..] {
        [word] if is_number(word) => label(Kind::Number(word.parse().ok()?)),
        ["current", word] | [word, "current"] if is_number(word) => label(Kind::Number(word.parse().ok()?)),
        [word] | [word, _]
            if (is_among(NEXT, word) || is_among(NEXT_PAGE, word)) && own[1..].iter().all(|it| is_number(it)) =>
        {
            label(Kind::Next)
        }
        [word] if is_among(PREVIOUS, word) => label(Kind::Previous),
        [word] if is_among(FIRST, word) => label(Kind::First),
        // "Show more options" and "More actions" give no rows.
        _ if has(MORE) && !has("options filters actions details info information settings about") && own.len() <= 4 => {
            let is_plain = has(SHOW) || has("results");
            (is_plain || own.len() == 1).then_some(Label { kind: Kind::More, is_plain })
        }
        _ => None,
    }
}

fn by_sign(control: Node<'_>, sign: &str) -> Option<Label> {
    let icon = icon_name(control).unwrap_or_default().to_lowercase();
    let is_double = ["double", "angles", "chevrons", "skip", "last", "first"].iter().any(|word| icon.contains(word));
    let is_named = |words| {
        [Some(control), control.parent().filter(|it| it.tag() == "li")]
            .into_iter()
            .flatten()
            .any(|it| is_called(it, words))
    };
    let kind = match sign {
        _ if is_named("last jump") => return None,
        _ if is_named("next") => Kind::Arrow(0),
        _ if is_named("prev previous") => Kind::Previous,
        "›" | ">" | "→" | "❯" | "▶" => Kind::Arrow(1),
        "»" | ">>" => Kind::Arrow(2),
        "‹" | "<" | "←" | "❮" | "◀" | "«" | "<<" => Kind::Previous,
        _ if (icon.contains("right") || icon.contains("next")) && !is_double => Kind::Arrow(1),
        _ if icon.contains("left") || icon.contains("prev") => Kind::Previous,
        _ => return None,
    };
    Some(Label { kind, is_plain: false })
}

/// Whether the link leads to the address of its own document, with only another page chosen.
pub(super) fn links_to_a_page(control: Node<'_>) -> bool {
    let Some(href) = control.href() else { return false };
    let split = |address: &'_ str| {
        let address = address.split('#').next().unwrap_or_default().to_lowercase();
        let (path, query) = address.split_once('?').unwrap_or((&address, ""));
        (path.trim_end_matches('/').to_owned(), query.to_owned())
    };
    let ((path, query), (own_path, _)) = (split(href), split(&control.tree().document(control.id()).url));
    let is_paging = |pair: &str| {
        let name = pair.split('=').next().unwrap_or_default().replace(['_', '-'], "");
        is_among(PAGE_PARAMETERS, &name) || (name.ends_with("page") && !name.ends_with("perpage"))
    };
    // A site's front page may have a name for its later pages.
    let is_front_page = own_path.splitn(4, '/').count() <= 3;
    let is_same_path = own_path.ends_with(path.trim_start_matches("./")) || is_front_page;
    let stem = path.trim_end_matches(".html").trim_end_matches(|digit: char| digit.is_ascii_digit());
    let is_page_path = stem.len() < path.len() && stem.trim_end_matches(['/', '-', '_']).ends_with("page");
    (is_same_path && query.split('&').any(is_paging)) || is_page_path
}
