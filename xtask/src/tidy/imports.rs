//! Finds the modules of its own crate that a source file names.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The segments of a path from the crate's root.
pub(super) type ModulePath = Vec<String>;

/// Every path in `source` that starts with `crate` or `super`, made absolute. `module` is the file's own path.
pub(super) fn of(source: TokenStream, module: &[String]) -> Vec<ModulePath> {
    let tokens: Vec<_> = source.into_iter().collect();
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        match (&tokens[..index], token) {
            ([.., TokenTree::Ident(keyword), TokenTree::Ident(name)], TokenTree::Group(body)) if keyword == "mod" => {
                found.extend(of(body.stream(), &[module, &[name.to_string()]].concat()));
            }
            // The braces of a `use` were read with the path before them.
            ([.., first, second], TokenTree::Group(_)) if is_colon(first) && is_colon(second) => {}
            (_, TokenTree::Group(group)) => found.extend(of(group.stream(), module)),
            ([.., first, second], _) if is_colon(first) && is_colon(second) => {}
            (_, TokenTree::Ident(start)) if start == "crate" || start == "super" => {
                found.extend(expand(&tokens[index..], module.to_vec()));
            }
            _ => {}
        }
    }
    found
}

/// Follows a path, which may fork in braces, from `base`.
fn expand(tokens: &[TokenTree], mut base: ModulePath) -> Vec<ModulePath> {
    match tokens.first() {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
            let inner: Vec<_> = group.stream().into_iter().collect();
            let branches = inner.split(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ','));
            let branches = branches.filter(|branch| !branch.is_empty());
            return branches.flat_map(|branch| expand(branch, base.clone())).collect();
        }
        Some(TokenTree::Ident(name)) if name == "crate" => base.clear(),
        Some(TokenTree::Ident(name)) if name == "super" => _ = base.pop(),
        Some(TokenTree::Ident(name)) if name != "self" => base.push(name.to_string()),
        _ => {}
    }
    match tokens {
        [_, first, second, rest @ ..] if is_colon(first) && is_colon(second) => expand(rest, base),
        _ => vec![base],
    }
}

fn is_colon(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(mark) if mark.as_char() == ':')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_in_uses_code_macros_and_inner_modules() {
        let source = r#"
            use crate::{a::{self, B}, c as d};
            /// See [`crate::doc`].
            fn f(g: super::super::e::F) { println!("crate::text {}", crate::g::h::<u8>()); }
            mod tests { use super::super::i::*; }"#;
        let found = of(source.parse().unwrap(), &["top".into(), "file".into()]);
        let found: Vec<_> = found.iter().map(|path| path.join("::")).collect();
        assert_eq!(found, ["a", "a::B", "c", "e::F", "g::h", "top::i"]);
    }
}
