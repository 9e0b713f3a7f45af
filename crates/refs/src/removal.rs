//! Recognises a control that takes its row's record out of the list.
//!
//! The shape of the list usually tells. The control's name decides only where a list of one-text rows refills its last
//! row, which looks exactly like a rename.

use tabwire_snapshot::{NodeId, Tree};

const WORDS: &str = "archive bin clear close decline delete destroy discard dismiss next reject remove skip trash void \
    löschen entfernen archivieren verwerfen ablehnen supprimer retirer archiver eliminar borrar quitar archivar excluir \
    apagar remover elimina rimuovi verwijder verwijderen radera slet slett poista usuń smazat odstranit törlés șterge \
    sil hapus xóa xoá удалить видалити διαγραφή حذف מחק מחיקה";
/// These need no space around them.
const PARTS: [&str; 10] = ["×", "✕", "✖", "🗑", "删除", "刪除", "移除", "削除", "삭제", "ลบ"];

/// Goes by the control's name and its icon's class.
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
