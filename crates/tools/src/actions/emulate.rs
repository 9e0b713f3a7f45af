//! Having a tab pretend to be another device, in another place, on another network.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, de::DeserializeOwned};
use tabwire_engine::{Aspect, Emulation, Result};
use tabwire_policy::Tier;

use crate::spec::{Action, Entry, Group, Job, Needs, Replay, Spec, entry, job};

pub(super) const ACTIONS: &[Entry] = &[entry::<Emulate>()];

/// A value as text, or as the object that other tools take and that results have.
#[derive(Deserialize)]
#[serde(untagged)]
enum Spelt<T> {
    Text(String),
    Parts(T),
}

#[derive(Deserialize)]
struct Size {
    width: f64,
    height: f64,
}

#[derive(Deserialize)]
struct Position {
    latitude: f64,
    longitude: f64,
    accuracy: Option<f64>,
}

impl<T: DeserializeOwned> Spelt<T> {
    fn text(self, spell: impl Fn(T) -> String) -> String {
        match self {
            Self::Text(text) => serde_json::from_str(&text).map_or(text, spell),
            Self::Parts(parts) => spell(parts),
        }
    }
}

fn size_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": ["string", "object"],
        "properties": {"width": {"type": "integer"}, "height": {"type": "integer"}},
        "required": ["width", "height"],
    })
}

fn position_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": ["string", "object"],
        "properties": {"latitude": {"type": "number"}, "longitude": {"type": "number"}, "accuracy": {"type": "number"}},
        "required": ["latitude", "longitude"],
    })
}

/// Have the tab pretend to be another device, place or network. What is not named stays, the value none turns one
/// thing off, and the result has all that is in force.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Emulate {
    /// A phone or tablet, with its size, touch and user agent: such as iPhone 15, Pixel 8 or iPad landscape.
    device: Option<String>,
    /// The size in CSS pixels, such as 390x844.
    #[serde(default)]
    #[schemars(schema_with = "size_schema")]
    viewport: Option<Spelt<Size>>,
    /// The User-Agent header and navigator.userAgent.
    user_agent: Option<String>,
    /// The language and the formats of dates and numbers, such as de-DE.
    locale: Option<String>,
    /// Such as Europe/Berlin.
    timezone: Option<String>,
    /// light or dark.
    color_scheme: Option<String>,
    /// Latitude and longitude, such as 52.52,13.4, and perhaps a third number for the accuracy in metres.
    #[serde(default)]
    #[schemars(schema_with = "position_schema")]
    geolocation: Option<Spelt<Position>>,
    /// Cut the tab off the network.
    offline: Option<bool>,
    /// slow-3g, slow-4g or fast-4g.
    network: Option<String>,
    /// How many times slower scripts run, from 1 (as usual) to 20.
    cpu_slowdown: Option<f64>,
    /// First undo every earlier emulate, which leaves what the settings say.
    #[serde(default)]
    reset: bool,
}

impl Action for Emulate {
    const SPEC: Spec = Spec::new("emulate", Group::Debugging, Tier::Write, Needs::OpenPage, Replay::Recorded)
        .positionals(&["device"])
        .aliases(&["resize", "resizepage", "setviewport", "viewport"]);

    fn prepare(self) -> Result<Job> {
        let position = |Position { latitude, longitude, accuracy }| {
            format!("{latitude},{longitude}{}", accuracy.map(|metres| format!(",{metres}")).unwrap_or_default())
        };
        // The device comes first, because it sets a viewport and a user agent that the next two may override.
        let changes = [
            (Aspect::Device, self.device),
            (
                Aspect::Viewport,
                self.viewport.map(|size| size.text(|Size { width, height }| format!("{width}x{height}"))),
            ),
            (Aspect::UserAgent, self.user_agent),
            (Aspect::Locale, self.locale),
            (Aspect::Timezone, self.timezone),
            (Aspect::ColorScheme, self.color_scheme),
            (Aspect::Geolocation, self.geolocation.map(|at| at.text(position))),
            (Aspect::Offline, self.offline.map(|offline| offline.to_string())),
            (Aspect::Network, self.network),
            (Aspect::CpuSlowdown, self.cpu_slowdown.map(|rate| rate.to_string())),
        ];
        let changes: Vec<_> = changes.into_iter().filter_map(|(aspect, value)| Some((aspect, value?))).collect();
        changes.iter().try_for_each(|(aspect, value)| Emulation::default().set(*aspect, value))?;
        let reset = self.reset;
        job(move |run| async move { run.session.emulate(reset, &changes, &run.call).await })
    }
}
