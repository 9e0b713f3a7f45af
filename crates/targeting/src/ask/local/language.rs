//! The language that a page is written in.

use whatlang::Lang;

use super::{
    evidence::{answer, quote},
    lexicon,
    lines::Source,
    question::Question,
    reading::Reading,
    term::Term,
};
use crate::ask::{
    answer::{Answer, Value},
    field::{Field, Kind},
};

const SAMPLE_BYTES: usize = 1_500;

/// Two-letter tags, each followed by the three-letter code of its language.
const TAGS: &str = "ar:ara bg:bul ca:cat cs:ces da:dan de:deu el:ell en:eng es:spa fa:pes fi:fin fr:fra he:heb hi:hin \
    hr:hrv hu:hun id:ind it:ita ja:jpn ko:kor nb:nob nl:nld no:nob pl:pol pt:por ro:ron ru:rus sk:slk sv:swe th:tha \
    tr:tur uk:ukr vi:vie zh:cmn";

/// `None` unless the question asks for the page's language, rather than for a setting called "Language".
pub(super) fn fact(reading: &Reading<'_>, question: &Question, field: &Field) -> Option<Answer> {
    let names_language = |term: &Term| Lang::all().iter().any(|it| is_called(*it, &term.written));
    let named = question.terms.iter().find(|term| names_language(term)).filter(|_| field.kind == Kind::Bool);
    let is_general = |term: &Term| {
        lexicon::LANGUAGE.has(term.stem) || lexicon::WORK.has(term.stem) || named.is_some_and(|it| it.stem == term.stem)
    };
    let is_of_page = question.says("page|article|site|website|text|content|written|post|story|document|interface|form");
    let is_setting = question.says("selected|chosen|set|field|dropdown|setting|available|option|offered");
    let is_asked = question.mentions(&lexicon::LANGUAGE) || named.is_some();
    if !is_asked || !is_of_page || is_setting || !question.essential().all(is_general) {
        return None;
    }
    let (language, evidence) = detect(reading)?;
    let value = match field.kind {
        Kind::Bool => Some(Value::Bool(is_called(language, &named?.written))),
        Kind::Text => Some(Value::Text(english_name(language).to_owned())),
        Kind::Choice => field
            .options
            .iter()
            .find(|it| is_called(language, it) || of_tag(it) == Some(language))
            .cloned()
            .map(Value::Choice),
        _ => return None,
    };
    Some(answer(value, 0.95, evidence))
}

/// Detects the page's language. The text is preferred to the `lang` attribute, which templates often leave wrong.
fn detect(reading: &Reading<'_>) -> Option<(Lang, String)> {
    let prose = || reading.lines.iter().filter(|line| line.source == Source::Prose);
    let mut sample = String::new();
    for line in prose().chain(reading.lines.iter().filter(|line| line.source == Source::Text)) {
        if sample.len() < SAMPLE_BYTES {
            sample.extend([line.text.as_str(), " "]);
        }
    }
    let detected = whatlang::detect(&sample).filter(whatlang::Info::is_reliable).map(|info| info.lang());
    let declared = of_tag(reading.language);
    let language = if prose().nth(2).is_some() { detected.or(declared) } else { declared.or(detected) }?;
    Some((language, prose().next().or(reading.lines.first()).map(|line| quote(line, 0..0)).unwrap_or_default()))
}

fn of_tag(tag: &str) -> Option<Lang> {
    let tag = tag.split(['-', '_']).next()?.to_lowercase();
    TAGS.split(' ').find_map(|pair| Lang::from_code(pair.strip_prefix(&tag)?.strip_prefix(':')?))
}

fn english_name(language: Lang) -> &'static str {
    match language {
        Lang::Cmn => "Chinese",
        Lang::Nob => "Norwegian",
        other => other.eng_name(),
    }
}

fn is_called(language: Lang, name: &str) -> bool {
    [english_name(language), language.eng_name(), language.name()]
        .iter()
        .any(|it| it.to_lowercase() == name.trim().to_lowercase())
}
