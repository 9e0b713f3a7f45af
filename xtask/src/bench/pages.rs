//! The pages that are measured on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tabwire_testkit::Site;

/// A small form that keeps count of what is done to it.
pub(super) const FORM: &str = include_str!("pages/form.html");
/// The button of the form, and of a generated page. The page then says `Saved 1 times`, and so on.
pub(super) const SAVE: &str = "button \"Save\"";
/// The field of the form.
pub(super) const NOTE: &str = "textbox \"Note";

const FRAME: &str = include_str!("pages/catalogue.html");
const WORDS: [&str; 23] = [
    "copper", "kettle", "with", "a", "walnut", "handle", "ships", "from", "the", "harbour", "café", "in", "spring",
    "and", "keeps", "water", "warm", "for", "longer", "than", "most", "glass", "pots",
];

pub(super) struct Page {
    pub name: String,
    html: Vec<u8>,
}

impl Page {
    pub(super) fn given_or_generated(files: &[PathBuf]) -> Result<Vec<Self>> {
        if files.is_empty() {
            return Ok([10_000, 3_000, 1_000].map(Self::generated).into());
        }
        let pages = files.iter().map(|file| Self::read(file)).collect::<Result<Vec<_>>>()?;
        for (index, page) in pages.iter().enumerate() {
            ensure!(pages[..index].iter().all(|other| other.name != page.name), "two pages are named {}", page.name);
        }
        Ok(pages)
    }

    fn read(file: &Path) -> Result<Self> {
        let html = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
        Ok(Self { name: file.file_stem().unwrap_or_default().to_string_lossy().into_owned(), html })
    }

    /// Prose, links, tables, fields and hidden menus: at least so many elements, and the same for the same number.
    pub(super) fn generated(elements: usize) -> Self {
        let (mut sections, mut count) = (String::new(), count_elements(FRAME));
        for number in 1.. {
            if count >= elements {
                break;
            }
            let section = section(number);
            count += count_elements(&section);
            sections += &section;
        }
        Self { name: format!("{elements} elements"), html: FRAME.replace("<!--sections-->", &sections).into() }
    }

    /// The page with more markup at its end.
    pub(super) fn with(&self, markup: &str) -> Self {
        Self { name: self.name.clone(), html: [&self.html, markup.as_bytes()].concat() }
    }

    /// Serves the page at `path`, and returns its URL.
    pub(super) fn serve(&self, site: &Site, path: &str) -> String {
        let is_utf8 = str::from_utf8(&self.html).is_ok();
        site.file(path, if is_utf8 { "text/html; charset=utf-8" } else { "text/html" }, self.html.clone())
    }
}

fn count_elements(html: &str) -> usize {
    html.split('<').skip(1).filter(|tag| tag.starts_with(|first: char| first.is_ascii_lowercase())).count()
}

fn section(number: usize) -> String {
    let words = |from: usize, count: usize| {
        let word = |index: usize| WORDS[(number * 7 + from + index * (1 + number % 22)) % WORDS.len()];
        (0..count).map(word).collect::<Vec<_>>().join(" ")
    };
    let rows: String = (1..=3)
        .map(|row| {
            let (item, name, price) = (number * 10 + row, words(row, 2), (number * 37 + row * 11) % 200);
            format!(
                "<tr><td><a href=\"/items/{item}\">{name} item{item:05}</a></td><td><span>${price}</span></td>\
                 <td><button aria-label=\"Remove item{item:05}\"><i class=\"icon-trash\"></i></button></td></tr>"
            )
        })
        .collect();
    format!(
        "<section aria-labelledby=\"title{number}\"><h2 id=\"title{number}\">Shelf{number:04}: {title}</h2>\
         <p>{lead} <a href=\"/topics/{number}\">{topic}</a> {middle} <em>{stress}</em> {rest}.</p>\
         <div class=\"card\"><div><img alt=\"{topic}\" width=\"40\" height=\"40\"></div><div><p>{middle}</p></div></div>\
         <table><tbody><tr><th>Item</th><th>Price</th><th>Action</th></tr>{rows}</tbody></table>\
         <div><label>Quantity <input type=\"number\" value=\"{number}\"></label>\
         <label><input type=\"checkbox\"> Gift</label>\
         <select aria-label=\"Size\"><option>Small</option><option>Large</option></select></div>\
         <ul class=\"menu\"><li><a href=\"/share/{number}\">Share</a></li><li><a href=\"/print/{number}\">Print</a></li></ul>\
         </section>\n",
        title = words(0, 3),
        lead = words(3, 14),
        topic = words(5, 2),
        middle = words(8, 11),
        stress = words(13, 2),
        rest = words(17, 18),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_generated_page_is_within_one_section_of_its_size() {
        let html = String::from_utf8(Page::generated(3_000).html).unwrap();
        assert!((3_000..3_000 + count_elements(&section(1))).contains(&count_elements(&html)));
        assert_eq!(count_elements("<!doctype html><p>1 < 2<br></p>"), 2);
    }

    #[test]
    fn pages_that_would_share_their_figures_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let files = ["a.html", "a.htm"].map(|name| folder.path().join(name));
        files.iter().for_each(|file| fs::write(file, "<p>Hello").unwrap());
        assert_eq!(Page::given_or_generated(&files).err().unwrap().to_string(), "two pages are named a");
    }
}
