//! The sort of text that a question wants.

use super::{
    lexicon::{self, Class},
    question::Question,
    term::Part,
};

/// What a question says about the form of its answer.
pub(super) struct Wanted {
    pub form: Option<&'static Class>,
    pub person: bool,
    pub place: bool,
    pub title: bool,
    /// The words on a button or a tab.
    pub control: bool,
    pub date: bool,
    /// The name of what the page is about, as in "Job title".
    pub subject: bool,
    /// A sentence that says what something is or does.
    pub description: bool,
}

impl Wanted {
    pub(super) fn of(question: &Question) -> Self {
        let forms = [
            ("email|e mail", &lexicon::EMAIL),
            (
                "phone|telephone|fax|mobile number|helpline|hotline|cell number|number to call|number do i call",
                &lexicon::PHONE,
            ),
            ("url|domain|web address", &lexicon::WEB_ADDRESS),
            ("version|which release|what release", &lexicon::VERSION),
            ("handle", &lexicon::HANDLE),
            ("time|when|heure|uhrzeit|hora", &lexicon::TIME),
            ("number|code|id|reference|sku|coupon|numéro|número|nummer", &lexicon::CODE),
        ];
        // The words "time zone" are matched as one, and ask for no time.
        let is_wanted = |word: &str| {
            question.says(word) && question.mentions_early(word) && !question.says(&format!("{word} zone"))
        };
        let asks_which = question.starts_with("which|what") || question.says("name|title|headline");
        Self {
            form: forms.into_iter().find(|(words, _)| words.split('|').any(is_wanted)).map(|(_, class)| class),
            person: question.starts_with(lexicon::WHO)
                || question.asks_for(&lexicon::AUTHOR)
                || question.asks_for(&lexicon::PERSON),
            place: question.starts_with("where|où|wo|dónde") || question.asks_for(&lexicon::PLACE),
            control: question.says("button|tab|selected|chosen|active|current|menu|label|option|filter"),
            date: question.says("when|date|day|month|year|time|deadline|period|due"),
            subject: question.says("name|title|subject")
                && question.selection.is_none()
                && question.terms.iter().all(|it| it.part != Part::Name)
                && question.terms.iter().filter(|it| !lexicon::is_incidental(&it.written)).count() <= 2,
            description: question.starts_with("description|purpose|meaning")
                || question.starts_with("what")
                    && ["do", "for", "mean", "about"].iter().any(|it| question.ends_with(it))
                    && !question.says("stand"),
            title: question.asks_for(&lexicon::TITLE) || (question.selection.is_some() && asks_which),
        }
    }
}
