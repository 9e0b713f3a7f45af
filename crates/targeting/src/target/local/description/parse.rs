//! Takes a description apart, word by word.

use super::{
    MAX_TERMS, Part, RECORDS, Target, Term,
    word::{PLAIN_VERBS, Word, is_command},
};
use crate::{
    target::local::{counting, lexicon},
    words::{Stem, Token, Vocabulary, is_in, tokens},
};

const MAX_CHARS: usize = 400;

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
        for (at, stem) in stems.into_iter().enumerate() {
            terms.push(Word::new(&text, &tokens, at, &terms, &senses).term(stem));
        }
        // In "the first message", "message" names the record, so drop its meaning as a control's label.
        let part = |at: Option<usize>| Some(terms.get(at?)?.part);
        let is_record = |at: usize| {
            part(Some(at)) == Some(Part::Plain)
                && (matches!(part(at.checked_sub(1)), Some(Part::Position(_))) || is_in(RECORDS, &terms[at].text))
        };
        senses.retain(|sense| !is_record(sense.words.start));
        let leads_with_verb = terms.first().is_some_and(|it| it.part == Part::Content) && has_object(&text, &tokens);
        let opens_with_action =
            tokens.first().is_some_and(|first| is_command(&text, first) && !is_in(PLAIN_VERBS, &first.text));
        let target = Self { text, terms, senses, leads_with_verb, opens_with_action, step: None };
        Self { step: target.find_step(), ..target }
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

#[cfg(test)]
mod tests {
    use super::{counting::Position, *};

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
