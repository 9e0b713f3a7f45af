//! Takes a description apart, word by word.

use super::{BACKWARDS, Kind, MAX_TERMS, ONWARDS, PREPOSITIONS, Part, RECORDS, Target, Term};
use crate::{
    target::local::{
        counting::{self, Counting, Position},
        lexicon,
    },
    words::{Stem, Token, Vocabulary, is_in, tokens},
};

const MAX_CHARS: usize = 400;

const FUNCTION_WORDS: &str = "a to and or is are was be been has have had it i we you s so as can will would into \
    there here please up out them then when what how do does ganz der die das den dem ein eine und zum zur le la les \
    un une des du de d l et el los las y";

/// Verbs that any control could be the object of.
const PLAIN_VERBS: &str = "click press tap hit choose pick select open go goto navigate visit jump switch use see read \
    show view get take enter type fill set put tick check turn browse want need let make";

/// Nouns for a part of a page or a record in it, which the page itself seldom spells out.
const PLAIN_NOUNS: &str = "page site website section panel pane card row line item entry list table form area widget block \
    group column bar corner story article post product result record element control one thing option version screen \
    named called labelled labeled titled says saying text label side main current seite";

const NEGATIONS: &str = "not except without other than isn never neither";

impl Target {
    pub(in crate::target::local) fn parse(text: &str, vocabulary: &mut Vocabulary) -> Self {
        let text: String = text.trim().chars().take(MAX_CHARS).collect();
        let text = from_path(&text).unwrap_or(text);
        let mut tokens = tokens(&text, false);
        tokens.truncate(MAX_TERMS);
        counting::number_pages(&mut tokens);
        let stems: Vec<Stem> = tokens.iter().map(|token| vocabulary.stem(&token.text)).collect();
        let mut senses = lexicon::senses(vocabulary, &stems);

        let mut terms: Vec<Term> = Vec::new();
        let mut in_head = true;
        for (at, (token, stem)) in tokens.iter().zip(stems).enumerate() {
            let word = token.text.as_str();
            let next = tokens.get(at + 1).map_or("", |it| it.text.as_str());
            let is_quoted = is_quoted(&text, token);
            let is_capital = text.get(token.source.clone()).is_some_and(|it| it.contains(char::is_uppercase));
            let in_wording = senses.iter().any(|it| it.words.start < at && at + 1 < it.words.end);
            let is_preposition = is_in(PREPOSITIONS, word) && (word != "next" || next == "to" && at > 0);
            let has_label = terms.iter().any(|it| it.is_quoted || !matches!(it.part, Part::Function | Part::Plain));
            in_head &= !(is_preposition && has_label && !is_quoted && !in_wording && !is_capital);
            let region = senses.iter().filter(|it| it.meaning.starts_with('@') && it.words.contains(&at));
            let region = region.max_by_key(|it| it.words.len()).filter(|_| !in_head || !is_capital);
            let opens_sentence = token.source.start == 0 && is_command(&text, token);
            let is_counted = terms.last().is_some_and(|it| matches!(it.part, Part::Position(_)));
            let is_named_last = next.is_empty()
                && (is_capital && is_preposition
                    || is_in("from to", word) && terms.last().is_some_and(|it| it.is_capital));
            let part = match (counting::counting(&tokens, at, in_head), region, kind(word)) {
                // A preposition at the end is a part of a name, as in "Ship from", or all of it, as "About" is.
                _ if is_named_last => Part::Content,
                _ if word == "next"
                    && !is_quoted
                    && next == "to"
                    && tokens.get(at + 2).is_some_and(|it| it.text == "last") =>
                {
                    Part::Position(Position::FromEnd(1))
                }
                _ if is_quoted && (is_preposition || is_in(FUNCTION_WORDS, word)) => Part::Plain,
                _ if is_preposition || is_in(FUNCTION_WORDS, word) && !(is_capital && at > 0 && word == "a") => {
                    Part::Function
                }
                _ if is_quoted => Part::Content,
                // In "the second Last name field", the capital shows which word is the label's.
                (Some(_), ..) if is_capital && terms.iter().any(|it| matches!(it.part, Part::Position(_))) => {
                    Part::Content
                }
                (Some(_), ..)
                    if is_capital && at > 0 && next != "row" && is_in("first last final top middle upper", word) =>
                {
                    Part::Content
                }
                (Some(Counting::Position(position)), ..) => Part::Position(position),
                (Some(Counting::Filler), ..) => Part::Function,
                (_, Some(region), _) => Part::Region(region.meaning),
                (.., Some(kind)) if !is_capital || at + 1 == tokens.len() && at > 0 => Part::Kind(kind),
                _ if is_capital && !opens_sentence && word != "seite" => Part::Content,
                _ if is_in(PLAIN_VERBS, word) || is_in(PLAIN_NOUNS, word.strip_suffix('s').unwrap_or(word)) => {
                    Part::Plain
                }
                _ if is_in(PLAIN_NOUNS, word) || is_counted && is_in(RECORDS, word) => Part::Plain,
                _ => Part::Content,
            };
            let is_number = word.starts_with(|it: char| it.is_numeric());
            terms.push(Term {
                text: word.to_owned(),
                stem,
                part,
                in_head,
                is_literal: part == Part::Content && (is_quoted || is_number || is_capital && !opens_sentence),
                is_quoted,
                is_direction: !is_quoted
                    && at > 0
                    && (is_in(ONWARDS, word) && word != "under" || is_in(BACKWARDS, word)),
                is_capital,
                is_in_address: tokens.windows(2).skip(at.saturating_sub(1)).take(1 + at.min(1)).any(|pair| {
                    matches!(text.get(pair[0].source.end..pair[1].source.start), Some("." | "@" | "_"))
                        && pair[1].text.len() > 1
                }),
                joins_next: tokens.get(at + 1).is_some_and(|after| {
                    let has_digits = is_number || after.text.starts_with(char::is_numeric);
                    has_digits
                        && !is_in("st nd rd th", &after.text)
                        && matches!(text.get(token.source.end..after.source.start), Some("" | "-"))
                        || is_number
                            && after.text.starts_with(char::is_numeric)
                            && matches!(text.get(token.source.end..after.source.start), Some(":" | "." | "/"))
                }),
                is_negation: !is_quoted && !is_capital && is_in(NEGATIONS, word),
            });
        }
        // In "the first message", "message" names the record, so drop its meaning as a control's label.
        let part = |at: Option<usize>| Some(terms.get(at?)?.part);
        let is_record = |at: usize| {
            matches!((part(at.checked_sub(1)), part(Some(at))), (Some(Part::Position(_)), Some(Part::Plain)))
        };
        senses.retain(|sense| !is_record(sense.words.start));
        let leads_with_verb = terms.first().is_some_and(|it| it.part == Part::Content) && has_object(&text, &tokens);
        let opens_with_action =
            tokens.first().is_some_and(|first| is_command(&text, first) && !is_in(PLAIN_VERBS, &first.text));
        Self { text, terms, senses, leads_with_verb, opens_with_action }
    }
}

