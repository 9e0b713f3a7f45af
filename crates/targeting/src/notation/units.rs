//! What a number counts: a currency, a share or a measure.

/// Each currency's spellings, the first of which names it.
const CURRENCIES: &[&str] = &[
    "$ dollar dollars",
    "usd",
    "cad",
    "aud",
    "nzd",
    "€ eur euro euros",
    "£ gbp sterling",
    "¥ jpy yen 円 cny yuan 元",
    "₹ inr rupee rupees rs",
    "₽ rub ruble rubles руб",
    "₩ krw",
    "chf franc francs",
    "kr sek nok dkk",
    "zł pln",
    "brl reais",
    "btc ₿",
];
const DOLLARS: [&str; 4] = ["usd", "cad", "aud", "nzd"];
const MEASURES: &[&str] = &[
    "% percent percentage prozent pct",
    "km kilometre kilometres kilometer kilometers",
    "mi mile miles",
    "m metre metres meter meters",
    "cm centimetres centimeters",
    "mm millimetres millimeters",
    "ft foot feet",
    "inch inches",
    "kg kilogram kilograms kilos",
    "g gram grams",
    "mg milligrams",
    "lb lbs",
    "oz ounce ounces",
    "ml millilitres milliliters",
    "kb ko kib kilobytes",
    "mb mib megabytes",
    "gb gib gigabytes",
    "tb tib terabytes",
    "px pixels",
    "pt",
    "ms milliseconds",
    "second seconds sec secs",
    "minute minutes min mins",
    "hour hours h hr hrs",
    "day days",
    "week weeks",
    "month months",
    "year years yrs",
];

/// A currency or a unit of measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Unit {
    name: &'static str,
    money: bool,
}

impl Unit {
    /// The unit with this name or symbol, given in lower case.
    pub(crate) fn parse(word: &str) -> Option<Self> {
        let find = |table: &[&'static str]| {
            let spells = |names: &&&str| names.contains(word) && names.split(' ').any(|name| name == word);
            table.iter().find(spells)?.split(' ').next()
        };
        let currency = find(CURRENCIES).map(|name| Self { name, money: true });
        currency.or_else(|| find(MEASURES).map(|name| Self { name, money: false }))
    }

    pub(crate) fn is_money(self) -> bool {
        self.money
    }

    pub(crate) fn is_percent(self) -> bool {
        self.name == "%"
    }

    /// How many bytes it is, if it measures data.
    pub(crate) fn bytes(self) -> Option<f64> {
        (1..).zip(["kb", "mb", "gb", "tb"]).find(|(_, name)| *name == self.name).map(|(power, _)| 1e3_f64.powi(power))
    }

    /// Whether it is one of these, given by their symbols.
    pub(crate) fn is_among(self, symbols: &[&str]) -> bool {
        symbols.contains(&self.name)
    }

    /// Whether both can mean the same. A bare `$` is any dollar.
    pub(crate) fn agrees_with(self, other: Self) -> bool {
        let narrows = |a: Self, b: Self| a.name == "$" && DOLLARS.contains(&b.name);
        self == other || narrows(self, other) || narrows(other, self)
    }
}
