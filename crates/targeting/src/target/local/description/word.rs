//! What one word of a description is, by the words around it.

use super::{BACKWARDS, Kind, ONWARDS, PREPOSITIONS, Part, RECORDS, Term};
use crate::{
    target::local::{
        counting::{self, Counting, Position},
        lexicon::{Meaning, Sense},
    },
    words::{Stem, Token, is_in},
};

const FUNCTION_WORDS: &str = "a to and or is are was be been has have had it i we you s so as can will would into \
    there here please up out them then when what how do does ganz der die das den dem ein eine und zum zur le la les \
    un une des du de d l et el los las y";

/// Verbs that any control could be the object of.
pub(super) const PLAIN_VERBS: &str = "click press tap hit choose pick select open go goto navigate visit jump switch use see read \
    show view get take enter type fill set put tick check turn browse want need let make";

/// Nouns for a part of a page or a record in it, which the page itself seldom spells out.
const PLAIN_NOUNS: &str = "page site website section panel pane card row line item entry list table form area widget block \
    group column bar corner story article post product result record element control one thing option version screen \
    named called labelled labeled titled says saying text label side main current seite";

const NEGATIONS: &str = "not except without other than isn never neither";

/// A word in its description.
pub(super) struct Word<'a> {
    description: &'a str,
    tokens: &'a [Token],
    at: usize,
    /// The terms that come before it.
    earlier: &'a [Term],
    senses: &'a [Sense],
    text: &'a str,
    /// The next word, or `""`.
    next: &'a str,
    is_quoted: bool,
    is_capital: bool,
}

impl<'a> Word<'a> {
    pub(super) fn new(
        description: &'a str,
        tokens: &'a [Token],
        at: usize,
        earlier: &'a [Term],
        senses: &'a [Sense],
    ) -> Self {
        let token = &tokens[at];
        Self {
            description,
            tokens,
            at,
            earlier,
            senses,
            text: &token.text,
            next: tokens.get(at + 1).map_or("", |it| &it.text),
            is_quoted: is_quoted(description, token),
            is_capital: description.get(token.source.clone()).is_some_and(|it| it.contains(char::is_uppercase)),
        }
    }

    pub(super) fn term(&self, stem: Stem) -> Term {
        let Self { text, at, is_quoted, is_capital, .. } = *self;
        let end = self.end_of_whole();
        let in_head = self.is_in_head() && end.is_none();
        let part = end.map_or_else(|| self.part(in_head), Part::Region);
        // "PR" has its capitals without being a name.
        let is_initialism = !self.written(at).contains(char::is_lowercase)
            && self.senses.iter().any(|it| it.words == (at..at + 1) && is_in("pullrequest faq", it.meaning));
        let is_name = is_capital && !self.opens_sentence() && !is_initialism;
        // "The other button" rules one out, and "other posts" does not.
        let negates = if text == "other" { !self.next.ends_with('s') } else { is_in(NEGATIONS, text) };
        let points = is_in(ONWARDS, text) && text != "under" || is_in(BACKWARDS, text);
        Term {
            text: text.to_owned(),
            stem,
            source: self.tokens[at].source.clone(),
            part,
            in_head,
            is_literal: part == Part::Content && (is_quoted || is_name || text.starts_with(char::is_numeric)),
            is_quoted,
            is_direction: points && at > 0 && !is_quoted && !matches!(part, Part::Region(_)),
            is_capital,
            is_in_address: self.joins_address(at) || at.checked_sub(1).is_some_and(|it| self.joins_address(it)),
            joins_next: self.joins_code(),
            is_negation: negates && !is_quoted && !is_capital,
        }
    }

