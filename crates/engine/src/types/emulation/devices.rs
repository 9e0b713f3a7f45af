//! Phones and tablets. Each has a touch screen, and lays pages out by their `viewport` meta tag.

use serde::{Serialize, Serializer};

use super::settings::folded;
use crate::types::error::{Code, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Family {
    IPhone,
    IPad,
    AndroidPhone,
    AndroidTablet,
}

#[derive(Debug, PartialEq)]
struct Model {
    name: &'static str,
    /// The upright screen, in CSS pixels.
    size: (u32, u32),
    pixel_ratio: f64,
    family: Family,
}

const fn model(name: &'static str, size: (u32, u32), pixel_ratio: f64, family: Family) -> Model {
    Model { name, size, pixel_ratio, family }
}

static MODELS: [Model; 17] = [
    model("iPhone SE", (375, 667), 2.0, Family::IPhone),
    model("iPhone 12", (390, 844), 3.0, Family::IPhone),
    model("iPhone 13", (390, 844), 3.0, Family::IPhone),
    model("iPhone 14", (390, 844), 3.0, Family::IPhone),
    model("iPhone 15", (393, 852), 3.0, Family::IPhone),
    model("iPhone 15 Pro", (393, 852), 3.0, Family::IPhone),
    model("iPhone 15 Pro Max", (430, 932), 3.0, Family::IPhone),
    model("iPhone 16", (393, 852), 3.0, Family::IPhone),
    model("iPhone 16 Pro", (402, 874), 3.0, Family::IPhone),
    model("iPad", (820, 1180), 2.0, Family::IPad),
    model("iPad Mini", (768, 1024), 2.0, Family::IPad),
    model("iPad Pro", (1024, 1366), 2.0, Family::IPad),
    model("Pixel 5", (393, 851), 2.75, Family::AndroidPhone),
    model("Pixel 7", (412, 915), 2.625, Family::AndroidPhone),
    model("Pixel 8", (412, 915), 2.625, Family::AndroidPhone),
    model("Galaxy S24", (360, 780), 3.0, Family::AndroidPhone),
    model("Galaxy Tab S4", (712, 1138), 2.25, Family::AndroidTablet),
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Device {
    model: &'static Model,
    is_turned: bool,
}

impl Device {
    pub(super) fn named(name: &str) -> Result<Self> {
        let name = folded(name);
        let upright = name.strip_suffix("landscape").unwrap_or(&name);
        let model = MODELS.iter().find(|model| folded(model.name) == upright).ok_or_else(|| {
            let names = MODELS.iter().map(|model| model.name).collect::<Vec<_>>().join(", ");
            Error::new(Code::InvalidArguments, format!("device must be one of {names}, perhaps followed by landscape"))
                .hint("for another, give the nearest one with viewport and userAgent")
        })?;
        Ok(Self { model, is_turned: upright != name })
    }

    pub(super) fn size(self) -> (u32, u32) {
        let (width, height) = self.model.size;
        if self.is_turned { (height, width) } else { (width, height) }
    }

    pub(crate) fn pixel_ratio(self) -> f64 {
        self.model.pixel_ratio
    }

    pub(crate) fn is_phone(self) -> bool {
        matches!(self.model.family, Family::IPhone | Family::AndroidPhone)
    }

    /// The model name for client hints. It is `None` for Apple devices, because Safari sends no client hints.
    pub(crate) fn android_model(self) -> Option<&'static str> {
        matches!(self.model.family, Family::AndroidPhone | Family::AndroidTablet).then_some(self.model.name)
    }

    /// `navigator.platform`.
    pub(crate) fn platform(self) -> &'static str {
        match self.model.family {
            Family::IPhone => "iPhone",
            Family::IPad => "iPad",
            Family::AndroidPhone | Family::AndroidTablet => "Linux armv81",
        }
    }

    pub(crate) fn user_agent(self, chrome_version: u32) -> String {
        let safari = |system: &str| {
            format!(
                "Mozilla/5.0 ({system} 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 \
                 Mobile/15E148 Safari/604.1"
            )
        };
        // Chrome names the same system and model on every Android device.
        let chrome = |form: &str| {
            format!(
                "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) \
                 Chrome/{chrome_version}.0.0.0 {form}Safari/537.36"
            )
        };
        match self.model.family {
            Family::IPhone => safari("iPhone; CPU iPhone OS"),
            Family::IPad => safari("iPad; CPU OS"),
            Family::AndroidPhone => chrome("Mobile "),
            Family::AndroidTablet => chrome(""),
        }
    }
}

impl Serialize for Device {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{}{}", self.model.name, if self.is_turned { " landscape" } else { "" }))
    }
}
