//! Recognises a control that removes its row's record from the list.
//!
//! A removal usually shows in the shape of the list. The control's name matters only when a list of rows with one text
//! each refills its last row, which looks exactly like a rename.

use tabwire_snapshot::{NodeId, Tree};

const WORDS: &str = "archive bin clear close decline delete destroy discard dismiss next reject remove skip trash void \
    löschen entfernen archivieren verwerfen ablehnen supprimer retirer archiver eliminar borrar quitar archivar excluir \
    apagar remover elimina rimuovi verwijder verwijderen radera slet slett poista usuń smazat odstranit törlés șterge \
    sil hapus xóa xoá удалить видалити διαγραφή حذف מחק מחיקה";
/// Symbols and words that are matched as substrings, because no spaces separate them from their neighbours.
const PARTS: [&str; 10] = ["×", "✕", "✖", "🗑", "删除", "刪除", "移除", "削除", "삭제", "ลบ"];

/// Whether the control removes a record, judging by its name and its icon's class.
pub(crate) fn is_removal(tree: &Tree, control: NodeId) -> bool {
    let parts = std::iter::once(control).chain(tree.descendants(control).take(3)).map(|id| tree.node(id));
    let is_button = !tree.node(control).role().is_field();
    is_button && parts.flat_map(|node| [node.name(), node.attribute("class").unwrap_or("")]).any(removes)
}

fn removes(text: &str) -> bool {
    let is_listed = |word: &str| WORDS.split(' ').any(|listed| listed == word);
    PARTS.iter().any(|part| text.contains(part))
        || text.to_lowercase().split(|letter: char| !letter.is_alphabetic()).any(is_listed)
}