    fn part(&self, in_head: bool) -> Part {
        let Self { text, next, at, tokens, is_quoted, is_capital, .. } = *self;
        let region = self.senses.iter().filter(|it| it.meaning.starts_with('@') && it.words.contains(&at));
        let region = region.max_by_key(|it| it.words.len()).filter(|_| !in_head || !is_capital);
        let is_position = |term: &Term| matches!(term.part, Part::Position(_));
        match (counting::counting(tokens, at, in_head), region, kind(text)) {
            _ if self.is_part_of_name() => Part::Content,
            _ if is_quoted && (self.is_preposition() || is_in(FUNCTION_WORDS, text)) => Part::Plain,
            _ if is_quoted => Part::Content,
            _ if self.stands_for_record() => Part::Plain,
            _ if let Some(kind) = self.kind_in_phrase() => Part::Kind(kind),
            _ if text == "next" && next == "to" && tokens.get(at + 2).is_some_and(|it| it.text == "last") => {
                Part::Position(Position::FromEnd(1))
            }
            _ if self.is_preposition() || is_in(FUNCTION_WORDS, text) && !(is_capital && at > 0 && text == "a") => {
                Part::Function
            }
            // In "the second Last name field", the capital shows which word is the label's.
            (Some(_), ..) if is_capital && self.earlier.iter().any(is_position) => Part::Content,
            (Some(_), ..)
                if is_capital && at > 0 && next != "row" && is_in("first last final top middle upper", text) =>
            {
                Part::Content
            }
            (Some(Counting::Position(position)), ..) => Part::Position(position),
            (Some(Counting::Filler), ..) => Part::Function,
            (_, Some(region), _) => Part::Region(region.meaning),
            (.., Some(kind)) if !is_capital || next.is_empty() && at > 0 => Part::Kind(kind),
            _ if is_capital && !self.opens_sentence() && text != "seite" => Part::Content,
            _ if is_in(PLAIN_VERBS, text) || is_in(PLAIN_NOUNS, text.strip_suffix('s').unwrap_or(text)) => Part::Plain,
            _ if is_in(PLAIN_NOUNS, text) || self.earlier.last().is_some_and(is_position) && is_in(RECORDS, text) => {
                Part::Plain
            }
            _ => Part::Content,
        }
    }

    /// A word as the description spells it, or `""`.
    fn written(&self, at: usize) -> &str {
        self.tokens.get(at).and_then(|it| self.description.get(it.source.clone())).unwrap_or_default()
    }

    /// What stands between a word and the next, if there is one.
    fn gap_after(&self, at: usize) -> Option<&str> {
        self.description.get(self.tokens.get(at)?.source.end..self.tokens.get(at + 1)?.source.start)
    }

    /// All that comes before a word.
    fn ahead_of(&self, at: usize) -> &str {
        self.tokens.get(at).and_then(|it| self.description.get(..it.source.start)).unwrap_or_default()
    }

    fn follows(&self, words: &str) -> bool {
        self.earlier.last().is_some_and(|it| is_in(words, &it.text))
    }

    fn is_preposition(&self) -> bool {
        is_in(PREPOSITIONS, self.text) && (self.text != "next" || self.next == "to" && self.at > 0)
    }

    fn opens_sentence(&self) -> bool {
        self.ahead_of(self.at).is_empty() && is_command(self.description, &self.tokens[self.at])
    }

    /// The head ends at the first preposition after a label.
    fn is_in_head(&self) -> bool {
        let has_label = self.earlier.iter().any(|it| it.is_quoted || !matches!(it.part, Part::Function | Part::Plain));
        let in_wording = self.senses.iter().any(|it| it.words.start < self.at && self.at + 1 < it.words.end);
        // In "sort by price", the label comes after the preposition.
        let is_sorting = self.text == "by" && self.follows("sort order");
        let ends_head =
            self.is_preposition() && has_label && !(is_sorting || in_wording || self.is_quoted || self.is_capital);
        self.earlier.last().is_none_or(|it| it.in_head) && !ends_head
    }

    /// Whether a preposition is a part of a name, as in "Ship from" and "the About Us page".
    fn is_part_of_name(&self) -> bool {
        let follows_capital = self.earlier.last().is_some_and(|it| it.is_capital);
        let opens_name = !follows_capital
            && !self.ahead_of(self.at).is_empty()
            && self.written(self.at + 1).starts_with(char::is_uppercase);
        self.is_capital && self.is_preposition() && (self.next.is_empty() || opens_name)
            || self.next.is_empty() && is_in("from to", self.text) && follows_capital
    }

    /// In "the issue about exports", the noun stands for a record, and is no label.
    fn stands_for_record(&self) -> bool {
        is_in(RECORDS, self.text)
            && (!self.is_capital && is_in("about titled called named mentioning", self.next)
                || is_in("from by with whose that where", self.next) && self.ahead_of(self.at).ends_with("the "))
    }