/// Reads a path through menus, such as "Sport > Tennis", as "Tennis in Sport".
fn from_path(text: &str) -> Option<String> {
    let (outer, label) = [" > ", " › ", " → "].iter().find_map(|mark| text.rsplit_once(mark))?;
    let is_label = label.starts_with(char::is_uppercase) && !text.contains(['"', '“']);
    is_label.then(|| format!("{label} in {outer}"))
}

/// Whether the description opens with a verb and its object, as in "archive the March invoice".
fn has_object(text: &str, tokens: &[Token]) -> bool {
    let rest = tokens.first().and_then(|first| text.get(first.source.end..)?.strip_prefix(' ')).unwrap_or("");
    let is_named = text.starts_with(char::is_lowercase) && rest.starts_with(char::is_uppercase);
    is_named || rest.starts_with(['"', '“']) || rest.starts_with("the ")
}

fn is_quoted(text: &str, token: &Token) -> bool {
    let is_mark = |it: &char| matches!(it, '"' | '“' | '”' | '„' | '`');
    let (before, after) = (text.get(..token.source.start).unwrap_or(""), text.get(token.source.end..).unwrap_or(""));
    let opened = before.rfind('\'').is_some_and(|at| at == 0 || before.get(..at).is_some_and(|it| it.ends_with(' ')));
    before.chars().filter(is_mark).count() % 2 == 1 || opened && after.contains('\'')
}

/// Whether the first word has its capital only for being first, as in "Open the menu".
fn is_command(text: &str, first: &Token) -> bool {
    let next = text.get(first.source.end..).and_then(|rest| rest.split_whitespace().next()).unwrap_or("");
    is_in("click press tap", &first.text) && !is_in("link button", next) && !next.is_empty()
        || is_in("the a an my this", next)
}

fn kind(word: &str) -> Option<Kind> {
    Some(match word {
        "link" | "hyperlink" | "anchor" | "lien" | "enlace" => Kind::Link,
        "button" | "btn" | "bouton" | "knopf" | "boton" | "schaltflache" => Kind::Button,
        "checkbox" | "tickbox" | "tick" | "untick" | "uncheck" => Kind::Checkbox,
        "radio" => Kind::Radio,
        "toggle" => Kind::Toggle,
        "tab" => Kind::Tab,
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Target {
        Target::parse(text, &mut Vocabulary::new())
    }

    #[test]
    fn positions_are_read_in_every_spelling() {
        let cases = [
            ("Edit in the third row", Some(Position::FromStart(2))),
            ("the 21st result", Some(Position::FromStart(20))),
            ("second to last item", Some(Position::FromEnd(1))),
            ("2nd from the bottom", Some(Position::FromEnd(1))),
            ("Delete in row 4", Some(Position::FromStart(3))),
            ("the meeting of June 3rd", None),
            ("\"First steps\" link", None),
            ("row 0", None),
            ("last name", None),
            ("sort by newest first", None),
            ("second Last name field", Some(Position::FromStart(1))),
            ("the bottom headline", Some(Position::FromEnd(0))),
            ("middle radio button", Some(Position::Middle)),
            ("middle name", None),
            ("Help in the top bar", None),
            ("Save in the Final bill section", None),
        ];
        for (text, position) in cases {
            assert_eq!(parse(text).position().map(|(_, it)| it), position, "{text}");
        }
    }

    #[test]
    fn the_head_ends_at_the_first_preposition() {
        let head =
            |text| parse(text).terms.iter().take_while(|it| it.in_head).map(|it| it.text.clone()).collect::<Vec<_>>();
        assert_eq!(head("the Remove button for Ada in the footer"), ["remove", "button"]);
        assert_eq!(head("Terms of Use link at the bottom"), ["terms", "of", "use", "link"]);
    }
}
