//! The snapshot parser, on replies of any bytes in either codec.

use tabwire_cdp_wire::Codec;
use tabwire_cdp_wire::protocol::accessibility::GetFullAxTreeReply;
use tabwire_cdp_wire::protocol::dom_snapshot::CaptureSnapshotReply;
use tabwire_snapshot::capture::{self, Capture, Dom, Gaps, Part};
use tabwire_snapshot::{DocumentId, Tree};

use crate::page::Tab;

/// Reads one map both as a DOM snapshot and as an accessibility tree, whose fields have different names.
pub fn run(reply: &[u8]) {
    for codec in [Codec::Cbor, Codec::Json] {
        let Ok(dom) = codec.decode::<Dom>(reply) else { continue };
        let accessibility = codec.decode::<GetFullAxTreeReply>(reply).unwrap_or_default().nodes;
        let mut tab = Tab::default();
        let mut part = part_of(dom, 1);
        tab.show(&Tree::build(Capture::new(vec![part.clone()])), reply.len());
        if !accessibility.is_empty() {
            part.accessibility = accessibility;
            let mut capture = Capture::new(vec![part]);
            capture.prefer_accessibility = true;
            tab.show(&Tree::build(capture), reply.len());
        }
    }
}

/// A reply that was written in the protocol's own type, as it arrives over the wire.
pub(crate) fn received(reply: &CaptureSnapshotReply) -> Dom {
    let mut json = serde_json::to_value(reply).unwrap_or_default();
    // JSON has no infinity, and writes null in its place.
    let documents = json["documents"].as_array_mut().into_iter().flatten();
    for bounds in documents.filter_map(|document| document["layout"]["bounds"].as_array_mut()).flatten() {
        bounds.as_array_mut().into_iter().for_each(|numbers| numbers.retain(|number| !number.is_null()));
    }
    serde_json::from_value(json).expect("a reply in the protocol's format is read")
}

/// A part whose frames are numbered from `first`.
pub(crate) fn part_of(reply: Dom, first: u64) -> Part {
    let gaps = capture::gaps(&reply);
    if gaps != Gaps::default() {
        let json = serde_json::to_value(&reply).expect("a reply is written");
        let documents = json["documents"].as_array().into_iter().flatten();
        let ids = documents.filter_map(|document| document["nodes"]["backendNodeId"].as_array()).flatten();
        for gap in gaps.custom_elements.iter().chain(&gaps.skipped_content).take(16) {
            assert!(*gap == 0 || ids.clone().any(|id| id == gap), "a gap is no node");
        }
    }
    let documents = reply.frames().map(str::to_owned).zip((first..).map(DocumentId)).collect();
    Part::new(reply, documents)
}