    /// The kind of control that a word names only in this place, as in "SMS switch" and "column header".
    fn kind_in_phrase(&self) -> Option<Kind> {
        match self.text {
            "switch" if self.at > 0 && !self.is_capital && (self.next.is_empty() || is_in(PREPOSITIONS, self.next)) => {
                Some(Kind::Toggle)
            }
            "header" | "heading" | "head" if self.follows("column table") => Some(Kind::Column),
            _ => None,
        }
    }

    /// "Below the article" and "above the table" say at which end of the page a control is.
    fn end_of_whole(&self) -> Option<Meaning> {
        let end =
            if is_in(ONWARDS, self.text) { Some("@bottom") } else { is_in(BACKWARDS, self.text).then_some("@top") };
        let ends_description = self.at > 0 && self.at + 2 == self.tokens.len();
        end.filter(|_| {
            ends_description
                && !self.is_quoted
                && is_in("article story post table list form results grid text", self.next)
        })
    }

    /// Whether a word and the next are parts of a file name, an address or a path.
    fn joins_address(&self, at: usize) -> bool {
        let is_joined = match self.gap_after(at) {
            Some("/") => self.ahead_of(at).ends_with('/'),
            gap => matches!(gap, Some("." | "@" | "_")),
        };
        is_joined && self.tokens.get(at + 1).is_some_and(|it| it.text.len() > 1)
    }

    /// Whether it and the next word are one code, as in "4P", "114-7730" and "2.1".
    fn joins_code(&self) -> bool {
        let [is_number, is_next_number] = [self.text, self.next].map(|it| it.starts_with(char::is_numeric));
        // In "the 2nd row" and "the 40-day request", the number stands by itself.
        let stands_alone = is_in("st nd rd th", self.next) || !is_next_number && self.next.len() > 2;
        match self.gap_after(self.at) {
            Some("" | "-") => (is_number || is_next_number) && !stands_alone,
            Some(":" | "." | "/") => is_number && is_next_number,
            _ => false,
        }
    }
}

fn is_quoted(text: &str, token: &Token) -> bool {
    let is_mark = |it: &char| matches!(it, '"' | '“' | '”' | '„' | '`');
    let (before, after) = (text.get(..token.source.start).unwrap_or(""), text.get(token.source.end..).unwrap_or(""));
    let opened = before.rfind('\'').is_some_and(|at| at == 0 || before.get(..at).is_some_and(|it| it.ends_with(' ')));
    before.chars().filter(is_mark).count() % 2 == 1 || opened && after.contains('\'')
}

/// Whether the first word has its capital only for being first, as in "Open the menu".
pub(super) fn is_command(text: &str, first: &Token) -> bool {
    let next = text.get(first.source.end..).and_then(|rest| rest.split_whitespace().next()).unwrap_or("");
    is_in("click press tap", &first.text) && !is_in("link button", next) && !next.is_empty()
        || is_in("the a an my this", next)
}

fn kind(word: &str) -> Option<Kind> {
    Some(match word {
        "link" | "hyperlink" | "anchor" | "lien" | "enlace" => Kind::Link,
        "button" | "btn" | "bouton" | "knopf" | "boton" | "schaltflache" => Kind::Button,
        "checkbox" | "tickbox" | "tick" | "untick" | "uncheck" | "casilla" | "kontrollkastchen" => Kind::Checkbox,
        "radio" => Kind::Radio,
        "toggle" => Kind::Toggle,
        "tab" | "onglet" | "reiter" | "pestana" => Kind::Tab,
        "field" | "box" | "input" | "textbox" | "textarea" | "searchbox" | "feld" | "champ" | "campo" => Kind::Field,
        "dropdown" | "picker" | "selector" | "combobox" | "listbox" | "chooser" => Kind::Dropdown,
        "menu" => Kind::Menu,
        "icon" | "symbol" | "glyph" => Kind::Icon,
        "image" | "thumbnail" => Kind::Picture,
        "slider" => Kind::Slider,
        "heading" | "headline" | "title" => Kind::Heading,
        _ => return None,
    })
}
