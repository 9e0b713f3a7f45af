//! From a frame to a value and back: both codecs, beside plain `serde_json::Value`.

use std::hint::black_box;

use anyhow::{Result, ensure};
use bytes::Bytes;
use criterion::Criterion;
use serde_json::{Value, json};
use tabwire_cdp_wire::{Codec, Command, SessionId};
use tabwire_snapshot::capture::dom_command;

use crate::transcript::Transcript;

pub(crate) fn bench(criterion: &mut Criterion, cbor: &Transcript, json: &Transcript) -> Result<()> {
    let (session, command) = (SessionId::from("0123456789ABCDEF0123456789ABCDEF"), dom_command());
    for (name, codec, transcript) in [("cbor", Codec::Cbor, cbor), ("json", Codec::Json, json)] {
        let capture = || transcript.decode_capture(black_box(&transcript.before));
        ensure!(capture()?.frames().next().is_some(), "the {name} capture is empty");
        criterion.bench_function(&format!("decode capture/{name}"), |bencher| bencher.iter(capture));

        ensure!(!transcript.decode_events()?.is_empty(), "there are no {name} events");
        criterion
            .bench_function(&format!("decode events/{name}"), |bencher| bencher.iter(|| transcript.decode_events()));

        let encode = || codec.encode_command(1, Some(&session), black_box(&command));
        encode()?;
        criterion.bench_function(&format!("encode command/{name}"), |bencher| bencher.iter(encode));
    }

    let plain = |frame: &Bytes| serde_json::from_slice::<Value>(black_box(frame));
    let plain_events = || json.events.iter().map(plain).collect::<Result<Vec<_>, _>>();
    plain(&json.before)?;
    plain_events()?;
    criterion.bench_function("decode capture/Value", |bencher| bencher.iter(|| plain(&json.before)));
    criterion.bench_function("decode events/Value", |bencher| bencher.iter(plain_events));
    criterion.bench_function("encode command/Value", |bencher| bencher.iter(|| plain_command(&session, &command)));
    Ok(())
}

fn plain_command<C: Command>(session: &SessionId, command: &C) -> String {
    json!({"id": 1, "method": C::METHOD, "sessionId": session.as_str(), "params": black_box(command)}).to_string()
}
