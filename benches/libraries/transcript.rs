//! The frames that Chromium wrote to its pipe.

use std::{fs, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use bytes::Bytes;
use tabwire_cdp_wire::codec::{Framer, Message};
use tabwire_cdp_wire::protocol::Event;
use tabwire_cdp_wire::{Codec, SessionId};
use tabwire_snapshot::capture::Dom;

pub(crate) struct Transcript {
    codec: Codec,
    /// The replies with the page's capture, before and after a small change.
    pub before: Bytes,
    pub after: Bytes,
    /// The events of the `Network` domain.
    pub events: Vec<Bytes>,
}

impl Transcript {
    pub(crate) fn read(file: &Path, codec: Codec) -> Result<Self> {
        let mut framer = Framer::new(codec);
        framer.buffer().extend_from_slice(&fs::read(file).with_context(|| format!("cannot read {}", file.display()))?);
        let (mut captures, mut events) = (Vec::new(), Vec::new());
        while let Some(frame) = framer.next_frame()? {
            match codec.parse(&frame)? {
                Message::Event { method, .. } if method.starts_with("Network.") => events.push(frame),
                Message::Reply { outcome: Ok(result), .. } if result.decode::<Dom>()?.frames().next().is_some() => {
                    captures.push(frame);
                }
                _ => {}
            }
        }
        let [before, after] = captures.try_into().map_err(|_| anyhow!("{} lacks its two captures", file.display()))?;
        Ok(Self { codec, before, after, events })
    }

    pub(crate) fn decode_capture(&self, frame: &Bytes) -> Result<Dom> {
        let Message::Reply { outcome, .. } = self.codec.parse(frame)? else { bail!("a capture is not a reply") };
        Ok(outcome?.decode()?)
    }

    pub(crate) fn decode_events(&self) -> Result<Vec<(SessionId, Event)>> {
        let mut events = Vec::new();
        for frame in &self.events {
            if let Message::Event { session: Some(session), method, params } = self.codec.parse(frame)? {
                events.extend(Event::decode(&method, &params)?.map(|event| (session, event)));
            }
        }
        Ok(events)
    }
}
