//! Pages lose nothing, repeat nothing and keep to their size.

use tabwire_snapshot::{Outline, markdown};

/// Finding a page's start takes a pass over the lines, so a long text is read in larger pages.
const MAX_PAGES: usize = 40;

pub(super) fn check(outline: &Outline, article: &str, size: usize) {
    let whole = outline.to_string();
    let max_chars = size.max(whole.len() / MAX_PAGES);
    let (mut rest, mut from) = (whole.as_str(), Some(0));
    while let Some(at) = from {
        let page = outline.page(at, max_chars);
        assert!(page.next.is_none_or(|next| next > at), "paging stands still");
        assert!(page.text.trim_start().chars().count() <= max_chars.max(1), "a page is too long");
        rest = rest.strip_prefix(&page.text).expect("a page goes on where the last one ended");
        rest = rest.strip_prefix('\n').unwrap_or(rest);
        from = page.next;
    }
    assert_eq!(rest, "", "the end is lost");

    let max_bytes = size.max(article.len() / MAX_PAGES);
    let (mut rest, mut from) = (article, Some(0));
    while let Some(at) = from {
        let (page, next) = markdown::page(article, at, max_bytes);
        assert!(next.is_none_or(|next| next > at), "paging stands still");
        assert!(page.len() <= max_bytes || page.chars().count() == 1, "a page is too long");
        rest = rest.strip_prefix(page).expect("a page goes on where the last one ended");
        from = next;
    }
    assert_eq!(rest, "", "the end is lost");
}

/// A cursor can be made up, so a page may be asked for from anywhere.
pub(crate) fn check_any_place(outline: &Outline, from: usize, size: usize) {
    let (whole, page) = (outline.to_string(), outline.page(from, size));
    assert!(whole.contains(&page.text), "a page is no part of the text: {:?}", page.text);
    assert!(page.next.is_none_or(|next| next > from), "paging stands still");

    let (text, next) = markdown::page(&whole, from, size);
    assert!(whole[..next.unwrap_or(whole.len())].ends_with(text));
    assert!(next.is_none_or(|next| next > from), "paging stands still");
}
