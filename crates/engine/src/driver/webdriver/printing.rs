//! Prints a tab over BiDi, which gives the whole file at once.

use async_trait::async_trait;
use base64::{Engine, engine::general_purpose::STANDARD};
use serde::Deserialize;

use super::{
    Shared,
    bidi::{Command, Sheet},
};
use crate::{
    driver::traits::{Body, print_refused},
    types::{Code, Error, Pdf, Result, TabId},
};

#[derive(Deserialize)]
struct Printed {
    data: String,
}

struct Whole(Option<Vec<u8>>);

#[async_trait]
impl Body for Whole {
    async fn chunk(&mut self) -> Result<Option<Vec<u8>>> {
        Ok(self.0.take())
    }
}

impl Shared {
    pub(super) async fn print(&self, tab: TabId, request: &Pdf) -> Result<Box<dyn Body>> {
        if !self.has_bidi() {
            return Err(Error::new(Code::Unsupported, "pdf needs WebDriver BiDi").hint("use screenshot"));
        }
        let (site, (width, height)) = (self.top(tab)?, request.paper.unwrap_or_default().millimetres());
        let printed = self.bidi.send(Command::Print {
            context: &site.place.window,
            background: !request.omit_background,
            orientation: if request.landscape { "landscape" } else { "portrait" },
            page: Sheet { width: width / 10.0, height: height / 10.0 },
            page_ranges: request.pages.iter().flat_map(|pages| pages.split(',')).map(str::trim).collect(),
        });
        let printed = serde_json::from_value::<Printed>(printed.await.map_err(|why| print_refused(&why))?).ok();
        let file = printed.and_then(|printed| STANDARD.decode(printed.data).ok()).filter(|file| !file.is_empty());
        Ok(Box::new(Whole(Some(file.ok_or_else(|| print_refused("it gave no file"))?))))
    }
}
