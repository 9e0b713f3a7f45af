//! Edits TOML, and keeps the lines that an edit does not concern.

use tabwire_engine::Result;
use toml_edit::{DocumentMut, InlineTable, Item, Table};

use super::line_end;

/// Applies `change` to the TOML in `text`. Comment lines are kept, even when the key below them is removed.
pub(crate) fn edit(text: &str, change: impl FnOnce(&mut Item) -> Result<(), String>) -> Result<String, String> {
    let plain = text.replace("\r\n", "\n");
    // The parser's own report would quote the line, which may hold an API key.
    let mut document: DocumentMut = plain.parse().map_err(|error: toml_edit::TomlError| {
        let line = error.span().map_or(0, |span| plain.bytes().take(span.start).filter(|byte| *byte == b'\n').count());
        format!("it is not TOML: line {}: {}", line + 1, error.message())
    })?;
    let (before, was_empty) = (document.to_string(), document.is_empty());
    change(document.as_item_mut())?;
    let mut after = document.to_string();
    if after == before {
        return Ok(text.to_owned());
    }
    if was_empty {
        // In a file that had only comments, keep those comments at the top.
        document.set_trailing("");
        after = before.lines().chain(document.to_string().lines()).flat_map(|line| [line, "\n"]).collect();
    }
    // `toml_edit` drops carriage returns and regroups dotted keys, so unchanged lines are taken from the original text.
    let spliced = splice(text, &before, &after);
    let meaning = |text: &str| text.replace("\r\n", "\n").parse::<::toml::Table>().ok();
    let wanted = meaning(&after).ok_or("the change would not leave it valid")?;
    let regrouped = || splice(&before.replace('\n', line_end(text)), &before, &after);
    let is_right = |text: &String| meaning(text).as_ref() == Some(&wanted);
    Ok([spliced, regrouped()].into_iter().find(is_right).unwrap_or_else(|| after.replace('\n', line_end(text))))
}

/// Changes `text` at the lines where `after` differs from `before`.
fn splice(text: &str, before: &str, after: &str) -> String {
    let (before, after): (Vec<_>, Vec<_>) = (before.lines().collect(), after.lines().collect());
    let head = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
    let tail = before[head..].iter().rev().zip(after[head..].iter().rev()).take_while(|(old, new)| old == new).count();
    let (replaced, new) = (head..before.len() - tail, &after[head..after.len() - tail]);
    let is_orphan =
        |line: &&str| line.trim_start().starts_with('#') && !new.contains(&line.trim_end_matches(['\r', '\n']));
    let old = || text.split_inclusive('\n');
    let orphans = old().take(replaced.end).skip(head).filter(is_orphan);
    let lines = old().take(head).chain(orphans).chain(new.iter().copied()).chain(old().skip(replaced.end));
    let end = line_end(text);
    let spliced: String = lines.flat_map(|line| [line, if line.ends_with('\n') { "" } else { end }]).collect();
    if text.is_empty() || text.ends_with('\n') { spliced } else { spliced.trim_end_matches(['\r', '\n']).to_owned() }
}

/// Replaces the value at `path`, or adds it with the tables that lead to it.
pub(crate) fn put(parent: &mut Item, path: &[&str], value: &::toml::Value) -> Result<(), String> {
    let Some((name, rest)) = path.split_first() else { return Ok(()) };
    let is_inline = parent.is_inline_table();
    let table = parent.as_table_like_mut().ok_or_else(|| format!("what should hold {name} is not a table"))?;
    let wants_table = !rest.is_empty() || value.is_table();
    let can_be_reused = |old: &Item| old.is_value() || (wants_table && old.is_table());
    if rest.is_empty() && !table.get(name).is_none_or(can_be_reused) {
        table.remove(name);
    }
    let slot = table.entry(name).or_insert_with(|| match wants_table {
        true if is_inline => toml_edit::value(InlineTable::new()),
        true => {
            let mut section = Table::new();
            section.set_implicit(!rest.is_empty());
            Item::Table(section)
        }
        false => Item::None,
    });
    if !rest.is_empty() {
        return put(slot, rest, value);
    }
    if let Some((fields, old)) = value.as_table().zip(slot.as_table_like_mut()) {
        let gone: Vec<_> = old.iter().map(|(name, _)| name.to_owned()).filter(|it| !fields.contains_key(it)).collect();
        gone.iter().for_each(|name| _ = old.remove(name));
        return fields.iter().try_for_each(|(name, field)| put(slot, &[name], field));
    }
    let mut new: toml_edit::Value = value.to_string().parse().map_err(|_| "TOML cannot hold that value")?;
    if let Some(old) = slot.as_value() {
        *new.decor_mut() = old.decor().clone();
    } else {
        new.decor_mut().clear();
    }
    *slot = Item::Value(new);
    Ok(())
}

/// Removes the value at `path`, if there is one.
pub(crate) fn remove(parent: &mut Item, path: &[&str]) {
    let Some(((name, rest), table)) = path.split_first().zip(parent.as_table_like_mut()) else { return };
    if rest.is_empty() {
        table.remove(name);
    } else if let Some(inner) = table.get_mut(name) {
        remove(inner, rest);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_of_the_change_differ() {
        for (before, after) in [
            ("", "[t]\nk = 1\n"),
            ("# heading", "# heading\n[t]\nk = 1"),
            ("[t]\r\n# why\nk  = 0 # was\r\nz = 0", "[t]\r\n# why\nk  = 1 # was\r\nz = 0"),
            ("a.x = 0\r\nb = 0\r\na.y = 0\r\n", "a.x = 0\r\nb = 0\r\na.y = 0\r\n\r\n[t]\r\nk = 1\r\n"),
            ("t.j = 0\n[u]\n", "t.j = 0\nt.k = 1\n[u]\n"),
            ("t = { k = 0 }\n", "t = { k = 1 }\n"),
        ] {
            assert_eq!(edit(before, |root| put(root, &["t", "k"], &1.into())).unwrap(), after);
        }
    }

    #[test]
    fn comments_outlast_their_key() {
        let removed = edit("# mine\r\nt = 0\r\n# next\r\nu = 0\r\n", |root| {
            remove(root, &["t"]);
            Ok(())
        });
        assert_eq!(removed.unwrap(), "# mine\r\n# next\r\nu = 0\r\n");
    }
}
