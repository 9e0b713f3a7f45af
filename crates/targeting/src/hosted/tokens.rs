//! Keeps text within a model's input limit without the model's tokenizer.

/// A character's cost in thirds of a token. It errs high, since some services silently truncate an overlong input.
fn cost(c: char) -> usize {
    match c {
        'a'..='z' | ' ' => 1,
        'A'..='Z' => 2,
        _ => 3 * (c.len_utf8() - 1).max(1),
    }
}

/// A deliberately high estimate of a text's tokens: a third of a token for a lower-case letter, and one for a digit.
pub fn estimate_tokens(text: &str) -> usize {
    text.chars().map(cost).sum::<usize>().div_ceil(3)
}

/// The start of `text` that [`estimate_tokens`] puts at `tokens` or fewer.
///
/// It ends with a whole line, so that no value is cut in half, unless that would drop most of it.
pub fn fit_tokens(text: &str, tokens: usize) -> &str {
    let mut spent = 0;
    let over = text.char_indices().find(|(_, c)| {
        spent += cost(*c);
        spent > tokens.saturating_mul(3)
    });
    let Some((end, _)) = over else { return text };
    let head = &text[..end];
    let whole_lines = head.rfind('\n').filter(|at| *at >= end / 2);
    &head[..whole_lines.or_else(|| head.rfind(' ').filter(|at| *at >= end / 2)).unwrap_or(end)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_text_fits_and_splits_no_value() {
        let text = "total 1234\nprice 5678 net\n";
        assert_eq!(fit_tokens(text, estimate_tokens(text)), text);
        assert_eq!(fit_tokens(text, 11), "total 1234");
        assert_eq!(fit_tokens("the total is 123456", 8), "the total is");
        for tokens in 0..12 {
            assert!(estimate_tokens(fit_tokens("日本語🙂é abc", tokens)) <= tokens);
        }
    }
}
